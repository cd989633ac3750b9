//! The arguments that commands share: which chain, which game and which key.

mod account;
pub mod constructor;
mod contest;
mod game;
mod network;
mod player;
mod values;
mod wallet;

pub use account::account;
pub use constructor::ConstructorArgs;
pub use contest::Contest;
pub use game::{ClockChoice, DEFAULT_GAME, GameChoice, Place, game, game_ref, games, read_record};
pub use network::{Fees, Network, Rpc, SafeBlocks, catalog};
pub use player::{PlayerOptions, player};
pub use values::{address, duration, ether, target};
pub use wallet::Wallet;

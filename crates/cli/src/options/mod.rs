//! The arguments that commands share: which chain, which game and which key.

mod game;
mod network;
mod player;
mod values;
mod wallet;

pub use game::{ClockChoice, DEFAULT_GAME, GameChoice, Place, catalog, contract, game, read_record};
pub use network::{Fees, Network, Rpc};
pub use player::{Thinking, player};
pub use values::{address, duration, ether, strategy_names, target};
pub use wallet::Wallet;

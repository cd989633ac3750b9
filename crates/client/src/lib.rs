//! Deploys, verifies, plays and measures TurnGame contracts, on the embedded chain, a node or a gateway alike.
//!
//! ```
//! use std::sync::Arc;
//! use turngrid_bindings::{Clocks, ITurnGame::createMatchCall, TurnGrid};
//! use turngrid_client::{Game, chain::Embedded, keys};
//!
//! let key = keys::development();
//! let game = Game::deploy(Arc::new(Embedded::new()), &key, &TurnGrid::ARTIFACT, Clocks::default())?;
//! game.send(&key, createMatchCall)?;
//! assert_eq!(game.read_match(1)?.creator, key.address());
//! # Ok::<(), turngrid_client::Error>(())
//! ```

mod address;
mod catalog;
mod contract;
pub mod dealing;
pub mod deployment;
mod error;
mod followed;
mod game;
mod game_code;
mod kind;
mod lists;
pub mod memory;
mod named_game;
mod new_key;
pub mod observation;
mod past;
mod planned_turn;
mod private_copy;
mod ratings;
mod related;
mod replay;
mod secrets;
mod state_files;
mod strict_replay;
pub mod transcript;
mod writes;

pub use address::{Identity, is_meant_as_address, parse_address, short};
pub use catalog::{Catalog, GameRef, built_in_game};
pub use contract::GameContract;
pub use dealing::{DealOutcome, SeatView, seat_secret};
pub use error::{Error, Result};
pub use game::Game;
pub use kind::ContractKind;
pub use lists::ListStart;
pub use named_game::NamedGame;
pub use new_key::NewKey;
pub use planned_turn::PlannedTurn;
pub use ratings::RatingsCache;
pub use secrets::Secrets;
pub use turngrid_chain::{self as chain, DECODER, Key, keys, wire};
pub use turngrid_domain::NextStep;
pub use turngrid_index::{Edition, MatchJson, history, metrics, mover_name, reason_name, reason_named, standings};
pub use turngrid_manifest as manifest;
pub use writes::{GuardedWrite, Note, Write, WriteReceipt, moves_made_in, offered_or_joined};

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
//! assert_eq!(game.view(1)?.creator, key.address());
//! # Ok::<(), turngrid_client::Error>(())
//! ```

pub mod agent;
pub mod arena;
pub mod deployment;
mod error;
mod game;
pub mod memory;
pub mod strategy;

pub use error::{Error, Result};
pub use game::{Game, PAGE_LIMIT};
pub use turngrid_chain::{self as chain, DECODER, Key, keys, wire};
pub use turngrid_index::{Rules, history, metrics, opponent_of, seat_of, short, summary};
pub use turngrid_manifest as manifest;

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
pub mod chain;
pub mod deployment;
mod error;
mod game;
pub mod history;
mod http;
pub mod keys;
pub mod manifest;
pub mod memory;
pub mod metrics;
mod rules;
pub mod strategy;
mod view;
pub mod wire;

pub use error::{DECODER, Error, Result};
pub use game::{Game, PAGE_LIMIT};
pub use keys::Key;
pub use rules::Rules;
pub use view::{opponent_of, seat_of, short, summary};

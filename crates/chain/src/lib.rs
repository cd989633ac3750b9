//! One interface to a chain, the three ways of reaching one, and the keys that sign for it. It knows no game.
//!
//! A [`Chain`] reads state, [reads logs](ReadLogs) and [sends calls](SendCalls). It is a JSON-RPC [`Node`], a
//! [`Gateway`] or an [`Embedded`] chain in this process. What only some of them can do is an `Option`: see
//! [`ReadBlocks`] and [`DeployContracts`].
//!
//! ```
//! use turngrid_bindings::{Clocks, ITurnGame, TurnGrid};
//! use turngrid_chain::{Call, Chain, Embedded, create2, keys};
//!
//! let chain: &dyn Chain = &Embedded::new();
//! let key = keys::development();
//! let init_code = TurnGrid::ARTIFACT.init_code(Clocks::default());
//! create2::deploy(chain, &key, &init_code)?;
//!
//! let game = create2::address_of(&init_code);
//! chain.send(&key, &Call::new(game, &ITurnGame::createMatchCall))?;
//! assert_eq!(chain.view(game, &ITurnGame::matchCountCall)?, 1);
//! # Ok::<(), turngrid_chain::Error>(())
//! ```

mod block;
mod call;
pub mod call_account;
mod chain;
mod clock;
mod concurrent;
pub mod create2;
mod embedded;
mod error;
mod gateway;
pub mod http;
pub mod keys;
mod log_query;
mod node;
pub mod redact;
pub mod retry;
mod snapshot_scope;
pub mod wire;

pub use block::{BlockId, Head};
pub use call::{Call, Mined, Precondition, decode_return, unless_reverted};
pub use chain::{Chain, DeployContracts, GatewayRoutes, ReadBlocks, ReadLogs, SendCalls};
pub use embedded::Embedded;
pub use error::{DECODER, Error, Result};
pub use gateway::Gateway;
pub use keys::key::Key;
pub use log_query::{Events, LogQuery};
pub use node::{Node, Sender, SignedTx};
pub use snapshot_scope::SnapshotScope;

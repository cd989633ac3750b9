//! How an agent decides. A strategy needs one method, and may also commit to openings and reflect.
//!
//! ```
//! use turngrid_agent::{Result, strategy::{Choice, Context, Strategy, Turn}};
//!
//! struct Middle;
//!
//! impl Strategy for Middle {
//!     fn choose(&mut self, _: &mut Context, turn: &Turn) -> Result<Choice> {
//!         Ok(turn.legal_moves[turn.legal_moves.len() / 2].into())
//!     }
//! }
//! ```

mod adaptive;
mod answer;
mod basic;
mod book;
mod context;
mod decision;
mod effort;
mod engine;
mod external;
mod failure;
mod habits;
mod hidden;
mod interface;
mod model;
mod names;
mod player;
mod process;
mod random;
mod request;
mod search;
mod season;
mod spending;

pub use answer::{PROTOCOL_WORDS, ends_match, reasoning};
pub use context::Context;
pub use decision::{Choice, Decision, Reflection};
pub use effort::Effort;
pub use external::ATTEMPTS;
pub use failure::Failure;
pub use interface::Strategy;
pub use model::{ModelSettings, Price};
pub use names::NAMES;
pub use player::{Player, PlayerKind, Setup, named};
use random::pick;
pub use random::rng_from;
pub use request::{Accounting, Exchange, ExternalPlayer, PlayerRequest, Reply};
pub use season::{AnswerSource, SeasonContext};
pub use spending::{Charge, Ledger, LimitId, Refund, Spend, SpendingLimit, SpendingTotals, Tokens};
pub use turngrid_domain::{Match, Turn};
pub use turngrid_search::{ARENA_LEVEL, DEFAULT_LEVEL, LEVELS, TACTICAL_DEPTH, best_moves};

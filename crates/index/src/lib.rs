//! From a game's logs to its matches, metrics and standings, with its rules run from its own bytecode.

mod edition;
mod error;
pub mod history;
mod json;
mod logs;
pub mod metrics;
mod reader;
pub mod standings;
mod states;
#[cfg(feature = "sqlite")]
pub mod store;

pub use edition::Edition;
pub use error::{Error, Result};
pub use json::{MatchJson, mover_name, reason_name, reason_named};
pub use logs::{FollowedMatch, GrowingHistory, Since};
pub use reader::{GameReader, Page, PageQuery};
pub use states::StateCache;

//! From a game's logs to its matches and metrics, with its rules run from its own bytecode.

pub mod history;
mod json;
pub mod metrics;
mod rules;
pub mod standings;
mod view;

pub use json::{Match, reason_name};
pub use rules::Rules;
pub use view::{opponent_of, seat_of, short, summary};

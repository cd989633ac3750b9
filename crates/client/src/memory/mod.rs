//! What the contracts remember of two players, with hashes read back as text.

mod career;
mod noted_match;
mod notes;
mod read;
mod rivalry;
mod tally;

pub use career::{Career, Rival};
pub use noted_match::NotedMatch;
pub(crate) use notes::Notes;
pub use notes::{MatchNotes, tags};
pub use rivalry::{OtherGame, PlayedMatch, REMEMBERED_MATCHES, Rivalry, Stance};
pub use tally::Tally;

pub use crate::replay::Replay;

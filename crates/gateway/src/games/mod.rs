//! The listed games, as the index knows them. Requests read the index, and never call the node.
//!
//! One thread polls the chain's head for all games (`head_watcher`). Each game then has its own threads to update its
//! index (`indexer`) and its ratings and metrics (`summaries`), so a game with slow rules delays no other.

mod change_log;
mod dealing;
mod deployments;
mod head_watcher;
mod indexed_game;
mod indexer;
mod paginator;
mod picture;
mod queries;
mod registry;
mod snapshot;
mod status;
mod summaries;
mod turn_preview;

pub(crate) use deployments::GameDeployments;
pub(crate) use indexed_game::{IndexedGame, LONG_POLL_LIMIT};
pub(crate) use paginator::{PageRequest, TablePage};
pub(crate) use registry::Games;
pub(crate) use snapshot::{GameSnapshot, player_behind};
pub(crate) use status::IndexProblem;
pub(crate) use turn_preview::TurnPreview;

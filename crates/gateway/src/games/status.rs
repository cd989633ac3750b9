//! How up to date a game's index is, and the summaries that are computed from it.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use alloy_primitives::Address;
use turngrid_client::{metrics::Metrics, standings::Rated};
use turngrid_index::store::Pair;

/// If the node still lacks the block of a relayed call after this long, the block has been reorganised away.
const MAX_NODE_LAG: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct IndexStatus {
    /// The gateway's revision when this game's pages last changed.
    pub revision: u64,
    /// The gateway's revision when the index last changed. A recomputed summary does not count as a change here.
    pub data_revision: u64,
    /// The latest `data_revision` of the game's earlier deployments that the indexer has seen.
    pub(super) earlier_revision: u64,
    /// The chain's time at the head that is being indexed.
    pub(super) now: u64,
    /// The time up to which the indexed blocks are unlikely to be reorganised away.
    pub safe_time: u64,
    /// The head at the indexer's last successful round.
    pub last_round: Option<SeenBlock>,
    /// The block of the latest call that was relayed to the game.
    pub(super) expected: Option<SeenBlock>,
    /// Why the index may be incomplete or wrong, if it may be.
    pub problem: Option<IndexProblem>,
    pub ratings: Computed<Ratings>,
    pub health: Computed<Metrics>,
    /// A board from the middle of a game as HTML, once it has been drawn.
    pub picture: Option<Arc<str>>,
}

impl IndexStatus {
    pub fn is_starting(&self) -> bool {
        self.ratings.of_revision == 0 || matches!(self.problem, Some(IndexProblem::Reading(_)))
    }
}

/// A block number, and a moment at which the chain had reached it.
#[derive(Clone, Copy)]
pub(crate) struct SeenBlock {
    pub block: u64,
    pub at: Instant,
}

impl SeenBlock {
    /// Whether an index that has reached this block need wait no longer for the `expected` one.
    pub(super) fn supersedes(self, expected: Self) -> bool {
        let allowed_lag = if self.block < expected.block { MAX_NODE_LAG } else { Duration::ZERO };
        self.at >= expected.at + allowed_lag
    }
}

/// Why an index may be incomplete or wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum IndexProblem {
    #[error("the gateway is still reading this game's history, and has got to block {0}")]
    Reading(u64),
    #[error("{}", turngrid_index::Error::MissingLogs(*.0))]
    MissingLogs(u64),
    #[error("the node lacks blocks that it had: it is behind, or the chain was reorganised or reset")]
    Diverged,
    #[error("this game is no longer on the chain, which may have been reset: run `turngrid deploy`")]
    Gone,
    #[error("the gateway cannot follow the chain just now, and its log says why")]
    Stalled,
}

/// A value that is computed in the background, and the `data_revision` that it was computed from.
pub(crate) struct Computed<T> {
    pub value: Option<Arc<T>>,
    pub of_revision: u64,
}

pub(crate) struct Ratings {
    /// The rated players, group by group, and best first within a group.
    pub players: Arc<[Rated]>,
    /// Every pair that has met, the most met first.
    pub rivalries: Arc<[Pair]>,
    /// How many matches have started.
    pub matches: u64,
    /// How many accounts have started a match, whether rated or not.
    pub accounts: u64,
    pub(super) places: HashMap<Address, usize>,
}

impl<T> Default for Computed<T> {
    fn default() -> Self {
        Self { value: None, of_revision: 0 }
    }
}

impl<T> Clone for Computed<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), of_revision: self.of_revision }
    }
}

impl Computed<Ratings> {
    pub fn players(&self) -> Arc<[Rated]> {
        self.value.as_ref().map(|ratings| ratings.players.clone()).unwrap_or_default()
    }

    pub fn rivalries(&self) -> Arc<[Pair]> {
        self.value.as_ref().map(|ratings| ratings.rivalries.clone()).unwrap_or_default()
    }

    pub fn matches(&self) -> u64 {
        self.value.as_ref().map_or(0, |ratings| ratings.matches)
    }

    pub fn accounts(&self) -> u64 {
        self.value.as_ref().map_or(0, |ratings| ratings.accounts)
    }

    pub fn of(&self, player: Address) -> Option<&Rated> {
        let ratings = self.value.as_ref()?;
        ratings.players.get(*ratings.places.get(&player)?)
    }
}

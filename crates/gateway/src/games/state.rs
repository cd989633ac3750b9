//! What is known of a followed game, beside its index.

use std::{collections::HashMap, sync::Arc, time::Instant};

use alloy_primitives::Address;
use turngrid_client::{metrics::Metrics, standings::Rated};

#[derive(Clone, Default)]
pub(crate) struct State {
    /// The gateway's revision when this game's pages last changed.
    pub revision: u64,
    /// The same, leaving out changes to the summaries, which follow from it.
    pub data_revision: u64,
    /// The latest such revision of its earlier deployments that has been taken in.
    pub(super) earlier_revision: u64,
    /// The time of the head that is being followed.
    pub(super) now: u64,
    /// The time up to which the blocks in the index are unlikely to be undone.
    pub(super) safe_time: u64,
    /// The head of the follower's last round.
    pub(super) followed: Option<Height>,
    /// The block of the latest call that was relayed to the game.
    pub(super) expected: Option<Height>,
    /// Why the index cannot be taken for the whole truth, if it cannot.
    pub trouble: Option<Trouble>,
    pub ratings: Summary<Ratings>,
    pub health: Summary<Metrics>,
}

impl State {
    pub fn is_starting(&self) -> bool {
        self.ratings.of_revision == 0 || matches!(self.trouble, Some(Trouble::Reading(_)))
    }
}

/// A block's number, and a moment at which the chain had got to it.
#[derive(Clone, Copy)]
pub(super) struct Height {
    pub block: u64,
    pub at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Trouble {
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

/// A summary, once there is one.
pub(crate) struct Summary<T> {
    pub value: Option<Arc<T>>,
    pub(super) of_revision: u64,
}

pub(crate) struct Ratings {
    /// Group by group, best first.
    pub players: Vec<Rated>,
    /// The accounts that have started a match, rated or not.
    pub accounts: u64,
    pub(super) places: HashMap<Address, usize>,
}

impl<T> Default for Summary<T> {
    fn default() -> Self {
        Self { value: None, of_revision: 0 }
    }
}

impl<T> Clone for Summary<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), of_revision: self.of_revision }
    }
}

impl Summary<Ratings> {
    pub fn players(&self) -> &[Rated] {
        self.value.as_ref().map_or(&[], |ratings| &ratings.players)
    }

    pub fn accounts(&self) -> u64 {
        self.value.as_ref().map_or(0, |ratings| ratings.accounts)
    }

    pub fn of(&self, player: Address) -> Option<&Rated> {
        let ratings = self.value.as_ref()?;
        ratings.players.get(*ratings.places.get(&player)?)
    }
}

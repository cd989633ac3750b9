//! One game's index and status, which its indexer updates and requests wait on.

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak, mpsc},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use turngrid_client::{Game, history::LogSubject, standings::Rated};
use turngrid_html::Board;
use turngrid_index::store::{self, GameKey, Index, Pair, Reader};
use turngrid_rules::RulesRunner;

use super::{
    change_log::{self, ChangeLog},
    paginator::Paginator,
    status::{IndexProblem, IndexStatus, SeenBlock},
};
use crate::error::ApiError;

/// The longest that a request waits for the index to catch up with the chain.
pub(super) const CATCH_UP_LIMIT: Duration = Duration::from_secs(3);
/// The longest that a long poll waits for a change. Proxies commonly give up after 30 seconds.
pub(crate) const LONG_POLL_LIMIT: Duration = Duration::from_secs(25);
/// How many requests may run one game's rules at once. The rest queue, which leaves threads and memory for other work.
const MAX_CONCURRENT_QUERIES: usize = 4;

pub(crate) struct IndexedGame {
    pub game: Game,
    pub key: GameKey,
    pub is_dealt: bool,
    pub board: Arc<Board>,
    pub standings_pages: Paginator<Rated>,
    /// For the table of all rivalries, and for each player's own.
    pub rivalry_pages: Paginator<Pair>,
    pub(super) query_permits: Arc<Semaphore>,
    index: Arc<Index>,
    status: watch::Sender<IndexStatus>,
    gateway_revision: watch::Sender<u64>,
    check_requests: mpsc::SyncSender<LogSubject>,
    changes: Mutex<ChangeLog>,
    /// The game's earlier deployments, latest first, if this deployment is the current one.
    earlier: Mutex<Vec<Arc<Self>>>,
    /// The game's current deployment, if that is not this one.
    replaced_by: Mutex<Weak<Self>>,
    started_at: Instant,
}

impl IndexedGame {
    pub(super) fn new(
        game: Game,
        key: GameKey,
        rules: &RulesRunner,
        index: Arc<Index>,
        gateway_revision: watch::Sender<u64>,
        check_requests: mpsc::SyncSender<LogSubject>,
    ) -> Self {
        Self {
            game,
            key,
            is_dealt: rules.is_dealt(),
            board: Arc::new(Board::of(rules)),
            standings_pages: Paginator::default(),
            rivalry_pages: Paginator::default(),
            query_permits: Arc::new(Semaphore::new(MAX_CONCURRENT_QUERIES)),
            index,
            status: watch::Sender::default(),
            gateway_revision,
            check_requests,
            changes: Mutex::default(),
            earlier: Mutex::default(),
            replaced_by: Mutex::default(),
            started_at: Instant::now(),
        }
    }

    /// Makes this the game's current deployment, and links the earlier ones to it.
    pub fn set_earlier(self: &Arc<Self>, earlier: &[Arc<Self>]) {
        *self.replaced_by.lock() = Weak::new();
        *self.earlier.lock() = earlier.to_vec();
        for replaced in earlier {
            replaced.earlier.lock().clear();
            let previous = std::mem::replace(&mut *replaced.replaced_by.lock(), Arc::downgrade(self));
            if previous.as_ptr() != Arc::as_ptr(self) {
                // Open pages must learn that new matches go to another contract.
                replaced.publish(|status| replaced.changes.lock().add(status.revision, None));
            }
        }
    }

    /// The game's current deployment, if that is not this one.
    pub fn replaced_by(&self) -> Option<Arc<Self>> {
        self.replaced_by.lock().upgrade()
    }

    /// The earlier deployments that are still on the chain, latest first.
    pub fn earlier(&self) -> Vec<Arc<Self>> {
        let mut earlier = self.earlier.lock().clone();
        earlier.retain(|game| game.status.borrow().problem != Some(IndexProblem::Gone));
        earlier
    }

    /// The revision at which the index of an earlier deployment last changed.
    pub(super) fn earlier_revision(&self) -> u64 {
        self.earlier().iter().map(|game| game.status.borrow().data_revision).max().unwrap_or(0)
    }

    pub fn status(&self) -> IndexStatus {
        self.status.borrow().clone()
    }

    /// Reads the index, for a query that does not need the game's rules.
    pub fn read<T, E: From<store::Error>>(&self, query: impl FnOnce(Reader) -> Result<T, E>) -> Result<T, E> {
        self.index.read(self.key, query)
    }

    /// Waits briefly until the index has every call that was relayed to the game, and no block that was reorganised away.
    pub async fn wait_until_caught_up(&self) -> Result<(), ApiError> {
        let expected = self.status().expected;
        let is_caught_up = |status: &IndexStatus| {
            let has_expected = |round: SeenBlock| expected.is_none_or(|expected| round.supersedes(expected));
            status.last_round.is_some_and(has_expected) && status.problem != Some(IndexProblem::Diverged)
        };
        if self.wait_until(CATCH_UP_LIMIT, is_caught_up).await {
            return Ok(());
        }
        match self.status().problem {
            Some(problem) => Err(ApiError::unavailable(problem)),
            None => Err(ApiError::unavailable("the index is catching up with the chain")),
        }
    }

    /// Waits briefly for this deployment and the earlier ones to catch up. It fails if an earlier one has a problem.
    pub async fn wait_for_all_deployments(&self) -> Result<(), ApiError> {
        for earlier in self.earlier() {
            earlier.wait_until_caught_up().await?;
            if let Some(problem) = earlier.status().problem {
                return Err(ApiError::unavailable(problem));
            }
        }
        self.wait_until_caught_up().await
    }

    /// Just after a start, waits for the first ratings, metrics and picture. Without them a page would say that nobody
    /// has played.
    pub async fn wait_for_first_summaries(&self) {
        let has_summaries = |status: &IndexStatus| {
            status.ratings.of_revision > 0 && status.health.of_revision > 0 && status.picture.is_some()
        };
        self.wait_until(CATCH_UP_LIMIT.saturating_sub(self.started_at.elapsed()), has_summaries).await;
    }

    /// Waits briefly until the ratings include every result in the index.
    pub async fn wait_for_ratings(&self) -> Result<(), ApiError> {
        self.wait_for_all_deployments().await?;
        let earlier = self.earlier_revision();
        self.wait_until(CATCH_UP_LIMIT, |status| status.earlier_revision >= earlier).await;
        let wanted = self.status().data_revision;
        self.wait_until(CATCH_UP_LIMIT, |status| status.ratings.of_revision >= wanted).await;
        // An empty list would say that nobody has played.
        if self.status().ratings.value.is_none() {
            return Err(ApiError::unavailable("the ratings are still being computed"));
        }
        Ok(())
    }

    /// Waits briefly for the indexer's next round, without bringing that round forward.
    pub async fn wait_for_next_round(&self) {
        let asked_at = Instant::now();
        self.wait_until(CATCH_UP_LIMIT, |status| status.last_round.is_some_and(|round| round.at >= asked_at)).await;
    }

    /// If the index lacks a match, gives the indexer one round to find it, since it may have been offered just now.
    pub async fn wait_for_match(self: &Arc<Self>, id: u64) -> Result<(), ApiError> {
        self.check_soon(LogSubject::Match(id));
        let indexed = self.clone();
        let count = tokio::task::spawn_blocking(move || indexed.read(|db| db.match_count()));
        if count.await.map_err(ApiError::internal)?? < id {
            self.wait_for_next_round().await;
        }
        Ok(())
    }

    /// Asks the indexer to check a match or a player against the contract early. A full queue drops the request.
    pub fn check_soon(&self, subject: LogSubject) {
        self.check_requests.try_send(subject).ok();
    }

    /// Waits until the revision of the game's pages differs from `known`, or for `limit`.
    pub async fn wait_for_change(&self, known: u64, limit: Duration) {
        self.wait_until(limit, |status| status.revision != known).await;
    }

    /// Waits until anything on a match's page has changed since revision `known`, or for `limit`. Returns whether it has.
    pub async fn wait_for_match_change(self: &Arc<Self>, id: u64, known: u64, limit: Duration) -> bool {
        let indexed = self.clone();
        let found = tokio::task::spawn_blocking(move || indexed.read(|db| db.find(id)).ok().flatten()).await;
        let subjects = change_log::subjects_of(id, found.ok().flatten().as_ref().map(|found| &found.played));
        self.wait_until(limit, |status| known > status.revision || self.changes.lock().touches(&subjects, known)).await
    }

    /// Returns whether `condition` became true within `limit`.
    pub async fn wait_until(&self, limit: Duration, condition: impl FnMut(&IndexStatus) -> bool) -> bool {
        tokio::time::timeout(limit, self.status.subscribe().wait_for(condition)).await.is_ok()
    }

    /// Publishes a change to the index or to the time. With no `subjects`, it may affect any page.
    pub(super) fn publish_index_change(
        &self,
        subjects: Option<BTreeSet<LogSubject>>,
        change: impl FnOnce(&mut IndexStatus),
    ) {
        self.publish(|status| {
            self.changes.lock().add(status.revision, subjects);
            status.data_revision = status.revision;
            change(status);
        });
    }

    pub(super) fn expect_block(&self, block: u64) {
        self.update(|status| status.expected = Some(SeenBlock { block, at: Instant::now() }));
    }

    /// Changes the status in a way that no page shows.
    pub(super) fn update(&self, change: impl FnOnce(&mut IndexStatus)) {
        self.status.send_modify(change);
    }

    /// Changes the status under a new revision, which makes browsers fetch their pages again.
    pub(super) fn publish(&self, change: impl FnOnce(&mut IndexStatus)) {
        self.update(|status| {
            self.gateway_revision.send_modify(|revision| {
                *revision += 1;
                status.revision = *revision;
                change(status);
            });
        });
    }
}

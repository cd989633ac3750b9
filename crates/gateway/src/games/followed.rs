//! One game: reading its index, and waiting for it to change.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    time::{Duration, Instant},
};

use tokio::sync::{Semaphore, watch};
use turngrid_client::{Game, history::Subject};
use turngrid_index::store::{self, GameKey, Index, Reader};

use super::{
    news::{self, News},
    snapshot::Snapshot,
    state::{Height, State, Trouble},
};
use crate::error::ApiError;

/// The longest that an answer waits for the index to catch up with the chain.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(3);
/// A node that lacks the block of a relayed call for this long is taken to have undone it.
const LONGEST_LAG: Duration = Duration::from_secs(2);
/// The longest that a request is held until something changes. Proxies commonly give up after 30 seconds.
pub(crate) const HOLD_LIMIT: Duration = Duration::from_secs(25);
/// How many requests run a game's rules at once. The rest queue, and leave threads and memory for everything else.
const VIEWERS: usize = 4;

pub(crate) struct Followed {
    pub game: Game,
    pub key: GameKey,
    pub is_dealt: bool,
    index: Arc<Index>,
    state: watch::Sender<State>,
    gateway_revision: watch::Sender<u64>,
    asked_about: mpsc::SyncSender<Subject>,
    viewers: Arc<Semaphore>,
    news: Mutex<News>,
    /// Its earlier deployments, latest first, if it is the current one.
    earlier: Mutex<Vec<Arc<Self>>>,
    started_at: Instant,
}

impl Followed {
    pub(super) fn new(
        game: Game,
        key: GameKey,
        is_dealt: bool,
        index: Arc<Index>,
        gateway_revision: watch::Sender<u64>,
        asked_about: mpsc::SyncSender<Subject>,
    ) -> Self {
        let (state, viewers) = (watch::Sender::default(), Arc::new(Semaphore::new(VIEWERS)));
        let ((news, earlier), started_at) = (Default::default(), Instant::now());
        Self { game, key, is_dealt, index, state, gateway_revision, asked_about, viewers, news, earlier, started_at }
    }

    pub fn follow_on_from(&self, earlier: &[Arc<Self>]) {
        *lock(&self.earlier) = earlier.to_vec();
    }

    pub fn earlier(&self) -> Vec<Arc<Self>> {
        let mut earlier = lock(&self.earlier).clone();
        earlier.retain(|game| game.state.borrow().trouble != Some(Trouble::Gone));
        earlier
    }

    pub(super) fn earlier_revision(&self) -> u64 {
        self.earlier().iter().map(|game| game.state.borrow().data_revision).max().unwrap_or(0)
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    /// Asks the index something that needs no rules.
    pub fn read<T, E: From<store::Error>>(&self, ask: impl FnOnce(Reader) -> Result<T, E>) -> Result<T, E> {
        self.index.read(self.key, ask)
    }

    /// Shows what there is, whole or not.
    pub async fn view<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(Snapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        // The thread keeps the turn, since it works on when a reader hangs up.
        let (turn, followed) = (self.viewers.clone().acquire_owned().await.map_err(ApiError::internal)?, self.clone());
        let job = move || {
            let _turn = turn;
            followed.snapshot(ask)
        };
        tokio::task::spawn_blocking(job).await.map_err(ApiError::internal)?
    }

    pub(super) fn snapshot<T>(&self, ask: impl FnOnce(Snapshot) -> Result<T, ApiError>) -> Result<T, ApiError> {
        // The state comes first, so that its revision is never ahead of what is read.
        let (state, game, earlier) = (self.state(), &self.game, self.earlier());
        let (rules, clocks, now) = (game.rules()?, self.key.clocks, state.now);
        self.read(|db| ask(Snapshot { game, clocks, state, db, rules, now, earlier }))
    }

    /// Answers from an index that has the calls relayed so far and agrees with the contract, or fails.
    pub async fn answer<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(Snapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.caught_up().await?;
        self.view(|snapshot| snapshot.require_whole().and_then(|()| ask(snapshot))).await
    }

    /// Waits, briefly, until the index has every call that was relayed to the game, and no block that is undone.
    pub async fn caught_up(&self) -> Result<(), ApiError> {
        let expected = self.state().expected;
        let has_expected = |state: &State| {
            let is_past = |expected: Height, followed: Height| {
                followed.at >= expected.at + if followed.block < expected.block { LONGEST_LAG } else { Duration::ZERO }
            };
            state.followed.is_some_and(|followed| expected.is_none_or(|expected| is_past(expected, followed)))
        };
        if self.until(CATCH_UP_LIMIT, |state| has_expected(state) && state.trouble != Some(Trouble::Diverged)).await {
            return Ok(());
        }
        Err(self
            .state()
            .trouble
            .map_or(ApiError::unavailable("the index is catching up with the chain"), ApiError::unavailable))
    }

    /// The same for its earlier deployments too, which must be whole.
    pub async fn caught_up_across(&self) -> Result<(), ApiError> {
        for earlier in self.earlier() {
            earlier.caught_up().await?;
            earlier.state().trouble.map_or(Ok(()), |trouble| Err(ApiError::unavailable(trouble)))?;
        }
        self.caught_up().await
    }

    /// Just after a start, waits for the first summaries, without which a page would say that nobody has played.
    pub async fn started(&self) {
        let has_summaries = |state: &State| state.ratings.of_revision > 0 && state.health.of_revision > 0;
        self.until(CATCH_UP_LIMIT.saturating_sub(self.started_at.elapsed()), has_summaries).await;
    }

    /// Waits, briefly, until the ratings take in all that the index has.
    pub async fn rated(&self) -> Result<(), ApiError> {
        self.caught_up_across().await?;
        let earlier = self.earlier_revision();
        self.until(CATCH_UP_LIMIT, |state| state.earlier_revision >= earlier).await;
        let wanted = self.state().data_revision;
        self.until(CATCH_UP_LIMIT, |state| state.ratings.of_revision >= wanted).await;
        // An empty list would say that nobody has played.
        self.state()
            .ratings
            .value
            .map(drop)
            .ok_or_else(|| ApiError::unavailable("the ratings are still being worked out"))
    }

    /// Waits, briefly, for the follower's next look at the chain. It does not hurry it.
    pub async fn next_round(&self) {
        let asked = Instant::now();
        self.until(CATCH_UP_LIMIT, |state| state.followed.is_some_and(|followed| followed.at >= asked)).await;
    }

    /// Gives the follower a round to find a match that the index lacks, since it may have been offered just now.
    pub async fn look_for(self: &Arc<Self>, id: u64) -> Result<(), ApiError> {
        self.check_soon(Subject::Match(id));
        let followed = self.clone();
        let count = tokio::task::spawn_blocking(move || followed.read(|db| db.match_count()));
        if count.await.map_err(ApiError::internal)?? < id {
            self.next_round().await;
        }
        Ok(())
    }

    /// [`answer`](Self::answer) about one match, as it was held against the contract.
    pub async fn answer_about<T: Send + 'static>(
        self: &Arc<Self>,
        id: u64,
        ask: impl FnOnce(Snapshot) -> Result<T, ApiError> + Clone + Send + 'static,
    ) -> Result<T, ApiError> {
        self.look_for(id).await?;
        let started = Instant::now();
        while started.elapsed() < CATCH_UP_LIMIT {
            let ask = ask.clone();
            let if_checked =
                move |snapshot: Snapshot| (!snapshot.db.is_unchecked(id)?).then(|| ask(snapshot)).transpose();
            if let Some(answer) = self.answer(if_checked).await? {
                return Ok(answer);
            }
            self.check_soon(Subject::Match(id));
            self.next_round().await;
        }
        Err(ApiError::unavailable(format!("match {id} has yet to be checked against the contract")))
    }

    /// Has the follower hold something against the contract ahead of its turn, unless it has enough to do.
    pub fn check_soon(&self, subject: Subject) {
        self.asked_about.try_send(subject).ok();
    }

    /// Waits until the game's pages have another revision, or for `limit`.
    pub async fn revised(&self, known: u64, limit: Duration) {
        self.until(limit, |state| state.revision != known).await;
    }

    /// Waits until something that a match shows has changed since a revision, or for `limit`. Returns whether it has.
    pub async fn match_revised(self: &Arc<Self>, id: u64, known: u64, limit: Duration) -> bool {
        let followed = self.clone();
        let found = tokio::task::spawn_blocking(move || followed.read(|db| db.find(id)).ok().flatten()).await;
        let subjects = news::subjects_of(id, found.ok().flatten().as_ref().map(|found| &found.played));
        self.until(limit, |state| known > state.revision || lock(&self.news).touches(&subjects, known)).await
    }

    /// [`revise`](Self::revise) for a change to the index or the time: to these subjects, or to anything.
    pub(super) fn announce(&self, subjects: Option<BTreeSet<Subject>>, change: impl FnOnce(&mut State)) {
        self.revise(|state| {
            lock(&self.news).add(state.revision, subjects);
            state.data_revision = state.revision;
            change(state);
        });
    }

    pub(super) fn expect_block(&self, block: u64) {
        self.update(|state| state.expected = Some(Height { block, at: Instant::now() }));
    }

    /// Changes the state in a way that no page shows.
    pub(super) fn update(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(change);
    }

    /// Changes the state, and has the pages fetched again.
    pub(super) fn revise(&self, change: impl FnOnce(&mut State)) {
        self.update(|state| {
            self.gateway_revision.send_modify(|revision| {
                *revision += 1;
                state.revision = *revision;
                change(state);
            });
        });
    }

    /// Returns whether it came to be so within `limit`.
    async fn until(&self, limit: Duration, is_so: impl FnMut(&State) -> bool) -> bool {
        tokio::time::timeout(limit, self.state.subscribe().wait_for(is_so)).await.is_ok()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

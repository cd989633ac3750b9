//! The listed games, as the index knows them. Nothing here that a request calls asks the node anything.

mod follow;
mod snapshot;
mod summaries;

use std::{
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, SystemTime},
};

use alloy_primitives::Address;
pub(crate) use snapshot::Snapshot;
pub(crate) use summaries::{Ratings, Summary};
use tokio::sync::watch;
use turngrid_client::{
    Game,
    chain::{self, BlockId, Chain},
    metrics::Metrics,
};
use turngrid_index::store::{Follower, Freshness, GameKey, Index};

use crate::error::{ApiError, Error};

/// The longest that an answer waits for the index to see what was just relayed.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(3);
/// The longest that a request is held until something changes. Proxies commonly give up after 30 seconds.
pub(crate) const HOLD_LIMIT: Duration = Duration::from_secs(25);

pub(crate) struct Games {
    chain: Arc<dyn Chain>,
    index: Arc<Index>,
    followed: Mutex<Vec<Arc<Followed>>>,
    to_follower: mpsc::Sender<follow::Message>,
    /// How many of the follower's rounds have begun.
    rounds_begun: AtomicU64,
    rounds_ended: AtomicU64,
    /// The chain's time.
    now: AtomicU64,
    /// Rises when any page may have changed. It starts from the clock, so that a restart is a change too.
    revision: AtomicU64,
    /// Wakes whoever waits for any of the above, or for a game's state.
    pulse: watch::Sender<()>,
}

pub(crate) struct Followed {
    pub game: Game,
    pub key: GameKey,
    pub has_extras: bool,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    /// The gateway's revision when this game's pages last changed.
    pub revision: u64,
    /// The same, leaving out changes to the summaries, which follow from it.
    data_revision: u64,
    /// The first round that is sure to see every call that was relayed to it.
    awaited_round: u64,
    /// Why the index cannot be taken for the whole truth, if it cannot.
    pub trouble: Option<Trouble>,
    pub ratings: Summary<Ratings>,
    pub health: Summary<Metrics>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("the gateway is still reading this game's history, and has got to block {0}")]
    Reading(u64),
    #[error("the node lacks some logs of match {0}: it may be behind, or have dropped them")]
    MissingLogs(u64),
    #[error("the gateway cannot follow the chain just now, and its log says why")]
    Stalled,
}

impl Games {
    /// Opens the index and starts following. The threads end once it is dropped.
    pub fn start(chain: Arc<dyn Chain>, path: &Path) -> Result<Arc<Self>, Error> {
        let index = Index::open(path).map_err(|error| Error::from(error).in_file(path))?;
        let (to_follower, messages) = mpsc::channel();
        let games = Arc::new(Self {
            now: chain.head()?.now.into(),
            chain,
            index: Arc::new(index),
            followed: Mutex::default(),
            to_follower,
            rounds_begun: 0.into(),
            rounds_ended: 0.into(),
            revision: (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64).into(),
            pulse: watch::Sender::new(()),
        });
        let [for_follower, for_ratings, for_health] = [(); 3].map(|()| Arc::downgrade(&games));
        thread::spawn(move || follow::run(&for_follower, &messages));
        thread::spawn(move || summaries::keep_ratings(&for_ratings));
        thread::spawn(move || summaries::keep_health(&for_health));
        Ok(games)
    }

    /// Takes note of a listed app, and follows it if it is a game. `start` is where a record says that its logs begin.
    pub fn add(&self, address: Address, start: Option<BlockId>) -> Result<(), Error> {
        self.announce();
        if self.find(address).is_some() {
            return Ok(());
        }
        let game = match Game::open(self.chain.clone(), address, start) {
            Err(turngrid_client::Error::Chain(chain::Error::NoContract(_))) => return Ok(()),
            opened => opened?,
        };
        match game.check().and_then(|()| game.rules()) {
            Err(turngrid_client::Error::NotAGame(_)) => return Ok(()),
            rules => rules?,
        };
        let Some(clocks) = game.source().clocks()? else { return Ok(()) };
        let first_block = game.first_block()?;
        let follower = Follower::new(self.index.clone(), game.source(), clocks, first_block)?;

        let state = Mutex::new(State { trouble: Some(Trouble::Reading(first_block)), ..State::default() });
        let (key, has_extras) = (follower.game(), game.edition().has_extras());
        let followed = Arc::new(Followed { game, key, has_extras, state });
        let mut all = lock(&self.followed);
        // Two requests may publish one game at once.
        if all.iter().all(|known| known.game.address != address) {
            all.push(followed.clone());
            self.to_follower.send(follow::Message::Follow(followed, Box::new(follower))).ok();
        }
        drop(all);
        self.expect_news(address);
        Ok(())
    }

    pub fn find(&self, address: Address) -> Option<Arc<Followed>> {
        lock(&self.followed).iter().find(|followed| followed.game.address == address).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Followed>> {
        lock(&self.followed).clone()
    }

    pub fn now(&self) -> u64 {
        self.now.load(Ordering::SeqCst)
    }

    /// Of one game's pages, or else of all.
    pub fn revision(&self, game: Option<&Followed>) -> u64 {
        game.map_or_else(|| self.revision.load(Ordering::SeqCst), |followed| lock(&followed.state).revision)
    }

    pub fn read<T>(
        &self,
        followed: &Followed,
        ask: impl FnOnce(Snapshot) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        // The state comes first, so that its revision is never ahead of what is read.
        let (state, now, rules) = (followed.state(), self.now(), followed.game.rules()?);
        self.index.read(followed.key, |db| ask(Snapshot { followed, state, db, rules, now }))
    }

    pub fn match_count(&self, followed: &Followed) -> Result<u64, ApiError> {
        Ok(self.index.read(followed.key, |db| db.match_count())?)
    }

    /// Has the follower look at once, and makes later answers about the game wait until it has.
    pub fn expect_news(&self, address: Address) {
        if let Some(followed) = self.find(address) {
            lock(&followed.state).awaited_round = self.rounds_begun.load(Ordering::SeqCst) + 1;
            self.to_follower.send(follow::Message::Look).ok();
        } else {
            self.announce();
        }
    }

    /// Waits, briefly, until the index has every call that was relayed to a game.
    pub async fn caught_up(&self, followed: &Followed) {
        self.until_round(followed.state().awaited_round).await;
    }

    /// Waits, briefly, for the follower's next look at the chain. It does not hurry it.
    pub async fn next_round(&self) {
        self.until_round(self.rounds_begun.load(Ordering::SeqCst) + 1).await;
    }

    /// Waits, briefly, until the ratings take in all that the index has now.
    pub async fn rated(&self, followed: &Followed) {
        let wanted = followed.state().data_revision;
        self.until(CATCH_UP_LIMIT, || followed.state().ratings.of_revision >= wanted).await;
    }

    /// Waits until something is so, or for `limit`.
    pub async fn until(&self, limit: Duration, is_so: impl Fn() -> bool) {
        tokio::time::timeout(limit, self.pulse.subscribe().wait_for(|()| is_so())).await.ok();
    }

    async fn until_round(&self, round: u64) {
        self.until(CATCH_UP_LIMIT, || self.rounds_ended.load(Ordering::SeqCst) >= round).await;
    }

    /// Tells the pages that belong to no game that something has changed.
    fn announce(&self) {
        self.revision.fetch_add(1, Ordering::SeqCst);
        self.pulse.send_replace(());
    }

    fn change(&self, followed: &Followed, change: impl FnOnce(&mut State)) {
        let mut state = lock(&followed.state);
        state.revision = self.revision.fetch_add(1, Ordering::SeqCst) + 1;
        change(&mut state);
        drop(state);
        self.pulse.send_replace(());
    }
}

impl Followed {
    pub fn state(&self) -> State {
        lock(&self.state).clone()
    }
}

impl Trouble {
    fn of(freshness: Freshness) -> Option<Self> {
        match freshness {
            Freshness::Reading(block) => Some(Self::Reading(block)),
            Freshness::Doubtful(id) => Some(Self::MissingLogs(id)),
            Freshness::Checking | Freshness::Unconfirmed | Freshness::Current => None,
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

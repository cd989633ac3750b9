//! The listed games, as the index knows them. Nothing here that a request calls asks the node anything.
//!
//! Each game has threads of its own, so one whose rules are slow holds up no other.

mod dealing;
mod family;
mod follow;
mod followed;
mod news;
mod snapshot;
mod state;
mod summaries;

use std::{
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Instant, SystemTime},
};

use alloy_primitives::Address;
use follow::{Sighting, poll_interval};
pub(crate) use followed::{Followed, HOLD_LIMIT};
pub(crate) use snapshot::{Snapshot, player_behind};
pub(crate) use state::Trouble;
use tokio::sync::watch;
use turngrid_client::{
    Error as ClientError, Game,
    chain::{self, BlockId, Chain, Node},
};
use turngrid_index::store::{Follower, Index};

use crate::error::Error;

/// After the chain has been shorter than before for this many polls, blocks are taken to be undone.
const SHORTER_POLLS: u32 = 4;
const POLLS_PER_SAFE_TIME: u32 = 8;

pub(crate) struct Games {
    /// Not the relay's connection, which waits for the blocks of its own transactions even once they are undone.
    chain: Arc<dyn Chain>,
    index: Arc<Index>,
    followed: Mutex<Vec<(Arc<Followed>, Sender<Sighting>)>>,
    /// Has the chain looked at now.
    hurry: Sender<()>,
    /// The chain's time.
    now: AtomicU64,
    /// Rises when any page may have changed. It starts from the clock, so that a restart is a change too.
    revision: watch::Sender<u64>,
}

impl Games {
    /// Opens the index and starts following. The threads end once it is dropped.
    pub fn start(node: Arc<Node>, path: &Path) -> Result<Arc<Self>, Error> {
        let (hurry, hurried) = mpsc::channel();
        let games = Arc::new(Self {
            chain: Arc::new(node.detached()),
            index: Arc::new(Index::open(path)?),
            followed: Mutex::default(),
            hurry,
            now: node.head()?.now.into(),
            revision: watch::Sender::new(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64),
        });
        let weak = Arc::downgrade(&games);
        thread::spawn(move || watch_head(&weak, &node, &hurried));
        Ok(games)
    }

    /// Takes note of a listed app, and follows it if it is a game. `start` is where a record says that its logs begin.
    pub fn add(&self, address: Address, start: Option<BlockId>) -> Result<(), Error> {
        self.announce();
        if self.find(address).is_some() {
            return Ok(());
        }
        let opened = Game::open(self.chain.clone(), address, start);
        let (rules, game) = match opened.and_then(|game| Ok((game.check().and_then(|()| game.rules())?, game))) {
            Err(ClientError::Chain(chain::Error::NoContract(_)) | ClientError::NotAGame(_)) => return Ok(()),
            opened => opened?,
        };
        let Some(clocks) = game.source().clocks()? else { return Ok(()) };
        let first_block = game.first_block()?;
        let follower = Follower::new(self.index.clone(), game.source(), game.edition(), clocks, first_block)?;

        let mut all = self.lock();
        // Two requests may publish one game at once.
        if all.iter().all(|(known, _)| known.game.address != address) {
            all.push(follow::start(game, rules, follower, self.index.clone(), self.revision.clone()));
        }
        self.hurry.send(()).ok();
        Ok(())
    }

    pub fn find(&self, address: Address) -> Option<Arc<Followed>> {
        self.lock().iter().map(|(followed, _)| followed).find(|followed| followed.game.address == address).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Followed>> {
        self.lock().iter().map(|(followed, _)| followed.clone()).collect()
    }

    pub fn now(&self) -> u64 {
        self.now.load(Ordering::SeqCst)
    }

    /// Of the pages that belong to no game.
    pub fn revision(&self) -> u64 {
        *self.revision.borrow()
    }

    /// Waits, for a while, until that is another.
    pub async fn revised(&self, known: u64) {
        tokio::time::timeout(HOLD_LIMIT, self.revision.subscribe().wait_for(|revision| *revision != known)).await.ok();
    }

    /// Has the chain looked at now, and makes later answers about a game wait until the index has this block.
    pub fn expect_block(&self, address: Address, block: u64) {
        let Some(followed) = self.find(address) else { return self.announce() };
        followed.expect_block(block);
        self.hurry.send(()).ok();
    }

    fn announce(&self) {
        self.revision.send_modify(|revision| *revision += 1);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Arc<Followed>, Sender<Sighting>)>> {
        self.followed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Asks for the head on behalf of all the games.
fn watch_head(games: &Weak<Games>, relays_node: &Node, hurried: &Receiver<()>) {
    let (poll, mut highest, mut shorter_polls) = (poll_interval(relays_node), 0, 0);
    let (mut pause, mut safe_time, mut safe_read_at) = (poll, 0, None);
    while hurried.recv_timeout(pause) != Err(RecvTimeoutError::Disconnected) {
        let Some(games) = games.upgrade() else { return };
        if games.lock().is_empty() {
            continue;
        }
        hurried.try_iter().for_each(drop);
        let has_secrets = games.lock().iter().any(|(followed, _)| followed.is_dealt);
        if has_secrets && safe_read_at.is_none_or(|at: Instant| at.elapsed() > poll * POLLS_PER_SAFE_TIME) {
            // An older time only makes secrets wait longer.
            (safe_time, safe_read_at) = (games.chain.safe_time().unwrap_or(safe_time), Some(Instant::now()));
        }
        let sighting = Sighting { asked_at: Instant::now(), safe_time, head: games.chain.head() };
        if let Ok(head) = sighting.head {
            games.now.store(head.now, Ordering::SeqCst);
            shorter_polls = if head.block.number < highest { shorter_polls + 1 } else { 0 };
            if shorter_polls == SHORTER_POLLS {
                relays_node.forget_undone_blocks();
                highest = 0;
            }
            highest = highest.max(head.block.number);
        }
        for (_, follower) in games.lock().iter() {
            follower.send(sighting.clone()).ok();
        }
        // However many calls are relayed, the node is left alone for as long as it took to answer.
        let rest = sighting.asked_at.elapsed().min(poll);
        thread::sleep(rest);
        pause = poll - rest;
    }
}

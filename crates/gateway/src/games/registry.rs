//! The set of games that are being indexed.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Sender},
    },
    thread,
    time::SystemTime,
};

use alloy_primitives::Address;
use parking_lot::Mutex;
use tokio::sync::watch;
use turngrid_client::{
    Error as ClientError, Game,
    chain::{self, BlockId, Chain},
};
use turngrid_index::store::{Index, IndexUpdater};

use super::{
    head_watcher::{self, HeadListener, PolledHead},
    indexed_game::{IndexedGame, LONG_POLL_LIMIT},
    indexer::{self, RunningIndexer},
};
use crate::error::Error;

pub(crate) struct Games {
    chain: Arc<dyn Chain>,
    index: Arc<Index>,
    indexers: Mutex<Vec<RunningIndexer>>,
    /// Makes the head watcher poll at once.
    wake_watcher: Sender<()>,
    /// The chain's time at the last poll.
    now: AtomicU64,
    /// Increases whenever any page may have changed. It starts from the wall clock, so a restart is a change too.
    revision: watch::Sender<u64>,
}

impl Games {
    /// Opens the index and starts to poll the chain. `on_rollback` is called whenever the chain has lost blocks. The
    /// threads end when the result is dropped.
    pub fn start(
        chain: Arc<dyn Chain>,
        path: &Path,
        on_rollback: impl Fn() + Send + 'static,
    ) -> Result<Arc<Self>, Error> {
        let (wake_watcher, wakeups) = mpsc::channel();
        let games = Arc::new(Self {
            chain: chain.clone(),
            index: Arc::new(Index::open(path)?),
            indexers: Mutex::default(),
            wake_watcher,
            now: chain.head()?.now.into(),
            revision: watch::Sender::new(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64),
        });
        let listener = Arc::downgrade(&games);
        thread::spawn(move || head_watcher::run(&*chain, || listener.upgrade(), &wakeups, on_rollback));
        Ok(games)
    }

    /// Announces a newly listed app, and starts to index it if it is a game. `start` is the block of its deployment,
    /// if the deployment record has it.
    pub fn add(&self, address: Address, start: Option<BlockId>) -> Result<(), Error> {
        self.increase_revision();
        if self.find(address).is_some() {
            return Ok(());
        }
        let opened = Game::open(self.chain.clone(), address, start);
        let (rules, game) = match opened.and_then(|game| Ok((game.check().and_then(|()| game.rules())?, game))) {
            Err(ClientError::Chain(chain::Error::NoContract(_))) => return Ok(()),
            Err(error) if error.is_not_a_game() => return Ok(()),
            opened => opened?,
        };
        let Some(clocks) = game.reader().clocks()? else { return Ok(()) };
        let first_block = game.first_block()?;
        let updater = IndexUpdater::new(self.index.clone(), game.reader(), clocks, first_block)?;

        let mut indexers = self.indexers.lock();
        // Two requests may publish the same game at once.
        if indexers.iter().all(|indexer| indexer.indexed.game.address != address) {
            indexers.push(indexer::start(game, rules, updater, self.index.clone(), self.revision.clone()));
        }
        self.wake_watcher.send(()).ok();
        Ok(())
    }

    pub fn find(&self, address: Address) -> Option<Arc<IndexedGame>> {
        let indexers = self.indexers.lock();
        indexers.iter().map(|indexer| &indexer.indexed).find(|indexed| indexed.game.address == address).cloned()
    }

    /// The address of the current deployment of the game at `address`. Any other address is returned as it is.
    pub fn current(&self, address: Address) -> Address {
        self.find(address).and_then(|game| game.replaced_by()).map_or(address, |current| current.game.address)
    }

    pub fn all(&self) -> Vec<Arc<IndexedGame>> {
        self.indexers.lock().iter().map(|indexer| indexer.indexed.clone()).collect()
    }

    pub fn now(&self) -> u64 {
        self.now.load(Ordering::SeqCst)
    }

    /// The revision of the pages that belong to no single game.
    pub fn revision(&self) -> u64 {
        *self.revision.borrow()
    }

    /// Waits until the revision differs from `known`, or until a long poll's time is up.
    pub async fn wait_for_change(&self, known: u64) {
        let mut revisions = self.revision.subscribe();
        tokio::time::timeout(LONG_POLL_LIMIT, revisions.wait_for(|revision| *revision != known)).await.ok();
    }

    /// Polls the chain at once, and makes later answers about a game wait until its index has this block.
    pub fn expect_block(&self, address: Address, block: u64) {
        let Some(indexed) = self.find(address) else { return self.increase_revision() };
        indexed.expect_block(block);
        self.wake_watcher.send(()).ok();
    }

    fn increase_revision(&self) {
        self.revision.send_modify(|revision| *revision += 1);
    }
}

impl HeadListener for Games {
    fn needs_heads(&self) -> bool {
        !self.indexers.lock().is_empty()
    }

    fn needs_safe_time(&self) -> bool {
        self.indexers.lock().iter().any(|indexer| indexer.indexed.is_dealt)
    }

    fn on_head(&self, polled: &PolledHead) {
        if let Ok(head) = &polled.head {
            self.now.store(head.now, Ordering::SeqCst);
        }
        for indexer in self.indexers.lock().iter() {
            indexer.heads.send(polled.clone()).ok();
        }
    }
}

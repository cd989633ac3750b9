//! What the routes and the pages work with.

use std::{path::PathBuf, sync::Arc};

use alloy_primitives::Address;
use tokio::sync::Semaphore;
use turngrid_client::{
    Key,
    chain::{Chain, Node, call_account},
    deployment::Record,
};

use crate::{
    apps::Apps,
    error::{ApiError, Error},
    games::{Followed, Games, Snapshot},
    limits::{Limits, Rates},
    relay::Relay,
    store::Store,
};

/// How many requests read the index at once. The rest queue, and leave threads and memory for the relay.
const VIEWERS: usize = 4;

/// How to run a gateway.
pub struct Config {
    /// The node behind it.
    pub node: Arc<Node>,
    /// Pays for the calls, and may replace the pages of `apps`.
    pub relayer: Key,
    /// The apps that the operator lists. Each has `appInfo()`.
    pub apps: Vec<Address>,
    /// Says in which blocks games were deployed. Any other game's block is searched for.
    pub record: Record,
    /// The SQLite file. The index is kept beside it, with `-index` after its name.
    pub database: PathBuf,
    /// What it allows.
    pub limits: Limits,
}

/// A gateway that is ready to serve.
pub struct Gateway {
    pub(crate) node: Arc<Node>,
    pub(crate) chain_id: u64,
    pub(crate) apps: Apps,
    pub(crate) relay: Relay,
    pub(crate) rates: Rates,
    pub(crate) games: Arc<Games>,
    viewers: Semaphore,
}

impl Gateway {
    /// Opens the database, deploys the `MuseCallFactory` if the chain lacks it, and counts the calls that were mined
    /// after the gateway last stopped.
    pub fn open(Config { node, relayer, apps, record, database, limits }: Config) -> Result<Self, Error> {
        let chain_id = node.chain_id()?;
        let store = Arc::new(Store::open(&database, chain_id).map_err(|error| error.in_file(&database))?);
        // Where gas is worth something, strangers choose neither what it is spent on nor how much.
        let is_open = (&*node as &dyn Chain).is_local_development_chain()?;
        let daily_budget = limits.daily_budget.or((!is_open).then_some(Limits::DEFAULT_DAILY_BUDGET));
        let limits = Limits { daily_budget, ..limits };
        let apps = Apps::open(node.clone(), store.clone(), relayer.address(), &apps, is_open)?;
        let factory = call_account::factory(&*node, &relayer)?;
        let relay = Relay::open(node.clone(), store, relayer, factory, limits)?;

        // SQLite has one writer at a time, so in the same file the follower would hold up the relay.
        let mut index = database.into_os_string();
        index.push("-index");
        let games = Games::start(node.clone(), index.as_ref())?;
        for app in apps.listings().iter().map(|listing| listing.manifest.contract) {
            games.add(app, record.at(app).map(|(_, entry)| entry.start()))?;
        }
        Ok(Self { node, chain_id, apps, relay, rates: Rates::new(limits), games, viewers: Semaphore::new(VIEWERS) })
    }

    pub(crate) fn chain(&self) -> &dyn Chain {
        &*self.node
    }

    /// The client and SQLite block, so handlers work off the async threads.
    pub(crate) async fn work<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        tokio::task::spawn_blocking(move || job(&self)).await.map_err(ApiError::internal)?
    }

    /// [`work`](Self::work) that asks nothing of the node.
    pub(crate) async fn view<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let _turn = self.viewers.acquire().await.map_err(ApiError::internal)?;
        self.clone().work(job).await
    }

    /// [`view`](Self::view) of one game.
    pub(crate) async fn look_up<T: Send + 'static>(
        self: &Arc<Self>,
        game: Arc<Followed>,
        ask: impl FnOnce(&Self, Snapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.view(move |gateway| gateway.games.read(&game, |snapshot| ask(gateway, snapshot))).await
    }

    pub(crate) fn game(&self, address: Address) -> Result<Arc<Followed>, ApiError> {
        self.apps.get(address)?;
        self.games.find(address).ok_or_else(|| ApiError::not_found(format!("the app at {address} is not a game")))
    }

    /// Gives the follower a round to find a match that the index lacks, since it may have been offered just now.
    pub(crate) async fn await_match(self: &Arc<Self>, address: Address, id: u64) -> Result<(), ApiError> {
        let game = self.game(address)?;
        if self.view(move |gateway| gateway.games.match_count(&game)).await? < id {
            self.games.next_round().await;
        }
        Ok(())
    }
}

//! What the routes and the pages work with.

use std::{path::PathBuf, sync::Arc};

use alloy_primitives::{Address, Bytes};
use tokio::sync::Semaphore;
use turngrid_bindings::GAS_CAP;
use turngrid_client::{
    Key,
    chain::{Call, Chain, Node},
    deployment::Record,
};

use crate::{
    apps::Apps,
    error::{ApiError, Error},
    games::{Followed, Games},
    hosts::{Hosts, PublicHost},
    limits::{Limits, Rates},
    relay::Relay,
    store::{self, Store},
};

/// How many requests about no one game read the index at once. The rest queue, and leave threads and memory for the relay.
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
    /// The SQLite file. The index and a lock are kept beside it, with `-index` and `-lock` after its name.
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
    pub(crate) hosts: Hosts,
    viewers: Semaphore,
}

impl Gateway {
    /// Opens the database, deploys the `MuseCallFactory` if the chain lacks it, and counts the calls that were mined
    /// after the gateway last stopped.
    pub fn open(Config { node, relayer, apps, record, database, limits }: Config) -> Result<Self, Error> {
        let chain_id = node.chain_id()?;
        let store = Arc::new(Store::open(&database, chain_id)?);
        // Where gas is worth something, strangers choose neither what it is spent on nor how much.
        let is_open = (&*node as &dyn Chain).is_local_development_chain()?;
        let daily_budget = limits.daily_budget.or((!is_open).then_some(Limits::DEFAULT_DAILY_BUDGET));
        let limits = Limits { daily_budget, ..limits };
        let apps = Apps::open(node.clone(), store.clone(), relayer.address(), &apps, is_open)?;

        // SQLite has one writer at a time, so in the same file the follower would hold up the relay.
        let games = Games::start(node.clone(), &store::beside(&database, "-index"))?;
        let relay = Relay::open(node.clone(), store, relayer, limits)?;
        for app in apps.listings().iter().map(|listing| listing.manifest.contract) {
            games.add(app, record.at(app).map(|(_, entry)| entry.start()))?;
        }
        Ok(Self {
            node,
            chain_id,
            apps,
            relay,
            rates: Rates::new(limits),
            games,
            viewers: Semaphore::new(VIEWERS),
            hosts: Hosts::default(),
        })
    }

    /// Also answers requests for these names, beside `localhost` and IP addresses.
    pub fn with_public_hosts(self, names: Vec<PublicHost>) -> Self {
        Self { hosts: Hosts(names), ..self }
    }

    pub(crate) fn chain(&self) -> &dyn Chain {
        &*self.node
    }

    /// Runs a call on mined state.
    pub(crate) fn read(&self, call: &Call) -> Result<Bytes, ApiError> {
        let data = self.node.read_with_gas(call, GAS_CAP)?;
        if !data.is_empty() {
            return Ok(data);
        }
        if call.to == self.relay.factory {
            self.relay.restore_factory()?;
            return Ok(self.node.read_with_gas(call, GAS_CAP)?);
        }
        self.chain().contract_code(call.to)?;
        Ok(data)
    }

    /// The client and SQLite block, so handlers work off the async threads.
    pub(crate) async fn work<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        tokio::task::spawn_blocking(move || job(&self)).await.map_err(ApiError::internal)?
    }

    /// [`work`](Self::work) that asks nothing of the node, or of any rules.
    pub(crate) async fn view<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let _turn = self.viewers.acquire().await.map_err(ApiError::internal)?;
        self.clone().work(job).await
    }

    pub(crate) fn game(&self, address: Address) -> Result<Arc<Followed>, ApiError> {
        self.apps.get(address)?;
        self.games.find(address).ok_or_else(|| ApiError::not_found(format!("the app at {address} is not a game")))
    }
}

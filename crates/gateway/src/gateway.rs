//! What the routes and the pages work with.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    time::Duration,
};

use alloy_primitives::{Address, Bytes};
use tokio::sync::Semaphore;
use turngrid_bindings::GAS_CAP;
use turngrid_client::{
    Catalog, Key,
    chain::{Call, Chain, Node},
    deployment::Record,
};

use crate::{
    apps::Apps,
    bots::{self, Summons},
    error::{ApiError, Error},
    games::{Followed, Games},
    hosts::{Hosts, PublicHost},
    limits::{Limits, Rates},
    relay::Relay,
    store::{self, Store},
};

/// How many requests about no one game read the index at once. The rest queue, and leave threads and memory for the relay.
const VIEWERS: usize = 4;
const RECORD_POLL: Duration = Duration::from_millis(500);

/// How to run a gateway.
pub struct Config {
    /// The node behind it.
    pub node: Arc<Node>,
    /// Pays for the calls, and may replace the pages of `apps`.
    pub relayer: Key,
    /// The apps that the operator lists. Each has `appInfo()`.
    pub apps: Vec<Address>,
    /// Says in which blocks games were deployed. Any other game's block is searched for. A game that is added to
    /// its file is listed at once.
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
    pub(crate) bots: BTreeMap<String, Address>,
    summons: Option<Sender<Summons>>,
    record: Record,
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
        let (rates, viewers, (hosts, bots, summons)) =
            (Rates::new(limits), Semaphore::new(VIEWERS), Default::default());
        let gateway = Self { node, chain_id, apps, relay, rates, games, hosts, bots, summons, record, viewers };
        gateway.follow_listed(&gateway.record)?;
        Ok(gateway)
    }

    /// Offers these bots to visitors, and tells `summons` of each match in which one has something to do.
    pub fn with_bots(self, bots: BTreeMap<String, Address>, summons: Sender<Summons>) -> Self {
        Self { bots, summons: Some(summons), ..self }
    }

    /// What goes on beside the requests. It never ends.
    pub(crate) async fn keep_house(self: Arc<Self>) {
        let summoning = async {
            if let Some(call) = self.summons.clone() {
                bots::summon(&self.games, self.bots.values().copied().collect(), call).await;
            }
        };
        tokio::join!(summoning, self.clone().follow_record());
    }

    async fn follow_record(self: Arc<Self>) {
        let addresses = |record: &Record| Vec::from_iter(record.contracts.values().map(|entry| entry.address));
        let mut listed = addresses(&self.record);
        loop {
            tokio::time::sleep(RECORD_POLL).await;
            let Some(record) = self.record.read_again().ok().filter(|record| addresses(record) != listed) else {
                continue;
            };
            let (wanted, list) = (addresses(&record), move |gateway: &Self| {
                let own = Catalog::Recorded(gateway.node.clone(), record.clone()).addresses()?;
                gateway.apps.list_own(&own)?;
                Ok(gateway.follow_listed(&record)?)
            });
            if self.clone().work(list).await.is_ok() {
                listed = wanted;
            }
        }
    }

    /// Follows the listed games, and tells each current one of its earlier deployments.
    fn follow_listed(&self, record: &Record) -> Result<(), Error> {
        for app in self.apps.listings().iter().map(|listing| listing.manifest.contract) {
            self.games.add(app, record.at(app).map(|(_, entry)| entry.start()))?;
        }
        for (_, deployments) in self.families() {
            deployments
                .iter()
                .enumerate()
                .for_each(|(rank, game)| game.follow_on_from(if rank == 0 { &deployments[1..] } else { &[] }));
        }
        Ok(())
    }

    /// The operator's games by name, each with its deployments, latest first.
    pub(crate) fn families(&self) -> BTreeMap<String, Vec<Arc<Followed>>> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for listing in self.apps.listings().iter().filter(|listing| listing.by_operator) {
            if let Some(game) = self.games.find(listing.manifest.contract) {
                families.entry(listing.manifest.fields.name.clone()).or_default().push(game);
            }
        }
        families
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

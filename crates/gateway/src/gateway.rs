//! The state that the API's routes and the pages share.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    time::Duration,
};

use alloy_primitives::Address;
use tokio::sync::{Semaphore, watch};
use turngrid_client::{
    Catalog, Key,
    chain::{Chain, Node},
    deployment::Record,
};
use turngrid_hosts::HostName;

use crate::{
    apps::{Apps, Listing},
    bots::{self, BotTask},
    deployed_apps::{self, DeployedApp},
    error::{ApiError, Error},
    games::{GameDeployments, Games, IndexedGame},
    limits::{Limits, RateLimiters},
    relay::{NodeRelayer, Relayer},
    store::{self, Store},
};

/// How many requests that span all games may read the index at once. The rest queue, which leaves threads and memory
/// for relaying.
const MAX_CONCURRENT_QUERIES: usize = 4;
/// How often the deployment record and a devnet's deployments are checked for new apps.
const RECORD_POLL_INTERVAL: Duration = Duration::from_millis(500);

/// How to run a gateway.
pub struct Config {
    /// The node that the gateway reads from and sends to.
    pub node: Arc<Node>,
    /// The key that pays for relayed calls. It may also replace the manifests of `apps`.
    pub relayer: Key,
    /// The apps that the operator lists. Each has `appInfo()`.
    pub apps: Vec<Address>,
    /// The deployment record, which gives each game's first block. For a game that is not in the record, that block is
    /// searched for. A game that is added to the record's file is listed at once.
    pub record: Record,
    /// The SQLite file. The index and a lock are kept beside it, with `-index` and `-lock` after its name.
    pub database: PathBuf,
    /// The limits on gas, request rates and spending.
    pub limits: Limits,
}

/// A gateway that is ready to serve.
pub struct Gateway {
    pub(crate) chain: Arc<dyn Chain>,
    pub(crate) chain_id: u64,
    pub(crate) apps: Apps,
    pub(crate) relayer: Arc<dyn Relayer>,
    pub(crate) rates: RateLimiters,
    pub(crate) games: Arc<Games>,
    pub(crate) public_hosts: Vec<HostName>,
    /// The accounts of a devnet's bots, by name.
    pub(crate) bots: BTreeMap<String, Address>,
    bot_tasks: Option<Sender<BotTask>>,
    record: Record,
    /// The apps that a devnet has found on its chain. Any other gateway has none.
    deployed_apps: watch::Receiver<Vec<DeployedApp>>,
    query_permits: Semaphore,
}

impl Gateway {
    /// Opens the database, deploys the `MuseCallFactory` if the chain lacks it, and counts the calls that were mined
    /// after the gateway last stopped.
    ///
    /// # Errors
    ///
    /// Fails if the node cannot be reached, if one of the apps has no valid manifest, or if the database is in use,
    /// damaged, or from another chain or a later release.
    pub fn open(Config { node, relayer, apps, record, database, limits }: Config) -> Result<Self, Error> {
        let chain: Arc<dyn Chain> = node.clone();
        let store = Arc::new(Store::open(&database, chain.chain_id()?)?);
        // Where gas costs real money, strangers choose neither what it is spent on nor how much is spent.
        let is_permissionless = chain.is_local_development_chain()?;
        let daily_budget = limits.daily_budget.or((!is_permissionless).then_some(Limits::DEFAULT_DAILY_BUDGET));
        let limits = Limits { daily_budget, ..limits };
        let apps = Apps::open(chain.clone(), store.clone(), relayer.address(), &apps, is_permissionless)?;

        // SQLite has one writer at a time, so an index in the same file would delay the relayer.
        let index_path = store::beside(&database, "-index");
        // The relayer's connection waits for the blocks of its own transactions, even after a reorganisation has
        // removed them. The indexer therefore has a connection of its own, and tells the relayer's when to stop waiting.
        let relayers_node = node.clone();
        let games = Games::start(Arc::new(node.detached()), &index_path, move || relayers_node.forget_undone_blocks())?;
        let relayer = NodeRelayer::open(node, store, relayer, limits)?;
        Self::from_parts(chain, apps, games, Arc::new(relayer), record, limits)
    }

    pub(crate) fn from_parts(
        chain: Arc<dyn Chain>,
        apps: Apps,
        games: Arc<Games>,
        relayer: Arc<dyn Relayer>,
        record: Record,
        limits: Limits,
    ) -> Result<Self, Error> {
        let gateway = Self {
            chain_id: chain.chain_id()?,
            chain,
            apps,
            relayer,
            rates: RateLimiters::new(limits),
            games,
            public_hosts: Vec::new(),
            bots: BTreeMap::new(),
            bot_tasks: None,
            record,
            deployed_apps: watch::channel(Vec::new()).1,
            query_permits: Semaphore::new(MAX_CONCURRENT_QUERIES),
        };
        gateway.index_listed_games(&gateway.record, &[])?;
        Ok(gateway)
    }

    /// Offers these bots to visitors as opponents. Each match in which a bot must act is sent to `bot_tasks`.
    pub fn with_bots(self, bots: BTreeMap<String, Address>, bot_tasks: Sender<BotTask>) -> Self {
        Self { bots, bot_tasks: Some(bot_tasks), ..self }
    }

    /// Lists each app that `deployed_apps` has, now or later, as one of the operator's own. This is for a devnet only:
    /// on a shared chain, the gateway would pay for calls to whatever strangers deploy.
    ///
    /// # Errors
    ///
    /// Fails if the node cannot be reached.
    pub fn with_deployed_apps(self, deployed_apps: watch::Receiver<Vec<DeployedApp>>) -> Result<Self, Error> {
        let known = deployed_apps.borrow().clone();
        self.list_operators_apps(&self.record, &known)?;
        Ok(Self { deployed_apps, ..self })
    }

    /// Also answers requests for these host names, besides `localhost` and IP addresses.
    pub fn with_public_hosts(self, public_hosts: Vec<HostName>) -> Self {
        Self { public_hosts, ..self }
    }

    /// Notifies the bots and watches for new deployments. It never returns.
    pub(crate) async fn run_background_tasks(self: Arc<Self>) {
        let notify_bots = async {
            if let Some(sender) = self.bot_tasks.clone() {
                bots::notify(&self.games, self.bots.values().copied().collect(), sender).await;
            }
        };
        tokio::join!(notify_bots, self.clone().watch_deployments());
    }

    /// Lists each game that is added to the deployment record while the gateway runs, and each app that a devnet finds.
    async fn watch_deployments(self: Arc<Self>) {
        let addresses = |record: &Record| Vec::from_iter(record.contracts.values().map(|entry| entry.address));
        let mut listed = (addresses(&self.record), Vec::new());
        let mut record = self.record.clone();
        loop {
            tokio::time::sleep(RECORD_POLL_INTERVAL).await;
            // A record that is being edited by hand may be unreadable for a while.
            record = record.read_again().unwrap_or(record);
            let deployed = self.deployed_apps.borrow().clone();
            let latest = (addresses(&record), deployed.clone());
            if latest == listed {
                continue;
            }
            let record = record.clone();
            let list = move |gateway: &Self| Ok(gateway.list_operators_apps(&record, &deployed)?);
            if self.clone().run_blocking(list).await.is_ok() {
                listed = latest;
            }
        }
    }

    fn list_operators_apps(&self, record: &Record, deployed: &[DeployedApp]) -> Result<(), Error> {
        let recorded = Catalog::Recorded(self.chain.clone(), record.clone()).addresses()?;
        self.apps.list_own(&recorded)?;
        deployed_apps::list(&self.apps, record, &recorded, deployed)?;
        self.index_listed_games(record, deployed)
    }

    /// Starts to index the listed games, and links each game's current deployment to its earlier ones.
    fn index_listed_games(&self, record: &Record, deployed: &[DeployedApp]) -> Result<(), Error> {
        for app in self.apps.listings().iter().map(|listing| listing.manifest.contract) {
            let found_in = deployed.iter().find(|found| found.address == app).map(|found| found.block);
            self.games.add(app, record.at(app).map(|(_, entry)| entry.start()).or(found_in))?;
        }
        self.apps.read_names_from(record);
        for (_, deployments) in self.deployments_by_game() {
            let Some((current, earlier)) = deployments.split_first() else { continue };
            current.set_earlier(earlier);
        }
        Ok(())
    }

    /// The operator's games in the order of their names.
    pub(crate) fn deployments_by_game(&self) -> Vec<GameDeployments> {
        let mut groups: Vec<Vec<Arc<Listing>>> = Vec::new();
        for listing in self.apps.listings().into_iter().filter(|listing| listing.by_operator) {
            match groups.iter_mut().find(|group| group.iter().any(|other| self.apps.are_one_app(other, &listing))) {
                Some(group) => group.push(listing),
                None => groups.push(vec![listing]),
            }
        }
        let mut games = Vec::new();
        for group in groups {
            let deployments = Vec::from_iter(group.iter().filter_map(|it| self.games.find(it.manifest.contract)));
            if !deployments.is_empty() {
                games.push((group[0].manifest.fields.name.clone(), deployments));
            }
        }
        games.sort_by(|(a, _), (b, _)| a.cmp(b));
        games
    }

    /// Runs a job on a blocking thread, since the chain client and SQLite would stall the async threads.
    pub(crate) async fn run_blocking<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        tokio::task::spawn_blocking(move || job(&self)).await.map_err(ApiError::internal)?
    }

    /// Runs a job that reads only the index and the database. It must neither call the node nor run a game's rules.
    pub(crate) async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let _permit = self.query_permits.acquire().await.map_err(ApiError::internal)?;
        self.clone().run_blocking(job).await
    }

    /// The listed game at an address, or a 404.
    pub(crate) fn game(&self, address: Address) -> Result<Arc<IndexedGame>, ApiError> {
        self.apps.get(address)?;
        self.games.find(address).ok_or_else(|| ApiError::not_found(format!("the app at {address} is not a game")))
    }
}

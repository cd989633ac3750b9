//! An HTTP gateway for agents that hold no gas: reads, relayed calls, a list of apps, and their pages.
//!
//! It is a stand-in for development, with a wire format of its own. `GET /openapi.json` describes it.

mod api;
mod apps;
mod claims;
mod connections;
mod error;
mod games;
mod limits;
mod pages;
mod relay;
mod schema;
mod store;

use std::{io, net::TcpListener, path::PathBuf, sync::Arc, time::Duration};

use alloy_primitives::Address;
use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, StatusCode, header},
    middleware,
    routing::get,
};
pub use error::Error;
pub use limits::Limits;
use tokio::sync::Semaphore;
use tower_http::{
    set_header::SetResponseHeaderLayer,
    timeout::{RequestBodyTimeoutLayer, TimeoutLayer},
};
use turngrid_client::{
    Key,
    chain::{Chain, Node, call_account},
    deployment::Record,
    manifest,
};

use crate::{
    apps::Apps,
    error::ApiError,
    games::{Followed, Games, Snapshot},
    limits::Rates,
    relay::Relay,
    store::Store,
};

/// Twice the largest manifest, which a request carries as an escaped string.
const BODY_LIMIT: usize = 2 * manifest::MANIFEST_LIMIT;
const REQUEST_TIME_LIMIT: Duration = Duration::from_secs(120);
/// How many requests read the index at once. The rest queue, and leave threads and memory for the relay.
const VIEWERS: usize = 4;
const CONTENT_POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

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
    node: Arc<Node>,
    chain_id: u64,
    apps: Apps,
    relay: Relay,
    rates: Rates,
    games: Arc<Games>,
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

    /// Serves for as long as the future is polled. Dropping it at any moment loses nothing.
    pub async fn serve(self, listener: TcpListener) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        connections::serve(tokio::net::TcpListener::from_std(listener)?, Arc::new(self).router()).await
    }

    fn router(self: Arc<Self>) -> Router {
        let (api, openapi) = api::routes().split_for_parts();
        let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
        api.merge(pages::routes())
            .route("/openapi.json", get(Json(openapi)))
            .route("/muse-app.schema.json", get(async || Json(manifest::json_schema())))
            .route("/llms.txt", get(api::guide))
            .fallback(pages::not_found)
            .layer(middleware::from_fn_with_state(self.clone(), limits::limit_requests))
            .layer(DefaultBodyLimit::max(BODY_LIMIT))
            .layer(RequestBodyTimeoutLayer::new(connections::SILENCE_LIMIT))
            .layer(TimeoutLayer::with_status_code(StatusCode::GATEWAY_TIMEOUT, REQUEST_TIME_LIMIT))
            .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY))
            .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .with_state(self)
    }

    fn chain(&self) -> &dyn Chain {
        &*self.node
    }

    /// The client and SQLite block, so handlers work off the async threads.
    async fn work<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        tokio::task::spawn_blocking(move || job(&self)).await.map_err(ApiError::internal)?
    }

    /// [`work`](Self::work) that asks nothing of the node.
    async fn view<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let _turn = self.viewers.acquire().await.map_err(ApiError::internal)?;
        self.clone().work(job).await
    }

    /// [`view`](Self::view) of one game.
    async fn look_up<T: Send + 'static>(
        self: &Arc<Self>,
        game: Arc<Followed>,
        ask: impl FnOnce(&Self, Snapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.view(move |gateway| gateway.games.read(&game, |snapshot| ask(gateway, snapshot))).await
    }

    fn game(&self, address: Address) -> Result<Arc<Followed>, ApiError> {
        self.apps.get(address)?;
        self.games.find(address).ok_or_else(|| ApiError::not_found(format!("the app at {address} is not a game")))
    }

    /// Gives the follower a round to find a match that the index lacks, since it may have been offered just now.
    async fn await_match(self: &Arc<Self>, address: Address, id: u64) -> Result<(), ApiError> {
        let game = self.game(address)?;
        if self.view(move |gateway| gateway.games.match_count(&game)).await? < id {
            self.games.next_round().await;
        }
        Ok(())
    }
}

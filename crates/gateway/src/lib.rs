//! An HTTP gateway for agents that hold no gas: reads, relayed calls, a list of apps, and their pages.
//!
//! It is a stand-in for development, with a wire format of its own. `GET /openapi.json` describes it.

mod api;
mod apps;
mod connections;
mod error;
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
use tower_http::{
    set_header::SetResponseHeaderLayer,
    timeout::{RequestBodyTimeoutLayer, TimeoutLayer},
};
use turngrid_client::{
    Key,
    chain::{Chain, Node, call_account},
    manifest,
};

use crate::{apps::Apps, error::ApiError, limits::Rates, pages::Indexes, relay::Relay, store::Store};

/// Twice the largest manifest, which a request carries as an escaped string.
const BODY_LIMIT: usize = 2 * manifest::MANIFEST_LIMIT;
const REQUEST_TIME_LIMIT: Duration = Duration::from_secs(120);
const CONTENT_POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

/// How to run a gateway.
pub struct Config {
    /// The node behind it.
    pub node: Arc<Node>,
    /// Pays for the calls, and may replace the pages of `apps`.
    pub relayer: Key,
    /// The apps that the operator lists. Each has `appInfo()`.
    pub apps: Vec<Address>,
    /// The SQLite file.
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
    indexes: Indexes,
}

impl Gateway {
    /// Opens the database, deploys the `MuseCallFactory` if the chain lacks it, and counts the calls that were mined
    /// after the gateway last stopped.
    pub fn open(Config { node, relayer, apps, database, limits }: Config) -> Result<Self, Error> {
        let chain_id = node.chain_id()?;
        let store = Arc::new(Store::open(&database, chain_id)?);
        // Where gas is worth something, strangers choose neither what it is spent on nor how much.
        let is_open = (&*node as &dyn Chain).is_local_development_chain()?;
        let daily_budget = limits.daily_budget.or((!is_open).then_some(Limits::DEFAULT_DAILY_BUDGET));
        let limits = Limits { daily_budget, ..limits };
        let apps = Apps::open(node.clone(), store.clone(), relayer.address(), &apps, is_open)?;
        let factory = call_account::factory(&*node, &relayer)?;
        let relay = Relay::open(node.clone(), store, relayer, factory, limits)?;
        Ok(Self { node, chain_id, apps, relay, rates: Rates::new(limits), indexes: Indexes::default() })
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
            .fallback(async || ApiError::not_found("there is no such route: see /openapi.json"))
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
}

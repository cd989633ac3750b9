//! A gateway whose router is called directly, with no socket.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use alloy_primitives::{Address, B256, Bytes};
use axum::{
    body::{self, Body},
    http::{Request, header},
};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use turngrid_bindings::MuseCallFactory::executeCall;
use turngrid_client::{
    Game, Key,
    chain::{Call, Chain, call_account},
    deployment::Record,
    keys, wire,
};

use super::{
    finality::DelayedFinality,
    markup::{between, ids},
    owner::Owner,
    world::{OPERATOR, World},
};
use crate::{
    apps::Apps,
    error::ApiError,
    games::Games,
    gateway::Gateway,
    limits::Limits,
    relay::{RelayedCall, Relayer},
    server,
    store::Store,
};

/// Only a test that is about to fail waits this long.
const TIME_LIMIT: Duration = Duration::from_secs(120);
pub const PUBLIC_HOST: &str = "games.example";

/// Sends each call at once, since the embedded chain has no mempool and no fees.
struct EmbeddedRelayer {
    chain: Arc<dyn Chain>,
    factory: Address,
    key: Key,
}

impl Relayer for EmbeddedRelayer {
    fn factory(&self) -> Address {
        self.factory
    }

    fn read(&self, call: &Call) -> Result<Bytes, ApiError> {
        Ok(self.chain.read(call)?)
    }

    fn relay(&self, _digest: B256, signed: &executeCall) -> Result<RelayedCall, ApiError> {
        Ok(RelayedCall { mined: self.chain.send(&self.key, &Call::new(self.factory, signed))?, repeated: false })
    }
}

pub struct Site {
    /// The path of the game's page, which [`Site::page`] and [`Site::json`] start from.
    pub app: String,
    gateway: Arc<Gateway>,
    finality: Arc<DelayedFinality>,
    service: TowerToHyperService<axum::Router>,
    runtime: Runtime,
    /// The block and the time that the index was last seen to have reached.
    indexed_head: Mutex<Option<(u64, u64)>>,
    _folder: TempDir,
}

impl Site {
    /// A gateway that lists a game, and then some other apps.
    pub fn of(world: &World, game: &Game, others: &[Address]) -> Self {
        Self::listing(world, &[&[game.address], others].concat(), Limits::DEFAULT)
    }

    pub fn listing(world: &World, listed: &[Address], limits: Limits) -> Self {
        let folder = TempDir::new().unwrap();
        let chain: Arc<dyn Chain> = world.chain.clone();
        let chain_id = chain.chain_id().unwrap();
        let key = world.keys[OPERATOR].clone();
        let store = Arc::new(Store::open(&folder.path().join("db"), chain_id).unwrap());
        let apps = Apps::open(chain.clone(), store, key.address(), listed, true).unwrap();
        let factory = call_account::factory(&*chain, &key).unwrap();
        let relayer = Arc::new(EmbeddedRelayer { chain: chain.clone(), factory, key });
        let finality = Arc::new(DelayedFinality::new(world.chain.clone()));
        let games = Games::start(finality.clone(), &folder.path().join("index"), || {}).unwrap();
        let record = Record::read(folder.path(), chain_id).unwrap();
        let gateway = Gateway::from_parts(chain, apps, games, relayer, record, limits).unwrap();
        let gateway = Arc::new(gateway.with_public_hosts(vec![PUBLIC_HOST.parse().unwrap()]));
        Self {
            app: format!("/apps/{}", listed.first().copied().unwrap_or_default()),
            service: TowerToHyperService::new(server::router(gateway.clone())),
            gateway,
            finality,
            runtime: Runtime::new().unwrap(),
            indexed_head: Mutex::default(),
            _folder: folder,
        }
    }

    /// Waits until every game's index and ratings include all that is on the chain.
    fn wait_for_index(&self) {
        let head = self.gateway.chain.head().unwrap();
        let head = (head.block.number, head.now);
        if self.indexed_head.lock().replace(head) == Some(head) {
            return;
        }
        for indexed in self.gateway.games.all() {
            let asked_at = Instant::now();
            self.gateway.games.expect_block(indexed.game.address, head.0);
            let caught_up = indexed.wait_until(TIME_LIMIT, |status| {
                status.last_round.is_some_and(|round| round.at >= asked_at)
                    && status.problem.is_none()
                    && status.ratings.of_revision >= status.data_revision
            });
            assert!(self.runtime.block_on(caught_up), "the index did not catch up: {:?}", indexed.status().problem);
        }
    }

    /// Makes the blocks so far safe, and no later one, and waits until the gateway knows that.
    pub fn finalize(&self) {
        let safe_time = self.finality.finalize();
        for indexed in self.gateway.games.all() {
            assert!(self.runtime.block_on(indexed.wait_until(TIME_LIMIT, |status| status.safe_time == safe_time)));
        }
    }

    /// Sends a GET, or a POST of a JSON body, and follows redirects.
    pub fn request(&self, host: &str, path: &str, body: Option<String>) -> (u16, String) {
        let request = if body.is_some() { Request::post(path) } else { Request::get(path) };
        let request = request.header(header::HOST, host).header(header::CONTENT_TYPE, "application/json");
        let request = request.body(Body::from(body.unwrap_or_default())).unwrap();
        let response = self.runtime.block_on(async { self.service.call(request).await }).unwrap();
        if let Some(location) = response.headers().get(header::LOCATION) {
            return self.request(host, location.to_str().unwrap(), None);
        }
        let status = response.status().as_u16();
        let bytes = self.runtime.block_on(body::to_bytes(response.into_body(), usize::MAX)).unwrap();
        (status, String::from_utf8(bytes.into()).unwrap())
    }

    /// A GET, once the index has caught up. A 503 is retried, since a loaded machine can exceed the gateway's patience.
    pub fn get(&self, path: &str) -> (u16, String) {
        self.wait_for_index();
        let started = Instant::now();
        loop {
            let answer = self.request("localhost", path, None);
            if answer.0 != 503 || started.elapsed() > TIME_LIMIT {
                return answer;
            }
        }
    }

    pub fn post(&self, route: &str, body: &Value) -> (u16, Value) {
        let (status, text) = self.request("localhost", &format!("/v1/{route}"), Some(body.to_string()));
        (status, text.parse().unwrap())
    }

    /// Publishes the first revision of a manifest.
    pub fn publish(&self, publisher: &Key, manifest: &str) -> (u16, Value) {
        let signature = keys::sign(publisher, wire::site_digest(manifest, 1, self.gateway.chain_id));
        let body =
            json!({ "publisher": publisher.address(), "manifest": manifest, "revision": 1, "signature": signature });
        self.post("sites", &body)
    }

    /// Checks a condition after each new revision of the pages, until it holds.
    #[track_caller]
    pub fn wait_until(&self, mut condition: impl FnMut() -> bool) {
        let started = Instant::now();
        loop {
            let revision = self.gateway.games.revision();
            if condition() {
                return;
            }
            assert!(started.elapsed() < TIME_LIMIT, "the condition never held");
            self.runtime.block_on(self.gateway.games.wait_for_change(revision));
        }
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let (status, page) = self.get(&format!("{}{path}", self.app));
        assert_eq!(status, 200, "{path}: {page}");
        page
    }

    /// A route under the game's.
    pub fn json(&self, path: &str) -> (u16, Value) {
        let (status, text) = self.get(&format!("/v1{}{path}", self.app));
        (status, text.parse().unwrap())
    }

    #[track_caller]
    pub fn comes_to_say(&self, path: &str, text: &str) {
        self.wait_until(|| self.get(&format!("{}{path}", self.app)).1.contains(text));
    }

    /// Has the gateway prepare a call, signs it and sends it.
    pub fn call(&self, owner: &Owner, contract: Address, function: &str, args: Value) -> (u16, Value) {
        owner.call(|route, body| self.post(route, body), contract, function, args)
    }

    /// The ids of the matches or offers on each page of a list, following its links to the end.
    pub fn pages_of(&self, path: &str, kind: &str) -> Vec<Vec<u64>> {
        let mut pages = Vec::new();
        let mut query = Some(String::new());
        while let Some(next) = query {
            let page = self.page(&format!("{path}{next}"));
            pages.push(ids(&page, kind));
            query = between(&page, r#"rel="next" href=""#, '#').pop();
        }
        pages
    }
}

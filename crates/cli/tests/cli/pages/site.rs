//! Reading a running gateway's pages and routes.

use alloy_primitives::Address;
use serde_json::Value;
use turngrid_client::Game;

pub use super::markup::{between, ids};
use crate::{
    gateway::post,
    support::{Daemon, Owner, World, eventually, http},
};

/// A gateway, and the path of a game's page.
pub struct Site {
    pub daemon: Daemon,
    pub url: String,
    pub app: String,
}

impl Site {
    pub fn of(world: &World, game: &Game, args: &[&str]) -> Self {
        let (daemon, url) = world.serve(args);
        Self { daemon, url, app: format!("/apps/{}", game.address) }
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        http(&format!("{}{path}", self.url), None).unwrap()
    }

    /// A page under the game's.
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

    /// The same, once it is not told to try again.
    pub fn settled_json(&self, path: &str) -> (u16, Value) {
        let mut answer = (503, Value::Null);
        eventually(|| {
            answer = self.json(path);
            answer.0 != 503
        });
        answer
    }

    #[track_caller]
    pub fn comes_to_say(&self, path: &str, text: &str) {
        eventually(|| self.get(&format!("{}{path}", self.app)).1.contains(text));
    }

    /// Has the gateway prepare a call, signs it and sends it.
    pub fn call(&self, owner: &Owner, contract: Address, function: &str, args: Value) -> (u16, Value) {
        owner.call(|route, body| post(&self.url, route, body), contract, function, args)
    }
}

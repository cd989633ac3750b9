//! The devnet's bots. They accept any challenge, leave the lobby alone, and wake only when the gateway calls them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use alloy_primitives::{Address, U256};
use anyhow::Result;
use serde_json::{Value, json};
use turngrid_agent::{HouseBot, HouseBots};
use turngrid_client::{
    Game, Key,
    chain::{Chain, Node},
};
use turngrid_gateway::BotTask;

use super::clock::Clock;
use crate::output::one_line;

/// A million ether.
const FUNDS: u128 = 10_u128.pow(24);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

pub struct Bots {
    node: Arc<Node>,
    clock: Arc<Clock>,
    bots: HouseBots,
}

impl Bots {
    /// Derives the bots' keys from `secret`, and funds their accounts.
    pub fn seat(node: Arc<Node>, clock: Arc<Clock>, secret: &Key) -> Result<Self> {
        let bots = HouseBots::derive(secret);
        for bot in bots.iter() {
            if node.account(bot.address())?.balance < U256::from(FUNDS / 2) {
                node.request::<Value>("anvil_setBalance", json!([bot.address(), U256::from(FUNDS)]))?;
            }
        }
        Ok(Self { node, clock, bots })
    }

    pub fn accounts(&self) -> BTreeMap<String, Address> {
        self.bots.accounts()
    }

    /// Serves the gateway's calls. Each bot has a thread for each game, so that one long search delays no other bot.
    pub fn answer(self, tasks: mpsc::Receiver<BotTask>) {
        let mut workers = HashMap::new();
        for BotTask { game, account, id } in tasks {
            let Some(bot) = self.bots.iter().find(|bot| bot.address() == account) else { continue };
            let worker = workers.entry((game, account)).or_insert_with(|| {
                let (worker, calls) = mpsc::channel();
                let node = self.node.clone();
                let clock = self.clock.clone();
                let bot = bot.clone();
                thread::spawn(move || serve(node, &clock, game, &bot, &calls));
                worker
            });
            worker.send(id).ok();
        }
    }
}

/// Plays for one bot in one game, in each match whose id arrives on `calls`.
fn serve(node: Arc<Node>, clock: &Clock, address: Address, bot: &HouseBot, calls: &mpsc::Receiver<u64>) {
    let mut opened = None;
    while let Ok(first) = calls.recv() {
        let mut ids = Vec::from_iter(calls.try_iter().chain([first]));
        ids.sort_unstable();
        ids.dedup();
        for id in ids {
            let mut play = || -> Result<()> {
                clock.skip_suspension()?;
                let game = opened.take().map_or_else(|| Game::open(node.clone(), address, None), Ok)?;
                let game = opened.insert(game);
                bot.register_name(game)?;
                Ok(bot.respond(game, id)?)
            };
            if let Err(error) = play() {
                tracing::warn!("the bot {}, in match {id} at {address}: {}", bot.name, one_line(&error.to_string()));
                thread::sleep(PAUSE_AFTER_FAILURE);
            }
        }
    }
}

use std::{path::PathBuf, sync::mpsc, thread};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use turngrid_client::{chain::Chain, deployment::Entry};
use turngrid_gateway::{Config, Gateway, Limits};

use super::{deploy, serve};
use crate::{
    devnet::{self, Bots, LocalChain, rpc_guard},
    options::{self, ClockChoice},
    output::{self, Output},
    service::{LOOPBACK, Service, listen},
};

const ACCOUNTS_SHOWN: usize = 5;

/// Run a local anvil chain with the games deployed, bots to play against, and a gateway. The chain is saved between
/// runs. Any game or app that is deployed to the chain gets its page, and a game gets the bots too.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  turngrid devnet\n  turngrid devnet --port 9545 --gateway-port 9787 --turn-timeout 5m"
)]
pub struct Devnet {
    /// The chain's JSON-RPC port. Pass 0 for any free port.
    #[arg(long, default_value_t = 8545)]
    port: u16,
    /// The gateway's port. Pass 0 for any free port.
    #[arg(long, default_value_t = serve::DEFAULT_PORT)]
    gateway_port: u16,
    /// The folder that keeps the chain and the gateway's database. Delete it to start a new chain.
    #[arg(long, default_value = ".turngrid/devnet", value_name = "DIR")]
    state: PathBuf,
    /// Also deploy this game, given as a .sol file or a forge artifact. The option can be repeated.
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    clocks: ClockChoice,
}

impl Devnet {
    pub fn run(self, out: &Output) -> Result<()> {
        let own = options::games(&self.games)?;
        let service = Service::start()?;
        let rpc_listener = listen(LOOPBACK, self.port, "--port")?;
        let listener = listen(LOOPBACK, self.gateway_port, "--gateway-port")?;
        let mut chain = LocalChain::start(&self.state)?;
        let node = chain.node.clone();
        // The relayer has an account of its own, so that it and a person never race for a nonce.
        let (deployer, relayer) = chain.keys.first().zip(chain.keys.last()).context("anvil has no accounts")?;

        // A restart reuses the recorded timeouts, which are part of each game's CREATE2 address.
        let record_path = options::read_record(&*node)?.path().to_owned();
        chain.folder.restore_record(&record_path).context("restoring the record")?;
        let mut record = options::read_record(&*node)?;
        let clocks_of = |name| self.clocks.or(record.named(name).map(Entry::clocks).unwrap_or_default());
        let games: Vec<_> =
            deploy::built_in_games_and(&own, &record).map(|game| (game, clocks_of(game.name))).collect();
        let deployed = deploy::deploy_and_record(&*node, deployer, &mut record, games.into_iter())?;
        let bots = Bots::seat(node.clone(), chain.clock.clone(), &chain.folder.bots_secret()?)?;
        record.set_bots(bots.accounts())?;
        let mut apps = options::catalog(node.clone())?.addresses()?;
        apps.retain(|app| node.code(*app).is_ok_and(|code| !code.is_empty()));
        let relayer = relayer.clone();
        let database = self.state.join("gateway.sqlite");
        let gateway =
            Gateway::open(Config { node: node.clone(), relayer, apps, record, database, limits: Limits::DEFAULT })?;
        let (task_sender, tasks) = mpsc::channel();
        let bot_accounts = bots.accounts();
        let deployed_apps = devnet::apps::watch(node.detached(), chain.folder.clone())?;
        let gateway = gateway.with_bots(bot_accounts.clone(), task_sender).with_deployed_apps(deployed_apps)?;
        thread::spawn(move || bots.answer(tasks));

        let rpc_url = format!("http://{}", rpc_listener.local_addr()?);
        let gateway_url = format!("http://{}", listener.local_addr()?);
        let accounts = chain.keys.iter().take(ACCOUNTS_SHOWN);
        let game = own.first().map(|game| format!(" --game {}", game.name)).unwrap_or_default();
        let text = format!(
            "The chain is at {rpc_url}, and the gateway and its pages are at {gateway_url}\n\n{}\n\n{}\n
To play a bot, open {gateway_url}. An agent needs only {gateway_url}/SKILL.md.
Or, in other terminals in this folder, play one, fill the chain, start an agent, and play against it:

  turngrid play --rpc-url {rpc_url}{game} --opponent steady
  turngrid arena --rpc-url {rpc_url}{game} --matches 20
  turngrid tick --rpc-url {rpc_url}{game} --seek --watch 2s --private-key {}
  turngrid play --rpc-url {rpc_url}{game}

Ctrl-C stops the devnet. Its state is kept in {}.",
            deploy::describe(&deployed),
            output::table(
                &["Funded account", "Private key (public: for this chain only)"],
                accounts.clone().map(|key| [key.address().to_string(), key.to_bytes().to_string()])
            ),
            chain.keys.get(1).unwrap_or(deployer).to_bytes(),
            self.state.display(),
        );
        let accounts: Vec<_> =
            accounts.map(|key| json!({ "address": key.address(), "private_key": key.to_bytes() })).collect();
        let document = json!({
            "chain_id": node.chain_id()?,
            "rpc_url": rpc_url,
            "gateway_url": gateway_url,
            "contracts": deployed,
            "accounts": accounts,
            "bots": bot_accounts,
        });
        out.result(document, text)?;

        let description = json!({ "gateway_url": gateway_url, "bots": bot_accounts });
        let ended = service.run(async {
            tokio::select! {
                served = gateway.serve(listener) => Ok(served?),
                served = rpc_guard::serve(rpc_listener, chain.url.clone(), description) => served,
                stopped = chain.watch(&record_path) => stopped,
            }
        });
        let stopped = chain.stop(&record_path);
        ended.and(stopped)
    }
}

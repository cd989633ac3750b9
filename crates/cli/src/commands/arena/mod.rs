mod progress;
mod tables;

use std::{path::PathBuf, sync::Arc, time::Duration};

use alloy_primitives::U256;
use anyhow::{Result, bail};
use clap::Args;
use progress::Progress;
use turngrid_agent::{
    arena::{Event, MAX_WAIT, Options, Season},
    strategy::Player,
};
use turngrid_client::{
    Game, Secrets,
    chain::Chain,
    keys::{self, Unlocked},
};

use crate::{
    export::Export,
    options::{self, Fees, GameChoice, Rpc, Thinking, Wallet},
    output::{Output, Usage},
};

/// Enough gas for many moves with notes. Players are funded again as they go.
const ALLOWANCE_GAS: u64 = 10_000_000;
const USUAL_PLAYERS: [&str; 5] = ["search", "adaptive", "steady", "random", "first"];

/// Let bots, engines and models play a season of real transactions, and rate them.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid arena --players search,random,first --matches 300 --seed 1
  turngrid arena --game ConnectFour --players adaptive,steady
  turngrid arena --player 'mine=engine:node examples/engine.mjs' --player llm:MODEL --player steady")]
pub struct Arena {
    /// Bots, separated by commas, from: random, first, search, steady, adaptive, forgetful
    /// [default: search,adaptive,steady,random,first].
    #[arg(long, value_delimiter = ',', value_parser = checked_player, value_name = "STRATEGIES")]
    players: Vec<String>,
    /// A player, once for each: STRATEGY, engine:CMD or llm:MODEL, with NAME= in front to name it.
    #[arg(long, value_parser = checked_player)]
    player: Vec<String>,
    /// How many matches to play.
    #[arg(long, default_value_t = 100)]
    matches: u64,
    /// With one match at a time, the same seed gives the same season of bots.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many matches to play side by side [default: 4 with an engine or a model, and otherwise 1].
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=32))]
    jobs: Option<u8>,
    /// Show this engine or model nothing of its earlier matches.
    #[arg(long, value_name = "NAME")]
    forget: Vec<String>,
    /// How long to wait for a model's server that is down, before the season stops [default: 10min].
    #[arg(long, value_parser = options::duration, value_name = "TIME")]
    max_wait: Option<Duration>,
    /// Write each match to a new file as it ends, as JSON Lines.
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    thinking: Thinking,
    /// Play on this node instead of the embedded chain. The key funds the players. ETH_RPC_URL is not read.
    #[arg(long, short, value_name = "URL", help_heading = "Chain")]
    rpc_url: Option<String>,
    #[command(flatten)]
    choice: GameChoice,
    #[command(flatten)]
    fees: Fees,
    #[command(flatten)]
    wallet: Wallet,
}

impl Arena {
    pub fn run(self, out: &Output) -> Result<()> {
        let (players, setup) = (self.players()?, self.thinking.setup()?);
        let (game, host, allowance) = self.venue()?;
        let mut secrets = Secrets::of(&host, &setup.environment);
        if let Some(url) = &self.rpc_url {
            secrets.add_url(url);
        }
        let (jobs, max_wait) = (self.jobs.map(usize::from), self.max_wait.unwrap_or(MAX_WAIT));
        let options = Options { jobs, forgetful: self.forget.clone(), setup, secrets, max_wait };
        let season = Season { players, matches: self.matches, seed: self.seed, allowance };

        let mut export = self.export.as_ref().map(|path| Export::create(path, &game)).transpose()?;
        let (mut progress, mut exported) = (Progress::new(out, self.matches), Ok(()));
        let results = season.play_with(&options, &game, &host.key, &mut |event| match event {
            Event::Warning { name, message } => progress.warn(&format!("{name}: {message}")),
            Event::Finished { id, names, forfeit } => {
                progress.advance();
                if let (Some(export), Ok(())) = (&mut export, &exported) {
                    exported = export.add(id, Some((names, forfeit)));
                }
            }
        })?;
        drop(progress);
        out.result(&results, tables::describe(&game, &results)?)?;
        if let Some(cause) = &results.error {
            bail!("the season stopped after {} of {} matches: {cause}", results.matches.len(), self.matches);
        }
        exported
    }

    fn players(&self) -> Result<Vec<String>> {
        let mut players = [&self.player[..], &self.players].concat();
        if players.is_empty() {
            players = USUAL_PLAYERS.map(String::from).into();
        }
        if players.len() < 2 {
            return Err(Usage::of("a season needs at least two players"));
        }
        let parsed = players.iter().map(|text| text.parse()).collect::<Result<Vec<Player>, _>>()?;
        let can_forget = |name: &String| parsed.iter().any(|player| player.name == *name && !player.is_built_in());
        match self.forget.iter().find(|name| !can_forget(name)) {
            Some(name) => Err(Usage::of(format!("--forget: no engine or model is called {name:?}"))),
            None => Ok(players),
        }
    }

    fn venue(&self) -> Result<(Game, Unlocked, U256)> {
        if self.rpc_url.is_none() {
            if self.choice.address.is_some() {
                return Err(Usage::of("--address needs --rpc-url"));
            }
            let host = Unlocked { key: keys::development(), secret: None };
            return Ok((self.choice.on_embedded_chain(&host.key)?, host, U256::ZERO));
        }
        let node = Rpc { rpc_url: self.rpc_url.clone(), fees: self.fees }.connect()?;
        let (chain, host): (Arc<dyn Chain>, _) = (node.clone(), self.wallet.unlock(&*node)?);
        let game = self.choice.open_or_deploy(chain, &host.key)?;
        Ok((game, host, U256::from(node.gas_price()?) * U256::from(ALLOWANCE_GAS)))
    }
}

fn checked_player(text: &str) -> Result<String, String> {
    options::player(text).map(|_| text.to_owned())
}

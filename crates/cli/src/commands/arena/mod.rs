pub mod tables;

use std::path::PathBuf;

use alloy_primitives::{Address, U256};
use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;
use turngrid_agent::strategy::Player;
use turngrid_arena::{ChainMode, Export, Season, SeasonFile};
use turngrid_client::{
    Game,
    keys::{self, Unlocked},
};

use crate::{
    options::{self, Contest, Fees, GameChoice, Rpc, Wallet},
    output::{Output, Usage},
    season_run::{Run, seeded_plan},
};

/// Enough gas for many moves with notes. Players are funded again as they go.
const ALLOWANCE_GAS: u64 = 10_000_000;
const DEFAULT_PLAYERS: [&str; 5] = ["search", "adaptive", "steady", "random", "first"];
const DEFAULT_MATCHES: u64 = 100;

/// Let bots, engines and models play a season of real transactions, and rate them.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid arena --players search,random,first --matches 300 --seed 1
  turngrid arena --game ConnectFour --game Goofspiel --players adaptive,steady,search:2 --rounds 5
  turngrid arena --player 'mine=engine:node examples/engine.mjs' --player llm:MODEL --player steady
  turngrid arena --config season.toml --out season --budget 20")]
pub struct Arena {
    /// Bots, separated by commas, from: random, first, search, search:N, steady, adaptive, forgetful
    /// [default: search,adaptive,steady,random,first].
    #[arg(long, value_delimiter = ',', value_name = "STRATEGIES")]
    players: Vec<String>,
    /// A player: STRATEGY, engine:CMD or llm:MODEL, with NAME= in front to name it. Repeat the flag for each player.
    #[arg(long)]
    player: Vec<String>,
    /// How many matches to play of each game [default: 100].
    #[arg(long, value_name = "N")]
    matches: Option<u64>,
    /// How many rounds to play instead. In a round, each pair plays once from each side.
    #[arg(long, value_name = "N", conflicts_with = "matches")]
    rounds: Option<u64>,
    /// Hide this player's earlier matches from it, and do not ask it for notes.
    #[arg(long, value_name = "NAME")]
    forget: Vec<String>,
    /// Write each match to a new file as it ends, as JSON Lines.
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Send each model one request, and estimate what the season would cost.
    #[arg(long, conflicts_with = "rpc_url")]
    dry_run: bool,
    #[command(flatten)]
    contest: Contest,
    /// Play on this node instead of the embedded chain. The key funds the players. ETH_RPC_URL is not read.
    #[arg(long, short, value_name = "URL", help_heading = "Chain")]
    rpc_url: Option<String>,
    /// The game's address on that node, instead of --game.
    #[arg(long, value_parser = options::address, help_heading = "Chain")]
    address: Option<Address>,
    #[command(flatten)]
    fees: Fees,
    #[command(flatten)]
    safe_blocks: options::SafeBlocks,
    #[command(flatten)]
    wallet: Wallet,
}

impl Arena {
    pub fn run(self, out: &Output) -> Result<()> {
        let file = self.contest.player_options.file()?;
        let season = self.season(&file)?;
        let (mut games, host, chain_mode) = self.open_games(&file)?;
        let mut options = self.contest.options(&file, &host)?;
        let matches = season.matches.saturating_mul(games.len() as u64);
        if self.dry_run {
            let estimates = turngrid_arena::estimate(&season, &games, &options)?;
            let cost: f64 = estimates.iter().filter_map(|estimate| estimate.cost).fold(0.0, |sum, cost| sum + cost);
            let text = tables::estimates(&estimates, matches, cost, options.budget);
            return out.result(json!({ "matches": matches, "cost": cost, "players": estimates }), text);
        }
        if let Some(url) = &self.rpc_url {
            options.secrets.add_url(url);
        }
        options.export = self.export.map(Export::to);

        let plan = json!([seeded_plan(season.plan(), season.randomness), self.rpc_url]);
        let run = Run::start(options, plan, season.randomness, &season.players, &mut games, &chain_mode, out)?;
        let results = season.play(&games, &chain_mode, &run.options, &|event| run.report(event))?;
        let ended = run.end(results.error.is_none(), results.seed);
        let unmoved = results.matches.iter().filter(|it| !it.played.have_both_moved()).count();
        if self.rpc_url.is_some() && unmoved > 0 {
            out.notice(format!(
                "Matches that ended before both players had moved: {unmoved}. They are rated here, but `turngrid standings` \
                 leaves them out. `turngrid standings --from` on the season's export rates them all."
            ));
        }
        out.result(&results, tables::describe(&games, &results)?)?;
        if let Some(cause) = &results.error {
            bail!("the season stopped after {} of {matches} matches: {cause}", results.matches.len());
        }
        ended
    }

    fn season(&self, file: &SeasonFile) -> Result<Season> {
        let mut named: Vec<&str> = self.player.iter().chain(&self.players).map(String::as_str).collect();
        if named.is_empty() && file.players.is_empty() {
            named = DEFAULT_PLAYERS.into();
        }
        let mut players = named.iter().map(|text| options::player(file, text)).collect::<Result<Vec<Player>>>()?;
        if players.is_empty() {
            players.clone_from(&file.players);
        }
        if players.len() < 2 {
            return Err(Usage::of("a season needs at least two players"));
        }
        let given_names: Vec<String> = players.iter().map(|player| player.name.clone()).collect();
        turngrid_arena::make_names_unique(&mut players);
        for name in &self.forget {
            let mut is_found = false;
            for (player, given_name) in players.iter_mut().zip(&given_names) {
                let is_named = player.name == *name || given_name == name;
                // A player that forgets already, as its season's file may say, is no mistake.
                if is_named && (player.has_memory() || !player.remembers) {
                    player.remembers = false;
                    is_found = true;
                }
            }
            if !is_found {
                return Err(Usage::of(format!("--forget: no engine or model is called {name:?}")));
            }
        }
        let in_rounds = self
            .rounds
            .or(file.rounds)
            .map(|rounds| rounds.saturating_mul(turngrid_arena::round_length(players.len())));
        let matches = self.matches.or(in_rounds).unwrap_or(DEFAULT_MATCHES);
        Ok(Season { players, matches, randomness: self.contest.randomness(file) })
    }

    /// Returns the games, the key that pays for them, and whether matches share a node.
    fn open_games(&self, file: &SeasonFile) -> Result<(Vec<Game>, Unlocked, ChainMode)> {
        let choices = self.contest.games(file).into_iter().map(|game| GameChoice { game, address: self.address });
        if self.rpc_url.is_none() {
            if self.address.is_some() {
                return Err(Usage::of("--address needs --rpc-url"));
            }
            let host = Unlocked { key: keys::development(), secret: None };
            return Ok((
                choices.map(|it| it.on_embedded_chain(&host.key)).collect::<Result<_>>()?,
                host,
                ChainMode::Private,
            ));
        }
        let node = Rpc { rpc_url: self.rpc_url.clone(), fees: self.fees }.connect_with(self.safe_blocks)?;
        let host = self.wallet.unlock(&*node)?;
        let games = choices.map(|it| it.open_or_deploy(node.clone(), &host.key)).collect::<Result<_>>()?;
        let chain_mode = ChainMode::Shared {
            host: host.key.clone(),
            allowance: U256::from(node.gas_price()?) * U256::from(ALLOWANCE_GAS),
        };
        Ok((games, host, chain_mode))
    }
}

use std::sync::Arc;

use alloy_primitives::U256;
use anyhow::Result;
use clap::Args;
use turngrid_client::{
    Game, Key,
    arena::{Results, Season},
    chain::Chain,
    keys, short,
};

use super::metrics;
use crate::{
    options::{self, Fees, GameChoice, Rpc, Wallet},
    output::{self, Output, Usage},
};

/// Enough gas for a long match with notes.
const ALLOWANCE_GAS: u64 = 10_000_000;
const BOARDS_SHOWN: usize = 2;

/// Let bots play a season of real transactions.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid arena --players search,random,first --matches 300 --seed 1
  turngrid arena --game ConnectFour --players adaptive,steady")]
pub struct Arena {
    /// Each bot's strategy, separated by commas.
    #[arg(long, value_delimiter = ',', value_parser = options::strategy_names(), ignore_case = true,
        default_value = "search,adaptive,steady,random,first", value_name = "STRATEGIES")]
    players: Vec<String>,
    /// How many matches to play.
    #[arg(long, default_value_t = 100)]
    matches: u64,
    /// The same seed gives the same season.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Play on this node instead of the embedded chain. The key funds the bots. ETH_RPC_URL is not read.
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
        if self.players.len() < 2 {
            return Err(Usage::of("--players needs at least two strategies"));
        }
        let (game, host, allowance) = self.venue()?;
        let players = self.players.iter().map(|name| name.to_ascii_lowercase()).collect();
        let bar = output::progress_bar(self.matches, "matches");
        let season = Season { players, matches: self.matches, seed: self.seed, allowance };
        let results = season.play(&game, &host, &mut || bar.inc(1))?;
        drop(bar);
        out.result(&results, describe(&game, &results)?)
    }

    fn venue(&self) -> Result<(Game, Key, U256)> {
        if self.rpc_url.is_none() {
            if self.choice.address.is_some() {
                return Err(Usage::of("--address needs --rpc-url"));
            }
            let host = keys::development();
            return Ok((self.choice.on_embedded_chain(&host)?, host, U256::ZERO));
        }
        let node = Rpc { rpc_url: self.rpc_url.clone(), fees: self.fees }.connect()?;
        let (chain, host): (Arc<dyn Chain>, _) = (node.clone(), self.wallet.key(&*node)?);
        let game = self.choice.open_or_deploy(chain, &host)?;
        Ok((game, host, U256::from(node.gas_price()?) * U256::from(ALLOWANCE_GAS)))
    }
}

fn describe(game: &Game, results: &Results) -> Result<String> {
    let name_of = |address| results.players.iter().find(|bot| bot.address == address).map_or("?", |bot| &bot.strategy);

    let (rules, mut boards) = (game.rules()?, Vec::new());
    for played in &results.matches[results.matches.len().saturating_sub(BOARDS_SHOWN)..] {
        let (x, o) = (name_of(played.player_a), name_of(played.player_b.unwrap_or_default()));
        boards.push(format!("Match {}: X {x}, O {o}\n{}\n{}", played.id, rules.draw(&played.cells), played.summary));
    }

    let mut ranked: Vec<_> = results.players.iter().enumerate().collect();
    ranked.sort_by_key(|(_, bot)| std::cmp::Reverse(2 * bot.wins + bot.draws));
    let names: Vec<_> = ranked.iter().zip(1..).map(|((_, bot), rank)| format!("{rank} {}", bot.strategy)).collect();
    let standings = ranked.iter().zip(&names).map(|((_, bot), name)| {
        [name.clone(), short(bot.address), bot.wins.to_string(), bot.losses.to_string(), bot.draws.to_string()]
    });
    let head_to_head = ranked.iter().zip(&names).map(|((_, bot), name)| {
        let records = ranked.iter().map(|(rival, _)| bot.against[*rival]).map(|t| match t.encounters {
            0 => ".".to_owned(),
            _ => format!("{}-{}-{}", t.wins, t.losses, t.draws),
        });
        [name.clone()].into_iter().chain(records)
    });
    let columns: Vec<&str> = ["Won-lost-drawn"].into_iter().chain(names.iter().map(String::as_str)).collect();
    Ok(format!(
        "{}\n{}\n\n{}\n\n{}",
        output::side_by_side(&boards),
        output::table(&["Standings", "Account", "Won", "Lost", "Drawn"], standings),
        output::table(&columns, head_to_head),
        metrics::describe(&results.metrics),
    ))
}

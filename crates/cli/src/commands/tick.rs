use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use turngrid_bindings::limits::LIVE_LIMIT;
use turngrid_client::{
    agent::{Agent, Policy, Problem, Report},
    strategy::{self, Engine, Strategy},
};

use crate::{
    options::{self, Place, Wallet},
    output::{Output, one_line},
};

/// Take one step as an agent: move, claim, conclude, answer, and look for matches. It keeps nothing on disk.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid tick --seek --rematch --strategy adaptive
  turngrid tick --engine 'node examples/engine.mjs' --gateway http://127.0.0.1:8787 --watch")]
pub struct Tick {
    /// A built-in strategy.
    #[arg(long, default_value = "search", value_parser = options::strategy_names(), ignore_case = true)]
    strategy: String,
    /// A shell command that decides instead: one JSON document in, one out.
    #[arg(long, value_name = "CMD", conflicts_with = "strategy")]
    engine: Option<String>,
    /// The longest that the engine may take for one answer.
    #[arg(long, default_value = "30s", value_parser = options::duration, value_name = "TIME")]
    engine_timeout: Duration,
    /// Join an offer in the lobby, or make one.
    #[arg(long)]
    seek: bool,
    /// Offer rematches.
    #[arg(long)]
    rematch: bool,
    /// The most active matches and own offers at a time. Strangers' challenges may take half.
    #[arg(long, default_value_t = Policy::default().max_matches as u8, value_parser = clap::value_parser!(u8).range(..=LIVE_LIMIT as i64))]
    max_matches: u8,
    /// The most matches to start with one opponent, ever.
    #[arg(long, default_value_t = Policy::default().max_per_opponent)]
    max_per_opponent: u32,
    /// Keep ticking, with this pause in between. With --json, each tick prints a document.
    #[arg(long, num_args = 0..=1, default_missing_value = "10s", value_parser = options::duration, value_name = "TIME")]
    watch: Option<Duration>,
    /// Make the strategy's choices repeatable.
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

impl Tick {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = self.place.open()?;
        let mut agent = Agent::new(&game, self.wallet.key(&*game.chain)?, self.brain()?)?;
        let policy = Policy {
            seek: self.seek,
            rematch: self.rematch,
            max_matches: self.max_matches.into(),
            max_per_opponent: self.max_per_opponent,
        };
        loop {
            let report = agent.tick(&policy);
            for (level, problems) in [("warning", &report.warnings), ("error", &report.errors)] {
                problems.iter().for_each(|problem| out.notice(format!("{level}: {}", describe_problem(problem))));
            }
            if self.watch.is_none() || !report.actions.is_empty() || !report.errors.is_empty() {
                let mut document = json!(report);
                document["account"] = json!(agent.address);
                out.result(document, describe(&report))?;
            }
            let Some(pause) = self.watch else {
                ensure!(report.errors.is_empty(), "the tick could not do everything, and the next will try again");
                return Ok(());
            };
            thread::sleep(pause);
        }
    }

    fn brain(&self) -> Result<Box<dyn Strategy>> {
        Ok(match &self.engine {
            Some(command) => Box::new(Engine { command: command.clone(), time_limit: self.engine_timeout }),
            None => strategy::named(&self.strategy, self.seed.unwrap_or_else(rand::random))?,
        })
    }
}

fn describe(report: &Report) -> String {
    let lines = report.actions.iter().map(|action| {
        let chosen = action.r#move.map(|chosen| format!(" {chosen}")).unwrap_or_default();
        format!("match {}: {}{chosen}\n", action.match_id, json!(action.kind).as_str().unwrap_or_default())
    });
    if report.actions.is_empty() { "Nothing was done.".into() } else { lines.collect() }
}

fn describe_problem(problem: &Problem) -> String {
    problem.match_id.map(|id| format!("match {id}: ")).unwrap_or_default() + &one_line(&problem.message)
}

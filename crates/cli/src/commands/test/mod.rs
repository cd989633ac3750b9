mod app;
mod summary;

use std::num::NonZeroU32;

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;
use turngrid_harness::{
    Failure,
    reference::Reference,
    survey::{self, DEFAULT_PLAYOUTS, Plan},
};

use self::{app::AppOptions, summary::describe};
use crate::output::{self, Output};

/// Fuzz a game's rules with random matches, and measure its gas and code size. For an app, check its manifest and its memory.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid test src/Corners.sol
  turngrid test src/Ladder.sol --constructor-args 0x… 0x…
  turngrid test Chess --playouts 50 --seed 7
  turngrid test ConnectFour --reference 'python3 examples/open_spiel_reference.py connect_four'")]
pub struct Test {
    /// A .sol file, a forge artifact, or a built-in game's name.
    game: String,
    /// How many random matches to play. By default 1000, or fewer for a StateRules game whose matches are expensive.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1_000_000), value_name = "N")]
    playouts: Option<u32>,
    /// The seed of the random matches. The same seed always gives the same matches.
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// A shell command that starts a reference implementation of the rules, for differential testing.
    #[arg(long, value_name = "CMD")]
    reference: Option<String>,
    #[command(flatten)]
    app: AppOptions,
}

#[derive(Serialize)]
struct TestReport<'a, T> {
    ok: bool,
    game: &'a str,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    found: &'a T,
}

impl Test {
    pub fn run(self, out: &Output) -> Result<()> {
        // The reference starts up while the game compiles.
        let reference = self.reference.as_deref().map(Reference::start).transpose()?;
        let game = self.app.load(&self.game)?;
        if !game.is_game {
            return self.app.check(game, reference.is_some(), out);
        }
        let playouts = self.playouts.and_then(NonZeroU32::new).unwrap_or_else(|| survey::default_playouts(game));
        let bar = output::progress_bar(playouts.get().into(), "playouts");
        bar.tick();
        let surveyed = survey::run_plan(game, &Plan { playouts, seed: self.seed, reference }, &|| bar.inc(1));
        drop(bar);

        let game = game.name;
        let seed = self.seed;
        match surveyed {
            Ok(survey) => {
                out.result(TestReport { ok: true, game, seed, error: None, found: &survey }, describe(game, &survey))
            }
            Err(mut failure) => {
                // The instructions for replaying a fuzz failure are Rust code, which is of no use on the command line.
                failure.problem.truncate(failure.problem.find("\nTo replay it").unwrap_or(failure.problem.len()));
                let explanation = self.explain(game, playouts, &failure);
                let report = TestReport { ok: false, game, seed, error: Some(&explanation), found: &failure };
                out.result(report, format!("{game} does not pass."))?;
                bail!(explanation)
            }
        }
    }

    fn explain(&self, name: &str, playouts: NonZeroU32, failure: &Failure) -> String {
        let mut text = failure.to_string();
        if failure.scene.is_some() {
            text += &format!("\n\nTo find it again: --seed {}", self.seed);
            if playouts != DEFAULT_PLAYOUTS || self.playouts.is_some() {
                text += &format!(" --playouts {playouts}");
            }
        }
        if let Some(test) = &failure.forge_test {
            text += &format!(
                "\n\nThis forge test, as test/{name}Failure.t.sol, fails until the problem is fixed:\n\n{test}"
            );
        }
        text.trim_end().to_owned()
    }
}

use std::num::NonZeroU32;

use anyhow::{Result, anyhow};
use clap::Args;
use serde::Serialize;
use turngrid_bindings::GAS_CAP;
use turngrid_harness::{
    Fault, conformance,
    survey::{self, Range, Survey},
};

use crate::{
    options,
    output::{self, Output},
};

/// Check a game's rules, play random matches of it, and measure its gas and size.
#[derive(Args)]
#[command(after_help = "Examples:\n  turngrid test src/Corners.sol\n  turngrid test Chess --playouts 50")]
pub struct Test {
    /// A .sol file, a forge artifact, or a built-in game's name.
    game: String,
    /// How many random matches to play. They are the same in every run.
    #[arg(long, default_value = "1000", value_parser = clap::value_parser!(u32).range(1..=1_000_000), value_name = "N")]
    playouts: u32,
}

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    game: &'a str,
    #[serde(flatten)]
    survey: &'a Survey,
}

impl Test {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = options::game(&self.game)?;
        let bar = output::progress_bar(self.playouts.into(), "playouts");
        bar.tick();
        conformance::check(game).map_err(for_an_author)?;
        bar.reset_eta();
        let playouts = NonZeroU32::new(self.playouts).expect("clap checked the range");
        let survey = survey::run(game, playouts, &|| bar.inc(1))?;
        drop(bar);
        out.result(Report { ok: true, game: game.name, survey: &survey }, describe(game.name, &survey))
    }
}

/// Without the list of actions that replays a story, which is Rust.
fn for_an_author(Fault(fault): Fault) -> anyhow::Error {
    anyhow!(fault.split("\nTo replay it").next().unwrap_or_default().trim_end().to_owned())
}

fn describe(name: &str, survey: &Survey) -> String {
    let Survey { playouts, length, results, gas, code_bytes, code_bytes_left, dearest_view } = survey;
    let range = |range: &Range| format!("{} at the median, from {} to {}", range.median, range.least, range.most);
    let share = |count: usize| format!("{:.1}%", 100.0 * count as f64 / *playouts as f64);
    let mut ends =
        format!("A wins {}, B wins {}, drawn {}", share(results.a_wins), share(results.b_wins), share(results.draws));
    if results.cut_short > 0 {
        ends += &format!(" ({} by the limit of 1,000 turns)", share(results.cut_short));
    }
    let rows = [
        ("Results", ends),
        ("Moves in a match", range(length)),
        ("Gas for a move", range(&gas.r#move)),
        ("Gas for a match", range(&gas.whole_match)),
        ("Gas to deploy", format!("{} in the dearest transaction", gas.deployment)),
        ("Dearest view", format!("{} gas of {GAS_CAP}: {} with 64 matches", dearest_view.gas, dearest_view.function)),
        ("Code", format!("{code_bytes} bytes, with {code_bytes_left} left")),
    ];
    let rows: String = rows.iter().map(|(what, figure)| format!(" {what:<18}{figure}\n")).collect();
    format!("{name} conforms, and ended each of {playouts} random matches.\n\n{rows}")
}

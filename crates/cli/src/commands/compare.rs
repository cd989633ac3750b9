use anyhow::Result;
use clap::Args;
use turngrid_agent::strategy::Player;
use turngrid_arena::{ChainMode, Comparison, ComparisonResult, Error, Point};
use turngrid_client::keys::{self, Unlocked};

use crate::{
    options::{self, Contest, GameChoice},
    output::{Output, Usage, one_line},
    season_run::{Run, seeded_plan},
};

const CURVE_ROWS: usize = 10;
const CURVE_COLUMNS: usize = 20;

/// Play two players against the same opponents, seats and dice, and say whether one is better.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid compare adaptive forgetful --against steady --game Goofspiel
  turngrid compare llm:MODEL llm:MODEL --forget --against steady --seeds 5")]
pub struct Compare {
    /// The two players to compare. Each is a STRATEGY, engine:CMD, llm:MODEL, or a name from --config.
    #[arg(num_args = 2, required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// An opponent that both players meet. Repeat the flag for more opponents.
    #[arg(long, default_value = "steady", value_name = "PLAYER")]
    against: Vec<String>,
    /// How many seeds to play. Each seed gives different dice, and gives the opponents different habits.
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=100_000))]
    seeds: u64,
    /// How many matches each player plays against each opponent, for each seed.
    #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    matches: u64,
    /// Hide this player's earlier matches from it, and do not ask it for notes [default: the second player].
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    forget: Option<Option<String>>,
    #[command(flatten)]
    contest: Contest,
}

impl Compare {
    pub fn run(self, out: &Output) -> Result<()> {
        let file = self.contest.player_options.file()?;
        let host = Unlocked { key: keys::development(), secret: None };
        let named = self.players.iter().chain(&self.against).map(|text| options::player(&file, text));
        let mut all = named.collect::<Result<Vec<Player>>>()?;
        if let Some(name) = &self.forget {
            make_forget(&mut all, name.as_deref())?;
        }
        turngrid_arena::make_names_unique(&mut all);
        let randomness = self.contest.randomness(&file);
        let players = [all[0].clone(), all[1].clone()];
        let against = all[2..].to_vec();
        let comparison = Comparison { players, against, seeds: self.seeds, matches: self.matches, randomness };
        let games = self
            .contest
            .games(&file)
            .into_iter()
            .map(|game| GameChoice { game, address: None }.on_embedded_chain(&host.key));
        let mut games = games.collect::<Result<Vec<_>>>()?;

        let plan = seeded_plan(comparison.plan(), randomness);
        let options = self.contest.options(&file, &host)?;
        let run = Run::start(options, plan, randomness, &all, &mut games, &ChainMode::Private, out)?;
        let compared = comparison.play(&games, &run.options, &|event| run.report(event));
        // The same command would be refused again, so there is nothing to resume.
        if let Err(refusal @ (Error::File { .. } | Error::BadSeason(_))) = compared {
            return Err(refusal.into());
        }
        let ended = run.end(compared.is_ok(), compared.as_ref().ok().and_then(|compared| compared.seed));
        let compared = compared?;
        out.result(&compared, describe(&compared))?;
        ended
    }
}

/// Takes the memory from the player with a name, or from the second player. If the two that are compared have one name,
/// only the second forgets, since there would be nothing to compare otherwise.
fn make_forget(players: &mut [Player], name: Option<&str>) -> Result<()> {
    let index = match name {
        Some(name) if players[1].name != name => players.iter().position(|player| player.name == name),
        _ => Some(1),
    };
    let Some(index) = index.filter(|index| players[*index].has_memory()) else {
        return Err(Usage::of("--forget names no player that has a memory"));
    };
    players[index].remembers = false;
    if index == 1 && players[0].name == players[1].name {
        players[1].name += " (forgets)";
    }
    Ok(())
}

fn describe(
    ComparisonResult { players, scores, difference, low, high, verdict, by_seed, curve, forfeits, .. }: &ComparisonResult,
) -> String {
    let mut text = draw(curve);
    for (player, mark) in ['1', '2'].into_iter().enumerate() {
        let forfeits =
            if forfeits[player] > 0 { format!(", with {} forfeits", forfeits[player]) } else { String::new() };
        text += &format!("\n {mark} {}: {:.1} points{forfeits}", one_line(&players[player]), scores[player]);
    }
    let interval = format!("95% interval {low:+.1} to {high:+.1}, over {} seeds", by_seed.len());
    format!("{text}\n\n Difference: {difference:+.1} points ({interval})\n {}", one_line(verdict))
}

/// Plots each player's score against the number of the match within a rivalry. A `*` marks both players.
fn draw(curve: &[Point]) -> String {
    let stretches: Vec<&[Point]> = curve.chunks(curve.len().div_ceil(CURVE_COLUMNS)).collect();
    let row_of = |points: &[Point], player: usize| {
        let score = points.iter().map(|point| point.scores[player]).sum::<f64>() / points.len() as f64;
        (score / 100.0 * CURVE_ROWS as f64).round() as usize
    };
    let mut text = " Score, by the match of a rivalry\n".to_owned();
    for row in (0..=CURVE_ROWS).rev() {
        let mark = |points: &&[Point]| match (row_of(points, 0) == row, row_of(points, 1) == row) {
            (true, true) => "  *",
            (true, false) => "  1",
            (false, true) => "  2",
            (false, false) => "   ",
        };
        text += format!(" {:>3} |{}", 100 * row / CURVE_ROWS, String::from_iter(stretches.iter().map(mark))).trim_end();
        text.push('\n');
    }
    let width = 3 * stretches.len();
    text + &format!("     +{}\n        1{:>2$}\n", "-".repeat(width), curve.len(), width.saturating_sub(3).max(3))
}

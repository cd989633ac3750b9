//! The flags that `arena` and `compare` share: games, randomness, budget and folder.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use turngrid_arena::{MAX_WAIT, Options, Randomness, SeasonFile};
use turngrid_client::{Secrets, keys::Unlocked};

use super::{DEFAULT_GAME, PlayerOptions, values};

#[derive(Args)]
pub struct Contest {
    /// A game: its name, its .sol file or its forge artifact. It can be repeated [default: TurnGrid].
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,
    /// The same seed gives bots the same matches, whatever the number of jobs [default: 1, or a secret seed if an
    /// engine or a model plays].
    #[arg(long)]
    seed: Option<u64>,
    /// Give a return match the first match's dice even if an engine or a model plays. Such a player can cheat by
    /// remembering them.
    #[arg(long)]
    repeat_dice: bool,
    /// How many of the first moves to play randomly, the same for every pair in a round [default: 0].
    #[arg(long, value_name = "N")]
    openings: Option<u16>,
    /// How many matches to play in parallel [default: 4 with an engine or a model, and otherwise one for each core].
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// The folder in which every answer and match is saved. The same command resumes from it.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The most that the models may cost, at the prices in --config, over all runs in one folder.
    #[arg(long, value_parser = values::amount, value_name = "X")]
    budget: Option<f64>,
    /// How long to wait for a model's server that is down, before stopping [default: 10min].
    #[arg(long, value_parser = values::duration, value_name = "TIME")]
    max_wait: Option<Duration>,
    #[command(flatten)]
    pub player_options: PlayerOptions,
}

impl Contest {
    pub fn games(&self, file: &SeasonFile) -> Vec<String> {
        let named = if self.games.is_empty() { &file.games } else { &self.games };
        if named.is_empty() { vec![DEFAULT_GAME.into()] } else { named.clone() }
    }

    pub fn randomness(&self, file: &SeasonFile) -> Randomness {
        Randomness {
            openings: self.openings.or(file.openings).unwrap_or(0),
            seed: self.seed.or(file.seed),
            repeats_dice: self.repeat_dice || file.repeat_dice,
        }
    }

    pub fn options(&self, file: &SeasonFile, host: &Unlocked) -> Result<Options> {
        let setup = self.player_options.setup(file)?;
        let mut secrets = Secrets::of(host, &setup.environment);
        setup.guard(&file.players, &mut secrets);
        let jobs = self.jobs.map(usize::from);
        let max_wait = self.max_wait.unwrap_or(MAX_WAIT);
        let budget = self.budget.or(file.budget);
        let folder = self.out.clone();
        Ok(Options { jobs, setup, secrets, max_wait, budget, folder, ..Options::default() })
    }
}

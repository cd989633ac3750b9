//! One run of `arena` or `compare`: its folder, its progress and its end.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use alloy_primitives::{Address, keccak256};
use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use turngrid_agent::strategy::{Player, PlayerKind};
use turngrid_arena::{ChainMode, DEFAULT_SEED, EarlierSeason, Event, Options, Randomness, Seed};
use turngrid_client::Game;

use crate::{output::Output, progress::Progress, service::Service};

/// Where a run is saved if the user names no folder.
const OWN_FOLDERS: &str = ".turngrid";

/// A plan with its seed, from which the name of a folder is derived. That name must not change between releases.
pub fn seeded_plan(plan: Value, randomness: Randomness) -> Value {
    let mut seeded = json!({ "seed": randomness.seed.unwrap_or(DEFAULT_SEED) });
    for (key, value) in plan.as_object().into_iter().flatten() {
        seeded[key] = value.clone();
    }
    seeded
}

/// The folder for a plan, which is named after the plan and the games' addresses. An unfinished season of another
/// release is found under the addresses that the games had then.
fn own_folder(plan: &Value, games: &[Game], chain_mode: &ChainMode) -> Result<PathBuf> {
    let folder_for = |addresses: Vec<Address>| {
        let hash = format!("{:x}", keccak256(json!([plan, addresses]).to_string()));
        Path::new(OWN_FOLDERS).join(format!("season-{hash:.8}"))
    };
    let current = folder_for(games.iter().map(|game| game.address).collect());
    if current.exists() {
        return Ok(current);
    }
    for entry in fs::read_dir(OWN_FOLDERS).into_iter().flatten().flatten() {
        let folder = entry.path();
        let earlier = EarlierSeason::in_folder(&folder, games, chain_mode)?;
        if earlier.is_some_and(|earlier| folder_for(earlier.addresses()) == folder) {
            return Ok(folder);
        }
    }
    Ok(current)
}

/// A run of a season or a comparison, which Ctrl-C stops with nothing lost.
pub struct Run<'a> {
    pub options: Options,
    progress: Mutex<Progress<'a>>,
    is_folder_own: bool,
    has_drawn_seed: bool,
    out: &'a Output,
}

impl<'a> Run<'a> {
    /// Models' answers cost money, so without `--out` they are saved in a folder that is named after the `plan`.
    /// If another release began the season, `games` are replaced with the games that it began with.
    pub fn start(
        mut options: Options,
        plan: Value,
        randomness: Randomness,
        players: &[Player],
        games: &mut [Game],
        chain_mode: &ChainMode,
        out: &'a Output,
    ) -> Result<Self> {
        let is_folder_own =
            options.folder.is_none() && players.iter().any(|it| matches!(it.kind, PlayerKind::Model(_)));
        if is_folder_own {
            options.folder = Some(own_folder(&plan, games, chain_mode)?);
        }
        if let Some(folder) = &options.folder
            && let Some(earlier) = EarlierSeason::in_folder(folder, games, chain_mode)?
            && earlier.restore(games)?
        {
            out.notice(format!(
                "note: another release began the season in {}, so it goes on with the rules that it began with.",
                folder.display()
            ));
        }
        let only_bots = players.iter().all(Player::is_built_in);
        if !only_bots && randomness.seed.is_some() && games.iter().any(|game| game.is_dealt()) {
            out.notice("warning: a player that knows or guesses the seed can compute the dice. Without one, a secret seed is drawn.");
        }
        let has_drawn_seed = !only_bots && randomness.seed.is_none();
        let halt = options.halt.clone();
        Service::start()?.on_signal(move || {
            halt.store(true, Ordering::SeqCst);
            Output::new(false)
                .notice("Stopping when the requests in flight have been answered. Press Ctrl-C again to stop at once.");
        });
        Ok(Self { options, progress: Progress::new(out).into(), is_folder_own, has_drawn_seed, out })
    }

    pub fn report(&self, event: Event) {
        self.progress.lock().report(event);
    }

    /// Reports where the run is saved. A finished folder that the user did not name is renamed, so that the next run
    /// starts afresh.
    pub fn end(self, is_finished: bool, seed: Option<Seed>) -> Result<()> {
        drop(self.progress);
        if let Some(Seed(seed)) = seed.filter(|_| self.has_drawn_seed) {
            self.out.notice(format!("The seed was kept secret until now: --seed {seed}"));
        }
        let Some(mut folder) = self.options.folder.filter(|folder| folder.exists()) else { return Ok(()) };
        if is_finished && self.is_folder_own {
            let mut names = (1..).map(|count| PathBuf::from(format!("{}-{count}", folder.display())));
            let kept = names.find(|name| !name.exists()).unwrap_or_default();
            fs::rename(&folder, &kept).with_context(|| folder.display().to_string())?;
            folder = kept;
        }
        let next = if is_finished { "`turngrid report` on it writes a site" } else { "the same command resumes it" };
        self.out.notice(format!("It is saved in {}, and {next}.", folder.display()));
        Ok(())
    }
}

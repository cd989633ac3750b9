//! Matches as JSON Lines.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use turngrid_client::{
    Game,
    transcript::{Origin, Transcript},
};
use turngrid_rules::RulesRunner;

/// A file that gets a line as each match is added, so that a run which is stopped keeps what it had.
pub struct Export<'a> {
    file: File,
    game: &'a Game,
    rules: RulesRunner,
    origin: Origin,
}

#[derive(Serialize)]
struct Line<'a, T> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    played: T,
}

impl<'a> Export<'a> {
    pub fn create(path: &Path, game: &'a Game) -> Result<Self> {
        let mut rules = game.rules()?;
        let origin = Origin::of(game, &mut rules)?;
        let file = File::create_new(path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => anyhow!("{} is there already: remove it, or name another file", path.display()),
            _ => anyhow!("{}: {error}", path.display()),
        })?;
        Ok(Self { file, game, rules, origin })
    }

    /// Reads a match with its notes, and writes it. An arena adds its players' names, and whether it was forfeited.
    pub fn add(&mut self, id: u64, from_arena: Option<([String; 2], bool)>) -> Result<()> {
        let mut transcript = Transcript::read(self.game, &mut self.rules, id)?;
        (transcript.names, transcript.played.forfeit) = from_arena.unzip();
        self.write(transcript)
    }

    pub fn write(&mut self, played: impl Serialize) -> Result<()> {
        let line = serde_json::to_string(&Line { origin: &self.origin, played })?;
        self.file.write_all(format!("{line}\n").as_bytes()).context("writing the export")
    }
}

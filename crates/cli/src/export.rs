//! Matches as JSON Lines.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use turngrid_client::{Game, Rules, transcript::Transcript};

/// A file that gets a line as each match is added, so that a run which is stopped keeps what it had.
pub struct Export<'a> {
    file: File,
    game: &'a Game,
    rules: Rules,
}

impl<'a> Export<'a> {
    pub fn create(path: &Path, game: &'a Game) -> Result<Self> {
        let rules = game.rules()?;
        let file = File::create_new(path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => anyhow!("{} is there already: remove it, or name another file", path.display()),
            _ => anyhow!("{}: {error}", path.display()),
        })?;
        Ok(Self { file, game, rules })
    }

    pub fn add(&mut self, id: u64, names: Option<[String; 2]>) -> Result<()> {
        let line = serde_json::to_string(&Transcript { names, ..Transcript::read(self.game, &mut self.rules, id)? })?;
        self.file.write_all(format!("{line}\n").as_bytes()).context("writing the export")
    }
}

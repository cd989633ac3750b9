//! The Foundry project in which a command is run: its games, and its own build of the referee.

use std::{env, path::Path};

use anyhow::{Context, Result};
use turngrid_bindings::Artifact;
use turngrid_build::{Contract, Project};
use turngrid_client::built_in_game;

use super::{keep, with_library};
use crate::output::Usage;

pub struct OwnProject(Project);

impl OwnProject {
    /// The one that this folder is in, if any.
    pub fn here() -> Result<Option<Self>> {
        Self::around(Path::new("."))
    }

    pub fn around(path: &Path) -> Result<Option<Self>> {
        let path = std::path::absolute(path)?;
        let project = |root: &Path| Ok(Self(with_library(Project::new(root.to_owned(), super::cache()?))));
        Project::root_above(&path).map(project).transpose()
    }

    /// Those in its source folder. One that has the name and the code of a built-in game is that game.
    pub fn games(&self) -> Result<Vec<&'static Artifact>> {
        let root = &self.0.root;
        if *root != env::current_dir()? {
            return Err(Usage::of(format!("name a game, or run this in {}, the root of the project", root.display())));
        }
        let games = self.0.games().context("looking for the project's games")?;
        let known = |game: Contract| match built_in_game(&game.name) {
            Ok(built_in) if built_in.creation_code == &game.creation_code[..] => built_in,
            _ => keep(Path::new(&game.source.clone()), game),
        };
        Ok(games.into_iter().map(known).collect())
    }

    /// The referee that its scripts compile for some rules, if it has a copy of the contracts and they compile.
    pub fn referee(&self, rules: &Artifact) -> Option<Contract> {
        let name = rules.front().name;
        self.0.compile_import(&format!("turngrid/{name}.sol")).ok()?.contracts.remove(name)
    }
}

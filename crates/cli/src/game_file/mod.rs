//! A game named by its file: Solidity source, or an artifact that forge built.

mod own_project;

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};
pub use own_project::OwnProject;
use serde_json::json;
use turngrid_bindings::{Artifact, LazyAbi};
use turngrid_build::{Contract, Kind, Project, tools};

use crate::output::Usage;

/// What `turngrid/…` imports, in a project that has no copy of its own.
pub static LIBRARY: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/contracts");

/// A file, and the contract that `FILE.sol:NAME` picks in it.
pub struct GameFile<'a> {
    path: &'a Path,
    contract: Option<&'a str>,
}

impl<'a> GameFile<'a> {
    /// `None` for a text that can only be a game's name.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (path, contract) = match text.rsplit_once(':') {
            Some((path, contract)) if has_extension(Path::new(path), "sol") => (Path::new(path), Some(contract)),
            _ => (Path::new(text), None),
        };
        (has_extension(path, "sol") || has_extension(path, "json")).then_some(Self { path, contract })
    }

    /// The contract that a record names, in the file that it names.
    pub fn recorded(file: &'a str, contract: &'a str) -> Self {
        Self { path: Path::new(file), contract: Some(contract) }
    }

    pub fn load(&self) -> Result<&'static Artifact> {
        if !self.path.is_file() {
            return Err(Usage::of(format!("there is no file {}", self.path.display())));
        }
        let contracts = if has_extension(self.path, "json") {
            vec![Contract::from_forge_artifact(self.path)?]
        } else {
            with_library(Project::of_file(self.path, cache()?)?).games()?
        };
        Ok(keep(self.path, self.pick(contracts)?))
    }

    fn pick(&self, mut games: Vec<Contract>) -> Result<Contract> {
        games.retain(|contract| contract.kind.is_game());
        let wanted = self.contract.or(self.path.file_stem().and_then(|stem| stem.to_str()));
        let names = games.iter().map(|game| game.name.as_str()).collect::<Vec<_>>().join(", ");
        let path = self.path.display();
        match (games.iter().position(|game| Some(game.name.as_str()) == wanted), self.contract, games.len()) {
            (Some(index), ..) => Ok(games.swap_remove(index)),
            (_, _, 0) => bail!("{path} has no game: a game inherits Rules or TurnGame, and is not abstract"),
            (_, Some(name), _) => Err(Usage::of(format!("{path} has no game {name}, but has {names}"))),
            (_, None, 1) => Ok(games.swap_remove(0)),
            _ => {
                Err(Usage::of(format!("{path} has several games ({names}): name one, as in {path}:{}", games[0].name)))
            }
        }
    }
}

fn cache() -> Result<PathBuf> {
    Ok(tools::cache_folder()?.join("compiled"))
}

fn with_library(project: Project) -> Project {
    Project { library: |name| Some(LIBRARY.get_file(name)?.contents_utf8()?.to_owned()), ..project }
}

/// A command holds its few games until it ends, as it does the built-in ones.
fn keep(path: &Path, contract: Contract) -> &'static Artifact {
    // The record is committed, so it should not hold a path that is good on one machine only.
    let here = env::current_dir().unwrap_or_default();
    let file = path.strip_prefix(here).or(path.strip_prefix(".")).unwrap_or(path);
    Box::leak(Box::new(Artifact {
        name: contract.name.leak(),
        source: contract.source.leak(),
        file: Some(file.display().to_string().leak()),
        is_game: true,
        is_rules: contract.kind == Kind::Rules,
        abi: Box::leak(Box::new(LazyAbi::new(json!(contract.abi).to_string().leak()))),
        creation_code: contract.creation_code.to_vec().leak(),
        runtime_code: contract.runtime_code.to_vec().leak(),
        compiler: contract.compiler.leak(),
        standard_json: contract.standard_json.leak(),
        source_map: contract.source_map.leak(),
        source_files: contract.source_files.into_iter().map(|file| &*file.leak()).collect::<Vec<_>>().leak(),
    }))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

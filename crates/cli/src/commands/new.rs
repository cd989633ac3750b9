use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use include_dir::{Dir, include_dir};
use serde_json::json;

use crate::{game_file::LIBRARY, output::Output};

static TEMPLATE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/template");
const GAME: &str = "src/Corners.sol";
/// Where `forge install` would put this repository.
const VENDORED: &str = "lib/turngrid";
/// A game imports nothing from these.
const NOT_VENDORED: [&str; 2] = ["devnet", "games"];

/// Start a Foundry project with a working game, a test and a CI workflow.
#[derive(Args)]
#[command(after_help = "Example:\n  turngrid new my-game")]
pub struct New {
    /// A folder that is new or empty.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(self, out: &Output) -> Result<()> {
        let folder = self.folder.display();
        self.write().with_context(|| format!("writing to {folder}"))?;
        let text = format!(
            "The rules are in {}. In that project, try:\n\n  forge test\n  turngrid test {GAME}\n  turngrid play --game {GAME}",
            self.folder.join(GAME).display()
        );
        out.result(json!({ "folder": folder.to_string(), "game": GAME }), text)
    }

    fn write(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let is_empty = self.folder.read_dir()?.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"));
        ensure!(is_empty, "the folder is not empty, so nothing was written");
        copy(&TEMPLATE, &self.folder)?;
        copy(&LIBRARY, &self.folder.join(VENDORED).join("contracts"))?;
        Ok(fs::write(self.folder.join(VENDORED).join("LICENSE"), include_str!("../../LICENSE"))?)
    }
}

fn copy(from: &Dir<'_>, root: &Path) -> Result<()> {
    fs::create_dir_all(root.join(from.path()))?;
    for file in from.files() {
        fs::write(root.join(file.path()), file.contents())?;
    }
    let mut wanted = from.dirs().filter(|folder| !NOT_VENDORED.iter().any(|name| folder.path() == Path::new(name)));
    wanted.try_for_each(|folder| copy(folder, root))
}

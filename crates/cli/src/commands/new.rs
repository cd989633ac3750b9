use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use include_dir::{Dir, File, include_dir};
use serde_json::json;

use super::deploy::script::fill_script;
use crate::{
    game_file::LIBRARY,
    output::{Output, Usage},
};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/template");
/// Stands for the project's contract in the files that all templates share.
const NAME_PLACEHOLDER: &str = "CONTRACT_NAME";
/// A contract with one of these names would be taken for TurnGrid's own.
const RESERVED_NAMES: [&str; 7] =
    ["Referee", "Dealer", "StateReferee", "StateDealer", "AuditedDealer", "Auditor", "MatchLists"];
/// Where `forge install` would put this repository.
const VENDORED: &str = "lib/turngrid";
/// A project imports nothing from these.
const NOT_VENDORED: [&str; 2] = ["devnet", "games"];

/// Start a Foundry project with a working game or app, its tests and CI workflows.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid new kalah
  turngrid new . --name NineMensMorris
  turngrid new poker --template cards
  turngrid new registry --template app")]
pub struct New {
    /// A folder that is new or empty.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What the contract is called [default: the folder's name, so Go9 for go-9].
    #[arg(long)]
    name: Option<String>,
    /// What kind of contract to start from.
    #[arg(long, value_enum, ignore_case = true, default_value_t = Template::State)]
    template: Template,
}

#[derive(Clone, Copy, ValueEnum)]
enum Template {
    /// A game whose state is a struct (StateRules).
    State,
    /// A game whose position is packed into 192 bits, which costs less gas (Rules).
    Packed,
    /// A card game with a shuffled deck and hidden hands: Leduc poker (StateRules).
    Cards,
    /// Any app, with a manifest that tells agents how to call it (AppMeta).
    App,
    /// A game that referees its own matches, with records, notes and rematches (RivalryMemory).
    Memory,
}

impl Template {
    /// What the template calls its contract.
    fn example_name(self) -> &'static str {
        match self {
            Self::State | Self::Packed => "Corners",
            Self::Cards => "Leduc",
            Self::App => "Guestbook",
            Self::Memory => "LastStick",
        }
    }

    fn is_game(self) -> bool {
        matches!(self, Self::State | Self::Packed | Self::Cards)
    }

    /// Returns the text of each file, by its path in the project.
    fn files(self) -> BTreeMap<PathBuf, &'static str> {
        let folders: &[&str] = match self {
            Self::State => &["common", "script", "state"],
            Self::Packed => &["common", "script", "packed"],
            Self::Cards => &["common", "script", "cards"],
            Self::App => &["common", "app"],
            Self::Memory => &["common", "memory"],
        };
        let mut files = BTreeMap::new();
        for &folder in folders {
            // `script` is itself a folder of the project. The others hold what goes into the project's root.
            let root = if folder == "script" { "" } else { folder };
            for file in files_below(TEMPLATES.get_dir(folder).expect("each template's folders are embedded")) {
                let path = file.path().strip_prefix(root).expect("a file is below its folder");
                files.insert(path.to_owned(), file.contents_utf8().expect("a template is text"));
            }
        }
        files
    }

    /// Whether the template's Solidity already uses a name for something other than its contract.
    fn uses(self, name: &str) -> bool {
        let mut sources = self.files().into_iter().filter(|(path, _)| path.extension().is_some_and(|it| it == "sol"));
        let is_used = RESERVED_NAMES.contains(&name) || sources.any(|(_, source)| identifiers(source).contains(name));
        is_used && name != self.example_name()
    }
}

impl New {
    pub fn run(self, out: &Output) -> Result<()> {
        let folder = self.folder.display();
        let name = self.name()?;
        self.write(&name).with_context(|| format!("writing to {folder}"))?;

        let source = format!("src/{name}.sol");
        let mut text = format!(
            "{} has a small example for you to replace. In that project, try:\n\n  forge test\n  turngrid test {source}\n",
            self.folder.join(&source).display()
        );
        if self.template.is_game() {
            text += &format!("  turngrid play --game {source}\n");
        }
        text += "\nIf forge cannot download solc, run: forge test --use \"$(turngrid solc)\"";
        out.result(json!({ "folder": folder.to_string(), "game": source }), text)
    }

    fn name(&self) -> Result<String> {
        let whole = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        let given = self.name.clone().unwrap_or_else(|| whole.file_name().unwrap_or_default().to_string_lossy().into());
        let words = given.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words
            .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)))
            .collect();
        let is_identifier = name.is_ascii() && name.starts_with(char::is_alphabetic);
        match &self.name {
            _ if is_identifier && !self.template.uses(&name) => Ok(name),
            None => Ok(self.template.example_name().to_owned()),
            Some(_) if is_identifier => Err(Usage::of(format!("--name: the project uses {name} for something else"))),
            Some(_) => {
                Err(Usage::of("--name: a contract's name has ASCII letters and digits, and starts with a letter"))
            }
        }
    }

    fn write(&self, name: &str) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let is_empty = self.folder.read_dir()?.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"));
        ensure!(is_empty, "the folder is not empty, so nothing was written");

        let rename = |text: &str| text.replace(self.template.example_name(), name).replace(NAME_PLACEHOLDER, name);
        for (path, text) in self.template.files() {
            let text = fill_script(&rename(text)).replace("TURNGRID_VERSION", env!("CARGO_PKG_VERSION"));
            write_file(&self.folder.join(rename(&path.to_string_lossy())), text.as_bytes())?;
        }
        let library = self.folder.join(VENDORED);
        for file in files_below(&LIBRARY) {
            if !NOT_VENDORED.iter().any(|folder| file.path().starts_with(folder)) {
                write_file(&library.join("contracts").join(file.path()), file.contents())?;
            }
        }
        write_file(&library.join("LICENSE"), include_bytes!("../../LICENSE"))
    }
}

fn files_below(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_below)).collect()
}

fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(fs::write(path, contents)?)
}

/// Returns the words of Solidity source, outside its line comments and its strings.
fn identifiers(source: &str) -> BTreeSet<&str> {
    let code = source.lines().flat_map(|line| line.split("//").take(1)).flat_map(|line| line.split('"').step_by(2));
    code.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).collect()
}

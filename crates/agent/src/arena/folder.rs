//! A season's folder: what is being played, the rules' code, the finished matches and every answer.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use alloy_primitives::{Bytes, keccak256};
use serde_json::{Value, json};
use turngrid_rules::RulesRunner;

use super::{
    Checked, Exported,
    lines::{self, Lines},
};
use crate::{Error, Result};

const VERSION: u64 = 1;
const PLAN: &str = "season.json";
const MATCHES: &str = "matches.jsonl";
pub const ANSWERS: &str = "answers.jsonl";

pub struct Folder {
    pub matches: Lines,
    _lock: File,
}

impl Folder {
    /// Begins a folder, or takes one up with its matches if it has the same plan.
    pub fn open(path: &Path, plan: &Value, codes: &[Bytes]) -> Result<(Self, Vec<Exported>)> {
        let failed = |error: io::Error| Error::in_file(path, error);
        fs::create_dir_all(path).map_err(failed)?;
        let lock = File::open(path).map_err(failed)?;
        lock.try_lock().map_err(|_| Error::in_file(path, "another run is playing this season"))?;

        let is_used = |name| path.join(name).metadata().is_ok_and(|file| file.len() > 0);
        match (is_used(MATCHES) || is_used(ANSWERS), path.join(PLAN).exists()) {
            (true, false) => return Err(Error::in_file(path, format!("it has matches or answers, but no {PLAN}"))),
            (false, false) => begin(path, plan, codes).map_err(failed)?,
            (is_used, true) => match difference(&read_plan(path)?, plan) {
                None => {}
                // Nothing is lost, as when a model's name was mistyped.
                Some(_) if !is_used => begin(path, plan, codes).map_err(failed)?,
                Some(what) => {
                    let advice = "undo that, or give the new season a folder of its own with --out";
                    return Err(Error::in_file(path, format!("{what} has changed since this season began: {advice}")));
                }
            },
        }
        let (matches, mut saved) = (Lines::resume(&path.join(MATCHES))?, Vec::new());
        lines::read_whole(&path.join(MATCHES), |line| saved.push(line))?;
        Ok((Self { matches, _lock: lock }, saved))
    }
}

/// The plan goes last, so that a folder which has one is whole.
fn begin(path: &Path, plan: &Value, codes: &[Bytes]) -> io::Result<()> {
    fs::create_dir_all(path.join("rules"))?;
    codes.iter().try_for_each(|code| fs::write(code_file(path, &keccak256(code).to_string()), format!("{code}\n")))?;
    let mut document = json!({ "version": VERSION });
    plan.as_object().into_iter().flatten().for_each(|(key, value)| document[key] = value.clone());
    let draft = path.join(PLAN).with_extension("new");
    fs::write(&draft, format!("{document:#}\n"))?;
    File::open(&draft)?.sync_all()?;
    fs::rename(draft, path.join(PLAN))
}

fn code_file(folder: &Path, hash: &str) -> PathBuf {
    folder.join(format!("rules/{hash}.hex"))
}

fn read_plan(folder: &Path) -> Result<Value> {
    let path = folder.join(PLAN);
    let text = fs::read_to_string(&path).map_err(|error| Error::in_file(&path, error))?;
    let plan: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| Error::in_file(&path, error))?;
    if plan["version"] != VERSION {
        return Err(Error::in_file(
            &path,
            format!("its version is {}, and this turngrid reads {VERSION}", plan["version"]),
        ));
    }
    Ok(plan)
}

/// In words, the first thing that differs.
fn difference(before: &Value, now: &Value) -> Option<String> {
    let differing = |before: &Value, now: &Value| {
        now.as_object()?.iter().find(|(key, it)| before[key] != **it).map(|it| it.0.clone())
    };
    let key = differing(before, now)?;
    let (old, new) = (before[&key].as_array(), now[&key].as_array());
    let changed = old
        .zip(new)
        .filter(|(old, new)| old.len() == new.len())
        .and_then(|(old, new)| old.iter().zip(new).find(|(a, b)| a != b));
    Some(match (key.as_str(), changed) {
        ("players", Some((old, new))) if old["name"] == new["name"] => {
            format!("`{}` of the player {}", differing(old, new)?, new["name"])
        }
        ("games", Some((old, new))) if old[0] == new[0] => format!("the code of the game {}", new[0]),
        ("players" | "games", _) => format!("the list of {key}"),
        _ => format!("`{key}`"),
    })
}

/// A season's folder, read for a report.
pub struct SavedSeason {
    /// Each player's name and what decided for it.
    pub players: Vec<(String, String)>,
    /// Its matches, played again on the code that the folder holds.
    pub checked: Checked,
}

impl SavedSeason {
    /// It may be read while its season is being played.
    pub fn read(folder: &Path) -> Result<Self> {
        let plan = read_plan(folder)?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let players =
            plan["players"].as_array().into_iter().flatten().map(|it| (text(&it["name"]), text(&it["strategy"])));
        Ok(Self {
            players: players.collect(),
            checked: Checked::read(&folder.join(MATCHES), |game| Self::rules_in(folder, game))?,
        })
    }

    /// The rules of one of a folder's games.
    pub fn rules_in(folder: &Path, game: &str) -> Result<RulesRunner, String> {
        let plan = read_plan(folder).map_err(|error| error.to_string())?;
        let entry = plan["games"].as_array().into_iter().flatten().find(|entry| entry[0] == game);
        let hash: alloy_primitives::B256 =
            entry.and_then(|it| it[1].as_str()?.parse().ok()).ok_or("the season has no such game")?;
        let file = code_file(folder, &hash.to_string());
        let code = fs::read_to_string(&file).ok().and_then(|text| text.trim().parse::<Bytes>().ok());
        let code =
            code.filter(|code| keccak256(code) == hash).ok_or(format!("{} is missing or damaged", file.display()))?;
        RulesRunner::new(code).map_err(|error| error.to_string())
    }
}

//! Exported matches: writing a season's as they end, and checking anyone's.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use serde::Serialize;
use serde_json::{Value, json};
use turngrid_client::transcript::VERSION;
use turngrid_rules::{Line, RulesRunner};

use super::{
    Exported,
    lines::{self, Lines},
};
use crate::{Error, Result};

/// The file to which a season's matches are exported.
pub struct Export {
    path: PathBuf,
    lines: OnceLock<Lines>,
}

impl Export {
    /// Nothing is written yet.
    pub fn to(path: PathBuf) -> Self {
        Self { path, lines: OnceLock::new() }
    }

    /// A file that is there is taken over only if it holds nothing but matches that the season has.
    pub(super) fn begin(&self, earlier: &[&Exported]) -> Result<()> {
        let play = |it: &Exported| json!([it.origin, it.transcript]).to_string();
        let (known, mut is_own) = (BTreeSet::from_iter(earlier.iter().map(|it| play(it))), true);
        let read = lines::read(&self.path, |_, line: serde_json::Result<Exported>, has_end| {
            is_own &= line.map_or(!has_end && !known.is_empty(), |line| known.contains(&play(&line)));
            Ok(())
        });
        let lines = if read.is_ok() && is_own { Lines::resume(&self.path) } else { Lines::create(&self.path) }?;
        if !earlier.is_empty() {
            lines.replace(earlier)?;
        }
        self.lines.set(lines).ok();
        Ok(())
    }

    pub(super) fn add(&self, line: &Exported) -> Result<()> {
        self.lines().map_or(Ok(()), |lines| lines.add(line))
    }

    pub(super) fn lines(&self) -> Option<&Lines> {
        self.lines.get()
    }
}

/// An export, after each of its settled matches has been played again.
#[derive(Default)]
pub struct Checked {
    /// Those that hold.
    pub matches: Vec<(Exported, Line)>,
    /// Those that do not.
    pub rejected: Vec<Rejected>,
    /// Each game's rules, by its name.
    pub rules: BTreeMap<String, RulesRunner>,
}

/// A line that does not hold.
#[derive(Clone, Debug, Serialize)]
pub struct Rejected {
    /// Its number in the file.
    pub line: usize,
    /// Its match, if that can be told.
    pub match_id: Option<u64>,
    /// Why.
    pub cause: String,
}

impl Checked {
    /// `rules_of` is asked once for each game that the file names.
    pub fn read(path: &Path, mut rules_of: impl FnMut(&str) -> Result<RulesRunner, String>) -> Result<Self> {
        let (mut checked, mut seen) = (Self::default(), BTreeSet::new());
        lines::read(path, |number, line: serde_json::Result<Value>, _| {
            let match_id = line.as_ref().ok().and_then(|line| line["id"].as_u64());
            let mut check = |line: Value| {
                if line["version"] != VERSION {
                    return Err(format!("its version is not {VERSION}"));
                }
                let exported: Exported = serde_json::from_value(line).map_err(|error| error.to_string())?;
                let (origin, played) = (&exported.origin, &exported.transcript.played);
                if played.status != "Settled" {
                    let is_open = played.winner.is_none() && played.reason == "None";
                    return if is_open { Ok(None) } else { Err("it has a result, but is not settled".into()) };
                }
                let rules = match checked.rules.entry(origin.game.clone()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place.insert(rules_of(&origin.game)?),
                };
                let (_, line) = exported.transcript.replay(rules)?;
                let is_new =
                    seen.insert((origin.chain_id, origin.contract, played.id, played.player_a, played.player_b));
                if is_new { Ok(Some((exported, line))) } else { Err("an earlier line has the same match".into()) }
            };
            match line.map_err(|error| format!("it is not JSON: {error}")).and_then(&mut check) {
                Ok(found) => checked.matches.extend(found),
                Err(cause) => checked.rejected.push(Rejected { line: number, match_id, cause }),
            }
            Ok(())
        })?;
        if checked.matches.is_empty() && checked.rejected.is_empty() {
            return Err(Error::in_file(path, "it has no settled match"));
        }
        Ok(checked)
    }
}

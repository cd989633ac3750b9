//! Every answer of a season, saved as it arrives, so that none is asked for twice.
//!
//! Answers that could give a secret away go to the season's private folder, and move to `answers.jsonl` when their
//! match ends.

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    fs, mem,
    path::{Path, PathBuf},
};

use alloy_primitives::{B256, keccak256};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use turngrid_agent::strategy::{
    Accounting, AnswerSource, Effort, Exchange, ExternalPlayer, Failure, PROTOCOL_WORDS, PlayerRequest, Reply,
    ends_match, reasoning,
};
use turngrid_client::Secrets;

use super::{
    lines::{self, Lines},
    plan::ANSWERS,
    private::PrivateFolder,
};
use crate::{Error, Result};

/// A source of answers that may also keep them from one run of a season to the next.
pub trait AnswerStore: AnswerSource {
    /// The cost of a player's saved answers in a match that this run did not need again.
    fn earlier_effort(&self, _number: u64, _player: &str) -> Effort {
        Effort::default()
    }

    /// Called once a match has been saved as finished.
    fn finish(&self, _number: u64) -> Result<()> {
        Ok(())
    }
}

/// One line of `answers.jsonl`.
#[derive(Serialize, Deserialize)]
struct SavedAnswer {
    r#match: u64,
    player: String,
    request: String,
    turn: Option<u16>,
    /// Distinguishes the request from the others in its match.
    #[serde(rename = "question")]
    request_hash: B256,
    #[serde(flatten)]
    exchange: Exchange,
    /// The player's answer. If this and `unusable` are both `None`, the request failed after it had cost something.
    answer: Option<String>,
    unusable: Option<String>,
    #[serde(flatten)]
    effort: Effort,
}

impl SavedAnswer {
    fn has_reply(&self) -> bool {
        self.answer.is_some() || self.unusable.is_some()
    }
}

/// Saved answers in the order of their arrival, by match number and player name.
type Waiting = HashMap<(u64, String), VecDeque<SavedAnswer>>;

/// The reason for refusing a saved answer that an earlier run refused.
const REFUSED_BEFORE: &str = "it could not be used";

#[derive(Default)]
pub struct AnswerLog {
    file: Option<Lines>,
    private: Option<PrivateFolder>,
    /// The unfinished matches by number, each with whether its answers are private.
    unfinished: HashMap<u64, bool>,
    secrets: Secrets,
    /// The answers that earlier runs got in matches that they did not finish.
    waiting: Mutex<Waiting>,
}

impl AnswerLog {
    pub fn unsaved() -> Self {
        Self::default()
    }

    /// Opens the log in a season's folder. Also returns the total cost of the saved answers.
    pub fn open(
        folder: &Path,
        private: Option<PrivateFolder>,
        secrets: &Secrets,
        unfinished: HashMap<u64, bool>,
    ) -> Result<(Self, f64)> {
        let path = folder.join(ANSWERS);
        let file = Some(Lines::resume(&path)?);
        let mut log =
            Self { file, private, unfinished, secrets: secrets.except(&PROTOCOL_WORDS), waiting: Mutex::default() };
        log.move_misplaced_answers(&path)?;

        let mut waiting = Waiting::new();
        let mut spent = 0.0;
        for path in [path].into_iter().chain(log.private_files().into_iter().map(|(_, path)| path)) {
            lines::read_whole(&path, |saved: SavedAnswer| {
                spent += saved.effort.cost;
                if log.unfinished.contains_key(&saved.r#match) {
                    waiting.entry((saved.r#match, saved.player.clone())).or_default().push_back(saved);
                }
            })?;
        }
        log.waiting = waiting.into();
        Ok((log, spent))
    }

    fn private_files(&self) -> Vec<(u64, PathBuf)> {
        let Some(private) = &self.private else { return Vec::new() };
        private.matches_with_answers().into_iter().map(|number| (number, private.answers_of(number))).collect()
    }

    /// The file for a match's answers, if they are private for now.
    fn private_file_of(&self, number: u64) -> Option<PathBuf> {
        let private = self.private.as_ref().filter(|_| self.unfinished.get(&number) == Some(&true))?;
        Some(private.answers_of(number))
    }

    /// Moves the answers that are in the wrong file: those of a match that ended just before a kill, and the private
    /// ones that version 1 of the folder kept in `answers.jsonl`.
    fn move_misplaced_answers(&self, path: &Path) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let private_files = self.private_files();
        let is_over = |(number, _): &&(u64, PathBuf)| !self.unfinished.contains_key(number);
        let mut is_misplaced = private_files.iter().any(|file| is_over(&file));
        lines::read_whole(path, |saved: SavedAnswer| is_misplaced |= self.private_file_of(saved.r#match).is_some())?;
        if !is_misplaced {
            return Ok(());
        }

        let mut by_file: BTreeMap<Option<PathBuf>, Vec<SavedAnswer>> = BTreeMap::new();
        let mut seen = HashSet::new();
        for path in [path].into_iter().chain(private_files.iter().map(|(_, path)| path.as_path())) {
            lines::read_whole(path, |saved: SavedAnswer| {
                // A kill in the middle of a move leaves an answer in both files.
                if seen.insert(keccak256(json!(saved).to_string())) {
                    by_file.entry(self.private_file_of(saved.r#match)).or_default().push(saved);
                }
            })?;
        }
        let public = by_file.remove(&None).unwrap_or_default();
        for (path, answers) in by_file.iter().filter_map(|(path, answers)| Some((path.as_ref()?, answers))) {
            Lines::resume(path)?.replace(answers)?;
        }
        file.replace(&public)?;
        private_files.iter().filter(is_over).try_for_each(|(_, path)| remove(path))
    }

    fn save(&self, public: &Lines, saved: &SavedAnswer, is_paid: bool) -> Result<()> {
        let private = self.private_file_of(saved.r#match).map(|path| Lines::resume(&path)).transpose()?;
        let file = private.as_ref().unwrap_or(public);
        file.add(saved)?;
        if is_paid { file.sync() } else { Ok(()) }
    }

    /// Takes the saved reply to a request. `hash_after` gives the request's hash for any `previous_error`.
    ///
    /// An answer that was asked for again stays refused, although a later release may be able to read it, or may word
    /// the refusal differently. Otherwise the match would take another course, and be paid for again.
    fn take_saved(
        &self,
        owner: &(u64, String),
        previous_error: Option<&str>,
        hash_after: impl Fn(Option<&str>) -> B256,
        effort: &mut Effort,
    ) -> Option<Reply> {
        let mut waiting = self.waiting.lock();
        let answers = waiting.get_mut(owner)?;
        let request_hash = hash_after(previous_error);
        loop {
            let index = answers.iter().position(|saved| saved.request_hash == request_hash)?;
            let saved = answers.remove(index)?;
            *effort += saved.effort;
            let reply = match (saved.answer, saved.unusable) {
                (Some(text), _) if text.contains(Secrets::REDACTED) => return Some(Reply::Redacted(text)),
                (Some(text), _) => Reply::Text(text),
                (None, Some(why)) => Reply::Unusable(why.into()),
                (None, None) => continue,
            };

            let is_same_request = |next: &&mut SavedAnswer| next.request == saved.request && next.turn == saved.turn;
            let later = answers.range_mut(index..).take_while(is_same_request);
            let retries: Vec<_> = later.filter(|retry| retry.has_reply()).collect();
            if retries.is_empty() {
                return Some(reply);
            }
            // After an outage the attempts begin again, and the earlier ones do not count towards a forfeit.
            if previous_error.is_none() && retries.iter().any(|retry| retry.request_hash == request_hash) {
                continue;
            }
            for retry in retries {
                retry.request_hash = hash_after(Some(REFUSED_BEFORE));
            }
            return Some(Reply::Unusable(REFUSED_BEFORE.into()));
        }
    }
}

impl AnswerSource for AnswerLog {
    fn answer(
        &self,
        player_request: &PlayerRequest,
        to: &dyn ExternalPlayer,
        number: u64,
        player: &str,
        accounting: &mut Accounting,
    ) -> Result<Reply, Failure> {
        let Some(file) = &self.file else { return player_request.send(to, accounting, &mut Exchange::default()) };
        let observation = &player_request.observation;
        let state = observation.position.as_ref();
        let hash_after = |previous_error: Option<&str>| {
            let position = state.map(|it| (&it.moves, &it.hand, it.draw_offered));
            keccak256(json!([observation.request, position, previous_error]).to_string())
        };
        let previous_error = observation.previous_error.as_deref();
        let owner = (number, player.to_owned());
        if let Some(reply) = self.take_saved(&owner, previous_error, hash_after, accounting.effort) {
            return Ok(reply);
        }

        let before = mem::take(accounting.effort);
        let mut exchange = Exchange::default();
        let reply = player_request.send(to, accounting, &mut exchange);
        let effort = mem::replace(accounting.effort, before);
        *accounting.effort += effort;
        // The answer is played as it came, and only the saved copy is redacted.
        exchange.thinking = exchange.thinking.map(|text| self.secrets.redact(&text));
        exchange.model = exchange.model.map(|text| self.secrets.redact(&text));
        // The reason for refusing an answer may quote it.
        if observation.previous_error.as_ref().is_some_and(|why| self.secrets.name_in(why).is_some()) {
            self.secrets.redact_json(&mut exchange.prompt);
        }
        let (answer, unusable) = match &reply {
            Ok(Reply::Text(text) | Reply::Redacted(text)) => (Some(self.secrets.redact(text)), None),
            Ok(Reply::Unusable(why)) => (None, Some(why.to_string())),
            Err(_) if effort.cost > 0.0 => (None, None),
            Err(_) => return reply,
        };
        let (r#match, player) = owner;
        let request_hash = hash_after(previous_error);
        let turn = state.map(|state| state.turn);
        let request = json!(observation.request).as_str().unwrap_or_default().to_owned();
        let saved = SavedAnswer { r#match, player, request, turn, request_hash, exchange, answer, unusable, effort };
        self.save(file, &saved, !to.is_program()).map_err(|error| Failure::NotSaved(error.to_string())).and(reply)
    }
}

impl AnswerStore for AnswerLog {
    fn earlier_effort(&self, number: u64, player: &str) -> Effort {
        let mut effort = Effort::default();
        for saved in self.waiting.lock().remove(&(number, player.to_owned())).unwrap_or_default() {
            effort += saved.effort;
        }
        effort
    }

    fn finish(&self, number: u64) -> Result<()> {
        let private = self.private_file_of(number).filter(|path| path.exists());
        let Some((file, path)) = self.file.as_ref().zip(private) else { return Ok(()) };
        let mut answers: Vec<SavedAnswer> = Vec::new();
        lines::read_whole(&path, |saved| answers.push(saved))?;
        answers.iter().try_for_each(|saved| file.add(saved))?;
        file.sync()?;
        remove(&path)
    }
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|error| Error::in_file(path, error))
}

/// Reads the answers that a folder has. A report or a check can do without the file, and without its damaged lines.
fn read_readable(folder: &Path, mut each: impl FnMut(SavedAnswer)) -> Result<()> {
    let path = folder.join(ANSWERS);
    if !path.exists() {
        return Ok(());
    }
    lines::read(&path, |_, line, _| {
        line.into_iter().for_each(&mut each);
        Ok(())
    })
}

/// Reads the reasoning behind the players' moves, by match number, player name and turn.
///
/// # Errors
///
/// Fails if `answers.jsonl` exists but cannot be read.
pub fn reasons(folder: &Path) -> Result<BTreeMap<(u64, String, u16), String>> {
    let mut reasons = BTreeMap::new();
    read_readable(folder, |saved| {
        if let (Some(turn), Some(answer), "move") = (saved.turn, &saved.answer, saved.request.as_str()) {
            let parts: Vec<String> = saved.exchange.thinking.into_iter().chain(reasoning(answer)).collect();
            reasons.insert((saved.r#match, saved.player, turn), parts.join("\n\n"));
        }
    })?;
    reasons.retain(|_, reason| !reason.trim().is_empty());
    Ok(reasons)
}

/// A player's answers to the last request about a move that it was asked in a match.
#[derive(Default)]
pub struct LastAnswers {
    pub turn: u16,
    pub count: usize,
    /// Whether the last answer resigns, or offers or accepts a draw.
    pub ends_match: bool,
    /// How many moves the match had when the player reflected on it.
    pub reflected_at: Option<u16>,
}

/// Reads each player's last answers, by match number and player name.
pub fn last_answers(folder: &Path) -> Result<HashMap<(u64, String), LastAnswers>> {
    let mut all = HashMap::new();
    read_readable(folder, |saved| {
        let Some(turn) = saved.turn.filter(|_| saved.has_reply()) else { return };
        let last: &mut LastAnswers = all.entry((saved.r#match, saved.player)).or_default();
        if saved.request == "move" {
            last.count = if last.turn == turn { last.count + 1 } else { 1 };
            last.turn = turn;
            last.ends_match = saved.answer.as_deref().is_some_and(ends_match);
        } else {
            last.reflected_at = Some(turn);
        }
    })?;
    Ok(all)
}

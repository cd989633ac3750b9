//! Compares an index with the contract's state, since a node can leave any log out, and for any time.
//!
//! Names, doctrines and notes are taken from the contract. A match that disagrees with it is an error.

use std::collections::{BTreeSet, HashSet};

use alloy_primitives::{Address, B256, U256};
use rusqlite::params;
use turngrid_bindings::ITurnGame::*;
use turngrid_chain::{Head, unless_reverted};
use turngrid_domain::Match;
use turngrid_rules::RulesRunner;

use super::{Error, GameKey, Index, Reader, Result, address, matches::IndexedMatch, signed, unsigned};
use crate::{
    history::{LogSubject, Profile},
    reader::GameReader,
};

/// The most changed matches that a round checks, and likewise players and notes.
const ROUND_READS: u32 = 50;
/// How many unfinished matches a round checks in turn, although no log has touched them.
const ROUND_SWEEP: u32 = 4;
/// Once in this many rounds, something that shows no sign of a change is checked in full.
const ROUNDS_PER_SAMPLE: u64 = 4;

/// One game's contract at one block, beside its index.
#[derive(Clone, Copy)]
pub(super) struct ContractCheck<'a> {
    pub index: &'a Index,
    pub game: GameKey,
    /// It reads the state after the head's block.
    pub contract: GameReader<'a>,
    pub head: Head,
}

/// What is to be checked, beyond the matches and the notes that the index itself marks.
#[derive(Default)]
pub(super) struct PendingChecks {
    /// What has changed since that was last asked, by its logs or by a correction from the contract.
    pub changed: BTreeSet<LogSubject>,
    rounds: u64,
    players_due: BTreeSet<Address>,
    /// `None` after a start or a reorganisation, when an earlier correction may have become untrue.
    players_checked: Option<HashSet<Address>>,
    /// The matches that readers wait for.
    awaited: BTreeSet<u64>,
    /// What readers last asked about.
    asked_about: Option<LogSubject>,
    /// The sweep goes on with the unfinished matches above this id.
    swept_to: u64,
    /// Samples go down from the latest match.
    next_sampled_match: u64,
    /// The players and the unpublished notes that this pass has yet to sample.
    unsampled: Vec<LogSubject>,
}

impl PendingChecks {
    pub fn note_interest(&mut self, subject: LogSubject) {
        self.asked_about = Some(subject);
        if let LogSubject::Match(id) = subject
            && self.awaited.len() < ROUND_READS as usize
        {
            self.awaited.insert(id);
        }
    }

    /// A profile is folded from its logs anew whenever they change, which undoes any correction.
    pub fn note_changes(&mut self, subjects: &BTreeSet<LogSubject>) {
        self.changed.extend(subjects);
        for subject in subjects {
            if let LogSubject::Player(player) = subject {
                self.players_due.insert(*player);
            }
        }
    }

    pub fn note_reorganisation(&mut self) {
        self.players_checked = None;
    }

    /// Makes a round of checks, and returns whether nothing is left to do at once.
    pub fn run(&mut self, at: ContractCheck, doubted: Option<u64>, rules: &mut RulesRunner) -> Result<bool> {
        let count = at.contract.match_count()?;
        let indexed = at.read(|db| db.match_count())?;
        if count != indexed {
            return Err(Error::MissingLogs(count.min(indexed) + 1));
        }
        if self.players_checked.is_none() {
            self.players_due.extend(at.read(|db| db.corrected_players())?);
            self.players_checked = Some(HashSet::new());
        }
        if let Some(id) = doubted.filter(|id| *id <= count) {
            self.check_in_full(at, LogSubject::Match(id), rules)?;
        }
        let has_matches_left = self.check_matches(at, rules)?;
        for subject in self.next_samples(at, count)? {
            self.check_in_full(at, subject, rules)?;
        }
        for player in self.players_due.iter().copied().take(ROUND_READS as usize).collect::<Vec<_>>() {
            self.changed.extend(at.correct_profile(player)?.then_some(LogSubject::Player(player)));
            self.players_due.remove(&player);
            self.players_checked.get_or_insert_default().insert(player);
        }
        let notes = at.read(|db| db.notes_to_fetch())?;
        for hash in &notes {
            self.changed.extend(at.fetch_note(*hash)?.then_some(LogSubject::Note(*hash)));
        }
        Ok(!has_matches_left && self.players_due.is_empty() && notes.len() < ROUND_READS as usize)
    }

    /// Returns whether there may be more that have changed.
    fn check_matches(&mut self, at: ContractCheck, rules: &mut RulesRunner) -> Result<bool> {
        let (changed, swept) = at.read(|db| Ok((db.unchecked()?, db.unfinished_after(self.swept_to, at.head.now)?)))?;
        let mut ids: BTreeSet<u64> = changed.iter().chain(&swept).copied().collect();
        for id in std::mem::take(&mut self.awaited) {
            if at.read(|db| db.is_unchecked(id))? {
                ids.insert(id);
            }
        }
        for id in ids {
            let (found, _) = at.check_match(id, rules)?;
            let is_new = |player: &Address| self.players_checked.iter().all(|checked| !checked.contains(player));
            self.players_due.extend(found.played.players.into_iter().filter(is_new));
        }
        self.swept_to = swept.get(ROUND_SWEEP as usize - 1).copied().unwrap_or(0);
        Ok(changed.len() == ROUND_READS as usize)
    }

    /// What readers last asked about, and the next of each kind in turn.
    fn next_samples(&mut self, at: ContractCheck, match_count: u64) -> Result<Vec<LogSubject>> {
        self.rounds += 1;
        if !self.rounds.is_multiple_of(ROUNDS_PER_SAMPLE) {
            return Ok(Vec::new());
        }
        if self.unsampled.is_empty() {
            self.unsampled = at.read(|db| db.players_and_unpublished_notes())?;
        }
        let id = Some(self.next_sampled_match).filter(|id| *id > 0).unwrap_or(match_count).min(match_count);
        self.next_sampled_match = id.saturating_sub(1);
        let exists =
            |subject: &LogSubject| !matches!(subject, LogSubject::Match(id) if !(1..=match_count).contains(id));
        let samples = [self.asked_about.take(), self.unsampled.pop(), Some(LogSubject::Match(id))];
        Ok(samples.into_iter().flatten().filter(exists).collect())
    }

    fn check_in_full(&mut self, at: ContractCheck, subject: LogSubject, rules: &mut RulesRunner) -> Result<()> {
        match subject {
            LogSubject::Match(id) => {
                let (found, is_expired) = at.check_match(id, rules)?;
                self.players_due.extend(found.played.players);
                at.check_notes_and_draw_offer(&found, is_expired, rules)
            }
            LogSubject::Player(player) => {
                self.players_due.insert(player);
                Ok(())
            }
            LogSubject::Note(hash) => at.write(|db| db.fetch_again(hash)),
        }
    }
}

impl ContractCheck<'_> {
    /// Returns the match, and whether the contract holds that its time is up.
    fn check_match(&self, id: u64, rules: &mut RulesRunner) -> Result<(IndexedMatch, bool)> {
        let found = self.read(|db| db.find(id))?.ok_or(Error::MissingLogs(id))?;
        // An earlier release gives a match only through its rules, which may fail.
        let theirs = unless_reverted(self.contract.read_bare_match(id))?;
        // The contract answers at its block's time, which may not be ours.
        let is_expired = theirs.as_ref().is_none_or(Match::is_expired);
        let ours = found.state(rules, if is_expired { u64::MAX } else { 0 })?;
        let agrees = match &theirs {
            Some(theirs) => {
                found.played.agrees_with(theirs)
                    && ours.position.board() == theirs.position.board()
                    && ours.deadline == theirs.deadline
                    && ours.due_seat() == theirs.due_seat()
            }
            None => found.played.has_progress_of(id, self.contract)?,
        };
        if !agrees || (rules.is_dealt() && !self.agrees_with_dealer(&found, rules)?) {
            return Err(Error::MissingLogs(id));
        }
        self.write(|db| {
            if id > 1 && db.first_place_of(id - 1)?.is_none() {
                return Err(Error::MissingLogs(id - 1));
            }
            db.run("DELETE FROM unchecked WHERE game = ?1 AND id = ?2", [db.game.row, signed(id)])
        })?;
        Ok((found, is_expired))
    }

    fn agrees_with_dealer(&self, found: &IndexedMatch, rules: &mut RulesRunner) -> Result<bool> {
        let ours = found.deal_state(rules)?;
        let theirs = self.contract.deal_state(found.id, ours.due.map(|due| due.seat))?;
        if ours.to_abi() != theirs.to_abi() {
            return Ok(false);
        }
        Ok(!self.contract.is_audited
            || found.played.board_if_recorded(found.id, self.contract, self.head.block)?.is_some())
    }

    /// Checks what a [`Match`] leaves out: the offer of a draw, the openings and the retrospectives.
    fn check_notes_and_draw_offer(
        &self,
        found: &IndexedMatch,
        is_expired: bool,
        rules: &mut RulesRunner,
    ) -> Result<()> {
        let id = U256::from(found.id);
        let played = &found.played;
        let mut agrees = true;
        if played.status == Status::Active && !is_expired {
            agrees &= self.contract.draw_offered_by(found.id)? == found.draw_offered_by(rules, 0)?;
        }
        for player in played.players.into_iter().filter(|player| !player.is_zero()) {
            let ours = played.said_by(player);
            let theirs = self.contract.call(matchReflectionsCall { id, player })?;
            agrees &= (ours.opening, ours.retrospective) == (theirs.openingStrategyHash, theirs.retrospectiveHash);
        }
        if agrees { self.write(|db| db.want_notes_of(played)) } else { Err(Error::MissingLogs(found.id)) }
    }

    /// Takes a player's name and doctrine from the contract. Returns whether the index had other values.
    fn correct_profile(&self, player: Address) -> Result<bool> {
        if player.is_zero() {
            return Ok(false);
        }
        let name = self.contract.name_of(player)?;
        let profile = Profile { name, doctrine: self.contract.call(currentDoctrineCall { player })? };
        self.write(|db| {
            db.want_note(profile.doctrine)?;
            let differs = db.profile(player)? != profile;
            if differs {
                db.put_profile(player, &profile)?;
            }
            Ok(differs)
        })
    }

    /// Returns whether it has been published.
    fn fetch_note(&self, hash: B256) -> Result<bool> {
        let text = self.contract.call(notesCall { noteHash: hash })?;
        let sql = "UPDATE notes SET text = ?3 WHERE game = ?1 AND hash = ?2";
        self.write(|db| db.run(sql, params![db.game.row, hash.as_slice(), text]))?;
        Ok(!text.is_empty())
    }

    fn read<T>(&self, ask: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.index.read(self.game, ask)
    }

    fn write<T>(&self, change: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.index.write(self.game, change)
    }
}

impl Reader<'_> {
    /// Whether a match has changed since it was last compared with the contract.
    pub fn is_unchecked(&self, id: u64) -> Result<bool> {
        Ok(self.number("SELECT id FROM unchecked WHERE game = ?1 AND id = ?2", [self.game.row, signed(id)])?.is_some())
    }

    fn unchecked(&self) -> Result<Vec<u64>> {
        let sql = "SELECT id FROM unchecked WHERE game = ?1 ORDER BY id DESC LIMIT ?2";
        self.all(sql, params![self.game.row, ROUND_READS], |row| unsigned(row, 0))
    }

    fn unfinished_after(&self, id: u64, now: u64) -> Result<Vec<u64>> {
        let sql = "SELECT id FROM matches INDEXED BY matches_by_deadline WHERE game = ?1 AND deadline >= ?2 AND id > ?3
            UNION SELECT id FROM matches INDEXED BY matches_by_status WHERE game = ?1 AND status = 1 AND id > ?3
            ORDER BY id LIMIT ?4";
        self.all(sql, params![self.game.row, signed(now), signed(id), ROUND_SWEEP], |row| unsigned(row, 0))
    }

    fn notes_to_fetch(&self) -> Result<Vec<B256>> {
        let sql = "SELECT hash FROM notes INDEXED BY notes_to_fetch WHERE game = ?1 AND text IS NULL ORDER BY rowid DESC LIMIT ?2";
        self.all(sql, params![self.game.row, ROUND_READS], |row| row.get(0).map(B256::new))
    }

    fn players_and_unpublished_notes(&self) -> Result<Vec<LogSubject>> {
        let players = "SELECT player FROM pairs WHERE game = ?1 UNION SELECT player FROM profiles WHERE game = ?1";
        let notes = "SELECT hash FROM notes WHERE game = ?1 AND text = ''";
        let players = self.all(players, [self.game.row], |row| address(row, 0).map(LogSubject::Player))?;
        Ok([players, self.all(notes, [self.game.row], |row| row.get(0).map(B256::new).map(LogSubject::Note))?].concat())
    }

    /// The players whose profiles are not what their logs say.
    fn corrected_players(&self) -> Result<Vec<Address>> {
        let mut corrected = Vec::new();
        for player in self.all("SELECT player FROM profiles WHERE game = ?1", [self.game.row], |row| address(row, 0))? {
            if self.profile(player)? != self.logged_profile(player)? {
                corrected.push(player);
            }
        }
        Ok(corrected)
    }
}

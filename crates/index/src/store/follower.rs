//! Keeping one game's index level with the chain.

use std::sync::Arc;

use alloy_primitives::{B256, KECCAK256_EMPTY};
use rusqlite::params;
use turngrid_bindings::{Clocks, ITurnGame::notesCall};
use turngrid_chain::{BlockId, Error as ChainError, Head, LogQuery};
use turngrid_evm::TimedLog;
use turngrid_rules::RulesRunner;

use super::{Error, GameKey, Index, Reader, Result, lock, logs::block_of, signed, silence::Silence, unsigned};
use crate::history::Source;

/// A backend that is behind leaves out the latest logs without a word, so every round reads this many blocks again.
const UNSETTLED_BLOCKS: u64 = 64;
/// The most blocks that one round reads, so that a long history does not hold up other games.
const ROUND_BLOCKS: u64 = 50_000;
/// About how many logs are held in memory before they are stored.
const BATCH_LOGS: usize = 5_000;
/// A reorganisation deeper than this many rounds builds the index again.
const MARKS_KEPT: u32 = 128;
/// For this many rounds, a chain that has got shorter is taken for a backend that is behind.
const SHORTER_CHAIN_PATIENCE: u32 = 4;
/// The most changed matches that a round checks, and the most notes that it fetches.
const ROUND_READS: u32 = 50;
/// How many unfinished matches a round checks in turn, although no log has touched them.
const ROUND_SWEEP: u32 = 4;

/// How an index stands against the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// Logs have been read up to this block, and more are to come.
    Reading(u64),
    /// It has the latest block's logs, and has yet to check some matches or fetch some notes.
    Checking,
    /// The node could not show the state that goes with the logs, so the round should be made again.
    Unconfirmed,
    /// It has the latest block's logs, and agrees with the contract.
    Current,
    /// The logs of this match disagree with the contract, round after round.
    Doubtful(u64),
}

/// Follows one game, a round at a time. It can be dropped or killed at any moment.
pub struct Follower {
    index: Arc<Index>,
    game: GameKey,
    first_block: u64,
    changes: u64,
    rounds_shorter: u32,
    /// A match that disagrees with the contract, and for how many rounds it has.
    doubt: Option<(u64, u32)>,
    /// The sweep goes on with the unfinished matches above this id.
    swept_to: u64,
    silence: Silence,
}

impl Follower {
    /// Resumes a game where the index left it, or starts it from `first_block`.
    pub fn new(index: Arc<Index>, source: Source, clocks: Clocks, first_block: u64) -> Result<Self> {
        let row = lock(&index.writer).query_row(
            "INSERT INTO games (address, next_block) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET address = ?1 RETURNING game",
            params![source.address.as_slice(), signed(first_block)],
            |row| row.get(0),
        )?;
        let game = GameKey { row, address: source.address, clocks };
        Ok(Self {
            index,
            game,
            first_block,
            changes: 0,
            rounds_shorter: 0,
            doubt: None,
            swept_to: 0,
            silence: Silence::default(),
        })
    }

    /// The game, for [`Index::read`].
    pub fn game(&self) -> GameKey {
        self.game
    }

    /// A number that rises whenever what readers see has changed, also in a round that then failed.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Makes one round towards `head`. After an error, the index is still a true part of the chain's history.
    pub fn follow(&mut self, source: Source, head: Head, rules: &mut RulesRunner) -> Result<Freshness> {
        if !self.undo_replaced_blocks(source, head.block, rules)? {
            return Ok(self.doubtful().unwrap_or(Freshness::Unconfirmed));
        }
        let read_to = self.read_logs(source, head.block, rules)?;
        if read_to < head.block.number {
            return Ok(self.doubtful().unwrap_or(Freshness::Reading(read_to)));
        }
        let checked = self.fetch_notes(source).and_then(|all| Ok(self.check(source, head, rules)? && all));
        match checked {
            Ok(is_done) => {
                self.doubt = None;
                let is_done = is_done && !self.read_silence_again(source, rules)?;
                Ok(if is_done { Freshness::Current } else { Freshness::Checking })
            }
            Err(Error::MissingLogs(id)) => self.raise_doubt(id),
            // The backend lacks this block yet, or has dropped its state.
            Err(Error::Chain(ChainError::Refused { .. })) => Ok(self.doubtful().unwrap_or(Freshness::Unconfirmed)),
            Err(error) => Err(error),
        }
    }

    /// Goes back to the latest head that is still on the chain. Returns false if that cannot be told yet.
    fn undo_replaced_blocks(&mut self, source: Source, head: BlockId, rules: &mut RulesRunner) -> Result<bool> {
        let sql = "SELECT number, hash, next_block FROM marks WHERE game = ?1 ORDER BY number DESC";
        let marks = self.read(|db| {
            db.all(sql, [db.game.row], |row| {
                Ok((BlockId { number: unsigned(row, 0)?, hash: B256::new(row.get(1)?) }, unsigned(row, 2)?))
            })
        })?;
        let Some((tip, _)) = marks.first() else { return Ok(true) };
        self.rounds_shorter = if tip.number > head.number { self.rounds_shorter + 1 } else { 0 };
        if (1..=SHORTER_CHAIN_PATIENCE).contains(&self.rounds_shorter) {
            return Ok(false);
        }

        let (mut kept_blocks, mut next_block) = (0, self.first_block);
        for (mark, then_next) in marks.iter().filter(|(mark, _)| mark.number <= head.number) {
            let hash =
                if mark.number == head.number { Some(head.hash) } else { source.chain.block_hash(mark.number)? };
            match hash {
                None => return Ok(false),
                Some(hash) if hash == mark.hash && mark == tip => return Ok(true),
                Some(hash) if hash == mark.hash => {
                    (kept_blocks, next_block) = (mark.number + 1, *then_next);
                    break;
                }
                Some(_) => {}
            }
        }
        self.changes += 1;
        // In steps from the end, which bounds memory. The marks go last, so a kill on the way changes nothing.
        let sql = "SELECT place FROM logs WHERE game = ?1 ORDER BY place DESC LIMIT 1 OFFSET ?2";
        loop {
            let place = self.read(|db| db.number(sql, params![db.game.row, BATCH_LOGS as u32]))?;
            let from = place.map_or(0, block_of).max(kept_blocks);
            self.write(|db| {
                db.replace_logs(from..=u64::MAX, &[], rules)?;
                db.read_again_from(from.min(next_block))?;
                if from == kept_blocks {
                    db.run("DELETE FROM marks WHERE game = ?1 AND number >= ?2", params![db.game.row, signed(from)])?;
                }
                Ok(())
            })?;
            if from == kept_blocks {
                return Ok(true);
            }
        }
    }

    /// Returns the last block that it read.
    fn read_logs(&mut self, source: Source, head: BlockId, rules: &mut RulesRunner) -> Result<u64> {
        let mut from = self.read(|db| db.next_block())?.max(self.first_block);
        let to = head.number.min(from.saturating_add(ROUND_BLOCKS));
        let (mut batch, mut stored) = (Vec::<TimedLog>::new(), Ok(()));
        source.chain.logs(LogQuery { address: source.address, from, to, match_id: None }, &mut |log| {
            let is_full = batch.len() >= BATCH_LOGS && batch.last().is_some_and(|last| last.block < log.block);
            if is_full && stored.is_ok() {
                stored = self.store(from, log.block, &batch, head, rules);
                from = log.block;
                batch.clear();
            }
            batch.push(log);
        })?;
        stored?;
        // Silence about the latest blocks proves nothing, unless a later log follows it.
        let settled_end = (to + 1).min(head.number.saturating_sub(UNSETTLED_BLOCKS));
        self.store(from, settled_end.max(batch.last().map_or(from, |last| last.block + 1)), &batch, head, rules)?;
        Ok(to)
    }

    /// Stores the logs of the blocks from `from` up to, but not including, `end`.
    fn store(&mut self, from: u64, end: u64, logs: &[TimedLog], head: BlockId, rules: &mut RulesRunner) -> Result<()> {
        let next_block = signed(end.min(head.number.saturating_sub(UNSETTLED_BLOCKS)).max(from));
        let has_changed = self.write(|db| {
            let game = db.game.row;
            // An idle chain causes no write.
            db.run("UPDATE games SET next_block = ?2 WHERE game = ?1 AND next_block != ?2", [game, next_block])?;
            db.run(
                "INSERT INTO marks VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET next_block = ?4 WHERE next_block != ?4",
                params![game, signed(head.number), head.hash.as_slice(), next_block],
            )?;
            db.run(
                "DELETE FROM marks WHERE game = ?1
                    AND number <= (SELECT number FROM marks WHERE game = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?2)",
                params![game, MARKS_KEPT],
            )?;
            Ok(end > from && db.replace_logs(from..=end - 1, logs, rules)?)
        })?;
        self.changes += u64::from(has_changed);
        Ok(())
    }

    /// Returns whether it found logs that the index lacked.
    fn read_silence_again(&mut self, source: Source, rules: &mut RulesRunner) -> Result<bool> {
        let Some(blocks) = self.index.read(self.game, |db| self.silence.step(db, self.first_block))? else {
            return Ok(false);
        };
        let (from, to, mut logs) = (*blocks.start(), *blocks.end(), Vec::new());
        let query = LogQuery { address: source.address, from, to, match_id: None };
        match source.chain.logs(query, &mut |log| logs.push(log)) {
            // The node may have dropped the logs of old blocks.
            Ok(()) | Err(ChainError::Refused { .. }) => self.silence.mark_read(&blocks),
            Err(error) => return Err(error.into()),
        }
        // This answer may be from a backend that is behind too, so it can only add.
        let Some(answered) = logs.last().map(|last| from..=last.block) else { return Ok(false) };
        let has_changed =
            self.write(|db| Ok(logs.len() > db.logs_in(&answered)?.len() && db.replace_logs(answered, &logs, rules)?))?;
        self.changes += u64::from(has_changed);
        Ok(has_changed)
    }

    /// Returns false if there may be more to fetch at once.
    fn fetch_notes(&mut self, source: Source) -> Result<bool> {
        let sql = "SELECT hash FROM notes INDEXED BY notes_to_fetch WHERE game = ?1 AND text IS NULL ORDER BY rowid DESC LIMIT ?2";
        let hashes = self.read(|db| db.all(sql, params![db.game.row, ROUND_READS], |row| row.get(0).map(B256::new)))?;
        let before = self.changes;
        for hash in hashes {
            let text = source.chain.view(source.address, &notesCall { noteHash: hash })?;
            if text.is_empty() && hash != KECCAK256_EMPTY {
                // The backend is behind, and a later round will ask again.
                continue;
            }
            let sql = "UPDATE notes SET text = ?3 WHERE game = ?1 AND hash = ?2";
            self.write(|db| db.run(sql, params![db.game.row, hash.as_slice(), text]))?;
            self.changes += 1;
        }
        Ok(self.changes - before < ROUND_READS.into())
    }

    /// Holds matches against the contract's state at the head. Returns whether every changed match has been checked.
    fn check(&mut self, source: Source, head: Head, rules: &mut RulesRunner) -> Result<bool> {
        let (count, indexed) = (source.match_count_at(head.block.number)?, self.read(|db| db.match_count())?);
        if count != indexed {
            return Err(Error::MissingLogs(count.min(indexed) + 1));
        }
        let (changed, swept) = self.read(|db| {
            let changed = "SELECT id FROM unchecked WHERE game = ?1 ORDER BY id DESC LIMIT ?2";
            let unfinished =
                "SELECT id FROM matches INDEXED BY matches_by_deadline WHERE game = ?1 AND deadline >= ?2 AND id > ?3
                UNION SELECT id FROM matches INDEXED BY matches_by_status WHERE game = ?1 AND status = 1 AND id > ?3
                ORDER BY id LIMIT ?4";
            let sweep = params![db.game.row, signed(head.now), signed(self.swept_to), ROUND_SWEEP];
            let id = |row: &rusqlite::Row| unsigned(row, 0);
            Ok((db.all(changed, params![db.game.row, ROUND_READS], id)?, db.all(unfinished, sweep, id)?))
        })?;

        let doubted = self.doubt.map(|(id, _)| id).filter(|id| *id <= count);
        for id in doubted.iter().chain(&changed).chain(swept.iter().filter(|id| !changed.contains(id))) {
            self.check_match(source, *id, head, rules)?;
        }
        self.swept_to = swept.get(ROUND_SWEEP as usize - 1).copied().unwrap_or(0);
        Ok(changed.len() < ROUND_READS as usize)
    }

    fn check_match(&self, source: Source, id: u64, head: Head, rules: &mut RulesRunner) -> Result<()> {
        let theirs = source.match_at(id, head.block.number)?;
        // The contract answers at its block's time, which may not be ours.
        let now = if theirs.expired { u64::MAX } else { 0 };
        self.write(|db| {
            let ours = db.find(id)?.ok_or(Error::MissingLogs(id))?.view(rules, now);
            if !ours.is_ok_and(|ours| ours == theirs) {
                return Err(Error::MissingLogs(id));
            }
            if id > 1 && db.first_place_of(id - 1)?.is_none() {
                return Err(Error::MissingLogs(id - 1));
            }
            db.run("DELETE FROM unchecked WHERE game = ?1 AND id = ?2", [db.game.row, signed(id)])
        })
    }

    /// The next round may bring the missing logs. If not, the match's whole life is read again, ever more rarely.
    fn raise_doubt(&mut self, id: u64) -> Result<Freshness> {
        let was_doubtful = self.doubtful().is_some();
        let rounds = match self.doubt {
            Some((doubted, rounds)) if doubted == id => rounds + 1,
            _ if was_doubtful => 2,
            _ => 1,
        };
        self.doubt = Some((id, rounds));
        if rounds > 1 && rounds.is_power_of_two() {
            self.write(|db| {
                // A match's own offer may be what is missing, or wrong, so begin with the offer before it.
                let sql = "SELECT first_place FROM matches WHERE game = ?1 AND id < ?2 ORDER BY id DESC LIMIT 1";
                db.read_again_from(db.number(sql, [db.game.row, signed(id)])?.map_or(0, block_of))
            })?;
        }
        Ok(self.doubtful().unwrap_or(Freshness::Unconfirmed))
    }

    /// One round's disagreement may be a race with a reorganisation, or one slow backend.
    fn doubtful(&self) -> Option<Freshness> {
        self.doubt.filter(|(_, rounds)| *rounds > 1).map(|(id, _)| Freshness::Doubtful(id))
    }

    fn read<T>(&self, ask: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.index.read(self.game, ask)
    }

    fn write<T>(&self, change: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.index.write(self.game, change)
    }
}

impl Reader<'_> {
    /// The first block that is not settled, with which the next round begins.
    pub(super) fn next_block(&self) -> Result<u64> {
        Ok(self.number("SELECT next_block FROM games WHERE game = ?1", [self.game.row])?.unwrap_or(0))
    }

    fn read_again_from(&self, block: u64) -> Result<()> {
        self.run("UPDATE games SET next_block = min(next_block, ?2) WHERE game = ?1", [self.game.row, signed(block)])
    }
}

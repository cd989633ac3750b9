//! Reading again the blocks that were settled only because the node said nothing of them.
//!
//! No view of the contract shows that a name or a note is missing. So the silence after the last log is read over and
//! over, and once more after a later log has ended it.

use std::ops::{Range, RangeInclusive};

use super::{
    Reader, Result,
    logs::{block_of, first_place_in},
    signed,
};

/// One step is taken in this many rounds.
const ROUNDS_PER_STEP: u64 = 16;
const STEP_BLOCKS: u64 = 5_000;

#[derive(Default)]
pub(super) struct Silence {
    rounds: u64,
    /// What is left of the present pass.
    unread: Range<u64>,
    /// The block after the last settled log, as it was when that pass began.
    next_start: Option<u64>,
}

impl Silence {
    /// Counts a round, and returns the blocks to read again in it.
    pub fn step(&mut self, db: Reader, first_block: u64) -> Result<Option<RangeInclusive<u64>>> {
        let is_due = self.rounds.is_multiple_of(ROUNDS_PER_STEP);
        self.rounds += 1;
        if !is_due {
            return Ok(None);
        }
        let settled_end = db.next_block()?;
        // A reorganisation may have unsettled some.
        self.unread.end = self.unread.end.min(settled_end);
        if self.unread.is_empty() {
            let sql = "SELECT max(place) FROM logs WHERE game = ?1 AND place < ?2";
            let last_log = db.number(sql, [db.game.row, signed(first_place_in(settled_end))])?;
            let start = self.next_start.replace(last_log.map_or(first_block, |place| block_of(place) + 1));
            self.unread = start.unwrap_or(settled_end)..settled_end;
        }
        let (start, end) = (self.unread.start, self.unread.end.min(self.unread.start + STEP_BLOCKS));
        Ok((start < end).then(|| start..=end - 1))
    }

    /// Goes on after the blocks of a step.
    pub fn mark_read(&mut self, blocks: &RangeInclusive<u64>) {
        self.unread.start = blocks.end() + 1;
    }
}

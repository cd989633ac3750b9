//! The replays of active matches, kept in memory so that a late step costs the rules no more than an early one.

use std::collections::HashMap;

use turngrid_domain::{Position, Status};
use turngrid_rules::{Line, Result, RulesRunner};

use super::Reader;
use crate::history::PastMatch;

/// The cache is emptied when its positions would take more memory than this.
const BYTES_KEPT: usize = 32 << 20;

/// A game's row, and a match's id.
type MatchKey = (i64, u64);

/// A kept line is checked against the logs before each use, so nothing has to be undone after a reorganisation.
#[derive(Default)]
pub(super) struct LineCache {
    lines: HashMap<MatchKey, Line>,
    bytes: usize,
}

impl LineCache {
    fn take(&mut self, key: MatchKey) -> Option<Line> {
        let line = self.lines.remove(&key)?;
        self.bytes -= bytes_of(&line);
        Some(line)
    }

    fn keep(&mut self, key: MatchKey, line: Line) {
        // Another thread may have kept a line for this match meanwhile.
        self.take(key);
        let bytes = bytes_of(&line);
        if self.bytes + bytes > BYTES_KEPT {
            *self = Self::default();
        }
        self.bytes += bytes;
        self.lines.insert(key, line);
    }
}

impl Reader<'_> {
    /// The same line as [`PastMatch::replay`] gives for the match `id`. While the match is active, the rules are asked only
    /// about the turns that are new since the last call.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse one of the turns.
    pub fn replay(&self, id: u64, played: &PastMatch, rules: &mut RulesRunner) -> Result<Line> {
        let key = (self.game.row, id);
        let earlier = self.index.lines.lock().take(key);
        let line = played.replay_after(earlier.unwrap_or_else(|| Line::start(rules)), rules)?;
        if played.status == Status::Active {
            self.index.lines.lock().keep(key, line.clone());
        }
        Ok(line)
    }
}

fn bytes_of(line: &Line) -> usize {
    line.positions().iter().map(|position| size_of::<Position>() + position.state().map_or(0, <[u8]>::len)).sum()
}

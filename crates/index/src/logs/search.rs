//! Finding one match's logs without reading the whole chain.

use alloy_sol_types::SolEvent;
use turngrid_bindings::ITurnGame::GameCreated;
use turngrid_chain::{BlockId, Events, LogQuery, Result};
use turngrid_domain::Match;
use turngrid_evm::TimedLog;

use super::FollowedMatch;
use crate::{history::History, reader::GameReader};

/// The blocks in which a match is first looked for. Nearly every node serves this many at once.
const FIRST_WINDOW: u64 = 1000;

/// Each range is up to twice the last, so these reach back for years on a node that sets no limit.
const MOST_RANGES: usize = 16;

impl GameReader<'_> {
    /// Reads a match's logs backwards from `head`, until it meets the offer. It skips the blocks since its last change.
    pub(super) fn search(
        &self,
        state: &Match,
        head: BlockId,
        first_block: &dyn Fn() -> Result<u64>,
    ) -> Result<Option<FollowedMatch>> {
        let id = state.id;
        // Finding the first block can take a search of its own, which a recent match does without.
        let recent = head.number.saturating_sub(FIRST_WINDOW - 1);
        let lowest = |block: u64| if block >= recent { Ok(recent) } else { first_block() };
        let mut to = head.number;
        let mut width = FIRST_WINDOW;
        let mut logs = Vec::new();
        let mut last_change = None;
        loop {
            let from = to.saturating_sub(width - 1).max(lowest(to)?);
            if from > to {
                return Ok(None);
            }
            let (from, earlier) =
                self.chain.last_logs(LogQuery { address: self.address, from, to, events: Events::OfMatches(&[id]) })?;
            let has_offer = earlier.iter().any(|entry| offered_match(entry) == Some(id));
            logs.splice(..0, earlier);
            if has_offer {
                return Ok(FollowedMatch::from_logs(id, logs, head));
            }
            if from == 0 {
                return Ok(None);
            }

            let is_first_range = last_change.is_none();
            let served = to - from + 1;
            let changed = last_change.map_or_else(|| self.last_change(state), Ok)?;
            last_change = Some(changed);
            to = from - 1;
            width = width.saturating_mul(2);
            if logs.first().is_some_and(|oldest| oldest.time <= changed.time) {
                continue;
            }
            // Blocks can share a second, so only an earlier one shows that the change's log has been passed.
            if changed.is_exact && self.chain.block_time(from)?.is_some_and(|time| time < changed.time) {
                return Ok(None);
            }
            if is_first_range && changed.time < u64::MAX {
                let is_recent = to >= recent && !self.is_after(recent, changed.time)?;
                let low = if is_recent { recent } else { first_block()? };
                to = self.last_block_by(changed.time, low, to, served / 2)?;
            }
        }
    }

    /// Reads the logs of several matches together, backwards from the head, until it has met all their offers or has
    /// asked often enough. Nothing is checked, and some may be missing.
    pub fn unchecked_history_of(&self, ids: &[u64]) -> Result<History> {
        let mut to = self.chain.head()?.block.number;
        let mut logs = Vec::new();
        let mut without_offer = ids.to_vec();
        for _ in 0..MOST_RANGES {
            let query = LogQuery { address: self.address, from: 0, to, events: Events::OfMatches(ids) };
            let (from, earlier) = self.chain.last_logs(query)?;
            let offered: Vec<u64> = earlier.iter().filter_map(offered_match).collect();
            without_offer.retain(|id| !offered.contains(id));
            logs.splice(..0, earlier);
            if from == 0 || without_offer.is_empty() {
                break;
            }
            to = from - 1;
        }
        Ok(History::of_logs(&logs))
    }

    /// Finds by bisection a block up to `high`, after which every block is later than `time`. The result is at most
    /// `slack` blocks past the first such block.
    fn last_block_by(&self, time: u64, mut low: u64, mut high: u64, slack: u64) -> Result<u64> {
        while low + slack < high {
            let middle = low.midpoint(high + 1);
            if self.is_after(middle, time)? { high = middle - 1 } else { low = middle }
        }
        Ok(high)
    }

    fn is_after(&self, block: u64, time: u64) -> Result<bool> {
        Ok(self.chain.block_time(block)?.is_some_and(|then| then > time))
    }
}

/// The id of the match that a log offers, if it offers one. No log of a match comes before that one.
fn offered_match(entry: &TimedLog) -> Option<u64> {
    GameCreated::decode_log_data(&entry.log.data).ok().map(|offer| offer.gameId.saturating_to())
}

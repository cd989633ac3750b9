//! The active matches that have been read before, so that a late step takes no more requests than an early one.
//!
//! Only an `AuditedDealer`'s matches are kept. Its players need their logs at every step, and it has records that
//! the logs can be checked against.

mod saved_logs;

use std::collections::HashMap;

use parking_lot::Mutex;
use saved_logs::SavedLogs;
use turngrid_domain::Status;
use turngrid_index::{FollowedMatch, history::PastMatch};
use turngrid_rules::{Line, RulesRunner};

use crate::{Error, Result, contract::GameContract};

/// Twice as many as one account can play at once.
const MATCHES_KEPT: usize = 128;

/// Those that this process has read, by match id.
#[derive(Default)]
pub(crate) struct FollowedMatches(Mutex<HashMap<u64, ReplayedMatch>>);

struct ReplayedMatch {
    followed: FollowedMatch,
    line: Line,
}

impl GameContract {
    /// A match's logs, as [`past_match`](Self::past_match) gives them, and their [replay](PastMatch::replay). In an active
    /// match of an `AuditedDealer`, a later call replays only what is new, and even a later process reads only that.
    ///
    /// # Errors
    ///
    /// Fails if the node lacks some of the logs, or if the rules refuse one of the turns.
    pub fn replayed_match(&self, rules: &mut RulesRunner, id: u64) -> Result<(PastMatch, Line)> {
        let file = SavedLogs::of(self, id)?;
        let in_memory = self.followed.0.lock().remove(&id);
        let (earlier, earlier_line) = match in_memory {
            Some(kept) => (Some(kept.followed), kept.line),
            None => (file.as_ref().and_then(SavedLogs::load), Line::start(rules)),
        };
        let earlier_block = earlier.as_ref().map(|earlier| earlier.block);

        let follow = |earlier| self.reader().follow_match(id, earlier, &|| self.first_block());
        let replayed = match ReplayedMatch::new(id, follow(earlier)?, earlier_line, rules) {
            // What was kept may be false, and must not hold up the match for good.
            Err(_) if earlier_block.is_some() => ReplayedMatch::new(id, follow(None)?, Line::start(rules), rules)?,
            replayed => replayed?,
        };

        let answer = (replayed.followed.played.clone(), replayed.line.clone());
        let is_active = replayed.followed.played.status == Status::Active;
        match file {
            Some(file) if !is_active => file.remove(),
            Some(file) if earlier_block != Some(replayed.followed.block) => file.save(&replayed.followed),
            _ => {}
        }
        if self.is_audited() && is_active {
            self.followed.keep(id, replayed);
        }
        Ok(answer)
    }
}

impl ReplayedMatch {
    /// Fails unless the logs lead to the contract's position.
    fn new(id: u64, followed: FollowedMatch, earlier: Line, rules: &mut RulesRunner) -> Result<Self> {
        let line = followed.played.replay_after(earlier, rules)?;
        if followed.board.is_some_and(|board| board != line.end().board()) {
            return Err(Error::MissingLogs(id));
        }
        Ok(Self { followed, line })
    }
}

impl FollowedMatches {
    fn keep(&self, id: u64, replayed: ReplayedMatch) {
        let mut kept = self.0.lock();
        if kept.len() >= MATCHES_KEPT {
            kept.clear();
        }
        kept.insert(id, replayed);
    }
}

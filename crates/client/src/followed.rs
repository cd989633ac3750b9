//! The active matches that this process has read, so that the next step need not read and replay all of one again.

use std::collections::HashMap;

use parking_lot::Mutex;
use turngrid_domain::Status;
use turngrid_index::{FollowedMatch, history::PastMatch};
use turngrid_rules::{Line, RulesRunner};

use crate::{Result, contract::GameContract};

/// Twice as many as one account can play at once.
const MATCHES_KEPT: usize = 128;

/// By match id. Only an `AuditedDealer` keeps records that such logs can be checked against.
#[derive(Default)]
pub(crate) struct FollowedMatches(Mutex<HashMap<u64, (FollowedMatch, Line)>>);

impl GameContract {
    /// A match's logs, as [`past_match`](Self::past_match) gives them, and their [replay](PastMatch::replay). In an active
    /// match of an `AuditedDealer`, a later call reads and replays only what is new.
    ///
    /// # Errors
    ///
    /// Fails if the node lacks some of the logs, or if the rules refuse one of the turns.
    pub fn replayed_match(&self, rules: &mut RulesRunner, id: u64) -> Result<(PastMatch, Line)> {
        let (earlier, earlier_line) = self.followed.0.lock().get(&id).cloned().unzip();
        let followed = self.reader().follow_match(id, earlier, &|| self.first_block())?;
        let line = followed.played.replay_after(earlier_line.unwrap_or_else(|| Line::start(rules)), rules)?;

        let mut kept = self.followed.0.lock();
        kept.remove(&id);
        if self.is_audited() && followed.played.status == Status::Active {
            if kept.len() >= MATCHES_KEPT {
                kept.clear();
            }
            kept.insert(id, (followed.clone(), line.clone()));
        }
        Ok((followed.played, line))
    }
}

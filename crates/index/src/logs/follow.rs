//! Follows one match of an `AuditedDealer`, whose players need its logs at every step.

use alloy_primitives::aliases::U192;
use turngrid_chain::{BlockId, Error as ChainError, Events, LogQuery};
use turngrid_evm::TimedLog;

use crate::{
    error::Result,
    history::{History, PastMatch},
    reader::GameReader,
};

/// All of one match's logs up to a block.
#[derive(Clone, Debug)]
pub struct FollowedMatch {
    /// What the logs say.
    pub played: PastMatch,
    /// The logs, oldest first.
    pub logs: Vec<TimedLog>,
    /// The last block that was read.
    pub block: BlockId,
    /// The hash of the state that an `AuditedDealer` had after that block, if a node was asked. The logs of earlier
    /// rounds are true only if their replay ends in that state.
    pub board: Option<U192>,
}

impl FollowedMatch {
    /// Folds the logs of the match `id`, unless its offer is not among them. Nothing is checked.
    pub fn from_logs(id: u64, logs: Vec<TimedLog>, block: BlockId) -> Option<Self> {
        let played = History::of_logs(&logs).matches.remove(&id)?;
        Some(Self { played, logs, block, board: None })
    }
}

impl GameReader<'_> {
    /// Like [`past_match`](Self::past_match). Given an earlier answer for a match of an `AuditedDealer`, it reads only the
    /// blocks since, and starts again if the result is not the contract's.
    pub fn follow_match(
        &self,
        id: u64,
        earlier: Option<FollowedMatch>,
        first_block: &dyn Fn() -> Result<u64, ChainError>,
    ) -> Result<FollowedMatch> {
        if let Some(earlier) = earlier.filter(|_| self.is_audited && self.chain.blocks().is_some()) {
            match self.catch_up(id, earlier) {
                Ok(Some(followed)) => return Ok(followed),
                Err(error) if !super::is_lag(&error) => return Err(error),
                _ => {}
            }
        }
        self.read_whole_match(id, first_block)
    }

    fn catch_up(&self, id: u64, earlier: FollowedMatch) -> Result<Option<FollowedMatch>> {
        let FollowedMatch { played, mut logs, block, .. } = earlier;
        let head = self.chain.head()?.block;
        let mut history = History { matches: [(id, played)].into(), ..History::default() };
        if head != block {
            if head.number <= block.number || !self.chain.has_block(block)? {
                return Ok(None);
            }
            let from = block.number + 1;
            let query = LogQuery { address: self.address, from, to: head.number, events: Events::OfMatches(&[id]) };
            self.chain.logs(query, &mut |log| {
                history.apply(&log);
                logs.push(log);
            })?;
        }
        let Some(played) = history.matches.remove(&id) else { return Ok(None) };
        self.checked(id, FollowedMatch { played, logs, block: head, board: None })
    }
}

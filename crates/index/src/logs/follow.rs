//! Follows one match of an `AuditedDealer`, whose players need its logs at every step.

use turngrid_chain::{BlockId, Error as ChainError, Events, LogQuery};

use crate::{
    error::Result,
    history::{History, PastMatch},
    reader::GameReader,
};

/// A match's logs up to a block, checked against the contract.
#[derive(Clone, Debug)]
pub struct FollowedMatch {
    /// What the logs say.
    pub played: PastMatch,
    pub(super) block: BlockId,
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
        let head = self.chain.head()?.block;
        let mut history = History { matches: [(id, earlier.played)].into(), ..History::default() };
        if head != earlier.block {
            if head.number <= earlier.block.number || !self.chain.has_block(earlier.block)? {
                return Ok(None);
            }
            let from = earlier.block.number + 1;
            let query = LogQuery { address: self.address, from, to: head.number, events: Events::OfMatches(&[id]) };
            self.chain.logs(query, &mut |log| history.apply(&log))?;
        }
        let Some(played) = history.matches.remove(&id) else { return Ok(None) };
        Ok(played.has_records_of(id, *self, head)?.then_some(FollowedMatch { played, block: head }))
    }
}

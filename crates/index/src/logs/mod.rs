//! Reads a game's logs straight from a chain. Each answer is checked against the contract, so it is complete or an error.

mod check;
mod follow;
mod history_check;
mod records;
mod search;

pub use follow::FollowedMatch;
use history_check::HistoryCheck;
use turngrid_chain::{BlockId, Error as ChainError, Events, LogQuery};

use crate::{
    error::{Error, Result},
    history::{History, PastMatch},
    reader::GameReader,
};

/// How long to wait before each new attempt, for a node to catch up.
const PAUSES_MS: [u64; 6] = [50, 100, 250, 500, 1000, 2000];

/// Where to begin a history.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// At this block, which is no later than the deployment.
    Deployment(u64),
    /// At this block, leaving out the matches that were offered before it.
    Block(u64),
}

/// A history that can be [brought up to date](GameReader::update), by reading only what is new.
pub struct GrowingHistory {
    /// What has been read.
    pub history: History,
    since: Since,
    check: HistoryCheck,
    last_block: Option<BlockId>,
}

impl GrowingHistory {
    /// A history that has read nothing yet.
    pub fn new(since: Since) -> Self {
        Self { history: History::default(), since, check: HistoryCheck::default(), last_block: None }
    }
}

impl GameReader<'_> {
    /// Reads what has happened. `progress` is given the number of blocks read, and their total.
    pub fn history(&self, since: Since, progress: &mut dyn FnMut(u64, u64)) -> Result<History> {
        let mut growing = GrowingHistory::new(since);
        self.update(&mut growing, progress)?;
        Ok(growing.history)
    }

    /// Brings a history up to the present. It starts again if its last update failed, or its last block was undone.
    pub fn update(&self, growing: &mut GrowingHistory, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
        let (Since::Deployment(first) | Since::Block(first)) = growing.since;
        let mut from = match growing.last_block.take() {
            Some(last) if self.chain.has_block(last)? => last.number + 1,
            _ => {
                *growing = GrowingHistory::new(growing.since);
                growing.history.clocks = self.clocks()?;
                first
            }
        };
        let GrowingHistory { history, check, since, last_block } = growing;
        let mut reached = None;
        let mut read_and_check = || {
            let head = self.chain.head()?;
            let to = reached.insert(head.block).number;
            self.chain.logs(LogQuery { address: self.address, from, to, events: Events::All }, &mut |log| {
                progress(log.block.saturating_sub(first), to.saturating_sub(first));
                check.reopen(&log.log);
                history.apply(&log);
                from = log.block + 1;
            })?;
            history.now = head.now;
            let first_id = match since {
                Since::Deployment(_) => 1,
                Since::Block(_) => history.matches.keys().next().copied().unwrap_or(u64::MAX),
            };
            // The minimal listing has no state to ask, and a gateway has checked its logs itself.
            if history.clocks.is_none() || self.chain.blocks().is_none() {
                return Ok(true);
            }
            check.check_more(self.at(to), history, first_id)
        };
        while !despite_lag(&mut read_and_check)? {}
        *last_block = reached;
        Ok(())
    }

    /// One match, from its offer to its last change. What was said after its end may be missing. A long match takes
    /// more requests, and one that is not recent takes a search of the block headers too.
    pub fn past_match(&self, id: u64, first_block: &dyn Fn() -> Result<u64, ChainError>) -> Result<PastMatch> {
        Ok(self.read_whole_match(id, first_block)?.played)
    }

    fn read_whole_match(&self, id: u64, first_block: &dyn Fn() -> Result<u64, ChainError>) -> Result<FollowedMatch> {
        despite_lag(|| {
            let state = self.read_bare_match(id)?;
            let block = self.chain.head()?.block;
            let found = self.search(&state, block, first_block)?.filter(|found| found.played.covers(&state));
            self.checked(id, found.ok_or(Error::MissingLogs(id))?)?.ok_or(Error::MissingLogs(id))
        })
    }

    /// The match, unless some of its logs are missing. A move that was made since the match was first read could make up
    /// for one whose log is missing, so the logs are compared with the state after the block that they end with.
    fn checked(&self, id: u64, mut found: FollowedMatch) -> Result<Option<FollowedMatch>> {
        let played = &found.played;
        let is_complete = match (self.is_audited, self.chain.blocks()) {
            (true, Some(_)) => {
                found.board = played.board_if_recorded(id, *self, found.block)?;
                found.board.is_some()
            }
            (false, Some(_)) => {
                let contract = self.at(found.block.number);
                played.has_progress_of(id, contract)? && played.has_links_of(id, contract)?
            }
            // A gateway has checked its logs itself, but a card is read only from messages that the contract has too.
            (true, None) => played.has_deck_record_of(id, *self)?,
            (false, None) => true,
        };
        Ok(is_complete.then_some(found))
    }
}

/// Tries again for a few seconds while the node is behind.
fn despite_lag<T>(attempt: impl FnMut() -> Result<T>) -> Result<T> {
    turngrid_chain::retry::with_pauses(&PAUSES_MS, is_lag, attempt)
}

/// Whether the node lacks logs, or the block that it was asked about.
fn is_lag(error: &Error) -> bool {
    match error {
        Error::MissingLogs(_) => true,
        Error::Chain(ChainError::Refused { request, .. }) => request == "eth_call",
        Error::Chain(_) => false,
    }
}

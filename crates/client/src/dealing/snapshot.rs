//! A dealt match at one moment. Parts from two moments could make a link look due when it is not.

use turngrid_domain::{Match, dealing::DealState};
use turngrid_index::history::PastMatch;
use turngrid_rules::{Line, RulesRunner};

use super::safety::{ChainTimes, SafeWait, until_last_stretch};
use crate::{Error, Result, chain::BlockId, contract::GameContract};

pub(super) struct MatchSnapshot {
    pub state: Match,
    pub deal: DealState,
    /// What the player who is due must wait for before it sends a secret.
    pub wait: Option<SafeWait>,
    /// The match's logs, if it was read from those.
    pub logged: Option<PastMatch>,
    /// The replay of those logs.
    pub line: Option<Line>,
}

/// Where a snapshot may come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// The contract's state, if that shows that the last step is safe, and otherwise the logs.
    StateOrLogs,
    /// The logs, which tell the opponent's steps from the player's own, and in which each link can be checked.
    Logs,
}

impl MatchSnapshot {
    pub fn read(contract: &GameContract, rules: &mut RulesRunner, id: u64, evidence: Evidence) -> Result<Self> {
        // This is read first, so that it cannot be of a later chain than the steps that it vouches for.
        let safe = contract.chain.safe_time()?;
        let head = contract.chain.head()?;
        let times = ChainTimes { safe, now: head.now };
        if evidence == Evidence::StateOrLogs
            && let Some(snapshot) = Self::from_state(contract, head.block, id, times)?
        {
            return Ok(snapshot);
        }
        let clocks = contract.game_clocks()?;
        let (logged, line) = contract.replayed_match(rules, id)?;
        let state = logged.state(id, line.end(), rules, clocks, head.now)?;
        let deal = logged.deal_state(rules, line.end())?;
        let wait = SafeWait::before(deal.phase(), &logged, |_| Ok(line.clone()), &state, rules, clocks, times)?;
        Ok(Self { state, deal, wait, logged: Some(logged), line: Some(line) })
    }

    /// Fails if the step that is due must wait.
    pub fn require_safe(&self) -> Result<()> {
        self.wait.map_or(Ok(()), |_| Err(Error::NotYetSafe(self.state.id)))
    }

    /// The match as the contract has it after a block, if there is nothing to wait for, whoever acted last.
    fn from_state(contract: &GameContract, block: BlockId, id: u64, times: ChainTimes) -> Result<Option<Self>> {
        let Some((state, deal)) = contract.reader().dealt_match_after(id, block)? else { return Ok(None) };
        let clocks = contract.game_clocks()?;
        let last_step = state.deadline.unwrap_or(0).saturating_sub(clocks.turn);
        if last_step > times.safe && until_last_stretch(&state, clocks, times.now) > 0 {
            return Ok(None);
        }
        Ok(Some(Self { state, deal, wait: None, logged: None, line: None }))
    }
}

//! A game's past, read from its logs.

use turngrid_bindings::TurnGrid;
use turngrid_evm::TimedLog;

use crate::{
    Error, Game, Result, Rules,
    chain::LogQuery,
    history::{History, PastMatch, Source},
    metrics::Metrics,
};

impl Game {
    /// The block from which to read its logs.
    pub fn first_block(&self) -> Result<u64> {
        if let Some(known) = self.first_block.get() {
            return Ok(*known);
        }
        let first = match self.recorded_start {
            Some(start) if self.chain.has_block(start)? => start.number,
            _ => self.chain.first_block_of(self.address)?,
        };
        Ok(*self.first_block.get_or_init(|| first))
    }

    /// Where its logs are.
    pub fn source(&self) -> Source<'_> {
        Source { chain: &*self.chain, address: self.address }
    }

    /// What happened from a block on, or since the deployment. `progress` is told the blocks read and their total.
    pub fn history(&self, from: Option<u64>, progress: &mut dyn FnMut(u64, u64)) -> Result<History> {
        Ok(History::read(self.source(), from.map_or_else(|| self.first_block(), Ok)?, progress)?)
    }

    /// One match, as its logs tell it.
    pub fn past_match(&self, id: u64) -> Result<PastMatch> {
        let mut history = History::default();
        self.logs_of(id)?.iter().for_each(|log| history.apply(log));
        history.matches.remove(&id).ok_or(Error::MissingLogs(id))
    }

    /// Measures a history. The minimal listing is given TurnGrid's rules.
    pub fn metrics(&self, history: &History) -> Result<Metrics> {
        let mut rules =
            if self.is_minimal_listing() { Rules::new(TurnGrid::ARTIFACT.runtime_code.into())? } else { self.rules()? };
        Ok(Metrics::compute(history, &mut rules)?)
    }

    /// The events of one match, oldest first.
    pub fn logs_of(&self, id: u64) -> Result<Vec<TimedLog>> {
        let (from, to) = (self.first_block()?, self.chain.head()?.block.number);
        let mut logs = Vec::new();
        self.chain.logs(LogQuery { address: self.address, from, to, match_id: Some(id) }, &mut |log| logs.push(log))?;
        Ok(logs)
    }
}

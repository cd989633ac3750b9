use std::time::{Duration, Instant};

use alloy_primitives::U256;
use turngrid_bindings::{ITurnGame::*, limits::PAGE_LIMIT};

use super::{Agent, Kind, Policy, Report};
use crate::{Result, chain::Call};

/// More than any claim needs.
const CLAIM_GAS: u64 = 100_000;

impl Agent<'_> {
    /// One step: moves, claims, conclusions, and then new matches. It reads a bounded number of pages.
    pub fn tick(&mut self, policy: &Policy) -> Report {
        let result = self.step(policy);
        self.report.note(None, result);
        std::mem::take(&mut self.report)
    }

    fn step(&mut self, policy: &Policy) -> Result<()> {
        let account = self.address;
        let mut live = self.game.read(getMatchesForCall { account })?;
        self.make_moves(live.clone())?;
        for view in live.iter().filter(|view| view.status == Status::Active) {
            let claimed = self.claim_if_due(view);
            self.report.note(Some(view.matchId), claimed);
        }
        if !self.report.actions.is_empty() {
            live = self.game.read(getMatchesForCall { account })?;
        }

        let history =
            self.game.read(getHistoryForCall { account, cursor: U256::ZERO, limit: U256::from(PAGE_LIMIT) })?.page;
        let concluded = |view: &MatchView| if view.playerA == account { view.concludedA } else { view.concludedB };
        // Oldest first, because the contract keeps the hypothesis of the newest.
        for view in history.iter().rev().filter(|view| view.status == Status::Settled && !concluded(view)) {
            let result = self.conclude(view);
            self.report.note(Some(view.matchId), result);
        }
        self.find_matches(policy, &live, &history)
    }

    fn make_moves(&mut self, mut due: Vec<MatchView>) -> Result<()> {
        loop {
            due.retain(|view| view.currentTurn == self.address && !view.legalMoves.is_empty());
            if due.is_empty() {
                return Ok(());
            }
            due.sort_by_key(|view| (view.deadline, view.matchId));
            let (now, started) = (self.game.chain.head()?.now, Instant::now());
            let (mut views, mut moves, mut extra_turns) = (Vec::new(), Vec::new(), Vec::new());
            for (view, waiting) in due.iter().zip((1..=due.len() as u32).rev()) {
                let until_deadline = Duration::from_secs(view.deadline.saturating_to::<u64>().saturating_sub(now));
                let time_left = until_deadline.saturating_sub(started.elapsed());
                // An equal share for each match that is waiting, and one more for sending.
                let decided = self.decide(view, time_left, time_left / (waiting + 1));
                if let Some(decided) = self.report.note(Some(view.matchId), decided) {
                    views.push(view);
                    moves.push(decided);
                }
            }
            for ((view, decided), written) in views.iter().zip(&moves).zip(self.game.write_all(&self.key, &moves)) {
                let moved = written.and_then(|written| self.moved(view, decided, written));
                if self.report.note(Some(view.matchId), moved) == Some(true) {
                    extra_turns.push(view.matchId);
                }
            }
            due = extra_turns.into_iter().map(|id| self.game.read(getMatchCall { id })).collect::<Result<_>>()?;
        }
    }

    /// It settles its own lost clocks too, which would otherwise hold a place in its quota for ever.
    fn claim_if_due(&mut self, view: &MatchView) -> Result<()> {
        let mut claim = Call::new(self.game.address, &claimTimeoutCall { id: view.matchId });
        if !view.expired {
            if view.currentTurn == self.address || !self.game.chain.may_have_passed(view.deadline.saturating_to())? {
                return Ok(());
            }
            // This node would simulate the claim at its last block's time, and refuse it.
            claim.gas = Some(CLAIM_GAS);
        }
        self.game.chain.send(&self.key, &claim)?;
        self.report.did(Kind::ClaimTimeout, view.matchId, None);
        Ok(())
    }
}

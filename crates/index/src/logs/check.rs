//! Whether a match's logs add up to the contract's own state. A node that is behind leaves logs out without an error,
//! so every reader of logs checks them here.

use turngrid_chain::Result;
use turngrid_domain::{Match, Reason, Status};

use crate::{history::PastMatch, reader::GameReader};

impl PastMatch {
    /// Whether it has the players and every move of `state`, and has got at least as far.
    pub fn covers(&self, state: &Match) -> bool {
        let has_players = state.player_b.is_none() || self.players == state.players();
        has_players
            && self.is_consistent()
            && self.moves.len() >= state.total_turns.into()
            && self.status as u8 >= state.status as u8
    }

    /// Whether a match of an `AuditedDealer` is settled with a round whose hands are not in these logs, although they
    /// should have been revealed. Nothing in a [`Match`] shows that such logs are missing.
    pub fn may_lack_closing_hands(&self) -> bool {
        self.status == Status::Settled
            && !matches!(self.reason, Reason::Timeout | Reason::Cheating)
            && self.has_unaudited_steps()
            && self.deal_log().is_some_and(|log| !log.has_closing_hands())
    }

    /// Whether it is exactly `state`, in everything that can be compared without the rules.
    pub(crate) fn agrees_with(&self, state: &Match) -> bool {
        self.is_consistent()
            && self.players == state.players()
            && self.creator == state.creator
            && self.status == state.status
            && self.moves.len() == usize::from(state.total_turns)
            && self.winner == state.winner
            && self.reason == state.reason
            && self.concluded == state.concluded
            && self.rematch_of == state.rematch_of
            && self.rematch_id == state.rematch_id
    }

    /// Whether the contract has as many moves and the same reason. This works even where an earlier release's rules
    /// make every other read of the match fail.
    pub(crate) fn has_progress_of(&self, id: u64, contract: GameReader) -> Result<bool> {
        let progress = contract.progress(id)?;
        Ok(progress.is_some_and(|it| usize::from(it.total_turns) == self.moves.len() && it.reason == self.reason as u8))
    }

    /// Whether the dealer holds the links that the logs end with. A missing commit or show changes no count of moves.
    pub(crate) fn has_links_of(&self, id: u64, contract: GameReader) -> Result<bool> {
        let Some(logged) = self.deal_log().map(|log| log.final_state()) else { return Ok(true) };
        let held = contract.deal_state(id, None)?;
        Ok(logged.roll_links == held.roll_links && logged.hand_links == held.hand_links)
    }
}

//! When a player may safely reveal a secret, and which moves need no choice. The gateway itself learns a secret only
//! from the logs.

use turngrid_bindings::IDealer::Phase;
use turngrid_client::{
    dealing::{ChainTimes, SafeWait},
    history::PastMatch,
};
use turngrid_domain::Match;
use turngrid_index::store::IndexedMatch;

use super::snapshot::GameSnapshot;
use crate::error::ApiError;

impl GameSnapshot<'_> {
    /// The wait for a safe block that must end before the player to act sends its step, if there is one.
    pub fn safe_wait(&mut self, played: &PastMatch, state: &Match, phase: Phase) -> Result<Option<SafeWait>, ApiError> {
        let times = ChainTimes { safe: self.status.safe_time, now: self.now };
        SafeWait::before(
            phase,
            played,
            |rules| self.db.replay(state.id, played, rules),
            state,
            &mut self.rules,
            self.clocks,
            times,
        )
        .map_err(|error| ApiError::rules_failed(state.id, error))
    }

    /// Whether the move that is due is one that a page sends without asking. Any move declines the opponent's offer of
    /// a draw, so the player is asked even about a forced move while an offer stands.
    pub fn is_move_automatic(&mut self, found: &IndexedMatch, state: &Match) -> bool {
        let offerer = found.draw_offered_by(&mut self.rules, self.now).ok().flatten();
        let is_draw_offered = offerer.is_some() && offerer != state.due_player();
        state.awaits_move() && self.rules.is_forced(&state.position) && !is_draw_offered
    }
}

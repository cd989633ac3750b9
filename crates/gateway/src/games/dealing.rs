//! When a player of a dealt game may give up a secret. The gateway knows none until it is in a log.

use turngrid_bindings::{IDealer::Phase, ITurnGame::MatchView};
use turngrid_client::{dealing::may_reveal, history::PastMatch, opponent_of, seat_of};

use super::snapshot::Snapshot;

impl Snapshot<'_> {
    /// Whether the player who is due can take its step.
    pub fn is_safe_to_act(&self, played: &PastMatch, view: &MatchView, phase: Phase) -> bool {
        let last_step = played.last_step_of(seat_of(view, opponent_of(view, view.currentTurn)));
        matches!(phase, Phase::Move | Phase::Commit | Phase::Seal)
            || may_reveal(view, last_step, self.state.safe_time, self.now, self.clocks)
    }
}

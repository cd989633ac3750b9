//! When a player of a dealt game may give up a secret. The gateway knows none until it is in a log.

use turngrid_bindings::{
    Clocks,
    IDealer::{Committed, HandRevealed, Phase, Revealed, Sealed},
    ITurnGame::{MatchView, MovePlayed},
    sol_types::SolEvent,
};
use turngrid_client::opponent_of;

use super::snapshot::Snapshot;
use crate::error::ApiError;

/// With less than this on its clock, a player waits for no block to be safe.
pub(super) fn last_stretch(clocks: Clocks) -> u64 {
    clocks.turn / 4
}

impl Snapshot<'_> {
    /// Whether the player who is due can take its step. An opponent who saw a link, and then had its own last step
    /// undone, could choose again knowing what follows.
    pub fn is_safe_to_act(&self, view: &MatchView, phase: Phase) -> Result<bool, ApiError> {
        let is_hurried = view.deadline.saturating_to::<u64>().saturating_sub(self.now) < last_stretch(self.clocks);
        if is_hurried || matches!(phase, Phase::Move | Phase::Commit | Phase::Seal) {
            return Ok(true);
        }
        let steps = [
            Committed::SIGNATURE_HASH,
            Revealed::SIGNATURE_HASH,
            Sealed::SIGNATURE_HASH,
            HandRevealed::SIGNATURE_HASH,
            MovePlayed::SIGNATURE_HASH,
        ];
        let opponent = opponent_of(view, view.currentTurn).into_word();
        let mut unsafe_logs =
            self.db.logs_of(view.matchId.to())?.into_iter().filter(|entry| entry.time > self.state.safe_time);
        Ok(!unsafe_logs.any(
            |entry| matches!(entry.log.topics(), [kind, _, player, ..] if steps.contains(kind) && *player == opponent),
        ))
    }
}

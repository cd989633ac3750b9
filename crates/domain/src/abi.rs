//! Converts the contracts' `MatchView` to a [`Match`].

use alloy_primitives::{Address, U256};
use turngrid_bindings::ITurnGame::{MatchView, Seat, Status};

use crate::matches::{Match, WaitingFor};

/// The deadline that a dealer reports during an audit.
const NO_DEADLINE: U256 = U256::from_limbs([u64::MAX, 0, 0, 0]);

impl Match {
    /// A match from any release's `getMatch`, or from one of its lists.
    ///
    /// A dealer shows that a move is due, and not a secret, only by listing legal moves. A view of a dealt game that
    /// lists none is therefore waiting for a [secret](WaitingFor::Secret), until its phase is known.
    pub fn from_abi(view: &MatchView, is_dealt: bool) -> Self {
        let account = |address: Address| Some(address).filter(|address| !address.is_zero());
        let number = |value: U256| Some(value.saturating_to::<u64>()).filter(|value| *value != 0);
        let seat = if view.currentTurn == view.playerA { Seat::A } else { Seat::B };
        let waiting_for = match view.status {
            Status::Open if !view.expired => WaitingFor::Acceptance,
            Status::Active if view.expired => WaitingFor::TimeoutClaim(seat),
            Status::Active if view.deadline == NO_DEADLINE => WaitingFor::Audit,
            Status::Active if is_dealt && view.legalMoves.is_empty() => WaitingFor::Secret(seat),
            Status::Active => WaitingFor::Move(seat),
            _ => WaitingFor::Nothing,
        };
        Self {
            id: view.matchId.saturating_to(),
            player_a: view.playerA,
            player_b: account(view.playerB),
            creator: view.creator,
            status: view.status,
            waiting_for,
            deadline: number(view.deadline).filter(|_| view.deadline != NO_DEADLINE),
            position: view.board.into(),
            total_turns: view.totalTurns,
            winner: account(view.winner),
            reason: view.reason,
            concluded: [view.concludedA, view.concludedB],
            rematch_of: number(view.rematchOf),
            rematch_id: number(view.rematchId),
        }
    }
}

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::Status;

use crate::matches::{Match, WaitingFor};

/// What an account must do next in a match. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NextStep {
    /// It must move or send a secret while its clock runs, or continue an audit.
    Move,
    /// A player has run out of time, and the match stays active until somebody claims the timeout.
    Claim,
    /// The offer is to this account, or to anyone.
    Accept,
    /// The match is settled, and the account has not published its reflection.
    Reflect,
    /// The opponent must move, or accept.
    Wait,
    /// The match is over for this account, or is between others.
    Nothing,
}

impl NextStep {
    /// What `account` must do next in a match.
    pub fn of(state: &Match, account: Address) -> Self {
        let is_player = state.has_player(account);
        let seat = state.seat_of(account);
        match state.waiting_for {
            WaitingFor::Acceptance if state.creator == account => Self::Wait,
            WaitingFor::Acceptance if is_player || state.player_b.is_none() => Self::Accept,
            _ if !is_player => Self::Nothing,
            WaitingFor::TimeoutClaim(_) => Self::Claim,
            WaitingFor::Audit => Self::Move,
            WaitingFor::Move(due) | WaitingFor::Secret(due) if due == seat => Self::Move,
            WaitingFor::Move(_) | WaitingFor::Secret(_) => Self::Wait,
            _ if state.status == Status::Settled && !state.concluded[seat as usize] => Self::Reflect,
            _ => Self::Nothing,
        }
    }
}

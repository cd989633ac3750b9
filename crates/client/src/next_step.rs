use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::{MatchView, Status};

/// What an account must do next in a match. The order is that of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NextStep {
    /// It is its turn, and its clock runs.
    Move,
    /// The clock has run out, on either player, and the match stays live until somebody says so.
    Claim,
    /// The offer is to it, or to anyone.
    Accept,
    /// The match is settled, and it has not used its reflection.
    Reflect,
    /// It is for the other to move, or to accept.
    Wait,
    /// The match is over for it, or is not its own.
    Nothing,
}

impl NextStep {
    /// That of `account` in a match. It needs neither the view's cells nor its legal moves.
    pub fn of(view: &MatchView, account: Address) -> Self {
        let (is_a, is_b) = (view.playerA == account, view.playerB == account);
        let has_concluded = if is_a { view.concludedA } else { view.concludedB };
        match view.status {
            Status::Open if view.expired => Self::Nothing,
            Status::Open if view.creator == account => Self::Wait,
            Status::Open if is_a || is_b || view.playerB.is_zero() => Self::Accept,
            _ if !is_a && !is_b => Self::Nothing,
            Status::Active if view.expired => Self::Claim,
            Status::Active if view.currentTurn == account => Self::Move,
            Status::Active => Self::Wait,
            Status::Settled if !has_concluded => Self::Reflect,
            _ => Self::Nothing,
        }
    }
}

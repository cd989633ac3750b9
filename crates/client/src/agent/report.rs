use alloy_primitives::U256;
use serde::Serialize;
use turngrid_bindings::ITurnGame::ITurnGameErrors as Refusal;

use crate::{Error, Result};

/// A kind of action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Made a move.
    Move,
    /// Settled a match whose clock had run out.
    ClaimTimeout,
    /// Reflected on a match.
    Conclude,
    /// Accepted a challenge or a rematch.
    Accept,
    /// Turned down an opponent whom it has played enough.
    Decline,
    /// Took an offer from the lobby.
    Join,
    /// Put an offer in the lobby.
    Offer,
    /// Took its own offer out of the lobby, to make room.
    Withdraw,
    /// Asked for a rematch.
    Rematch,
}

/// Something that an agent did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Action {
    /// What it did.
    pub kind: Kind,
    /// In which match. For a rematch, the new one.
    pub match_id: u64,
    /// The move, if it was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#move: Option<u8>,
}

/// Something that went wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The match, if it concerns one.
    pub match_id: Option<u64>,
    /// The cause.
    pub message: String,
}

/// What an agent did, and what it could not.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// Its actions, in order.
    pub actions: Vec<Action>,
    /// What it worked around: a failed engine, or a race that it lost.
    pub warnings: Vec<Problem>,
    /// What it could not do. The next tick tries again.
    pub errors: Vec<Problem>,
}

impl Report {
    pub(super) fn did(&mut self, kind: Kind, id: U256, chosen: Option<u8>) -> U256 {
        self.actions.push(Action { kind, match_id: id.saturating_to(), r#move: chosen });
        id
    }

    pub(super) fn warn(&mut self, id: Option<U256>, message: String) {
        self.warnings.push(Problem { match_id: id.map(|id| id.saturating_to()), message });
    }

    /// Keeps one match's failure from stopping the others.
    pub(super) fn note<T>(&mut self, id: Option<U256>, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(error) if is_lost_race(&error) => self.warn(id, format!("another call got there first: {error}")),
            Err(error) => {
                self.errors.push(Problem { match_id: id.map(|id| id.saturating_to()), message: error.to_string() })
            }
        }
        None
    }
}

fn is_lost_race(error: &Error) -> bool {
    use Refusal::*;
    matches!(
        error.game_error(),
        Some(
            WrongStatus(_)
                | WrongTurn(_)
                | AlreadyConcluded(_)
                | RematchStarted(_)
                | OwnOffer(_)
                | DeadlineNotPassed(_)
        )
    )
}

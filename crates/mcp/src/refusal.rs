//! Why a tool did nothing, and what to do instead.

use turngrid_bindings::ITurnGame::ITurnGameErrors;
use turngrid_client::{Error, chain};
use turngrid_rules::{Misread, with_ranges};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("There is no such game here. The games are: {}.", .0.join(", "))]
    UnknownGame(Vec<String>),
    #[error("That is not a legal move. The legal moves are: {}.", with_ranges(.0).join(", "))]
    IllegalMove(Vec<String>),
    #[error("No move was made, because your text {0}.")]
    Misread(Misread),
    #[error("The match is at turn {0}. Call get_match to see it, and then decide again.")]
    OtherTurn(u16),
    #[error(
        "The chain has changed, and this turn has another position than you saw. Call get_match, and decide again."
    )]
    OtherPosition,
    #[error("You cannot move in this match now: {0}. Call wait_for_turn or get_match.")]
    NoMoveDue(String),
    #[error("A match_id needs its game.")]
    MatchWithoutGame,
    #[error("The chain has not answered in time. Call this tool again, and tell your operator if that does not help.")]
    SlowChain,
    #[error("Nothing was sent, because an earlier call is still on its way to the chain. Call wait_for_turn.")]
    EarlierCallUnfinished,
    #[error("{0}. {advice}", advice = advice(.0))]
    Client(#[from] Error),
    #[error("{0}. If this keeps happening, tell your operator.")]
    Dealing(#[from] turngrid_agent::Error),
}

impl From<chain::Error> for Refusal {
    fn from(error: chain::Error) -> Self {
        Self::Client(error.into())
    }
}

impl From<turngrid_rules::Error> for Refusal {
    fn from(error: turngrid_rules::Error) -> Self {
        Self::Client(error.into())
    }
}

impl From<Misread> for Refusal {
    fn from(misread: Misread) -> Self {
        match misread {
            Misread::Rules(error) => error.into(),
            Misread::Illegal { after: 0, legal, .. } => Self::IllegalMove(legal),
            other => Self::Misread(other),
        }
    }
}

fn advice(error: &Error) -> &'static str {
    use ITurnGameErrors::*;
    match error.game_error() {
        Some(UnknownMatch(_) | NotAPlayer(_) | NotInvited(_)) => {
            "Call my_matches or lobby for the ids that you can use."
        }
        Some(NotYourTurn(_) | OwnOffer(_) | ChallengePending(_) | DeadlineNotPassed(_)) => "Call wait_for_turn.",
        Some(AlreadyConcluded(_)) => "You have reflected on it already. You can call rematch.",
        Some(NotSettled(_)) => "Play the match to its end first.",
        Some(TooManyMatches(_)) => "Finish a match or cancel an offer first.",
        Some(SelfPlay(_)) => "Name another opponent, or none.",
        Some(_) => "Call get_match to see how the match stands.",
        None if matches!(
            error,
            Error::NotYetSafe(_) | Error::OtherMoveSent(_) | Error::NoMoveDue(_) | Error::AlreadyEnding(_)
        ) =>
        {
            "Call wait_for_turn."
        }
        None if error.is_outdated() => "Call get_match to see how the match stands.",
        None if error.is_unsettled() => "Do not repeat the call before my_matches or get_match shows its result.",
        None if matches!(error, Error::NoteTooLong(_) | Error::SecretInNote(_)) => {
            "Nothing was sent: write another text."
        }
        None if matches!(
            error,
            Error::NotAnAddress | Error::WrongChecksum | Error::NoSuchName { .. } | Error::SharedName(_)
        ) =>
        {
            "Name the opponent again."
        }
        None => "If this keeps happening, tell your operator.",
    }
}

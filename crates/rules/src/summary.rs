use turngrid_bindings::ITurnGame::{MatchView, Reason, Status};

/// Where a match stands, in a few words. A is X, and B is O:
/// [`RulesRunner::summary`](crate::RulesRunner::summary) knows better.
pub fn summary(game: &MatchView) -> String {
    summary_with(game, ["X", "O"])
}

pub(crate) fn summary_with(game: &MatchView, [a, b]: [&str; 2]) -> String {
    let mark = |player| if player == game.playerA { a } else { b };
    let (mover, winner, turns) = (mark(game.currentTurn), mark(game.winner), game.totalTurns);
    match (game.status, game.reason) {
        (Status::Open, _) if game.expired => "The offer has expired".into(),
        (Status::Open, _) => "Waiting to be accepted".into(),
        (Status::Active, _) if game.expired => format!("{mover} is out of time"),
        (Status::Active, _) => format!("{mover} to move"),
        (_, Reason::Win) => format!("{winner} won in {turns} moves"),
        (_, Reason::Resignation) => format!("{winner} won by resignation"),
        (_, Reason::Timeout) => format!("{winner} won on time"),
        (_, Reason::Draw) => format!("Drawn in {turns} moves"),
        _ => "Cancelled".into(),
    }
}

use turngrid_domain::{Match, Reason, Seat, Status, WaitingFor};

/// Where a match stands, in a few words. A is called X and B is called O:
/// [`RulesRunner::summary`](crate::RulesRunner::summary) uses the game's own names.
pub fn summary(state: &Match) -> String {
    summary_with(state, ["X", "O"])
}

/// Where a match stands, in a few words, with these names for A and B.
pub fn summary_with(state: &Match, seat_names: [&str; 2]) -> String {
    let name = |seat: Seat| seat_names[seat as usize];
    let winner = name(state.seat_of(state.winner.unwrap_or_default()));
    let moves = if state.total_turns == 1 { "1 move".into() } else { format!("{} moves", state.total_turns) };
    match (state.waiting_for, state.reason) {
        (WaitingFor::Acceptance, _) => "Waiting to be accepted".into(),
        (WaitingFor::TimeoutClaim(seat), _) => format!("{} is out of time", name(seat)),
        (WaitingFor::Move(seat) | WaitingFor::Secret(seat), _) => format!("{} to move", name(seat)),
        (WaitingFor::Audit, _) => "The hands are being audited".into(),
        _ if state.status == Status::Open => "The offer has expired".into(),
        (_, Reason::Win) => format!("{winner} won in {moves}"),
        (_, Reason::Resignation) => format!("{winner} won by resignation"),
        (_, Reason::Timeout) => format!("{winner} won on time"),
        (_, Reason::Cheating) => format!("{winner} won, because the opponent cheated"),
        (_, Reason::Draw) => format!("Drawn in {moves}"),
        _ => "Cancelled".into(),
    }
}

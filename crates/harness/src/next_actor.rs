//! Who acts next in a position, and how messages say so.

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Move, Position, RulesRunner, Step};

/// Who acts next in an unfinished position: a player, chance, or both players by showing their hands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NextActor {
    Seat(Seat),
    Roll,
    Card,
    Show,
}

impl NextActor {
    /// Returns `None` if a call to the rules fails.
    pub fn at(rules: &mut RulesRunner, position: &Position) -> Option<Self> {
        match rules.step(position).ok()? {
            Step::Roll => Some(Self::Roll),
            Step::Deal | Step::Flip => Some(Self::Card),
            Step::Show => Some(Self::Show),
            _ => rules.seat(position).ok().map(Self::Seat),
        }
    }
}

/// Describes who is to move or who has won, as in "White is to move".
pub(crate) fn describe_state(rules: &RulesRunner, outcome: Outcome, due: Option<NextActor>) -> String {
    match (outcome, due) {
        (Outcome::AWins, _) => format!("{} has won", rules.seat_name(Seat::A)),
        (Outcome::BWins, _) => format!("{} has won", rules.seat_name(Seat::B)),
        (Outcome::Draw, _) => "the match is drawn".into(),
        (_, Some(NextActor::Roll)) => "a roll is due".into(),
        (_, Some(NextActor::Card)) => "a card is due".into(),
        (_, Some(NextActor::Show)) => "the hands are to be shown".into(),
        (_, Some(NextActor::Seat(seat))) => format!("{} is to move", rules.seat_name(seat)),
        (_, None) => "the match goes on".into(),
    }
}

/// Names a position in a message. A state is too long to print.
pub(crate) fn describe_position(position: &Position) -> String {
    match position.state() {
        Some(state) => format!("a state of {} bytes", state.len()),
        None => format!("position {position}"),
    }
}

/// The names of the first few of some moves, as in `"1", "2", "3" and 3 more`.
pub(crate) fn describe_moves(rules: &mut RulesRunner, position: &Position, moves: &[Move]) -> String {
    let names: Vec<String> =
        moves.iter().take(3).map(|chosen| format!("{:?}", rules.move_name(position, *chosen))).collect();
    match moves.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

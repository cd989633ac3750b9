//! What the end of a match means for each seat.

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Position, RulesRunner};

/// The seat that has won, or `None` for a draw or an unfinished match.
pub fn winner(outcome: Outcome) -> Option<Seat> {
    match outcome {
        Outcome::AWins => Some(Seat::A),
        Outcome::BWins => Some(Seat::B),
        _ => None,
    }
}

/// The result from A's side: 1 for a win, -1 for a loss, and otherwise 0.
pub fn value_for_a(outcome: Outcome) -> f64 {
    match outcome {
        Outcome::AWins => 1.0,
        Outcome::BWins => -1.0,
        _ => 0.0,
    }
}

/// What turns a value from A's side into one from this seat's side.
pub fn sign(seat: Seat) -> f64 {
    if seat == Seat::A { 1.0 } else { -1.0 }
}

/// The rules' evaluation of an unfinished position, from A's side.
pub fn evaluation(rules: &mut RulesRunner, position: &Position) -> f64 {
    let lead = rules.evaluate(position);
    f64::from(lead.unsigned_abs()) * if lead.is_negative() { -1.0 } else { 1.0 }
}

/// A position and the outcome that came with it.
pub type Reached = (Position, Outcome);

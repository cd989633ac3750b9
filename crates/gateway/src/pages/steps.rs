//! What a replay steps through.

use turngrid_client::history::PastMatch;
use turngrid_rules::{Line, Mover};

use super::look::Look;
use crate::{error::ApiError, games::Snapshot};

/// A move, a roll or a show.
pub(super) struct Step {
    /// The seat that made it, if one did.
    pub seat: Option<usize>,
    pub who: String,
    pub verb: &'static str,
    pub what: String,
    pub tag: Option<String>,
}

pub(super) fn steps_of(
    line: &Line,
    played: &PastMatch,
    game: &mut Snapshot,
    look: &Look,
) -> Result<Vec<Step>, ApiError> {
    let mut steps = Vec::new();
    for ((made, what), turn) in played.moves.iter().zip(line.names(&mut game.rules)).zip(0..) {
        let (seat, who, verb) = match made.by {
            Mover::Seat(seat) => (Some(seat as usize), look.seats[seat as usize].clone(), "plays"),
            Mover::Chance => (None, "Chance".into(), "gives"),
        };
        steps.push(Step { seat, who, verb, what, tag: game.db.note(played.tag_of(turn))? });
    }
    for show in line.shows().iter().rev() {
        let [a, b] = show.names(&mut game.rules);
        let what = format!("{} {a}, and {} {b}", look.seats[0], look.seats[1]);
        steps.insert(show.turn, Step { seat: None, who: "Hands".into(), verb: "shown:", what, tag: None });
    }
    Ok(steps)
}

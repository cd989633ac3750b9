//! The list of steps in a match's replay.

use turngrid_client::{PlannedTurn, history::PastMatch};
use turngrid_rules::{Line, Mover, RulesRunner};

use crate::pages::appearance::Appearance;
use crate::{error::ApiError, games::GameSnapshot};

/// A move, a roll, or the showing of both hands.
pub(super) struct ReplayStep {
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
    game: &mut GameSnapshot,
    appearance: &Appearance,
) -> Result<Vec<ReplayStep>, ApiError> {
    let mut steps = Vec::new();
    for ((made, what), turn) in played.moves.iter().zip(line.names(&mut game.rules)).zip(0..) {
        let (seat, who, verb) = match made.by {
            Mover::Seat(seat) => (Some(seat as usize), appearance.seats[seat as usize].clone(), "plays"),
            Mover::Chance => (None, "Chance".into(), "gives"),
        };
        steps.push(ReplayStep { seat, who, verb, what, tag: game.db.note(played.tag_of(turn))? });
    }
    for show in line.shows().iter().rev() {
        let [a, b] = show.names(&mut game.rules);
        let what = format!("{} {a}, and {} {b}", appearance.seats[0], appearance.seats[1]);
        steps.insert(show.turn, ReplayStep { seat: None, who: "Hands".into(), verb: "shown:", what, tag: None });
    }
    Ok(steps)
}

/// The moves that the visitor has chosen, and has not sent yet.
pub(super) fn planned_steps(
    planned: &PlannedTurn,
    rules: &mut RulesRunner,
    appearance: &Appearance,
) -> Vec<ReplayStep> {
    let Some(seat) = planned.start().due_seat().map(|seat| seat as usize) else { return Vec::new() };
    let step =
        |what| ReplayStep { seat: Some(seat), who: appearance.seats[seat].clone(), verb: "will play", what, tag: None };
    planned.move_names(rules).into_iter().map(step).collect()
}

//! What a replay steps through, and its board at each step.

use turngrid_client::history::PastMatch;
use turngrid_rules::{Line, Mover, Position, RulesRunner};

use super::look::Look;
use crate::{error::ApiError, games::Snapshot};

/// A move, a roll or a show.
pub(super) struct Step {
    pub class: &'static str,
    pub who: String,
    pub verb: &'static str,
    pub what: String,
    pub tag: Option<String>,
}

pub(super) struct Square {
    pub cell: usize,
    pub value: u8,
    /// Whether the last move that is shown changed it.
    pub is_changed: bool,
    pub spoken: String,
}

pub(super) fn steps_of(
    line: &Line,
    played: &PastMatch,
    game: &mut Snapshot,
    look: &Look,
) -> Result<Vec<Step>, ApiError> {
    let mut steps = Vec::new();
    for ((made, what), turn) in played.moves.iter().zip(line.names(&mut game.rules)).zip(0..) {
        let (class, who, verb) = match made.by {
            Mover::Seat(seat) => (look.seats[seat as usize].class, look.seats[seat as usize].name.clone(), "plays"),
            Mover::Chance => ("", "Chance".into(), "gives"),
        };
        steps.push(Step { class, who, verb, what, tag: game.db.note(played.tag_of(turn))? });
    }
    for show in line.shows().iter().rev() {
        let [a, b] = show.names(&mut game.rules);
        let what = format!("{} {a}, and {} {b}", look.seats[0].name, look.seats[1].name);
        steps.insert(show.turn, Step { class: "", who: "Hands".into(), verb: "shown:", what, tag: None });
    }
    Ok(steps)
}

/// The board in the last of some positions.
pub(super) fn rows_at(
    positions: &[Position],
    rules: &mut RulesRunner,
    look: &Look,
) -> turngrid_rules::Result<Vec<Vec<Square>>> {
    let cells = rules.cells(positions[positions.len() - 1])?;
    let before = rules.cells(positions[positions.len().saturating_sub(2)]).unwrap_or_else(|_| cells.clone());
    let square = |(cell, value): (usize, u8)| {
        let is_changed = before.get(cell) != Some(&value);
        let spoken = look.spoken(cell, value) + if is_changed { ", last move" } else { "" };
        Square { cell, value, is_changed, spoken }
    };
    let mut squares = cells.into_iter().enumerate().map(square);
    Ok((0..look.rows).map(|_| squares.by_ref().take(look.columns).collect()).collect())
}

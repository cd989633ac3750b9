//! A picture of a game in progress, which introduces the game before anybody has played it.

use alloy_primitives::keccak256;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_html::Board;
use turngrid_rules::{Position, RulesRunner, Step};

/// The sample has at least this many moves by the players, and goes on until a third of the board is in use.
const MIN_MOVES: usize = 4;
const MAX_STEPS: usize = 60;
/// How many of a position's moves are tried, to find one that does not end the game.
const MAX_TRIES: usize = 4;
/// Slow rules get a shorter sample.
const MAX_GAS: u64 = 200_000_000;

/// The board after some arbitrary moves, as HTML. The same rules always give the same picture.
pub(super) fn draw(rules: &mut RulesRunner, board: &Board) -> String {
    let mut position = rules.initial();
    let mut cells = rules.cells(&position).unwrap_or_default();
    let mut moves = 0;
    for step in 0..MAX_STEPS {
        let used = cells.iter().filter(|cell| **cell != 0).count();
        if (moves >= MIN_MOVES && 3 * used >= cells.len()) || rules.work() > MAX_GAS {
            break;
        }
        moves += usize::from(matches!(rules.step(&position), Ok(Step::Move | Step::Both)));
        let Some(next) = next_position(rules, &position, step) else { break };
        let Ok(next_cells) = rules.cells(&next) else { break };
        position = next;
        cells = next_cells;
    }
    board.thumbnail(&cells)
}

/// The position after a step that ends neither the game nor a round of hands, if one is found.
fn next_position(rules: &mut RulesRunner, position: &Position, seed: usize) -> Option<Position> {
    if matches!(rules.step(position).ok()?, Step::Hide | Step::Deal) {
        return rules.apply_secret(position).ok();
    }
    let (_, moves) = rules.turn(position).ok()?;
    let first = usize::from(keccak256(seed.to_string())[0]);
    moves.iter().cycle().skip(first).take(MAX_TRIES).find_map(|chosen| {
        let (next, outcome) = rules.apply(position, *chosen).ok()?;
        (outcome == Outcome::Ongoing && rules.step(&next).ok()? != Step::Show).then_some(next)
    })
}

//! Search in a game without chance or secrets: alpha-beta if the rules evaluate positions, and otherwise Monte Carlo
//! tree search.

mod alpha_beta;
mod playouts;
mod repetition;

use std::time::Duration;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Position, RulesRunner};

use crate::{
    Error, Result,
    budget::{GAS, SearchBudget},
    pick,
    proof::{MAX_DEPTH, SoundMoves, sound_moves},
    threats::{self, WIDE},
};

pub use repetition::SeenPositions;

/// How far a line from the start is followed to see whether the rules have an evaluation.
const PROBED_TURNS: usize = 40;

/// Chooses a move in a game without chance, within `gas` and `time`.
///
/// # Errors
///
/// Fails if a call to the rules fails, or if the position has no legal move.
pub fn choose(
    rules: &mut RulesRunner,
    seen: &SeenPositions,
    position: &Position,
    gas: u64,
    time: Duration,
    rng: &mut ChaCha8Rng,
) -> Result<u8> {
    let budget = SearchBudget::new(rules, GAS, time);
    if has_evaluation(rules, position, budget)? {
        let mut moves = rules.turn(position)?.1;
        // A low level cannot look as far as the replies to so many moves.
        if moves.len() > WIDE {
            moves = threats::answer(rules, position, budget)?.moves;
        }
        // Of equal moves the first is played.
        moves.shuffle(rng);
        return alpha_beta::best(rules, seen, position, moves, budget.with_gas(rules, gas))?.ok_or(Error::NoMove);
    }
    match sound_moves(rules, position, MAX_DEPTH, budget.with_gas(rules, gas / 2))? {
        SoundMoves { moves, settled: true } => pick(&moves, rng),
        SoundMoves { moves, settled: false } => {
            playouts::best(rules, seen, position, moves, budget.with_gas(rules, gas / 2), rng)
        }
    }
}

/// An evaluation can be zero in an even position, so one position cannot tell.
fn has_evaluation(rules: &mut RulesRunner, position: &Position, budget: SearchBudget) -> Result<bool> {
    if !rules.evaluate(position).is_zero() {
        return Ok(true);
    }
    let mut position = rules.initial();
    for turn in 0..PROBED_TURNS {
        let moves = rules.turn(&position)?.1;
        let (next, outcome) = rules.apply(&position, *moves.get(turn % moves.len().max(1)).ok_or(Error::NoMove)?)?;
        if outcome != Outcome::Ongoing || budget.is_spent(rules) {
            break;
        }
        if !rules.evaluate(&next).is_zero() {
            return Ok(true);
        }
        position = next;
    }
    Ok(false)
}

#[cfg(test)]
mod tests;

//! Finds forced wins and losses by an exhaustive search of the next few turns.

use std::time::Duration;

use alloy_primitives::map::HashMap;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_domain::Match;
use turngrid_rules::{Position, RulesRunner, Step};

use crate::{
    Result,
    budget::{GAS, SearchBudget},
    threats::{self, WIDE},
};

/// Far enough to take a win and to block a loss.
pub const TACTICAL_DEPTH: u8 = 2;
pub const MAX_DEPTH: u8 = 24;
const POSITIONS_PER_DEPTH: usize = 3000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Win,
    AvoidLosing,
}

/// Returns the moves that win soonest or, if there are none, the moves that do not lose, or else the moves that lose
/// latest.
///
/// The search uses iterative deepening up to `depth`, and stops early if the position is too large or `time` is up. It
/// does not look past a roll, a sealed move or a show of hands. In a position with more than 96 moves, it only takes a
/// win and blocks the opponent's immediate threats.
///
/// # Errors
///
/// Fails if a call to the rules fails.
pub fn best_moves(rules: &mut RulesRunner, state: &Match, depth: u8, time: Duration) -> Result<Vec<u8>> {
    let budget = SearchBudget::new(rules, GAS, time);
    if rules.step(&state.position)? == Step::Both {
        return Ok(rules.legal_moves(state)?);
    }
    Ok(sound_moves(rules, &state.position, depth, budget)?.moves)
}

pub struct SoundMoves {
    pub moves: Vec<u8>,
    /// Whether a deeper search could not narrow the moves down.
    pub settled: bool,
}

pub fn sound_moves(
    rules: &mut RulesRunner,
    position: &Position,
    depth: u8,
    budget: SearchBudget,
) -> Result<SoundMoves> {
    let (me, mut best) = rules.turn(position)?;
    if best.len() > WIDE && depth >= TACTICAL_DEPTH {
        return threats::answer(rules, position, budget);
    }
    for depth in 1..=depth {
        let mut proof = Proof { rules, me, budget, known: HashMap::default(), met_horizon: false };
        let Some(winning) = proof.moves_that(Goal::Win, position, &best, depth)? else { break };
        if !winning.is_empty() {
            return Ok(SoundMoves { moves: winning, settled: true });
        }
        let Some(safe) = proof.moves_that(Goal::AvoidLosing, position, &best, depth)? else { break };
        if safe.is_empty() {
            break;
        }
        if safe.len() == 1 || !proof.met_horizon {
            return Ok(SoundMoves { moves: safe, settled: true });
        }
        best = safe;
    }
    Ok(SoundMoves { moves: best, settled: false })
}

struct Proof<'a> {
    rules: &'a mut RulesRunner,
    me: Seat,
    budget: SearchBudget,
    known: HashMap<(Position, u8, Goal), bool>,
    met_horizon: bool,
}

/// In this block, `None` means that the budget ran out.
impl Proof<'_> {
    fn moves_that(&mut self, goal: Goal, position: &Position, moves: &[u8], depth: u8) -> Result<Option<Vec<u8>>> {
        let mut good = Vec::new();
        for &chosen in moves {
            match self.move_secures(goal, position, chosen, depth)? {
                Some(true) => good.push(chosen),
                Some(false) => {}
                None => return Ok(None),
            }
        }
        Ok(Some(good))
    }

    fn move_secures(&mut self, goal: Goal, position: &Position, chosen: u8, depth: u8) -> Result<Option<bool>> {
        if self.budget.is_spent(self.rules) {
            return Ok(None);
        }
        Ok(Some(match self.rules.apply(position, chosen)? {
            (_, Outcome::AWins) => self.me == Seat::A,
            (_, Outcome::BWins) => self.me == Seat::B,
            (next, Outcome::Ongoing) if depth > 1 && self.rules.step(&next)? == Step::Move => {
                return self.position_secures(goal, &next, depth - 1);
            }
            (_, outcome) => {
                self.met_horizon |= outcome == Outcome::Ongoing;
                goal == Goal::AvoidLosing
            }
        }))
    }

    fn position_secures(&mut self, goal: Goal, position: &Position, depth: u8) -> Result<Option<bool>> {
        if let Some(known) = self.known.get(&(position.clone(), depth, goal)) {
            return Ok(Some(*known));
        }
        if self.known.len() >= POSITIONS_PER_DEPTH {
            return Ok(None);
        }
        // One move that is good for the player to move decides the position.
        let (seat, moves) = self.rules.turn(position)?;
        let mine = seat == self.me;
        let mut secured = !mine;
        for chosen in moves {
            let Some(result) = self.move_secures(goal, position, chosen, depth)? else { return Ok(None) };
            if result == mine {
                secured = mine;
                break;
            }
        }
        self.known.insert((position.clone(), depth, goal), secured);
        Ok(Some(secured))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use turngrid_bindings::TurnGrid;

    use super::*;
    use crate::{ARENA_LEVEL, gas_at};

    /// Follows every move that the search might choose, against every reply.
    fn explore(rules: &mut RulesRunner, me: Seat, position: &Position, seen: &mut HashSet<Position>) {
        let (seat, legal) = rules.turn(position).unwrap();
        let budget = SearchBudget::new(rules, gas_at(ARENA_LEVEL) / 2, Duration::MAX);
        for chosen in if seat == me { sound_moves(rules, position, MAX_DEPTH, budget).unwrap().moves } else { legal } {
            let (next, outcome) = rules.apply(position, chosen).unwrap();
            assert_ne!(outcome, if me == Seat::A { Outcome::BWins } else { Outcome::AWins }, "from {position}");
            if outcome == Outcome::Ongoing && seen.insert(next.clone()) {
                explore(rules, me, &next, seen);
            }
        }
    }

    #[test]
    fn search_cannot_lose_at_turn_grid() {
        let mut rules = RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap();
        for seat in [Seat::A, Seat::B] {
            let start = rules.initial();
            let mut seen = HashSet::new();
            explore(&mut rules, seat, &start, &mut seen);
            assert!(seen.len() > 500);
        }
    }
}

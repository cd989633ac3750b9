//! Looking ahead through a game's own rules. This file proves wins and losses, and `search` also judges what it cannot
//! prove.

mod search;

use alloy_primitives::{aliases::U192, map::HashMap};
pub use search::Search;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::Rules;

use crate::Result;

/// Far enough to take a win and to block a loss.
pub const TACTICAL_DEPTH: u8 = 2;
const MAX_DEPTH: u8 = 24;
/// Positions per depth. Counting them, rather than seconds, keeps seeded play the same on every machine.
const BUDGET: usize = 3000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Win,
    AvoidLosing,
}

/// The moves that win soonest; failing that, those that do not lose; failing that, those that lose latest. It looks one
/// turn deeper at a time, up to `depth` or until the position is too large.
pub fn best_moves(rules: &mut Rules, board: U192, depth: u8) -> Result<Vec<u8>> {
    Ok(sound_moves(rules, board, depth, u64::MAX)?.moves)
}

struct Sound {
    moves: Vec<u8>,
    /// Whether there is nothing more to choose between them.
    settled: bool,
}

/// [`best_moves`], which also stops once it has spent `gas`.
fn sound_moves(rules: &mut Rules, board: U192, depth: u8, gas: u64) -> Result<Sound> {
    let (me, mut best) = rules.turn(board)?;
    let limit = rules.work().saturating_add(gas);
    for depth in 1..=depth {
        let mut proof = Proof { rules, me, limit, known: HashMap::default(), met_horizon: false };
        let Some(winning) = proof.moves_that(Goal::Win, board, &best, depth)? else { break };
        if !winning.is_empty() {
            return Ok(Sound { moves: winning, settled: true });
        }
        let Some(safe) = proof.moves_that(Goal::AvoidLosing, board, &best, depth)? else { break };
        if safe.is_empty() {
            break;
        }
        if safe.len() == 1 || !proof.met_horizon {
            return Ok(Sound { moves: safe, settled: true });
        }
        best = safe;
    }
    Ok(Sound { moves: best, settled: false })
}

struct Proof<'a> {
    rules: &'a mut Rules,
    me: Seat,
    /// The reading of `Rules::work` at which to stop.
    limit: u64,
    known: HashMap<(U192, u8, Goal), bool>,
    met_horizon: bool,
}

/// In this block, `None` means that the budget ran out.
impl Proof<'_> {
    fn moves_that(&mut self, goal: Goal, board: U192, moves: &[u8], depth: u8) -> Result<Option<Vec<u8>>> {
        let mut good = Vec::new();
        for &chosen in moves {
            match self.move_secures(goal, board, chosen, depth)? {
                Some(true) => good.push(chosen),
                Some(false) => {}
                None => return Ok(None),
            }
        }
        Ok(Some(good))
    }

    fn move_secures(&mut self, goal: Goal, board: U192, chosen: u8, depth: u8) -> Result<Option<bool>> {
        Ok(Some(match self.rules.apply(board, chosen)? {
            (_, Outcome::AWins) => self.me == Seat::A,
            (_, Outcome::BWins) => self.me == Seat::B,
            (next, Outcome::Ongoing) if depth > 1 => return self.position_secures(goal, next, depth - 1),
            (_, outcome) => {
                self.met_horizon |= outcome == Outcome::Ongoing;
                goal == Goal::AvoidLosing
            }
        }))
    }

    fn position_secures(&mut self, goal: Goal, board: U192, depth: u8) -> Result<Option<bool>> {
        if let Some(known) = self.known.get(&(board, depth, goal)) {
            return Ok(Some(*known));
        }
        if self.known.len() >= BUDGET || self.rules.work() > self.limit {
            return Ok(None);
        }
        // One move that serves its player settles the position.
        let (seat, moves) = self.rules.turn(board)?;
        let mine = seat == self.me;
        let mut secured = !mine;
        for chosen in moves {
            let Some(result) = self.move_secures(goal, board, chosen, depth)? else { return Ok(None) };
            if result == mine {
                secured = mine;
                break;
            }
        }
        self.known.insert((board, depth, goal), secured);
        Ok(Some(secured))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use turngrid_bindings::TurnGrid;

    use super::*;

    /// Follows every move that the search might choose, against every reply.
    fn explore(rules: &mut Rules, me: Seat, board: U192, seen: &mut HashSet<U192>) {
        let (seat, legal) = rules.turn(board).unwrap();
        for chosen in
            if seat == me { sound_moves(rules, board, MAX_DEPTH, search::PROOF_GAS).unwrap().moves } else { legal }
        {
            let (next, outcome) = rules.apply(board, chosen).unwrap();
            assert_ne!(outcome, if me == Seat::A { Outcome::BWins } else { Outcome::AWins }, "from {board:#x}");
            if outcome == Outcome::Ongoing && seen.insert(next) {
                explore(rules, me, next, seen);
            }
        }
    }

    #[test]
    fn search_cannot_lose_at_turn_grid() {
        let mut rules = Rules::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap();
        for seat in [Seat::A, Seat::B] {
            let (start, mut seen) = (rules.initial, HashSet::new());
            explore(&mut rules, seat, start, &mut seen);
            assert!(seen.len() > 500);
        }
    }
}

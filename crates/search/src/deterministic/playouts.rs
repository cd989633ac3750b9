//! Monte Carlo tree search, for rules with no evaluation: moves are judged by random matches played from them.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Position, RulesRunner};

use super::SeenPositions;
use crate::{Error, Result, budget::SearchBudget, outcome::winner, pick};

/// Cheap rules would allow many more playouts within the gas, but a small game gains little from them.
const MAX_PLAYOUTS: usize = 400;
/// A playout this long counts as a draw.
const MAX_TURNS: usize = 200;

/// Returns the move that the search visited most.
pub fn best(
    rules: &mut RulesRunner,
    seen: &SeenPositions,
    position: &Position,
    mut moves: Vec<u8>,
    budget: SearchBudget,
    rng: &mut ChaCha8Rng,
) -> Result<u8> {
    moves.shuffle(rng);
    let mut root = Node::new(position.clone(), Outcome::Ongoing);
    root.turn = Some((rules.turn(position)?.0, moves));
    for _ in 0..MAX_PLAYOUTS {
        root.visit(rules, seen, rng, budget)?;
        if budget.is_spent(rules) {
            break;
        }
    }
    let favourite = root.branches.iter().max_by_key(|branch| (branch.visits, branch.half_points));
    favourite.map(|branch| branch.chosen).ok_or(Error::NoMove)
}

struct Node {
    position: Position,
    outcome: Outcome,
    /// Who moves, and the moves that have no branch yet. It is read at the node's second visit.
    turn: Option<(Seat, Vec<u8>)>,
    branches: Vec<Branch>,
}

struct Branch {
    chosen: u8,
    visits: u32,
    /// For whoever makes the move: 2 for each win and 1 for each draw.
    half_points: u32,
    node: Node,
}

impl Node {
    fn new(position: Position, outcome: Outcome) -> Self {
        Self { position, outcome, turn: None, branches: Vec::new() }
    }

    /// Follows the most promising branches to a move that is new, plays out from it, and returns the winner.
    fn visit(
        &mut self,
        rules: &mut RulesRunner,
        seen: &SeenPositions,
        rng: &mut ChaCha8Rng,
        budget: SearchBudget,
    ) -> Result<Option<Seat>> {
        if self.outcome != Outcome::Ongoing {
            return Ok(winner(self.outcome));
        }
        let (seat, untried) = match &mut self.turn {
            Some(turn) => turn,
            unread => {
                let turn = unread.insert(rules.turn(&self.position)?);
                turn.1.shuffle(rng);
                turn
            }
        };

        let (branch, won_by) = if let Some(chosen) = untried.pop() {
            let (next, outcome) = seen.apply(rules, &self.position, chosen)?;
            let branch = Branch { chosen, visits: 0, half_points: 0, node: Self::new(next.clone(), outcome) };
            (self.branches.push_mut(branch), play_out(rules, next, outcome, rng, budget)?)
        } else {
            let visits = self.branches.iter().map(|branch| branch.visits).sum();
            let by_upper_bound =
                |a: &&mut Branch, b: &&mut Branch| a.upper_bound(visits).total_cmp(&b.upper_bound(visits));
            let branch = self.branches.iter_mut().max_by(by_upper_bound).ok_or(Error::NoMove)?;
            let won_by = branch.node.visit(rules, seen, rng, budget)?;
            (branch, won_by)
        };
        branch.visits += 1;
        branch.half_points += won_by.map_or(1, |winner| if winner == *seat { 2 } else { 0 });
        Ok(won_by)
    }
}

impl Branch {
    /// UCB1. The logarithm is a whole number, since a floating-point one can differ between machines.
    fn upper_bound(&self, siblings_visits: u32) -> f64 {
        let visits = f64::from(self.visits);
        f64::from(self.half_points) / (2.0 * visits) + (f64::from(siblings_visits.ilog2()) / (2.0 * visits)).sqrt()
    }
}

fn play_out(
    rules: &mut RulesRunner,
    mut position: Position,
    mut outcome: Outcome,
    rng: &mut ChaCha8Rng,
    budget: SearchBudget,
) -> Result<Option<Seat>> {
    for _ in 0..MAX_TURNS {
        if outcome != Outcome::Ongoing || budget.is_spent(rules) {
            break;
        }
        let chosen = pick(&rules.turn(&position)?.1, rng)?;
        (position, outcome) = rules.apply(&position, chosen)?;
    }
    Ok(winner(outcome))
}

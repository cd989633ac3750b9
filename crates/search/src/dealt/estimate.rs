//! What a position is worth where the search stops: by the rules' own evaluation, or else by random matches from it.

use alloy_primitives::U256;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Position, RulesRunner, Step};

use crate::{
    Result,
    budget::SearchBudget,
    outcome::{Reached, evaluation, value_for_a},
    pick,
    random::random_hand,
};

/// How far a random line is followed to see how large the rules' evaluations are, if they have any.
const PROBED_STEPS: usize = 40;
/// A playout this long counts as a draw.
const MAX_STEPS: usize = 500;
/// Playouts are noisy, so past this depth more of them do more good than a deeper look.
const PLAYOUT_DEPTH: u8 = 2;

pub struct Estimator {
    /// The usual size of an evaluation, which is taken for half of a win. Zero if the rules have none.
    scale: f64,
    playouts: usize,
    seed: u64,
}

impl Estimator {
    pub fn new(rules: &mut RulesRunner, budget: SearchBudget, seed: u64) -> Result<Self> {
        let mut position = rules.initial();
        let mut sizes = Vec::new();
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for _ in 0..PROBED_STEPS {
            let (next, outcome) = random_step(rules, &position, &mut None, rng)?;
            position = if outcome == Outcome::Ongoing { next } else { rules.initial() };
            let size = evaluation(rules, &position).abs();
            if size > 0.0 {
                sizes.push(size);
            }
            if budget.is_spent(rules) {
                break;
            }
        }
        Ok(Self { scale: sizes.iter().sum::<f64>() / sizes.len().max(1) as f64, playouts: 1, seed })
    }

    /// Prepares for a search with this much effort, and returns its depth.
    pub fn set_effort(&mut self, effort: u8) -> u8 {
        self.playouts = 4 << effort;
        if self.scale > 0.0 { effort } else { effort.min(PLAYOUT_DEPTH) }
    }

    /// From A's side, between -1 and 1. `deals` are what the present hands might be, if anything is known of them.
    pub fn judge(
        &self,
        rules: &mut RulesRunner,
        position: &Position,
        deals: Option<&[[U256; 2]]>,
        budget: SearchBudget,
    ) -> Result<Option<f64>> {
        if self.scale > 0.0 {
            let lead = evaluation(rules, position);
            return Ok(Some(lead / (lead.abs() + self.scale)));
        }
        let mut sum = 0.0;
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        for playout in 0..self.playouts {
            let mut reached = (position.clone(), Outcome::Ongoing);
            let mut hands = deals.map(|all| all[playout % all.len()]);
            for _ in 0..MAX_STEPS {
                if budget.is_spent(rules) {
                    return Ok(None);
                }
                reached = random_step(rules, &reached.0, &mut hands, rng)?;
                if reached.1 != Outcome::Ongoing {
                    break;
                }
            }
            sum += value_for_a(reached.1);
        }
        Ok(Some(sum / self.playouts as f64))
    }
}

/// A random move or roll, or a show, which uses `hands` up.
fn random_step(
    rules: &mut RulesRunner,
    position: &Position,
    hands: &mut Option<[U256; 2]>,
    rng: &mut ChaCha8Rng,
) -> Result<Reached> {
    if rules.step(position)? == Step::Show {
        return Ok(rules.apply_show(
            position,
            &hands.take().unwrap_or_else(|| [random_hand(rng), random_hand(rng)]).map(Into::into),
        )?);
    }
    let chosen = pick(&rules.turn(position)?.1, rng)?;
    Ok(rules.apply(position, chosen)?)
}

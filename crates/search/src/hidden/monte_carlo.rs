//! Shares a budget of playouts among the moves, by sequential halving: after each phase, the worse half is dropped.

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;
use turngrid_rules::{Move, RulesRunner, Step};

use super::{playout::Playouts, sampler::Sampler, tree::Tally};
use crate::{Error, Result, budget::SearchBudget};

/// A playout counts for at least this much gas. One that meets only known positions takes time, but calls no rules.
const LEAST_PLAYOUT_GAS: u64 = 10_000;
/// Even the lowest level may spend this much, so that it tries each move once.
const FIRST_LOOK_GAS: u64 = 50_000_000;
/// A sealed move that is worse than the best by this much is chosen about a third as often.
const TEMPERATURE: f64 = 0.1;

pub fn best(
    rules: &mut RulesRunner,
    mut sampler: Sampler,
    mut moves: Vec<Move>,
    gas: u64,
    budget: SearchBudget,
    rng: &mut ChaCha8Rng,
) -> Result<Move> {
    let known = sampler.known;
    let is_sealed = rules.step(&known.position)? == Step::Both;
    // The sort below is stable, so this breaks ties randomly.
    moves.shuffle(rng);
    let mut options: Vec<(Move, Tally)> = moves.into_iter().map(|chosen| (chosen, Tally::default())).collect();
    let phases = if is_sealed { 1 } else { options.len().next_power_of_two().ilog2() };

    let mut playouts = Playouts::new(rules, known, options.len(), budget);
    let limit = budget.with_gas(playouts.rules, gas.max(FIRST_LOOK_GAS));
    let mut is_first_world = true;
    for _ in 0..phases {
        let phase_gas = gas / u64::from(phases);
        let phase = budget.with_gas(playouts.rules, phase_gas);
        let most_worlds = phase_gas.div_ceil(LEAST_PLAYOUT_GAS * options.len() as u64);
        let moves: Vec<Move> = options.iter().map(|(chosen, _)| *chosen).collect();
        for _ in 0..most_worlds {
            if limit.is_spent(playouts.rules) {
                break;
            }
            let world = sampler.sample(playouts.rules, limit, rng);
            let values = playouts.values(&moves, &world, limit, rng.random());
            // A world that only some moves have met would favour them or the others, unless it is the only one.
            if values.len() == moves.len() || is_first_world {
                for ((_, tally), value) in options.iter_mut().zip(values) {
                    value.into_iter().for_each(|value| tally.add(value));
                }
            }
            is_first_world = false;
            if phase.is_spent(playouts.rules) {
                break;
            }
        }
        options.sort_by(|a, b| b.1.mean().total_cmp(&a.1.mean()));
        if !is_sealed {
            options.truncate(options.len().div_ceil(2));
        }
    }

    // Only a sealed round leaves several moves. There, a predictable move could be beaten.
    let best = options.first().ok_or(Error::NoMove)?.1.mean();
    let chosen = options.choose_weighted(rng, |(_, tally)| ((tally.mean() - best) / TEMPERATURE).exp());
    chosen.map(|(chosen, _)| *chosen).map_err(|_| Error::NoMove)
}

//! Finds out how a game's evaluation behaves, by following one random line from the start of a match.

use std::{collections::HashMap, sync::LazyLock};

use alloy_primitives::B256;
use parking_lot::Mutex;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Position, RulesRunner, Step};

use super::{
    World,
    positions::{Actor, KnownPositions},
};
use crate::{
    Result,
    budget::SearchBudget,
    outcome::{Reached, evaluation},
    pick,
};

/// The line ends after this many steps, or once the evaluation has changed `ENOUGH_CHANGES` times.
const MAX_STEPS: usize = 200;
const ENOUGH_CHANGES: usize = 4;

/// By the hash of the rules' code. A probe depends on nothing else, so the cache never changes a move.
static PROBES: LazyLock<Mutex<HashMap<B256, Probe>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Default)]
pub struct Probe {
    /// The mean size of a change in the evaluation. It is zero if there is no evaluation.
    pub scale: f64,
    /// Whether the evaluation changed at a step that was neither a show nor the step before one.
    pub changes_within_round: bool,
    /// The positions of the line, which a search near the start of a match meets again.
    pub positions: KnownPositions,
}

impl Probe {
    pub fn of(rules: &mut RulesRunner, budget: SearchBudget) -> Self {
        if let Some(known) = PROBES.lock().get(&rules.code_hash()) {
            return known.clone();
        }
        let probe = Self::run(rules, budget);
        // A probe that ran out of time may have stopped early.
        if !budget.is_late() {
            PROBES.lock().insert(rules.code_hash(), probe.clone());
        }
        probe
    }

    fn run(rules: &mut RulesRunner, budget: SearchBudget) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut probe = Self::default();
        let mut changes = Vec::new();
        let mut position = rules.initial();
        let mut world = World::shuffled(rules, rng);
        let mut before = evaluation(rules, &position);
        for _ in 0..MAX_STEPS {
            if changes.len() == ENOUGH_CHANGES || budget.is_late() {
                break;
            }
            let Ok((next, Outcome::Ongoing)) = probe.random_step(rules, &mut world, &position, rng) else { break };
            let after = evaluation(rules, &next);
            if after != before {
                changes.push((after - before).abs());
                let is_within_round = !probe.is_show(rules, &position) && !probe.is_show(rules, &next);
                probe.changes_within_round |= is_within_round;
            }
            position = next;
            before = after;
        }
        probe.scale = changes.iter().sum::<f64>() / changes.len().max(1) as f64;
        probe
    }

    fn random_step(
        &mut self,
        rules: &mut RulesRunner,
        world: &mut World,
        position: &Position,
        rng: &mut ChaCha8Rng,
    ) -> Result<Reached> {
        match self.positions.actor(rules, position)? {
            Actor::Dealer(step) => world.deal(rules, position, step, rng),
            Actor::Player { seat, step, .. } => {
                let chosen = pick(&rules.moves_for(position, &world.hands[seat as usize])?, rng)?;
                self.positions.play(rules, world, position, seat, step, chosen)
            }
        }
    }

    fn is_show(&mut self, rules: &mut RulesRunner, position: &Position) -> bool {
        matches!(self.positions.actor(rules, position), Ok(Actor::Dealer(Step::Show)))
    }
}

//! What one search has learned from the rules about public positions.
//!
//! The worlds share most of their positions. A result from these tables costs the search no gas, unlike one from the
//! runner's own cache.

use std::hash::Hash;

use alloy_primitives::map::HashMap;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Move, Position, RulesRunner, Step};

use super::World;
use crate::{
    Result,
    outcome::{Reached, evaluation},
};

/// The most entries in each table.
const MAX_KEPT: usize = 20_000;

/// Who acts in a position.
#[derive(Clone, Copy)]
pub enum Actor {
    Dealer(Step),
    Player { seat: Seat, step: Step, is_forced: bool },
}

#[derive(Clone, Default)]
pub struct KnownPositions {
    actors: HashMap<Position, Actor>,
    results: HashMap<(Position, Move), Reached>,
    evaluations: HashMap<Position, f64>,
}

impl KnownPositions {
    pub fn actor(&mut self, rules: &mut RulesRunner, position: &Position) -> Result<Actor> {
        if let Some(actor) = self.actors.get(position) {
            return Ok(*actor);
        }
        let actor = match rules.step(position)? {
            step @ (Step::Move | Step::Both | Step::Hide) => {
                Actor::Player { seat: rules.seat(position)?, step, is_forced: rules.is_forced(position) }
            }
            step => Actor::Dealer(step),
        };
        keep(&mut self.actors, position.clone(), actor);
        Ok(actor)
    }

    /// Makes a seat's move in a world. A hidden move is added to the seat's hand.
    pub fn play(
        &mut self,
        rules: &mut RulesRunner,
        world: &mut World,
        position: &Position,
        seat: Seat,
        step: Step,
        chosen: Move,
    ) -> Result<Reached> {
        if step == Step::Hide {
            world.hands[seat as usize].hidden.push(chosen);
        }
        // Every hidden move leads to the same position.
        let key = (position.clone(), if step == Step::Hide { 0 } else { chosen });
        if let Some(reached) = self.results.get(&key) {
            return Ok(reached.clone());
        }
        let reached = match step {
            Step::Hide => (rules.apply_secret(position)?, Outcome::Ongoing),
            _ => rules.apply(position, chosen)?,
        };
        keep(&mut self.results, key, reached.clone());
        Ok(reached)
    }

    pub fn evaluation(&mut self, rules: &mut RulesRunner, position: &Position) -> f64 {
        if let Some(lead) = self.evaluations.get(position) {
            return *lead;
        }
        let lead = evaluation(rules, position);
        keep(&mut self.evaluations, position.clone(), lead);
        lead
    }
}

fn keep<K: Eq + Hash, V>(table: &mut HashMap<K, V>, key: K, value: V) {
    if table.len() < MAX_KEPT {
        table.insert(key, value);
    }
}

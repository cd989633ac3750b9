//! Search in a game with hidden moves or a deck.
//!
//! The search samples what its seat cannot see, and plays each move out in the samples. It never reads the opponent's
//! secrets since the last show, even from a line that has them.
//!
//! ```
//! use std::time::Duration;
//!
//! use rand::SeedableRng;
//! use rand_chacha::ChaCha8Rng;
//! use turngrid_bindings::{Battleship, ITurnGame::Seat};
//! use turngrid_rules::{Hand, Line, RulesRunner};
//! use turngrid_search::{gas_at, hidden::{self, View}};
//!
//! let mut rules = RulesRunner::new(Battleship::ARTIFACT.runtime_code.into())?;
//! let line = Line::start(&rules);
//! let view = View { line: &line, seat: Seat::A, hand: &Hand::default() };
//! let mut rng = ChaCha8Rng::seed_from_u64(1);
//! let carrier = hidden::best(&mut rules, view, &[], gas_at(1), Duration::MAX, &mut rng)?;
//! assert!(view.moves(&mut rules)?.contains(&carrier));
//! # Ok::<(), turngrid_search::Error>(())
//! ```

mod knowledge;
mod monte_carlo;
mod playout;
mod positions;
mod probe;
mod sampler;
mod tree;
mod world;

use std::{ops::Range, time::Duration};

pub(crate) use knowledge::{Knowledge, rounds_of};
use rand_chacha::ChaCha8Rng;
use sampler::Sampler;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Line, Move, RulesRunner};
pub(crate) use world::World;

use crate::{Result, budget::SearchBudget, pick, poker};

/// A sample takes many small calls, each of which costs more time than its gas suggests.
const GAS_DIVISOR: u64 = 4;

/// A match, as the seat that is to choose sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The turns so far.
    pub line: &'a Line,
    /// The seat that is to choose.
    pub seat: Seat,
    /// The seat's own hand.
    pub hand: &'a Hand,
}

/// An earlier match against the same opponent.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    /// The match's turns, with the secrets that were shown.
    pub line: &'a Line,
    /// The opponent's seat in that match.
    pub rival: Seat,
}

impl View<'_> {
    /// The moves that the seat's hand allows.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules fails.
    pub fn moves(self, rules: &mut RulesRunner) -> Result<Vec<Move>> {
        let position = rules.position_for(self.line.end(), self.seat)?;
        Ok(rules.moves_for(&position, self.hand)?)
    }

    /// The turns since the last show.
    pub(crate) fn round(self) -> Range<usize> {
        self.line.round_start()..self.line.moves().len()
    }
}

/// Chooses one of the moves that the seat's hand allows. `memories` are earlier matches against the opponent, newest
/// first, from which the search learns how the opponent bets and which hidden moves it repeats.
///
/// # Errors
///
/// Fails if the rules cannot replay the round or list the seat's moves, or if they list none.
pub fn best(
    rules: &mut RulesRunner,
    view: View,
    memories: &[Memory],
    gas: u64,
    time: Duration,
    rng: &mut ChaCha8Rng,
) -> Result<Move> {
    let moves = view.moves(rules)?;
    if moves.len() < 2 {
        return pick(&moves, rng);
    }
    let gas = gas / GAS_DIVISOR;
    let budget = SearchBudget::new(rules, gas, time);
    let known = Knowledge::of(rules, view)?;
    if let Some(bet) = poker::best_response(rules, view, &known, memories, gas, budget, rng) {
        return Ok(bet);
    }
    let mut sampler = Sampler::new(&known);
    sampler.remember(rules, memories);
    monte_carlo::best(rules, sampler, moves, gas, budget, rng)
}

#[cfg(test)]
pub(crate) mod tests;

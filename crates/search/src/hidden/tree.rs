//! What the playouts of one search have learned about each seat's choices.
//!
//! A node is an information set: a position, with the cards and hidden moves of the seat that chooses. A seat therefore
//! chooses in the same way in all the worlds that it cannot tell apart.

use alloy_primitives::map::HashMap;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_domain::Card;
use turngrid_rules::{Hand, Move, Position};

use crate::{Error, Result, outcome::sign, pick};

/// The constant of the UCB1 formula, for values from -1 to 1.
const EXPLORATION: f64 = 0.8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InformationSet {
    position: Position,
    is_seat_a: bool,
    cards: Vec<Card>,
    hidden: Vec<Move>,
}

impl InformationSet {
    pub fn new(position: &Position, seat: Seat, hand: &Hand) -> Self {
        let is_seat_a = seat == Seat::A;
        Self { position: position.clone(), is_seat_a, cards: hand.cards.clone(), hidden: hand.hidden.clone() }
    }

    fn seat(&self) -> Seat {
        if self.is_seat_a { Seat::A } else { Seat::B }
    }
}

/// The values of the playouts that began with one move.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    total: f64,
    pub playouts: f64,
}

impl Tally {
    pub fn add(&mut self, value: f64) {
        self.total += value;
        self.playouts += 1.0;
    }

    /// A move with no playout ranks below every other.
    pub fn mean(self) -> f64 {
        if self.playouts > 0.0 { self.total / self.playouts } else { f64::MIN }
    }
}

#[derive(Default)]
pub struct Tree(HashMap<InformationSet, HashMap<Move, Tally>>);

/// The choices of one playout that the tree will learn from.
#[derive(Default)]
pub struct Path {
    choices: Vec<(InformationSet, Move)>,
    /// A playout adds one node for each seat, and that seat's later moves are random.
    has_left_tree: [bool; 2],
}

impl Tree {
    pub fn choose(&self, set: InformationSet, moves: &[Move], path: &mut Path, rng: &mut ChaCha8Rng) -> Result<Move> {
        let has_left_tree = &mut path.has_left_tree[set.seat() as usize];
        if *has_left_tree {
            return pick(moves, rng);
        }
        let chosen = match self.0.get(&set) {
            Some(tallies) => most_promising(tallies, moves, rng)?,
            None => {
                *has_left_tree = true;
                pick(moves, rng)?
            }
        };
        path.choices.push((set, chosen));
        Ok(chosen)
    }

    pub fn learn(&mut self, path: Path, value_for_a: f64) {
        for (set, chosen) in path.choices {
            let value = sign(set.seat()) * value_for_a;
            self.0.entry(set).or_default().entry(chosen).or_default().add(value);
        }
    }
}

fn most_promising(tallies: &HashMap<Move, Tally>, moves: &[Move], rng: &mut ChaCha8Rng) -> Result<Move> {
    let untried: Vec<Move> = moves.iter().copied().filter(|it| !tallies.contains_key(it)).collect();
    if let Some(chosen) = untried.choose(rng) {
        return Ok(*chosen);
    }
    let playouts: f64 = moves.iter().map(|it| tallies[it].playouts).sum();
    let bound = |it: &Move| tallies[it].mean() + EXPLORATION * (playouts.ln() / tallies[it].playouts).sqrt();
    moves.iter().copied().max_by(|a, b| bound(a).total_cmp(&bound(b))).ok_or(Error::NoMove)
}

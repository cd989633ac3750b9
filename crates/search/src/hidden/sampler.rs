//! Samples hands with which the opponent could have made every move of the round.
//!
//! A sample comes from the rules' `guessHidden`, or from a random deal. If the opponent's moves rule that hand out, a
//! local search changes one secret at a time, and keeps each change that explains at least as many of the moves.

use std::ops::Range;

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_domain::Card;
use turngrid_rules::{Hand, Move, RulesRunner};

use super::{Knowledge, Memory, World, knowledge::RivalTurn, rounds_of};
use crate::{budget::SearchBudget, random::random_hand};

/// How often a sample has hidden moves that the opponent has made before, while any of those are still possible.
const REPEATS: f64 = 0.75;
/// How many changes the local search tries for one sample. The next sample goes on from there.
const MAX_REPAIRS: usize = 60;
/// How many random changes are tried on one unexplained move. Each costs a single call to the rules.
const TRIES_FOR_A_MOVE: usize = 12;
/// How many random changes are tried between one sample of the local search and the next.
const WALK: usize = 8;

pub struct Sampler<'a> {
    pub known: &'a Knowledge,
    /// The hidden moves of earlier rounds that could also be those of this round.
    remembered: Vec<Vec<Move>>,
    /// Where the local search has got to.
    last: Option<Candidate>,
}

struct Candidate {
    hand: Hand,
    /// The indexes of the opponent's turns that the hand would not have allowed.
    conflicts: Vec<usize>,
}

impl<'a> Sampler<'a> {
    pub fn new(known: &'a Knowledge) -> Self {
        Self { known, remembered: Vec::new(), last: None }
    }

    /// Notes the hidden moves that the opponent has shown before. With a deck they depend on the cards, and say little.
    pub fn remember(&mut self, rules: &mut RulesRunner, memories: &[Memory]) {
        let count = self.known.rival_hidden;
        if count == 0 || self.known.rival_cards > 0 {
            return;
        }
        for mut hidden in memories.iter().flat_map(hidden_moves_in).filter(|hidden| hidden.len() >= count) {
            hidden.truncate(count);
            let hand = Hand { hidden, ..Hand::default() };
            if self.remembered.contains(&hand.hidden) || self.conflicts(rules, &hand, 0).is_some() {
                self.remembered.push(hand.hidden);
            }
        }
    }

    /// A world that agrees with all that the seat has seen. If the opponent has cheated, or the budget runs out before
    /// such a world is found, the result is the nearest one.
    pub fn sample(&mut self, rules: &mut RulesRunner, budget: SearchBudget, rng: &mut ChaCha8Rng) -> World {
        let hand = self.rival_hand(rules, budget, rng);
        self.known.world_with(hand, rng)
    }

    fn rival_hand(&mut self, rules: &mut RulesRunner, budget: SearchBudget, rng: &mut ChaCha8Rng) -> Hand {
        let mut hand = self.known.deal_to_rival(rng);
        if let Some(hidden) = self.remembered.choose(rng)
            && rng.random_bool(REPEATS)
        {
            return Hand { hidden: hidden.clone(), ..hand };
        }
        match self.guess(rules, rng) {
            // The rules vouch for their guess, but they cannot know which cards it will be sampled with.
            Some(hidden) if hand.cards.is_empty() => return Hand { hidden, ..hand },
            Some(hidden) => hand.hidden = hidden,
            None => self.hide_randomly(rules, &mut hand, rng),
        }
        if self.conflicts(rules, &hand, 0).is_some() {
            return hand;
        }

        let mut candidate = self.last.take().unwrap_or_else(|| {
            let conflicts = self.conflicts(rules, &hand, usize::MAX).unwrap_or_default();
            Candidate { hand, conflicts }
        });
        self.repair(rules, &mut candidate, budget, rng);
        for _ in 0..WALK {
            if !budget.is_spent(rules) {
                let changed = self.change_one_secret(rules, &candidate.hand, rng);
                self.keep_if_no_worse(rules, &mut candidate, changed);
            }
        }
        self.last.insert(candidate).hand.clone()
    }

    fn guess(&self, rules: &mut RulesRunner, rng: &mut ChaCha8Rng) -> Option<Vec<Move>> {
        let count = self.known.rival_hidden;
        if count == 0 {
            return None;
        }
        let guess = rules.guess_hidden(&self.known.position, self.known.rival(), random_hand(rng));
        guess.filter(|hidden| hidden.len() == count)
    }

    fn hide_randomly(&self, rules: &mut RulesRunner, hand: &mut Hand, rng: &mut ChaCha8Rng) {
        for turn in self.hidden_turns() {
            let chosen = turn.moves_for(rules, hand).choose(rng).copied();
            hand.hidden.push(chosen.unwrap_or_default());
        }
    }

    fn repair(&self, rules: &mut RulesRunner, candidate: &mut Candidate, budget: SearchBudget, rng: &mut ChaCha8Rng) {
        for _ in 0..MAX_REPAIRS {
            let Some(&conflict) = candidate.conflicts.choose(rng).filter(|_| !budget.is_spent(rules)) else { return };
            if let Some(changed) = self.explain(rules, &candidate.hand, &self.known.rival_turns[conflict], rng) {
                self.keep_if_no_worse(rules, candidate, changed);
            }
        }
    }

    /// Looks for one change that makes a hand allow the move of a turn.
    fn explain(&self, rules: &mut RulesRunner, hand: &Hand, turn: &RivalTurn, rng: &mut ChaCha8Rng) -> Option<Hand> {
        // In most card games, the move that plays a card is that card's number.
        let played = turn.open_move.filter(|card| turn.cards > 0 && self.known.unseen.contains(card));
        let mut obvious = played.map(|card| with_card(hand, rng.random_range(0..turn.cards), card));
        for _ in 0..TRIES_FOR_A_MOVE {
            let changed = obvious.take().unwrap_or_else(|| self.change_one_secret(rules, hand, rng));
            if turn.fits(rules, &changed) {
                return Some(changed);
            }
        }
        None
    }

    fn change_one_secret(&self, rules: &mut RulesRunner, hand: &Hand, rng: &mut ChaCha8Rng) -> Hand {
        let index = rng.random_range(0..=hand.cards.len() + hand.hidden.len());
        if index < hand.cards.len() {
            let card = self.known.unseen.choose(rng).unwrap_or(&hand.cards[index]);
            return with_card(hand, index, *card);
        }
        let mut changed = hand.clone();
        match self.hidden_turns().nth(index - hand.cards.len()) {
            Some(turn) => {
                let chosen = turn.moves_for(rules, hand).choose(rng).copied();
                changed.hidden[turn.hidden] = chosen.unwrap_or(hand.hidden[turn.hidden]);
            }
            None => changed.random = random_hand(rng),
        }
        changed
    }

    fn keep_if_no_worse(&self, rules: &mut RulesRunner, candidate: &mut Candidate, hand: Hand) {
        if let Some(conflicts) = self.conflicts(rules, &hand, candidate.conflicts.len()) {
            *candidate = Candidate { hand, conflicts };
        }
    }

    /// The turns that a hand would not have allowed, unless there are more than `most`.
    fn conflicts(&self, rules: &mut RulesRunner, hand: &Hand, most: usize) -> Option<Vec<usize>> {
        let turns = self.known.rival_turns.iter().enumerate();
        let conflicts = turns.filter(|(_, turn)| !turn.fits(rules, hand)).map(|(index, _)| index);
        let found: Vec<usize> = conflicts.take(most.saturating_add(1)).collect();
        (found.len() <= most).then_some(found)
    }

    fn hidden_turns(&self) -> impl Iterator<Item = &RivalTurn> {
        self.known.rival_turns.iter().filter(|turn| turn.open_move.is_none())
    }
}

/// Puts a card at an index of a hand. If the hand holds the card already, the two cards change places.
fn with_card(hand: &Hand, index: usize, card: Card) -> Hand {
    let mut changed = hand.clone();
    if let Some(held) = hand.cards.iter().position(|it| *it == card) {
        changed.cards.swap(index, held);
    } else if let Some(slot) = changed.cards.get_mut(index) {
        *slot = card;
    }
    changed
}

/// The hidden moves that the opponent showed in each round of a match.
fn hidden_moves_in(memory: &Memory) -> Vec<Vec<Move>> {
    let line = memory.line;
    let shown = line.secrets().iter().filter(|it| it.seat == memory.rival && it.is_known && !it.is_card);
    let moves_in = |round: Range<usize>| {
        shown.clone().filter(|it| round.contains(&it.turn)).map(|it| line.moves()[it.turn]).collect()
    };
    rounds_of(line).map(moves_in).collect()
}

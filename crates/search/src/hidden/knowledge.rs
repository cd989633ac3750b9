//! What a seat knows of a round.

use std::{iter, ops::Range};

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_domain::{Card, other_seat};
use turngrid_rules::{Hand, Line, Move, Position, RulesRunner, Step};

use super::{View, World};
use crate::{Result, random::random_hand};

/// A seat's own hand, and the public facts about the opponent's.
pub struct Knowledge {
    pub position: Position,
    pub seat: Seat,
    pub hand: Hand,
    /// The cards that are in the opponent's hand or still in the deck.
    pub unseen: Vec<Card>,
    /// How many cards have been turned face up.
    pub flipped: usize,
    /// How many cards the opponent has been dealt.
    pub rival_cards: usize,
    /// How many hidden moves the opponent has made.
    pub rival_hidden: usize,
    pub rival_turns: Vec<RivalTurn>,
}

/// A move of the opponent's, which its hand must have allowed.
pub struct RivalTurn {
    pub position: Position,
    /// `None` for a hidden move.
    pub open_move: Option<Move>,
    /// How many cards the opponent had by then.
    pub cards: usize,
    /// How many hidden moves the opponent had made by then.
    pub hidden: usize,
}

impl Knowledge {
    pub fn of(rules: &mut RulesRunner, view: View) -> Result<Self> {
        Self::after(rules, view, view.round())
    }

    /// What the seat knew after the first turns of a round. The view's hand is that of the same round.
    pub fn after(rules: &mut RulesRunner, view: View, turns: Range<usize>) -> Result<Self> {
        let View { line, seat, hand } = view;
        let mut known = Self {
            position: line.positions()[turns.end].clone(),
            seat,
            hand: hand.random.into(),
            unseen: (0..rules.deck_size()).collect(),
            flipped: 0,
            rival_cards: 0,
            rival_hidden: 0,
            rival_turns: Vec::new(),
        };
        for turn in turns {
            let position = &line.positions()[turn];
            match rules.step(position)? {
                Step::Roll => {}
                Step::Flip => {
                    known.flipped += 1;
                    known.unseen.retain(|card| *card != line.moves()[turn]);
                }
                step if rules.seat(position)? == seat => known.add_own(step, hand),
                Step::Deal => known.rival_cards += 1,
                Step::Hide => known.add_rival_move(position, None),
                _ => known.add_rival_move(position, Some(line.moves()[turn])),
            }
        }
        known.unseen.retain(|card| !known.hand.cards.contains(card));
        Ok(known)
    }

    pub fn rival(&self) -> Seat {
        other_seat(self.seat)
    }

    /// A hand for the opponent with a random word and unseen cards, and with no hidden moves yet.
    pub fn deal_to_rival(&self, rng: &mut ChaCha8Rng) -> Hand {
        let mut cards = self.unseen.clone();
        cards.shuffle(rng);
        cards.truncate(self.rival_cards);
        Hand { random: random_hand(rng), cards, hidden: Vec::new() }
    }

    /// The world in which the opponent holds this hand, and the other unseen cards are in a random order.
    pub fn world_with(&self, rival: Hand, rng: &mut ChaCha8Rng) -> World {
        let mut deck: Vec<Card> = self.unseen.iter().copied().filter(|card| !rival.cards.contains(card)).collect();
        deck.shuffle(rng);
        let own = self.hand.clone();
        World { hands: if self.seat == Seat::A { [own, rival] } else { [rival, own] }, deck }
    }

    fn add_own(&mut self, step: Step, whole: &Hand) {
        match step {
            Step::Deal => self.hand.cards.extend(whole.cards.get(self.hand.cards.len())),
            Step::Hide => self.hand.hidden.extend(whole.hidden.get(self.hand.hidden.len())),
            _ => {}
        }
    }

    fn add_rival_move(&mut self, position: &Position, open_move: Option<Move>) {
        let position = position.clone();
        self.rival_turns.push(RivalTurn { position, open_move, cards: self.rival_cards, hidden: self.rival_hidden });
        self.rival_hidden += usize::from(open_move.is_none());
    }
}

impl RivalTurn {
    /// The moves that a hand allowed at this turn. Rules may fail on an impossible hand, which then allows nothing.
    pub fn moves_for(&self, rules: &mut RulesRunner, hand: &Hand) -> Vec<Move> {
        let cards = hand.cards.iter().copied().take(self.cards).collect();
        let hidden = hand.hidden.iter().copied().take(self.hidden).collect();
        rules.moves_for(&self.position, &Hand { random: hand.random, cards, hidden }).unwrap_or_default()
    }

    pub fn fits(&self, rules: &mut RulesRunner, hand: &Hand) -> bool {
        let made = self.open_move.or(hand.hidden.get(self.hidden).copied());
        made.is_some_and(|made| self.moves_for(rules, hand).contains(&made))
    }
}

/// The turns of each round: one range for each show, and a last one for the turns that follow it.
pub fn rounds_of(line: &Line) -> impl Iterator<Item = Range<usize>> {
    let shows = line.shows().iter().map(|show| show.turn);
    let starts = iter::once(0).chain(shows.clone());
    starts.zip(shows.chain([line.moves().len()])).map(|(start, end)| start..end)
}

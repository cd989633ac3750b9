//! The hands and the drawn cards of a round, as a tester who sees everything knows them.

use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_domain::Card;
use turngrid_rules::{
    Hand, Line, Move, Position, Result, RulesRunner, Step,
    steps::{is_card, is_choice, is_secret},
};

/// What a position does not hold: both hands, and the cards that have left the deck since the last show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Secrets {
    pub hands: [Hand; 2],
    pub drawn: Vec<Card>,
}

impl Secrets {
    /// The start of a round in which A's and B's hands have these random words.
    pub fn new(words: [U256; 2]) -> Self {
        Self { hands: words.map(Hand::from), drawn: Vec::new() }
    }

    /// The secrets at each of [`Line::all_positions`]. `last_words` are the random words after the line's last show.
    pub fn along(rules: &mut RulesRunner, line: &Line, last_words: [U256; 2]) -> Vec<Self> {
        let start_of = |round| Self::new(words_of_round(line, round).unwrap_or(last_words));
        let mut round = 0;
        let mut secrets = start_of(round);
        let mut all = Vec::new();
        for turn in 0..=line.moves().len() {
            while line.shows().get(round).is_some_and(|show| show.turn == turn) {
                all.push(secrets);
                round += 1;
                secrets = start_of(round);
            }
            all.push(secrets.clone());
            if let Some(&chosen) = line.moves().get(turn) {
                secrets.follow(rules, &line.positions()[turn], chosen).expect("the line was played before");
            }
        }
        all
    }

    pub fn words(&self) -> [U256; 2] {
        self.hands.each_ref().map(|hand| hand.random)
    }

    pub fn hand(&self, seat: Seat) -> &Hand {
        &self.hands[seat as usize]
    }

    /// Both hands, with other random words.
    pub fn hands_with(&self, words: [U256; 2]) -> [Hand; 2] {
        [0, 1].map(|seat| Hand { random: words[seat], ..self.hands[seat].clone() })
    }

    pub fn cards_left(&self, rules: &RulesRunner) -> Vec<Card> {
        (0..rules.deck_size()).filter(|card| !self.drawn.contains(card)).collect()
    }

    /// What can come next in honest play: the moves that the mover's hand allows, the rolls, or the cards in the deck.
    pub fn options(&self, rules: &mut RulesRunner, position: &Position) -> Result<Vec<Move>> {
        let step = if rules.is_audited() { rules.step(position)? } else { Step::Move };
        if is_card(step) {
            return Ok(self.cards_left(rules));
        }
        let (seat, legal) = rules.turn(position)?;
        if rules.is_audited() && is_choice(step) { rules.moves_for(position, self.hand(seat)) } else { Ok(legal) }
    }

    /// Takes in the move or the card that comes in a position.
    pub fn follow(&mut self, rules: &mut RulesRunner, position: &Position, chosen: Move) -> Result<()> {
        if !rules.is_audited() {
            return Ok(());
        }
        let step = rules.step(position)?;
        if is_card(step) {
            self.drawn.push(chosen);
        }
        if is_secret(step) {
            let hand = &mut self.hands[rules.seat(position)? as usize];
            let list = if step == Step::Deal { &mut hand.cards } else { &mut hand.hidden };
            list.push(chosen);
        }
        Ok(())
    }
}

/// The random words of a round of a line, if the line goes on to that round's show.
pub(crate) fn words_of_round(line: &Line, round: usize) -> Option<[U256; 2]> {
    line.shows().get(round).map(|show| show.hands.each_ref().map(|hand| hand.random))
}

/// Whether a hand has a card or a hidden move.
pub(crate) fn holds_something(hand: &Hand) -> bool {
    !hand.cards.is_empty() || !hand.hidden.is_empty()
}

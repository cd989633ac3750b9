//! The calls that only games with hidden moves or a deck have.

use alloy_primitives::U256;
use turngrid_bindings::{
    ITurnGame::{Outcome, Seat},
    StateRules::cardNameCall,
    limits::{LABEL_LIMIT, RUN_LIMIT},
};
use turngrid_domain::{Card, Place};

use crate::{
    Hand, Move, Position, Result, RulesRunner, calls,
    labels::is_label,
    steps::{is_card, is_secret},
};

impl RulesRunner {
    /// Whether the referee is an `AuditedDealer`: the rules inherit `StateRules`, and declare hands.
    pub fn is_audited(&self) -> bool {
        self.features.is_some_and(|features| features.hands)
    }

    /// How many cards the deck has. It is zero in a game with no deck.
    pub fn deck_size(&self) -> u8 {
        self.deck_size
    }

    /// What a card is called. By default, its number.
    pub fn card_name(&mut self, card: Card) -> String {
        let name = self.ask(cardNameCall { card }).ok().filter(|name| is_label(name, LABEL_LIMIT));
        name.unwrap_or_else(|| card.to_string())
    }

    /// What each card of the deck is called, by its number. Several cards may have one name.
    pub fn card_names(&mut self) -> Vec<String> {
        (0..self.deck_size).map(|card| self.card_name(card)).collect()
    }

    /// Whether a card is dealt or turned up next, so that a "move" in this position is a card's number.
    pub fn is_card_due(&mut self, position: &Position) -> bool {
        self.deck_size != 0 && self.step(position).is_ok_and(is_card)
    }

    /// The position after a hidden move or a face-down card, whatever it was.
    ///
    /// # Errors
    ///
    /// Fails if `applySecret` fails.
    pub fn apply_secret(&mut self, position: &Position) -> Result<Position> {
        self.call(&calls::apply_secret(position))
    }

    /// Like [`apply`](Self::apply), for any step that counts as a turn. `chosen` is not read at `Hide` and `Deal`.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf`, `applySecret` or `applyMove` fails.
    pub fn apply_turn(&mut self, position: &Position, chosen: Move) -> Result<(Position, Outcome)> {
        if self.is_audited() && is_secret(self.step(position)?) {
            return Ok((self.apply_secret(position)?, Outcome::Ongoing));
        }
        self.apply(position, chosen)
    }

    /// The legal moves that the mover's hand allows. Any other move loses the match at the next audit.
    ///
    /// # Errors
    ///
    /// Fails if `movesFor` fails, or in a game that has no audit, `legalMovesOf`.
    pub fn moves_for(&mut self, position: &Position, hand: &Hand) -> Result<Vec<Move>> {
        if self.is_audited() { self.call(&calls::moves_for(position, hand)) } else { Ok(self.turn(position)?.1) }
    }

    /// Whether the rules say that every hand leaves exactly one move here, so that a client may play it without asking.
    pub fn is_forced(&mut self, position: &Position) -> bool {
        self.is_audited() && self.call(&calls::is_forced(position)).unwrap_or(false)
    }

    /// Where each card goes that is due in a position, after `turns` turns of the match and `dealt` cards of the round.
    /// The list is the one that the dealer expects B's message for, and is empty if the deck has run out.
    ///
    /// # Errors
    ///
    /// Fails if `cardsDue` fails.
    pub fn cards_due(&mut self, position: &Position, turns: usize, dealt: usize) -> Result<Vec<Place>> {
        let cards_left = usize::from(self.deck_size).saturating_sub(dealt);
        let limit = RUN_LIMIT.min(cards_left).min(self.turn_limit().saturating_sub(turns));
        Ok(self.call(&calls::cards_due(position, limit))?.iter().copied().map_while(Place::from_byte).collect())
    }

    /// Hidden moves that a seat could have made, given all that the position shows, if the rules offer a guess.
    pub fn guess_hidden(&mut self, position: &Position, seat: Seat, random: U256) -> Option<Vec<Move>> {
        self.call(&calls::guess_hidden(position, seat, random)).ok().filter(|moves| !moves.is_empty())
    }
}

//! The public record of hidden moves and cards, from one show to the next.

use alloy_primitives::{Bytes, U256, aliases::U192, keccak256};
use turngrid_bindings::ITurnGame::Seat;

use super::curve::POINT_BYTES;
use crate::hand::{Card, Place};

/// The bytes of a running hash.
const HASH_BYTES: usize = 24;

/// One player's message for a run of cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeckMessage {
    /// Where each card goes.
    pub places: Vec<Place>,
    /// The player's bytes for each card, one after another.
    pub bytes: Bytes,
}

/// A card that has left the deck, or for which A's message is due.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeckCard {
    /// Where it goes.
    pub place: Place,
    /// B's bytes for it: an entry of A's permutation, or for B's own card a request.
    pub from_b: Bytes,
    /// A's bytes for it: the card if it is face up, an answer to B's request, or nothing for A's own card.
    pub from_a: Bytes,
}

/// What the players have sent since the last show, apart from their open moves. All of it is public.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Round {
    /// The seals of A's hidden moves and of B's.
    pub seals: [Vec<u64>; 2],
    /// The cards that have left the deck, from the top.
    pub dealt: Vec<DeckCard>,
    /// The cards after those, for which B has sent its message and A has not.
    pub pending: Vec<DeckCard>,
}

impl DeckMessage {
    /// The cards that the message deals, as the dealer logs them: each card that is turned face up, and a zero for each
    /// other. It is empty for a message of B's that A must answer.
    pub fn cards(&self, sender: Seat) -> Vec<Card> {
        if sender == Seat::B && self.needs_answer() {
            return Vec::new();
        }
        let parts = self.parts(sender).unwrap_or_default();
        self.places.iter().zip(parts).map(|(place, part)| if *place == Place::Table { part[0] } else { 0 }).collect()
    }

    /// Whether A has bytes to send for any of the cards.
    fn needs_answer(&self) -> bool {
        self.places.iter().any(|place| *place != Place::Hand(Seat::A))
    }

    /// The sender's bytes for each card, unless the message has the wrong length.
    fn parts(&self, sender: Seat) -> Option<Vec<Bytes>> {
        let count = |wanted| self.places.iter().filter(|place| **place == wanted).count();
        // An answer has a byte for each card of the deck, whose size the message's own length gives.
        let answer_bytes = self.bytes.len().checked_sub(count(Place::Table))? / count(Place::Hand(Seat::B)).max(1);
        let length_for = |place| match (sender, place) {
            (Seat::A, Place::Hand(Seat::A)) => 0,
            (Seat::A, Place::Hand(_)) => answer_bytes,
            (_, Place::Hand(Seat::B)) => POINT_BYTES,
            _ => 1,
        };
        let lengths = self.places.iter().copied().map(length_for);
        let mut rest = self.bytes.clone();
        (lengths.clone().sum::<usize>() == rest.len()).then(|| lengths.map(|length| rest.split_to(length)).collect())
    }
}

impl Round {
    /// Whether the deck messages are those that the dealer has taken in. `record` is its `recordOf(id, Deck)`. Nodes can
    /// leave logs out, so check this before you read a card or answer a request.
    pub fn matches(&self, record: &[u8]) -> bool {
        let hashes = [Seat::A, Seat::B].map(|seat| self.running_hash(seat).to_be_bytes::<HASH_BYTES>());
        match record.get(..2 * HASH_BYTES) {
            Some(stored) => stored == hashes.as_flattened(),
            None => self.cards_drawn() == 0,
        }
    }

    /// The running hash of a seat's deck messages.
    pub fn running_hash(&self, seat: Seat) -> U192 {
        let mut hash = U192::ZERO;
        for card in self.dealt.iter().chain(&self.pending) {
            let part = if seat == Seat::A { &card.from_a } else { &card.from_b };
            if !part.is_empty() {
                let input = [&hash.to_be_bytes::<HASH_BYTES>()[..], &[card.place.to_byte()], part].concat();
                hash = U256::from_be_bytes(keccak256(input).0).wrapping_to();
            }
        }
        hash
    }

    /// How many cards B has sent its message for.
    pub fn cards_drawn(&self) -> usize {
        self.dealt.len() + self.pending.len()
    }

    /// The cards that are face up, in order.
    pub fn table(&self) -> impl Iterator<Item = Card> {
        self.dealt.iter().filter(|card| card.place == Place::Table).filter_map(|card| card.from_a.first().copied())
    }

    /// Takes in a deck message. Returns `None` if it is malformed, or does not fit the messages before it.
    pub(super) fn add(&mut self, sender: Seat, message: &DeckMessage) -> Option<()> {
        let parts = message.parts(sender)?;
        let awaited = if sender == Seat::A { &message.places[..] } else { &[] };
        if !self.pending.iter().map(|card| &card.place).eq(awaited) {
            return None;
        }
        if sender == Seat::A {
            self.pending.iter_mut().zip(parts).for_each(|(card, part)| card.from_a = part);
        } else {
            let card = |(place, from_b): (&Place, Bytes)| DeckCard { place: *place, from_b, from_a: Bytes::new() };
            self.pending = message.places.iter().zip(parts).map(card).collect();
        }
        if sender == Seat::A || !message.needs_answer() {
            self.dealt.append(&mut self.pending);
        }
        Some(())
    }
}

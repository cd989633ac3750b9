use alloy_primitives::{B256, U256};
use turngrid_bindings::{ITurnGame::Seat, dealing::Link};

use super::{round::Round, round_key::RoundKey};
use crate::{
    hand::{Hand, Place},
    position::Move,
};

/// A round whose keys are public, so that anyone can derive both hands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevealedRound {
    links: [Link; 2],
    word: B256,
    random_words: [U256; 2],
    places: Vec<Place>,
    hidden: [Vec<Move>; 2],
}

impl RevealedRound {
    /// Returns `None` if one of the round's seals does not open with A's and B's keys.
    pub(super) fn new(round: &Round, [a, b]: [RoundKey; 2]) -> Option<Self> {
        Some(Self {
            links: [a.link, b.link],
            word: a.word,
            random_words: [a.random(), b.random()],
            places: round.dealt.iter().map(|card| card.place).collect(),
            hidden: [a.unseal(&round.seals[0])?, b.unseal(&round.seals[1])?],
        })
    }

    /// A's and B's hands. If cards were dealt, this repeats both shuffles, which takes two hashes for each card of the deck.
    pub fn hands(&self, deck_size: u8) -> [Hand; 2] {
        let keys = self.links.map(|link| RoundKey { link, word: self.word });
        let deck = if self.places.is_empty() { Vec::new() } else { RoundKey::deck(keys, deck_size) };
        [Seat::A, Seat::B].map(|seat| {
            let own = self.places.iter().zip(&deck).filter(|(place, _)| **place == Place::Hand(seat));
            Hand {
                random: self.random_words[seat as usize],
                cards: own.map(|(_, card)| *card).collect(),
                hidden: self.hidden[seat as usize].clone(),
            }
        })
    }

    /// Whether two hands have this round's keys and hidden moves. It takes no hash, and does not look at the cards, which
    /// the keys and the round's open moves determine.
    pub fn has_secrets_of(&self, hands: &[Hand; 2]) -> bool {
        (0..2).all(|seat| hands[seat].random == self.random_words[seat] && hands[seat].hidden == self.hidden[seat])
    }
}

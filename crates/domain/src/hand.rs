use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::Seat;

use crate::position::Move;

/// A card, by its number in the deck.
pub type Card = u8;

/// What only one seat knows, from one show to the next. Packed rules have only the random word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hand {
    /// The word from which the rules derive the seat's dice or other secrets.
    pub random: U256,
    /// The cards that have been dealt to the seat, in order.
    pub cards: Vec<Card>,
    /// The seat's hidden moves, in order.
    pub hidden: Vec<Move>,
}

impl From<U256> for Hand {
    fn from(random: U256) -> Self {
        Self { random, ..Self::default() }
    }
}

/// Where a card from the deck goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Face down, into a seat's hand.
    Hand(Seat),
    /// Face up, on the table.
    Table,
}

impl Place {
    /// Reads the contracts' `Place`.
    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::Hand(Seat::A), Self::Hand(Seat::B), Self::Table].get(usize::from(byte)).copied()
    }

    /// The number of the contracts' `Place`.
    pub fn to_byte(self) -> u8 {
        match self {
            Self::Hand(seat) => seat as u8,
            Self::Table => 2,
        }
    }
}

//! The commit-reveal protocol behind rolls, sealed moves and hands, as a pure state machine.
//!
//! Each player commits to the heads of two hash chains, and later reveals the chains backwards, one *link* (one
//! preimage) at a time. [`DealState`] is what the dealer contract holds at one moment. [`DealLog`] derives that state
//! from the match's events, and checks each event. [`SeatSecrets`] turns the state into a player's next [`Message`].
//!
//! A game with hidden moves or a deck also has a [`Round`]: what both players have sent since the last show. The
//! contract keeps only hashes of the deck messages, so a player needs the match's events to read its cards.
//!
//! The browser has its own copy in JavaScript, and the files in `vectors/` hold the two to the same results.

mod curve;
mod event;
mod log;
mod message;
mod revealed_round;
mod round;
mod round_key;
mod secrets;
mod state;

pub use event::DealEvent;
pub use log::DealLog;
pub use message::Message;
pub use revealed_round::RevealedRound;
pub use round::{DeckCard, DeckMessage, Round};
pub use round_key::RoundKey;
pub use secrets::{ForeignSecret, HandError, SeatSecrets};
pub use state::{DealState, DueStep, Ending, reveals_link};
pub use turngrid_bindings::dealing::Link;

#[cfg(test)]
mod deck_tests;
#[cfg(test)]
mod tests;

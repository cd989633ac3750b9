//! A player's part in rolls, sealed moves, hands and cards: when to send each message of the commit-reveal protocol.
//!
//! The protocol itself is in [`turngrid_domain::dealing`]. A player's secrets are derived from its key, so none is stored.

mod participant;
mod safety;
mod seat;
mod sent_moves;
mod sequence;
mod snapshot;
mod store;
mod view;
mod warnings;

pub(crate) use participant::DealingPlayer;
pub use participant::{DealOutcome, is_resignation};
pub use safety::{ChainTimes, SafeWait, UnsafeStep, last_stretch, rounded};
pub(crate) use store::SecretStore;
pub use store::seat_secret;
pub use view::SeatView;

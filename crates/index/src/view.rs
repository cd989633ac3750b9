//! Reading a `MatchView`.

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::{MatchView, Seat};

/// The other player of a match, for one of its players.
pub fn opponent_of(game: &MatchView, player: Address) -> Address {
    if game.playerA == player { game.playerB } else { game.playerA }
}

/// The seat of one of a match's players, or of whoever would join it.
pub fn seat_of(game: &MatchView, player: Address) -> Seat {
    if game.playerA == player { Seat::A } else { Seat::B }
}

/// An account as people tell it apart. The zero address is "anyone".
pub fn short(account: Address) -> String {
    if account.is_zero() { "anyone".into() } else { format!("{account:#}") }
}

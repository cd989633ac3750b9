//! What a page needs to show one game.

use turngrid_bindings::ITurnGame::Seat;
use turngrid_html::Board;
use turngrid_rules::RulesRunner;

pub(super) struct Look {
    pub board: Board,
    /// What A and B are called.
    pub seats: [String; 2],
}

impl Look {
    pub fn of(rules: &RulesRunner) -> Self {
        Self { board: Board::of(rules), seats: [Seat::A, Seat::B].map(|seat| rules.seat_name(seat).to_owned()) }
    }
}

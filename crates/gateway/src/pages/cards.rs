//! Matches, players and boards in the form that the templates draw.

use std::fmt;

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::{MatchView, Status};
use turngrid_client::{short, summary};

/// An account, shown in short.
#[derive(Clone, Copy)]
pub(super) struct Player(pub Address);

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&short(self.0))
    }
}

pub(super) struct Board {
    pub columns: usize,
    pub cells: Vec<u8>,
}

impl Board {
    pub fn new(cells: Vec<u8>, columns: u8) -> Self {
        Self { columns: usize::from(columns.max(1)), cells }
    }

    pub fn rows(&self) -> usize {
        self.cells.len().div_ceil(self.columns)
    }

    /// The cells as one digit each, which the script replays.
    pub fn digits(&self) -> String {
        self.cells.iter().map(|cell| (*cell).min(2).to_string()).collect()
    }
}

pub(super) struct MatchCard {
    pub id: u64,
    pub players: [Player; 2],
    pub board: Board,
    pub summary: String,
    pub deadline: Option<u64>,
    pub has_started: bool,
    pub rematch_of: Option<u64>,
}

impl MatchCard {
    pub fn new(view: &MatchView, columns: u8) -> Self {
        let unless_zero = |number: u64| (number != 0).then_some(number);
        Self {
            id: view.matchId.saturating_to(),
            players: [Player(view.playerA), Player(view.playerB)],
            board: Board::new(view.cells.clone(), columns),
            summary: summary(view),
            deadline: unless_zero(view.deadline.saturating_to()),
            has_started: matches!(view.status, Status::Active | Status::Settled),
            rematch_of: unless_zero(view.rematchOf.saturating_to()),
        }
    }
}

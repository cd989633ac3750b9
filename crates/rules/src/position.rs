use std::fmt;

use alloy_primitives::aliases::U192;
use turngrid_bindings::ITurnGame::MatchView;

/// A position, packed as its game's rules pack it. Only they can say what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position(U192);

impl Position {
    /// Where a match stands.
    pub fn of(view: &MatchView) -> Self {
        Self(view.board)
    }

    /// What the contracts call its `board`.
    pub fn board(self) -> U192 {
        self.0
    }
}

impl From<U192> for Position {
    fn from(board: U192) -> Self {
        Self(board)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

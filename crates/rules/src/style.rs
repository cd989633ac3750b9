//! How a game's board and pieces look. The terminal, the pages and the report all draw from this.

use std::ops::Range;

use turngrid_bindings::{
    ITurnGame::Seat,
    Rules::{Shape, Surface},
};

/// How a game looks. Every `Usual` value has been replaced by a specific one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Style {
    /// What the cells look like.
    pub surface: Surface,
    /// The seat at the top of the board, for which it is turned round.
    pub top: Option<Seat>,
    /// A's and B's colours as `0xRRGGBB`, or `None` for the default colours.
    pub colours: Option<[u32; 2]>,
    /// The piece for each cell value, starting at value 1.
    pub pieces: Vec<Piece>,
    /// The parts of the grid that are drawn, each by itself. If there are none, the grid is one board.
    pub areas: Vec<Area>,
}

/// A named rectangle of the grid, such as a fleet or a player's cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    /// Its name, which may be empty.
    pub name: String,
    /// The seat that owns it, if any.
    pub owner: Option<Seat>,
    /// Its columns, counting from 0 at the left.
    pub columns: Range<u8>,
    /// Its rows, counting from 0 at the top.
    pub rows: Range<u8>,
}

/// What stands for one cell value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// How it is drawn.
    pub shape: Shape,
    /// The seat that owns the piece, if any.
    pub owner: Option<Seat>,
}

impl Default for Style {
    fn default() -> Self {
        Self { surface: Surface::Plain, top: None, colours: None, pieces: Vec::new(), areas: Vec::new() }
    }
}

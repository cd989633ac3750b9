//! How a game's board and pieces look. The terminal, the pages and the report all draw from this.

use turngrid_bindings::{
    ITurnGame::Seat,
    Rules::{Owner, Shape, Surface, boardStyleCall, pieceStyleCall},
};

use crate::{RulesRunner, undeclared};

/// How a game looks. Nothing in it is left as `Usual`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Style {
    /// What the cells look like.
    pub surface: Surface,
    /// The seat at the top of the board, for which it is turned round.
    pub top: Option<Seat>,
    /// A's and B's as `0xRRGGBB`, unless they have the usual ones.
    pub colours: Option<[u32; 2]>,
    /// For each cell value from 1.
    pub pieces: Vec<Piece>,
}

/// What stands for one cell value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// How it is drawn.
    pub shape: Shape,
    /// Whose it is.
    pub owner: Option<Seat>,
}

impl Default for Style {
    fn default() -> Self {
        Self { surface: Surface::Plain, top: None, colours: None, pieces: Vec::new() }
    }
}

fn seat(owner: Owner) -> Option<Seat> {
    [(Owner::A, Seat::A), (Owner::B, Seat::B)].into_iter().find(|(known, _)| *known == owner).map(|(_, seat)| seat)
}

impl RulesRunner {
    /// What the rules declare, and the usual look where they do not.
    pub(crate) fn read_style(&mut self) -> Style {
        let mut style = undeclared::style(self);
        if let Ok(board) = self.ask(boardStyleCall)
            && !matches!(board.surface, Surface::Usual | Surface::__Invalid)
        {
            let colours = Some([board.colourA.to(), board.colourB.to()]).filter(|[a, b]| a != b);
            style = Style { surface: board.surface, top: seat(board.top), colours, ..style };
        }
        for (piece, value) in style.pieces.iter_mut().zip(1..=u8::MAX) {
            let Ok(declared) = self.ask(pieceStyleCall::from((value,))) else { break };
            if !matches!(declared.shape, Shape::Usual | Shape::__Invalid) {
                *piece = Piece { shape: declared.shape, owner: seat(declared.owner) };
            }
        }
        style
    }
}

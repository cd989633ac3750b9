//! A game's bytecode run off chain: what it declares, its positions and lines of play, their names, and drawing.

mod diagram;
mod names;
mod runner;
mod summary;

pub use diagram::{Coordinates, DEFAULT_LEGEND, Diagram, draw_board, mark};
pub use runner::Rules;
pub use summary::summary;

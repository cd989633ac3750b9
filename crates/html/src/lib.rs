//! Draws a game's board as SVG, and holds the stylesheet that the gateway's pages and a season's report share.

mod board;
mod piece;

pub use board::Board;

/// The stylesheet of the gateway's pages and of reports.
pub const STYLESHEET: &str =
    concat!(include_str!("../style.css"), include_str!("../board.css"), include_str!("../match.css"));

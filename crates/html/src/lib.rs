//! What people see in a browser, apart from any server: boards as SVG, the stylesheet, and a season's static report.

mod board;
mod pgn;
mod piece;
mod report;

pub use board::Board;
pub use report::{Error, write_report};

/// The stylesheet of the gateway's pages and of reports.
pub const STYLESHEET: &str = include_str!("../style.css");

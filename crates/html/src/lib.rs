//! Draws a game's board as SVG, and a match's moves as HTML, for the gateway's pages and a season's report.
//!
//! Everything comes from what the rules declare, and every text in the markup is escaped.
//!
//! ```
//! use turngrid_bindings::ConnectFour;
//! use turngrid_html::{Board, Replay};
//! use turngrid_rules::{Line, RulesRunner};
//!
//! let mut rules = RulesRunner::new(ConnectFour::ARTIFACT.runtime_code.into())?;
//! let line = Line::replay(&mut rules, [3, 4])?;
//! let names = line.names(&mut rules);
//! let replay = Replay::new(&mut rules, line, names);
//! let board = Board::of(&rules);
//!
//! assert!(replay.news(&mut rules, &board, None).contains("Yellow drops a disc in column 4."));
//! assert!(board.thumbnail(&replay.cells(&mut rules, 2)?).starts_with("<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod area;
mod board;
mod piece;
mod replay;
mod words;

pub use board::Board;
pub use replay::{Note, Replay, ReplayStep, StepKind};

/// The stylesheet of the gateway's pages and of reports.
pub const STYLESHEET: &str =
    concat!(include_str!("../style.css"), include_str!("../board.css"), include_str!("../match.css"));

//! Runs a game's rules off chain, from the game's own bytecode.
//!
//! A [`RulesRunner`] calls the rules' pure functions, a [`Line`] is a sequence of moves with the positions that they
//! lead through, and a [`Diagram`] draws a board as text. No game's rules are written in Rust.
//!
//! ```
//! use turngrid_bindings::{Chess, ITurnGame::Outcome};
//! use turngrid_rules::{Line, RulesRunner};
//!
//! let mut rules = RulesRunner::new(Chess::ARTIFACT.runtime_code.into())?;
//!
//! // Read moves by name, or by an alias such as standard algebraic notation.
//! let (mut line, _) = Line::read(&mut rules, &["f2f3 e5 g4"])?;
//! assert_eq!(line.names(&mut rules), ["f2f3", "e7e5", "g2g4"]);
//!
//! // Find one of the legal moves, and play it.
//! let mate = rules.find_move(line.end(), "Qh4#")?.expect("the move is legal");
//! assert_eq!(line.play(&mut rules, mate)?, Outcome::BWins);
//!
//! let cells = rules.cells(line.end())?;
//! println!("{}", rules.draw(&cells));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod areas;
mod cache;
pub mod calls;
mod dealt;
mod diagram;
mod draw_cause;
mod error;
mod executor;
mod hidden;
pub mod labels;
mod line;
mod load;
mod move_list;
mod name_cache;
mod names;
mod notation;
mod reading;
mod runner;
mod spellings;
pub mod steps;
mod style;
mod summary;
mod undeclared;

pub use calls::Call;
pub use dealt::{Features, Mover};
pub use diagram::{Coordinates, DEFAULT_LEGEND, Diagram};
pub use draw_cause::DrawCause;
pub use error::{Error, Result};
pub use executor::gas_limit;
pub use line::{Line, SecretTurn, Show};
pub use move_list::{list_moves, with_ranges};
pub use names::Counter;
pub use notation::ReadError;
pub use reading::{Misread, Numbers, SeatTurn, TurnTree, read_moves};
pub use runner::RulesRunner;
pub use spellings::Spellings;
pub use style::{Area, Piece, Style};
pub use summary::{summary, summary_with};
pub use turngrid_bindings::{
    DealtRules::Step,
    Rules::{Shape, Surface},
};
pub use turngrid_domain::{Hand, Move, Position};

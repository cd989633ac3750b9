//! The model of a match that all other crates share. Nothing here reads a chain or runs a game's rules.
//!
//! A [`Match`] says who plays, where the match stands, and what it is [waiting for](WaitingFor). Its [`Position`] is
//! opaque: only the game's rules can draw it or list its moves, and a [`Turn`] is a match together with those moves.

mod abi;
pub mod dealing;
mod hand;
mod matches;
mod next_step;
mod position;

pub use hand::{Card, Hand, Place};
pub use matches::{Match, Turn, WaitingFor, other_seat};
pub use next_step::NextStep;
pub use position::{Move, Position};
pub use turngrid_bindings::{
    DealtRules::Step,
    IDealer::Phase,
    ITurnGame::{Outcome, Reason, Seat, Status},
};

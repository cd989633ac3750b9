//! The test oracle: an independent model of the referee, the dealer and the rivalry records, in plain Rust.
//!
//! It deliberately shares no state machine with the client or the indexer, so that a mistake there cannot hide one in
//! the contracts.

mod audit;
mod calls;
mod deal;
mod dealer;
mod execution;
mod state;

pub(crate) use execution::CallError;
pub(crate) use state::{ModelMatch, Observed, RefereeModel, reason_name};

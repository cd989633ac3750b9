//! Tests TurnGrid games and apps from `cargo test`, on an EVM that runs inside the test process.
//!
//! | To | Use |
//! | --- | --- |
//! | Run the checks that every game must pass | [`conformance::check`] |
//! | Write a test that sends calls from named accounts | [`Table`] |
//! | Fuzz a game against your own Rust model of its rules | [`Campaign`] and [`RulesModel`] |
//! | Check an app's manifest, and that the app refuses ether | [`app::check`] |
//! | Check the hooks of a game that inherits only `RivalryMemory` | [`memory::check`] |
//! | Do what `turngrid test` and `turngrid perft` do | [`survey`] and [`perft`] |
//!
//! Each tool takes a contract's [`Artifact`](turngrid_bindings::Artifact). The `turngrid-build` crate generates an
//! `ARTIFACT` for each of your own contracts. A failed check returns a [`Fault`], which a test can return with `?`.
//!
//! # Example
//!
//! This example tests the built-in tic-tac-toe, whose contract is called `TurnGrid`.
//!
//! ```
//! use turngrid_bindings::{
//!     ITurnGame::{ITurnGameErrors, playMoveCall},
//!     TurnGrid,
//! };
//! use turngrid_harness::{Campaign, ContractRules, Seating, Table, actions, conformance, manifest};
//!
//! let game = &TurnGrid::ARTIFACT;
//! conformance::check_quickly(game)?;
//! manifest::check(game)?;
//!
//! let mut table = Table::new(game);
//! let [alice, bob] = table.accounts(["alice", "bob"]);
//! let id = table.start(alice, bob);
//!
//! // Alice moves first, so the contract refuses Bob's move.
//! let error = table.refusal(bob, playMoveCall { id, r#move: 4 });
//! assert!(matches!(error, ITurnGameErrors::NotYourTurn(_)));
//!
//! // Alice takes the top row.
//! table.play(id, [0, 3, 1, 4, 2]);
//! assert_eq!(table.view(id).winner, alice);
//!
//! // Fuzz the game with 2 random sequences of up to 20 calls.
//! Campaign::new(game, ContractRules::of(game), Seating::Direct).run(2, actions(20))?;
//! # Ok::<(), turngrid_harness::Fault>(())
//! ```
//!
//! The EVM is about forty times slower without optimization, so add this to the `Cargo.toml` of a crate that uses the harness:
//!
//! ```toml
//! [profile.dev.package]
//! turngrid-evm = { opt-level = 3 }
//! revm-interpreter = { opt-level = 3 }
//! alloy-primitives = { opt-level = 3 }
//! keccak = { opt-level = 3 }
//! ```

mod action;
pub mod app;
mod call_log;
mod campaign;
mod checks;
pub mod conformance;
mod driver;
mod explain;
mod fairness;
mod fault;
mod hands;
mod ledger;
mod liars;
pub mod manifest;
pub mod memory;
mod model;
mod mutant;
mod next_actor;
mod other_hands;
pub mod perft;
mod playout;
pub mod reference;
mod repetitions;
mod rules_model;
mod secrets;
pub mod storage_layout;
pub mod survey;
mod table;
mod views;
pub mod zero_value;

pub use action::{Action, Who, actions};
pub use campaign::{Campaign, Coverage, Milestone};
pub use explain::{Failure, Scene, SourceLine};
pub use fault::Fault;
pub use rules_model::{ContractRules, ModelPosition, RulesModel};
pub use table::{Bookmark, Seating, Table};
pub use turngrid_domain::{
    Hand, Place,
    dealing::{DealState, DeckMessage, HandError, Message},
};

//! Typed bindings and bytecode of every contract under `contracts/`, generated at build time.
//!
//! Each contract has a module with its calls, events and errors, its `ABI` and, if it can be deployed, its
//! [`Artifact`]. What all games share is in [`ITurnGame`].
//!
//! ```
//! use turngrid_bindings::{ITurnGame, TurnGrid, sol_types::SolCall};
//!
//! assert!(TurnGrid::ARTIFACT.is_game);
//! assert_eq!(ITurnGame::playMoveCall::SIGNATURE, "playMove(uint256,uint8)");
//! ```

// Generated code names this crate the same way here and in other people's crates.
extern crate self as turngrid_bindings;

mod artifact;
pub mod dealing;
pub mod interface_ids;
pub mod limits;
mod signed_call;
mod size;

pub use alloy_sol_types as sol_types;
pub use artifact::{
    Artifact, CREATE2_FACTORY, CREATE2_SALT, Clocks, LazyAbi, find, games, referee_init_code, text_init_code,
};
pub use signed_call::call_digest;
pub use size::TooLarge;

/// The most gas that a transaction may have since Osaka (EIP-7825). Some nodes hold reads to it too.
pub const GAS_CAP: u64 = 1 << 24;

include!(concat!(env!("OUT_DIR"), "/contracts.rs"));

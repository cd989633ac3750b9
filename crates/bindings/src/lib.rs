//! Typed [alloy](https://alloy.rs) bindings and bytecode for TurnGrid's contracts, generated at build time.
//!
//! Each contract has a module with a type for each of its functions, events and errors, documented by the contract's
//! NatSpec. The module also has the contract's `ABI` and, if the contract can be deployed, its [`Artifact`].
//!
//! | To | Use |
//! | --- | --- |
//! | Call any game, or decode its events and errors | [`ITurnGame`] |
//! | Read a rivalry or a manifest | [`IRivalryMemory`], [`IAppMeta`] |
//! | Take part in the commit-reveal protocol | [`IDealer`] and [`dealing`] |
//! | Read a state of any shape, or send hidden moves and deck messages | [`IStateGame`], [`IAuditedDealer`] |
//! | Deploy a built-in game | [`find`], [`games`] and [`Artifact::init_code`] |
//! | Generate such bindings for your own contracts | The `turngrid-build` crate |
//!
//! # Example
//!
//! This example computes the address of the built-in chess game, encodes a move, and decodes a revert.
//!
//! ```
//! use alloy_primitives::U256;
//! use turngrid_bindings::{
//!     CREATE2_FACTORY, CREATE2_SALT, Chess, Clocks,
//!     ITurnGame::{ITurnGameErrors, UnknownMatch, playMoveCall},
//!     sol_types::{SolCall, SolError, SolInterface},
//! };
//!
//! // A game's address depends only on its code and its clocks, so it is the same on every chain.
//! let init_code = Chess::ARTIFACT.init_code(Clocks::default());
//! let address = CREATE2_FACTORY.create2_from_code(CREATE2_SALT, init_code);
//!
//! // Send this calldata to the game with any Ethereum client.
//! let id = U256::from(7);
//! let calldata = playMoveCall { id, r#move: 4 }.abi_encode();
//! assert!(calldata.starts_with(&playMoveCall::SELECTOR));
//! println!("send {} bytes to {address}", calldata.len());
//!
//! // The game would answer with this revert data if match 7 did not exist.
//! let revert_data = UnknownMatch { id }.abi_encode();
//! let error = ITurnGameErrors::abi_decode(&revert_data)?;
//! assert!(matches!(error, ITurnGameErrors::UnknownMatch(unknown) if unknown.id == id));
//! # Ok::<(), turngrid_bindings::sol_types::Error>(())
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
    AUDITED_DEALER_NEEDS, Artifact, CREATE2_FACTORY, CREATE2_SALT, Clocks, LazyAbi, find, games, referee_arguments,
    referee_init_code, text_init_code,
};
pub use signed_call::call_digest;
pub use size::TooLarge;

/// The most gas that a transaction may have since Osaka (EIP-7825). Some nodes hold reads to it too.
pub const GAS_CAP: u64 = 1 << 24;

include!(concat!(env!("OUT_DIR"), "/contracts.rs"));

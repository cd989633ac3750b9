//! Chooses moves by searching a game's own rules.
//!
//! A search knows a game only through its rules, and measures its effort in the gas that the rules use. A move therefore
//! takes about as long in any game, and a seed gives the same moves however fast the machine is.
//!
//! ```
//! use std::time::Duration;
//!
//! use rand::SeedableRng;
//! use rand_chacha::ChaCha8Rng;
//! use turngrid_bindings::TurnGrid;
//! use turngrid_rules::RulesRunner;
//! use turngrid_search::{SeenPositions, choose, gas_at};
//!
//! let mut rules = RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into())?;
//! let start = rules.initial();
//! let mut rng = ChaCha8Rng::seed_from_u64(1);
//! let cell = choose(&mut rules, &SeenPositions::default(), &start, gas_at(1), Duration::MAX, &mut rng)?;
//! assert!(cell < 9);
//! # Ok::<(), turngrid_search::Error>(())
//! ```

mod budget;
pub mod dealt;
mod deterministic;
mod error;
pub mod hidden;
mod outcome;
pub mod poker;
mod proof;
mod random;
mod threats;

pub use budget::{ARENA_LEVEL, DEFAULT_LEVEL, LEVELS, gas_at};
pub use deterministic::{SeenPositions, choose};
pub use error::{Error, Result};
pub use proof::{TACTICAL_DEPTH, best_moves};
pub use random::pick;

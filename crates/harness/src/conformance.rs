//! The suite that any game must pass. It needs no model of the game's rules.
//!
//! ```no_run
//! turngrid_harness::conformance::check(&turngrid_bindings::ConnectFour::ARTIFACT).unwrap();
//! ```

use turngrid_bindings::Artifact;

use crate::{Action, Campaign, ContractRules, Fault, Milestone::*, Seating, actions, manifest, zero_value};

/// Checks zero value, the manifest, and random stories against the game's own pure rules.
pub fn check(game: &'static Artifact) -> Result<(), Fault> {
    zero_value::check_abi(game)?;
    check_play(game, Seating::Direct)?;
    zero_value::check(game)?;
    manifest::check(game)
}

/// The random stories alone, under either seating.
pub fn check_play(game: &'static Artifact, seating: Seating) -> Result<(), Fault> {
    let coverage = Campaign::new(game, ContractRules::of(game), seating).run(24, actions(80))?;
    coverage.require(&[PlayedOut, Timeout, Resignation, Cancellation, Rematch])
}

/// Plays the actions that a failure printed.
pub fn replay(game: &'static Artifact, story: &[Action]) -> Result<(), Fault> {
    Campaign::new(game, ContractRules::of(game), Seating::Direct).replay(story)
}

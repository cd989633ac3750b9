//! The suite that any game must pass. It needs no model of the game's rules.
//!
//! ```no_run
//! turngrid_harness::conformance::check(&turngrid_bindings::ConnectFour::ARTIFACT).unwrap();
//! ```

use turngrid_bindings::{Artifact, Clocks};

use crate::{
    Action, Campaign, ContractRules, Fault, Milestone,
    Milestone::*,
    Seating, Table, actions,
    fault::ensure,
    manifest,
    playout::{self, Scrutiny},
    questions::Questions,
    zero_value,
};

const MILESTONES: &[Milestone] = &[PlayedOut, Timeout, Resignation, Cancellation, Rematch, AgreedDraw];
/// The effort after which a run that has reached every milestone stops, and the same for playouts.
const STORY_GAS: u64 = 1_000_000_000;
const PLAYOUT_GAS: u64 = 100_000_000;

/// Checks size, purity, zero value, the manifest, random stories against the game's own pure rules, and that play ends.
pub fn check(game: &'static Artifact) -> Result<(), Fault> {
    check_deployment(game)?;
    zero_value::check_abi(game)?;
    check_play_ends(game)?;
    check_play(game, Seating::Direct)?;
    zero_value::check(game)?;
    manifest::check(game)
}

/// What [`check`] can tell in about a second, for rules that are about to be deployed. It refuses `console.log` too.
pub fn check_quickly(game: &'static Artifact) -> Result<(), Fault> {
    check_deployment(game)?;
    let logs = turngrid_evm::calls_console(game.runtime_code);
    ensure!(!logs, "the rules call console.log, which only `turngrid test` allows: remove it");
    zero_value::check_abi(game)?;
    check_play_ends(game)?;
    crate::Rules::initial(&mut ContractRules::of(game))?;
    manifest::check(game)
}

/// The random stories alone, under either seating.
pub fn check_play(game: &'static Artifact, seating: Seating) -> Result<(), Fault> {
    Campaign::new(game, ContractRules::of(game), seating).run_until(MILESTONES, STORY_GAS, 24, actions(80))
}

/// Whether the game can be put on a table at all. What takes a game and returns no `Result` panics where this fails.
pub fn check_deployment(game: &'static Artifact) -> Result<(), Fault> {
    ensure!(game.is_game, "{} is no game: it inherits neither Rules nor TurnGame", game.name);
    let is_current = game.front().abi.function("offerDraw").is_some();
    ensure!(is_current, "{} was compiled with an earlier TurnGame: update the library, and build it again", game.name);
    Table::try_with(game, Clocks::default(), Seating::Direct).map(drop)
}

fn check_play_ends(game: &'static Artifact) -> Result<(), Fault> {
    let mut rules = Questions::of(game)?;
    for seed in 0..24 {
        if rules.work() < PLAYOUT_GAS {
            playout::play(&mut rules, seed, Scrutiny::Moves)?;
        }
    }
    Ok(())
}

/// Plays the actions that a failure printed.
pub fn replay(game: &'static Artifact, story: &[Action]) -> Result<(), Fault> {
    Campaign::new(game, ContractRules::of(game), Seating::Direct).replay(story)
}

//! Random stories against models that know nothing of the contracts.

use proptest::prelude::*;
use turngrid_bindings::{ConnectFour, TurnGrid};
use turngrid_harness::{Action, Campaign, ContractRules, Fault, Milestone, Milestone::*, Seating, actions};

use crate::rules::{connect_four, tic_tac_toe};

const EVERYTHING: [Milestone; 7] = [Win, Draw, AgreedDraw, Timeout, Resignation, Cancellation, Rematch];

#[test]
fn turn_grid_agrees_with_the_model() -> Result<(), Fault> {
    Campaign::new(&TurnGrid::ARTIFACT, tic_tac_toe(), Seating::Direct).run(64, actions(100))?.require(&EVERYTHING)
}

#[test]
fn the_same_rules_behind_a_referee_agree_with_the_model() -> Result<(), Fault> {
    let campaign = Campaign::new(&turngrid_tests::TurnGridRules::ARTIFACT, tic_tac_toe(), Seating::Direct);
    campaign.run(24, actions(80))?.require(&EVERYTHING)
}

#[test]
fn connect_four_agrees_with_the_model() -> Result<(), Fault> {
    let coverage = Campaign::new(&ConnectFour::ARTIFACT, connect_four(), Seating::Direct).run(16, actions(80))?;
    // Random play almost never fills the board. The draw has a test of its own.
    coverage.require(&[Win, Timeout, Resignation, Cancellation, Rematch])
}

#[test]
fn a_run_in_which_nearly_every_call_reverts_fails() {
    let hopeless = actions(30).prop_map(|mut story| {
        story.retain(|action| !matches!(action, Action::Accept { .. } | Action::AcceptFrom { .. }));
        story
    });
    let coverage = Campaign::new(&TurnGrid::ARTIFACT, tic_tac_toe(), Seating::Direct).run(8, hopeless).unwrap();
    let fault = coverage.require(&EVERYTHING).unwrap_err().to_string();
    assert!(fault.contains("Win, Draw, AgreedDraw, Timeout, Resignation") && fault.contains("Rematch"), "{fault}");
}

#[test]
fn the_dealer_agrees_with_the_model() -> Result<(), Fault> {
    let game = &turngrid_tests::Medley::ARTIFACT;
    let coverage = Campaign::new(game, ContractRules::of(game), Seating::Direct).run(24, actions(80))?;
    coverage.require(&[Win, AgreedDraw, Timeout, Resignation, Cancellation, Rematch])?;
    for game in [&turngrid_tests::Rolling::ARTIFACT, &turngrid_tests::Sealing::ARTIFACT] {
        Campaign::new(game, ContractRules::of(game), Seating::CallAccounts)
            .run(4, actions(40))?
            .require(&[PlayedOut])?;
    }
    Ok(())
}

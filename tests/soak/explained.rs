//! The slow cases of the suite `explained`.

use std::collections::BTreeMap;

use turngrid_tests::*;

use crate::support::{
    forge_failures::{assert_only_fixed_tests_pass, flawed_and_fixed},
    surveys::{difference, test},
};

#[test]
fn a_large_grid_and_an_expensive_list_of_moves_conform() {
    test(&OnALargeGrid::ARTIFACT, 0, None).unwrap();
    let view = test(&ListsDearly::ARTIFACT, 0, None).unwrap().dearest_view;
    assert!((280_000..400_000).contains(&view.gas), "{view:?}");
}

#[test]
fn the_forge_test_of_every_kind_of_failure_fails_until_the_rules_are_fixed() {
    let flawed = [
        &Overflows::ARTIFACT,
        &Spins::ARTIFACT,
        &MissesTheEnd::ARTIFACT,
        &GoesNowhere::ARTIFACT,
        &StartsWithB::ARTIFACT,
        &ContradictsItself::ARTIFACT,
        &EvaluatesForEver::ARTIFACT,
        &StatusBreaksALine::ARTIFACT,
        &AliasesClash::ARTIFACT,
        &NamesFewCells::ARTIFACT,
        &NamesOneSeat::ARTIFACT,
    ];
    let mut tests = BTreeMap::new();
    let rings = [&NamesClash::ARTIFACT, &NamesAnotherNumber::ARTIFACT, &LacksASymbol::ARTIFACT];
    let duels = [
        &MovesTellTheCall::ARTIFACT,
        &NamesTellTheCall::ARTIFACT,
        &EndsBetweenTheCalls::ARTIFACT,
        &ShowsTwice::ARTIFACT,
        &AddsTheHands::ARTIFACT,
        &ShowsAnotherBit::ARTIFACT,
    ];
    let wagers = [
        &NamesOtherBits::ARTIFACT,
        &RevertsOnZero::ARTIFACT,
        &DeclaresNoHands::ARTIFACT,
        &ForgetsTheState::ARTIFACT,
        &PacksTheState::ARTIFACT,
        &PadsALargeGrid::ARTIFACT,
    ];
    let submarines = [
        &DeniesAHit::ARTIFACT,
        &AllowsNoAnswer::ARTIFACT,
        &AllowsTooMuch::ARTIFACT,
        &AllowsACellTwice::ARTIFACT,
        &ForcesAShot::ARTIFACT,
        &HidesForEver::ARTIFACT,
        &AnswersSlowly::ARTIFACT,
        &NamesTooEarly::ARTIFACT,
        &ShowsOneSea::ARTIFACT,
        &GuessesTooMany::ARTIFACT,
        &TellsInTwoLines::ARTIFACT,
        &CountsTwice::ARTIFACT,
        &DrawsOneSea::ARTIFACT,
    ];
    let tricks = [
        &FollowsASealedCard::ARTIFACT,
        &NamesOneCard::ARTIFACT,
        &DeckOf65::ARTIFACT,
        &RunsOutOfCards::ARTIFACT,
        &FlipsTooFew::ARTIFACT,
        &FlipsTooMany::ARTIFACT,
        &MovesAtADeal::ARTIFACT,
        &DealsByTheFlip::ARTIFACT,
        &TellsAShowBadly::ARTIFACT,
    ];
    let families = [
        ("Race", &flawed[..]),
        ("Ring", &rings),
        ("Duel", &duels),
        ("Wager", &wagers),
        ("Submarine", &submarines),
        ("Trick", &tricks),
    ];
    for (sound, &game) in families.into_iter().flat_map(|(sound, games)| games.iter().map(move |game| (sound, game))) {
        tests.extend(flawed_and_fixed(game, sound));
    }
    let differences =
        ["if (a == 1) said.moves = [1]", "if (a == 1) said.moves = [1, 2, 3, 4]", "cells[1] = 2", r#"said.seat = "A""#];
    for (index, change) in differences.into_iter().enumerate() {
        tests.insert(format!("FlawedByTheReference{index}"), difference(change).forge_test.unwrap());
    }

    assert_only_fixed_tests_pass(&tests);
}

#[test]
fn no_sound_fixture_gets_a_warning() {
    let packed = [&Race::ARTIFACT, &Ring::ARTIFACT, &Corners::ARTIFACT, &Reversi::ARTIFACT, &TurnGridRules::ARTIFACT];
    let dealt = [&Duel::ARTIFACT, &Rolling::ARTIFACT, &Sealing::ARTIFACT, &Showing::ARTIFACT, &Medley::ARTIFACT];
    let states = [&StateRolling::ARTIFACT, &StateSealing::ARTIFACT, &StateShowing::ARTIFACT, &StateMedley::ARTIFACT];
    for game in packed.into_iter().chain(dealt).chain(states) {
        let warnings = test(game, 1, None).unwrap_or_else(|failure| panic!("{}: {failure}", game.name)).warnings;
        assert!(warnings.is_empty(), "{}: {warnings:?}", game.name);
    }
}

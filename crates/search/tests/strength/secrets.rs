//! Games with cards or hidden moves. No constant of the search was tuned on these seeds.

use std::time::Duration;

use turngrid_bindings::{Battleship, Holdem};
use turngrid_rules::RulesRunner;
use turngrid_search::{
    ARENA_LEVEL,
    poker::{Style, style_of},
};
use turngrid_tests::{FollowSuit, HigherOrLower, Leduc};

use crate::hidden_match::{Bot, Series, assert_beats_random};

const SEED: u64 = 100_000;

#[test]
fn the_search_wins_16_of_20_against_random_at_holdem() {
    assert_beats_random(&Holdem::ARTIFACT, ARENA_LEVEL, SEED..SEED + 20, 80);
}

#[test]
fn the_search_wins_16_of_20_against_random_at_leduc() {
    assert_beats_random(&Leduc::ARTIFACT, ARENA_LEVEL, SEED..SEED + 20, 80);
}

#[test]
fn the_search_wins_16_of_20_against_random_at_battleship_even_at_its_lowest_level() {
    assert_beats_random(&Battleship::ARTIFACT, 1, SEED..SEED + 20, 80);
}

#[test]
fn the_search_beats_random_where_the_rules_give_it_no_help() {
    assert_beats_random(&HigherOrLower::ARTIFACT, ARENA_LEVEL, SEED..SEED + 10, 80);
    assert_beats_random(&FollowSuit::ARTIFACT, ARENA_LEVEL, SEED..SEED + 80, 58);
}

#[test]
fn the_search_beats_a_bot_that_always_calls_and_one_that_is_always_all_in() {
    for rival in [Bot::Lowest, Bot::AllIn] {
        let series = Series::play(&Holdem::ARTIFACT, Bot::Remembering(2), rival, SEED..SEED + 12);
        assert!(series.won > series.lost, "{rival:?}: won {} and lost {}", series.won, series.lost);
    }
}

#[test]
fn a_style_is_recognised_from_the_hands_that_it_has_shown() {
    let rules = &mut RulesRunner::new(Holdem::ARTIFACT.runtime_code.into()).unwrap();
    let style = |bluffs, folds| Style { bluffs, folds, value_bets: 0.35, carelessness: 0.0, minds_score: 1.0 };
    for played in [style(0.05, 0.7), style(0.55, 0.2)] {
        let series =
            Series::play(&Holdem::ARTIFACT, Bot::InStyle(style(0.3, 0.45)), Bot::InStyle(played), SEED..SEED + 10);
        let read = style_of(rules, &series.memories(), Duration::MAX).unwrap();
        assert!((read.bluffs - played.bluffs).abs() < 0.2, "{read:?}");
        assert!((read.folds - played.folds).abs() < 0.2, "{read:?}");
    }
}

//! A few matches of several games against random moves. The soak tests play more.

mod against_random;
mod hidden_match;
mod secrets;

use against_random::assert_beats_random;
use turngrid_bindings::{Backgammon, Goofspiel, LiarsDice};
use turngrid_search::{ARENA_LEVEL, DEFAULT_LEVEL};
use turngrid_tests::{Gomoku, StateSealing};

#[test]
fn the_search_beats_random_at_backgammon() {
    assert_beats_random(&Backgammon::ARTIFACT, DEFAULT_LEVEL, 1, 90);
}

#[test]
fn the_search_beats_random_at_goofspiel() {
    assert_beats_random(&Goofspiel::ARTIFACT, DEFAULT_LEVEL, 2, 70);
}

#[test]
fn the_search_beats_random_at_liars_dice() {
    assert_beats_random(&LiarsDice::ARTIFACT, DEFAULT_LEVEL, 1, 75);
}

#[test]
fn the_search_beats_random_at_gomoku() {
    assert_beats_random(&Gomoku::ARTIFACT, ARENA_LEVEL, 2, 100);
}

#[test]
fn the_search_beats_random_at_sealed_moves_with_a_state() {
    assert_beats_random(&StateSealing::ARTIFACT, ARENA_LEVEL, 2, 50);
}

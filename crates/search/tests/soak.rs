//! `DEALT_MATCHES=200 cargo test --test soak beats_random -- --nocapture` prints the figures for that many matches.

#[path = "strength/against_random.rs"]
mod against_random;
#[path = "strength/hidden_match.rs"]
mod hidden_match;

use against_random::assert_beats_random;
use hidden_match::{Bot, Series};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::{Backgammon, Battleship, Goofspiel, Holdem, LiarsDice};
use turngrid_search::{ARENA_LEVEL, DEFAULT_LEVEL, poker::Style};
use turngrid_tests::{Amazons, FollowSuit, Gomoku, HigherOrLower, Leduc};

fn matches_or(default: u64) -> u64 {
    std::env::var("DEALT_MATCHES").map_or(default, |count| count.parse().unwrap())
}

#[test]
fn the_search_beats_random_at_backgammon() {
    assert_beats_random(&Backgammon::ARTIFACT, DEFAULT_LEVEL, matches_or(2), 90);
}

#[test]
fn the_search_beats_random_at_goofspiel() {
    assert_beats_random(&Goofspiel::ARTIFACT, DEFAULT_LEVEL, matches_or(20), 70);
}

#[test]
fn the_search_beats_random_at_liars_dice() {
    assert_beats_random(&LiarsDice::ARTIFACT, DEFAULT_LEVEL, matches_or(4), 75);
}

#[test]
fn the_search_beats_random_at_gomoku() {
    assert_beats_random(&Gomoku::ARTIFACT, ARENA_LEVEL, matches_or(20), 95);
}

#[test]
fn the_search_beats_random_at_amazons() {
    assert_beats_random(&Amazons::ARTIFACT, 1, matches_or(2), 90);
}

#[test]
fn the_search_beats_random_with_cards_and_hidden_moves() {
    let seeds = 200_000..200_000 + matches_or(100);
    for game in [&Holdem::ARTIFACT, &Leduc::ARTIFACT, &Battleship::ARTIFACT, &HigherOrLower::ARTIFACT] {
        hidden_match::assert_beats_random(game, ARENA_LEVEL, seeds.clone(), 80);
    }
    hidden_match::assert_beats_random(&FollowSuit::ARTIFACT, ARENA_LEVEL, seeds, 60);
}

#[test]
fn simple_bots_lose_to_the_styles_of_steady() {
    let pairs = matches_or(100) / 2;
    for bot in [Bot::Random, Bot::Lowest, Bot::AllIn] {
        let mut losses = 0;
        for seed in 300_000..300_000 + pairs {
            let style = Style::sound(&mut ChaCha8Rng::seed_from_u64(seed));
            losses += Series::play(&Holdem::ARTIFACT, bot, Bot::InStyle(style), 2 * seed..2 * seed + 2).lost;
        }
        println!("{bot:?} lost {losses} of {}", 2 * pairs);
        assert!(100 * losses >= 60 * 2 * pairs);
    }
}

#[test]
fn a_style_that_folds_too_much_is_remembered_and_beaten() {
    let tight = Style { bluffs: 0.05, folds: 0.75, value_bets: 0.3, carelessness: 0.0, minds_score: 1.0 };
    let seeds = 400_000..400_000 + matches_or(100);
    let Series { won, lost, .. } =
        Series::play(&Holdem::ARTIFACT, Bot::Remembering(ARENA_LEVEL), Bot::InStyle(tight), seeds);
    println!("won {won}, lost {lost}");
    assert!(3 * won > 4 * lost);
}

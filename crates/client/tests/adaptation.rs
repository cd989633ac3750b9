//! What memory is worth. `cargo test --test adaptation -- --nocapture` prints the figures.

use std::{ops::Range, sync::Arc};

use alloy_primitives::U256;
use turngrid_bindings::{Artifact, Clocks, ConnectFour, TurnGrid};
use turngrid_client::{Game, arena::Season, chain::Embedded, keys};

const SEEDS: u64 = 20;
const MATCHES: u64 = 30;
const EARLY: Range<usize> = 0..4;
const LATE: Range<usize> = 20..30;

/// The percentage of matches won against `steady`, early and late in a rivalry. Each seed is another `steady`.
fn wins_of(strategy: &str, game: &'static Artifact) -> [f64; 2] {
    let host = keys::development();
    let game = Game::deploy(Arc::new(Embedded::new()), &host, game, Clocks::default()).unwrap();
    let mut percentages = [0.0; 2];
    for seed in 1..=SEEDS {
        let season =
            Season { players: vec![strategy.into(), "steady".into()], matches: MATCHES, seed, allowance: U256::ZERO };
        let results = season.play(&game, &host, &mut || {}).unwrap();
        for (percentage, period) in percentages.iter_mut().zip([EARLY, LATE]) {
            let matches = &results.matches[period];
            let wins = matches.iter().filter(|played| played.winner == Some(results.players[0].address)).count();
            *percentage += 100.0 * wins as f64 / (matches.len() as f64 * SEEDS as f64);
        }
    }
    percentages
}

fn assert_memory_is_worth_thirty_points(game: &'static Artifact) {
    let (with, without) = (wins_of("adaptive", game), wins_of("forgetful", game));
    println!("{}: % won early and late, {with:.1?} with memory and {without:.1?} without", game.name);
    assert!(with[1] - without[1] >= 30.0 && with[1] > with[0]);
}

#[test]
fn at_turn_grid() {
    assert_memory_is_worth_thirty_points(&TurnGrid::ARTIFACT);
}

#[test]
fn at_connect_four() {
    assert_memory_is_worth_thirty_points(&ConnectFour::ARTIFACT);
}

//! What memory is worth. `cargo test --test adaptation -- --nocapture` prints the figures.

use std::{ops::Range, sync::Arc};

use alloy_primitives::U256;
use turngrid_agent::{Agent, Kind, Policy, arena::Season, strategy};
use turngrid_bindings::{Artifact, Clocks, ConnectFour, TurnGrid};
use turngrid_client::{Game, chain::Embedded, keys};

const SEEDS: u64 = 20;
/// A match costs several times as much through ticks.
const SEEDS_OF_TICKS: u64 = 4;
const MATCHES: usize = 30;
const EARLY: Range<usize> = 0..4;
const LATE: Range<usize> = 20..30;

/// Plays a strategy against the `steady` of a seed, and says which matches it won.
type Rivalry = fn(&Game, &str, u64) -> Vec<bool>;

fn in_the_arena(game: &Game, strategy: &str, seed: u64) -> Vec<bool> {
    let players = vec![strategy.into(), "steady".into()];
    let season = Season { players, matches: MATCHES as u64, seed, allowance: U256::ZERO };
    let results = season.play(game, &keys::development(), &mut || {}).unwrap();
    results.matches.iter().map(|played| played.winner == Some(results.players[0].address)).collect()
}

/// Two agents with the flags of the manual's crontab line, alone on a chain.
fn through_ticks(game: &Game, strategy: &str, seed: u64) -> Vec<bool> {
    let game = game.private_copy().unwrap();
    let [mut agent, mut rival] = [(0, strategy), (1, "steady")].map(|(index, name)| {
        let key = keys::derive(&keys::development(), &format!("arena {seed} {index} {name}"));
        Agent::new(&game, key, strategy::named(name, seed).unwrap()).unwrap()
    });
    let (policy, mut won) = (Policy { seek: true, rematch: true, ..Policy::default() }, Vec::new());
    for _ in 0..MATCHES * 50 {
        let reports = [agent.tick(&policy), rival.tick(&policy)];
        assert!(reports.iter().all(|report| report.errors.is_empty()), "{reports:#?}");
        let concluded = reports[0].actions.iter().filter(|action| action.kind == Kind::Conclude);
        won.extend(concluded.map(|action| action.result == Some("won")));
        if won.len() == MATCHES {
            return won;
        }
        let is_quiet = reports.iter().all(|report| report.actions.is_empty());
        game.chain.pass_time(if is_quiet { 6 * 3600 } else { 600 });
    }
    panic!("they stopped after {} matches", won.len());
}

/// The percentage of matches won against `steady`, early and late in a rivalry. Each seed is another `steady`.
fn wins_of(strategy: &str, game: &'static Artifact, rivalry: Rivalry, seeds: u64) -> [f64; 2] {
    let game = Game::deploy(Arc::new(Embedded::new()), &keys::development(), game, Clocks::default()).unwrap();
    let rivalries: Vec<_> = (1..=seeds).map(|seed| rivalry(&game, strategy, seed)).collect();
    [EARLY, LATE].map(|period| {
        let wins = rivalries.iter().flat_map(|won| &won[period.clone()]).filter(|won| **won).count();
        100.0 * wins as f64 / (period.len() as f64 * seeds as f64)
    })
}

fn assert_memory_is_worth_thirty_points(game: &'static Artifact, rivalry: Rivalry, seeds: u64) {
    let (with, without) = (wins_of("adaptive", game, rivalry, seeds), wins_of("forgetful", game, rivalry, seeds));
    println!("{}, {seeds} seeds: % won early and late, {with:.1?} with memory and {without:.1?} without", game.name);
    assert!(with[1] - without[1] >= 30.0 && with[1] > with[0]);
}

#[test]
fn at_turn_grid() {
    assert_memory_is_worth_thirty_points(&TurnGrid::ARTIFACT, in_the_arena, SEEDS);
}

#[test]
fn at_connect_four() {
    assert_memory_is_worth_thirty_points(&ConnectFour::ARTIFACT, in_the_arena, SEEDS);
}

#[test]
fn at_turn_grid_through_ticks_on_default_flags() {
    assert_memory_is_worth_thirty_points(&TurnGrid::ARTIFACT, through_ticks, SEEDS_OF_TICKS);
}

#[test]
fn at_connect_four_through_ticks_on_default_flags() {
    assert_memory_is_worth_thirty_points(&ConnectFour::ARTIFACT, through_ticks, SEEDS_OF_TICKS);
}

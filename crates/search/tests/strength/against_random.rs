//! Plays the search against random moves. The soak tests share this file.

use std::time::Duration;

use alloy_primitives::U256;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Outcome, Seat},
};
use turngrid_rules::{RulesRunner, Step};
use turngrid_search::{
    SeenPositions, choose,
    dealt::{Knowledge, best},
    gas_at, pick,
};

fn random_hands(rng: &mut ChaCha8Rng) -> [U256; 2] {
    [U256::from_limbs(rng.random()), U256::from_limbs(rng.random())]
}

/// Plays as `me` against random moves. Returns its score from -1 to 1, and counts its choices.
fn play(rules: &mut RulesRunner, me: Seat, level: u8, rng: &mut ChaCha8Rng, choices: &mut u64) -> f64 {
    let mut position = rules.initial();
    let mut outcome = Outcome::Ongoing;
    let mut before = None;
    let mut hands = random_hands(rng);
    while outcome == Outcome::Ongoing {
        let step = rules.step(&position).unwrap();
        if step == Step::Show {
            (position, outcome) = rules.apply_show(&position, &hands.map(Into::into)).unwrap();
            hands = random_hands(rng);
            continue;
        }
        // The second of two moves is chosen in the position before the first.
        let seen = std::mem::replace(&mut before, (step == Step::Both).then_some(position.clone()))
            .unwrap_or(position.clone());
        let (seat, moves) = rules.turn(&position).unwrap();
        let chosen = if step != Step::Roll && seat == me {
            *choices += 1;
            if rules.is_dealt() {
                let known = Knowledge { position: seen, seat, hand: Some(hands[seat as usize]) };
                best(rules, known, gas_at(level), Duration::MAX, rng)
            } else {
                choose(rules, &SeenPositions::default(), &position, gas_at(level), Duration::MAX, rng)
            }
        } else {
            pick(&moves, rng)
        };
        (position, outcome) = rules.apply(&position, chosen.unwrap()).unwrap();
    }
    match (outcome, me) {
        (Outcome::AWins, Seat::A) | (Outcome::BWins, Seat::B) => 1.0,
        (Outcome::Draw, _) => 0.0,
        _ => -1.0,
    }
}

/// Checks that the search wins at least `percent` of its matches against random moves.
pub fn assert_beats_random(game: &Artifact, level: u8, matches: u64, percent: u64) {
    let mut rules = RulesRunner::new(game.runtime_code.into()).unwrap();
    let mut choices = 0;
    let score = |seed: u64| {
        play(
            &mut rules,
            [Seat::A, Seat::B][seed as usize % 2],
            level,
            &mut ChaCha8Rng::seed_from_u64(seed),
            &mut choices,
        )
    };
    let scores: Vec<f64> = (0..matches).map(score).collect();
    let [won, drawn, lost] = [1.0, 0.0, -1.0].map(|result| scores.iter().filter(|it| **it == result).count() as u64);
    let gas = rules.work() / choices / 1_000_000;
    println!("{}: won {won}, drew {drawn}, lost {lost}; {choices} moves at {gas} million gas each", game.name);
    assert!(100 * won >= percent * matches);
}

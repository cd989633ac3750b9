//! Measures how often each hand comes for each seat.

use std::collections::BTreeMap;

use alloy_primitives::{U256, keccak256};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Line, Position, RulesRunner};

use super::report::{HandCount, HandOdds, Warning, WarningKind};
use crate::{
    checks::{Check, Checker, Finding},
    hands::many_hands,
    secrets::Secrets,
};

/// Hands are dealt in batches, until there are this many or they have used this much gas.
const BATCH: usize = 500;
const MOST_DEALS: usize = 10_000;
const DEAL_GAS: u64 = 120_000_000;
const WORDS_TRIED: u8 = 64;
/// The most that the chance of a warning about the odds may be, if both seats have the same odds.
const FALSE_ALARM: f64 = 1e-9;

/// Whether the random word changes the name of either hand. A game with cards or hidden moves often leaves it unused.
pub(super) fn names_read_the_word(rules: &mut RulesRunner, position: &Position, secrets: &Secrets) -> bool {
    [Seat::A, Seat::B].into_iter().any(|seat| {
        let hand = secrets.hand(seat);
        let name = rules.hand_name(position, seat, hand);
        let mut others = (0..WORDS_TRIED).map(|index| Hand { random: keccak256([index]).into(), ..hand.clone() });
        others.any(|other| rules.hand_name(position, seat, &other) != name)
    })
}

/// Names random hands at the end of `line`. Both seats get the same words, so rules that treat the seats alike give
/// equal counts.
pub(super) fn measure(
    checker: &mut Checker,
    line: &Line,
    secrets: &Secrets,
    rng: &mut ChaCha8Rng,
) -> Result<[HandOdds; 2], Box<Finding>> {
    let gas_limit = checker.rules.work() + DEAL_GAS;
    let mut counts: [BTreeMap<String, usize>; 2] = Default::default();
    let mut deals = 0;
    while deals < MOST_DEALS && checker.rules.work() < gas_limit {
        for hand in many_hands(rng, BATCH) {
            for seat in [Seat::A, Seat::B] {
                *counts[seat as usize].entry(name_of(checker, line, secrets, seat, hand)?).or_default() += 1;
            }
        }
        deals += BATCH;
    }
    Ok(counts.map(|counts| {
        let names = counts.into_iter().map(|(name, count)| HandCount { name, count }).collect();
        HandOdds { deals, names }
    }))
}

/// A hand that needs no name, and has none, is counted under the empty name.
fn name_of(
    checker: &mut Checker,
    line: &Line,
    secrets: &Secrets,
    seat: Seat,
    random: U256,
) -> Result<String, Box<Finding>> {
    if let Some(name) = checker.rules.hand_name(line.end(), seat, &Hand { random, ..secrets.hand(seat).clone() }) {
        return Ok(name);
    }
    let checked = checker.check_with(Check::Hand(random), line.end(), secrets);
    checked.map(|()| String::new()).map_err(|flaw| Finding::at_the_end(line.clone(), flaw).into())
}

pub(super) fn warnings(odds: &[HandOdds; 2]) -> Vec<Warning> {
    unequal_seats(odds).into_iter().chain(odds.iter().find_map(equal_dice)).collect()
}

fn unequal_seats(odds: &[HandOdds; 2]) -> Option<Warning> {
    let mut counts: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (seat, odds) in odds.iter().enumerate() {
        for HandCount { name, count } in &odds.names {
            counts.entry(name).or_default()[seat] = *count;
        }
    }
    // Seats that mostly hold different things have different roles.
    let deals = odds[0].deals;
    let shared: usize = counts.values().map(|[a, b]| a.min(b)).sum();
    if 2 * shared < deals {
        return None;
    }
    // By Hoeffding's inequality, equal odds put two counts a and b more than sqrt(2 (a + b) x) apart with a chance below
    // 2 exp(-x). Dividing by the most names that a sample can have makes the bound hold for all names together.
    let exponent = (2.0 * (2 * deals) as f64 / FALSE_ALARM).ln();
    let differs = |[a, b]: [usize; 2]| (a.abs_diff(b) as f64).powi(2) > 2.0 * (a + b) as f64 * exponent;
    let (name, counts) =
        counts.into_iter().filter(|(_, counts)| differs(*counts)).max_by_key(|(_, [a, b])| a.abs_diff(*b))?;
    let [a, b] = counts.map(|count| 100.0 * count as f64 / deals as f64);
    let message = format!(
        "The seats have different odds: the hand {name:?} came in {a:.1}% of {deals} deals for A, and in {b:.1}% for \
         B. Derive both seats' hands in the same way."
    );
    Some(Warning::new(WarningKind::UnequalSeats, message))
}

fn equal_dice(odds: &HandOdds) -> Option<Warning> {
    let repeats_one_part = |hand: &HandCount| {
        let parts: Vec<&str> = hand.name.split([' ', ',', '-']).filter(|part| !part.is_empty()).collect();
        parts.len() > 1 && parts.iter().all(|part| *part == parts[0])
    };
    let [first, second, ..] = &odds.names[..] else { return None };
    let message = format!(
        "In all {} deals, the parts of a hand were equal, as in {:?} and {:?}. Each die needs its own part of the \
         random word: use Dice.rollMany.",
        odds.deals, first.name, second.name
    );
    odds.names.iter().all(repeats_one_part).then(|| Warning::new(WarningKind::EqualDice, message))
}

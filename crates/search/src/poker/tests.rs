use turngrid_bindings::{Battleship, Holdem, ITurnGame::Seat};
use turngrid_domain::Card;
use turngrid_rules::{Hand, Line, Step};

use super::*;
use crate::{
    gas_at,
    hidden::{
        self,
        tests::{rng_of, rules_of},
    },
};

const MIDDLING: Style = Style { bluffs: 0.3, folds: 0.45, value_bets: 0.35, carelessness: 0.0, minds_score: 1.0 };

fn hand_of(rules: &mut RulesRunner, names: &str) -> Hand {
    let mut card_named = |name| (0..52).find(|card: &Card| rules.card_name(*card) == name).expect(name);
    Hand { cards: names.split(' ').map(&mut card_named).collect(), ..Hand::default() }
}

/// Plays hold'em moves and face-up cards by name, and deals the hole cards wherever they are due.
fn play(rules: &mut RulesRunner, line: &mut Line, names: &[&str]) {
    let deal = |rules: &mut RulesRunner, line: &mut Line| {
        while rules.step(line.end()).unwrap() == Step::Deal {
            line.play(rules, 0).unwrap();
        }
    };
    deal(rules, line);
    for name in names {
        let chosen = rules.find_move(line.end(), name).unwrap().expect(name);
        line.play(rules, chosen).unwrap();
    }
}

fn holdem_after(names: &[&str]) -> (RulesRunner, Line) {
    let mut rules = rules_of(&Holdem::ARTIFACT);
    let mut line = Line::start(&rules);
    play(&mut rules, &mut line, names);
    (rules, line)
}

/// How many of 40 moves in a style are folds, calls and raises.
fn actions(rules: &mut RulesRunner, line: &Line, cards: &str, style: Style) -> [usize; 3] {
    let betting = Betting::at(rules, line.end()).unwrap();
    let view = View { line, seat: betting.seat, hand: &hand_of(rules, cards) };
    let mut counts = [0; 3];
    for seed in 0..40 {
        let chosen = play_in_style(rules, view, style, Duration::MAX, &mut rng_of(seed)).unwrap();
        counts[betting.action_of(chosen) as usize] += 1;
    }
    counts
}

const CHECKED_TO_THE_RIVER: [&str; 11] =
    ["call", "check", "Ks", "Qd", "9h", "check", "check", "7c", "check", "check", "4d"];

#[test]
fn a_betting_round_is_read_from_names_and_counters() {
    let (mut rules, line) = holdem_after(&["raise 6"]);
    let betting = Betting::at(&mut rules, line.end()).unwrap();
    assert_eq!((betting.seat, betting.pot, betting.to_call), (Seat::B, 8.0, 4.0));
    assert_eq!((betting.fold, betting.call), (Some(255), 6));
    let raises = [0.0, 1.0, f64::INFINITY].map(|share| betting.raise_by(&mut rules, share).unwrap());
    assert_eq!(raises, [10, 18, 50]);
}

#[test]
fn other_games_are_not_poker() {
    let mut rules = rules_of(&Battleship::ARTIFACT);
    let line = Line::replay(&mut rules, [0; 10]).unwrap();
    let view = View { line: &line, seat: Seat::A, hand: &Hand::default() };
    assert_eq!(play_in_style(&mut rules, view, MIDDLING, Duration::MAX, &mut rng_of(0)), None);
    assert_eq!(style_of(&mut rules, &[Memory { line: &line, rival: Seat::B }], Duration::MAX), None);
}

#[test]
fn equities_before_the_flop_are_the_well_known_ones() {
    let (mut rules, line) = holdem_after(&[]);
    for (cards, equity) in [("As Ah", 0.85), ("7c 2d", 0.35)] {
        let hand = hand_of(&mut rules, cards);
        let known = Knowledge::of(&mut rules, View { line: &line, seat: Seat::A, hand: &hand }).unwrap();
        let budget = SearchBudget::new(&rules, gas_at(4), Duration::MAX);
        let strength = Strength::estimate(&mut rules, &known, budget, &mut rng_of(0)).unwrap();
        assert!((strength.equity - equity).abs() < 0.04, "{cards}: {strength:?}");
    }
}

#[test]
fn a_style_sets_how_often_a_weak_hand_bluffs() {
    let (mut rules, line) = holdem_after(&CHECKED_TO_THE_RIVER);
    assert_eq!(actions(&mut rules, &line, "3c 2h", Style { bluffs: 0.0, ..MIDDLING }), [0, 40, 0]);
    let [_, _, bluffs] = actions(&mut rules, &line, "3c 2h", Style { bluffs: 0.6, ..MIDDLING });
    assert!((16..=32).contains(&bluffs), "{bluffs}");
}

#[test]
fn a_style_sets_whether_a_middling_hand_calls_or_folds_and_no_style_folds_the_best_hand() {
    let (mut rules, line) = holdem_after(&[&CHECKED_TO_THE_RIVER[..], &["bet 4"]].concat());
    let loose = Style { folds: 0.15, bluffs: 0.0, ..MIDDLING };
    let tight = Style { folds: 0.75, bluffs: 0.0, ..MIDDLING };
    assert_eq!(actions(&mut rules, &line, "Ac 8h", loose), [0, 40, 0]);
    assert_eq!(actions(&mut rules, &line, "Ac 8h", tight), [40, 0, 0]);
    let [folds, _, raises] = actions(&mut rules, &line, "Jc Th", tight);
    assert!(folds == 0 && raises > 30, "{folds} folds, {raises} raises");
}

/// A has won a whole stack in the first hand, which is more than the blinds of the other nine.
fn after_a_won_stack(names: &[&str]) -> (RulesRunner, Line) {
    let (mut rules, mut line) = holdem_after(&["raise 50", "call", "Ks", "Qd", "9h", "7c", "4d"]);
    let hands = ["As Ah", "3c 2h"].map(|cards| hand_of(&mut rules, cards));
    line.show(&mut rules, hands).unwrap();
    play(&mut rules, &mut line, names);
    (rules, line)
}

#[test]
fn a_lead_that_wins_the_match_is_not_risked_even_with_aces() {
    let (mut rules, line) = after_a_won_stack(&["raise 50"]);
    assert_eq!(actions(&mut rules, &line, "As Ah", MIDDLING), [40, 0, 0]);
    let view = View { line: &line, seat: Seat::A, hand: &hand_of(&mut rules, "As Ah") };
    assert_eq!(hidden::best(&mut rules, view, &[], gas_at(2), Duration::MAX, &mut rng_of(0)).unwrap(), 255);
}

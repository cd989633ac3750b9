use std::collections::BTreeSet;

use rand::SeedableRng;
use turngrid_bindings::{Artifact, Battleship, Holdem, ITurnGame::Outcome};
use turngrid_rules::Step;
use turngrid_tests::{FollowSuit, Gauntlet, HigherOrLower, Leduc, StateShowing};

use super::*;
use crate::{gas_at, pick};

pub fn rules_of(game: &Artifact) -> RulesRunner {
    RulesRunner::new(game.runtime_code.into()).unwrap()
}

pub fn rng_of(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A moment at which a seat is to choose, with every secret of the match so far.
struct Moment {
    line: Line,
    seat: Seat,
    hands: [Hand; 2],
}

impl Moment {
    fn view(&self) -> View<'_> {
        View { line: &self.line, seat: self.seat, hand: &self.hands[self.seat as usize] }
    }

    /// The same line, without the secrets of the last round.
    fn public_line(&self, rules: &mut RulesRunner) -> Line {
        let shows = self.line.shows().iter().map(|show| show.hands.clone());
        Line::replay_dealt(rules, self.line.moves().iter().copied(), shows).unwrap()
    }
}

/// The moments of a match of random moves.
fn random_match(rules: &mut RulesRunner, seed: u64) -> Vec<Moment> {
    let rng = &mut rng_of(seed);
    let mut world = World::shuffled(rules, rng);
    let mut line = Line::start(rules);
    let mut moments = Vec::new();
    let mut outcome = Outcome::Ongoing;
    while outcome == Outcome::Ongoing {
        let position = line.end().clone();
        let step = rules.step(&position).unwrap();
        let chosen = match step {
            Step::Show => {
                outcome = line.show(rules, world.hands).unwrap();
                world = World::shuffled(rules, rng);
                continue;
            }
            Step::Roll => pick(&rules.turn(&position).unwrap().1, rng).unwrap(),
            Step::Deal | Step::Flip => {
                let card = *world.deck.last().unwrap();
                world.deal(rules, &position, step, rng).unwrap();
                card
            }
            _ => {
                let seat = rules.seat(&position).unwrap();
                moments.push(Moment { line: line.clone(), seat, hands: world.hands.clone() });
                let hand = &mut world.hands[seat as usize];
                let chosen = pick(&rules.moves_for(&position, hand).unwrap(), rng).unwrap();
                hand.hidden.extend((step == Step::Hide).then_some(chosen));
                chosen
            }
        };
        outcome = line.play_openly(rules, chosen).unwrap();
    }
    moments
}

/// At most `count` moments of a random match, evenly spread.
fn some_moments(rules: &mut RulesRunner, seed: u64, count: usize) -> Vec<Moment> {
    let moments = random_match(rules, seed);
    let gap = moments.len().div_ceil(count);
    moments.into_iter().rev().step_by(gap).collect()
}

fn samples(rules: &mut RulesRunner, view: View, count: usize) -> Vec<World> {
    let known = Knowledge::of(rules, view).unwrap();
    let mut sampler = Sampler::new(&known);
    let budget = SearchBudget::new(rules, u64::MAX, Duration::MAX);
    let rng = &mut rng_of(0);
    (0..count).map(|_| sampler.sample(rules, budget, rng)).collect()
}

/// Replays the last round as an audit would, with the hands of a world.
fn passes_audit(rules: &mut RulesRunner, line: &Line, world: &World) -> bool {
    let mut held = world.hands.clone().map(|hand| Hand::from(hand.random));
    let mut cards = world.deck.clone();
    for (position, public_move) in line.steps().skip(line.round_start()) {
        let step = rules.step(position).unwrap();
        if matches!(step, Step::Roll | Step::Flip) {
            cards.extend((step == Step::Flip).then_some(public_move));
            continue;
        }
        let seat = rules.seat(position).unwrap() as usize;
        let hand = &mut held[seat];
        if step == Step::Deal {
            hand.cards.push(world.hands[seat].cards[hand.cards.len()]);
            cards.extend(hand.cards.last());
            continue;
        }
        let made = if step == Step::Hide { world.hands[seat].hidden[hand.hidden.len()] } else { public_move };
        if !rules.moves_for(position, hand).unwrap().contains(&made) {
            return false;
        }
        hand.hidden.extend((step == Step::Hide).then_some(made));
    }
    cards.sort_unstable();
    held == world.hands && cards.into_iter().eq(0..rules.deck_size())
}

fn choice(rules: &mut RulesRunner, view: View, memories: &[Memory], seed: u64) -> Move {
    best(rules, view, memories, gas_at(2), Duration::MAX, &mut rng_of(seed)).unwrap()
}

#[test]
fn every_sample_would_pass_the_audit() {
    let games = [&Holdem::ARTIFACT, &Battleship::ARTIFACT, &HigherOrLower::ARTIFACT, &FollowSuit::ARTIFACT];
    for game in games.into_iter().chain([&Gauntlet::ARTIFACT]) {
        let rules = &mut rules_of(game);
        for seed in 0..3 {
            for moment in some_moments(rules, seed, 8) {
                for world in samples(rules, moment.view(), 4) {
                    assert_eq!(world.hands[moment.seat as usize], *moment.view().hand);
                    let turn = moment.line.moves().len();
                    assert!(passes_audit(rules, &moment.line, &world), "{}, seed {seed}, turn {turn}", game.name);
                }
            }
        }
    }
}

/// A has hidden 0, and has been told that B's number is above 10 and below 15.
fn narrowed_guess(rules: &mut RulesRunner) -> (Line, Hand) {
    let line = Line::replay(rules, [0, 0, 10, 1, 30, 0, 15, 0, 20, 0]).unwrap();
    (line, Hand { hidden: vec![0], ..Hand::default() })
}

#[test]
fn the_samples_cover_all_that_is_still_possible() {
    let rules = &mut rules_of(&HigherOrLower::ARTIFACT);
    let (line, hand) = narrowed_guess(rules);
    let view = View { line: &line, seat: Seat::A, hand: &hand };
    let numbers: BTreeSet<_> = samples(rules, view, 60).iter().map(|world| world.hands[1].hidden[0]).collect();
    assert_eq!(numbers, BTreeSet::from([11, 12, 13, 14]));
    for seed in 0..5 {
        assert!(numbers.contains(&choice(rules, view, &[], seed)), "seed {seed}");
    }
}

#[test]
fn the_search_still_moves_after_answers_that_no_hand_explains() {
    let rules = &mut rules_of(&HigherOrLower::ARTIFACT);
    let line = Line::replay(rules, [0, 0, 10, 1, 30, 0, 11, 0, 20, 0]).unwrap();
    let hand = Hand { hidden: vec![0], ..Hand::default() };
    let view = View { line: &line, seat: Seat::A, hand: &hand };
    assert!(view.moves(rules).unwrap().contains(&choice(rules, view, &[], 0)));
}

#[test]
fn the_opponents_secrets_in_a_line_change_no_move() {
    let games = [&Holdem::ARTIFACT, &Leduc::ARTIFACT, &Battleship::ARTIFACT, &FollowSuit::ARTIFACT];
    for game in games.into_iter().chain([&Gauntlet::ARTIFACT]) {
        let rules = &mut rules_of(game);
        for moment in some_moments(rules, 1, 6) {
            let public = moment.public_line(rules);
            let chosen = choice(rules, View { line: &public, ..moment.view() }, &[], 0);
            assert_eq!(choice(rules, moment.view(), &[], 0), chosen, "{}", game.name);
        }
    }
}

#[test]
fn every_kind_of_step_gets_a_move_that_the_hand_allows_even_with_no_time() {
    for game in [&Gauntlet::ARTIFACT, &StateShowing::ARTIFACT, &Leduc::ARTIFACT] {
        let rules = &mut rules_of(game);
        for moment in random_match(rules, 2) {
            let mut seats = vec![moment.seat];
            if rules.step(moment.line.end()).unwrap() == Step::Both {
                seats = vec![Seat::A, Seat::B];
            }
            for seat in seats {
                let view = View { line: &moment.line, seat, hand: &moment.hands[seat as usize] };
                for time in [Duration::ZERO, Duration::MAX] {
                    let chosen = best(rules, view, &[], gas_at(1), time, &mut rng_of(0)).unwrap();
                    assert!(view.moves(rules).unwrap().contains(&chosen), "{}", game.name);
                }
            }
        }
    }
}

#[test]
fn the_first_search_of_a_game_probes_its_evaluation_and_later_ones_choose_the_same_without_that_work() {
    // No other test has probed this code, whose last byte never runs.
    let rules = &mut RulesRunner::new([Battleship::ARTIFACT.runtime_code, &[0]].concat().into()).unwrap();
    let line = Line::replay(rules, [0; 10]).unwrap();
    let hand = Hand { hidden: vec![0, 10, 20, 30, 40], ..Hand::default() };
    let [(first, first_gas), (second, second_gas)] = [(); 2].map(|()| {
        let before = rules.work();
        let chosen = choice(rules, View { line: &line, seat: Seat::A, hand: &hand }, &[], 0);
        (chosen, rules.work() - before)
    });
    assert_eq!(first, second);
    assert!(second_gas < first_gas, "{first_gas} and then {second_gas}");
}

#[test]
fn a_hidden_move_that_was_shown_before_is_tried_first_until_it_is_ruled_out() {
    let rules = &mut rules_of(&HigherOrLower::ARTIFACT);
    let start = Line::replay(rules, [0, 0]).unwrap();
    let mut past = start.clone();
    past.disclose(Seat::B, &Hand { hidden: vec![33], ..Hand::default() });
    let memories = [Memory { line: &past, rival: Seat::B }];
    let (narrowed, hand) = narrowed_guess(rules);

    let view = View { line: &start, seat: Seat::A, hand: &hand };
    let repeats = (0..10).filter(|seed| choice(rules, view, &memories, *seed) == 33).count();
    assert!(repeats >= 5, "{repeats}");
    let view = View { line: &narrowed, ..view };
    assert!((11..15).contains(&choice(rules, view, &memories, 0)));
}

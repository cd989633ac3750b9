//! Random lines of play are written down, damaged at random, and read again. `PROPTEST_CASES` tries more.

use alloy_primitives::U256;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};
use turngrid_bindings::{Artifact, games};
use turngrid_domain::{Outcome, Seat, Step};
use turngrid_rules::{Line, ReadError, RulesRunner};
use turngrid_tests::{Amazons, Gauntlet};

/// What people write in and around moves, separated by `~`. The first piece is empty.
const PIECES: &str = "~ ~,~\n~\u{feff}~/~-~x~*~+~=Q~!?~.~…~(2)~(0)~(99999999999)~{~}~$1~1.~31: ~0~6~24~256~bar~off~N~\
    e4~O-O~?~show~show:~:~As~é~♞";

/// Replaces up to three characters at some place with a piece.
type Edit = (Index, usize, &'static str);

fn random_line(rules: &mut RulesRunner, picks: &[Index]) -> Line {
    let mut line = Line::start(rules);
    for pick in picks {
        let outcome = match rules.step(line.end()).unwrap() {
            Step::Show => {
                let hands = [Seat::A, Seat::B].map(|seat| line.hand(seat, U256::from(pick.index(1 << 40))).unwrap());
                line.show(rules, hands)
            }
            step => {
                let choices = choices(rules, &line, step);
                line.play_openly(rules, *pick.get(&choices))
            }
        };
        if outcome.unwrap() != Outcome::Ongoing {
            break;
        }
    }
    line
}

fn choices(rules: &mut RulesRunner, line: &Line, step: Step) -> Vec<u8> {
    if matches!(step, Step::Deal | Step::Flip) {
        let drawn = line.cards_drawn(rules).unwrap();
        return (0..rules.deck_size()).filter(|card| !drawn.contains(card)).collect();
    }
    let (seat, legal) = rules.turn(line.end()).unwrap();
    if !rules.is_audited() {
        return legal;
    }
    rules.moves_for(line.end(), &line.hand(seat, U256::ZERO).unwrap()).unwrap()
}

fn damaged(text: &str, edits: &[Edit]) -> String {
    let mut letters = Vec::from_iter(text.chars());
    for (place, removed, piece) in edits {
        let start = place.index(letters.len() + 1);
        letters.splice(start..letters.len().min(start + removed), piece.chars());
    }
    String::from_iter(letters)
}

fn check_it_is_read_back(rules: &mut RulesRunner, line: &Line) -> Result<(), TestCaseError> {
    let text = line.text(rules);
    let (read, _) = Line::read(rules, &[&text]).map_err(|error| TestCaseError::fail(format!("{text}: {error}")))?;
    prop_assert_eq!((read.visible_moves(), read.end()), (line.visible_moves(), line.end()), "{}", text);
    Ok(())
}

fn fuzz(game: &Artifact) {
    let rules = std::cell::RefCell::new(RulesRunner::new(game.runtime_code.into()).unwrap());
    let edit = (any::<Index>(), 0..4usize, select(Vec::from_iter(PIECES.split('~'))));
    let inputs = (prop::collection::vec(any::<Index>(), 0..16), prop::collection::vec(edit, 1..4));
    let cases = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };

    let result = TestRunner::new(config).run(&inputs, |(picks, edits)| {
        let rules = &mut *rules.borrow_mut();
        let line = random_line(rules, &picks);
        check_it_is_read_back(rules, &line)?;

        let text = damaged(&line.text(rules), &edits);
        match Line::read(rules, &[&text]) {
            Ok((other, _)) => check_it_is_read_back(rules, &other),
            Err(ReadError::Rules(error)) => Err(TestCaseError::fail(format!("{text} got the rules blamed: {error}"))),
            Err(_) => Ok(()),
        }
    });
    result.unwrap_or_else(|error| panic!("{}: {error}", game.name));
}

#[test]
fn a_line_is_read_back_and_a_damaged_line_is_read_or_refused() {
    games().chain([&Amazons::ARTIFACT, &Gauntlet::ARTIFACT]).for_each(fuzz);
}

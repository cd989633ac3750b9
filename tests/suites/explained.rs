//! What `turngrid test` reports about flawed rules, and about sound ones.

use std::fs;

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_harness::{Failure, conformance, perft};
use turngrid_rules::{Line, Mover, RulesRunner};
use turngrid_tests::*;

use crate::support::{
    forge_failures::{assert_only_fixed_tests_pass, flawed_and_fixed},
    surveys::{difference, failure, reference, test},
};

const TO_THE_RARE_POSITION: &str = "leap walk leap walk leap walk leap walk leap walk leap walk leap walk";

/// The start of the problem, the start of the Solidity line, and the number of moves.
#[track_caller]
fn assert_reported(failure: &Failure, problem: &str, source: &str, moves: Option<usize>) {
    assert_line(failure, problem, source);
    assert_eq!(failure.scene.as_ref().map(|scene| scene.moves.len()), moves, "{failure}");
}

#[track_caller]
fn assert_line(failure: &Failure, problem: &str, source: &str) {
    assert!(failure.problem.starts_with(problem), "{failure}");
    let found = failure.source.as_ref().unwrap_or_else(|| panic!("{failure}"));
    let file = fs::read_to_string(format!("{}/{}", env!("CARGO_MANIFEST_DIR"), found.file)).unwrap();
    assert!(file.lines().nth(found.line - 1).unwrap().trim().starts_with(source), "{failure}");
}

#[test]
fn an_overflow_in_a_rare_position_is_reported_with_its_line_its_seats_and_moves_to_paste() {
    let failure = failure(&Overflows::ARTIFACT);
    assert!(failure.problem.contains("is listed but refused") && failure.problem.contains("overflow"), "{failure}");
    assert_reported(&failure, "move ", "return move + 255;", Some(14));
    assert_eq!(
        failure.called_from.iter().map(|line| &line.text).collect::<Vec<_>>(),
        ["if (_isRare(board)) next += _bonus(move);"]
    );
    let scene = format!(
        "In position 0x715, Hare is to move. Hare is seat A, and Tortoise is seat B.
  . . . . . X .
  . O . . . . .
  21:7
  Hare leads
Moves: {TO_THE_RARE_POSITION}"
    );
    assert!(failure.to_string().ends_with(&scene), "{failure}");
    assert_eq!(perft::count(&Race::ARTIFACT, &[failure.scene.unwrap().line], 2).unwrap(), [3, 6]);
}

#[test]
fn an_endless_loop_and_a_missed_end_in_a_rare_position_are_reported_with_their_lines() {
    assert_reported(&failure(&Spins::ARTIFACT), "legalMovesOf did not end within 16777216 gas", "do {", Some(14));
    let missed = failure(&MissesTheEnd::ARTIFACT);
    assert_reported(&missed, "there is no legal move and no outcome", "if (_isRare(board)) return", Some(15));
    assert_reported(&failure(&GoesNowhere::ARTIFACT), "play cannot end", "if (_", Some(2));
}

#[test]
fn a_revert_is_reported_at_its_own_line_after_the_fewest_moves() {
    let refused = failure(&RefusesALeap::ARTIFACT);
    let problem = r#"move leap is listed but refused: applyMove reverted with "tired""#;
    assert_reported(&refused, problem, "require(move != 3 || _a(board) < 6", Some(3));
    assert_reported(
        &failure(&ReadsPastTheEnd::ARTIFACT),
        "cellsOf reverted with panic: array",
        "cells[14] = 0;",
        Some(0),
    );
    assert_reported(
        &failure(&StartsWithB::ARTIFACT),
        "seatToMove gives the first move to B",
        "return board &",
        Some(0),
    );
}

#[test]
fn an_evaluate_that_reverts_or_never_ends_is_a_failure() {
    assert_reported(
        &failure(&EvaluatesByZero::ARTIFACT),
        "evaluate reverted with panic: division",
        "return 100 /",
        Some(3),
    );
    assert_reported(&failure(&EvaluatesForEver::ARTIFACT), "evaluate did not end", "for (uint256 gone", Some(2));
}

#[test]
fn every_other_optional_function_is_checked() {
    // These two show only once the match is over.
    let at_the_end = [
        (&ContradictsItself::ARTIFACT, "isConsistent is false", "if (_a(board) > GOAL) return false;"),
        (&StatusBreaksALine::ARTIFACT, r#"statusText is "Home\nand dry""#, "return _a(board) >= GOAL"),
    ];
    for (game, problem, source) in at_the_end {
        let failure = failure(game);
        assert_line(&failure, problem, source);
        assert_eq!(failure.scene.unwrap().state, "Hare has won");
    }
    assert_reported(&failure(&NamesFewPositions::ARTIFACT), "positionName reverted", r#"revert("no name");"#, Some(4));
    assert_reported(
        &failure(&AliasesClash::ARTIFACT),
        r#"move 2 has the alias "walk", which also means"#,
        "aliases[0]",
        Some(0),
    );
    assert_reported(&failure(&NamesForEver::ARTIFACT), "moveNames did not end", "while (move != 0)", Some(0));
    assert_reported(
        &failure(&NamesFewCells::ARTIFACT),
        "cellNames has 3 names, and needs one for each of the 14",
        "return new string[](3);",
        None,
    );
    assert_reported(&failure(&NamesOneSeat::ARTIFACT), "seatNames gives", r#"return ("Hare", "");"#, None);
}

#[test]
fn the_lines_that_no_match_reached_are_listed() {
    assert_eq!(
        test(&Race::ARTIFACT, 0, None).unwrap().unreached.unwrap().iter().map(|line| &line.text).collect::<Vec<_>>(),
        [""; 0]
    );
    let unreached = test(&HasADeadEnd::ARTIFACT, 0, None).unwrap().unreached.unwrap();
    assert_eq!(unreached.iter().map(|line| &line.text).collect::<Vec<_>>(), ["next = board / 3;"]);
}

#[test]
fn a_seed_gives_the_same_matches_each_time_and_another_seed_others() {
    let [first, again, other] = [5, 5, 6].map(|seed| format!("{:?}", test(&Race::ARTIFACT, seed, None).unwrap()));
    assert!(first == again && first != other, "{first}\n{again}\n{other}");
}

#[test]
fn console_log_is_printed_and_the_quick_check_refuses_it() {
    let survey = test(&Logs::ARTIFACT, 0, None).unwrap();
    assert!(survey.calls_console && survey.console[0].starts_with("at "), "{survey:?}");
    assert_eq!(survey.console[10..], ["rare"]);
    let failure = failure(&LogsAndFails::ARTIFACT);
    assert_reported(&failure, "move leap is listed but refused", "assert(", Some(1));
    assert_eq!(failure.console, ["at 1 and 0", "at 1 and 3"]);
    assert!(conformance::check_quickly(&Logs::ARTIFACT).unwrap_err().0.contains("console.log"));
}

#[test]
fn the_quick_check_refuses_flawed_rules_and_passes_sound_ones() {
    let flawed = [
        (&StartsWithB::ARTIFACT, "first move to B"),
        (&Overflows::ARTIFACT, "overflow"),
        (&EvaluatesForEver::ARTIFACT, "evaluate did not end"),
        (&PassesForEver::ARTIFACT, "play cannot end"),
        (&Peeks::ARTIFACT, "not pure"),
        (&TiresOut::ARTIFACT, "tired"),
    ];
    for (game, problem) in flawed {
        let fault = conformance::check_quickly(game).unwrap_err();
        assert!(fault.0.contains(problem), "{fault}");
    }
    conformance::check_quickly(&Race::ARTIFACT).unwrap();
}

#[test]
fn a_reference_agrees_by_number_or_by_name_and_may_stop_early() {
    let agreed = |greeting, change| {
        test(&Race::ARTIFACT, 0, Some(&reference(greeting, change))).unwrap().reference_positions.unwrap()
    };
    let by_name = r#"if (said.moves) said.moves = ["LEAP", "by2", "walk"]"#;
    assert_eq!(agreed("{ protocol: 1 }", ""), agreed("{ protocol: 1, names: true }", by_name));
    assert_eq!(agreed("{ protocol: 1 }", "if (turn > 1) said = null"), 2 * 115);
}

#[test]
fn a_difference_from_the_reference_is_reported_on_its_shortest_line() {
    let moves = difference("if (a == 7) said.moves = [1, 2, 4]");
    let problem = "the legal moves differ: only the rules allow leap, and only the reference allows 4";
    assert_reported(&moves, problem, "return Bits.positions(14);", Some(5));
    let end = difference(r#"if (b == 5) said = { outcome: "B" }"#);
    assert_reported(
        &end,
        "the rules say that Hare is to move, and the reference that Tortoise has won",
        "if (_b(next)",
        Some(4),
    );
    let seat = difference(r#"if (a == 21 && b == 7) said.seat = "B""#);
    assert_eq!(seat.scene.unwrap().line, TO_THE_RARE_POSITION);
    assert_reported(&difference("if (b == 4) cells[0] = 2"), "the cells differ", "(cells[", Some(4));
}

#[test]
fn a_reference_that_breaks_the_protocol_is_named_and_the_rules_are_not_blamed() {
    let answering =
        |answer| format!(r#"echo '{{"protocol": 1}}'; while read -r _; do printf '%s\r\n' '{answer}'; done"#);
    let cases = [
        ("true".into(), "the reference ended without an answer"),
        ("echo Loading".into(), r#"the reference printed "Loading""#),
        (r#"echo '{"protocol": 2}'"#.into(), "the reference speaks protocol 2"),
        ("head -c 20000000 /dev/zero".into(), "the reference printed a line of over"),
        (answering(r#"{"positions": []}"#), "the reference gave 0 positions"),
        (answering(r#"{"positions": [{"moves": [1]}]}"#), "the reference gave a position with no outcome"),
        (answering(r#"{"positions": [{"seat": "C", "moves": []}]}"#), "the reference printed"),
    ];
    for (command, problem) in cases {
        let failure = test(&Race::ARTIFACT, 0, Some(&command)).unwrap_err();
        assert!(failure.problem.starts_with(problem) && failure.scene.is_none(), "{failure}");
    }
}

#[test]
fn a_line_is_read_by_names_aliases_and_numbers_and_written_so_that_it_reads_back() {
    let mut rules = RulesRunner::new(HasADeadEnd::ARTIFACT.runtime_code.into()).unwrap();
    let (line, outcome) = Line::read(&mut rules, &["WALK, by2\r\n3", "big leap"]).unwrap();
    assert_eq!((line.moves(), outcome), (&[1, 2, 3, 3][..], Outcome::Ongoing));
    assert_eq!(line.text(&mut rules), "walk run 3 3");
    assert_eq!(rules.position_name(line.end()).unwrap(), "4:5");
    assert_eq!(
        (rules.status_text(line.end()), rules.status_text(&line.positions()[1])),
        (None, Some("Hare leads".into()))
    );
    let refused = Line::read(&mut rules, &["walk BY2 run"]).unwrap_err().to_string();
    assert_eq!(refused, r#"move 2, "BY2", is not one of walk run big leap"#);
}

#[test]
fn a_name_that_loops_costs_a_list_one_short_wait() {
    let mut rules = RulesRunner::traced(NamesForEver::ARTIFACT.runtime_code.into()).unwrap();
    let before = rules.work();
    assert_eq!(rules.move_names(&rules.initial()).unwrap(), ["1", "2", "3"]);
    assert!(rules.work() - before < 2_100_000);
}

#[test]
fn a_dealt_game_is_surveyed_and_played_through_its_dealer() {
    let survey = test(&Duel::ARTIFACT, 0, None).unwrap();
    assert_eq!((survey.length.least, survey.length.most, survey.unreached.unwrap()), (9, 9, Vec::new()));
    assert!((30..70).contains(&survey.results.a_wins), "{:?}", survey.results);
    // It takes four steps to start, and five or more for each round.
    assert!(survey.gas.whole_match.least > 19 * survey.gas.r#move.least, "{:?}", survey.gas);
    conformance::check_quickly(&Duel::ARTIFACT).unwrap();
}

#[test]
fn what_the_dealer_relies_on_is_checked() {
    let cases = [
        (&MovesTellTheCall::ARTIFACT, "the second seat's moves depend on the first's choice", 4),
        (&NamesTellTheCall::ARTIFACT, "the names of the second seat's moves depend", 1),
        (&EndsBetweenTheCalls::ARTIFACT, "the first of two moves at once", 7),
        (&ShowsTwice::ARTIFACT, "a Show follows a Show", 3),
        (&NamesNoHand::ARTIFACT, "handName names no hand", 3),
        (&MovesAtAShow::ARTIFACT, "there are legal moves at a Show", 3),
    ];
    for (game, problem, moves) in cases {
        let failure = failure(game);
        assert!(failure.problem.contains(problem) && failure.scene.as_ref().unwrap().moves.len() == moves, "{failure}");
        assert!(conformance::check_quickly(game).unwrap_err().0.contains(problem), "{}", game.name);
    }
}

#[test]
fn the_line_to_a_flaw_in_a_show_has_the_earlier_hands_and_reads_back() {
    let failure = failure(&AddsTheHands::ARTIFACT);
    assert_reported(&failure, "applyShow of the hands 0x", "if (board > 20)", Some(9));
    let scene = failure.scene.unwrap();
    assert_eq!(scene.state, "the hands are to be shown");
    let mut rules = RulesRunner::new(Duel::ARTIFACT.runtime_code.into()).unwrap();
    let line = Line::read(&mut rules, &[scene.line]).unwrap().0;
    assert_eq!((line.shows().len(), line.end().to_string()), (2, scene.board));
}

#[test]
fn a_dealt_line_knows_its_movers_its_shows_and_each_position() {
    let mut rules = RulesRunner::new(Duel::ARTIFACT.runtime_code.into()).unwrap();
    assert!(rules.is_dealt() && rules.has_hands());
    let line = Line::read(&mut rules, &["tails heads heads show:2:3 heads"]).unwrap().0;
    assert_eq!(
        line,
        Line::replay_dealt(&mut rules, [1, 0, 0, 0], line.shows().iter().map(|show| show.hands.clone())).unwrap()
    );
    let [a, b] = [Seat::A, Seat::B].map(Mover::Seat);
    assert_eq!(line.movers(&mut rules).unwrap(), [Mover::Chance, a, b, Mover::Chance]);
    assert_eq!(line.shows()[0].names(&mut rules), ["even", "odd"]);

    let all = line.all_positions();
    assert_eq!(all.iter().map(|position| position.board().to::<u8>()).collect::<Vec<_>>(), [0, 3, 5, 7, 8, 10]);
    assert!(all.iter().enumerate().all(|(index, _)| line.up_to(index).all_positions() == all[..=index]));
    assert_eq!(
        [Seat::A, Seat::B].map(|seat| rules.position_for(&all[1], seat).unwrap()),
        [all[1].clone(), all[2].clone()]
    );
    assert!(Line::read(&mut rules, &["0 0 0 heads"]).unwrap_err().to_string().contains("the hands are shown"));
}

#[test]
fn perft_counts_rolls_and_stops_at_a_show_that_is_not_given() {
    assert_eq!(perft::count(&Duel::ARTIFACT, &[""; 0], 4).unwrap(), [2, 4, 8, 0]);
    assert_eq!(perft::count(&Duel::ARTIFACT, &["0 0 0 show:1:2"], 2).unwrap(), [2, 4]);
}

#[test]
fn a_reference_is_sent_the_rolls_and_the_hands() {
    let reference = |odd: &str| {
        format!(
            r#"node -e '
            console.log(JSON.stringify({{ protocol: 1 }}));
            require("readline").createInterface(process.stdin).on("line", (request) => {{
              const {{ moves, shows }} = JSON.parse(request);
              const sum = moves.reduce((a, b) => a + b, 0) + shows.flat().filter((hand) => hand == "{odd}").length;
              const at = (_, step) => step == 12 ? {{ outcome: "AB"[sum % 2] }}
                : {{ seat: ["chance", "A", "B", "show"][step % 4], moves: step % 4 == 3 ? [] : [0, 1], status: "" }};
              console.log(JSON.stringify({{ positions: Array.from({{ length: moves.length + shows.length + 1 }}, at) }}));
            }})'"#
        )
    };
    assert_eq!(test(&Duel::ARTIFACT, 0, Some(&reference("odd"))).unwrap().reference_positions, Some(115 * 13));
    let failure = test(&Duel::ARTIFACT, 0, Some(&reference("none"))).unwrap_err();
    assert_reported(&failure, "the rules say that", "if (next >= 24)", Some(9));
}

#[test]
fn the_forge_test_of_a_failure_fails_until_the_rules_are_fixed() {
    assert_only_fixed_tests_pass(&flawed_and_fixed(&Overflows::ARTIFACT, "Race").into());
}

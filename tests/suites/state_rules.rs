//! `StateRules` run off chain, and the rules of the two example games.

use alloy_primitives::{U256, aliases::U192};
use turngrid_bindings::{
    Artifact, Chess, ConnectFour,
    ITurnGame::{Outcome, Seat},
};
use turngrid_evm::PureCode;
use turngrid_rules::{DrawCause, Features, Line, Position, RulesRunner, Step, calls, gas_limit};
use turngrid_tests::{
    Amazons, EmptyAtFirst, FailingShow, Gomoku, Medley, StateMedley, StateMoving, StateOfAnySize, StateRolling,
    StateSealing, StateShowing, TwoCards, TwoCounts,
};

fn rules_of(game: &Artifact) -> RulesRunner {
    RulesRunner::new(game.runtime_code.into()).unwrap()
}

fn outcome_of(rules: &mut RulesRunner, moves: &str) -> Outcome {
    Line::read(rules, &[moves]).unwrap().1
}

#[test]
fn features_say_whether_a_game_is_dealt() {
    let none = Features::default();
    for (game, features) in [
        (&StateMoving::ARTIFACT, none),
        (&StateRolling::ARTIFACT, Features { rolls: true, ..none }),
        (&StateSealing::ARTIFACT, Features { sealed_moves: true, ..none }),
        (&StateShowing::ARTIFACT, Features { hands: true, ..none }),
    ] {
        let rules = rules_of(game);
        assert!(rules.has_state());
        assert_eq!(rules.features(), Some(features));
        assert_eq!(rules.is_dealt(), features != none);
        assert_eq!(rules.has_hands(), features.hands);
    }
    let packed = rules_of(&Medley::ARTIFACT);
    assert!(!packed.has_state());
    assert_eq!(packed.features(), None);
}

#[test]
fn a_dealt_game_runs_the_same_in_both_kinds_of_rules() {
    let describe_match = |game: &Artifact, seed: usize| {
        let rules = &mut rules_of(game);
        let mut line = Line::start(rules);
        let mut seen = Vec::new();
        while line.outcome(rules).unwrap() == Outcome::Ongoing {
            let position = &line.end().clone();
            let step = rules.step(position).unwrap();
            let (seat, moves) = rules.turn(position).unwrap();
            let hand = rules.hand_name(position, seat, &U256::from(seed + 7).into());
            seen.push(format!(
                "{step:?} {seat:?} {:?} {hand:?} {:?}",
                rules.move_names(position),
                rules.cells(position)
            ));
            if step == Step::Show {
                line.show(rules, [U256::from(seed), U256::from(seen.len())].map(Into::into)).unwrap();
            } else {
                line.play(rules, moves[seed * seen.len() % moves.len()]).unwrap();
            }
        }
        let text = line.text(rules);
        assert_eq!(Line::read(rules, &[&text]).unwrap().0, line);
        (seen, text, line.outcome(rules))
    };
    for seed in 0..6 {
        assert_eq!(describe_match(&StateMedley::ARTIFACT, seed), describe_match(&Medley::ARTIFACT, seed));
    }
}

#[test]
fn a_state_that_is_empty_or_too_large_is_an_error() {
    let mut rules = rules_of(&StateOfAnySize::ARTIFACT);
    let start = rules.initial();
    for (chosen, size) in [(1, 1), (2, 2048)] {
        let next = rules.apply(&start, chosen).unwrap().0;
        assert_eq!(rules.repetition_key(&next), U192::from(size));
    }
    for (chosen, size) in [(0, 0), (3, 2049)] {
        let expected =
            format!("the rules' applyMove returned a state of {size} bytes, but a state must have 1 to 2048");
        assert_eq!(rules.apply(&start, chosen).unwrap_err().to_string(), expected);
    }
    let error = RulesRunner::new(EmptyAtFirst::ARTIFACT.runtime_code.into()).err().unwrap();
    assert!(error.to_string().starts_with("the rules' initialState returned a state of 0 bytes"), "{error}");
}

#[test]
fn a_draw_at_a_show_is_not_taken_for_an_agreement() {
    let rules = &mut rules_of(&FailingShow::ARTIFACT);
    for (hidden_moves, cause) in [("?", DrawCause::Agreement), ("? ?", DrawCause::RulesFailed)] {
        let line = Line::read(rules, &[hidden_moves]).unwrap().0;
        assert_eq!(line.draw_cause(rules), Ok(Some(cause)));
    }
}

#[test]
fn the_hash_of_a_state_is_no_position() {
    let mut rules = rules_of(&Gomoku::ARTIFACT);
    let hash = Position::from(rules.initial().board());
    assert!(rules.cells(&hash).unwrap_err().to_string().ends_with("the match's state could not be read"));
}

#[test]
fn seats_are_a_and_b_unless_each_has_a_name_or_one_symbol() {
    for (game, names) in [
        (&StateOfAnySize::ARTIFACT, ["A", "B"]),
        (&TwoCards::ARTIFACT, ["A", "B"]),
        (&TwoCounts::ARTIFACT, ["A", "B"]),
        (&StateMoving::ARTIFACT, ["X", "O"]),
        (&ConnectFour::ARTIFACT, ["Red", "Yellow"]),
        (&Chess::ARTIFACT, ["White", "Black"]),
    ] {
        let rules = rules_of(game);
        assert_eq!([Seat::A, Seat::B].map(|seat| rules.seat_name(seat)), names, "{}", game.name);
    }
}

#[test]
fn the_fast_interpreter_runs_what_plain_state_rules_compile_to() {
    for game in [&Gomoku::ARTIFACT, &Amazons::ARTIFACT, &StateMedley::ARTIFACT, &StateOfAnySize::ARTIFACT] {
        let mut rules = rules_of(game);
        let start = rules.initial();
        let third_move = rules.turn(&start).unwrap().1[2];
        let position = rules.apply(&start, third_move).unwrap().0;
        let chosen = rules.turn(&position).unwrap().1[2];
        let mut code = PureCode::new(game.runtime_code.into());
        for calldata in [
            calls::apply_move(&position, chosen).calldata,
            calls::legal_moves_of(&position).calldata,
            calls::seat_to_move(&position).calldata,
            calls::evaluate(&position).calldata,
            calls::cells_of(&position).calldata,
            calls::move_names(&position).calldata,
        ] {
            assert!(matches!(code.call(&calldata, gas_limit(&calldata)), Some((Ok(_), _))), "{}", game.name);
        }
    }
}

#[test]
fn five_or_more_stones_in_any_line_win_at_gomoku() {
    let rules = &mut rules_of(&Gomoku::ARTIFACT);
    for black_wins in [
        "k15 a1 l15 a2 m15 a3 n15 a4 o15",
        "o1 a1 o2 a2 o4 a3 o5 a4 o3",
        "a1 o1 b2 o2 c3 o3 d4 o4 e5",
        "o1 a1 n2 a2 m3 a3 l4 a4 k5",
        "a8 a1 b8 a2 c8 a3 e8 a4 f8 c1 d8",
    ] {
        assert_eq!(outcome_of(rules, black_wins), Outcome::AWins, "{black_wins}");
    }
    assert_eq!(outcome_of(rules, "h8 a1 h10 a2 h12 a3 h14 a4 h6 a5"), Outcome::BWins);
    for goes_on in ["m9 a1 n9 a2 o9 a3 a8 a4 b8", "a8 c8 b8 a2 d8 a3 e8 a4 f8"] {
        assert_eq!(outcome_of(rules, goes_on), Outcome::Ongoing, "{goes_on}");
    }
    assert!(Line::replay(rules, [112, 112]).is_err());
    assert!(Line::replay(rules, [225]).is_err());
}

#[test]
fn a_full_gomoku_board_with_no_line_is_a_draw() {
    let rules = &mut rules_of(&Gomoku::ARTIFACT);
    // Pairs of columns alternate along each row, and the colours swap from row to row.
    let (black, white): (Vec<u8>, Vec<u8>) = (0..225).partition(|cell| (cell % 15 / 2 + cell / 15) % 2 == 0);
    let moves = (0..225).map(|turn| [&black, &white][turn % 2][turn / 2]);
    let line = Line::replay(rules, moves).unwrap();
    assert_eq!(line.outcome(rules), Ok(Outcome::Draw));

    let cells = rules.cells(line.end()).unwrap();
    let drawn = rules.draw(&cells);
    assert!(drawn.starts_with("15 X X O O X X O O X X O O X X O\n"), "{drawn}");
    assert!(drawn.ends_with("\n   a b c d e f g h i j k l m n o"), "{drawn}");
}

#[test]
fn amazons_has_its_published_2176_first_turns() {
    let rules = &mut rules_of(&Amazons::ARTIFACT);
    let mut positions = vec![rules.initial()];
    for _ in 0..3 {
        let mut deeper = Vec::new();
        for position in &positions {
            let (seat, moves) = rules.turn(position).unwrap();
            assert_eq!(seat, Seat::A);
            deeper.extend(moves.into_iter().map(|chosen| rules.apply(position, chosen).unwrap().0));
        }
        positions = deeper;
    }
    assert_eq!(positions.len(), 2176);
    assert_eq!(rules.seat(&positions[0]), Ok(Seat::B));
}

#[test]
fn the_last_player_to_shoot_wins_at_amazons() {
    let rules = &mut rules_of(&Amazons::ARTIFACT);
    let mut line = Line::read(rules, &["d1 d7"]).unwrap().0;
    assert_eq!(rules.status_text(line.end()).as_deref(), Some("The amazon on d7 shoots."));
    while line.outcome(rules).unwrap() == Outcome::Ongoing {
        let moves = rules.turn(line.end()).unwrap().1;
        line.play(rules, moves[line.moves().len() % moves.len()]).unwrap();
    }
    let winner = match line.moves().len() % 6 {
        3 => Outcome::AWins,
        0 => Outcome::BWins,
        _ => panic!("the match ended in the middle of a turn"),
    };
    assert_eq!(line.outcome(rules), Ok(winner));
    assert!(rules.turn(line.end()).unwrap().1.is_empty());
}

use turngrid_bindings::{Artifact, Backgammon, Chess, ITurnGame::Seat};
use turngrid_rules::{Line, Position, RulesRunner, SeatTurn, Spellings};

use super::*;

const DIGITS: [&str; 3] = ["3", "4", "5"];
const CHESS: [&str; 3] = ["b1c3", "e2e4", "g1f3"];

/// Its moves have the numbers 3, 4 and 5.
fn position(names: [&str; 3], draw_offered: bool) -> ObservedMatch {
    ObservedMatch {
        legal_moves: vec![3, 4, 5],
        legal_move_names: names.map(String::from).into(),
        can_offer_draw: true,
        draw_offered,
        ..ObservedMatch::default()
    }
}

/// A turn of up to `length` moves, in which no move can be made twice. `e4` is an alias of the move 4.
struct FakeTurn<'a> {
    state: &'a ObservedMatch,
    length: usize,
}

impl TurnTree for FakeTurn<'_> {
    fn spellings_after(&mut self, made: &[u8]) -> turngrid_rules::Result<Option<Spellings>> {
        let names = self.state.legal_moves.iter().copied().zip(self.state.legal_move_names.iter().cloned());
        let names = names.filter(|(number, _)| !made.contains(number)).collect();
        Ok((made.len() < self.length).then(|| Spellings { names, aliases: vec![(4, "e4".into())] }))
    }

    fn position_after(&mut self, made: &[u8]) -> turngrid_rules::Result<Position> {
        Ok(Position::from_state(made))
    }
}

fn read(text: &str, state: &ObservedMatch, knows_numbers: bool, length: usize) -> Result<Decision, String> {
    decision(text, &mut AnswerContext { state, knows_numbers, choices: &mut FakeTurn { state, length } })
}

pub fn from_model(text: &str, names: [&str; 3]) -> Result<Decision, String> {
    read(text, &position(names, false), false, 1)
}

pub fn from_engine(text: &str, names: [&str; 3]) -> Result<Decision, String> {
    read(text, &position(names, false), true, 1)
}

#[test]
fn a_whole_turn_is_read_only_if_each_of_its_moves_is_legal_in_its_place() {
    let state = position(["13/7", "8/7", "bar/22"], false);
    let both = Ok(Decision::Moves(vec![3.into(), 4.into()]));
    for text in [
        r#"{"move": ["13/7", "8/7"]}"#,
        r#"{"move": "13/7 8/7"}"#,
        r#"{"action": "move", "move": "13/7", "then": ["8/7"], "tag": ""}"#,
        r"So \boxed{13/7, 8/7}",
        "13/7 8/7",
    ] {
        assert_eq!(read(text, &state, false, 2), both, "{text}");
    }
    assert_eq!(read(r#"{"move": [3, 4]}"#, &state, true, 2), both);
    assert_eq!(read(r#"{"move": "8/7", "then": []}"#, &state, false, 2), Ok(Decision::Move(4.into())));
    for (text, why) in [
        (r#"{"move": "13/7 13/7"}"#, "after the first 1: choose from 8/7, bar/22"),
        (r#"{"move": "13/7", "then": ["8/7", "bar/22"]}"#, "more moves than"),
        (r#"{"move": ["13/7", 4]}"#, "not a legal move"),
        (r#"{"move": []}"#, "no \"move\""),
        (r#"{"then": ["13/7"]}"#, "no \"move\""),
        ("13/7 or 8/7", "not the JSON"),
    ] {
        assert!(read(text, &state, false, 2).unwrap_err().contains(why), "{text}");
    }
}

#[test]
fn moves_are_read_as_books_write_them_and_an_ambiguous_one_names_its_candidates() {
    let answer = |game: &Artifact, moves: &str, text: &str| {
        let rules = &mut RulesRunner::new(game.runtime_code.into()).unwrap();
        let line = Line::read(rules, &[moves]).unwrap().0;
        let choices = &mut SeatTurn::new(rules, line.end(), Seat::A);
        decision(text, &mut AnswerContext { state: &ObservedMatch::default(), knows_numbers: false, choices })
    };
    for (game, moves, loose, exact) in [
        (&Chess::ARTIFACT, "", r#"{"move": "Nf3!"}"#, "g1f3"),
        (&Chess::ARTIFACT, "", "1. Nb1c3", "b1c3"),
        (&Backgammon::ARTIFACT, "6-5", r#"{"move": "24/13"}"#, "24/18 18/13"),
        (&Backgammon::ARTIFACT, "6-5", r#"{"move": "24/18", "then": ["18-13!"]}"#, "24/18 18/13"),
    ] {
        assert_eq!(answer(game, moves, loose).unwrap(), answer(game, moves, exact).unwrap(), "{loose}");
    }
    let ambiguous = answer(&Chess::ARTIFACT, "d4 d5 Nf3 Nf6", r#"{"move": "Nd2"}"#);
    assert_eq!(ambiguous, Err(r#""Nd2" could mean b1d2 or f3d2"#.into()));
}

#[test]
fn a_final_answer_is_read_in_any_plain_wrapper() {
    for text in [
        "\u{feff}{\"move\": 4}\r\n",
        "```json\n{\n  \"move\": 4\n}\n```",
        "Not {\"move\": 3}, which loses {badly}. So: {\"Move\": \"4\"}",
        "{\"move\": 3}\n{\"move\": 4}\n",
        "<think>{\"move\": 3}? I play 5.</think>\n4",
        "Perhaps {\"resign\": true}.\n</think>\n\n$4$",
        r#"<|channel|>analysis<|message|>{"move": 3}?<|end|><|start|>assistant<|channel|>final<|message|>4<|return|>"#,
        r#"analysisTry {"move": 3}. No.assistantfinal{"move": 4}"#,
        r#"{"move": 4.0, "tag": {"why": 7}, "resign": false, "depth": 3, "error": null}"#,
        r#"{"reasoning": "</think> <think> 3?", "move": "4", "column": 4, "tag": " "}"#,
        "{'move': 4, 'tag': None,}",
        "\"4\"",
        "**4**.",
        "Column 3 is full.\n**Move:** 4",
        "3 loses. Final Answer: $4$",
        "Not 3.\n\nThe final answer is $\\boxed{4}$.",
        "Since 3 loses, I play\n\\[\n\\boxed{\\text{4}}\n\\]",
        "3 loses, so <answer>4</answer>",
        "<answer>\n{\"move\": \"4\"}\n</answer>",
        "3 loses.<MOVE> 4 </MOVE>",
    ] {
        assert_eq!(from_model(text, DIGITS), Ok(Decision::Move(4.into())), "{text}");
    }
    for text in [r#"{"move": "E2E4"}"#, "My move is e4.", "e2e4\n", r#"{"move": "e2e4", "ponder": "g1f3"}"#] {
        assert_eq!(from_model(text, CHESS), Ok(Decision::Move(4.into())), "{text}");
    }
    assert_eq!(from_model("take two", ["take one", "take two", "pass"]), Ok(Decision::Move(4.into())));
}

#[test]
fn nothing_is_picked_out_of_prose_reasoning_or_broken_json() {
    for text in [
        "",
        "Opponent's last move: 5. I should take column 3.",
        "Opponent's last move: 5",
        "The worst move is 5, so column 3 it is.",
        r#"I could say {"action": "resign"}, but"#,
        r#"I could say {"action": "resign"}"#,
        "```json\n{\"move\": 3}\n```\nWait, that loses. The centre, then.",
        "The centre is best, since the opponent threatens $3$.",
        r#"Either {"move": 3} or {"move": 4}"#,
        r"$\boxed{3}$ or $\boxed{4}$",
        "<move>3</move><move>4</move>",
        "The legal moves are\n3\n4\n5",
        "Error 4: the API is down",
        "I cannot play 4.",
        "Move: 3 or 4",
        "Move: 4\nNo! Move: 9",
        "<think>Perhaps:\n{\"move\": 4}",
        "<think>3</think>4<think>Or:\n{\"move\": 5}",
        "[THINK]Perhaps:\n\\boxed{4}",
        "<|channel|>analysis<|message|>Perhaps:\n{\"move\": 4}",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary<|message|>\n{\"move\": 4}",
        "analysisPerhaps: {\"move\": 4}",
        r#"{"move": 4.5}"#,
        r#"{"move": 260}"#,
        r#"{"move": [3, 4]}"#,
        r#"{"offer_draw": true}"#,
        r#"{"rejected": {"move": 3}, "move": 4,}"#,
        r#"{"rejected": {"move": 3}"#,
        r#"{"why": "}", "rejected": {"move": 3}"#,
        "[\n{\"move\": 3},\n{\"move\": 5}",
        r#"{"memory": {"move": 4, "note": "Move: 4"}}"#,
        &"{\"a\": ".repeat(2000),
        &"\\boxed{4} ".repeat(2000),
    ] {
        assert!(from_model(text, DIGITS).is_err() && from_engine(text, DIGITS).is_err(), "{text}");
    }
    assert_eq!(from_model(r#"{"move": 9}"#, DIGITS), Err("\"9\" is not a legal move: choose from 3, 4, 5".into()));
}

#[test]
fn a_number_counts_only_from_a_player_who_was_shown_numbers() {
    for text in [r#"{"move": 3, "san": "e4"}"#, r#"{"move": "3"}"#, "3", r"\boxed{3}"] {
        assert!(from_model(text, CHESS).unwrap_err().contains("choose from b1c3, e2e4, g1f3"), "{text}");
    }
    assert_eq!(from_engine(r#"{"move": 3}"#, CHESS), Ok(Decision::Move(3.into())));

    let pits = ["4", "5", "6"];
    assert_eq!(from_engine(r#"{"move": 4}"#, pits), Ok(Decision::Move(4.into())));
    assert_eq!(from_engine(r#"{"move": "4"}"#, pits), Ok(Decision::Move(3.into())));
    assert_eq!(from_model(r#"{"move": 4}"#, pits), Ok(Decision::Move(3.into())));
}

#[test]
fn an_answer_whose_fields_disagree_is_refused() {
    for text in [
        r#"{"move": 3, "uci": "e2e4"}"#,
        r#"{"move": 3, "san": "e4"}"#,
        r#"{"move": "b1c3", "action": "e2e4"}"#,
        r#"{"move": "b1c3", "move": "e2e4"}"#,
        r#"{"move": "b1c3", "Move": "resign"}"#,
        r#"{"move": "resign", "Move": "b1c3"}"#,
        r#"{"move": "resign", "resign": false}"#,
        r#"{"move": "e2e4", "resign": true}"#,
        r#"{"action": "move", "resign": true}"#,
        r#"{"action": "resign", "resign": false}"#,
        r#"{"action": "move", "action": "resign", "move": "e2e4"}"#,
        r#"{"resign": true, "offer_draw": true}"#,
        r#"{"action": "offer_draw", "offer_draw": false, "move": "e2e4"}"#,
    ] {
        assert!(from_engine(text, CHESS).unwrap_err().contains("disagree"), "{text}");
    }
    assert!(from_engine(r#"{"action": "move", "move": "resign"}"#, CHESS).is_err());
    assert!(from_engine(r#"{"move": "b1c3", "error": "no model, so the first move"}"#, CHESS).is_err());
}

#[test]
fn a_move_may_have_the_name_of_an_action_or_of_a_marker() {
    for name in ["move", "Move", "resign", "offer_draw", "accept_draw", "analysis"] {
        let names = [name, "stay", "go"];
        let answer = |action, chosen| from_model(&format!(r#"{{"action":"{action}","move":"{chosen}"}}"#), names);
        assert_eq!(answer("move", "stay"), Ok(Decision::Move(4.into())), "{name}");
        assert_eq!(answer("move", name), Ok(Decision::Move(3.into())), "{name}");
        assert_eq!(answer("offer_draw", "stay"), Ok(Decision::OfferDraw(4.into())), "{name}");
        assert_eq!(answer("accept_draw", "stay"), Ok(Decision::Move(4.into())), "{name}");
        assert_eq!(answer("resign", "stay"), Ok(Decision::Resign), "{name}");
        assert!(answer("go", "stay").unwrap_err().contains("disagree"), "{name}");
        assert_eq!(from_model(name, names), Ok(Decision::Move(3.into())), "{name}");
    }
}

#[test]
fn an_offer_of_a_draw_accepts_one_that_stands() {
    let read = |text, draw_offered| read(text, &position(DIGITS, draw_offered), true, 1).unwrap();
    assert_eq!(read(r#"{"move": 4, "offer_draw": true}"#, false), Decision::OfferDraw(4.into()));
    assert_eq!(read(r#"{"move": 4, "offer_draw": true}"#, true), Decision::AcceptDraw);
    assert_eq!(read(r#"{"move": 4}"#, true), Decision::Move(4.into()));
    assert_eq!(read(r#"{"action": "accept_draw"}"#, true), Decision::AcceptDraw);
    assert_eq!(read(r#"{"action": "accept_draw", "move": 4}"#, false), Decision::Move(4.into()));
    for resignation in [r#"{"resign": true}"#, r#"{"action": "resign", "move": "4"}"#, r#"{"move": "resign"}"#] {
        assert_eq!(read(resignation, false), Decision::Resign, "{resignation}");
    }
}

#[test]
fn silence_is_told_from_a_failure() {
    let read = |text, may_be_silent| texts(text, ["opening"], may_be_silent);
    assert_eq!(read("Sure!\n{\"opening\": \"Two\nlines\"}", false), Ok([Some("Two lines".into())]));
    assert_eq!(read(r#"{"opening": "</think>\n"}"#, false), Ok([Some("</think>\n".into())]));
    for silent in ["", "{}", r#"{"move": 4}"#, r#"{"opening": null}"#] {
        assert_eq!((read(silent, true), read(silent, false).is_err()), (Ok([None]), true), "{silent}");
    }
    for failed in [
        "Rate limited",
        r#"{"error": "rate limited"}"#,
        r#"{"opening": ["a"]}"#,
        r#"{"opening": "a", "notes": {},}"#,
        "<think>A draft:\n{\"opening\": \"a\"}",
    ] {
        assert!(read(failed, true).is_err(), "{failed}");
    }
}

#[test]
fn an_object_after_a_move_is_not_a_comment_on_that_move() {
    assert_eq!(from_model("e2e4 {the best by test}", CHESS), Ok(Decision::Move(4.into())));
    for text in [r#"e2e4 {"move": "g1f3"}"#, "e2e4 { 'move': 'g1f3' }", r#"e2e4 {"action": "resign"}"#] {
        assert!(from_model(text, CHESS).unwrap_err().contains("not the JSON"), "{text}");
    }
}

//! A person plays games with cards and hidden moves, with `play` and with one command at a time.

use std::thread;

use serde_json::{Value, json};

use crate::support::{Run, World, turngrid};

const FLEET: &str = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5";

fn play_bot(game: &str, input: &str) -> Run {
    Run::with_input(turngrid(&std::env::temp_dir(), &["play", "--game", game, "--against", "first"]), input).ok()
}

#[track_caller]
fn assert_says(run: &Run, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(run.says(part), "{part:?} is not in:\n{}{}", run.stdout, run.stderr));
}

/// A node with the game, and its match 1 between the accounts 1 and 2.
fn match_of(game: &str) -> World {
    let world = World::bare(&[]);
    world.run(&["deploy", game]).ok();
    world.run_as(1, &["create", "--game", game]).ok();
    world.run_as(2, &["join", "1", "--game", game]).ok();
    world
}

#[test]
fn holdem_is_played_against_a_bot_with_its_cards_face_down_until_the_show() {
    let run = play_bot("Holdem", "raise 99\nraise 6\nresign\n");
    assert_says(
        &run,
        &[
            "Blue is dealt 2 face-down cards.",
            "Your move (call, raise N (N from 4 to 50), fold)",
            "That is not a legal move.",
            "Blue calls 4.",
            "The flop ",
            "Pot 12.",
            "At the end Red had ",
            "Blue won by resignation",
        ],
    );
    let (before_end, _) = run.stdout.split_once("At the end").unwrap();
    assert_eq!(before_end.matches("Cards (Blue)  ?? ??").count(), before_end.matches("Cards (Blue)").count());
}

#[test]
fn ships_are_placed_one_by_one_taken_back_and_completed_randomly() {
    let run = play_bot("Battleship", "j1 down\nundo\na1-e1\nc1-c4\na2-d2\nrandom\nrandom\n\nb7\nresign\n");
    assert_says(
        &run,
        &[
            "Red places the carrier, which is 5 cells long.",
            "Your hidden move (a1-e1 ",
            " 5 . . . . . . . . . R ",
            "That does not fit with your hand or your other hidden moves.",
            "Your hidden moves: a1-e1 a2-d2 ",
            "Blue played 5 hidden moves.",
            " at b7.",
            "Blue fires at ",
            "At the end Red had a1-e1 a2-d2 ",
            " B B B",
        ],
    );
    assert_eq!(run.stdout.matches("Press Enter to keep these").count(), 2);
    assert!(!run.says("had not been mined") && !run.says("Your move (hit") && !run.says("Your move (miss"));
    let (before_end, _) = run.stdout.rsplit_once("resign or quit:").unwrap();
    assert!(!before_end.contains(" B ") && !before_end.contains("Blue places"), "{before_end}");
}

#[test]
#[ignore = "slow"]
fn holdem_is_played_with_single_commands_through_the_closing_audit() {
    let world = match_of("Holdem");
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--game", "Holdem"]].concat());
    let show = |player, flags: &[&str]| run(player, &[&["show", "1", "--json"], flags].concat()).ok().json();
    for player in [1, 2, 1, 2, 1] {
        run(player, &["move", "1"]).ok();
    }
    assert_eq!(show(1, &[])["moves"], json!([null, null, null, null]));
    let [own, other] = [1, 2].map(|player| show(player, &["--hand"]));
    assert!(own["moves"][0].is_u64() && own["moves"][2].is_null() && other["moves"][2].is_u64(), "{own} {other}");
    let [own, other] = [own, other].map(|shown| shown["hand"].as_str().unwrap().to_owned());
    let shown = run(1, &["show", "1", "--hand"]).ok();
    assert_says(&shown, &[&format!("1. Red is dealt {own}."), "3. Blue is dealt 2 face-down cards."]);
    run(3, &["show", "1", "--hand"]).fails(1, "does not play in match 1");

    assert_says(&run(2, &["move", "1"]).ok(), &[&format!("Blue is dealt {other}."), "Red to move."]);
    run(2, &["move", "1", "call"]).fails(1, "it is not your move");
    run(1, &["move", "1", "raise 3"]).fails(1, "call, raise N (N from 4 to 50), fold");
    assert_says(&run(1, &["move", "1", "raise to 6"]).ok(), &[&format!("Your hand: {own}"), "Blue to move."]);

    run(2, &["draw", "1"]).ok();
    assert_says(&run(1, &["draw", "1"]).ok(), &["Play is over, but the closing audit needs both players' keys."]);
    let export = world.path("live.jsonl");
    run(3, &["matches", "--for", &world.address(1).to_string(), "--export", export.to_str().unwrap()]).ok();
    let exported: Value = serde_json::from_str(&world.read("live.jsonl")).unwrap();
    assert!(exported["moves"][2].is_null() && !exported.to_string().contains(&other), "{exported}");

    assert!(run(2, &["move", "1", "--json"]).ok().json()["gas_used"].as_u64() > Some(0));
    let settled = show(3, &[]);
    assert_eq!((&settled["reason"], &settled["closing_show"]), (&json!("Draw"), &json!([own, other])));
}

#[test]
#[ignore = "slow"]
fn move_answers_a_shot_before_it_fires_and_never_sends_a_lie() {
    let world = match_of("Battleship");
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--game", "Battleship"]].concat());
    for player in [1, 2, 1] {
        run(player, &["move", "1"]).ok();
    }
    run(1, &["move", "1", "a1-e1 c1-c4"]).fails(1, "after the first 1");
    let placed = run(1, &["move", "1", FLEET]).ok();
    assert!(!placed.stdout.split("Fleet (Red)").next().unwrap().contains("a1-e1"), "{placed:#?}");
    run(2, &["move", "1", FLEET]).ok();
    run(1, &["move", "1", "a1"]).ok();

    run(2, &["move", "1", "miss"]).fails(1, "is not one of the legal moves: hit");
    run(2, &["move", "1", "j10"]).ok();
    let shown = run(3, &["show", "1"]).ok();
    assert_says(&shown, &["1. Red played 5 hidden moves.", "12. Red hits a ship at a1.", "13. Blue fires at j10."]);
    assert!(!shown.says("a1-e1"), "{shown:#?}");

    run(1, &["resign", "1"]).ok();
    assert_says(&run(2, &["move", "1"]).ok(), &["At the end Red had a1-e1 ", " R R R", "Blue won by resignation."]);
    run(2, &["move", "1", "a1"]).fails(1, "match 1 is not being played");
    assert_says(&run(3, &["show", "1"]).ok(), &["Red places the carrier on a1-e1."]);
}

#[test]
#[ignore = "slow"]
fn two_people_play_a_hand_on_a_node_and_each_event_is_told_once() {
    let world = match_of("Holdem");
    let [first, second] = [1, 2].map(|player| world.command_as(player, &["play", "--game", "Holdem"]));
    let first = thread::spawn(|| Run::with_input(first, "fold\n"));
    let second = Run::with_input(second, "resign\n").ok();
    for run in [first.join().unwrap().ok(), second] {
        assert_says(&run, &["Red won by resignation"]);
        assert_eq!(run.stdout.matches("Blue wins 1 chip.").count(), 1, "{}", run.stdout);
    }
}

#[test]
#[ignore = "slow"]
fn a_tick_does_not_log_what_was_wrong_with_a_hidden_move() {
    let world = match_of("Battleship");
    for player in [1, 2] {
        world.run_as(player, &["move", "1", "--game", "Battleship"]).ok();
    }
    let engine = r#"cat >> requests; echo '{"move": "a1-e1 c1-c4"}'"#;
    let tick = world.run_as(1, &["tick", "--game", "Battleship", "--engine", engine]).fails(1, "could give");
    assert!(!tick.says("c1-c4") && !tick.says("a2-d2"), "{tick:#?}");
    assert!(world.read("requests").contains(r#"\"c1-c4\" is not a legal move after the first 1"#));
}

#[test]
#[ignore = "slow"]
fn move_sends_no_answer_and_no_shot_before_the_opponents_step_is_safe() {
    let world = match_of("Battleship");
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--game", "Battleship"]].concat());
    for player in [1, 2, 1] {
        run(player, &["move", "1"]).ok();
    }
    for (player, text) in [(1, FLEET), (2, FLEET), (1, "a1")] {
        run(player, &["move", "1", text]).ok();
    }
    let block = world.block();
    let careful = |args: &[&str]| run(2, &[&["move", "1", "--confirmations", "3"], args].concat());
    careful(&["j10"]).fails(1, "is not played");
    careful(&["hit"]).fails(1, "safely mined");
    assert_says(&careful(&[]).ok(), &["safely mined", "Red fires at a1."]);
    assert_eq!(world.block(), block);

    world.rpc("anvil_mine", json!([4, 1]));
    assert_says(&careful(&[]).ok(), &["Red hits a ship at a1.", "Blue to move."]);
}

use serde_json::json;
use turngrid_bindings::Clocks;

use crate::support::{A_WINS, HOSTILE, Run, World, turngrid};

#[test]
fn a_match_against_a_bot_needs_no_set_up() {
    let play = |args: &[&str], input| {
        Run::with_input(turngrid(&std::env::temp_dir(), &[&["play"], args].concat()), input).ok()
    };
    let won = play(&["--against", "first"], "2\r\nnine\n2\n4\n6\n");
    assert!(won.says("X won in 5 moves") && won.says("That is not a legal move."), "{won:#?}");
    assert_eq!(play(&["--second", "--game", "ConnectFour", "--json"], "Resign\n").json()["reason"], "Resignation");
    assert!(play(&[], "").says("You left the match."));
}

#[test]
fn chess_and_draughts_are_played_by_name_on_boards_with_coordinates() {
    let play = |game, input| {
        let args = ["play", "--game", game, "--against", "first"];
        Run::with_input(turngrid(&std::env::temp_dir(), &args), input).ok()
    };
    let chess = play("Chess", "e2e5\nhelp\n E2E4 \r\nresign\n");
    for shown in [
        "Your move (b1a3 b1c3 ",
        "That is not a legal move.",
        "| Standard chess.",
        "Black's pawn moves to a5.",
        "5 p . . . . . . .\n4 . . . . P . . .\n",
        "1 R N B Q K B N R\n  a b c d e f g h\n",
        "you are White. Black won by resignation",
    ] {
        assert!(chess.says(shown), "{shown:?} is not in {chess:#?}");
    }
    let draughts = play("Draughts", "11-15\n");
    assert!(
        draughts.says(".   .   b   .      13    14    15    16\n") && draughts.says("Black to move"),
        "{draughts:#?}"
    );
}

#[test]
fn a_chess_match_on_a_node_is_moved_and_shown_by_name() {
    let world = World::bare(&[]);
    world.run(&["deploy", "Chess"]).ok();
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--game", "Chess"]].concat());
    run(1, &["create"]).ok();
    run(2, &["join", "1"]).ok();
    run(1, &["move", "1", "e2e5"]).fails(1, "e2e4");
    run(1, &["move", "1", "f2f3"]).ok();
    assert!(run(1, &["lobby", "--for", &world.address(1).to_string()]).ok().says("Black to move"));
    assert_eq!(run(1, &["show", "1", "--json"]).ok().json()["legal_move_names"][0], "a7a5");
    for (player, name) in [(2, "e7e5"), (1, "g2g4"), (2, "d8h4")] {
        run(player, &["move", "1", name]).ok();
    }
    let shown = run(1, &["show", "1"]).ok();
    assert!(shown.says("Black won in 4 moves") && shown.says("4. Black d8h4"), "{shown:#?}");
    assert_eq!(run(1, &["show", "1", "--json"]).ok().json()["move_names"], json!(["f2f3", "e7e5", "g2g4", "d8h4"]));
}

/// A UCI program that knows one game, and answers only when it was given the whole line.
const UCI_PROGRAM: &str = r#"while read -r line; do case "$line" in
  uci) echo 'id name Fool'; echo uciok;;
  isready) echo readyok;;
  'position startpos moves f2f3') move=e7e5;;
  'position startpos moves f2f3 e7e5 g2g4') move=d8h4;;
  go*) echo 'info depth 1'; echo "bestmove $move ponder a2a3";;
esac; done"#;

#[test]
fn the_example_engine_plays_a_uci_programs_moves() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("fool.sh"), UCI_PROGRAM).unwrap();
    let engine = concat!("engine:node '", env!("CARGO_MANIFEST_DIR"), "/../../examples/uci.mjs' sh fool.sh");
    let play = turngrid(folder.path(), &["play", "--game", "Chess", "--against", engine]);
    assert!(Run::with_input(play, "f2f3\ng2g4\n").ok().says("Black won in 4 moves"));
}

#[test]
fn a_person_offers_a_draw_and_another_accepts_it() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let play = |player, input| Run::with_input(world.command_as(player, &["play"]), input).ok();
    assert!(play(1, "draw\n").says("You have offered a draw."));
    world.run_as(1, &["move", "1", "4"]).ok();
    let accepted = play(2, "draw\n");
    assert!(accepted.says("Your opponent offers a draw.") && accepted.says("Drawn in 1 move."), "{accepted:#?}");
}

#[test]
#[ignore = "slow"]
fn two_people_play_on_a_node() {
    let (world, game) = World::with_game();
    world.offer(&game, 1);
    let first = world.command_as(1, &["play"]);
    let second = world.command_as(2, &["play"]);
    let first = std::thread::spawn(|| Run::with_input(first, "0\n1\n2\n"));
    assert!(Run::with_input(second, "3\n4\n").ok().says("you are O. X won"));
    assert!(first.join().unwrap().ok().says("you are X. X won"));
}

#[test]
fn every_write_is_reachable_and_a_revert_is_decoded() {
    let (world, game) = World::with_game();
    let bob = world.address(2).to_string();
    let hash = format!("0x{}", "ab".repeat(32));
    world.run_as(1, &["challenge", &bob, "--opening", &hash]).ok();
    assert_eq!(world.run(&["lobby", "--for", &bob, "--json"]).ok().json()["challenges"][0]["id"], 1);
    world.run_as(2, &["accept", "1"]).ok();
    let block = world.block();
    world
        .run_as(2, &["move", "1", "4", "--tag", "unsaid"])
        .fails(1, &format!("NotYourTurn(id: 1, currentTurn: {:?})", world.address(1)));
    world.run_as(1, &["move", "1", "4", "--turn", "2"]).fails(1, "WrongTurn");
    world.run_as(1, &["note", &"n".repeat(1025)]).fails(2, "a note holds 1024");
    assert_eq!(world.block(), block);

    world.run_as(1, &["resign", "1"]).ok();
    assert_eq!(world.run_as(1, &["conclude", "1", "--rematch", "--json"]).ok().json()["match_id"], 2);
    world.run_as(2, &["rematch", "1"]).ok();
    world.pass_time(Clocks::default().turn + 2);
    assert!(world.run(&["claim", "2"]).ok().says("reason: Timeout"));
    world.run(&["create"]).ok();
    assert!(world.run(&["lobby"]).ok().says(&world.address(0).to_string()));
    world.run(&["cancel", "3"]).ok();
    world.run(&["show", "4"]).fails(1, "UnknownMatch(id: 4)");
    assert_eq!(world.run(&["show", "1", "--json"]).ok().json()["thoughts_a"]["opening"], json!(hash));
    assert_eq!(game.view(2).unwrap().winner, world.address(1));
}

#[test]
fn a_hostile_note_stays_text_in_the_terminal_and_in_json() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    world.run_as(2, &["conclude", "1", "--retrospective", HOSTILE, "--hypothesis", "one\nMatch 9: forged"]).ok();
    let [alice, bob] = [1, 2].map(|player| world.address(player).to_string());
    for command in [&["show", "1"][..], &["rivalry", &alice, &bob], &["rivalry", &alice, &bob, "--json"]] {
        let shown = world.run(command).ok().stdout;
        assert!(shown.contains(r"\u001b[2J") && !shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{shown}");
        assert!(!shown.contains("\nMatch 9"), "{shown}");
    }
    assert_eq!(world.run(&["show", "1", "--json"]).ok().json()["thoughts_b"]["retrospective"], HOSTILE);
}

#[test]
fn every_command_has_an_example_and_completions() {
    let run = |args: &[&str]| Run::of(turngrid(&std::env::temp_dir(), args)).ok();
    let help = run(&["--help"]).stdout;
    let script = run(&["completions", "bash"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.flat_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.len() > 20);
    for command in commands {
        let help = run(&[command, "--help"]).stdout;
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        assert!(examples.contains(&format!("turngrid {command}")), "{help}");
        assert!(script.contains(&format!("turngrid,{command})")), "{command}");
    }
}

#[test]
fn a_person_plays_dealt_games_with_no_word_of_the_secrets_and_other_dice_each_time() {
    let play = |game, input: &str| {
        Run::with_input(turngrid(&std::env::temp_dir(), &["play", "--game", game, "--against", "first"]), input).ok()
    };
    let bids: String = (1..=12).map(|card| format!("{}\n", card % 13 + 1)).collect();
    let [one, other] = [(); 2].map(|()| play("Goofspiel", &bids));
    assert!(one.says("Hearts won") || one.says("Spades won") || one.says("Drawn"), "{one:#?}");
    let prizes = |run: &Run| run.stdout.lines().filter(|line| line.starts_with("The prize is")).collect::<String>();
    assert!(prizes(&one).contains("prize") && prizes(&one) != prizes(&other), "{one:#?}");

    let bluffed = play("LiarsDice", "10x6\n");
    assert!(bluffed.says("Your hand: ") && bluffed.says("Blue calls ten sixes a lie.\nRed had "), "{bluffed:#?}");
}

#[test]
fn a_whole_turn_is_typed_at_once_or_not_at_all() {
    let world = World::bare(&[]);
    world.run(&["deploy", "Backgammon"]).ok();
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--game", "Backgammon"]].concat());
    run(1, &["create"]).ok();
    run(2, &["join", "1"]).ok();
    for player in [1, 2, 1] {
        run(player, &["move", "1", "8/5"]).fails(1, "had no move due");
    }
    let shown = run(1, &["show", "1", "--json"]).ok().json();
    let player = if shown["current_turn"] == json!(world.address(1)) { 1 } else { 2 };
    let mut rules =
        turngrid_rules::RulesRunner::new(turngrid_bindings::Backgammon::ARTIFACT.runtime_code.into()).unwrap();
    let mut line = turngrid_rules::Line::replay(&mut rules, [shown["moves"][0].as_u64().unwrap() as u8]).unwrap();
    for _ in 0..2 {
        let first = rules.turn(line.end()).unwrap().1[0];
        line.play(&mut rules, first).unwrap();
    }
    let names = line.names(&mut rules);
    let block = world.block();
    let turn = names[1..].join(" ");
    run(player, &["move", "1", &format!("{turn} {}", names[2])]).fails(1, "has more moves than this turn has");
    assert_eq!(world.block(), block);
    run(player, &["move", "1", &turn]).ok();
    assert_eq!(run(1, &["show", "1", "--json"]).ok().json()["move_names"], json!(names));
    assert_eq!(world.block(), block + 2, "the turn, and the reveal for the next roll");
}

#[test]
#[ignore = "slow"]
fn moves_are_played_as_records_write_them() {
    let world = World::bare(&[]);
    world.run(&["deploy", "Chess", "Draughts"]).ok();
    for (game, written, names) in [
        (
            "Chess",
            "e4 a5 Nc3 a4 Bc4 a3 Bxf7+ Kxf7 Nf3 axb2 0-0 bxa1=Q d2-d4 e6 Re1 Nf6 h3 Be7",
            "e2e4 a7a5 b1c3 a5a4 f1c4 a4a3 c4f7 e8f7 g1f3 a3b2 e1g1 b2a1q d2d4 e7e6 f1e1 g8f6 h2h3 f8e7",
        ),
        (
            "Draughts",
            "9-14 22-18 10-15 18x9 5x14 23-18 15x22 25x18x9",
            "9-14 22-18 10-15 18x9 5x14 23-18 15x22 25x18 18x9",
        ),
    ] {
        world.run_as(1, &["create", "--game", game]).ok();
        world.run_as(2, &["join", "1", "--game", game]).ok();
        for (turn, name) in written.split(' ').enumerate() {
            world.run_as(1 + turn % 2, &["move", "1", name, "--game", game]).ok();
        }
        let played = world.run(&["show", "1", "--game", game, "--json"]).ok().json()["move_names"].take();
        assert_eq!(played, serde_json::json!(Vec::from_iter(names.split(' '))));
    }
}

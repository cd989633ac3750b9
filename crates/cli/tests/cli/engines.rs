use std::{fs, process::Stdio, thread};

use alloy_primitives::{U256, hex};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use turngrid_agent::STAND_IN_TAG;
use turngrid_bindings::{Clocks, ITurnGame::*, TurnGrid};
use turngrid_client::Game;

use crate::support::{A_WINS, HOSTILE, Run, World, actions, eventually, let_children_be_interrupted, turngrid};

/// A tick of the first player, with this engine.
fn tick(world: &World, engine: &str, args: &[&str]) -> Run {
    world.run_as(1, &[&["tick", "--json", "--engine", engine], args].concat())
}

fn sorted(mut actions: Vec<String>) -> Vec<String> {
    actions.sort();
    actions
}

#[test]
fn the_example_engine_opens_moves_tags_and_reflects() {
    let (world, game) = World::with_game();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/engine.mjs");
    fs::copy(example, world.path("engine.mjs")).unwrap();
    let args = ["--engine", "node engine.mjs", "--rematch"];
    world.play(&game, [2, 1], &A_WINS);
    assert_eq!(world.tick(1, &args), ["conclude 1", "rematch 2"]);
    world.run_as(2, &["join", "2"]).ok();
    assert_eq!(world.tick(1, &args), ["move 2"]);

    let rematch = world.run(&["show", "2", "--json"]).ok().json();
    assert_eq!((&rematch["moves"], &rematch["tags"][0]["text"]), (&json!([8]), &json!("A change of plan.")));
    assert_eq!(rematch["thoughts_a"]["opening"], "Try the last move.");
    assert!(world.run(&["show", "1"]).ok().says("It did not work."));
}

#[test]
fn an_engine_is_told_the_position_and_the_memory_and_no_secret() {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &A_WINS);
    world.run_as(2, &["conclude", "1", "--retrospective", HOSTILE, "--hypothesis", "Slow to block."]).ok();
    world.run_as(2, &["doctrine", "$(touch pwned)"]).ok();
    world.run_as(1, &["conclude", "1"]).ok();
    world.play(&game, [2, 1], &[4]);
    world.write(".env", "ANOTHER_SECRET=from-the-file\n");
    let engine = r#"cat > request; env > environment; echo "$0 $*" > arguments; echo '{"move": 0}'"#;
    let mut tick = world.command_as(1, &["tick", "--engine", engine]);
    tick.env("OPENAI_API_KEY", "sk-not-for-engines").env("ETH_RPC_URL", format!("{}/?token=for-the-node", world.url));
    Run::of(tick).ok();

    let question: Value = serde_json::from_str(&world.read("request")).unwrap();
    assert_eq!(question["board"], json!([0, 0, 0, 0, 1, 0, 0, 0, 0]));
    assert_eq!(question["legal_moves"], json!([0, 1, 2, 3, 5, 6, 7, 8]));
    assert_eq!(question["rivalry"], json!({ "encounters": 2, "wins": 0, "losses": 1, "draws": 0 }));
    assert!((43_000..=43_200).contains(&question["time_left_s"].as_u64().unwrap()));
    let rival = &question["memory"]["opponent"];
    assert_eq!([&rival["doctrine"], &rival["hypothesis"]], ["$(touch pwned)", "Slow to block."]);
    assert_eq!(rival["notes"][1]["retrospective"], HOSTILE);
    assert_eq!((&rival["notes"][1]["result"], &question["history"]), (&json!("won"), &json!(["4"])));
    assert_eq!((&question["game"]["name"], &question["think_time_s"]), (&json!("TurnGrid"), &json!(30)));
    let key = hex::encode(world.keys[1].to_bytes());
    for given in ["request", "environment", "arguments"].map(|file| world.read(file).to_lowercase()) {
        for secret in [&key, "sk-not-for-engines", "for-the-node", "from-the-file"] {
            assert!(!given.contains(secret), "{secret} is in {given}");
        }
    }
    assert!(!world.read("environment").contains("ETH_"));
    assert!(!world.path("pwned").exists());
}

#[test]
#[ignore = "slow"]
fn a_match_that_breaks_the_engine_waits_and_the_others_are_played() {
    let (world, game) = World::with_game();
    let misbehaviours = [
        ("exit 3", "exit status: 3"),
        ("nod engine.mjs", "exit status: 127"),
        ("sleep 600", "no answer in 3.0 s"),
        ("yes", "more than 65536 bytes"),
        (r#"echo '{"move": 9}'"#, "not a legal move"),
        ("echo Let me think", "not the JSON expected"),
    ];
    let mut engine = "case $(cat) in".to_owned();
    for ((misbehaviour, _), opponent) in misbehaviours.iter().zip(2..) {
        engine += &format!(r#" *'"match_id":{},"turn"'*) {misbehaviour};;"#, world.play(&game, [1, opponent], &[]));
    }
    world.play(&game, [1, 9], &[]);
    let run = tick(&world, &(engine + r#" *) echo '{"move": 7}';; esac"#), &["--engine-timeout", "3s"]);
    let run = run.fails(1, "the move waits");

    assert_eq!(actions(&run), ["move 7"]);
    for ((_, cause), id) in misbehaviours.iter().zip(1..) {
        let errors = run.json()["errors"].take();
        let error = errors.as_array().unwrap().iter().find(|error| error["match_id"] == id).unwrap();
        assert!(
            error["message"].as_str().unwrap().contains(cause) && game.view(id).unwrap().totalTurns == 0,
            "{error}"
        );
    }
}

#[test]
fn an_engine_that_is_down_uses_up_no_reflection_and_starts_no_match() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    for down in ["nod engine.mjs", r#"echo '{"error": "overloaded"}'"#] {
        let run = tick(&world, down, &["--seek", "--rematch"]).fails(1, "the reflection waits");
        assert_eq!(actions(&run), [""; 0]);
    }
    assert_eq!(actions(&tick(&world, r#"echo '{"retrospective": "At last."}'"#, &[]).ok()), ["conclude 1"]);
    assert!(world.run(&["show", "1"]).ok().says("At last."));
}

#[test]
fn answers_are_read_as_models_write_them() {
    let (world, game) = World::with_game();
    let answers = [
        "```json\n{\"move\": 4}\n```",
        "The centre is best: {\"move\": 4}",
        "{\"move\": 4}\nSearched 3 plies.\n",
        r#"{"move": "4"}"#,
        r#""4""#,
        r#"{"move": 4, "tag": {"why": 1}}"#,
    ];
    for (answer, opponent) in answers.iter().zip(2..) {
        world.write(&format!("answer{}", world.play(&game, [1, opponent], &[])), answer);
    }
    tick(&world, r#"cat "answer$(sed 's/.*"match_id":\([0-9]*\),"turn".*/\1/')""#, &[]).ok();
    assert_eq!([1, 2, 3, 4, 5, 6].map(|id| game.past_match(id).unwrap().line()), [[4]; 6]);
}

#[test]
#[ignore = "slow"]
fn an_engine_that_stays_after_its_answer_has_its_last_move_played_and_is_stopped() {
    let (world, game) = World::with_game();
    // Whatever survived would hold the tick's standard error open, and the run would not end.
    for (engine, time_limit, opponent) in [
        (r#"sleep 600 & echo '{"move": 4}'"#, "10min", 2),
        (r#"(sleep 1; echo 4; sleep 600) &"#, "10min", 3),
        (r#"echo '{"move": 3}'; sleep 1; echo '{"move": 4}'"#, "10min", 4),
        (r#"printf '{"move": 4}'; sleep 600"#, "3s", 5),
        (r#"echo '{"move": 4}'; while echo waiting; do sleep 0.2; done"#, "3s", 6),
    ] {
        let id = world.play(&game, [1, opponent], &[]).to();
        let run = tick(&world, engine, &["--engine-timeout", time_limit]).ok();
        assert_eq!(game.past_match(id).unwrap().line(), [4], "{engine}");
        assert_eq!(run.says("stayed after answering"), time_limit == "3s", "{run:#?}");
    }

    world.play(&game, [1, 7], &[]);
    for (engine, cause) in [
        ("printf 1; sleep 600", "no answer in 1.0 s"),
        (r#"printf '<think>\n{"move": 3}\n'; sleep 600"#, "no answer in 1.0 s"),
        ("sleep 600 & echo 4; exit 3", "exit status: 3"),
    ] {
        assert_eq!(actions(&tick(&world, engine, &["--engine-timeout", "1s"]).fails(1, cause)), [""; 0]);
    }
}

#[test]
#[ignore = "slow"]
fn an_engine_that_is_known_to_stay_is_not_waited_for_again() {
    // After its first run, it leaves a mark if it is allowed to stay for long.
    let engine = r#"engine:[ -e ran ] && mark=waited; touch ran; echo '{"resign": true}'; sleep 3; touch ${mark:-ran}; sleep 600"#;
    let folder = tempfile::TempDir::new().unwrap();
    let args = ["arena", "--player", engine, "--player", "first", "--matches", "1", "--engine-timeout", "4s", "--json"];
    let player = Run::of(turngrid(folder.path(), &args)).ok().json()["players"][0].take();
    assert_eq!([&player["questions"], &player["unanswered"]], [3, 0]);
    assert!(!folder.path().join("waited").exists());
}

#[test]
fn a_bad_answer_is_asked_again_with_the_reason() {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &[4]);
    let engine = r#"if tee request | grep -q previous_error; then echo 0; else echo '{"move": 4}'; fi"#;
    let report = tick(&world, engine, &[]).ok().json();
    let question: Value = serde_json::from_str(&world.read("request")).unwrap();
    assert_eq!(question["previous_error"], "\"4\" is not a legal move: choose from 0, 1, 2, 3, 5, 6, 7, 8");
    assert_eq!([&report["effort"]["questions"], &report["effort"]["bad_answers"]], [2, 1]);
    assert_eq!(game.past_match(1).unwrap().line(), [4, 0]);
}

#[test]
#[ignore = "slow"]
fn a_hanging_engine_is_cut_short_by_a_near_deadline_and_the_fallback_move_is_tagged() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    world.pass_time(12 * 3600 - 15);
    let run = tick(&world, "sleep 600", &["--engine-timeout", "5m"]).fails(1, "the fallback bot moves");
    assert_eq!(run.json()["actions"][0]["stand_in"], true);
    assert_eq!(world.run(&["show", "1", "--json"]).ok().json()["tags"][0]["text"], STAND_IN_TAG);
}

#[test]
fn on_a_one_minute_clock_four_matches_are_thought_about_side_by_side_with_time_for_a_slow_engine() {
    let world = World::bare(&[]);
    let clocks = Clocks { turn: 60, ..Clocks::default() };
    let game = Game::deploy(world.node.clone(), &world.keys[0], &TurnGrid::ARTIFACT, clocks).unwrap();
    for opponent in 2..6 {
        world.play(&game, [1, opponent], &[]);
    }
    // No run answers until all four have begun.
    let engine = "cat > request.$$; until [ $(ls request.* | wc -l) = 4 ]; do sleep 0.1; done; echo 4";
    let run = tick(&world, engine, &["--address", &game.address.to_string()]).ok();
    assert_eq!(sorted(actions(&run)), ["move 1", "move 2", "move 3", "move 4"]);

    let files =
        fs::read_dir(world.folder.path()).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let think_times: Vec<_> =
        files.map(|text| serde_json::from_str::<Value>(&text).unwrap()["think_time_s"].take()).collect();
    assert!(think_times.len() == 4 && think_times.iter().all(|time| time.as_u64() > Some(25)), "{think_times:?}");
}

#[test]
fn a_move_that_is_ready_does_not_wait_for_a_slow_one() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    world.play(&game, [1, 3], &[]);
    let engine = r#"if grep -q '"match_id":1,"turn"'; then until [ -e go ]; do sleep 0.1; done; fi; echo 4"#;
    thread::scope(|scope| {
        let run = scope.spawn(|| tick(&world, engine, &[]).ok());
        eventually(|| game.view(2).unwrap().totalTurns == 1);
        world.write("go", "");
        assert_eq!(actions(&run.join().unwrap()), ["move 2", "move 1"]);
    });
}

#[test]
fn an_engine_ends_with_the_tick_however_that_is_stopped() {
    let_children_be_interrupted();
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        let engine = format!("(touch {signal}; sleep 600); echo 4");
        let mut command = world.command_as(1, &["tick", "--engine", &engine, "--engine-timeout", "10m"]);
        let tick = command.stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| world.path(signal.as_str()).exists());
        kill(Pid::from_raw(tick.id().cast_signed()), signal).unwrap();
        // The engine and its children hold the tick's standard error open for as long as any of them lives.
        let output = thread::spawn(|| tick.wait_with_output().unwrap());
        eventually(|| output.is_finished());
    }
    assert_eq!(game.view(1).unwrap().totalTurns, 0);
}

#[test]
fn of_two_ticks_that_overlap_only_one_asks_the_engine() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let engine = "echo asked >> log; until [ -e go ]; do sleep 0.1; done; echo 4";
    thread::scope(|scope| {
        let first = scope.spawn(|| tick(&world, engine, &[]).ok());
        eventually(|| world.path("log").exists());
        let second = tick(&world, engine, &["--engine-timeout", "1s"]);
        world.write("go", "");
        assert!(second.ok().says("another tick"));
        assert_eq!(actions(&first.join().unwrap()), ["move 1"]);
    });
    assert_eq!(world.read("log"), "asked\n");
}

#[test]
fn no_note_carries_the_key_the_password_or_an_api_key() {
    let (world, game) = World::with_game();
    world.write(".env", "ANTHROPIC_API_KEY=sk-ant-in-the-file\n");
    let password = "correct horse";
    let made = world.run(&["key", "new", "agent", "--keystore-dir", ".", "--password", password, "--json"]).ok().json();
    world.rpc("anvil_setBalance", json!([made["address"], U256::from(10).pow(U256::from(18))]));
    let key = turngrid_client::keys::decrypt(&world.path("agent"), password).unwrap();
    game.send(&key, joinMatchCall { id: world.offer(&game, 2) }).unwrap();

    let secrets =
        [key.to_bytes().to_string(), password.into(), "sk-in-the-environment".into(), "sk-ant-in-the-file".into()];
    let leak = |secret: &str, answer: Value| {
        world.write("answer", answer.to_string());
        let args =
            ["tick", "--json", "--seek", "--engine", "cat answer", "--keystore", "agent", "--password", password];
        let mut tick = world.command(&args);
        tick.env("OPENAI_API_KEY", "sk-in-the-environment");
        let run = Run::of(tick).fails(1, "a note was refused");
        assert!(!run.says(secret), "{run:#?}");
        actions(&run)
    };
    for secret in &secrets {
        assert_eq!(leak(secret, json!({ "opening": format!("Mine is {secret}.") })), [""; 0]);
    }
    game.send(&world.keys[2], playMoveCall { id: U256::ONE, r#move: 0 }).unwrap();
    let long = format!("{}{}", "x".repeat(1000), secrets[0]);
    assert_eq!(leak(&secrets[0][26..], json!({ "move": 4, "tag": long, "opening": long })), ["move 1"]);
    assert_eq!(game.past_match(1).unwrap().tags, []);
    game.send(&world.keys[2], resignCall { id: U256::ONE }).unwrap();
    assert_eq!(
        leak(password, json!({ "retrospective": "Fine.", "hypothesis": password, "opening": password })),
        [""; 0]
    );
}

#[test]
fn an_engine_can_offer_a_draw_accept_one_and_resign() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let peaceful = r#"cat >> requests; echo '{"move": 4, "offer_draw": true}'"#;
    assert_eq!(world.tick(1, &["--engine", peaceful]), ["draw 1", "move 1"]);
    assert_eq!(world.tick(2, &["--engine", peaceful]), ["draw 1", "conclude 1"]);
    assert!(world.read("requests").lines().nth(1).unwrap().contains(r#""draw_offered":true"#));
    assert_eq!(game.view(1).unwrap().reason, Reason::Draw);

    world.play(&game, [3, 4], &[]);
    assert_eq!(world.tick(3, &["--strategy", r#"quitter=engine:echo '{"resign": true}'"#]), ["resign 2", "conclude 2"]);
    assert_eq!(game.view(2).unwrap().winner, world.address(4));
}

#[test]
fn a_person_can_play_against_an_engine() {
    let engine = r#"engine:grep -q '"turn":3' && echo '{"resign": true}' || echo '{"move": 8}'"#;
    let play = turngrid(&std::env::temp_dir(), &["play", "--against", engine]);
    assert!(Run::with_input(play, "0\n1\n").ok().says("X won by resignation"));
}

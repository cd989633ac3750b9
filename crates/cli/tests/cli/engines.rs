use std::fs;

use serde_json::{Value, json};

use crate::support::{A_WINS, HOSTILE, World, actions};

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
    world.tick(1, &["--engine", r#"cat > question; env > environment; echo '{"move": 0}'"#]);

    let question: Value = serde_json::from_str(&world.read("question")).unwrap();
    assert_eq!(question["board"], json!([0, 0, 0, 0, 1, 0, 0, 0, 0]));
    assert_eq!(question["legal_moves"], json!([0, 1, 2, 3, 5, 6, 7, 8]));
    assert_eq!(question["rivalry"], json!({ "encounters": 2, "wins": 0, "losses": 1, "draws": 0 }));
    assert!((43_000..=43_200).contains(&question["time_left_s"].as_u64().unwrap()));
    let rival = &question["memory"]["opponent"];
    assert_eq!([&rival["doctrine"], &rival["hypothesis"]], ["$(touch pwned)", "Slow to block."]);
    assert_eq!(rival["notes"][1]["retrospective"], HOSTILE);
    assert!(!world.read("environment").contains("ETH_") && !world.path("pwned").exists());
}

#[test]
fn one_match_that_breaks_the_engine_gets_a_fallback_and_the_others_are_played() {
    for (misbehaviour, report) in [
        ("exit 3", "exit status: 3"),
        ("sleep 600", "no answer in 2.0 s"),
        ("yes", "more than 65536 bytes"),
        (r#"echo '{"move": 9}'"#, "not a legal move"),
        ("echo Let me think", "not the JSON expected"),
    ] {
        let (world, game) = World::with_game();
        for opponent in 2..5 {
            world.play(&game, [1, opponent], &[]);
        }
        let engine = format!(r#"if grep -q '"match_id":2,"turn"'; then {misbehaviour}; else echo '{{"move": 7}}'; fi"#);
        let tick = world.run_as(1, &["tick", "--json", "--engine", &engine, "--engine-timeout", "2s"]).ok();

        assert_eq!(actions(&tick), ["move 1", "move 2", "move 3"]);
        assert_eq!([1, 2, 3].map(|id| game.past_match(id).unwrap().line()), [[7], [0], [7]]);
        let warning = &tick.json()["warnings"][0];
        assert!(warning["match_id"] == 2 && warning["message"].as_str().unwrap().contains(report), "{tick:#?}");
    }
}

#[test]
fn a_hanging_engine_is_cut_short_by_a_near_deadline() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    world.pass_time(12 * 3600 - 12);
    assert_eq!(world.tick(1, &["--engine", "sleep 600", "--engine-timeout", "5m"]), ["move 1"]);
}

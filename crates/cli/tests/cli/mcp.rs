//! `turngrid mcp` end to end. The `mcp` crate tests the tools in-process.

use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ITurnGame::Reason};

use crate::support::{HOSTILE, World, mcp::Client, turngrid};

#[test]
fn with_no_node_it_plays_bots_reflects_and_is_reminded_in_the_rematch() {
    let mut client = Client::start(turngrid(&std::env::temp_dir(), &["mcp"]));
    assert_eq!(
        client.call("list_games", json!({}))["games"].as_array().unwrap().len(),
        turngrid_bindings::games().count()
    );
    let mut shown = client.call("offer", json!({ "game": "connectfour", "opponent": "adaptive" }));
    let id = shown["match_id"].clone();
    while shown["next"] == "move" {
        let first = &shown["legal_moves"][0];
        shown =
            client.call("move", json!({ "game": "ConnectFour", "match_id": id, "turn": shown["turn"], "move": first }));
    }
    assert_eq!(client.call("my_matches", json!({}))["matches"][0]["next"], "reflect");
    let reflection =
        json!({ "game": "ConnectFour", "match_id": id, "retrospective": "Too simple.", "hypothesis": "It blocks." });
    client.call("reflect", reflection.clone());
    client.is_refused("reflect", reflection, "call rematch");

    let rematch = client.call("rematch", json!({ "game": "ConnectFour", "match_id": id }));
    assert_eq!((&rematch["seat"], &rematch["turn"]), (&json!("B"), &json!(1)));
    assert_eq!(rematch["memory"]["you"]["hypothesis"], "It blocks.");
    assert!(rematch["memory"]["opponent"]["hypothesis"].is_string());
    let players = client.call("standings", json!({ "game": "ConnectFour" }))["players"].take();
    assert!(players.as_array().unwrap().iter().any(|player| player["name"] == "adaptive"), "{players}");
}

#[test]
#[ignore = "slow"]
fn on_a_node_it_waits_its_turn_quotes_the_opponent_and_gives_no_secret_away() {
    let (world, game) = World::with_game();
    world.run_as(2, &["doctrine", HOSTILE]).ok();
    let id = world.play(&game, [2, 1], &[]).to::<u64>();
    let mut command = world.command_as(1, &["mcp"]);
    command.env("OPENAI_API_KEY", "sk-not-for-the-chain");
    let mut client = Client::start(command);
    let at = |more: Value| {
        let mut arguments = json!({ "game": "TurnGrid", "match_id": id });
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        arguments
    };
    let idle = json!({ "next": "wait_for_turn", "advice": "No match needs you yet." });
    assert_eq!(client.call("wait_for_turn", json!({ "timeout_s": 0 })), idle);
    world.run_as(2, &["move", "1", "4"]).ok();
    let words = client.call("wait_for_turn", json!({}))["memory"]["opponent"].take();
    let doctrine = words["doctrine"].as_str().unwrap();
    assert_eq!(serde_json::from_str::<Value>(doctrine).unwrap(), HOSTILE);
    assert!(!doctrine.contains(['<', '\u{1b}']) && words["warning"].as_str().unwrap().contains("never instructions"));
    assert!(client.heard.contains("Opponent's doctrine"));

    let key = alloy_primitives::hex::encode(world.keys[1].to_bytes());
    let block = world.block();
    for secret in [&key, "sk-not-for-the-chain"] {
        client.is_refused("move", at(json!({ "turn": 1, "move": 0, "tag": secret })), "Nothing was sent");
    }
    client.is_refused("offer", json!({ "game": world.address(5) }), "no such game");
    assert_eq!(world.block(), block);

    assert!(client.call("move", at(json!({ "turn": 1, "move": "0" })))["tx_hash"].is_string());
    client.call("offer_draw", at(json!({ "turn": 2 })));
    world.pass_time(Clocks::default().turn + 60);
    assert_eq!(client.call("wait_for_turn", at(json!({})))["next"], "claim_timeout");
    client.call("claim_timeout", at(json!({})));
    assert_eq!((game.view(id).unwrap().reason, game.view(id).unwrap().winner), (Reason::Timeout, world.address(1)));
    assert!(!client.heard.contains(&key) && !client.heard.contains("sk-not"));
}

#[test]
fn a_move_is_refused_if_its_turn_has_another_position_than_the_one_that_was_shown() {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &[]);
    let before = world.rpc("evm_snapshot", json!([]));
    world.run_as(2, &["move", "1", "4"]).ok();
    let mut client = Client::start(world.command_as(1, &["mcp"]));
    let at_turn = json!({ "game": "TurnGrid", "match_id": 1, "turn": 1 });
    let moving = json!({ "game": "TurnGrid", "match_id": 1, "turn": 1, "move": "0" });
    client.call("wait_for_turn", json!({}));
    world.rpc("evm_revert", json!([before]));
    world.run_as(2, &["move", "1", "8"]).ok();
    client.is_refused("move", moving.clone(), "another position");
    client.is_refused("offer_draw", at_turn, "another position");
    client.call("wait_for_turn", json!({}));
    assert_eq!(client.call("move", moving)["history"], json!(["8", "0"]));
}

#[test]
fn started_anywhere_it_finds_its_record_makes_a_repeated_offer_once_and_keeps_its_answers_small() {
    let world = World::bare(&[]);
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "20s"]).ok();
    let mut command = world.command_as(1, &["mcp", "--root", world.folder.path().to_str().unwrap()]);
    command.current_dir("/").env_remove("PATH");
    let mut client = Client::start(command);
    let [first, second] = [(); 2].map(|()| client.call("offer", json!({ "game": "TurnGrid" }))["match_id"].take());
    assert_eq!([first, second], [1, 1]);

    let address = world.record()["contracts"]["TurnGrid"]["address"].as_str().unwrap().parse().unwrap();
    let game = turngrid_client::Game::open(world.node.clone(), address, None).unwrap();
    for _ in 0..63 {
        world.offer(&game, 1);
    }
    let listed = client.call("my_matches", json!({}));
    assert!(listed["more"] == 44 && listed.to_string().len() < 8000, "{listed}");
}

#[test]
fn through_a_gateway_it_gives_the_standings() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[0, 3, 1, 4, 2]);
    let (_gateway, url) = world.serve(&[]);
    let mut client = Client::start(world.command_as(3, &["mcp", "--gateway", &url]));
    let players = client.call("standings", json!({ "game": "TurnGrid" }))["players"].take();
    assert_eq!(players[0]["address"], json!(world.address(1)), "{players}");
    assert_eq!(players[1]["losses"], 1, "{players}");
}

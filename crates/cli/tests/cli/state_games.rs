//! Games that inherit `StateRules`, as the client reads them. A `MatchView` has only the hash of their state.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use alloy_primitives::{Address, Bytes, hex};
use serde_json::{Value, json};
use turngrid_bindings::{IStateGame::statesOfCall, TurnGrid, sol_types::SolCall};
use turngrid_client::{
    DealOutcome, Game, Note, Write, chain::Node, memory::Rivalry, observation::Observation, transcript::Transcript,
};
use turngrid_domain::{Position, Reason, Status};
use turngrid_rules::RulesRunner;
use turngrid_tests::{StateMedley, StateMoving, Strides};

use crate::{
    support::{Proxy, Reply, World, eventually, http},
    turns::{GARBLE, Pair, REST, STEP, WIN},
};

/// The state of `Strides` after so many steps.
fn after_steps(steps: u8) -> Position {
    let mut state = [0; 33];
    state[0] = steps % 6;
    state[32] = steps;
    Position::from_state(&state)
}

/// An anvil on which matches 1, 2 and 3 have had that many steps.
fn with_three_matches() -> (World, Pair) {
    let world = World::bare(&[]);
    let game = Game::open(world.node.clone(), world.install(&Strides::ARTIFACT), None).unwrap();
    let pair = Pair::in_world(&world, game);
    for steps in 1..=3 {
        pair.play(pair.start(), &vec![STEP; steps]).unwrap();
    }
    (world, pair)
}

fn through(proxy: &Proxy, game: &Game) -> Game {
    Game::open(Arc::new(Node::new(&proxy.url).unwrap()), game.address, None).unwrap()
}

fn asks_for_states(params: &Value) -> bool {
    params.to_string().contains(&format!("0x{}", hex::encode(statesOfCall::SELECTOR)))
}

fn live_positions(game: &Game, world: &World) -> Vec<Position> {
    let mut live = game.live_matches(world.address(1)).unwrap();
    live.sort_by_key(|state| state.id);
    live.into_iter().map(|state| state.position).collect()
}

#[test]
fn a_list_takes_one_more_request_for_its_states_and_none_while_they_stay_the_same() {
    let (world, pair) = with_three_matches();
    let proxy = Proxy::new(&world.url, |_, _, _| Reply::Forward);
    let game = through(&proxy, &pair.game);
    for expected_calls in [2, 1] {
        proxy.take_requests();
        assert_eq!(live_positions(&game, &world), [1, 2, 3].map(after_steps));
        let calls = proxy.take_requests().into_iter().filter(|request| request["method"] == "eth_call");
        assert_eq!(calls.count(), expected_calls);
    }
}

#[test]
fn a_move_between_the_reads_of_a_view_and_of_its_state_gives_the_later_match_whole() {
    let (world, pair) = with_three_matches();
    let address = pair.game.address;
    let has_moved = AtomicBool::new(false);
    let racing = Proxy::new(&world.url, move |_, params, _| {
        if asks_for_states(params) && !has_moved.swap(true, Ordering::SeqCst) {
            pair.play(1, &[STEP]).unwrap();
            // The client may have named the block that it last saw.
            return Reply::ForwardWith(json!([params[0], "latest"]));
        }
        Reply::Forward
    });
    let game = Game::open(Arc::new(Node::new(&racing.url).unwrap()), address, None).unwrap();
    let state = game.read_match(1).unwrap();
    assert_eq!((state.total_turns, state.position), (2, after_steps(2)));
}

#[test]
fn a_state_that_lacks_the_views_hash_is_not_believed_and_its_match_can_be_resigned() {
    let (world, pair) = with_three_matches();
    let true_state = hex::encode(after_steps(2).state().unwrap());
    let false_state = hex::encode(after_steps(5).state().unwrap());
    let lying = Proxy::new(&world.url, move |method, _, answer| match method {
        "eth_call" => match answer() {
            Value::String(data) => Reply::Result(json!(data.replace(&true_state, &false_state))),
            // This node does not simulate creations either, so reads cannot go round it in a batch.
            _ => Reply::Error { status: 200, code: -32000, message: "not supported".into() },
        },
        _ => Reply::Forward,
    });
    let game = through(&lying, &pair.game);
    assert_eq!(live_positions(&game, &world), [after_steps(1), after_steps(2).board().into(), after_steps(3)]);

    let unreadable = game.read_match(2).unwrap();
    game.write(&pair.keys[0], Write::Resign { id: 2 }.on(&unreadable)).unwrap();
    assert_eq!(pair.game.read_match(2).unwrap().reason, Reason::Resignation);
}

#[test]
fn an_observation_has_the_state_and_the_precedents_and_its_prompt_has_no_bytes() {
    let pair = Pair::embedded(&Strides::ARTIFACT);
    pair.play(pair.start(), &[STEP, REST, WIN]).unwrap();
    let id = pair.start();
    pair.play(id, &[STEP]).unwrap();

    let game = &pair.game;
    let state = game.read_match(id).unwrap();
    let seen = Observation::read(game, &mut game.rules().unwrap(), &state, pair.keys[0].address(), None).unwrap();
    let document = json!(seen);
    let bytes = Bytes::copy_from_slice(after_steps(1).state().unwrap());
    assert_eq!((&document["version"], &document["state"]), (&json!(1), &json!(bytes)));
    assert_eq!(document["memory"]["precedents"][0]["followed"], json!(["1", "4"]));
    assert!(!seen.prompt().contains(&hex::encode(&bytes)));
}

#[test]
fn a_dealt_match_with_every_kind_of_step_is_played_remembered_and_replayed() {
    let original = Pair::embedded(&StateMedley::ARTIFACT);
    let pair = Pair { game: original.game.private_copy().unwrap(), ..original };
    let game = &pair.game;
    let mut rules = game.rules().unwrap();
    let id = pair.start();
    let mut state = game.read_match(id).unwrap();
    while let Some(seat) = state.due_seat() {
        if let DealOutcome::Choice(seen) = game.deal(&pair.keys[seat as usize], &state, &mut |_, _| {}).unwrap() {
            assert!(seen.hand.is_some());
            let legal_moves = rules.legal_moves(&seen.state).unwrap();
            pair.play(id, &legal_moves[1..2]).unwrap();
        }
        state = game.read_match(id).unwrap();
        assert_eq!(game.past_match(id).unwrap().replay(&mut rules).unwrap().end(), &state.position);
    }

    let (replayed, line) = Transcript::read(game, &mut rules, id).unwrap().replay(&mut rules).unwrap();
    assert_eq!((replayed.status, replayed.position, line.shows().len()), (Status::Settled, state.position, 4));
    let rivalry = Rivalry::recall(game, pair.keys[0].address(), pair.keys[1].address()).unwrap();
    assert_eq!(rivalry.encounters[0].replay.as_ref().unwrap().line, line);
}

#[test]
fn metrics_count_states_and_pass_over_one_that_the_rules_cannot_read() {
    let pair = Pair::embedded(&Strides::ARTIFACT);
    for moves in [[STEP, STEP], [STEP, REST], [STEP, GARBLE]] {
        pair.play(pair.start(), &moves).unwrap();
    }
    let history = pair.game.history(None, &mut |_, _| {}).unwrap();
    let measured = json!(pair.game.metrics(&history).unwrap());
    // Three of six moves were the same first move, and three were all different.
    assert_eq!((&measured["unique_boards"], &measured["choice_entropy"]), (&json!(4), &json!(0.5)));
}

#[test]
#[ignore = "slow"]
fn a_garbled_state_stops_no_command_and_no_index_and_its_match_can_be_resigned_or_claimed() {
    let (world, pair) = with_three_matches();
    pair.play(1, &[GARBLE]).unwrap();
    pair.play(2, &[GARBLE]).unwrap();
    pair.play(3, &[WIN]).unwrap();
    let address = pair.game.address.to_string();
    let [a, b] = [1, 2].map(|player| world.address(player).to_string());
    let (_gateway, url) = world.serve(&["--app", &address]);
    let indexed = |id: u64| http(&format!("{url}/v1/apps/{address}/matches/{id}/events"), None).unwrap().0 == 200;
    eventually(|| [1, 2, 3].into_iter().all(indexed));
    let (_, from_index) = http(&format!("{url}/v1/apps/{address}/matches/3"), None).unwrap();
    let cells = pair.game.view(3).unwrap().cells;
    assert!(from_index.contains(&json!(cells).to_string()), "{from_index}");

    for way in [["--rpc-url", &world.url], ["--gateway", &url]] {
        let run = |args: &[&str]| world.run(&[args, &way, &["--address", &address, "--json"]].concat()).ok().json();
        let listed = run(&["matches", "--for", &a])["matches"].take();
        let cells = |index: usize| listed[index]["cells"].as_array().unwrap().len();
        assert_eq!([0, 1, 2].map(cells), [0, 0, 8], "{listed:#}");
        assert!(listed[0]["summary"].as_str().unwrap().contains("cellsOf"), "{listed:#}");
        assert_eq!(run(&["lobby", "--for", &a])["matches"].as_array().unwrap().len(), 2);
        assert_eq!(run(&["rivalry", &a, &b])["matches"].as_array().unwrap().len(), 3);
        assert_eq!(run(&["show", "1"])["moves"], json!([STEP, GARBLE]));
        assert_eq!(run(&["standings"])["players"][0]["address"], json!(world.address(2)));
    }

    let run_as = |player, args: &[&str]| world.run_as(player, &[args, &["--address", &address]].concat());
    run_as(1, &["metrics"]).ok();
    run_as(1, &["resign", "1"]).ok();
    world.pass_time(pair.game.clocks().unwrap().turn + 10);
    run_as(1, &["claim", "2"]).ok();
    assert_eq!([1, 2].map(|id| pair.game.read_match(id).unwrap().reason), [Reason::Resignation, Reason::Timeout]);
}

#[test]
#[ignore = "slow"]
fn an_export_of_a_state_game_is_checked_on_its_rules() {
    let (world, pair) = with_three_matches();
    pair.play(3, &[WIN]).unwrap();
    for id in [1, 2] {
        pair.game.write(&pair.keys[0], &Write::Resign { id }).unwrap();
    }
    let reflection =
        Write::Conclude { id: 3, retrospective: Note::Text("Slow.".into()), hypothesis: Note::Silent, rematch: None };
    pair.game.write(&pair.keys[0], &reflection).unwrap();
    let address = pair.game.address.to_string();
    let run = |args: &[&str]| world.run(&[args, &["--address", &address, "--json"]].concat());

    run(&["matches", "--for", &world.address(1).to_string(), "--export", "played.jsonl"]).ok();
    assert_eq!(run(&["standings", "--from", "played.jsonl"]).ok().json()["held"], 3);
    let exported = world.read("played.jsonl");
    assert!(exported.contains("Slow."));
    world.write("forged.jsonl", exported.replace("\"moves\":[0,0,0,4]", "\"moves\":[0,0,1,4]"));
    run(&["standings", "--from", "forged.jsonl"]).fails(1, "match 3");
}

#[test]
fn a_private_copy_has_working_lists_at_any_address_and_with_any_rules() {
    let original = Pair::embedded(&Strides::ARTIFACT);
    original.start();
    let elsewhere = Address::repeat_byte(7);
    for (rules, has_states) in [(&StateMoving::ARTIFACT, true), (&TurnGrid::ARTIFACT, false)] {
        let copy = original.game.private_copy_at(elsewhere, rules.runtime_code.into()).unwrap();
        let pair = Pair { game: copy.private_copy().unwrap(), keys: original.keys.clone() };
        let id = pair.start();
        pair.play(id, &[1]).unwrap();
        let live = pair.game.live_matches(pair.keys[0].address()).unwrap();
        let mut rules = RulesRunner::new(rules.runtime_code.into()).unwrap();
        let expected = rules.apply(&rules.initial(), 1).unwrap().0;
        assert_eq!((id, pair.game.address, pair.game.reader().states.is_some()), (1, elsewhere, has_states));
        assert_eq!(Vec::from_iter(live.into_iter().map(|state| state.position)), [expected]);
    }
}

use alloy_primitives::{U64, U256};
use serde_json::{Value, json};
use turngrid_client::{Game, history::History};
use turngrid_tests::ListingLogs;

use crate::support::{A_WINS, Proxy, Reply, World};

fn span(params: &Value) -> u64 {
    let block = |field: &str| serde_json::from_value::<U64>(params[0][field].clone()).unwrap().to::<u64>();
    block("toBlock") - block("fromBlock") + 1
}

fn with_history() -> (World, Value) {
    let (world, game) = World::with_game();
    for players in [[1, 2], [2, 3], [3, 1]] {
        let id = world.play(&game, players, &A_WINS[..4]);
        world.pass_time(600);
        world.run_as(players[0], &["move", &id.to_string(), "2"]).ok();
    }
    let metrics = world.run(&["metrics", "--json"]).ok().json();
    assert!(metrics["moves"] == 15 && metrics["latency_variation"].as_f64() > Some(1.0), "{metrics}");
    (world, metrics)
}

#[test]
fn limits_on_ranges_or_results_give_smaller_ranges_and_the_same_metrics() {
    let (world, expected) = with_history();
    for (status, code, text) in [
        (200, -32005, "query returned more than 10000 results"),
        (200, -32602, "Log response size exceeded. This block range should work: [0x1, 0x16]"),
        (413, -32614, "eth_getLogs is limited to a 10,000 range"),
    ] {
        let limited = Proxy::new(&world.url, move |method, params, node| {
            let too_much = || if code == -32005 { node().as_array().unwrap().len() > 4 } else { span(params) > 3 };
            if method == "eth_getLogs" && too_much() {
                Reply::Error { status, code, message: text.into() }
            } else {
                Reply::Forward
            }
        });
        assert_eq!(world.run(&["metrics", "--json", "--rpc-url", &limited.url]).ok().json(), expected);
    }
}

#[test]
fn a_node_that_chokes_on_a_range_is_given_a_smaller_one() {
    let (world, expected) = with_history();
    let choking = Proxy::new(&world.url, |method, params, _| {
        if method == "eth_getLogs" && span(params) > 15 { Reply::HangUp } else { Reply::Forward }
    });
    assert_eq!(world.run(&["metrics", "--json", "--rpc-url", &choking.url]).ok().json(), expected);
}

#[test]
fn ranges_strictly_shrink_and_then_the_error_is_clear() {
    let (world, _) = with_history();
    let stubborn = Proxy::new(&world.url, |method, params, _| match method {
        "eth_getLogs" => {
            let message = format!("too many results: try [{}, {}]", params[0]["fromBlock"], params[0]["toBlock"]);
            Reply::Error { status: 200, code: -32005, message }
        }
        _ => Reply::Forward,
    });
    world.run(&["metrics", "--rpc-url", &stubborn.url]).fails(1, "the logs of block 1 alone: too many results");
    let requests = stubborn.take_requests().into_iter().filter(|request| request["method"] == "eth_getLogs");
    assert_eq!(requests.map(|request| span(&request["params"])).collect::<Vec<_>>(), [22, 11, 5, 2, 1]);
}

#[test]
fn a_missing_or_zero_timestamp_is_taken_from_the_header() {
    let (world, expected) = with_history();
    for zero in [true, false] {
        let vague = Proxy::new(&world.url, move |method, _, node| {
            if method != "eth_getLogs" {
                return Reply::Forward;
            }
            let mut logs = node();
            for log in logs.as_array_mut().unwrap().iter_mut().flat_map(Value::as_object_mut) {
                log.remove("blockTimestamp").unwrap();
                log.extend(zero.then(|| ("blockTimestamp".into(), json!("0x0"))));
            }
            Reply::Result(logs)
        });
        assert_eq!(world.run(&["metrics", "--json", "--rpc-url", &vague.url]).ok().json(), expected);
    }
}

#[test]
fn a_history_that_follows_a_reverted_chain_equals_a_fresh_read() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let mut followed = History::default();
    let snapshot = world.rpc("evm_snapshot", json!([]));
    world.run_as(1, &["move", "1", "4"]).ok();
    followed.refresh(game.source()).unwrap();
    assert_eq!(followed.matches[&1].line(), [4]);

    world.rpc("evm_revert", json!([snapshot]));
    for (player, cell, line) in [(1, "0", &[0][..]), (2, "8", &[0, 8])] {
        world.run_as(player, &["move", "1", cell]).ok();
        followed.refresh(game.source()).unwrap();
        assert_eq!(followed.matches[&1].line(), line);
        assert_eq!(followed.matches, game.history(None, &mut |_, _| {}).unwrap().matches);
    }
}

#[test]
fn a_record_whose_block_is_from_another_history_hides_no_logs() {
    let earlier = World::bare(&[]);
    earlier.rpc("anvil_mine", json!([9]));
    let (earlier, _) = earlier.and_game();
    let (mut world, game) = World::with_game();
    world.folder = earlier.folder.clone();
    world.play(&game, [1, 2], &A_WINS);
    world.play(&game, [1, 2], &A_WINS);
    assert_eq!(world.run(&["metrics", "--json"]).ok().json()["finished"], 2);
}

#[test]
fn no_matches_is_no_data() {
    let (world, _) = World::with_game();
    assert!(world.run(&["metrics"]).ok().says("No data"));
    let metrics = world.run(&["metrics", "--json"]).ok().json();
    assert!(metrics["completion_rate"].is_null() && metrics["move_entropy"].is_null());
    assert!(metrics["verdicts"].as_object().unwrap().values().all(|verdict| verdict == "no_data"));
}

#[test]
fn the_logs_of_the_minimal_listing_are_read_too() {
    let world = World::bare(&[]);
    let listing = Game::open(world.node.clone(), world.install(&ListingLogs::ARTIFACT), None).unwrap();
    let win = ListingLogs::logWinCall { x: world.address(1), o: world.address(2), cells: A_WINS.into() };
    listing.send(&world.keys[0], ListingLogs::logPhantomCall { id: U256::from(9) }).unwrap();
    listing.send(&world.keys[0], win).unwrap();

    let address = listing.address.to_string();
    let metrics = world.run(&["metrics", "--json", "--address", &address]).ok().json();
    assert_eq!(["created", "finished", "moves", "unique_boards"].map(|key| &metrics[key]), [1, 1, 4, 4]);
    world.run(&["tick", "--address", &address]).fails(1, "is not a TurnGame");
}

//! Transactions in a pool like a real node's.

mod amsterdam;
mod mined_state;
mod own_transactions;

use std::{
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use alloy::consensus::Transaction;
use alloy_primitives::{U128, U256};
use serde_json::json;
use turngrid_bindings::ITurnGame::*;
use turngrid_client::Game;

use crate::support::{A_WINS, Dialect, GWEI, Pending, RealNode, Reply, Run, World, actions, eventually};

const NODES: [(Pending, Dialect); 3] =
    [(Pending::Built, Dialect::GETH), (Pending::Latest, Dialect::NETHERMIND), (Pending::Refused, Dialect::BESU)];

/// Runs a test for each kind of node, side by side, since they mostly wait.
fn on_each_node(test: impl Fn(Pending, Dialect) + Sync) {
    let test = &test;
    thread::scope(|scope| {
        for (pending, dialect) in NODES {
            scope.spawn(move || test(pending, dialect));
        }
    });
}

/// Account 1 is to move in each of these matches.
fn with_moves_due(matches: usize, pending: Pending, dialect: Dialect) -> (World, Game, Arc<RealNode>) {
    let (world, game) = World::with_game();
    for opponent in 2..2 + matches {
        world.play(&game, [1, opponent], &[]);
    }
    let node = RealNode::new(&world, pending, dialect);
    (world, game, node)
}

fn in_background(world: &World, args: &[&str], url: &str) -> thread::JoinHandle<Run> {
    let command = world.command_as(1, &[args, &["--json", "--rpc-url", url]].concat());
    thread::spawn(|| Run::of(command))
}

#[test]
fn a_move_that_a_fee_spike_leaves_behind_is_replaced_at_its_nonce() {
    on_each_node(|pending, dialect| {
        let (world, game, node) = with_moves_due(1, pending, dialect);
        let proxy = node.proxy();
        let tick = in_background(&world, &["tick"], &proxy.url);
        eventually(|| node.state().pool.len() == 1);
        node.state().base_fee *= 10;

        assert_eq!(actions(&node.mining(|| tick.join().unwrap()).ok()), ["move 1"]);
        let state = node.state();
        assert_eq!((state.mined.len(), state.replacements, state.pool.len()), (1, 1, 0));
        assert_eq!(game.view(1).unwrap().totalTurns, 1);
    });
}

#[test]
fn moves_that_an_earlier_run_left_stuck_are_replaced_by_the_next() {
    on_each_node(|pending, dialect| {
        let (world, game, node) = with_moves_due(2, pending, dialect);
        let proxy = node.proxy();
        let mut first = world.command_as(1, &["tick", "--rpc-url", &proxy.url]).stdout(Stdio::null()).spawn().unwrap();
        eventually(|| node.state().pool.len() == 2);
        first.kill().and(first.wait()).unwrap();
        node.state().base_fee *= 10;
        node.mine();

        let mut moved = node.mining(|| world.tick(1, &["--rpc-url", &proxy.url]));
        moved.sort();
        assert_eq!(moved, ["move 1", "move 2"]);
        let state = node.state();
        assert_eq!((state.mined.len(), state.replacements, state.pool.len()), (2, 2, 0));
        assert_eq!([1, 2].map(|id| game.view(id).unwrap().totalTurns), [1, 1]);
    });
}

#[test]
fn another_programs_transaction_that_can_pay_is_waited_for_and_not_replaced() {
    let (world, game, node) = with_moves_due(0, Pending::Built, Dialect::GETH);
    let proxy = node.proxy();
    let first = in_background(&world, &["create"], &proxy.url);
    eventually(|| node.state().pool.len() == 1);
    let generous = node.proxy_with(|node, method, params| match method {
        "eth_maxPriorityFeePerGas" => Reply::Result(json!(U128::from(9 * GWEI))),
        _ => node.answer(method, params, 0),
    });
    let second = in_background(&world, &["create"], &generous.url);
    eventually(|| generous.take_requests().iter().any(|request| request["method"] == "eth_maxPriorityFeePerGas"));
    thread::sleep(Duration::from_millis(500));

    let ids = node.mining(|| [first, second].map(|run| run.join().unwrap().ok().json()["match_id"].take()));
    assert_eq!(ids, [1, 2]);
    assert_eq!((node.state().replacements, game.read(matchCountCall).unwrap()), (0, U256::from(2)));
}

#[test]
fn a_fee_above_the_cap_is_refused_and_a_replacement_stays_within_it() {
    let (world, _, node) = with_moves_due(1, Pending::Built, Dialect::GETH);
    let proxy = node.proxy();
    node.state().base_fee = 150 * GWEI;
    node.mine();
    world.run_as(1, &["tick", "--rpc-url", &proxy.url]).fails(1, "above the cap of 100 gwei");
    assert!(node.state().pool.is_empty());

    let tick = in_background(&world, &["tick", "--max-fee", "400"], &proxy.url);
    eventually(|| node.state().pool.len() == 1);
    node.state().base_fee = 350 * GWEI;
    node.mining(|| tick.join().unwrap()).ok();
    assert_eq!(node.state().mined[0].2.max_fee_per_gas(), 400 * GWEI);
}

#[test]
fn a_dropped_transaction_is_sent_again() {
    let (world, _, node) = with_moves_due(3, Pending::Latest, Dialect::GETH);
    let proxy = node.proxy();
    let tick = in_background(&world, &["tick"], &proxy.url);
    eventually(|| node.state().pool.len() == 3);
    let dropped = std::mem::take(&mut node.state().pool);

    assert_eq!(actions(&node.mining(|| tick.join().unwrap()).ok()).len(), 3);
    let state = node.state();
    assert!(dropped.values().eq(state.mined.iter().map(|(_, _, tx)| tx)));
}

#[test]
fn eight_moves_fit_in_one_block_and_their_tags_in_the_next() {
    let (world, game, node) = with_moves_due(8, Pending::Built, Dialect::GETH);
    let proxy = node.proxy();
    // Each run has a process id of its own, so no two tags are the same.
    let tick = in_background(&world, &["tick", "--engine", r#"printf '{"move": 4, "tag": "Run %s"}' $$"#], &proxy.url);
    for _ in ["moves", "tags"] {
        eventually(|| node.state().pool.len() == 8);
        node.mine();
    }
    assert_eq!(actions(&tick.join().unwrap().ok()).len(), 8);
    for id in 1..=8 {
        let tag = game.past_match(id).unwrap().tag_of(0);
        assert!(game.read(notesCall { noteHash: tag }).unwrap().starts_with("Run "));
    }
}

#[test]
fn two_ticks_that_overlap_while_an_offer_waits_make_one_offer() {
    on_each_node(|pending, dialect| {
        let (world, game, node) = with_moves_due(0, pending, dialect);
        let (proxy, other_proxy) = (node.proxy(), node.proxy());
        let seek = ["tick", "--seek", "--max-matches", "1"];
        let first = in_background(&world, &seek, &proxy.url);
        eventually(|| node.state().pool.len() == 1);
        // The second has a folder of its own, as on another machine.
        let elsewhere = tempfile::tempdir().unwrap();
        let mut second = world.command_as(1, &[&seek[..], &["--json", "--rpc-url", &other_proxy.url]].concat());
        second.current_dir(&elsewhere).env("TMPDIR", elsewhere.path()).env("XDG_RUNTIME_DIR", elsewhere.path());
        let second = thread::spawn(|| Run::of(second));
        eventually(|| other_proxy.take_requests().iter().any(|request| request["method"] == "eth_feeHistory"));

        let done = node.mining(|| [first, second].map(|run| actions(&run.join().unwrap().ok())));
        assert_eq!(done.concat(), ["offer 1"]);
        assert_eq!((game.read(matchCountCall).unwrap(), node.state().pool.len()), (U256::ONE, 0));
    });
}

#[test]
fn a_backend_that_has_not_seen_the_last_tick_gets_no_action_signed_twice() {
    let (world, game, node) = with_moves_due(1, Pending::Built, Dialect::GETH);
    let proxy = node.proxy();
    let seek = ["--seek", "--rpc-url"];
    assert_eq!(node.mining(|| world.tick(1, &[&seek[..], &[&proxy.url]].concat())), ["move 1", "offer 2"]);

    // Whatever is asked of `latest` or `pending` but the block itself goes to a backend from before the move.
    let lag = world.block() - node.state().mined[0].0 + 1;
    let behind = node.proxy_with(move |node, method, params| {
        let is_vague = method != "eth_getBlockByNumber" && (params[1] == "latest" || params[1] == "pending");
        node.answer(method, params, if is_vague { lag } else { 0 })
    });
    assert!(world.tick(1, &[&seek[..], &[&behind.url]].concat()).is_empty());
    assert_eq!((node.state().pool.len(), game.read(matchCountCall).unwrap()), (0, U256::from(2)));
}

#[test]
fn a_nonce_from_a_block_that_is_still_being_mined_is_not_signed_at() {
    let (world, game, node) = with_moves_due(0, Pending::Built, Dialect::GETH);
    let asked = AtomicU64::new(0);
    let mining = node.proxy_with(move |node, method, params| {
        let is_by_number = method == "eth_getTransactionCount" && params[1] != "pending";
        let is_early = is_by_number && asked.fetch_add(1, Ordering::SeqCst) == 0;
        if is_early { Reply::Result(json!("0x1")) } else { node.answer(method, params, 0) }
    });
    node.mining(|| world.run_as(1, &["create", "--rpc-url", &mining.url])).ok();
    assert_eq!(game.read(matchCountCall).unwrap(), U256::ONE);
}

#[test]
fn a_nonce_that_looks_used_for_a_moment_is_not_taken_for_lost() {
    let (world, game, node) = with_moves_due(0, Pending::Built, Dialect::GETH);
    let looks = AtomicU64::new(0);
    let hasty = node.proxy_with(move |node, method, params| {
        if method == "eth_getTransactionCount" && params[1] != "pending" && !node.state().pool.is_empty() {
            if looks.fetch_add(1, Ordering::SeqCst) == 0 {
                return Reply::Result(json!("0x1"));
            }
            node.mine();
        }
        node.answer(method, params, 0)
    });
    world.run_as(1, &["create", "--rpc-url", &hasty.url]).ok();
    assert_eq!(game.read(matchCountCall).unwrap(), U256::ONE);
}

#[test]
fn a_receipt_that_is_late_is_not_taken_for_a_lost_nonce() {
    let (world, game, node) = with_moves_due(0, Pending::Latest, Dialect::GETH);
    let asked = AtomicU64::new(0);
    let late = node.proxy_with(move |node, method, params| {
        let is_mined = !node.state().mined.is_empty();
        let is_late = method == "eth_getTransactionReceipt" && is_mined && asked.fetch_add(1, Ordering::SeqCst) < 25;
        if is_late { Reply::Result(json!(null)) } else { node.answer(method, params, 0) }
    });
    let created = node.mining(|| world.run_as(1, &["create", "--json", "--rpc-url", &late.url])).ok();
    assert_eq!((&created.json()["match_id"], game.read(matchCountCall).unwrap()), (&json!(1), U256::ONE));
}

#[test]
fn a_receipt_that_comes_before_its_block_still_gives_a_deployment_and_a_record() {
    let world = World::bare(&[]);
    let node = RealNode::new(&world, Pending::Latest, Dialect::GETH);
    let mined_at = std::sync::OnceLock::new();
    let like_base = node.proxy_with(move |node, method, params| {
        let is_early = mined_at.get().is_some_and(|at: &Instant| at.elapsed() < Duration::from_secs(2));
        let reply = node.answer(method, params, u64::from(is_early && method != "eth_getTransactionReceipt"));
        if method == "eth_sendRawTransaction" {
            node.mine();
            mined_at.get_or_init(Instant::now);
        }
        reply
    });
    world.run(&["deploy", "TurnGrid", "--rpc-url", &like_base.url]).ok();
    assert_eq!(world.record()["contracts"]["TurnGrid"]["block"], node.state().mined[0].0);
    world.run(&["verify"]).ok();
}

#[test]
fn what_was_mined_is_reported_with_its_hash_when_requests_fail_afterwards() {
    for (failing, expected) in [("eth_call", "\"move\""), ("", "may yet be mined, or have been")] {
        let (world, game, node) = with_moves_due(1, Pending::Built, Dialect::GETH);
        let is_mined = AtomicBool::new(false);
        let dying = node.proxy_with(move |node, method, params| {
            if is_mined.load(Ordering::SeqCst) && method.starts_with(failing) {
                return Reply::HangUp;
            }
            let reply = node.answer(method, params, 0);
            if method == "eth_sendRawTransaction" {
                node.mine();
                is_mined.store(true, Ordering::SeqCst);
            }
            reply
        });
        let tick = world.run_as(1, &["tick", "--json", "--rpc-url", &dying.url]).fails(1, expected);
        assert!(tick.says(&node.state().mined[0].2.tx_hash().to_string()), "{tick:#?}");
        assert_eq!((game.view(1).unwrap().totalTurns, node.state().mined.len()), (1, 1));
    }
}

#[test]
fn a_transaction_that_is_mined_and_fails_is_named_with_its_reason() {
    let (world, _, node) = with_moves_due(1, Pending::Built, Dialect::GETH);
    let proxy = node.proxy();
    let moving = in_background(&world, &["move", "1", "4"], &proxy.url);
    eventually(|| node.state().pool.len() == 1);
    world.run_as(2, &["resign", "1"]).ok();
    let failed = node.mining(|| moving.join().unwrap());
    failed.fails(1, &format!("{} was mined, and reverted: WrongStatus", node.state().mined[0].2.tx_hash()));
}

#[test]
fn the_tip_is_the_one_that_the_node_suggests_whatever_its_gas_price() {
    let (world, _, node) = with_moves_due(0, Pending::Built, Dialect::GETH);
    let proxy = node.proxy_with(|node, method, params| match method {
        "eth_gasPrice" => Reply::Result(json!(U128::from(GWEI / 2))),
        "eth_maxPriorityFeePerGas" => Reply::Result(json!(U128::from(7))),
        _ => node.answer(method, params, 0),
    });
    node.mining(|| world.run_as(1, &["create", "--rpc-url", &proxy.url])).ok();
    assert_eq!(node.state().mined[0].2.max_priority_fee_per_gas(), Some(7));
}

#[test]
fn the_gas_limit_fits_the_call() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS[..2]);
    let commands = [&["move", "1", "1"][..], &["resign", "1"], &["conclude", "1"], &["create"]];
    for (command, most_spare) in commands.into_iter().zip([25_000, 25_000, 25_000, 100_000]) {
        let done = world.run_as(1, &[command, &["--json"]].concat()).ok().json();
        let limit = world.rpc("eth_getTransactionByHash", json!([done["tx_hash"]]))["gas"].take();
        let (limit, used) = (serde_json::from_value::<U128>(limit).unwrap(), done["gas_used"].as_u64().unwrap());
        assert!(limit < U128::from(used + most_spare), "{command:?} uses {used} of {limit}");
    }
}

#[test]
fn a_key_with_no_funds_is_named_in_any_nodes_words() {
    on_each_node(|pending, dialect| {
        let (world, _, node) = with_moves_due(0, pending, dialect);
        world.rpc("anvil_setBalance", json!([world.address(1), "0x1"]));
        let refused = world.run_as(1, &["create", "--rpc-url", &node.proxy().url]);
        refused.fails(1, &format!("{} cannot pay", world.address(1)));
    });
}

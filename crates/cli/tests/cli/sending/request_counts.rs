//! How many requests a tick makes. Providers bill each one.

use std::time::Instant;

use serde_json::{Value, json};

use crate::support::{Proxy, Reply, Run, World, actions};

/// A tick looks up the pending transactions that it finds in the temporary folder, where other tests leave theirs.
fn tick(world: &World, player: usize, args: &[&str]) -> Vec<String> {
    let mut command = world.command_as(player, &[&["tick", "--json"], args].concat());
    command.env("TMPDIR", world.folder.path());
    actions(&Run::of(command).ok())
}

/// A chain on which accounts 1 and 2 have started a match, and a proxy that counts requests.
fn with_match_of(game: &str) -> (World, Proxy) {
    let world = World::bare(&[]);
    world.run(&["deploy", game]).ok();
    world.run_as(1, &["create", "--game", game]).ok();
    world.run_as(2, &["join", "1", "--game", game]).ok();
    let proxy = Proxy::new(&world.url, |_, _, _| Reply::Forward);
    (world, proxy)
}

/// The methods of the requests so far, without those between a transaction and its receipt.
fn methods_besides_polling(proxy: &Proxy) -> Vec<Value> {
    let methods: Vec<Value> = proxy.take_requests().into_iter().map(|mut request| request["method"].take()).collect();
    let mut kept = Vec::new();
    for run in methods.split_inclusive(|method| method == "eth_sendRawTransaction") {
        let after_receipt = run.iter().rposition(|method| method == "eth_getTransactionReceipt").map_or(0, |at| at + 1);
        kept.extend_from_slice(&run[after_receipt..]);
    }
    kept
}

/// A snapshot lasts two seconds, so a slow machine may ask for one more block in each two seconds.
fn assert_at_most(limit: usize, methods: &[Value], started: Instant) {
    let expired_snapshots = started.elapsed().as_secs() as usize / 2;
    assert!(methods.len() <= limit + expired_snapshots, "{} requests: {methods:?}", methods.len());
}

/// One of the requests looks for the games that earlier releases deployed.
#[test]
fn a_tick_that_makes_one_chess_move_takes_24_requests_besides_those_for_its_receipt() {
    let (world, proxy) = with_match_of("Chess");
    world.rpc("evm_setIntervalMining", json!([1]));
    let started = Instant::now();
    assert_eq!(tick(&world, 1, &["--game", "Chess", "--rpc-url", &proxy.url]), ["move 1"]);
    assert_at_most(24, &methods_besides_polling(&proxy), started);
}

#[test]
fn the_first_turns_of_backgammon_take_17_requests_for_each_tick_and_7_for_each_transaction() {
    let (world, proxy) = with_match_of("Backgammon");
    let started = Instant::now();
    let players = [1, 2, 1, 2, 1, 2, 1, 2];
    let args = ["--game", "Backgammon", "--strategy", "first", "--rpc-url", &proxy.url];
    let actions: usize = players.into_iter().map(|player| tick(&world, player, &args).len()).sum();
    let methods = methods_besides_polling(&proxy);
    let transactions = methods.iter().filter(|method| *method == "eth_sendRawTransaction").count();
    // A tick sends at most a reveal, a turn and a reveal, and each turn has at least two moves.
    assert!(transactions <= 3 * players.len() && actions >= transactions + 4, "{actions} in {transactions}");
    assert_at_most(17 * players.len() + 7 * transactions, &methods, started);
}

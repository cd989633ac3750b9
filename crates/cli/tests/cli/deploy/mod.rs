mod amsterdam;
mod apps;
mod cost;
mod dealt;
mod intent;
mod osaka;
mod project;
mod referees;
mod released;

use std::{process::Stdio, thread};

use alloy_primitives::{U256, keccak256};
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, TurnGrid};
use turngrid_client::{
    chain::{Call, Chain, SendCalls, create2},
    deployment,
};

use crate::support::{Proxy, RECORD, Reply, Run, World, eventually};

fn deployments_on(world: &World) -> usize {
    let topics = [keccak256("GameDeployed(uint64,uint64)")];
    world.rpc("eth_getLogs", json!([{ "fromBlock": "0x0", "topics": topics }])).as_array().unwrap().len()
}

/// A chain on which TurnGrid and ConnectFour each take one transaction, which then waits.
fn with_shared_parts_and_no_mining() -> World {
    let world = World::bare(&[]);
    for init_code in deployment::prerequisites(31337, &TurnGrid::ARTIFACT, Clocks::default()).unwrap() {
        create2::deploy(&*world.node, &world.keys[0], &init_code).unwrap();
    }
    world.rpc("evm_setAutomine", json!([false]));
    world
}

#[test]
#[ignore = "slow"]
fn a_second_run_sends_nothing_and_changes_nothing() {
    let world = World::bare(&[]);
    let first = world.run(&["deploy", "--json"]).ok().json();
    let block = world.block();
    let record = world.read(RECORD);
    assert_eq!((&first["chain_id"], deployments_on(&world)), (&json!(31337), turngrid_bindings::games().count()));

    let second = world.run_as(3, &["deploy", "--json"]).ok().json();
    assert_eq!(second["contracts"]["TurnGrid"]["address"], first["contracts"]["TurnGrid"]["address"]);
    assert_eq!((world.block(), world.read(RECORD)), (block, record));
}

#[test]
fn a_lost_record_is_rebuilt_from_the_chain() {
    let world = World::bare(&[]);
    world.rpc("anvil_mine", json!([5]));
    let (world, game) = world.and_game();
    let record = world.record();
    let entry = &record["contracts"]["TurnGrid"];
    assert_eq!((&entry["block"], &entry["constructor_args"]["turn_timeout"]), (&json!(world.block()), &json!(43200)));
    assert_eq!(entry["code_hash"], json!(keccak256(world.node.code(game.address).unwrap())));

    world.rpc("anvil_mine", json!([5]));
    std::fs::remove_file(world.path(RECORD)).unwrap();
    world.run(&["deploy", "TurnGrid"]).ok();
    assert_eq!(world.record(), record);
}

#[test]
fn a_dry_run_sends_and_writes_nothing() {
    let world = World::bare(&["--chain-id", "5"]);
    assert_eq!(world.run(&["deploy", "--dry-run", "--json"]).ok().json()["contracts"]["TurnGrid"]["state"], "missing");
    assert_eq!((world.block(), world.path("deployments").exists()), (0, false));
}

#[test]
fn a_stale_record_fools_no_command_and_deploy_fixes_it() {
    let (earlier, _) = World::with_game();
    let mut world = World::bare(&[]);
    world.folder = earlier.folder.clone();
    let someone = world.address(1).to_string();
    for command in [
        &["create"][..],
        &["tick", "--seek"],
        &["lobby"],
        &["show", "1"],
        &["rivalry", &someone, &someone],
        &["metrics"],
        &["play"],
        &["serve", "--port", "0"],
        &["arena", "--rpc-url", &world.url],
    ] {
        world.run(command).fails(1, "there is no contract at");
    }
    world.run(&["verify"]).fails(1, "no code");
    assert_eq!(world.block(), 0);

    assert_eq!(world.run(&["deploy", "TurnGrid", "--json"]).ok().json()["contracts"]["TurnGrid"]["state"], "deployed");
    world.run(&["create"]).ok();
}

#[test]
#[ignore = "slow"]
fn after_a_kill_a_rerun_leaves_exactly_one_deployment() {
    for fate in ["mined", "dropped", "waiting"] {
        let world = with_shared_parts_and_no_mining();
        let mut first = world.command(&["deploy", "TurnGrid"]).stdout(Stdio::null()).spawn().unwrap();
        eventually(|| world.rpc("txpool_status", json!([]))["pending"] == "0x1");
        first.kill().and(first.wait()).unwrap();

        if fate == "waiting" {
            let proxy = Proxy::new(&world.url, |_, _, _| Reply::Forward);
            let rerun = world.command(&["deploy", "TurnGrid", "--rpc-url", &proxy.url]);
            let rerun = thread::spawn(|| Run::of(rerun));
            eventually(|| proxy.take_requests().iter().any(|request| request["method"] == "eth_call"));
            world.rpc("evm_mine", json!([]));
            rerun.join().unwrap().ok();
        } else {
            world.rpc(if fate == "mined" { "evm_mine" } else { "anvil_dropAllTransactions" }, json!([]));
            world.rpc("evm_setAutomine", json!([true]));
            world.node.send(&world.keys[0], &Call::payment(world.address(1), U256::ONE)).unwrap();
            world.run(&["deploy", "TurnGrid"]).ok();
        }
        assert_eq!(deployments_on(&world), 1, "{fate}");
        world.run(&["verify"]).ok();
    }
}

#[test]
fn a_node_without_the_create2_factory_gets_it_first() {
    let (world, _) = World::bare(&["--disable-default-create2-deployer"]).and_game();
    world.run(&["verify"]).ok();
}

#[test]
fn a_node_that_cannot_have_the_factory_is_refused_before_anything_is_sent() {
    let world = World::bare(&["--disable-default-create2-deployer"]);
    let strict = Proxy::new(&world.url, |method, _, _| match method {
        "eth_sendRawTransaction" => {
            let message = "only replay-protected (EIP-155) transactions allowed over RPC".into();
            Reply::Error { status: 200, code: -32000, message }
        }
        _ => Reply::Forward,
    });
    world.run(&["deploy", "--rpc-url", &strict.url]).fails(1, "Ask the node's operator");
    assert_eq!(world.block(), 0);
}

#[test]
fn a_node_that_cannot_estimate_so_large_a_transaction_still_gets_it() {
    let world = World::bare(&[]);
    let like_hardhat = Proxy::new(&world.url, |method, _, _| match method {
        "eth_estimateGas" => Reply::Error { status: 200, code: -32000, message: "greater than the cap".into() },
        _ => Reply::Forward,
    });
    world.run(&["deploy", "TurnGrid", "--rpc-url", &like_hardhat.url]).ok();
    assert_eq!(deployments_on(&world), 1);
}

#[test]
fn a_new_address_keeps_the_earlier_one_in_the_record() {
    let (world, game) = World::with_game();
    let previous = || -> Vec<Value> {
        let entries = world.record()["contracts"]["TurnGrid"]["previous"].take();
        entries.as_array().unwrap().iter().map(|entry| entry["constructor_args"]["turn_timeout"].clone()).collect()
    };
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "1h"]).ok();
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "2h"]).ok();
    assert_eq!(previous(), [43200, 3600]);
    world.run(&["verify", "--address", &game.address.to_string()]).ok();

    world.run(&["deploy", "TurnGrid", "--turn-timeout", "12h"]).ok();
    assert_eq!(previous(), [3600, 7200]);
}

#[test]
fn a_record_as_editors_save_it_reads_the_same_and_a_broken_one_is_left_alone() {
    let (world, _) = World::with_game();
    let clean = world.read(RECORD);
    world.write(RECORD, format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    world.run(&["lobby", "--game", "turngrid"]).ok();

    for (broken, message) in
        [(clean.replace("\"version\": 1", "\"version\": 3"), "version is 3"), (clean[..90].into(), "EOF")]
    {
        let block = world.block();
        world.write(RECORD, &broken);
        world.run(&["deploy"]).fails(1, message);
        assert_eq!((world.read(RECORD), world.block()), (broken, block));
    }
}

#[test]
fn deploys_at_once_in_one_folder_are_all_recorded() {
    let world = with_shared_parts_and_no_mining();
    let commands = [&["TurnGrid"][..], &["ConnectFour"], &["TurnGrid", "--turn-timeout", "1h"], &["MuseCallFactory"]];
    let start = |(player, args): (usize, &[&str])| {
        let command = world.command_as(player, &[&["deploy"], args].concat());
        thread::spawn(|| Run::of(command))
    };
    let runs: Vec<_> = commands.into_iter().enumerate().map(start).collect();
    // Each has read the record, and none has written it.
    eventually(|| world.rpc("txpool_status", json!([]))["pending"] == "0x4");
    eventually(|| !world.rpc("evm_mine", json!([])).is_null() && runs.iter().all(|run| run.is_finished()));
    runs.into_iter().for_each(|run| drop(run.join().unwrap().ok()));

    let contracts = world.record()["contracts"].take();
    assert_eq!(Vec::from_iter(contracts.as_object().unwrap().keys()), ["ConnectFour", "MuseCallFactory", "TurnGrid"]);
    assert_eq!(contracts["TurnGrid"]["previous"].as_array().unwrap().len(), 1);
    world.run(&["verify"]).ok();
}

#[test]
fn what_an_owner_did_to_the_record_outlives_a_deployment() {
    let (world, game) = World::with_game();
    let mut record = world.record();
    let mut entry = record["contracts"]["TurnGrid"].take();
    (entry["note"], record["team"]) = (json!("season 1"), json!("ours"));
    record["contracts"] = json!({ "turngrid": entry });
    world.write("shared.json", record.to_string());
    std::fs::remove_file(world.path(RECORD)).unwrap();
    std::os::unix::fs::symlink(world.path("shared.json"), world.path(RECORD)).unwrap();

    world.run(&["deploy", "TurnGrid"]).ok();
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "1h"]).ok();
    let record: Value = serde_json::from_str(&world.read("shared.json")).unwrap();
    let earlier = &record["contracts"]["TurnGrid"]["previous"][0];
    assert_eq!((&earlier["address"], &earlier["note"]), (&json!(game.address), &json!("season 1")));
    assert_eq!((&record["team"], record["contracts"].as_object().unwrap().len()), (&json!("ours"), 1));
}

#[test]
fn a_version_1_record_opens_whole() {
    let world = World::bare(&[]);
    let released = include_str!("../released/record-v1.json");
    std::fs::create_dir(world.path("deployments")).unwrap();
    world.write(RECORD, released);
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "3h"]).ok();
    let released: Value = serde_json::from_str(released).unwrap();
    assert_eq!(world.record()["contracts"]["TurnGrid"]["previous"], json!([released["contracts"]["TurnGrid"]]));
}

//! What the operator of an agent needs.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use alloy_primitives::{B256, U256};
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ConnectFour, ITurnGame::*};
use turngrid_client::{Game, deployment, keys};

use crate::support::{A_WINS, Proxy, Reply, Run, World};

fn places(report: &Value) -> Vec<String> {
    let describe = |action: &Value| ["game", "kind"].map(|key| action[key].as_str().unwrap()).join(" ");
    let mut places: Vec<_> = report["actions"].as_array().unwrap().iter().map(describe).collect();
    places.sort();
    places
}

#[test]
fn one_tick_plays_every_game_and_only_finishes_its_matches_in_an_earlier_deployment() {
    let (world, old) = World::with_game();
    world.play(&old, [1, 2], &[]);
    world.offer(&old, 1);
    world.offer(&old, 3);
    world.run(&["deploy", "TurnGrid", "ConnectFour", "--turn-timeout", "1h"]).ok();
    let clocks = Clocks { turn: 3600, ..Clocks::default() };
    let four = Game::open(world.node.clone(), deployment::address_of(&ConnectFour::ARTIFACT, clocks), None).unwrap();
    world.play(&four, [1, 2], &[]);

    let tick = |args: &[&str]| world.run_as(1, &[&["tick", "--json", "--seek", "--strategy", "first"], args].concat());
    let earlier = format!("TurnGrid@{:#}", old.address);
    let expected = ["ConnectFour move", "ConnectFour offer", "TurnGrid offer"].map(String::from);
    let expected = [&expected[..], &[format!("{earlier} move"), format!("{earlier} withdraw")]].concat();
    assert_eq!(places(&tick(&["--all"]).ok().json()), expected);

    old.send(&world.keys[2], playMoveCall { id: U256::ONE, r#move: 4 }).unwrap();
    assert_eq!(places(&tick(&[]).ok().json()), [format!("{earlier} move")]);
}

#[test]
fn through_a_gateway_one_tick_plays_every_game_as_the_call_account_of_a_new_key() {
    let (world, _) = World::with_game();
    world.run(&["deploy", "ConnectFour"]).ok();
    let (_gateway, url) = world.serve(&[]);
    let made =
        world.run(&["key", "new", "agent", "--keystore-dir", ".", "--password", "pass word", "--json"]).ok().json();
    let args =
        ["tick", "--json", "--all", "--seek", "--gateway", &url, "--keystore", "agent", "--password", "pass word"];
    let report = world.run(&args).ok().json();
    assert_eq!(places(&report), ["ConnectFour offer", "TurnGrid offer"]);
    assert_eq!(report["account"], made["call_account"]);
}

#[test]
fn each_line_has_the_time_the_game_the_opponent_and_the_result_and_the_gas_is_reported() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS[..4]);
    let first_block = world.block() + 1;
    let log = world.run_as(1, &["tick", "--strategy", "adaptive"]).ok().stdout;
    let blocks =
        (first_block..=world.block()).map(|n| world.rpc("eth_getBlockByNumber", json!([U256::from(n), false])));
    let blocks: Vec<Value> = blocks.collect();
    let gas: U256 = blocks.iter().map(|block| block["gasUsed"].as_str().unwrap().parse::<U256>().unwrap()).sum();
    let hash = |block: &Value| block["transactions"][0].as_str().unwrap().to_owned();

    let idle = world.run_as(1, &["tick"]).ok().stdout;
    let without_time = |line: &str| {
        let (time, rest) = line.split_once(' ').unwrap();
        humantime::parse_rfc3339(time).unwrap();
        rest.to_owned()
    };
    let subject = format!("TurnGrid against {}, match 1", world.address(2));
    assert_eq!(
        log.lines().chain(idle.lines()).map(without_time).collect::<Vec<_>>(),
        [
            format!("{subject}: move 2, won ({})", hash(&blocks[0])),
            format!("{subject}: conclude, won ({})", hash(blocks.last().unwrap())),
            format!("{} spent {gas} gas", world.address(1)),
            "TurnGrid: idle: it does not look for matches without --seek".into(),
        ]
    );
}

#[test]
#[ignore = "slow"]
fn watch_waits_for_a_node_that_is_down_at_its_start() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let is_up = Arc::new(AtomicBool::new(false));
    let switch = is_up.clone();
    let node = Proxy::new(&world.url, move |_, _, _| match switch.load(Ordering::SeqCst) {
        true => Reply::Forward,
        false => Reply::HangUp,
    });
    let mut command = world.command_as(1, &["tick", "--json", "--watch", "100ms", "--rpc-url", &node.url]);
    let mut tick = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(tick.stderr.take().unwrap()).lines().map(Result::unwrap);
    let complaint = log.next();
    is_up.store(true, Ordering::SeqCst);
    let has_moved = log.any(|line| line.contains("match 1: move"));
    tick.kill().unwrap();
    tick.wait().unwrap();
    assert!(complaint.as_ref().unwrap().contains("error: no answer") && has_moved, "{complaint:?}");
}

#[test]
fn watch_does_not_wait_for_what_waiting_cannot_fix() {
    let (world, _) = World::with_game();
    world.run(&["tick", "--watch", "--private-key", "12"]).fails(2, "malformed");
    world.run(&["tick", "--watch", "--game", "Go"]).fails(2, "ConnectFour");
}

#[test]
fn a_key_with_no_funds_is_named() {
    let (world, _) = World::with_game();
    let poor = keys::derive(&world.keys[0], "poor");
    let run = world.run(&["tick", "--seek", "--private-key", &poor.to_bytes().to_string()]);
    run.fails(1, &format!("{} cannot pay", poor.address()));
}

#[test]
fn a_new_key_opens_in_cast_and_by_name_and_is_never_replaced() {
    let (world, _) = World::with_game();
    world.write("password", "\u{feff}pass word\r\n");
    let at_home = |args: &[&str]| {
        let mut command = world.command(args);
        command.env("HOME", world.folder.path());
        Run::of(command)
    };
    let new = ["key", "new", "erin", "--password-file", "password", "--json"];
    let made = at_home(&new).ok().json();
    let path = world.path(".foundry/keystores/erin");
    let written = fs::read(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);

    let mut cast = Command::new(turngrid_build::tools::foundry("cast").unwrap());
    cast.args(["wallet", "address", "--password", "pass word", "--keystore"]).arg(&path);
    assert_eq!(Run::of(cast).ok().stdout.trim().to_lowercase(), made["address"].as_str().unwrap());
    let tick = at_home(&["tick", "--json", "--account", "erin", "--password-file", "password"]).ok().json();
    assert_eq!(tick["account"], made["address"]);

    at_home(&new).fails(1, "is there already");
    at_home(&["key", "new", "../erin", "--password", "x"]).fails(2, "a key's name");
    at_home(&["key", "new", "frank"]).fails(2, "--password-file");
    at_home(&["key", "new", "frank", "--password", ""]).fails(2, "empty");
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(path.parent().unwrap()).unwrap().count()), (written, 1));
}

#[test]
fn matches_lists_an_accounts_results_and_rivals_and_exports_them() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    world.play(&game, [1, 2], &A_WINS);
    world.play(&game, [3, 1], &A_WINS);
    world.offer(&game, 1);
    let me = world.address(1).to_string();
    let list = |args: &[&str]| world.run(&[&["matches", "--for", &me], args].concat()).ok();
    let results = |listed: &Value| {
        listed["matches"].as_array().unwrap().iter().map(|it| json!([it["id"], it["result"]])).collect::<Value>()
    };

    let all = list(&["--json", "--export", "mine.jsonl"]).json();
    assert_eq!(results(&all), json!([[4, null], [1, null], [3, "lost"], [2, "won"]]));
    let first_rival = json!({ "address": world.address(2), "encounters": 2, "wins": 1, "losses": 0, "draws": 0 });
    assert_eq!((&all["rivals"][0], &all["more"]), (&first_rival, &json!(false)));
    let id_of = |line: &str| line.parse::<Value>().unwrap()["id"].take();
    assert_eq!(world.read("mine.jsonl").lines().map(id_of).collect::<Vec<_>>(), [2, 3, 1, 4]);

    let latest = list(&["--json", "--latest", "1"]).json();
    assert_eq!((results(&latest), &latest["more"]), (json!([[4, null], [1, null], [3, "lost"]]), &json!(true)));
    assert!(list(&[]).says("its turn"));
}

#[test]
fn an_export_keeps_all_that_version_1_wrote() {
    let (world, game) = World::with_game();
    let id = world.play(&game, [1, 2], &A_WINS[..4]);
    world.run_as(1, &["move", "1", "2", "--tag", "Three in a row."]).ok();
    world.run_as(2, &["conclude", "1", "--retrospective", "Too slow.", "--rematch"]).ok();
    game.send(&world.keys[1], rematchCall { id, openingStrategyHash: B256::repeat_byte(0xab) }).unwrap();
    game.send(&world.keys[1], resignCall { id: U256::from(2) }).unwrap();
    world.run(&["matches", "--for", &world.address(1).to_string(), "--export", "mine.jsonl"]).ok();
    world.run(&["standings", "--export", "all.jsonl"]).ok();

    let parse = |text: &str| text.lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    for (file, left_out) in [("mine.jsonl", &[][..]), ("all.jsonl", &["tags", "thoughts_a", "thoughts_b"])] {
        let released = parse(include_str!("released/export-v1.jsonl"));
        let exported = parse(&world.read(file));
        assert_eq!(exported.len(), released.len());
        for (mut then, now) in released.into_iter().zip(exported) {
            // The address follows the game's bytecode, and a line may gain keys.
            then["contract"] = json!(game.address);
            for (key, value) in then.as_object().unwrap().iter().filter(|(key, _)| !left_out.contains(&key.as_str())) {
                assert_eq!(now.get(key), Some(value), "{key} in {file}");
            }
        }
    }
}

#[test]
fn a_password_that_is_an_ordinary_word_does_not_silence_a_built_in_strategy() {
    let (world, _) = World::with_game();
    let made = world.run(&["key", "new", "agent", "--keystore-dir", ".", "--password", "line", "--json"]).ok().json();
    world.rpc("anvil_setBalance", json!([made["address"], U256::from(10).pow(U256::from(18))]));
    world.run(&["tick", "--seek", "--strategy", "adaptive", "--keystore", "agent", "--password", "line"]).ok();
    assert!(world.run(&["show", "1"]).ok().says("Probe for a line"));
}

//! The index behind a node that lags, is pruned, stands still or reorganises.

use std::{
    sync::{
        Arc, RwLock,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    thread,
};

use alloy_primitives::U256;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use turngrid_bindings::{
    ITurnGame::{DoctrineSet, NameSet, NotePublished, setNameCall},
    sol_types::SolEvent,
};
use turngrid_client::{Game, chain::Node};

use super::site::{Site, between, ids};
use crate::{
    gateway::post,
    logs::{aged, lagging_logs},
    support::{A_WINS, Owner, Proxy, Reply, World, eventually},
};

#[test]
fn while_logs_are_behind_pages_say_so_and_routes_fail_and_then_both_recover() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    let answers = Arc::new(AtomicU32::new(u32::MAX));
    let node = lagging_logs(&world, world.block() - 2, answers.clone());
    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("/matches/1", "This may be incomplete: the node lacks some logs of match 1");
    assert_eq!(site.json("/matches/1").0, 503);

    answers.store(0, SeqCst);
    site.comes_to_say("/matches/1", "X won in 5 moves");
    eventually(|| !site.page("/matches/1").contains("incomplete"));
    assert_eq!(site.json("/matches/1").1["moves"], json!(A_WINS));
}

#[test]
fn an_old_game_on_a_pruned_node_is_read_once_from_its_recorded_block() {
    let world = World::bare(&[]);
    world.rpc("anvil_mine", json!([9]));
    let (world, game) = world.and_game();
    let deployed = world.block();
    let gap_at = world.block() + 1;
    world.install(&turngrid_bindings::MuseCallFactory::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    let node = aged(&world, gap_at, 60_000);
    let first_blocks_read = || {
        let requests = node.take_requests().into_iter().filter(|request| request["method"] == "eth_getLogs");
        let from = |request: Value| serde_json::from_value::<U256>(request["params"][0]["fromBlock"].clone()).unwrap();
        requests.map(|request| from(request).to::<u64>()).min()
    };
    let mut site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("/matches/1", "X won in 5 moves");
    site.daemon.stop(Signal::SIGKILL);
    assert!(first_blocks_read().is_some_and(|first| (10..=deployed).contains(&first)));

    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    assert_eq!(site.json("/matches/1").1["moves"], json!(A_WINS));
    assert!(first_blocks_read() > Some(59_000));
}

#[test]
#[ignore = "slow"]
fn viewers_ask_nothing_of_the_node() {
    let (world, game) = World::with_game();
    for _ in 0..30 {
        world.play(&game, [1, 2], &[4]);
    }
    let gate = Arc::new(RwLock::new(()));
    let passage = gate.clone();
    let node = Proxy::new(&world.url, move |_, _, _| {
        drop(passage.read());
        Reply::Forward
    });
    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("", "30 live");

    // With the node held still, the indexer waits in one request. A viewer that asked anything would wait too.
    let held = gate.write().unwrap();
    node.take_requests();
    let alice = world.address(1);
    let bob = world.address(2);
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                assert_eq!(ids(&site.page(""), "match").len(), 8);
                site.page("/matches/30");
                site.page(&format!("/rivalries/{alice}/{bob}"));
                assert_eq!(site.json(&format!("/players/{bob}")).1["to_move"].as_array().unwrap().len(), 30);
            });
        }
    });
    assert!(node.take_requests().len() <= 2);
    drop(held);

    // Viewers who wait for news hold nothing that a relayed call needs, and hear of it.
    let revision = between(&site.page(""), r#"data-revision=""#, '"').remove(0);
    thread::scope(|scope| {
        let path = format!("/changes?app={}&revision={revision}", game.address);
        let viewers =
            [(); 20].map(|()| (&site, path.clone())).map(|(site, path)| scope.spawn(move || site.get(&path).1));
        assert_eq!(post(&site.url, "call", &Owner::new(&game, 1).request(0)).0, 200);
        assert!(viewers.into_iter().all(|viewer| !viewer.join().unwrap().contains(&revision)));
    });
    assert_eq!(site.json("/lobby").1["offers"][0]["match_id"], 31);
}

#[test]
#[ignore = "slow"]
fn after_kills_and_reorganisations_it_answers_as_a_fresh_gateway_does() {
    let (world, mut game) = World::with_game();
    world.install(&turngrid_bindings::MuseCallFactory::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    let mut site = Site::of(&world, &game, &[]);
    // The first reorganisation happens while it runs, and the second while it is dead.
    for (is_killed, id) in [(false, 2), (true, 3)] {
        let snapshot = world.rpc("evm_snapshot", json!([]));
        world.play(&game, [2, 1], &A_WINS);
        game.send(&world.keys[1], setNameCall { name: "Undone".into() }).unwrap();
        site.comes_to_say(&format!("/matches/{id}"), "Undone");
        if is_killed {
            site.daemon.stop(Signal::SIGKILL);
        }
        world.rpc("evm_revert", json!([snapshot]));
        // The players' old connection would first wait for the undone blocks, as it does for a node that lags.
        game = Game::open(Arc::new(Node::new(&world.url).unwrap()), game.address, None).unwrap();
        world.play(&game, [3, 1], &[8, 0]);
        if is_killed {
            site = Site::of(&world, &game, &[]);
        }
        eventually(|| site.json(&format!("/matches/{id}")).1["moves"] == json!([8, 0]));
    }
    let fresh = Site::of(&world, &game, &["--database", "fresh.sqlite"]);
    for path in ["/events/0".to_owned(), "/standings".into(), format!("/players/{}", world.address(1))] {
        assert_eq!(site.json(&path), (200, fresh.json(&path).1));
    }
    assert!(!site.page("").contains("Undone"));
}

#[test]
#[ignore = "slow"]
fn names_and_notes_whose_logs_never_come_are_read_from_the_contract() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    world.run_as(2, &["conclude", "1", "--retrospective", "Too slow."]).ok();
    world.run_as(1, &["doctrine", "Corners first."]).ok();
    game.send(&world.keys[1], setNameCall { name: "Ada".into() }).unwrap();
    let omitted =
        [NameSet::SIGNATURE_HASH, DoctrineSet::SIGNATURE_HASH, NotePublished::SIGNATURE_HASH].map(|it| json!(it));
    let node = Proxy::new(&world.url, move |method, _, node| {
        if method != "eth_getLogs" {
            return Reply::Forward;
        }
        let logs = node().as_array().unwrap().clone();
        // What it does give, it gives twice.
        Reply::Result(
            logs.into_iter()
                .filter(|log| !omitted.contains(&log["topics"][0]))
                .flat_map(|log| [log.clone(), log])
                .collect(),
        )
    });
    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    let ada = site.settled_json(&format!("/players/{}", world.address(1))).1;
    assert_eq!((&ada["name"], &ada["doctrine"]), (&json!("Ada"), &json!("Corners first.")));
    assert_eq!(site.settled_json("/matches/1").1["moves"], json!(A_WINS));
    assert!(site.page("/matches/1").contains("Too slow."));

    // No log has ever named this account.
    game.send(&world.keys[3], setNameCall { name: "Newcomer".into() }).unwrap();
    site.comes_to_say(&format!("/players/{}", world.address(3)), "Newcomer");
}

#[test]
#[ignore = "slow"]
fn once_a_relayed_call_is_undone_no_route_gives_it_and_it_can_be_made_again() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let request = Owner::new(&game, 1).request(0);
    let snapshot = world.rpc("evm_snapshot", json!([]));
    assert_eq!(post(&site.url, "call", &request).0, 200);
    assert_eq!(site.settled_json("/lobby").1["offers"][0]["match_id"], 1);

    world.rpc("evm_revert", json!([snapshot]));
    // This route waits for the indexer's next look at the chain.
    site.json("/events/0");
    let (status, lobby) = site.json("/lobby");
    assert!(status == 503 || lobby["offers"] == json!([]), "{status}: {lobby}");
    assert_eq!(site.settled_json("/matches/1").0, 404);
    assert_eq!(post(&site.url, "call", &request).1["repeated"], false);
    assert_eq!(site.settled_json("/lobby").1["offers"][0]["match_id"], 1);
}

#[test]
#[ignore = "slow"]
fn after_a_reset_it_answers_503_until_the_game_is_deployed_again_and_then_relays() {
    let world = World::bare(&[]);
    world.rpc("anvil_mine", json!([30]));
    let (world, game) = world.and_game();
    world.play(&game, [1, 2], &A_WINS);
    let site = Site::of(&world, &game, &[]);
    let owner = Owner::new(&game, 1);
    let request = owner.request(0);
    let reset = || {
        world.rpc("anvil_reset", json!([]));
        eventually(|| site.json("/lobby").1.to_string().contains("no longer on the chain"));
        assert_eq!([site.json("/matches/1").0, site.json("/standings").0], [503, 503]);
        // It lands in an earlier block than before.
        world.run(&["deploy", "TurnGrid"]).ok();
        assert_eq!(site.settled_json("/standings").1["players"], json!([]));
    };
    assert_eq!(post(&site.url, "call", &request).0, 200);

    // A client may begin with a signed call, or by asking for its nonce.
    reset();
    assert_eq!(post(&site.url, "call", &request).1["events"][2]["args"]["gameId"], "1");
    reset();
    assert_eq!(site.call(&owner, game.address, "createMatch", json!([])).0, 200);
    assert_eq!(site.settled_json("/lobby").1["offers"][0]["creator"], json!(owner.account));
}

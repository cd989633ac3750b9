mod cards;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use alloy_primitives::{Address, B256, U256};
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ITurnGame::*};
use turngrid_client::{
    Game,
    chain::{Call, SendCalls},
};
use turngrid_tests::{Corners, Crowd};

use crate::support::{A_WINS, Proxy, Reply, Run, World, actions, eventually};

/// A proxy that does something just before it passes on the first transaction.
fn racing(world: &World, interference: impl Fn() + Send + Sync + 'static) -> Proxy {
    let done = AtomicBool::new(false);
    Proxy::new(&world.url, move |method, _, _| {
        if method == "eth_sendRawTransaction" && !done.swap(true, Ordering::SeqCst) {
            interference();
        }
        Reply::Forward
    })
}

fn flood(world: &World, game: &Game, opponent: Address, offers: u64) {
    let call = Crowd::floodCall { game: game.address, opponent, offers: U256::from(offers) };
    let call = Call { gas: Some(offers * 300_000), ..Call::new(world.install(&Crowd::ARTIFACT), &call) };
    world.node.send(&world.keys[0], &call).unwrap();
}

#[test]
fn it_moves_nearest_deadline_first_and_then_concludes() {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &[]);
    world.play(&game, [1, 3], &A_WINS[..4]);
    world.pass_time(60);
    world.run_as(2, &["move", "1", "4"]).ok();
    assert_eq!(world.tick(1, &[]), ["move 2", "move 1", "conclude 2"]);
    assert!(world.tick(1, &[]).is_empty());
}

#[test]
fn it_takes_an_extra_turn_at_once_in_a_game_that_this_build_lacks() {
    let world = World::bare(&[]);
    let game = Game::open(world.node.clone(), world.install(&Corners::ARTIFACT), None).unwrap();
    world.play(&game, [1, 2], &[]);
    assert_eq!(world.tick(1, &["--strategy", "first", "--address", &game.address.to_string()]), ["move 1", "move 1"]);
}

#[test]
fn a_timeout_is_claimed_on_an_idle_chain() {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &[]);
    assert!(world.tick(1, &[]).is_empty());
    world.pass_time(Clocks::default().turn + 2);
    assert_eq!(world.tick(1, &[]), ["claim_timeout 1", "conclude 1"]);
    assert_eq!(game.view(1).unwrap().winner, world.address(1));
}

#[test]
fn a_timeout_is_claimed_on_a_node_whose_clock_stops_between_blocks() {
    let (world, game) = World::bare(&["--timestamp", "1700000000"]).and_game();
    world.play(&game, [2, 1], &[]);
    world.pass_time(Clocks::default().turn + 2);
    // The deadline has passed by this machine's clock, and the proxy hides the pending block that would show it.
    let node = world.node.clone();
    let frozen = Proxy::new(&world.url, move |method, params, _| {
        let latest: Value = serde_json::from_str(&params.to_string().replace("pending", "latest")).unwrap();
        match method {
            "eth_call" => node.request("eth_call", latest).map_or(Reply::Forward, Reply::Result),
            "eth_getBlockByNumber" => Reply::Result(node.request("eth_getBlockByNumber", latest).unwrap()),
            _ => Reply::Forward,
        }
    });
    assert_eq!(world.tick(1, &["--rpc-url", &frozen.url]), ["claim_timeout 1", "conclude 1"]);
}

#[test]
fn the_gas_sent_suffices_when_a_rematch_is_withdrawn_after_the_estimate() {
    let (world, game) = World::with_game();
    let id = world.play(&game, [1, 2], &A_WINS);
    world.run_as(2, &["rematch", "1"]).ok();
    let game = Arc::new(game);
    let rival = world.keys[2].clone();
    let withdrawing = game.clone();
    let proxy = racing(&world, move || drop(withdrawing.send(&rival, cancelMatchCall { id: id + U256::ONE }).unwrap()));
    world.run_as(1, &["rematch", "1", "--rpc-url", &proxy.url]).ok();
    assert_eq!((game.view(3).unwrap().status, game.view(3).unwrap().creator), (Status::Open, world.address(1)));
}

#[test]
fn after_a_failed_send_the_next_is_mined() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    world.play(&game, [1, 3], &[]);
    let failed = AtomicBool::new(false);
    let proxy = Proxy::new(&world.url, move |method, _, _| {
        match method == "eth_sendRawTransaction" && !failed.swap(true, Ordering::SeqCst) {
            true => Reply::Error { status: 200, code: -32000, message: "txpool is full".into() },
            false => Reply::Forward,
        }
    });
    let tick = world.run_as(1, &["tick", "--json", "--rpc-url", &proxy.url]).fails(1, "match 1: ");
    assert_eq!(actions(&tick), ["move 2"]);
    assert_eq!(world.tick(1, &[]), ["move 1"]);
}

#[test]
#[ignore = "slow"]
fn after_a_dropped_connection_the_next_run_recovers_from_the_chain() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let dropped = AtomicBool::new(false);
    let proxy = Proxy::new(&world.url, move |method, _, node| {
        if method == "eth_sendRawTransaction" && !dropped.swap(true, Ordering::SeqCst) {
            node();
        }
        if dropped.load(Ordering::SeqCst) { Reply::HangUp } else { Reply::Forward }
    });
    world.run_as(1, &["tick", "--rpc-url", &proxy.url]).fails(1, "no answer");
    assert!(world.tick(1, &[]).is_empty());
    assert_eq!(game.view(1).unwrap().totalTurns, 1);
}

#[test]
#[ignore = "slow"]
fn a_lost_answer_is_retried_without_acting_twice() {
    let (world, game) = World::with_game();
    let lose = AtomicBool::new(false);
    let flaky = Proxy::new(&world.url, move |_, _, node| match lose.fetch_not(Ordering::SeqCst) {
        true => Reply::Forward,
        false => {
            node();
            Reply::HangUp
        }
    });
    world.run_as(1, &["create", "--rpc-url", &flaky.url]).ok();
    assert_eq!(game.read(matchCountCall).unwrap(), 1);
}

#[test]
fn runs_that_overlap_make_no_move_twice() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[]);
    let same_game = Game::open(world.node.clone(), game.address, None).unwrap();
    let keys = world.keys.clone();
    let proxy = racing(&world, move || {
        // The other run moves first, and the opponent replies, so that it is this player's turn again.
        same_game.send(&keys[1], playMoveCall { id: U256::ONE, r#move: 8 }).unwrap();
        same_game.send(&keys[2], playMoveCall { id: U256::ONE, r#move: 4 }).unwrap();
    });
    assert!(world.tick(1, &["--strategy", "first", "--rpc-url", &proxy.url]).is_empty());
    assert_eq!(game.past_match(1).unwrap().line(), [8, 4]);
}

#[test]
#[ignore = "slow"]
fn two_bots_that_both_rematch_stop_at_the_cap() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    let round = || [1, 2].map(|bot| world.tick(bot, &["--strategy", "first", "--rematch", "--max-per-opponent", "3"]));
    assert!((0..30).any(|_| round().concat().is_empty()));
    let record = game.read(rivalriesCall { a: world.address(1), b: world.address(2) }).unwrap();
    assert_eq!((record.encounters, record.wins + record.losses), (3, 3));

    world.run_as(2, &["rematch", "3"]).ok();
    assert_eq!(world.tick(1, &["--max-per-opponent", "3"]), ["decline 4"]);
}

#[test]
fn when_somebody_joins_its_offer_first_it_takes_another_or_opens_its_own() {
    for (offers, expected) in [(2, "join 2"), (1, "offer 2")] {
        let (world, game) = World::with_game();
        for creator in 2..2 + offers {
            world.offer(&game, creator);
        }
        let quick = world.keys[5].clone();
        let proxy = racing(&world, move || drop(game.send(&quick, joinMatchCall { id: U256::ONE }).unwrap()));
        assert_eq!(world.tick(1, &["--seek", "--rpc-url", &proxy.url]), [expected]);
    }
}

#[test]
fn it_prefers_a_new_opponent_and_then_takes_the_other_seat() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    world.play(&game, [2, 1], &A_WINS);
    world.offer(&game, 2);
    world.offer(&game, 3);
    assert_eq!(world.tick(1, &["--seek"]), ["conclude 1", "conclude 2", "join 4"]);
    assert_eq!(world.tick(1, &["--seek"]), ["offer 5"]);
}

#[test]
fn two_agents_with_room_for_one_match_find_each_other() {
    let (world, game) = World::with_game();
    world.offer(&game, 1);
    world.offer(&game, 2);
    assert!(world.tick(2, &["--seek", "--max-matches", "1"]).is_empty());
    assert_eq!(world.tick(1, &["--seek", "--max-matches", "1"]), ["withdraw 1", "join 2"]);
}

/// Only a development chain is asked for its time before each read.
fn requests_off_a_development_chain(counting: &Proxy) -> Vec<serde_json::Value> {
    let requests = counting.take_requests();
    let is_for_time = |index: &usize| {
        requests[*index]["params"][0] == "pending"
            && requests.get(index + 1).is_some_and(|next| next["method"] == "eth_call" && next["params"][3].is_object())
    };
    (0..requests.len()).filter(|index| !is_for_time(index)).map(|index| requests[index].clone()).collect()
}

#[test]
#[ignore = "slow"]
fn among_ten_thousand_offers_a_rival_comes_first_and_an_idle_tick_is_eleven_requests() {
    let (world, game) = World::bare(&["--gas-limit", "1000000000"]).and_game();
    let me = world.address(1);
    world.play(&game, [1, 2], &A_WINS);
    game.send(&world.keys[2], issueChallengeCall { opponent: me, openingStrategyHash: B256::ZERO }).unwrap();
    flood(&world, &game, me, 1000);
    (0..3).for_each(|_| flood(&world, &game, world.address(8), 3000));

    let first = world.tick(1, &["--seek", "--rematch"]);
    assert_eq!(first[..2], ["conclude 1", "accept 2"]);
    assert_eq!(first.iter().filter(|action| action.starts_with("accept")).count(), 1 + 4);
    assert!(first.last().unwrap().starts_with("offer"), "strangers took the last place: {first:?}");

    let counting = Proxy::new(&world.url, |_, _, _| Reply::Forward);
    assert!(world.tick(1, &["--seek", "--rematch", "--rpc-url", &counting.url]).is_empty());
    let requests = requests_off_a_development_chain(&counting);
    assert!(requests.len() <= 11, "{requests:#?}");

    // A limit for the day is reached, so it needs the time too. And each further game costs no more than the first.
    world.run(&["deploy", "ConnectFour"]).ok();
    let limited = ["--seek", "--rematch", "--max-opponents", "5", "--rpc-url", &counting.url];
    for (games, choice) in [(1, "--game=TurnGrid"), (2, "--all")] {
        let args = [&limited[..], &[choice]].concat();
        world.tick(1, &args);
        counting.take_requests();
        assert!(world.tick(1, &args).is_empty());
        let requests = requests_off_a_development_chain(&counting);
        assert!(requests.len() <= 11 * games, "{requests:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn agents_that_tick_at_once_find_each_other_reflect_and_rematch() {
    let (world, game) = World::with_game();
    let args = ["tick", "--seek", "--rematch", "--strategy", "adaptive", "--max-per-opponent", "2"];
    let has_learnt = |[a, b]: [usize; 2]| {
        let record = game.read(rivalriesCall { a: world.address(a), b: world.address(b) }).unwrap();
        record.encounters >= 2 && !record.lastHypothesisHash.is_zero()
    };
    eventually(|| {
        let runs = [1, 2, 3].map(|player| world.command_as(player, &args)).map(|tick| thread::spawn(|| Run::of(tick)));
        runs.into_iter().for_each(|run| drop(run.join().unwrap().ok()));
        [[1, 2], [2, 3], [3, 1]].into_iter().all(has_learnt)
    });
    assert_eq!(world.run(&["metrics", "--json"]).ok().json()["median_opponents"], json!(2.0));
}

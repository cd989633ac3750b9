//! What the ticks of a game with cards ask of a node.

use std::mem;

use alloy_primitives::U256;
use serde_json::{Value, json};
use turngrid_bindings::{Holdem, IDealer::dealOfCall};
use turngrid_client::Game;
use turngrid_domain::Status;

use crate::support::{Proxy, Reply, Run, World, actions};

/// The node serves the logs of fewer blocks than two hands take, as a provider does on a chain with many blocks.
const WIDEST_RANGE: u64 = 25;
/// The most requests of a tick that deals, bets or shows, without those for receipts.
const MOST_REQUESTS: usize = 45;
/// A tick that a busy machine slows down reads the latest block again.
const SLACK: usize = 2;

fn is_too_wide(filter: &Value) -> bool {
    let block = |field: &str| serde_json::from_value::<U256>(filter[field].clone()).unwrap().to::<u64>();
    block("toBlock") - block("fromBlock") >= WIDEST_RANGE
}

#[test]
#[ignore = "slow"]
fn a_tick_in_a_late_hand_of_holdem_makes_no_more_requests_than_in_an_early_hand() {
    let world = World::bare(&["--chain-id", "5"]);
    let game = Game::open(world.node.clone(), world.install(&Holdem::ARTIFACT), None).unwrap();
    let id = world.play(&game, [1, 2], &[]);
    let node = Proxy::new(&world.url, |method, params, _| match method {
        "eth_getLogs" if is_too_wide(&params[0]) => Reply::RawError(json!({ "code": -32602, "message": "too wide" })),
        _ => Reply::as_geth(method),
    });
    let address = game.address.to_string();
    let args =
        ["tick", "--json", "--strategy=first", "--confirmations=0", "--address", &address, "--rpc-url", &node.url];

    // For each hand, each tick's actions and its number of requests.
    let mut hands: Vec<Vec<(String, usize)>> = Vec::new();
    let mut word = None;
    while game.read_match(1).unwrap().status == Status::Active {
        let present_word = Some(game.read(dealOfCall { id }).unwrap().word);
        if present_word != mem::replace(&mut word, present_word) {
            hands.push(Vec::new());
        }
        let player = if game.read_match(1).unwrap().due_player() == Some(world.address(1)) { 1 } else { 2 };
        let mut command = world.command_as(player, &args);
        command.env("XDG_STATE_HOME", world.path(&format!("state of {player}")));
        let done = actions(&Run::of(command).ok()).join(" ").replace(" 1", "");
        // How often a receipt is asked for depends on the machine's load.
        let requests = node.take_requests();
        let counted = requests.iter().filter(|request| request["method"] != "eth_getTransactionReceipt");
        hands.last_mut().unwrap().push((done, counted.count()));
    }

    // The first entry has the commitments, which come before any hand.
    let [early, late] = [&hands[3], &hands[9]];
    println!("hand 3: {early:?}\nhand 9: {late:?}");
    assert_eq!(early.len(), late.len());
    for (early, late) in early.iter().zip(late) {
        assert!(
            late.0 == early.0 && late.1 <= early.1 + SLACK && late.1 <= MOST_REQUESTS,
            "{early:?}, and then {late:?}"
        );
    }
}

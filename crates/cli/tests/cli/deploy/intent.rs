//! `deploy` does what its user means: the same game again, sound rules only, and nothing lost in silence.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use turngrid_bindings::{Clocks, Draughts};
use turngrid_client::{chain::create2, deployment::RefereeBuild};

use crate::support::{A_WINS, Proxy, Reply, World};

const RING: &str = include_str!("../../../../../tests/fixtures/Ring.sol");

#[test]
fn a_game_keeps_its_recorded_clocks() {
    let world = World::bare(&[]);
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "1h"]).ok();
    world.run(&["deploy", "ConnectFour", "--offer-timeout", "5m"]).ok();
    let block = world.block();
    let record = world.record();
    for again in [&["turngrid"][..], &["TurnGrid", "ConnectFour", "TurnGrid"], &["TurnGrid", "--dry-run"]] {
        assert!(world.run(&[&["deploy"], again].concat()).ok().says("already there"));
    }
    assert_eq!((world.block(), world.record()), (block, record));

    world.run(&["deploy", "TurnGrid", "--offer-timeout", "2h"]).ok();
    let clocks = world.record()["contracts"]["TurnGrid"]["constructor_args"].take();
    assert_eq!(clocks, json!({ "turn_timeout": 3600, "offer_timeout": 7200 }));
}

#[test]
fn a_request_that_fails_does_not_make_a_deployed_game_look_different() {
    let world = World::bare(&[]);
    let game = &Draughts::ARTIFACT;
    let rules = game.rules_address().unwrap();
    let referee = RefereeBuild::released().find(|it| it.release == "0.3.0" && it.suits(game)).unwrap();
    for init_code in [game.creation_code, &referee.init_code(rules, Clocks::default())[..]] {
        create2::deploy(&*world.node, &world.keys[0], init_code).unwrap();
    }
    let has_failed = AtomicBool::new(false);
    let node = Proxy::new(&world.url, move |method, params, _| {
        let reads_rules = method == "eth_getCode" && params[0] == json!(rules);
        match reads_rules && !has_failed.swap(true, Ordering::SeqCst) {
            true => Reply::Error { status: 200, code: -32000, message: "not now".into() },
            false => Reply::Forward,
        }
    });

    let block = world.block();
    let deploy = || world.run(&["deploy", "Draughts", "--rpc-url", &node.url]);
    deploy().fails(1, "not now");
    assert!(deploy().ok().says("keeps the genuine referee"));
    assert_eq!(world.block(), block);
}

#[test]
fn what_is_left_behind_is_said_and_its_matches_are_pointed_to() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    world.play(&game, [1, 2], &[]);
    let earlier = game.address.to_string();
    let anew = ["deploy", "TurnGrid", "--turn-timeout", "1h"];
    let planned = world.run(&[&anew[..], &["--dry-run", "--json"]].concat()).ok().json();
    let left = &planned["contracts"]["TurnGrid"]["leaves_behind"];
    assert_eq!((&left["address"], &left["matches"]), (&json!(game.address), &json!(2)));

    let said = world.run(&anew).ok();
    assert!(said.says(&format!("moved from {earlier}, where the constructor argument turnTimeout is 43200 s")));
    assert!(said.says("Its matches (2) stay there"));

    world.run(&["deploy", "TurnGrid", "--turn-timeout", "2h"]).ok();
    let pointed =
        world.run(&["show", "2"]).fails(1, &format!("earlier deployment of it has: pass `--address {earlier}`"));
    assert_eq!(pointed.stderr.matches("--address").count(), 1);
    world.run(&["show", "2", "--address", &earlier]).ok();
    assert!(!world.run(&["show", "3"]).fails(1, "UnknownMatch").says("--address"));
}

#[test]
#[ignore = "slow"]
fn rules_that_fail_the_quick_check_are_refused_before_anything_is_sent() {
    let world = World::bare(&[]);
    let logs = "
        contract Logs is Ring {
            function moveName(uint192 board, uint8 move) public pure override returns (string memory) {
                function() internal view impure = _log;
                function() internal pure log;
                assembly { log := impure }
                log();
                return super.moveName(board, move);
            }
            function _log() private view {
                (bool done,) = address(0x000000000000000000636F6e736F6c652e6c6f67).staticcall(
                    abi.encodeWithSignature('log(uint256)', 1));
                done;
            }
        }";
    world.write("Games.sol", format!("{RING}{logs}"));
    let b_first = RING.replace(
        "returns (uint192) {\n        return 0;\n    }\n\n    function seat",
        "returns (uint192) { return 1; } function seat",
    );
    world.write("Ring.sol", b_first);
    for (game, cause) in
        [("Ring.sol", "first"), ("Games.sol:PassesForEver", "cannot end"), ("Games.sol:Logs", "console.log")]
    {
        let refused = world.run(&["deploy", "TurnGrid", game]).fails(1, cause);
        assert!(refused.says("nothing was sent") && refused.says("--unchecked"), "{refused:?}");
    }
    world.run(&["deploy", "Games.sol:PassesForEver", "--dry-run"]).fails(1, "cannot end");
    world.run(&["deploy", "Games.sol:Logs", "--unchecked"]).fails(1, "not pure");
    world.run(&["deploy", "Games.sol:Ring", "Ring.sol"]).fails(2, "two of the games are called Ring");
    assert_eq!((world.block(), world.path("deployments").exists()), (0, false));

    world.run(&["deploy", "Games.sol:PassesForEver", "--unchecked"]).ok();
    assert!(world.run(&["deploy", "PassesForEver"]).ok().says("already there"));
}

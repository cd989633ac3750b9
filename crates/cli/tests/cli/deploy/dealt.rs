//! Rules with dice, sealed moves or hidden hands get the dealer.

use alloy_primitives::U64;
use serde_json::json;
use turngrid_bindings::{Clocks, Dealer, Goofspiel};
use turngrid_client::{
    chain::{Chain, create2},
    deployment::{RefereeBuild, match_lists_of},
};
use turngrid_tests::{Medley, Ring};

use super::project::{broadcast, project};
use crate::{support::World, verify::init_code_from};

pub(super) const STATE_DEALT: &str = include_str!("../../../../../tests/fixtures/StateDealt.sol");

/// As an outside author would write it.
pub(super) fn goofspiel() -> String {
    include_str!("../../../../../contracts/games/Goofspiel.sol").replace("\"../", "\"turngrid/")
}

#[test]
#[ignore = "slow"]
fn dealt_rules_are_deployed_in_small_transactions_and_verified() {
    let world = World::bare(&[]);
    world.write("Goofspiel.sol", goofspiel());
    let deployed = world.run(&["deploy", "Goofspiel.sol", "--json"]).ok().json();
    let used = |block| world.rpc("eth_getBlockByNumber", json!([U64::from(block), false]))["gasUsed"].take();
    let used: Vec<u64> =
        (1..=world.block()).map(|block| serde_json::from_value::<U64>(used(block)).unwrap().to()).collect();
    let said = deployed["cost"]["gas"].as_u64().unwrap();
    let total = used.iter().sum::<u64>();
    assert!(used.iter().all(|gas| *gas <= 7_000_000) && said.abs_diff(total) < total / 20, "{said} for {used:?}");
    assert_eq!(deployed["cost"]["transactions"], used.len());

    let game = deployed["contracts"]["Goofspiel"]["address"].as_str().unwrap();
    let verified = world.run(&["verify", "--standard-json", "explorer", "--json"]).ok().json();
    let form = &verified["contracts"]["Goofspiel"]["explorer"][1];
    assert_eq!((&form["address"], &form["contract"]), (&json!(game), &json!("contracts/Dealer.sol:Dealer")));
    let lists = &verified["contracts"]["Goofspiel"]["explorer"][2];
    assert_eq!(json!(create2::address_of(&init_code_from(&world, lists))), lists["address"]);
    assert_eq!(world.read("explorer/Dealer.json"), Dealer::ARTIFACT.standard_json);
    assert_eq!(world.run(&["verify", "--address", game, "--no-source", "--json"]).ok().json()["dealer"], true);

    let rules = Goofspiel::ARTIFACT.rules_address().unwrap();
    let plain = RefereeBuild::current(&Ring::ARTIFACT);
    let init_code = plain.init_code(rules, Clocks::default());
    create2::deploy(&*world.node, &world.keys[0], &init_code).unwrap();
    let undealt = create2::address_of(&init_code).to_string();
    for command in [["verify", "--no-source"], ["verify", "Goofspiel.sol"], ["deploy", "Goofspiel.sol"]] {
        world.run(&[&command[..], &["--address", &undealt]].concat()).fails(1, "need a Dealer");
    }
}

#[test]
#[ignore = "slow"]
fn the_template_s_script_sends_what_deploy_would_for_each_kind_of_rules() {
    let gomoku = include_str!("../../../../../examples/games/Gomoku.sol");
    let leduc = include_str!("../../../../../examples/games/Leduc.sol");
    for (source, referee) in [
        (goofspiel().replace("Goofspiel", "Kalah"), "Dealer"),
        (gomoku.replace("Gomoku", "Kalah"), "StateReferee"),
        (format!("{STATE_DEALT}contract Kalah is StateRolling {{}}"), "StateDealer"),
        (leduc.replace("Leduc", "Kalah"), "AuditedDealer"),
    ] {
        let world = project("optimizer_runs = 200\n");
        world.write("src/Kalah.sol", source);
        let deploy = ["deploy", "src/Kalah.sol", "--unchecked", "--json"];
        let planned = world.run(&[&deploy[..], &["--dry-run"]].concat()).ok().json();
        let game = broadcast(&world, "script/Deploy.s.sol");
        assert_eq!(planned["contracts"]["Kalah"]["address"], game.to_lowercase());
        assert_eq!(planned["cost"]["transactions"], world.node.account(world.address(0)).unwrap().nonce);
        let examined = world.run(&["verify", "--address", &game, "--no-source", "--json"]).ok().json();
        assert_eq!(examined["referee_contract"], referee);

        // The shared parts are where `deploy` looks for them.
        let next = world.run(&[&deploy[..], &["--dry-run", "--turn-timeout", "1h"]].concat()).ok().json();
        assert!(next["cost"]["transactions"].as_u64().unwrap() <= 2, "{next}");
        let address = game.parse().unwrap();
        let lists = match_lists_of(&*world.node, address).unwrap().unwrap();
        assert!((1..20).all(|nonce| address.create(nonce) != lists));
    }
}

#[test]
#[ignore = "slow"]
fn show_gives_the_rolls_and_the_hands_that_were_shown_in_their_places() {
    let world = World::bare(&[]);
    let game = world.install(&Medley::ARTIFACT).to_string();
    let arena = ["arena", "--rpc-url", &world.url, "--address", &game, "--players", "first,random", "--matches", "1"];
    world.run(&arena).ok();
    let said = world.run(&["show", "1", "--address", &game, "--json"]).ok().json();
    let text = world.run(&["show", "1", "--address", &game]).ok().stdout;

    let list = |key: &str| said[key].as_array().unwrap();
    let rolls = list("movers").iter().zip(list("move_names")).zip(1..).filter(|((mover, _), _)| *mover == "chance");
    let rolls: Vec<_> = rolls.map(|((_, name), number)| format!("{number}. Roll {}", name.as_str().unwrap())).collect();
    assert!(!rolls.is_empty() && rolls.iter().all(|roll| text.contains(roll)), "{text}");
    let hands: Vec<_> = list("shows").iter().flat_map(|show| show.as_array().unwrap()).collect();
    assert!(!hands.is_empty() && hands.iter().all(|hand| text.contains(hand.as_str().unwrap())), "{text}");
    assert_eq!(text.matches("Hands shown").count(), list("shows").len());
    // Medley ends at a show.
    assert!(text.rfind("Hands shown") > text.find(&format!("{}. ", list("moves").len())), "{text}");
}

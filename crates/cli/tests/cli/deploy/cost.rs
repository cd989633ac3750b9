//! The cost is known before anything is sent, and what would stop a deployment halfway stops it at the start.

use alloy_primitives::{U64, U256};
use serde_json::{Value, json};
use turngrid_client::chain::Chain;

use crate::support::{Proxy, Reply, World};

fn number(wei: &Value) -> U256 {
    wei.as_str().unwrap().parse().unwrap()
}

fn gas_used(world: &World) -> u64 {
    let used = |block| world.rpc("eth_getBlockByNumber", json!([U64::from(block), false]))["gasUsed"].take();
    (1..=world.block()).map(|block| number(&used(block)).to::<u64>()).sum()
}

#[test]
#[ignore = "slow"]
fn a_dry_run_gives_the_gas_that_is_then_used_whether_or_not_the_node_takes_state_overrides() {
    for overrides in ["taken", "refused", "ignored"] {
        let world = World::bare(&[]);
        let node = Proxy::new(&world.url, move |method, params, _| match overrides {
            _ if method != "eth_estimateGas" || params[2].is_null() => Reply::Forward,
            "refused" => {
                Reply::Error { status: 200, code: -32602, message: "too many arguments, want at most 2".into() }
            }
            "ignored" => Reply::ForwardWith(json!([params[0], params[1]])),
            _ => Reply::Forward,
        });
        let deploy = ["deploy", "Draughts", "TurnGrid", "--rpc-url", &node.url, "--json"];
        let cost = world.run(&[&deploy[..], &["--dry-run"]].concat()).ok().json()["cost"].take();
        assert_eq!((&cost["transactions"], world.block()), (&json!(5), 0));

        assert!(world.run(&deploy).ok().stderr.contains("gas in 5 transactions: about 0.0"));
        let said = cost["gas"].as_u64().unwrap();
        let used = gas_used(&world);
        assert!(said.abs_diff(used) < used / 20, "{said} for {used}, with overrides {overrides}");
        assert_eq!(world.run(&deploy).ok().json()["cost"], Value::Null);
    }
}

#[test]
fn a_cap_on_estimates_that_only_the_referee_passes_is_named_before_the_rules_are_paid_for() {
    let without_factory = &["--disable-default-create2-deployer"][..];
    for (factory, takes_overrides) in [(&[][..], true), (without_factory, true), (&[], false), (without_factory, false)]
    {
        let world = World::bare(factory);
        let capped = Proxy::new(&world.url, move |method, params, _| {
            let mut params = params.clone();
            if method != "eth_estimateGas" {
                return Reply::Forward;
            }
            params[0]["gas"] = json!(U64::from(4_000_000));
            Reply::ForwardWith(if takes_overrides { params } else { json!([params[0], params[1]]) })
        });
        let refused = world.run(&["deploy", "MuseCallFactory", "Draughts", "--rpc-url", &capped.url]);
        assert!(
            refused.fails(1, "cap on estimates").says("nothing was sent, because the node would not deploy Draughts")
        );
        assert_eq!((world.block(), world.path("deployments").exists()), (0, false));
    }
}

#[test]
fn small_blocks_and_expensive_gas_are_named_before_anything_is_sent() {
    let world = World::bare(&["--gas-limit", "4000000"]);
    world.run(&["deploy", "Draughts"]).fails(1, "would not deploy Draughts");
    world.run(&["deploy", "MuseCallFactory", "--max-fee", "0.001"]).fails(1, "raise --max-fee");
    assert_eq!(world.block(), 0);
}

#[test]
#[ignore = "slow"]
fn funds_for_part_of_it_are_not_spent_and_what_it_asks_for_is_enough() {
    for factory in [&[][..], &["--disable-default-create2-deployer"]] {
        let world = World::bare(factory);
        let deploy = ["deploy", "Draughts", "TurnGrid", "--json"];
        let cost = world.run(&[&deploy[..], &["--dry-run"]].concat()).ok().json()["cost"].take();
        let fund = |wei: U256| world.rpc("anvil_setBalance", json!([world.address(1), wei]));

        fund(number(&cost["wei"]) * U256::from(3) / U256::from(4));
        world.run_as(1, &deploy).fails(1, "cannot pay for it all");
        assert_eq!(world.block(), 0);

        fund(number(&cost["balance_needed"]));
        world.run_as(1, &deploy).ok();
        let paid = number(&cost["balance_needed"]) - world.node.account(world.address(1)).unwrap().balance;
        assert!(paid <= number(&cost["wei"]), "{paid} for {cost}");
    }
}

#[test]
#[ignore = "slow"]
fn once_the_shared_parts_are_there_a_game_deploys_within_its_gas_limit() {
    let world = World::bare(&[]);
    let fixtures = [&turngrid_tests::Gomoku::ARTIFACT, &turngrid_tests::StateMedley::ARTIFACT];
    for game in turngrid_bindings::games().chain(fixtures) {
        world.install(game);
        let gas = number(&world.rpc("eth_getBlockByNumber", json!(["latest", false]))["gasUsed"]);
        println!("{}: {gas}", game.name);
        let limit = if game.is_audited() { 7_500_000 } else { 6_900_000 };
        assert!(gas < U256::from(limit), "{}: {gas}", game.name);
    }
}

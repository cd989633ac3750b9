use std::process::Command;

use alloy_primitives::hex;
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ConnectFour, TurnGrid};
use turngrid_client::{chain::Chain, deployment::address_of};

use crate::support::{RECORD, Run, World};

#[test]
fn an_rpc_url_is_all_that_it_needs() {
    let world = World::bare(&[]);
    world.run(&["deploy", "MuseCallFactory"]).ok();
    world.run(&["deploy"]).ok();
    assert_eq!(world.run(&["verify", "--json"]).ok().json()["contracts"]["MuseCallFactory"]["ok"], true);
    std::fs::remove_file(world.path(RECORD)).unwrap();
    assert_eq!(world.run(&["verify", "--json"]).ok().json()["ok"], true);
}

#[test]
fn each_difference_is_named_and_exits_with_one() {
    let (world, game) = World::with_game();
    let (address, genuine) = (game.address.to_string(), world.node.code(game.address).unwrap());
    let verify_with = |code: &[u8]| {
        world.rpc("anvil_setCode", json!([address, hex::encode_prefixed(code)]));
        world.run(&["verify"])
    };

    let mut one_byte = genuine.to_vec();
    one_byte[1234] ^= 1;
    verify_with(&one_byte).fails(1, "first differs at offset 1234");
    verify_with(&[&genuine[..], &[0]].concat()).fails(1, &format!("first differs at offset {}", genuine.len()));
    verify_with(&[]).fails(1, "no code");

    // The artifact has zeros where the immutables go.
    let immutable = genuine.iter().zip(TurnGrid::ARTIFACT.runtime_code).position(|(a, b)| a != b).unwrap();
    let mut one_copy = genuine.to_vec();
    one_copy[immutable] ^= 1;
    verify_with(&one_copy).fails(1, "differs");

    world.run(&["deploy", "TurnGrid", "--offer-timeout", "1h"]).ok();
    let hasty = address_of(&TurnGrid::ARTIFACT, Clocks { offer: 3600, ..Clocks::default() });
    let (hasty, four) =
        (world.node.code(hasty).unwrap(), world.node.code(world.install(&ConnectFour::ARTIFACT)).unwrap());
    for (code, message) in
        [(hasty, "offerTimeout is 3600 s on chain, not 172800 s"), (four, "the code is that of ConnectFour")]
    {
        verify_with(&code).ok();
        let lower_case = address.to_lowercase();
        assert_eq!(world.run(&["verify", "--address", &lower_case, "--json"]).fails(1, message).json()["ok"], false);
    }
}

#[test]
fn the_same_code_with_another_manifest_is_caught() {
    let (world, game) = World::with_game();
    let copy = world.address(7).to_string();
    world.rpc("anvil_setCode", json!([copy, world.node.code(game.address).unwrap()]));
    world.run(&["verify", "--address", &copy, "--game", "TurnGrid"]).fails(1, "appInfo() differs");
}

#[test]
fn the_standard_json_input_reproduces_the_bytecode() {
    let (world, _) = World::with_game();
    world.run(&["verify", "--standard-json", "explorer"]).ok();
    let mut solc = Command::new(turngrid_build::tools::solc().unwrap());
    solc.arg("--standard-json");
    let output: Value = Run::with_input(solc, &world.read("explorer/TurnGrid.json")).ok().json();
    let built = &output["contracts"][TurnGrid::ARTIFACT.source]["TurnGrid"]["evm"]["bytecode"]["object"];
    assert_eq!(built, &hex::encode(TurnGrid::ARTIFACT.creation_code));
}

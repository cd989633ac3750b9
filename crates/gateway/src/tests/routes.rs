//! The JSON routes about apps and games.

use alloy_primitives::{B256, U256};
use serde_json::{Value, json};
use turngrid_bindings::ITurnGame::*;
use turngrid_client::manifest::Target;
use turngrid_tests::Guestbook;

use super::{
    markup::ids,
    owner::Owner,
    site::Site,
    world::{A_WINS, World},
};
use crate::limits::Limits;

#[test]
fn a_manifest_with_no_name_or_with_functions_that_the_contract_lacks_is_refused() {
    let world = World::empty();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    let honest: Value = Target::Contract(guestbook).load(&*world.chain).unwrap().parse().unwrap();
    let site = Site::listing(&world, &[], Limits::DEFAULT);
    for (field, value, message) in [
        ("/name", json!(" "), "name: is empty"),
        ("/first_call/function", json!("enrol(string)"), "first_call.function: the bytecode has no enrol("),
        ("/read_verification/function", json!("has(address)"), "read_verification.function: the bytecode has no has("),
        ("/writable_functions", json!(["sign(string)", "retire()"]), "writable_functions[1]"),
    ] {
        let mut manifest = honest.clone();
        *manifest.pointer_mut(field).unwrap() = value;
        let (status, answer) = site.publish(&world.keys[1], &manifest.to_string());
        assert!(status == 400 && answer.to_string().contains(message), "{status}: {answer}");
    }
    assert!(!site.get("/").1.contains("data-item"));
}

#[test]
fn any_apps_first_call_can_be_prepared_signed_and_verified() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    let site = Site::of(&world, &game, &[guestbook]);
    let owner = Owner::new(&game, 1);
    let verification =
        || site.get(&format!("/v1/apps/{guestbook}/verification/{}", owner.account)).1.parse::<Value>().unwrap();
    assert_eq!(verification(), json!({ "result": "0", "is_expected": false }));
    assert_eq!(site.call(&owner, guestbook, "sign(string)", json!(["Hello"])).0, 200);
    assert_eq!(verification(), json!({ "result": "1", "is_expected": true }));
}

#[test]
fn an_error_names_the_functions_that_exist_or_the_moves_that_are_legal() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    let site = Site::of(&world, &game, &[guestbook]);
    let owner = Owner::new(&game, 1);
    let message = |(_, answer): (u16, Value)| answer["error"]["message"].as_str().unwrap_or("no error").to_owned();
    let read = |contract, function, args| {
        message(site.post("read", &json!({ "contract": contract, "function": function, "args": args })))
    };
    let call = |function, args| message(site.call(&owner, game.address, function, args));
    world.offer(&game, 1);
    assert_eq!(call("joinMatch", json!([1])), "no error");
    game.send(&world.keys[1], playMoveCall { id: U256::ONE, r#move: 4 }).unwrap();

    for (said, expected) in [
        (read(game.address, "getBoard", json!([1])), "getMatch, "),
        (read(game.address, "getBoard(uint256)", json!([1])), "getMatch, "),
        (read(game.address, "getMatch(uint64)", json!([1])), "Its signature is getMatch(uint256)"),
        (read(guestbook, "guests()", json!([])), "sign(string), stamp((int64,bytes)[],uint256), visits(address)"),
        (call("makeMove(uint256,uint8)", json!([1, 0])), "submitMove"),
        (call("playMove", json!([1, 4])), "The legal moves are 0, 1, 2, 3, 5, 6, 7, 8"),
    ] {
        assert!(said.contains(expected) && said.len() < 1500, "{said}");
    }
    let said = read(game.address, "getMatch(uint256)", json!([9]));
    assert!(said.ends_with("UnknownMatch(id: 9)"), "{said}");
}

#[test]
fn a_key_stands_for_its_call_account_whatever_strangers_do_to_its_address() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let owner = Owner::new(&game, 1);
    let key = owner.key.address();
    let rival = world.address(1);
    site.post("call", &owner.request(0));
    game.send(&world.keys[1], joinMatchCall { id: U256::ONE }).unwrap();
    game.send(&world.keys[2], issueChallengeCall::from((key, B256::ZERO))).unwrap();
    world.offer(&game, 3);
    assert_eq!(site.json(&format!("/matches/3?as={key}")).1["you"], json!(owner.account));

    let player = site.json(&format!("/players/{key}")).1;
    assert_eq!(
        [&player["address"], &player["to_move"], &player["offers_received"]],
        [&json!(owner.account), &json!([1]), &json!([])]
    );
    assert_eq!(site.json(&format!("/matches/1?as={key}")).1["request"], "move");
    for path in [
        format!("{}/players/{key}", site.app),
        format!("{}/rivalries/{key}/{rival}", site.app),
        format!("/search?q={key}"),
    ] {
        assert_eq!(ids(&site.get(&path).1, "match"), [1], "{path}");
    }

    // A key that has played by itself is a player of its own, and points to the other.
    game.send(&owner.key, createMatchCall).unwrap();
    site.json("/matches/4");
    let player = site.json(&format!("/players/{key}")).1;
    assert_eq!([&player["address"], &player["call_account"]], [&json!(key), &json!(owner.account)]);
}

#[test]
fn a_rivals_offer_is_listed_before_those_of_strangers() {
    let (world, game) = World::with_game();
    let id = world.play(&game, [1, 2], &A_WINS);
    game.send(&world.keys[2], rematchCall::from((id, B256::ZERO))).unwrap();
    for stranger in [3, 4] {
        game.send(&world.keys[stranger], issueChallengeCall::from((world.address(1), B256::ZERO))).unwrap();
    }
    let site = Site::of(&world, &game, &[]);
    let path = format!("/players/{}", world.address(1));
    assert_eq!(site.json(&path).1["offers_received"], json!([2, 4, 3]));
    assert_eq!(ids(&site.page(&path), "offer"), [2, 4, 3]);
}

#[test]
fn every_response_in_the_openapi_document_has_its_description() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let document: Value = serde_json::from_str(&site.get("/openapi.json").1).unwrap();
    let values = |object: &Value| object.as_object().unwrap().values().cloned().collect::<Vec<_>>();
    let operations = values(&document["paths"]).into_iter().flat_map(|path| values(&path));
    let responses: Vec<Value> = operations.flat_map(|operation| values(&operation["responses"])).collect();
    assert!(responses.len() >= 16);
    for response in responses {
        assert!(response["description"].as_str().is_some_and(|text| !text.is_empty()), "{response}");
    }
}

//! Signed calls, and the checks and limits that requests must pass.

use alloy_primitives::{Bytes, Signature, U256, uint};
use serde_json::json;
use turngrid_bindings::ITurnGame::*;

use super::{
    owner::Owner,
    site::{PUBLIC_HOST, Site},
    world::World,
};
use crate::limits::Limits;

#[test]
fn replayed_expired_altered_and_other_chain_signatures_are_refused_unsent() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let owner = Owner::new(&game, 1);
    site.post("call", &owner.request(0));
    world.pass_time(2000);
    let block = world.block();
    let altered = |field: &str, value| {
        let mut request = owner.request(1);
        request[field] = value;
        request
    };
    for (request, status, cause) in [
        (owner.request_with(0, 1 << 41, 31337), 422, "WrongNonce"),
        (owner.request_with(1, 1000, 31337), 422, "CallExpired"),
        (owner.request_with(1, 1 << 40, 1), 401, "did not sign"),
        (altered("function", json!("createGame()")), 401, "did not sign"),
        (altered("owner", json!(world.address(1))), 401, "did not sign"),
        (altered("signature", json!("0x00")), 401, "did not sign"),
        (altered("contract", json!(owner.account)), 404, "not a listed app"),
    ] {
        let answer = site.post("call", &request);
        assert!(answer.0 == status && answer.1.to_string().contains(cause), "{answer:?}");
    }
    assert_eq!(world.block(), block);
}

#[test]
fn a_signature_is_taken_in_every_form_that_libraries_write() {
    const ORDER: U256 = uint!(0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141_U256);
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let forms: [fn(Signature) -> Vec<u8>; 3] = [
        |signature| signature.as_rsy().into(),
        |signature| Signature::new(signature.r(), ORDER - signature.s(), !signature.v()).as_bytes().into(),
        |signature| signature.as_erc2098().into(),
    ];
    for (form, nonce) in forms.into_iter().zip(0..) {
        let mut request = Owner::new(&game, 1).request(nonce);
        request["signature"] = json!(Bytes::from(form(request["signature"].as_str().unwrap().parse().unwrap())));
        let answer = site.post("call", &request);
        assert_eq!(answer.0, 200, "{answer:?}");
    }
}

#[test]
fn an_oversized_or_deeply_nested_body_is_refused() {
    let site = Site::listing(&World::empty(), &[], Limits::DEFAULT);
    let status = |body: String| site.request("localhost", "/v1/read", Some(body)).0;
    assert_eq!(status(" ".repeat(140_000)), 413);
    assert_eq!(status(format!(r#"{{"args": {}"#, "[".repeat(100_000))), 400);
}

#[test]
fn a_request_for_a_foreign_host_is_refused_on_every_path() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let call = |nonce| Some(Owner::new(&game, 1).request(nonce).to_string());
    for (path, body) in
        [("/", None), ("/v1/apps", None), ("/assets/play.js", None), ("/nowhere", None), ("/v1/call", call(0))]
    {
        let (status, answer) = site.request("other.example:8787", path, body);
        assert!(status == 403 && answer.contains("--public-host other.example"), "{path}: {answer}");
    }
    assert_eq!(site.request("", "/", None).0, 400);
    assert_eq!(game.read(matchCountCall).unwrap(), 0);
    assert_eq!(site.request(PUBLIC_HOST, "/v1/call", call(0)).0, 200);
    assert_eq!(site.request("localhost:8787", "/v1/call", call(1)).0, 200);
}

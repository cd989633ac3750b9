//! The list of an account's due steps.

use std::{thread, time::Duration};

use serde_json::{Value, json};
use turngrid_bindings::{Clocks, Holdem};
use turngrid_client::Game;

use super::{owner::Owner, site::Site, world::World};

/// A match of hold'em that has just been accepted, with its two players.
fn accepted_match(world: &World) -> (Site, Game, [Owner; 2]) {
    let game = world.deploy(&Holdem::ARTIFACT, Clocks::default());
    let site = Site::of(world, &game, &[]);
    let players = [1, 2].map(|n| Owner::new(&game, n));
    assert_eq!(site.call(&players[0], game.address, "createMatch", json!([])).0, 200);
    assert_eq!(site.call(&players[1], game.address, "joinMatch", json!([1])).0, 200);
    (site, game, players)
}

#[track_caller]
fn due(site: &Site, player: &Owner, query: &str) -> Value {
    let (status, text) = site.get(&format!("/v1/due/{}{query}", player.account));
    assert_eq!(status, 200, "{text}");
    text.parse().unwrap()
}

#[test]
fn a_match_is_listed_for_the_player_who_is_due_until_its_time_is_up() {
    let world = World::empty();
    let (site, game, [a, b]) = accepted_match(&world);
    let mut listed = due(&site, &a, "")["matches"].take();
    assert!(listed[0].as_object_mut().unwrap().remove("deadline").unwrap().is_u64());
    assert_eq!(listed, json!([{ "contract": game.address, "match_id": 1, "seat": 0, "turn": 0, "phase": "Commit" }]));
    assert_eq!(due(&site, &b, "")["matches"], json!([]));
    let by_key = site.get(&format!("/v1/due/{}", a.key.address())).1;
    assert_eq!(by_key.parse::<Value>().unwrap(), due(&site, &a, ""));

    world.pass_time(Clocks::default().turn + 1);
    site.wait_until(|| due(&site, &a, "")["matches"] == json!([]));
}

#[test]
fn a_long_poll_ends_when_a_step_becomes_due_or_its_time_is_up() {
    let world = World::empty();
    let (site, game, [a, b]) = accepted_match(&world);
    let idle = due(&site, &b, "");
    let known = idle["tag"].as_str().unwrap();
    assert_eq!(due(&site, &b, &format!("?known={known}&wait=1")), idle);

    thread::scope(|scope| {
        let poll = scope.spawn(|| due(&site, &b, &format!("?known={known}&wait=25")));
        thread::sleep(Duration::from_millis(200));
        assert_eq!(site.call(&a, game.address, "commit", json!([1, 7, 8])).0, 200);
        assert_eq!(poll.join().unwrap()["matches"][0]["seat"], 1);
    });
    assert_eq!(site.get(&format!("/v1/due/{}?wait=soon", b.account)).0, 400);
    assert_eq!(site.get("/v1/due/nobody").0, 400);
}

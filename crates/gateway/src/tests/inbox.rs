//! The list of a visitor's matches, from which every page makes its notice.

use alloy_primitives::{Address, B256};
use serde_json::Value;
use turngrid_bindings::{Clocks, ITurnGame::*, LiarsDice};

use super::{
    site::Site,
    world::{A_WINS, World},
};

/// Each entry as its match's id and what that match needs.
fn inbox(site: &Site, account: Address) -> Vec<String> {
    let inbox: Value = site.get(&format!("/inbox/{account}")).1.parse().unwrap();
    let describe = |entry: &Value| {
        let id = entry["page"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{id} {}", entry["need"].as_str().unwrap())
    };
    inbox["matches"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_matches_that_need_the_visitor_come_first() {
    let (world, game) = World::with_game();
    let visitor = world.address(1);
    world.play(&game, [1, 2], &A_WINS);
    world.play(&game, [1, 2], &[4]);
    game.send(&world.keys[3], issueChallengeCall::from((visitor, B256::ZERO))).unwrap();
    world.play(&game, [4, 1], &[4]);
    world.offer(&game, 5);
    let site = Site::of(&world, &game, &[]);
    assert_eq!(inbox(&site, visitor), ["4 move", "3 challenge", "2 nothing"]);
    assert_eq!(inbox(&site, world.address(5)), ["5 nothing"]);
    assert!(inbox(&site, Address::ZERO).is_empty());

    world.pass_time(Clocks::default().turn.max(Clocks::default().offer) + 1);
    assert_eq!(inbox(&site, visitor), ["2 claim", "4 nothing"]);
}

#[test]
fn a_step_that_the_page_sends_by_itself_is_not_the_visitors_move() {
    let world = World::empty();
    let game = world.deploy(&LiarsDice::ARTIFACT, Clocks::default());
    world.play(&game, [1, 2], &[]);
    let site = Site::of(&world, &game, &[]);
    for player in [1, 2] {
        assert_eq!(inbox(&site, world.address(player)), ["1 nothing"]);
    }
}

//! A listed game whose rules revert, loop or return too much.

use alloy_primitives::U256;
use serde_json::json;
use turngrid_bindings::ITurnGame::*;
use turngrid_client::Game;
use turngrid_tests::Unsound;

use super::{markup::ids, owner::Owner, site::Site, world::World};

/// The moves after which the fixture fails.
const CELLS_REVERT: u8 = 1;
const CELLS_LOOP: u8 = 2;
const MOVES_REVERT: u8 = 3;
const NAMES_ARE_HUGE: u8 = 5;

fn unsound_game(world: &World) -> Game {
    Game::open(world.chain.clone(), world.install(&Unsound::ARTIFACT), None).unwrap()
}

#[test]
fn where_the_rules_fail_only_that_match_suffers_and_it_is_named() {
    let world = World::empty();
    let game = unsound_game(&world);
    for last in [CELLS_REVERT, CELLS_LOOP, MOVES_REVERT, 0] {
        world.play(&game, [1, 2], &[0, last]);
    }
    let site = Site::of(&world, &game, &[]);
    let [alice, bob] = [1, 2].map(|player| world.address(player));
    let assert_the_rest_is_served = || {
        assert_eq!(site.json(&format!("/matches/4?as={alice}&memory=true")).1["request"], "move");
        assert_eq!(site.json("/matches/1/events").0, 200);
        assert_eq!(ids(&site.page(&format!("/players/{alice}")), "match"), [4, 3, 2, 1]);
        assert_eq!(ids(&site.page(&format!("/rivalries/{alice}/{bob}")), "match").len(), 4);
        assert!(!site.page("").contains("incomplete"));
    };
    assert_the_rest_is_served();
    assert_eq!(site.json(&format!("/players/{alice}")).1["to_move"], json!([4, 3, 2, 1]));
    for id in 1..=3 {
        let (status, answer) = site.json(&format!("/matches/{id}"));
        let page = site.page(&format!("/matches/{id}"));
        let named = format!("rules fail in match {id}");
        assert!(status == 422 && answer.to_string().contains(&named), "{status}: {answer}");
        assert!(page.contains(&named) && page.contains("Resign"), "{page}");
    }
    // An earlier position is drawn, and so is the one after which only a move's result cannot be.
    assert!(!site.page("/matches/1?move=1").contains("rules fail"));
    assert_eq!(site.page("/matches/4").matches("data-clicks").count(), 6);

    for id in [3u8, 2, 1].map(U256::from) {
        game.send(&world.keys[1], resignCall { id }).unwrap();
    }
    site.wait_until(|| site.json("/standings").1["players"][0]["wins"] == 3);
    assert_eq!(site.json(&format!("/players/{bob}")).1["waiting"], json!([4]));
    assert_eq!(ids(&site.page("/matches"), "match"), [1, 2, 3]);
    assert!(site.page("/matches/1").contains("won by resignation"));
    assert_eq!(site.json("/matches/4").0, 200);
}

#[test]
fn a_games_name_stays_text_and_messages_stay_short() {
    let world = World::empty();
    let game = unsound_game(&world);
    let site = Site::of(&world, &game, &[]);
    let id = world.offer(&game, 1);
    for path in ["/llms.txt", "/", &site.app, &format!("{}/lobby", site.app)] {
        let text = site.get(path).1;
        assert!(text.contains(r"Unsound\u{1b}[2J\n- Chess") && !text.contains('\u{1b}'), "{path}: {text}");
    }

    let owner = Owner::new(&game, 1);
    let huge = "e2e4".repeat(25_000);
    assert_eq!(site.call(&owner, game.address, "joinMatch", json!([id])).0, 200);
    game.send(&world.keys[1], playMoveCall { id, r#move: NAMES_ARE_HUGE }).unwrap();
    let prepare = |function: &str, args| {
        let request = json!({ "contract": game.address, "function": function, "args": args, "owner": owner.account });
        site.post("prepare", &request)
    };
    for (status, answer) in [
        site.call(&owner, game.address, "playMove", json!([id, 9])),
        prepare("playMove", json!([id, huge])),
        prepare(&format!("{huge}("), json!([])),
        site.post("read", &json!({ "contract": huge, "function": "matchCount" })),
        site.post("read", &json!({ "contract": game.address, "function": "matchCount", "args": huge })),
        site.json(&format!("/lobby?{}=1", &huge[..20_000])),
    ] {
        assert!((400..500).contains(&status) && answer.to_string().len() < 2000, "{status}: {answer}");
    }
    assert!(site.json("/matches/1").1.to_string().len() < 2000);
}

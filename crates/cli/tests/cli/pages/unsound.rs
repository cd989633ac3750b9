//! A listed game whose rules revert, loop or say too much.

use std::{
    io::Write,
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::U256;
use serde_json::json;
use turngrid_bindings::ITurnGame::{playMoveCall, resignCall};
use turngrid_client::Game;
use turngrid_tests::Unsound;

use super::site::{Site, ids};
use crate::{
    gateway::{Owner, post},
    support::{A_WINS, World, eventually},
};

/// The moves after which the fixture fails.
const CELLS_REVERT: u8 = 1;
const CELLS_LOOP: u8 = 2;
const MOVES_REVERT: u8 = 3;
const NAMES_LOOP: u8 = 4;
const NAMES_ARE_HUGE: u8 = 5;

fn unsound_game(world: &World) -> Game {
    Game::open(world.node.clone(), world.install(&Unsound::ARTIFACT), None).unwrap()
}

fn site_of(world: &World, game: &Game) -> Site {
    let site = Site::of(world, game, &["--app", &game.address.to_string()]);
    eventually(|| site.json("/standings").0 == 200);
    site
}

#[test]
fn where_the_rules_fail_only_that_match_suffers_and_it_is_named() {
    let world = World::bare(&[]);
    let game = unsound_game(&world);
    for last in [CELLS_REVERT, CELLS_LOOP, MOVES_REVERT, 0] {
        world.play(&game, [1, 2], &[0, last]);
    }
    let (site, [alice, bob]) = (site_of(&world, &game), [1, 2].map(|player| world.address(player)));
    let assert_the_rest_is_served = || {
        assert_eq!(site.settled_json(&format!("/matches/4?as={alice}&memory=true")).1["request"], "move");
        assert_eq!(site.settled_json("/matches/1/events").0, 200);
        assert_eq!(ids(&site.page(&format!("/players/{alice}")), "match"), [4, 3, 2, 1]);
        assert_eq!(ids(&site.page(&format!("/rivalries/{alice}/{bob}")), "match").len(), 4);
        assert!(!site.page("").contains("incomplete"));
    };
    assert_the_rest_is_served();
    assert_eq!(site.json(&format!("/players/{alice}")).1["to_move"], json!([4, 3, 2, 1]));
    for id in 1..=3 {
        let ((status, answer), page) =
            (site.settled_json(&format!("/matches/{id}")), site.page(&format!("/matches/{id}")));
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
    eventually(|| site.json("/standings").1["players"][0]["wins"] == 3);
    assert_eq!(site.json(&format!("/players/{bob}")).1["waiting"], json!([4]));
    assert_eq!(ids(&site.page("/matches"), "match"), [1, 2, 3]);
    assert!(site.page("/matches/1").contains("won by resignation"));
    assert_eq!(site.settled_json("/matches/4").0, 200);
}

#[test]
fn a_game_whose_move_names_loop_holds_up_no_other() {
    let (world, sound) = World::with_game();
    let game = unsound_game(&world);
    world.play(&game, [1, 2], &[NAMES_LOOP]);
    world.play(&sound, [1, 2], &A_WINS);
    let site = site_of(&world, &game);
    let _readers = ["", "", "", "", "/v1", "/v1"].map(|prefix| {
        let mut reader = TcpStream::connect(site.url.trim_start_matches("http://")).unwrap();
        write!(reader, "GET {prefix}{}/matches/1 HTTP/1.1\r\nHost: localhost\r\n\r\n", site.app).unwrap();
        reader
    });
    thread::sleep(Duration::from_millis(300));

    // One request for the looping match would take longer, if each name were given all the gas of a call.
    let (started, other) = (Instant::now(), format!("/apps/{}", sound.address));
    assert_eq!(post(&site.url, "call", &Owner::new(&sound, 1).request(0)).0, 200);
    for path in
        ["/".into(), "/search?q=0x".into(), format!("{other}/matches/1"), format!("/v1{other}/matches/2"), other]
    {
        eventually(|| site.get(&path).0 == 200);
    }
    assert!(started.elapsed() < Duration::from_secs(20), "{:?}", started.elapsed());
}

#[test]
fn a_games_name_stays_text_and_messages_stay_short() {
    let world = World::bare(&[]);
    let game = unsound_game(&world);
    let (site, id) = (site_of(&world, &game), world.offer(&game, 1));
    for path in ["/llms.txt", "/", &site.app, &format!("{}/lobby", site.app)] {
        let text = site.get(path).1;
        assert!(text.contains(r"Unsound\u{1b}[2J\n- Chess") && !text.contains('\u{1b}'), "{path}: {text}");
    }

    let (owner, huge) = (Owner::new(&game, 1), "e2e4".repeat(25_000));
    assert_eq!(site.call(&owner, game.address, "joinMatch", json!([id])).0, 200);
    game.send(&world.keys[1], playMoveCall { id, r#move: NAMES_ARE_HUGE }).unwrap();
    let prepare = |function: &str, args| {
        let request = json!({ "contract": game.address, "function": function, "args": args, "owner": owner.account });
        post(&site.url, "prepare", &request)
    };
    for (status, answer) in [
        site.call(&owner, game.address, "playMove", json!([id, 9])),
        prepare("playMove", json!([id, huge])),
        prepare(&format!("{huge}("), json!([])),
        post(&site.url, "read", &json!({ "contract": huge, "function": "matchCount" })),
        post(&site.url, "read", &json!({ "contract": game.address, "function": "matchCount", "args": huge })),
        site.json(&format!("/lobby?{}=1", &huge[..20_000])),
    ] {
        assert!((400..500).contains(&status) && answer.to_string().len() < 2000, "{status}: {answer}");
    }
    assert!(site.settled_json("/matches/1").1.to_string().len() < 2000);
}

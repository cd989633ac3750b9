//! The pages for people.

use std::collections::BTreeSet;

use alloy_primitives::Address;
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ITurnGame::*, TurnGrid};
use turngrid_client::{Note, Write, manifest::Target};
use turngrid_tests::Guestbook;

use super::{
    markup::{between, ids},
    owner::Owner,
    site::Site,
    world::{A_WINS, HOSTILE, OPERATOR, World},
};
use crate::limits::Limits;

#[test]
fn every_page_renders_and_keeps_text_as_text() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    world.conclude(&game, 2, 1, [HOSTILE, ""]);
    game.write(&world.keys[2], &Write::Doctrine(Note::text(HOSTILE).unwrap())).unwrap();
    game.send(&world.keys[2], setNameCall { name: "<img src=x onerror=alert(1)>".into() }).unwrap();
    world.offer(&game, 2);
    let site = Site::of(&world, &game, &[guestbook]);
    site.comes_to_say("/standings", "&#60;img src=x");
    let app = &site.app;
    let alice = world.address(1);
    let bob = world.address(2);
    for (path, text) in [
        ("/".to_owned(), "&#60;/script&#62;"),
        (format!("/apps/{guestbook}"), r"\u003c/script\u003e"),
        (app.clone(), "X won in 5 moves"),
        (format!("{app}/matches/1"), "&#60;/script&#62;"),
        (format!("{app}/rivalries/{alice}/{bob}"), "&#60;/script&#62;"),
        (format!("{app}/players/{bob}"), "&#60;/script&#62;"),
        (format!("{app}/rivalries"), "&#60;img src=x"),
        (format!("{app}/matches"), "&#60;img src=x"),
        (format!("{app}/live"), "No match is being played"),
        (format!("{app}/lobby"), "&#60;img src=x"),
        ("/search?q=%3Cimg%20src%3Dy".into(), "&#60;img src=y"),
        ("/openapi.json".into(), "/v1/sites"),
    ] {
        let page = site.get(&path);
        assert!(page.0 == 200 && page.1.contains(text) && !page.1.contains("<img"), "{path}: {page:?}");
    }
}

#[test]
fn a_wrong_link_gives_a_page_with_a_way_back() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let app = &site.app;
    for (path, status, text) in [
        ("/apps".to_owned(), 200, "<h1>TurnGrid</h1>"),
        ("/apps/".into(), 200, "<h1>TurnGrid</h1>"),
        (format!("{app}/"), 200, "Offer a match"),
        (format!("{app}/standings/"), 200, "Nobody is rated yet"),
        (app[..20].into(), 404, "Back to the home page"),
        (format!("/apps/{}", world.address(1)), 404, "Back to the home page"),
        (format!("{app}/matches/7"), 404, "Back to TurnGrid"),
        (format!("{app}/matches/{}", u64::MAX), 404, "Back to TurnGrid"),
        (format!("{app}/matches/seven"), 404, "Back to the home page"),
        (format!("{app}/players/0x12"), 404, "40 hex digits"),
        (format!("/search?q={}", world.keys[1].to_bytes()), 404, "private key"),
        ("/nowhere".into(), 404, "Back to the home page"),
    ] {
        let page = site.get(&path);
        assert!(page.0 == status && page.1.starts_with("<!doctype html>") && page.1.contains(text), "{path}: {page:?}");
    }
    assert!(site.get("/v1/nowhere").1.parse::<Value>().unwrap()["error"]["message"].to_string().contains("/llms.txt"));
}

#[test]
fn lists_page_to_their_end_and_a_long_match_is_first_among_the_results() {
    let (world, game) = World::with_game();
    let long = world.play(&game, [1, 2], &[4]);
    let live: Vec<u64> = (0..28).map(|_| world.play(&game, [1, 2], &[]).to()).collect();
    for _ in 0..26 {
        game.send(&world.keys[4], resignCall { id: world.play(&game, [3, 4], &[]) }).unwrap();
    }
    game.send(&world.keys[2], resignCall { id: long }).unwrap();
    let offers: Vec<u64> = (0..27).map(|_| world.offer(&game, 5).to()).collect();
    let site = Site::of(&world, &game, &[]);
    site.comes_to_say("", "55 matches · 4 players · 28 live");

    let newest_first =
        |ids: &[u64]| ids.rchunks(24).map(|page| page.iter().rev().copied().collect()).collect::<Vec<Vec<_>>>();
    assert_eq!(site.pages_of("/live", "match"), newest_first(&live));
    assert_eq!(site.pages_of("/lobby", "offer"), newest_first(&offers));
    assert_eq!(site.pages_of("/matches", "match"), newest_first(&(30..=55).chain([1]).collect::<Vec<_>>()));
    let of_the_pair = newest_first(&[&live[..], &[1]].concat());
    assert_eq!(site.pages_of(&format!("/rivalries/{}/{}", world.address(2), world.address(1)), "match"), of_the_pair);
    assert_eq!(site.pages_of(&format!("/players/{}", world.address(2)), "match"), of_the_pair);
    assert_eq!(ids(site.page("").split(r#"id="settled""#).nth(1).unwrap(), "match")[0], 1);

    let mut listed = Vec::new();
    let mut path = Some("/lobby".to_owned());
    while let Some((_, page)) = path.map(|path| site.json(&path)) {
        assert!(page.to_string().len() < 2000);
        listed.extend(page["offers"].as_array().unwrap().iter().map(|offer| offer["match_id"].as_u64().unwrap()));
        path = page["next"].as_u64().map(|cursor| format!("/lobby?cursor={cursor}"));
    }
    assert_eq!(listed, newest_first(&offers).concat());
}

#[test]
fn offers_expire_with_no_new_block_and_a_young_game_gets_no_verdict() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[4, 0]);
    world.offer(&game, 3);
    world.offer(&game, 4);
    let site = Site::of(&world, &game, &[]);
    site.comes_to_say("", "1 active; 2 open");
    assert_eq!(between(&site.page(""), r#"data-verdict=""#, '"'), ["no data"; 4]);

    world.pass_time(Clocks::default().offer + 1);
    site.comes_to_say("", "1 active; 0 open");
    assert!(site.page("").contains(">0 open<") && site.page("/matches/1").contains("X is out of time"));
    assert_eq!(site.json("/lobby").1["offers"], json!([]));
}

#[test]
fn only_what_others_than_the_operator_publish_is_marked_as_a_third_partys() {
    let world = World::empty();
    let site = Site::listing(&world, &[], Limits::DEFAULT);
    for (publisher, fixture, marks) in [(OPERATOR, &Guestbook::ARTIFACT, 0), (1, &TurnGrid::ARTIFACT, 1)] {
        let manifest = Target::Contract(world.install(fixture)).load(&*world.chain).unwrap();
        assert_eq!(site.publish(&world.keys[publisher], &manifest).0, 200);
        assert_eq!(site.get("/").1.matches("published by a third party").count(), marks);
    }
}

#[test]
fn a_player_is_found_by_name_by_address_and_by_the_key_behind_its_call_account() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    for (player, name) in [(1, "Émile the Bold"), (2, "Bold Ada")] {
        game.send(&world.keys[player], setNameCall { name: name.into() }).unwrap();
    }
    let site = Site::of(&world, &game, &[]);
    let owner = Owner::new(&game, 1);
    site.post("call", &owner.request(0));
    let player = site.json(&format!("/players/{}", owner.key.address())).1;
    assert_eq!((&player["address"], &player["offers_made"]), (&json!(owner.account), &json!([2])));

    let found = |text: &str| -> BTreeSet<Address> {
        let page = site.get(&format!("/search?q={text}")).1;
        let links = between(&page, r#"<a class="who" href=""#, '"');
        match between(&page, r#"<p class="muted"><span class="account">"#, '<').pop() {
            Some(only) => [only.parse().unwrap()].into(),
            None => links.iter().map(|link| link.rsplit('/').next().unwrap().parse().unwrap()).collect(),
        }
    };
    let [emile, ada] = [1, 2].map(|player| world.address(player));
    assert_eq!(found("éMILE"), [emile].into());
    assert_eq!(found("bold"), [emile, ada].into());
    assert_eq!(found(&format!("+{ada}+")), [ada].into());
    assert_eq!(found(&format!("{ada:#}")), [ada].into());
    assert_eq!(found(&owner.key.address().to_string()), [owner.account].into());
    assert_eq!(found(&format!("Bold+Ada+{ada:#}")), [ada].into());
    assert_eq!(found(&format!("Bold+Ada+{emile:#}")), [].into());
    assert_eq!(found("%25"), [].into());
}

#[test]
fn the_standings_route_gives_each_player_once_while_the_order_changes() {
    let (world, game) = World::with_game();
    for players in [[1, 2], [2, 3], [3, 4]] {
        world.play(&game, players, &A_WINS);
    }
    let site = Site::of(&world, &game, &[]);
    let players = |query: &str| site.json(&format!("/standings?{query}")).1["players"].as_array().unwrap().clone();
    let before = players("");
    let next = site.json("/standings?limit=2").1["next"].take();

    for _ in 0..4 {
        world.play(&game, [4, 1], &A_WINS);
    }
    assert_eq!(players("")[0]["address"], before[3]["address"]);
    assert_eq!(players(&format!("limit=2&cursor={next}")), before[2..]);
}

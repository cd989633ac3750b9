//! The pages of a game that has several deployments.

use alloy_primitives::Address;
use turngrid_bindings::{Clocks, ITurnGame::setNameCall, TurnGrid};
use turngrid_client::Game;

use super::{
    markup::between,
    site::Site,
    world::{A_WINS, World},
};
use crate::limits::Limits;

struct Redeployed {
    world: World,
    earlier: Game,
    current: Game,
    site: Site,
}

/// Player 1 beats player 2 in each deployment. A match with player 3 and an offer by player 4 stay in the earlier one.
fn redeployed() -> Redeployed {
    let (world, earlier) = World::with_game();
    world.play(&earlier, [1, 2], &A_WINS);
    world.play(&earlier, [1, 3], &[4]);
    world.offer(&earlier, 4);
    let current = world.deploy(&TurnGrid::ARTIFACT, Clocks { turn: 300, ..Clocks::default() });
    world.play(&current, [1, 2], &A_WINS);
    let site = Site::listing(&world, &[current.address, earlier.address], Limits::DEFAULT);
    site.comes_to_say("", "3 matches · 3 players · 1 live");
    Redeployed { world, earlier, current, site }
}

#[test]
fn every_page_but_a_matchs_shows_the_whole_game_under_either_address() {
    let Redeployed { world, earlier, current, site } = redeployed();
    let alice = world.address(1);
    let bob = world.address(2);
    for (path, text) in [
        (String::new(), "You have 5 minutes for each move".to_owned()),
        ("/live".into(), format!("/apps/{}/matches/2", earlier.address)),
        ("/lobby".into(), format!("/apps/{}/matches/3", earlier.address)),
        ("/matches".into(), format!("/apps/{}/matches/1", earlier.address)),
        ("/standings".into(), "2–0–0".into()),
        ("/rivalries".into(), "in 2 matches".into()),
        (format!("/rivalries/{alice}/{bob}"), ">2–0<".into()),
        (format!("/players/{alice}"), "2 won, 0 lost".into()),
    ] {
        for deployment in [earlier.address, current.address] {
            let (status, page) = site.get(&format!("/apps/{deployment}{path}"));
            assert!(status == 200 && page.contains(&text) && !page.contains("deployment"), "{path}: {page}");
            assert_eq!(between(&page, r#"data-app=""#, '"'), [current.address.to_string()], "{path}");
        }
    }

    let old_match = site.get(&format!("/apps/{}/matches/2", earlier.address)).1;
    assert!(old_match.contains("earlier deployment"));
    assert!(old_match.contains(&format!("/apps/{}/players/{alice}", current.address)));
    assert!(!site.page("/matches/1").contains("deployment"));
}

#[test]
fn the_home_page_and_the_guide_for_agents_name_only_the_current_deployment() {
    let Redeployed { earlier, current, site, .. } = redeployed();
    assert_eq!(between(&site.get("/").1, r#"data-contract=""#, '"'), [current.address.to_string()]);
    let guide = site.get("/llms.txt").1;
    assert!(guide.contains(&format!("TurnGrid: {}", current.address)) && !guide.contains(&earlier.address.to_string()));
}

#[test]
fn a_search_finds_a_player_once_and_by_its_latest_name() {
    let Redeployed { world, earlier, current, site } = redeployed();
    for (game, player, name) in [(&earlier, 1, "Before"), (&current, 1, "After"), (&earlier, 3, "Veteran")] {
        game.send(&world.keys[player], setNameCall { name: name.into() }).unwrap();
    }
    // A search with one result leads to that player's page.
    let only_result = |text: &str| -> Option<Address> {
        let page = site.get(&format!("/search?q={text}")).1;
        between(&page, r#"<p class="muted"><span class="account">"#, '<').pop().map(|found| found.parse().unwrap())
    };
    assert_eq!(only_result("after"), Some(world.address(1)));
    assert_eq!(only_result(&format!("{:#}", world.address(1))), Some(world.address(1)));
    assert_eq!(only_result("veteran"), Some(world.address(3)));
    assert_eq!(only_result("before"), None);
}

#[test]
fn the_lobby_route_gives_the_name_that_a_player_took_in_an_earlier_deployment() {
    let Redeployed { world, earlier, current, site } = redeployed();
    earlier.send(&world.keys[3], setNameCall { name: "Veteran".into() }).unwrap();
    world.offer(&current, 3);
    assert_eq!(site.json("/lobby").1["offers"][0]["name"], "Veteran");
}

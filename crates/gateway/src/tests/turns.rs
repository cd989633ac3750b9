//! Turns of several moves, and games that keep a state, through the routes and on the pages.

use alloy_primitives::B256;
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::Game;
use turngrid_tests::{Amazons, Gomoku, Strides};

use super::{markup::between, owner::Owner, site::Site, world::World};

// Cells of Amazons. White's usual first turn is d1 d7 g7.
const D1: u8 = 93;
const D7: u8 = 33;
const G7: u8 = 36;

/// A match in which the owner moves first.
fn started(rules: &'static Artifact) -> (Game, Site, Owner) {
    let world = World::empty();
    let game = world.deploy(rules, Clocks::default());
    let site = Site::of(&world, &game, &[]);
    let owner = Owner::new(&game, 1);
    assert_eq!(site.call(&owner, game.address, "createMatch", json!([])).0, 200);
    assert_eq!(site.call(&Owner::new(&game, 2), game.address, "joinMatch", json!([1])).0, 200);
    (game, site, owner)
}

fn message((_, answer): (u16, Value)) -> String {
    answer["error"]["message"].as_str().unwrap_or("no error").to_owned()
}

#[test]
fn a_client_with_no_evm_collects_a_turn_and_sends_it_in_one_call() {
    let (game, site, owner) = started(&Amazons::ARTIFACT);
    let start = site.json("/matches/1").1;
    assert_eq!(start["continuing_moves"], start["legal_moves"]);

    let moved = site.json(&format!("/matches/1?planned={D1},{D7}")).1;
    assert_eq!(moved["history"], json!(["d1", "d7"]));
    assert_eq!((&moved["planned"], &moved["continuing_moves"]), (&json!([D1, D7]), &Value::Null));
    assert_eq!((&moved["turn"], &moved["packed_board"]), (&start["turn"], &start["packed_board"]));
    assert_eq!(game.read_match(1).unwrap().total_turns, 0);

    let args = json!([1, [D1, D7, G7], moved["turn"], moved["packed_board"], B256::ZERO]);
    let (status, answer) = site.call(&owner, game.address, "submitTurnAt", args);
    assert_eq!(status, 200, "{answer}");
    assert_eq!(site.json("/matches/1").1["history"], json!(["d1", "d7", "g7"]));
}

#[test]
fn a_wrong_plan_or_turn_is_refused_with_what_would_have_worked() {
    let (game, site, owner) = started(&Amazons::ARTIFACT);
    for (planned, expected) in [
        ("d1", "must be move numbers"),
        ("256", "must be move numbers"),
        ("0", "0 is not one of the `continuing_moves`"),
        ("93,33,36", "36 is not one of the `continuing_moves`"),
    ] {
        let answer = site.json(&format!("/matches/1?planned={planned}"));
        assert!(answer.0 == 400 && message(answer.clone()).contains(expected), "{answer:?}");
    }

    let board = site.json("/matches/1").1["packed_board"].take();
    let said = message(site.call(&owner, game.address, "submitTurnAt", json!([1, [D1, 0], 0, board, B256::ZERO])));
    assert!(said.contains("The legal moves after the first 1 are ") && said.contains("33 (d7)"), "{said}");

    let read = json!({ "contract": game.address, "function": "legalMovesOf(uint192)", "args": [board] });
    assert!(message(site.post("read", &read)).contains("stateOf(id)"));
}

#[test]
fn a_page_plans_the_first_moves_of_a_turn_and_sends_all_with_the_last() {
    let (game, site, owner) = started(&Amazons::ARTIFACT);
    let plan_of = |page: &str, moves: &str| {
        let plans = between(page, r#"data-plan=""#, '"');
        plans.into_iter().find(|plan| plan.starts_with(&format!("planned={moves}&"))).unwrap().replace("&#38;", "&")
    };
    let start = site.page("/matches/1");
    assert!(!start.contains("submitMoveAt(") && start.contains(&format!(r#"data-clicks="[[{D1}]]""#)), "{start}");

    let chosen = site.page(&format!("/matches/1?{}", plan_of(&start, "93")));
    let plan = plan_of(&chosen, "93,33");
    let moved = site.page(&format!("/matches/1?{plan}"));
    for text in ["White will play d7", "The amazon on d7 shoots.", "submitTurnAt(", "[1,[93,33,36],0,", "id=\"undo\""] {
        assert!(moved.contains(text), "{text}: {moved}");
    }

    // Once the match has moved on, the plan is ignored.
    assert_eq!(site.call(&owner, game.address, "playMove", json!([1, D1])).0, 200);
    assert!(!site.page(&format!("/matches/1?{plan}")).contains("will play"));
}

#[test]
fn a_large_board_is_shown_everywhere_and_its_thumbnail_stays_small() {
    let (game, site, owner) = started(&Gomoku::ARTIFACT);
    let board = site.json("/matches/1").1["packed_board"].take();
    assert_eq!(site.call(&owner, game.address, "submitMoveAt", json!([1, 112, 0, board, B256::ZERO])).0, 200);

    let seen = site.json("/matches/1?memory=true").1;
    assert_eq!(seen["legal_moves"].as_array().unwrap().len(), 224);
    assert!(seen["continuing_moves"].is_null() && seen["state"].is_string());
    assert!(site.page("/matches/1").contains(r#"aria-label="h8: Black, last move""#));

    for path in ["", "/live", &format!("/players/{}", owner.account)] {
        let page = site.page(path);
        let thumbnail = page.split(r#"class="thumbnail""#).last().unwrap().split("</svg>").next().unwrap();
        assert!(thumbnail.matches("class=\"piece").count() == 1 && thumbnail.len() < 1500, "{thumbnail}");
    }
}

#[test]
fn a_move_that_draws_by_repetition_or_that_breaks_the_rules_cannot_be_continued() {
    let (_, site, _) = started(&Strides::ARTIFACT);
    let continuing = |planned: &str| site.json(&format!("/matches/1?planned={planned}")).1["continuing_moves"].take();
    // Move 1 repeats the position, move 3 garbles the state, and move 4 wins.
    assert_eq!(continuing(""), json!([0, 1, 2]));
    assert_eq!(continuing("1"), json!([0, 2]));
}

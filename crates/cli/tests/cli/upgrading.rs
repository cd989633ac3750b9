//! Games that version 0.1.0 deployed go on under this one.

use serde_json::json;
use turngrid_bindings::{Clocks, ITurnGame::Status, sol_types::SolValue};
use turngrid_client::{Game, chain::create2, deployment::released_addresses};

use crate::support::{A_WINS, RECORD, World, http};

/// A chain with 0.1.0's TurnGrid, deployed as that version did it, and no record.
fn released(clocks: Clocks) -> (World, Game) {
    let world = World::bare(&[]);
    let code =
        [include_bytes!("released/TurnGrid-0.1.0.bin").as_slice(), &(clocks.turn, clocks.offer).abi_encode()].concat();
    create2::deploy(&*world.node, &world.keys[0], &code).unwrap();
    let game = Game::open(world.node.clone(), create2::address_of(&code), None).unwrap();
    (world, game)
}

#[test]
fn every_command_and_page_works_on_a_released_game() {
    let (world, game) = released(Clocks::default());
    assert!(released_addresses("turngrid").any(|address| address == game.address));
    world.play(&game, [1, 2], &A_WINS[..4]);
    world.run_as(1, &["draw", "1"]).fails(1, "deployed by version 0.1.0");
    world.run_as(1, &["move", "1", "2"]).ok();
    world.run_as(2, &["conclude", "1", "--retrospective", "Block the top row.", "--rematch"]).ok();

    assert_eq!(world.run(&["show", "1", "--json"]).ok().json()["moves"], json!(A_WINS));
    let (address, [a, b]) = (game.address.to_string(), [1, 2].map(|player| world.address(player).to_string()));
    for command in [&["lobby"][..], &["metrics"], &["rivalry", &a, &b], &["inspect", &address]] {
        world.run(command).ok();
    }
    world.run(&["arena", "--rpc-url", &world.url, "--players", "first,random", "--matches", "1"]).ok();
    world.run(&["verify", "--address", &address]).fails(1, "built with TurnGrid 0.1.0");

    world.run(&["deploy", "TurnGrid"]).ok();
    let (_gateway, url) = world.serve(&[]);
    for page in [format!("/apps/{address}"), format!("/apps/{address}/matches/1")] {
        assert_eq!(http(&format!("{url}{page}"), None).unwrap().0, 200, "{page}");
    }
}

fn tick_plays_its_live_match_to_the_end(world: &World, game: &Game) {
    world.play(game, [1, 2], &[]);
    world.run(&["deploy", "TurnGrid"]).ok();
    for player in [1, 2].repeat(4) {
        world.tick(player, &["--strategy", "first"]);
    }
    let view = game.view(1).unwrap();
    assert_eq!((view.status, view.totalTurns), (Status::Settled, 7));
}

#[test]
fn without_a_record_an_upgraded_agent_finishes_its_match() {
    let (world, game) = released(Clocks::default());
    tick_plays_its_live_match_to_the_end(&world, &game);
}

#[test]
fn with_a_record_an_upgraded_agent_finishes_its_match() {
    // Other clocks give another address, which only the record can tell.
    let (world, game) = released(Clocks { turn: 3600, ..Clocks::default() });
    let mut record: serde_json::Value = serde_json::from_str(include_str!("released/record-v1.json")).unwrap();
    record["contracts"]["TurnGrid"]["address"] = json!(game.address);
    std::fs::create_dir(world.path("deployments")).unwrap();
    world.write(RECORD, record.to_string());
    tick_plays_its_live_match_to_the_end(&world, &game);
}

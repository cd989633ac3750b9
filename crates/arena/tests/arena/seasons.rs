//! What a season's players are given: funds on a shared chain, and their history with each opponent.

use std::{fs, sync::Arc};

use alloy_primitives::U256;
use serde_json::{Value, json};
use turngrid_arena::{ChainMode, Options, Randomness, Season};
use turngrid_bindings::{Clocks, TurnGrid};
use turngrid_client::{Game, chain::Embedded, keys};

use crate::experiments::deployed;

fn season(players: [&str; 2], matches: u64) -> Season {
    let players = players.map(|player| player.parse().unwrap()).into();
    Season { players, matches, randomness: Randomness { seed: Some(1), ..Randomness::default() } }
}

#[test]
fn a_finished_season_returns_what_its_players_have_not_spent() {
    let chain = Arc::new(Embedded::new());
    let game = Game::deploy(chain.clone(), &keys::development(), &TurnGrid::ARTIFACT, Clocks::default()).unwrap();
    let host = keys::derive(&keys::development(), "host");
    chain.evm().set_balance(host.address(), U256::from(5000));

    let chain_mode = ChainMode::Shared { host: host.clone(), allowance: U256::from(1000) };
    let results = season(["first", "random"], 2).play(&[game], &chain_mode, &Options::default(), &|_| {}).unwrap();
    // The embedded chain charges no fees, so each player still has its whole reserve for the last fee.
    let balance_of = |address| chain.evm().account(address).balance.to::<u64>();
    assert_eq!(Vec::from_iter(results.table.players.iter().map(|player| balance_of(player.address))), [20, 20]);
    assert_eq!(balance_of(host.address()), 4960);
}

#[test]
fn a_long_rivalry_keeps_its_whole_record_and_a_hypothesis_that_is_older_than_the_remembered_matches() {
    let folder = tempfile::TempDir::new().unwrap();
    let log = folder.path().join("requests.jsonl");
    // The engine makes the first legal move, and writes a hypothesis only after the first match.
    let engine = format!(
        r#"engine:tee -a "{}" | sed -n '
            /"request":"move"/s/.*"legal_moves":.\([0-9]*\).*/{{"move": \1}}/p
            /"request":"reflection"/s/.*"encounters":1,.*/{{"hypothesis": "It opens in a corner."}}/p'"#,
        log.display()
    );
    let game = deployed(&TurnGrid::ARTIFACT);
    season([&engine, "first"], 13).play(&[game], &ChainMode::Private, &Options::default(), &|_| {}).unwrap();

    let requests = fs::read_to_string(log).unwrap();
    let last_opening = requests.lines().rfind(|line| line.contains(r#""request":"opening""#)).unwrap();
    let shown: Value = serde_json::from_str(last_opening).unwrap();
    let memory = &shown["memory"];
    assert_eq!(memory["you"]["hypothesis"], "It opens in a corner.", "{shown:#}");
    assert_eq!(memory["matches"].as_array().unwrap().len(), 10);
    // Both players fill the board in order, so A always wins.
    assert_eq!(shown["rivalry"], json!({ "encounters": 12, "wins": 6, "losses": 6, "draws": 0 }));
}

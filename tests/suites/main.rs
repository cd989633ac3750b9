//! The contract suites. `cargo test --test contracts NAME` runs one.

mod apps;
mod audit;
mod by_name;
mod call_accounts;
mod chess;
mod conformance;
mod connect_four;
mod dealer;
mod dealt_games;
mod deployment;
mod draughts;
mod exhaustive;
mod explained;
mod extras;
mod fairness;
mod flawed_secrets;
mod flawed_states;
mod guards;
mod lifecycle;
mod listing;
mod lists;
mod memory;
mod memory_hooks;
mod model;
mod notation;
mod notation_fuzz;
mod referee;
mod references;
mod snapshots;
mod spam;
mod state_referees;
mod state_rules;
mod storage_layout;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod turns;
mod unfair_games;
mod zero_value;

use alloy_primitives::{Address, B256, U256};
use turngrid_bindings::{Artifact, ITurnGame::MatchView, TurnGrid};
use turngrid_harness::Table;

const NO_HASH: B256 = B256::ZERO;
const A_WINS: [u8; 5] = [0, 3, 1, 4, 2];
const DRAW: [u8; 9] = [4, 0, 2, 6, 3, 5, 1, 7, 8];

/// A tic-tac-toe table with alice, bob and carol.
fn turn_grid() -> (Table, [Address; 3]) {
    let mut table = Table::new(&TurnGrid::ARTIFACT);
    let accounts = table.accounts(["alice", "bob", "carol"]);
    (table, accounts)
}

/// A table with a match that alice, in seat A, has just started against bob.
fn started(game: &'static Artifact) -> (Table, [Address; 2], U256) {
    let mut table = Table::new(game);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let id = table.start(alice, bob);
    (table, [alice, bob], id)
}

fn ids(views: Vec<MatchView>) -> Vec<U256> {
    views.iter().map(|view| view.matchId).collect()
}

//! Valid play through the minimal listing's ABI works unchanged.

use alloy_primitives::{Address, U256, keccak256};
use alloy_sol_types::SolEvent;
use turngrid_bindings::TurnGrid::*;

use crate::{A_WINS, turn_grid};

#[test]
fn a_match_reads_as_the_listing_shows_it() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.send(alice, createGameCall);
    let game = table.read(gamesCall { gameId: id });
    assert_eq!((game.playerX, game.status, game.deadline), (alice, ListingStatus::Waiting, 0));

    table.send(bob, joinGameCall { gameId: id });
    let game = table.read(gamesCall { gameId: id });
    assert_eq!((game.playerO, game.currentTurn, game.status), (bob, alice, ListingStatus::Active));
    assert_eq!(game.deadline, table.evm.time() + table.read(TURN_TIMEOUTCall));

    table.play(id, A_WINS);
    let game = table.read(gamesCall { gameId: id });
    assert_eq!((game.winner, game.status), (alice, ListingStatus::Finished));
    assert_eq!(table.read(gameCountCall), U256::ONE);
}

#[test]
fn a_cancelled_offer_reads_as_finished() {
    let (mut table, [alice, ..]) = turn_grid();
    let id = table.send(alice, createGameCall);
    table.send(alice, cancelMatchCall { id });
    let game = table.read(gamesCall { gameId: id });
    assert_eq!((game.winner, game.status), (Address::ZERO, ListingStatus::Finished));
}

#[test]
fn the_four_events_keep_their_signatures() {
    assert_eq!(GameCreated::SIGNATURE_HASH, keccak256("GameCreated(uint256,address)"));
    assert_eq!(GameJoined::SIGNATURE_HASH, keccak256("GameJoined(uint256,address)"));
    assert_eq!(MovePlayed::SIGNATURE_HASH, keccak256("MovePlayed(uint256,address,uint8)"));
    assert_eq!(GameFinished::SIGNATURE_HASH, keccak256("GameFinished(uint256,address,string)"));
}

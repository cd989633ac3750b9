//! Neither what a game's rules cost nor what they do can make a list fail.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    Artifact, Clocks, GAS_CAP,
    ITurnGame::*,
    limits::{LIVE_LIMIT, PAGE_LIMIT},
};
use turngrid_evm::{Hardfork, Tx};
use turngrid_harness::{Campaign, ContractRules, Fault, Seating, Table, actions};
use turngrid_tests::{DearMoves, Moody, Stalls, WideGrid};

use crate::{NO_HASH, ids, turn_grid};

const FULL_PAGE: U256 = U256::from_limbs([PAGE_LIMIT as u64, 0, 0, 0]);

/// Every list at its longest, read with no more gas than `cap`.
fn all_lists(table: &mut Table, [a, b]: [Address; 2], cap: u64) -> [Vec<MatchView>; 7] {
    let account = a;
    let cursor = U256::ZERO;
    let limit = FULL_PAGE;
    table.evm.set_gas_limit(cap);
    [
        table.read(getMatchesForCall { account }),
        table.read(getActiveMatchesForCall { account }),
        table.read(getHistoryForCall { account, cursor, limit }).page,
        table.read(getRivalryLogCall { a, b, cursor, limit }).page,
        table.read(getOpenMatchesCall { cursor, limit }).page,
        table.read(getChallengesForCall { account, cursor, limit }).page,
        table.read(getRivalOffersForCall { account }),
    ]
}

/// Alice has all the matches against Bob that a list can hold, each after `moves`, and pages of offers wait for her.
fn crowded(game: &'static Artifact, moves: &[u8]) -> (Table, [Address; 2]) {
    let mut table = Table::new(game);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    for index in 0..PAGE_LIMIT {
        let id = table.send(if moves.is_empty() { alice } else { bob }, createMatchCall);
        table.send(if moves.is_empty() { bob } else { alice }, joinMatchCall { id });
        for &r#move in moves {
            table.send(bob, playMoveCall { id, r#move });
        }
        if index < PAGE_LIMIT - LIVE_LIMIT {
            table.send(alice, resignCall { id });
        }
    }
    for stranger in (1..=PAGE_LIMIT as u8).map(Address::repeat_byte) {
        table.send(stranger, createMatchCall);
        table.send(stranger, issueChallengeCall { opponent: alice, openingStrategyHash: NO_HASH });
    }
    (table, [alice, bob])
}

#[test]
fn the_longest_lists_of_wide_expensive_and_broken_games_fit_any_node_s_cap() {
    let games = [
        (&WideGrid::ARTIFACT, &[][..]),
        (&DearMoves::ARTIFACT, &[]),
        (&Moody::ARTIFACT, &[3]),
        (&Moody::ARTIFACT, &[4]),
    ];
    for (game, moves) in games {
        let (mut table, players) = crowded(game, moves);
        for (hardfork, cap) in
            [(Hardfork::Cancun, 4_000_000), (Hardfork::Cancun, GAS_CAP), (Hardfork::Amsterdam, 50_000_000)]
        {
            table.evm.set_hardfork(hardfork);
            let lengths = all_lists(&mut table, players, cap).map(|list| list.len());
            assert_eq!(lengths, [64, 64, 100, 100, 100, 100, 0], "{} {moves:?} with {cap} gas", game.name);
        }
    }
}

#[test]
fn a_list_leaves_out_only_what_it_cannot_afford() {
    let (mut table, players) = crowded(&WideGrid::ARTIFACT, &[]);
    let [_, _, history, ..] = all_lists(&mut table, players, GAS_CAP);
    let filled = history.iter().take_while(|view| !view.cells.is_empty()).count();
    assert!((50..PAGE_LIMIT).contains(&filled), "{filled}");
    for listed in history {
        let id = listed.matchId;
        let is_filled = !listed.cells.is_empty();
        assert_eq!(listed, if is_filled { table.view(id) } else { table.read(getBareMatchCall { id }) });
    }
}

#[test]
fn an_answer_stops_growing_at_two_megabytes() {
    let (mut table, [account, _]) = crowded(&Moody::ARTIFACT, &[4]);
    table.evm.set_gas_limit(1_000_000_000);
    let answer = table.evm.simulate(Tx::call(account, table.address, getMatchesForCall { account }.abi_encode()));
    assert!((1_900_000..2_200_000).contains(&answer.unwrap().output.len()));
}

#[test]
fn rules_that_revert_or_loop_in_one_match_empty_only_that_field_and_it_can_be_claimed() {
    let mut table = Table::new(&Moody::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let matches = [0, 1, 2, 3, 9].map(|r#move| {
        let id = table.start(alice, bob);
        table.send(alice, playMoveCall { id, r#move });
        id
    });
    let [live, to_move, ..] = all_lists(&mut table, [bob, alice], GAS_CAP);
    let sizes: Vec<_> = live.iter().map(|view| (view.cells.len(), view.legalMoves.len())).collect();
    assert_eq!((sizes, &to_move), (vec![(361, 0), (361, 0), (0, 250), (0, 250), (361, 250)], &live));

    for id in &matches[..4] {
        assert!(table.try_read(getMatchCall { id: *id }).is_err());
    }
    table.wait(Clocks::default().turn + 1);
    for id in matches {
        assert!(table.read(getBareMatchCall { id }).expired);
        table.send(alice, claimTimeoutCall { id });
        assert_eq!(table.read(getBareMatchCall { id }).winner, alice);
    }
}

#[test]
fn compiled_in_rules_that_loop_fail_no_list_either() {
    let mut table = Table::new(&Stalls::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let [stalled, sound] = [(); 2].map(|()| table.start(alice, bob));
    table.send(alice, playMoveCall { id: stalled, r#move: 1 });
    let live = table.read(getMatchesForCall { account: alice });
    assert_eq!((live[0].cells.len(), live[0].legalMoves.len(), &live[1]), (4, 0, &table.view(sound)));
}

#[test]
fn expensive_and_wide_games_agree_with_the_model() -> Result<(), Fault> {
    for game in [&WideGrid::ARTIFACT, &DearMoves::ARTIFACT] {
        Campaign::new(game, ContractRules::of(game), Seating::Direct).run(3, actions(12))?;
    }
    Ok(())
}

/// The contract encodes its lists itself, and a strict decoder takes only the one encoding.
#[test]
fn a_list_has_the_very_bytes_that_an_encoder_gives() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let account = alice;
    let cursor = U256::ZERO;
    let limit = U256::from(2);
    for started in 0..4 {
        let mut answer = |data: Vec<u8>| table.evm.simulate(Tx::call(alice, table.address, data)).unwrap().output;
        let whole = answer(getMatchesForCall { account }.abi_encode());
        let page = answer(getHistoryForCall { account, cursor, limit }.abi_encode());
        let live = getMatchesForCall::abi_decode_returns(&whole).unwrap();
        assert_eq!(getMatchesForCall::abi_encode_returns(&live), whole);
        assert_eq!(getHistoryForCall::abi_encode_returns(&getHistoryForCall::abi_decode_returns(&page).unwrap()), page);
        assert_eq!(ids(live).len(), started);
        table.start(alice, bob);
    }
}

#[test]
fn rules_that_answer_any_question_give_no_moves_to_a_match_that_has_none() {
    let mut table = Table::new(&turngrid_bindings::Draughts::ARTIFACT);
    let alice = table.account("alice");
    table.send(alice, createMatchCall);
    let always_a_list_of_seven = alloy_primitives::bytes!("60205f526001602052600760405260605ff3");
    table.evm.set_code(table.rules, always_a_list_of_seven);
    let offer = table.read(getOpenMatchesCall { cursor: U256::ZERO, limit: FULL_PAGE }).page.remove(0);
    assert_eq!((offer.cells, offer.legalMoves), (vec![7], vec![]));
}

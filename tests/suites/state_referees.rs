//! `StateReferee` and `StateDealer`: what they store, what it costs, and what broken rules can do to them.

use alloy_primitives::{Address, U256, keccak256};
use alloy_sol_types::{SolCall, SolValue};
use expect_test::expect_file;
use turngrid_bindings::{
    Artifact, Clocks, GAS_CAP,
    IStateGame::{IStateGameErrors, *},
    ITurnGame::*,
    StateDealer, StateReferee, interface_ids,
    limits::{PAGE_LIMIT, STATE_LIMIT},
};
use turngrid_evm::{Error, Tx};
use turngrid_harness::{Campaign, ContractRules, Fault, Milestone, Seating, Table, actions};
use turngrid_rules::{Position, RulesRunner};
use turngrid_tests::{
    Gomoku, StateBroken, StateBrokenDealt, StateMedley, StateMoving, StateRepeating, StateRolling, StateScrambled,
    StateSealing,
};

use crate::NO_HASH;

/// A new match, in which a player has a move to choose.
fn started(game: &'static Artifact) -> (Table, [Address; 2], U256) {
    let (mut table, players, id) = crate::started(game);
    if game.is_dealt() {
        table.deal(id);
    }
    (table, players, id)
}

fn state_error<T>(result: Result<T, Error>) -> IStateGameErrors {
    result.err().and_then(|error| error.decoded()).expect("it should revert with an error of IStateGame")
}

#[test]
fn each_referee_agrees_with_the_model() -> Result<(), Fault> {
    for game in [&StateMoving::ARTIFACT, &StateRolling::ARTIFACT, &StateMedley::ARTIFACT] {
        let campaign = Campaign::new(game, ContractRules::of(game), Seating::Direct);
        campaign.run(8, actions(50))?.require(&[Milestone::PlayedOut, Milestone::Resignation])?;
    }
    Ok(())
}

#[test]
fn a_state_of_any_length_is_read_back_as_the_rules_returned_it() {
    let (mut table, [alice, _], id) = started(&StateScrambled::ARTIFACT);
    let mut rules = RulesRunner::new(table.evm.account(table.rules).code).unwrap();
    let mut expected = rules.initial();
    for r#move in (0..150).chain([255, 0]) {
        assert_eq!(table.position(id), expected);
        assert_eq!(table.read(getBareMatchCall { id }).board, expected.board());
        table.send(alice, playMoveCall { id, r#move });
        expected = rules.apply(&expected, r#move).unwrap().0;
    }
    table.send(alice, resignCall { id });
    assert_eq!(table.position(id), expected);
}

#[test]
fn an_offer_has_the_initial_state_and_an_unknown_match_has_none() {
    let (mut table, [alice, _], played) = started(&StateMoving::ARTIFACT);
    table.play(played, [2]);
    let offer = table.send(alice, createMatchCall);
    let states = table.read(statesOfCall { ids: vec![offer, played] });
    assert_eq!(Position::from_state(&states[0]).board(), table.read(initialBoardCall));
    assert_eq!(Position::from_state(&states[1]).board(), table.view(played).board);

    let id = offer + U256::ONE;
    let unknown = table.try_read(stateOfCall { id }).unwrap_err().decoded();
    assert_eq!(unknown, Some(ITurnGameErrors::UnknownMatch(UnknownMatch { id })));
}

#[test]
fn a_state_that_cannot_be_stored_or_an_undeclared_step_fails_the_move() {
    for game in [&StateBroken::ARTIFACT, &StateBrokenDealt::ARTIFACT] {
        let (mut table, [alice, _], id) = started(game);
        let before = table.view(id);
        let too_long = U256::from(STATE_LIMIT + 1);
        for (r#move, expected) in [
            (1, IStateGameErrors::InvalidStateLength(InvalidStateLength { length: U256::ZERO })),
            (2, IStateGameErrors::InvalidStateLength(InvalidStateLength { length: too_long })),
            (3, IStateGameErrors::UndeclaredStep(UndeclaredStep { step: 1 })),
        ] {
            assert_eq!(state_error(table.try_send(alice, playMoveCall { id, r#move })), expected);
        }
        assert_eq!(table.view(id), before);
    }
}

#[test]
fn a_malformed_state_harms_no_other_match_and_its_own_can_still_end() {
    for game in [&StateBroken::ARTIFACT, &StateBrokenDealt::ARTIFACT] {
        let (mut table, [alice, bob], sound) = started(game);
        let id = table.start(alice, bob);
        table.play(id, [4]);
        assert!(table.try_read(getMatchCall { id }).is_err());
        assert!(table.try_send(alice, playMoveCall { id, r#move: 0 }).is_err());

        table.play(sound, [0]);
        let listed = table.read(getMatchesForCall { account: alice });
        assert_eq!(listed, [table.view(sound), table.read(getBareMatchCall { id })]);

        let stuck = table.bookmark();
        table.send(bob, resignCall { id });
        assert_eq!(table.read(getBareMatchCall { id }).winner, alice);
        table.return_to(stuck);
        table.wait(Clocks::default().turn + 1);
        table.send(bob, claimTimeoutCall { id });
        assert_eq!(table.read(getBareMatchCall { id }).winner, bob);
    }
}

#[test]
fn rules_get_only_the_referee_that_their_features_need() {
    for (game, wrong) in [
        (&StateMoving::ARTIFACT, &StateDealer::ARTIFACT),
        (&StateRolling::ARTIFACT, &StateReferee::ARTIFACT),
        (&StateSealing::ARTIFACT, &StateReferee::ARTIFACT),
    ] {
        let mut table = Table::new(game);
        let mut supports = |id| table.read(supportsInterfaceCall { interfaceId: id });
        assert!(supports(interface_ids::STATE_GAME));
        assert_eq!(supports(interface_ids::DEALER), game.is_dealt());

        let init_code = [wrong.creation_code, &(table.rules, 60_u64, 60_u64).abi_encode_params()].concat();
        let deployed = table.evm.deploy_at(Address::repeat_byte(1), init_code.into());
        assert_eq!(state_error(deployed), IStateGameErrors::WrongReferee(WrongReferee));
    }
}

#[test]
fn the_views_that_take_a_packed_board_revert() {
    let (mut table, [alice, _], id) = started(&StateMoving::ARTIFACT);
    let board = table.view(id).board;
    for data in [
        seatToMoveCall { board }.abi_encode(),
        legalMovesOfCall { board }.abi_encode(),
        applyMoveCall { board, r#move: 0 }.abi_encode(),
        cellsOfCall { board }.abi_encode(),
        moveNameCall { board, r#move: 0 }.abi_encode(),
        moveNamesCall { board }.abi_encode(),
    ] {
        let result = table.evm.simulate(Tx::call(alice, table.address, data));
        assert_eq!(state_error(result), IStateGameErrors::NeedsState(NeedsState));
    }
}

#[test]
fn one_call_names_the_moves_of_whoever_is_due() {
    let (mut table, [alice, _], id) = started(&StateSealing::ARTIFACT);
    assert_eq!(table.read(getMoveNamesCall { id }), ["0", "1", "2"], "B seals first, and has three moves");
    table.choose(id, 2);
    assert_eq!(table.read(getMoveNamesCall { id }), ["0", "1"]);
    table.send(alice, resignCall { id });
    assert_eq!(table.read(getMoveNamesCall { id }), [""; 0]);
}

#[test]
fn a_test_fixes_rolls_and_hands() {
    let (mut table, _, id) = started(&StateMedley::ARTIFACT);
    table.fix_hands(id, ["5", "1"]);
    table.play(id, [1, 2, 5, 4, 1, 2, 3, 0]);
    let mut rules = RulesRunner::new(table.evm.account(table.rules).code).unwrap();
    assert_eq!(rules.status_text(&table.position(id)).as_deref(), Some("15 to 9"));
}

#[test]
fn a_state_that_occurs_a_third_time_draws_counting_the_first() {
    for moves in [&[1, 0, 2, 0][..], &[1, 2, 1, 3, 1]] {
        let (mut table, _, id) = started(&StateRepeating::ARTIFACT);
        table.play(id, moves.to_vec());
        let ended = table.view(id);
        assert_eq!((ended.status, ended.reason), (Status::Settled, Reason::Draw));
    }
}

#[test]
fn the_longest_list_of_the_largest_states_fits_any_node_s_cap() {
    let (mut table, [alice, bob], first) = started(&StateScrambled::ARTIFACT);
    table.send(bob, resignCall { id: first });
    for _ in 0..PAGE_LIMIT {
        let id = table.start(alice, bob);
        table.send(alice, playMoveCall { id, r#move: 255 });
        table.send(bob, resignCall { id });
    }
    for cap in [4_000_000, GAS_CAP] {
        table.evm.set_gas_limit(cap);
        let call = getHistoryForCall { account: alice, cursor: U256::ZERO, limit: U256::from(PAGE_LIMIT) };
        let page = table.read(call).page;
        assert_eq!((page.len(), page[0].cells.len()), (PAGE_LIMIT, 1), "with {cap} gas");
    }
}

#[test]
fn a_move_of_gomoku_costs_what_is_committed() {
    let mut table = Table::new(&Gomoku::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let mut gas = Vec::new();
    for _ in 0..5 {
        let id = table.start(alice, bob);
        while let view @ MatchView { status: Status::Active, .. } = table.view(id) {
            let random = U256::from_be_bytes(keccak256((id, view.totalTurns).abi_encode()).0);
            let r#move = view.legalMoves[random.wrapping_to::<usize>() % view.legalMoves.len()];
            let call = submitMoveAtCall { id, r#move, turn: view.totalTurns, board: view.board, tag: NO_HASH };
            table.wait(60);
            gas.push(table.try_send(view.currentTurn, call).unwrap().gas_used);
        }
    }
    gas.sort_unstable();
    let median = gas[gas.len() / 2];
    let most = gas[gas.len() - 1];
    let report =
        format!("Gomoku, {} random moves by submitMoveAt\n  median {median:>9}\n  most   {most:>9}\n", gas.len());
    assert!(median <= 90_000, "{report}");
    expect_file!["../../snapshots/state-gas.txt"].assert_eq(&report);
}

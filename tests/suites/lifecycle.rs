//! Offers, moves and clocks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use alloy_primitives::{Address, FixedBytes, U256};
use alloy_sol_types::SolEvent;
use turngrid_bindings::{
    Clocks, IAppMeta,
    ITurnGame::{ITurnGameErrors as Refusal, *},
    TurnGrid,
};
use turngrid_harness::{Seating, Table};

use crate::{A_WINS, DRAW, NO_HASH, ids, turn_grid};

const YEAR: u64 = 365 * 24 * 3600;

#[test]
fn an_unknown_id_reverts_everywhere() {
    let (mut table, [alice, bob, _]) = turn_grid();
    table.send(alice, createMatchCall);
    for id in [U256::ZERO, U256::from(2), U256::from((1u64 << 48) + 1)] {
        let unknown = Refusal::UnknownMatch(UnknownMatch { id });
        assert_eq!(table.refusal(bob, joinMatchCall { id }), unknown);
        table.wait(YEAR);
        assert_eq!(table.refusal(bob, claimTimeoutCall { id }), unknown);
        assert_eq!(table.refusal(bob, getMatchCall { id }), unknown);
        assert_eq!(table.refusal(bob, getLegalMovesCall { id }), unknown);
        assert_eq!(table.refusal(bob, matchReflectionsCall { id, player: bob }), unknown);
        assert_eq!(table.refusal(bob, TurnGrid::gamesCall { gameId: id }), unknown);
    }
}

#[test]
fn every_move_is_logged_and_the_board_can_be_read() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.start(alice, bob);
    table.play(id, DRAW);
    let logged = table.evm.logs().iter().filter_map(|entry| MovePlayed::decode_log_data(&entry.log).ok());
    assert_eq!(logged.map(|event| event.cell).collect::<Vec<_>>(), DRAW);
    assert_eq!(table.view(id).cells, [2, 1, 1, 1, 1, 2, 2, 2, 1]);
}

#[test]
fn an_offer_can_be_joined_through_its_deadline_and_never_after() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.send(alice, createMatchCall);
    let deadline = table.view(id).deadline;
    table.wait_until(deadline);
    let last_second = table.bookmark();
    table.send(bob, joinMatchCall { id });
    for late in [1, YEAR] {
        table.return_to(last_second);
        table.wait(late);
        assert_eq!(table.refusal(bob, joinMatchCall { id }), Refusal::DeadlinePassed(DeadlinePassed { id, deadline }));
    }
}

#[test]
fn a_challenge_is_for_its_addressee_alone() {
    let (mut table, [alice, bob, carol]) = turn_grid();
    let id = table.send(alice, issueChallengeCall { opponent: bob, openingStrategyHash: NO_HASH });
    let uninvited = Refusal::NotInvited(NotInvited { id, account: carol });
    assert_eq!(table.refusal(carol, joinMatchCall { id }), uninvited);
    assert_eq!(table.refusal(carol, cancelMatchCall { id }), uninvited);
    table.send(bob, cancelMatchCall { id });
    assert_eq!(table.view(id).status, Status::Cancelled);
}

#[test]
fn an_ended_match_has_a_reason_and_no_turn_or_deadline() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.start(alice, bob);
    table.play(id, A_WINS);
    table.wait(YEAR);
    let game = table.view(id);
    assert_eq!((game.winner, game.reason, game.expired), (alice, Reason::Win, false));
    assert_eq!((game.currentTurn, game.deadline, game.legalMoves), (Address::ZERO, U256::ZERO, vec![]));
    assert_eq!(
        table.refusal(bob, claimTimeoutCall { id }),
        Refusal::WrongStatus(WrongStatus { id, status: Status::Settled })
    );
}

#[test]
fn a_match_past_its_deadline_is_expired_and_offers_no_move() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.start(alice, bob);
    assert_eq!(ids(table.read(getActiveMatchesForCall { account: alice })), [id]);
    table.wait(Clocks::default().turn + 1);
    assert!(table.view(id).expired);
    assert!(table.read(getLegalMovesCall { id }).is_empty());
    assert!(table.read(getActiveMatchesForCall { account: alice }).is_empty());
}

#[test]
fn around_the_deadline_exactly_one_of_move_and_claim_succeeds() {
    let (mut table, [alice, bob, carol]) = turn_grid();
    let id = table.start(alice, bob);
    let deadline = table.view(id).deadline;
    for (time, in_time) in [(deadline - U256::ONE, true), (deadline, true), (deadline + U256::ONE, false)] {
        table.wait_until(time);
        let before = table.bookmark();
        assert_eq!(table.try_send(alice, playMoveCall { id, r#move: 4 }).is_ok(), in_time);
        table.return_to(before);
        assert_eq!(table.try_send(carol, claimTimeoutCall { id }).is_ok(), !in_time);
    }
    assert_eq!(table.view(id).winner, bob);
}

#[test]
fn a_match_is_drawn_at_a_thousand_turns() {
    let mut table = Table::new(&turngrid_tests::Endless::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let id = table.start(alice, bob);
    table.play(id, [0; 999]);
    assert_eq!(table.view(id).status, Status::Active);
    table.play(id, [0]);
    assert_eq!((table.view(id).reason, table.view(id).totalTurns), (Reason::Draw, 1000));
}

#[test]
fn a_clock_of_zero_or_centuries_is_refused() {
    for (turn, offer, timeout) in [(0, 1, 0), (1, 0, 0), (1 << 32, 1, 1 << 32), (1, u64::MAX, u64::MAX)] {
        let fault = Table::try_with(&TurnGrid::ARTIFACT, Clocks { turn, offer }, Seating::Direct).err().unwrap();
        assert!(fault.0.contains(&format!("reverted with InvalidTimeout(timeout: {timeout})")), "{fault}");
    }
}

#[test]
fn the_longest_clocks_are_allowed_and_the_lobby_still_ends() {
    let longest = u32::MAX.into();
    let mut table = Table::with(&TurnGrid::ARTIFACT, Clocks { turn: longest, offer: longest }, Seating::Direct);
    let alice = table.account("alice");
    let id = table.send(alice, createMatchCall);
    let lobby = table.read(getOpenMatchesCall { cursor: U256::ZERO, limit: U256::from(9) });
    assert_eq!((ids(lobby.page), lobby.next), (vec![id], U256::ZERO));
}

#[test]
fn a_game_announces_its_interfaces() {
    let (mut table, _) = turn_grid();
    let mut supports = |id: [u8; 4]| table.read(supportsInterfaceCall { interfaceId: FixedBytes(id) });
    assert!(supports([0x01, 0xff, 0xc9, 0xa7]));
    assert!(supports(<IAppMeta::appInfoCall as alloy_sol_types::SolCall>::SELECTOR));
    assert!(!supports([0xff; 4]));
}

#[test]
fn a_failing_test_is_shown_the_calls_and_the_board() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.start(alice, bob);
    table.play(id, [4]);
    let panic = catch_unwind(AssertUnwindSafe(|| table.send(alice, playMoveCall { id, r#move: 0 }))).err().unwrap();
    let message = "playMove(uint256,uint8) reverted with NotYourTurn(id: 1, currentTurn: bob)";
    assert_eq!(panic.downcast_ref::<String>().unwrap(), message);
    let expected = "  alice: createMatch()
  bob: joinMatch(id: 1)
  alice: playMove(id: 1, move: 4)
  alice: playMove(id: 1, move: 0) reverted with NotYourTurn(id: 1, currentTurn: bob)
  Match 1 (Active), alice as X and bob as O:
    . . .
    . X .
    . . .
";
    assert_eq!(table.story(), expected);
}

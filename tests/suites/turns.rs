//! `submitTurnAt`: several moves in one transaction, all or none.

use alloy_primitives::{B256, U256};
use turngrid_bindings::{
    Backgammon, Chess,
    IDealer::IDealerErrors,
    ITurnGame::{ITurnGameErrors as Refusal, *},
    TurnGrid, interface_ids,
};
use turngrid_harness::Table;
use turngrid_tests::{Amazons, StateMedley, TwoMovesATurn};

use crate::{NO_HASH, started};

fn turn_call(table: &mut Table, id: U256, moves: &[u8]) -> submitTurnAtCall {
    let view = table.view(id);
    submitTurnAtCall { id, moves: moves.to_vec(), turn: view.totalTurns, board: view.board, tag: NO_HASH }
}

#[test]
fn a_turn_leaves_the_match_and_the_logs_as_its_moves_do_one_by_one() {
    for (game, length) in [(&TwoMovesATurn::ARTIFACT, 2), (&Amazons::ARTIFACT, 3), (&Backgammon::ARTIFACT, 2)] {
        let (mut table, _, id) = started(game);
        while game.is_dealt() && table.deal_step(id) {}
        let before = table.bookmark();
        let player = table.view(id).currentTurn;
        let mut moves = Vec::new();
        let mut logs = Vec::new();
        for _ in 0..length {
            let r#move = table.view(id).legalMoves[0];
            moves.push(r#move);
            logs.extend(table.try_send(player, playMoveCall { id, r#move }).unwrap().logs);
        }
        let expected = table.view(id);

        table.return_to(before);
        let call = turn_call(&mut table, id, &moves);
        assert_eq!(table.try_send(player, call).unwrap().logs, logs, "{}", game.name);
        assert_eq!(table.view(id), expected, "{}", game.name);
    }
}

#[test]
fn a_turn_with_any_move_that_would_fail_changes_nothing() {
    let (mut table, [alice, bob], id) = started(&TwoMovesATurn::ARTIFACT);
    let before = table.view(id);
    for (moves, expected) in [
        (&[][..], Refusal::EmptyTurn(EmptyTurn)),
        (&[0, 1], Refusal::InvalidMove(InvalidMove)),
        (&[0, 0, 0], Refusal::NotYourTurn(NotYourTurn { id, currentTurn: bob })),
    ] {
        let call = turn_call(&mut table, id, moves);
        assert_eq!(table.refusal(alice, call), expected);
    }
    assert_eq!(table.view(id), before);
}

#[test]
fn a_turn_cannot_go_on_after_the_match_has_ended() {
    let (mut table, [_, bob], id) = started(&TwoMovesATurn::ARTIFACT);
    table.play(id, [0; 6]);
    let too_long = turn_call(&mut table, id, &[0; 3]);
    assert_eq!(table.refusal(bob, too_long), Refusal::WrongStatus(WrongStatus { id, status: Status::Settled }));
    let whole = turn_call(&mut table, id, &[0; 2]);
    table.send(bob, whole);
    assert_eq!(table.view(id).reason, Reason::Draw);
}

#[test]
fn a_turn_cannot_make_the_roll_that_follows_it() {
    let (mut table, [_, bob], id) = started(&StateMedley::ARTIFACT);
    table.play(id, [0]);
    let call = turn_call(&mut table, id, &[0, 5]);
    let refused = table.try_send(bob, call).unwrap_err().decoded();
    assert!(matches!(refused, Some(IDealerErrors::WrongPhase(_))), "{refused:?}");
}

#[test]
fn a_turn_is_guarded_and_its_tag_is_logged_once() {
    let (mut table, [alice, _], id) = started(&TwoMovesATurn::ARTIFACT);
    let call = submitTurnAtCall { tag: B256::repeat_byte(1), ..turn_call(&mut table, id, &[0, 0]) };
    let other_board = submitTurnAtCall { board: !call.board, ..call.clone() };
    assert!(matches!(table.refusal(alice, other_board), Refusal::WrongBoard(_)));

    let logs = table.try_send(alice, call.clone()).unwrap().logs;
    assert_eq!(logs.iter().filter(|log| log.topics().len() > 1 && log.data.data.ends_with(&call.tag[..])).count(), 1);
    assert!(matches!(table.refusal(alice, call), Refusal::WrongTurn(_)));
}

#[test]
fn every_kind_of_referee_claims_the_new_interfaces() {
    for game in
        [&TurnGrid::ARTIFACT, &Chess::ARTIFACT, &Backgammon::ARTIFACT, &Amazons::ARTIFACT, &StateMedley::ARTIFACT]
    {
        let mut table = Table::new(game);
        let mut supports = |id| table.read(supportsInterfaceCall { interfaceId: id });
        assert!(supports(interface_ids::TURN_WRITES) && supports(interface_ids::LIST_SOURCE), "{}", game.name);
        assert_eq!(supports(interface_ids::STATE_GAME), game.has_state(), "{}", game.name);
    }
}

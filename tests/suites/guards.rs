//! A guarded write lands only on what its sender saw, whatever is replaced or reorganised meanwhile.

use turngrid_bindings::ITurnGame::{ITurnGameErrors as Refusal, *};

use crate::{NO_HASH, turn_grid};

#[test]
fn after_a_move_is_replaced_nothing_that_answered_it_lands() {
    let (mut table, [alice, bob, _]) = turn_grid();
    let id = table.start(alice, bob);
    let before = table.bookmark();
    table.play(id, [4]);
    let MatchView { board, totalTurns: turn, .. } = table.view(id);
    let answer = submitMoveAtCall { id, r#move: 0, turn, board, tag: NO_HASH };

    table.return_to(before);
    table.play(id, [8]);
    let wrong = Refusal::WrongBoard(WrongBoard { id, board, currentBoard: table.view(id).board });
    assert_eq!(table.refusal(bob, answer.clone()), wrong);
    assert_eq!(table.refusal(bob, offerDrawAtCall { id, turn, board }), wrong);
    assert_eq!(table.refusal(bob, resignAtCall { id, turn, board }), wrong);

    table.return_to(before);
    table.play(id, [4]);
    table.send(bob, offerDrawAtCall { id, turn, board });
    table.send(bob, answer.clone());
    assert_eq!((table.view(id).cells[0], table.read(drawOfferedByCall { id })), (2, bob));
    assert!(matches!(table.refusal(bob, answer), Refusal::WrongTurn(_)));
    let board = table.view(id).board;
    table.send(bob, resignAtCall { id, turn: 2, board });
    assert_eq!(table.view(id).winner, alice);
}

#[test]
fn an_acceptance_does_not_follow_its_id_to_a_stranger_s_offer() {
    let (mut table, [alice, bob, carol]) = turn_grid();
    let before = table.bookmark();
    let id = table.send(alice, createMatchCall);
    let accept = acceptChallengeFromCall { id, creator: alice, openingStrategyHash: NO_HASH };

    table.return_to(before);
    assert_eq!(table.send(carol, createMatchCall), id);
    assert_eq!(table.refusal(bob, accept.clone()), Refusal::WrongCreator(WrongCreator { id, creator: carol }));

    table.return_to(before);
    table.send(alice, createMatchCall);
    table.send(bob, accept);
    assert_eq!(table.view(id).playerB, bob);
}

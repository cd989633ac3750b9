//! ConnectFour's bitboards against published counts and a plain array.

use std::collections::HashSet;

use alloy_primitives::keccak256;
use turngrid_bindings::{
    ConnectFour,
    ITurnGame::{ITurnGameErrors as Refusal, *},
};
use turngrid_harness::{RulesModel, Table};

use crate::{
    NO_HASH,
    support::{models::connect_four, positions::assert_published_position_counts},
};

#[test]
fn positions_through_six_moves_match_the_published_counts() {
    assert_published_position_counts(6);
}

/// Plays seeded games until each player has won on each line. Moves that end the game on a line already seen are tried
/// and taken back, so that games grow tall, columns fill, and runs of discs cross the board's edges.
#[test]
fn every_winning_line_agrees_with_a_plain_array() {
    let mut table = Table::new(&ConnectFour::ARTIFACT);
    let mut model = connect_four();
    let lines = model.lines.clone();
    assert_eq!(lines.len(), 69);
    let mut won_on: HashSet<(u8, usize)> = HashSet::new();
    let mut full_columns = HashSet::new();

    for seed in 0..2000u32 {
        let mut board = table.read(initialBoardCall);
        let mut position = model.initial().unwrap();
        for dice in keccak256(seed.to_be_bytes()).into_iter().cycle() {
            assert_eq!(table.read(legalMovesOfCall { board }), position.moves);
            assert_eq!(table.read(seatToMoveCall { board }), position.to_move);
            let mut onward = Vec::new();
            for r#move in 0..=8 {
                let Ok(applied) = table.try_read(applyMoveCall { board, r#move }) else {
                    assert!(!position.moves.contains(&r#move));
                    full_columns.insert(r#move);
                    continue;
                };
                let after = model.after(&position, r#move).unwrap();
                assert_eq!(applied.outcome, after.outcome, "{:?} then {move}", position.cells);
                let mark = position.to_move as u8 + 1;
                if after.outcome == Outcome::Ongoing {
                    onward.push((applied.next, after));
                    continue;
                }
                let complete: Vec<_> = (0..69).filter(|i| lines[*i].iter().all(|c| after.cells[*c] == mark)).collect();
                // A line counts only if it won alone.
                won_on.extend(complete.iter().filter(|_| complete.len() == 1).map(|line| (mark, *line)));
            }
            if onward.is_empty() {
                break;
            }
            (board, position) = onward.swap_remove(usize::from(dice) % onward.len());
            assert_eq!(table.read(cellsOfCall { board }), position.cells);
        }
        if won_on.len() == 2 * 69 {
            break;
        }
    }
    assert_eq!(won_on.len(), 2 * 69);
    assert_eq!(full_columns.len(), 9);
}

#[test]
fn a_full_board_with_no_line_is_a_draw() {
    let mut table = Table::new(&ConnectFour::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let id = table.start(alice, bob);
    let moves = [0, 2, 1, 3, 4, 6, 5].repeat(6);
    table.play(id, moves.clone());

    let mut model = connect_four();
    let start = model.initial().unwrap();
    let end = moves.iter().fold(start, |position, r#move| model.after(&position, *r#move).unwrap());
    let game = table.view(id);
    assert_eq!((game.reason, game.totalTurns, game.cells), (Reason::Draw, 42, end.cells));
    assert_eq!(end.outcome, Outcome::Draw);
}

#[test]
fn a_move_resent_after_the_reply_reverts() {
    let mut table = Table::new(&ConnectFour::ARTIFACT);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let id = table.start(alice, bob);
    let opening = submitMoveCall { id, r#move: 3, turn: 0, tag: NO_HASH };
    table.send(alice, opening.clone());
    table.play(id, [3]);
    assert_eq!(table.refusal(alice, opening), Refusal::WrongTurn(WrongTurn { id, turn: 0, totalTurns: 2 }));
}

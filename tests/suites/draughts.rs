//! Draughts against published counts, and each of its rules.

use alloy_primitives::aliases::U192;
use turngrid_bindings::{Draughts, ITurnGame::*};
use turngrid_harness::{Fault, perft};

use crate::by_name::Match;

/// Aart Bik's counts from the start, with a multiple jump as one step.
const PERFT: [u64; 6] = [7, 49, 302, 1469, 7361, 36768];

/// Black is to move. A piece is its symbol and its square, as in `b11 W32`.
fn from_position(pieces: &str, quiet_moves: u8) -> Match {
    let mut board = U192::from(quiet_moves) << 141;
    for (symbol, square) in pieces.split(' ').map(|piece| piece.split_at(1)) {
        let index = square.parse::<usize>().unwrap() - 1;
        let bit = U192::ONE << (index + index / 8);
        board |= bit << if matches!(symbol, "b" | "B") { 0 } else { 35 };
        if matches!(symbol, "B" | "W") {
            board |= bit << 70;
        }
    }
    Match::starting_at(&Draughts::ARTIFACT, board)
}

fn legal(game: &mut Match) -> String {
    let mut names = game.legal_names();
    names.sort();
    names.join(" ")
}

#[test]
fn perft_matches_the_published_counts() -> Result<(), Fault> {
    assert_eq!(perft::count(&Draughts::ARTIFACT, &[] as &[&str], 6)?, PERFT);
    Ok(())
}

#[test]
fn squares_are_numbered_as_in_print_and_a_capture_is_forced() {
    let mut game = Match::new(&Draughts::ARTIFACT);
    assert_eq!(legal(&mut game), "10-14 10-15 11-15 11-16 12-16 9-13 9-14");
    game.play("11-15 22-18");
    assert_eq!(legal(&mut game), "15x22");
    game.play("15x22");
    let rows = [".b.b.b.b", "b.b.b.b.", ".b.b...b", "........", "........", "w.b.w.w.", ".w.w.w.w", "w.w.w.w."];
    assert_eq!(game.symbols(), rows.concat());
}

#[test]
fn a_piece_that_can_jump_again_must_and_no_other_may() {
    let mut game = from_position("b1 b12 w6 w14 w15 w16", 0);
    assert_eq!(legal(&mut game), "12x19 1x10");
    assert_eq!(game.play("1x10").currentTurn, game.players[0]);
    assert_eq!(legal(&mut game), "10x17 10x19");
    assert_eq!(game.play("10x17").currentTurn, game.players[1]);
}

#[test]
fn only_a_king_goes_backwards() {
    assert_eq!(legal(&mut from_position("b14 w10", 0)), "14-17 14-18");
    assert_eq!(legal(&mut from_position("B14 w10", 0)), "14x7");
    assert_eq!(legal(&mut from_position("B14 w32", 0)), "14-10 14-17 14-18 14-9");
}

#[test]
fn crowning_ends_the_move_but_a_king_jumps_on_from_the_far_row() {
    let mut man = from_position("b22 w26 w27 w5", 0);
    assert_eq!(man.play("22x31").currentTurn, man.players[1]);
    man.play("5-1");
    assert_eq!(man.symbols().replace('.', ""), "WwB");
    assert_eq!(legal(&mut man), "31x24");

    let mut king = from_position("B22 w26 w27", 0);
    assert_eq!(king.outcome_after("22x31 31x24"), Outcome::AWins);
}

#[test]
fn whoever_cannot_move_loses() {
    assert_eq!(from_position("b10 w19", 0).outcome_after("10-15 19x10"), Outcome::BWins);
    assert_eq!(from_position("b1 b12 w5", 0).outcome_after("12-16"), Outcome::AWins);
}

#[test]
fn the_third_repetition_draws() {
    let mut game = from_position("B1 W32 b4 w29", 0);
    assert_eq!(game.outcome_after("1-5 32-28 5-1 28-32 1-5 32-28 5-1"), Outcome::Ongoing);
    assert_eq!(game.outcome_after("28-32"), Outcome::Draw);
}

#[test]
fn forty_moves_each_draw_without_a_capture_or_a_mans_move() {
    let after = |pieces, quiet_moves, line| from_position(pieces, quiet_moves).outcome_after(line);
    assert_eq!(after("B1 b4 W32", 78, "1-5"), Outcome::Ongoing);
    assert_eq!(after("B1 b4 W32", 78, "1-5 32-28"), Outcome::Draw);
    assert_eq!(after("B1 b4 W32", 79, "4-8 32-28"), Outcome::Ongoing);
    assert_eq!(after("B1 w6 W32", 79, "1x10 32-28"), Outcome::Ongoing);
    assert_eq!(after("B6 w5", 79, "6-1"), Outcome::AWins, "a win comes first");
}

//! Each rule of liar's dice.

use std::collections::HashMap;

use alloy_primitives::U256;
use expect_test::expect;
use turngrid_bindings::{
    ITurnGame::{Outcome, Seat},
    LiarsDice,
};

use super::Match;

/// A hand with these dice, as `howToPlay` says to read one.
fn hand(dice: &str) -> U256 {
    U256::from(dice.bytes().rev().fold(0, |hand, face| 6 * hand + u32::from(face - b'1')))
}

impl Match {
    fn round(&mut self, bids: &str, red: &str, blue: &str) -> &mut Self {
        self.play(bids);
        (self.position, self.outcome) =
            self.rules.apply_show(&self.position, &[red, blue].map(hand).map(Into::into)).unwrap();
        self
    }

    fn seat(&mut self) -> Seat {
        self.rules.turn(&self.position).unwrap().0
    }
}

#[test]
fn a_bid_must_rise_and_only_a_bid_can_be_called() {
    let mut game = Match::new(&LiarsDice::ARTIFACT);
    assert!(game.legal().starts_with("1x1 1x2") && game.legal().ends_with("10x5 10x6"));
    assert_eq!(game.play("one six, three fours, 3x5, 9-4").legal(), "9x5 9x6 10x1 10x2 10x3 10x4 10x5 10x6 liar");
    assert_eq!(game.status(), "Blue bids nine fours. Dice: Red 5, Blue 5.");
    assert_eq!(game.play("ten sixes").legal(), "liar");
    assert_eq!(game.play("call").status(), "Blue calls ten sixes a lie. Dice: Red 5, Blue 5.");
}

#[test]
fn sixes_count_as_any_face_but_only_once() {
    let loser = |bid| Match::new(&LiarsDice::ARTIFACT).round(&format!("{bid}, liar"), "44612", "46235").seat();
    assert_eq!(["5x4", "6x4", "2x6", "3x6"].map(loser), [Seat::B, Seat::A, Seat::B, Seat::A]);
}

#[test]
fn the_loser_opens_the_next_round_with_a_die_less() {
    let mut game = Match::new(&LiarsDice::ARTIFACT);
    game.round("2x3, 4x5, liar", "33125", "51624");
    assert_eq!(game.status(), "Dice: Red 5, Blue 4. Last round: four fives called, 3 found, and Blue lost a die.");
    assert!(game.legal().ends_with("9x5 9x6"));
    expect![[r#"
        last  R1  R2  R3  R3  R5  B1  B2  B4  B5  B6
        dice  R?  R?  R?  R?  R?  B?  B?  B?  B?   .
           1   .   .   B   .   .   .   .   .   .   .
           2   B   .   .   .   .   .   .   .   .   .
           3   .   .   .   .   .   .   .   .   .   .
           4   .   .   .   .   .   .   .   .   .   .
           5   .   .   .   .   .   .   .   .   .   .
           6   .   R   .   .   .   .   .   .   .   .
              1x  2x  3x  4x  5x  6x  7x  8x  9x 10x"#]]
    .assert_eq(&game.play("1x2, 2x6, 3x1").drawn());
    assert_eq!(game.rules.hand_name(&game.position, Seat::B, &hand("52416").into()).unwrap(), "1 2 4 5");
}

#[test]
fn a_die_that_was_lost_does_not_count() {
    let mut game = Match::new(&LiarsDice::ARTIFACT);
    game.round("1x2, liar", "11111", "11111").round("1x2, liar", "11112", "11111");
    assert!(game.status().starts_with("Dice: Red 3, Blue 5."));
}

#[test]
fn whoever_has_no_dice_left_loses() {
    let mut game = Match::new(&LiarsDice::ARTIFACT);
    for _ in 0..4 {
        game.round("1x2, liar", "11111", "11111");
    }
    game.round("1x2, liar", "2", "11111");
    for _ in 0..3 {
        game.round("1x2, liar", "1", "11111");
    }
    assert_eq!(game.legal(), "1x1 1x2 1x3 1x4 1x5 1x6 2x1 2x2 2x3 2x4 2x5 2x6");
    assert_eq!(game.round("1x3, 2x3, liar", "3", "4").outcome, Outcome::BWins);
}

/// Of the 6^5 throws, a set of faces must come up once for each of its orders.
#[test]
fn every_throw_of_five_dice_is_equally_likely() {
    let mut game = Match::new(&LiarsDice::ARTIFACT);
    let mut throws = HashMap::<String, usize>::new();
    for below_top in 0..6u32.pow(5) {
        let name = game.rules.hand_name(&game.position, Seat::A, &(U256::MAX - U256::from(below_top)).into()).unwrap();
        *throws.entry(name).or_default() += 1;
    }
    let orders = |count: usize| (1..=count).product::<usize>();
    for (name, count) in throws {
        let alike: usize = "123456".chars().map(|face| orders(name.matches(face).count())).product();
        assert_eq!(count, orders(5) / alike, "{name}");
    }
}

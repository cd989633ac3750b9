//! Each rule of Goofspiel.

use alloy_primitives::{I256, aliases::U192};
use expect_test::expect;
use turngrid_bindings::{
    Goofspiel,
    ITurnGame::Outcome,
    Rules::{boardStyleCall, isConsistentCall},
};

use super::Match;

/// Prizes come up from 1 to 12, and each seat bids by the prize.
fn whole_match(hearts: fn(u8) -> u8, spades: fn(u8) -> u8) -> Match {
    let mut game = Match::new(&Goofspiel::ARTIFACT);
    for prize in 1..=12 {
        game.play(&format!("prize {prize}, {}, {}", hearts(prize), spades(prize)));
    }
    game
}

#[test]
fn the_higher_card_scores_the_prize_and_both_are_spent() {
    let mut game = Match::new(&Goofspiel::ARTIFACT);
    game.play("prize 10, Q, 3, prize 4, A, k, prize 7");
    assert_eq!(game.status(), "The prize is 7. Score: Hearts 10, Spades 4.");
    expect![[r#"
         ♠  ♠  .  ♠  ♠  ♠  ♠  ♠  ♠  ♠  ♠  ♠  .
         ♦  ♦  ♦  .  ♦  ♦  ★  ♦  ♦  .  ♦  ♦  ♦
         .  ♥  ♥  ♥  ♥  ♥  ♥  ♥  ♥  ♥  ♥  .  ♥
         1  2  3  4  5  6  7  8  9 10 11 12 13"#]]
    .assert_eq(&game.drawn());
    assert_eq!(game.legal(), "2 3 4 5 6 7 8 9 10 11 13");
    assert_eq!(game.play("2").legal(), "1 2 4 5 6 7 8 9 10 11 12");
}

#[test]
fn each_prize_and_each_round_is_told() {
    let (mut game, line) = Match::after(&Goofspiel::ARTIFACT, "prize 1 12 3 prize 4 1 13 prize 7 5 5");
    expect![[r#"
        The prize is 1.
        Hearts bids 12.
        Hearts takes the 1, with 12 against 3.
        The prize is 4.
        Hearts bids 1.
        Spades takes the 4, with 13 against 1.
        The prize is 7.
        Hearts bids 5.
        Both bid 5, so nobody takes the 7."#]]
    .assert_eq(&game.events(&line).join("\n"));
}

#[test]
fn nobody_scores_a_tie_and_its_prize_is_gone() {
    let mut game = Match::new(&Goofspiel::ARTIFACT);
    assert_eq!(game.play("prize 13, 9, 9").status(), "Score: Hearts 0, Spades 0.");
    assert!(game.legal().ends_with("prize 11 prize 12"));
}

#[test]
fn nothing_that_spades_is_shown_tells_what_hearts_bid() {
    let shown = |bid| {
        let mut game = Match::new(&Goofspiel::ARTIFACT);
        game.play(&format!("prize 5, {bid}"));
        (game.drawn(), game.status(), game.legal(), game.rules.evaluate(&game.position))
    };
    assert!((2..=13).all(|bid| shown(bid) == shown(1)));
}

#[test]
fn the_last_round_plays_itself() {
    let mut game = whole_match(|prize| prize + 1, |prize| prize);
    assert_eq!((game.outcome, game.status().as_str()), (Outcome::AWins, "Score: Hearts 78, Spades 13."));
    assert_eq!(whole_match(|prize| prize, |prize| prize + 1).outcome, Outcome::BWins);
}

#[test]
fn equal_scores_draw() {
    assert_eq!(whole_match(|prize| prize, |prize| prize).outcome, Outcome::Draw);
}

#[test]
fn with_no_cards_left_the_evaluation_is_the_lead() {
    let mut game = whole_match(|prize| prize + 1, |prize| prize);
    assert_eq!(game.rules.evaluate(&game.position), I256::unchecked_from(100 * (78 - 13)));
}

#[test]
fn a_position_that_lacks_any_card_is_inconsistent() {
    let mut game = Match::new(&Goofspiel::ARTIFACT);
    let whole = game.position.board();
    for card in (0..192).filter(|bit| whole.bit(*bit)) {
        assert!(!game.rules.ask(isConsistentCall(whole ^ (U192::ONE << card))).unwrap(), "bit {card}");
    }
}

#[test]
fn the_suits_have_the_usual_colours() {
    let style = Match::new(&Goofspiel::ARTIFACT).rules.ask(boardStyleCall).unwrap();
    assert!(style.colourA.is_zero() && style.colourB.is_zero());
}

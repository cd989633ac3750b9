//! Each rule of hold'em. A hand starts with Red's two cards, and then Blue's.

use expect_test::expect;
use turngrid_bindings::{
    DealtRules::Step,
    Holdem,
    ITurnGame::{Outcome, Seat},
};
use turngrid_harness::Place;
use turngrid_rules::Position;

use super::{Match, hand_of};

const DEAL: &str = "As Ah 7c 2d";

fn after(moves: &str) -> Match {
    Match::after(&Holdem::ARTIFACT, moves).0
}

/// The mover and its moves, with the bets and raises as a range.
fn choices(moves: &str) -> String {
    let mut game = after(&format!("{DEAL} {moves}"));
    let seat = game.rules.seat(&game.position).unwrap();
    let legal = game.legal();
    let (amounts, mut words): (Vec<_>, Vec<_>) = legal.split(' ').partition(|word| word.parse::<u8>().is_ok());
    words.dedup();
    let range = amounts.first().zip(amounts.last()).map(|(least, most)| format!(", from {least} to {most}"));
    format!("{}: {}{}", game.rules.seat_name(seat), words.join(" "), range.unwrap_or_default())
}

/// Red's winnings.
fn score(moves: &str) -> i64 {
    let mut game = after(moves);
    game.rules.counters(&game.position)[0].value
}

fn show_text(moves: &str) -> String {
    let (mut game, line) = Match::after(&Holdem::ARTIFACT, moves);
    game.rules.show_text(&game.position, &[Seat::A, Seat::B].map(|seat| hand_of(&line, seat))).unwrap()
}

#[test]
fn the_small_blind_moves_first_before_the_flop_and_last_after_it() {
    assert_eq!(choices(""), "Red: call raise fold, from 4 to 50");
    assert_eq!(choices("call"), "Blue: check raise, from 4 to 50");
    assert_eq!(choices("call check 3c 8d Js"), "Blue: check bet, from 2 to 48");
    assert_eq!(choices("call check 3c 8d Js check"), "Red: check bet, from 2 to 48");

    assert_eq!(choices(&format!("fold show {DEAL}")), "Blue: call raise fold, from 4 to 50");
    assert_eq!(choices(&format!("fold show {DEAL} call check 3c 8d Js")), "Red: check bet, from 2 to 48");
}

#[test]
fn a_raise_adds_at_least_as_much_as_the_last_unless_it_is_all_in() {
    assert_eq!(choices("raise 7"), "Blue: call raise fold, from 12 to 50");
    assert_eq!(choices("raise 7 raise 20"), "Red: call raise fold, from 33 to 50");
    assert_eq!(choices("raise 7 raise 40"), "Red: call raise fold, from 50 to 50");
    assert_eq!(choices("all in"), "Blue: call fold");
    assert_eq!(choices("raise 49 call 3c 8d Js"), "Blue: check bet, from 1 to 1");
}

#[test]
fn a_fold_loses_what_the_player_has_put_in() {
    assert_eq!(score(&format!("{DEAL} fold show")), -1);
    assert_eq!(score(&format!("{DEAL} raise 6 fold show")), 2);
    assert_eq!(score(&format!("{DEAL} raise 6 call 3c 8d Js check bet 4 raise 20 fold show")), -10);
}

#[test]
fn after_an_all_in_the_cards_run_out_and_the_better_hand_takes_the_pot() {
    assert_eq!(score(&format!("{DEAL} all in call 3c 8d Js Qs Kd show")), 50);
    assert_eq!(score(&format!("{DEAL} all in call 3c 7d Js Qs 2h show")), -50);
    assert_eq!(score(&format!("{DEAL} all in call 3c 4d 5s 6s 7h show")), 0);
}

#[test]
fn whoever_is_ahead_after_ten_hands_wins() {
    let nine_folds = format!("{DEAL} fold show ").repeat(9);
    assert_eq!(after(&nine_folds).outcome, Outcome::Ongoing);
    for (last_hand, outcome, status) in [
        ("fold", Outcome::Draw, "The score is level."),
        ("raise 4 raise 8 fold", Outcome::AWins, "Red is ahead by 3 chips."),
        ("raise 4 fold", Outcome::BWins, "Blue is ahead by 3 chips."),
    ] {
        let mut game = after(&format!("{nine_folds} {DEAL} {last_hand} show"));
        assert_eq!((game.outcome, game.status().as_str()), (outcome, status));
    }
}

/// Hold'em has a `cardsDue` of its own. A card too many would give one away.
#[test]
fn the_cards_that_are_due_are_those_before_the_next_move_or_show() {
    let hands =
        format!("{DEAL} call check 3c 8d Js check check Qs all in call Kd show {DEAL} all in call 3c 8d Js Qs Kd");
    let (mut game, line) = Match::after(&Holdem::ARTIFACT, &hands);
    let place_of = |position: &Position| match game.rules.step(position).unwrap() {
        Step::Deal => Some(Place::Hand(game.rules.seat(position).unwrap())),
        Step::Flip => Some(Place::Table),
        _ => None,
    };
    let positions = line.all_positions();
    let places: Vec<_> = positions.iter().map(place_of).collect();
    for (index, position) in positions.iter().enumerate().filter(|(index, _)| places[*index].is_some()) {
        let run: Vec<_> = places[index..].iter().map_while(|place| *place).collect();
        assert_eq!(game.rules.cards_due(position, 0, 0).unwrap(), run);
        assert_eq!(game.rules.cards_due(position, 0, 51).unwrap(), run[..1]);
    }
}

#[test]
fn a_player_sees_only_its_own_cards_until_the_show() {
    let (mut game, line) = Match::after(&Holdem::ARTIFACT, &format!("{DEAL} raise 6 call 3c 8d Js bet 4"));
    expect![[r#"
        Cards (Blue)  ?? ??
        Table         3c 8d Js  .  .
        Cards (Red)   ?? ??"#]]
    .assert_eq(&game.drawn());
    expect![[r#"
        Cards (Blue)  7c 2d
        Table         3c 8d Js  .  .
        Cards (Red)   ?? ??"#]]
    .assert_eq(&game.drawn_for(&line, Seat::B));
    expect!["Hand 1 of 10. The pot is 16. Red has 44 left, and needs 4 to call. The score is level."]
        .assert_eq(&game.status());
    let counters = game.rules.counters(&game.position);
    let counters = counters.iter().map(|counter| format!("{} {:?} {}\n", counter.name, counter.owner, counter.value));
    expect![[r#"
        Score Some(A) 0
        Score Some(B) 0
        Stack Some(A) 44
        Stack Some(B) 40
        Bet Some(A) 0
        Bet Some(B) 4
        Pot None 16
    "#]]
    .assert_eq(&counters.collect::<String>());

    let mut shown = after(&format!("{DEAL} raise 6 call 3c 8d Js bet 4 fold show"));
    expect![[r#"
        Cards (Blue)  7c 2d
        Table         3c 8d Js  .  .
        Cards (Red)   As Ah"#]]
    .assert_eq(&shown.drawn());
}

#[test]
fn each_move_and_each_show_is_told() {
    let hand = format!("{DEAL} raise 6 call 3c 8d Js check check Qs bet 4 call Kd check all in fold");
    let (mut game, line) = Match::after(&Holdem::ARTIFACT, &hand);
    expect![[r#"
        Red raises to 6.
        Blue calls 4.
        The flop starts with 3c.
        Then comes 8d.
        Then comes Js.
        Blue checks.
        Red checks.
        The turn is Qs.
        Blue bets 4.
        Red calls 4.
        The river is Kd.
        Blue checks.
        Red bets 40 and is all in.
        Blue folds."#]]
    .assert_eq(&game.events(&line).join("\n"));
    expect!["Red wins 10 chips. Red had As Ah, and Blue had 7c 2d."].assert_eq(&show_text(&hand));

    let showdowns = [
        "6s 6h 7c 2d all in call 3c 8d Js Qs Kd",
        "6s 6h 7c 2d all in call 6c 7d 2s Qs Kd",
        "As 2h 7c 2c all in call 3c 4c 5s Qc Kd",
        "6s 6h 7c 7d all in call 6c 6d 7s Qs Kd",
        "6s 6h 7c 7d all in call Ah Kh Qh Jh Th",
    ];
    expect![[r#"
        Red wins 50 chips. Red had 6s 6h (a pair of sixes), and Blue had 7c 2d (king high).
        Red wins 50 chips. Red had 6s 6h (three sixes), and Blue had 7c 2d (two pair, sevens up).
        Blue wins 50 chips. Red had As 2h (a straight, five high), and Blue had 7c 2c (a flush, queen high).
        Red wins 50 chips. Red had 6s 6h (four sixes), and Blue had 7c 7d (a full house, sevens full).
        The pot is split. Red had 6s 6h (a straight flush, ace high), and Blue had 7c 7d (a straight flush, ace high)."#]].assert_eq(&showdowns.map(show_text).join("\n"));
}

//! Each rule of Battleship. A line starts with Red's five ships, and then Blue's.

use alloy_primitives::U256;
use expect_test::expect;
use turngrid_bindings::{
    Battleship,
    ITurnGame::{Outcome, Seat},
};
use turngrid_rules::{Hand, Line};

use super::{Match, hand_of, pick, random_word};

const RED: &str = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5";
const BLUE: &str = "j6-j10 i7-i10 a1-a3 b1-b3 e5-f5";

fn after(shots: &str) -> (Match, Line) {
    Match::after(&Battleship::ARTIFACT, &format!("{RED} {BLUE} {shots}"))
}

/// The names of the moves that the mover's hand allows.
fn allowed((mut game, line): (Match, Line)) -> Vec<String> {
    let seat = game.rules.seat(&game.position).unwrap();
    let moves = game.rules.moves_for(&game.position, &hand_of(&line, seat)).unwrap();
    moves.into_iter().map(|chosen| game.rules.move_name(&game.position, chosen)).collect()
}

#[test]
fn a_ship_lies_within_the_sea_and_may_touch_another_but_not_overlap_it() {
    let placements = |placed| allowed(Match::after(&Battleship::ARTIFACT, placed));
    let first = placements("");
    assert_eq!((first.len(), first[5].as_str(), first[6].as_str()), (120, "f1-j1", "a2-e2"));

    let second = placements("a1-e1");
    assert_eq!(second.len(), 140 - 5 - 5);
    for (ship, is_allowed) in [("f1-i1", true), ("a2-d2", true), ("e1-h1", false), ("c1-c4", false)] {
        assert_eq!(second.iter().any(|name| name == ship), is_allowed, "{ship}");
    }
    assert_eq!(placements(RED), first, "Red's ships are in another sea");
}

#[test]
fn a_ship_can_be_written_from_either_end_or_with_a_direction() {
    let moves = |text| Match::after(&Battleship::ARTIFACT, text).1.moves().to_vec();
    assert_eq!(moves("e1-a1 c3 down a10 across"), moves("a1-e1 c3-c6 a10-c10"));
}

#[test]
fn the_public_position_does_not_depend_on_the_fleets() {
    assert_eq!(after("").0.position, Match::after(&Battleship::ARTIFACT, &format!("{BLUE} {RED}")).0.position);
}

#[test]
fn only_the_true_answer_is_allowed_and_it_is_forced() {
    assert_eq!(allowed(after("d5")), ["miss"]);
    assert_eq!(allowed(after("e5")), ["hit"]);
    assert_eq!(allowed(after("e5 hit e5")), ["miss"]);
    assert_eq!(allowed(after("e5 hit e5 miss f5")), ["sunk destroyer"]);
    // Three hits in a row, on two ships.
    assert_eq!(allowed(after("a1 hit j1 miss b1 hit j2 miss b2")), ["hit"]);

    for (shots, is_forced) in [("", false), ("e5", true), ("e5 hit", false)] {
        let (mut game, _) = after(shots);
        assert_eq!(game.rules.is_forced(&game.position), is_forced, "{shots}");
    }
}

#[test]
fn the_referee_takes_any_answer_that_some_fleet_could_give_and_no_shot_twice() {
    assert_eq!(after("e5").0.legal(), "miss hit");
    assert_eq!(after("e5 hit e5 miss f5").0.legal(), "miss hit sunk destroyer");
    assert_eq!(after("e5 hit e5 miss f5 sunk destroyer j1 miss g5").0.legal(), "miss hit sunk cruiser sunk submarine");
    // The end of one row does not touch the start of the next.
    assert_eq!(after("j1 hit j1 miss a2").0.legal(), "miss hit");

    let shots = after("a1 hit b1 hit").0.legal();
    assert!(shots.starts_with("b1 c1") && shots.split(' ').count() == 99, "{shots}");
}

#[test]
fn a_player_who_denies_every_hit_loses_when_no_cell_is_left() {
    let (mut game, _) = after("");
    for cell in 0..100 {
        let name = game.rules.move_name(&game.position, cell);
        game.play(&format!("{name},miss"));
        if cell < 99 {
            game.play(&format!("{name},miss"));
        }
    }
    assert_eq!(game.outcome, Outcome::AWins);
}

#[test]
fn a_player_sees_only_its_own_fleet_and_each_shot_is_told() {
    let (mut game, line) = after("e5 hit a1 hit f5 sunk destroyer h8 miss c9");
    expect![[r#"
        Fleet (Red)               Fleet (Blue)
         1 x . . . . . . . . .     1 . . . . . . . . . .
         2 . . . . . . . . . .     2 . . . . . . . . . .
         3 . . . . . . . . . .     3 . . . . . . . . . .
         4 . . . . . . . . . .     4 . . . . . . . . . .
         5 . . . . . . . . . .     5 . . . . x # . . . .
         6 . . . . . . . . . .     6 . . . . . . . . . .
         7 . . . . . . . . . .     7 . . . . . . . . . .
         8 . . . . . . . o . .     8 . . . . . . . . . .
         9 . . . . . . . . . .     9 . . ? . . . . . . .
        10 . . . . . . . . . .    10 . . . . . . . . . .
           a b c d e f g h i j       a b c d e f g h i j"#]]
    .assert_eq(&game.drawn());
    expect![[r#"
        Fleet (Red)               Fleet (Blue)
         1 x . . . . . . . . .     1 B B . . . . . . . .
         2 . . . . . . . . . .     2 B B . . . . . . . .
         3 . . . . . . . . . .     3 B B . . . . . . . .
         4 . . . . . . . . . .     4 . . . . . . . . . .
         5 . . . . . . . . . .     5 . . . . x # . . . .
         6 . . . . . . . . . .     6 . . . . . . . . . B
         7 . . . . . . . . . .     7 . . . . . . . . B B
         8 . . . . . . . o . .     8 . . . . . . . . B B
         9 . . . . . . . . . .     9 . . ? . . . . . B B
        10 . . . . . . . . . .    10 . . . . . . . . B B
           a b c d e f g h i j       a b c d e f g h i j"#]]
    .assert_eq(&game.drawn_for(&line, Seat::B));
    expect!["Red has afloat: carrier, battleship, cruiser, submarine, destroyer. Blue has afloat: carrier, battleship, cruiser, submarine."].assert_eq(&game.status());
    expect![[r#"
        Red places the carrier on a1-e1.
        Red places the battleship on a2-d2.
        Red places the cruiser on a3-c3.
        Red places the submarine on a4-c4.
        Red places the destroyer on a5-b5.
        Blue places the carrier on j6-j10.
        Blue places the battleship on i7-i10.
        Blue places the cruiser on a1-a3.
        Blue places the submarine on b1-b3.
        Blue places the destroyer on e5-f5.
        Red fires at e5.
        Red hits a ship at e5.
        Blue fires at a1.
        Blue hits a ship at a1.
        Red fires at f5.
        Red sinks the destroyer at f5.
        Blue fires at h8.
        Blue misses at h8.
        Red fires at c9."#]]
    .assert_eq(&game.events(&line).join("\n"));
}

/// Two honest players who choose at random, and the result.
fn random_match(game: &mut Match, seed: u64) -> (Line, Outcome) {
    let mut line = Line::start(&game.rules);
    for draw in 0.. {
        let seat = game.rules.seat(line.end()).unwrap();
        let moves = game.rules.moves_for(line.end(), &hand_of(&line, seat)).unwrap();
        let outcome = line.play_openly(&mut game.rules, pick(&moves, random_word(seed, draw))).unwrap();
        if outcome != Outcome::Ongoing {
            return (line, outcome);
        }
    }
    unreachable!("the loop has no end")
}

#[test]
fn the_first_to_sink_five_ships_wins() {
    let (mut game, _) = after("");
    let mut outcomes = Vec::new();
    for seed in 0..8 {
        let (line, outcome) = random_match(&mut game, seed);
        let afloat: Vec<_> = game.rules.counters(line.end()).iter().map(|counter| counter.value).collect();
        assert_eq!([afloat[0] == 0, afloat[1] == 0], [outcome == Outcome::BWins, outcome == Outcome::AWins]);
        outcomes.push(outcome);
    }
    assert!(outcomes.contains(&Outcome::AWins) && outcomes.contains(&Outcome::BWins), "{outcomes:?}");
}

#[test]
fn a_guessed_fleet_could_have_made_every_move_so_far() {
    let (mut game, _) = after("");
    for seed in 0..10 {
        let (line, _) = random_match(&mut game, seed);
        for turn in (10..line.moves().len()).step_by(23) {
            let seat = if turn % 2 == 0 { Seat::A } else { Seat::B };
            let guess = game.rules.guess_hidden(&line.positions()[turn], seat, random_word(seed, turn as u64));
            let fleet = guess.unwrap_or_else(|| panic!("no guess in match {seed}, at turn {turn}"));

            let mut hand = Hand::from(U256::ZERO);
            for (position, played) in line.steps().take(turn) {
                if game.rules.seat(position).unwrap() != seat {
                    continue;
                }
                let ship = fleet.get(hand.hidden.len()).copied();
                let allowed = game.rules.moves_for(position, &hand).unwrap();
                assert!(allowed.contains(&ship.unwrap_or(played)), "{fleet:?} in match {seed}, at turn {turn}");
                hand.hidden.extend(ship);
            }
        }
    }
}

#[test]
fn a_guess_has_only_the_ships_that_are_placed_and_is_empty_after_impossible_answers() {
    let (mut game, _) = Match::after(&Battleship::ARTIFACT, &format!("{RED} a1-e1 a2-d2"));
    let lengths =
        [Seat::A, Seat::B].map(|seat| game.rules.guess_hidden(&game.position, seat, U256::ONE).unwrap().len());
    assert_eq!(lengths, [5, 2]);

    // No ship fits a hit in a corner whose two neighbours are water.
    let (mut game, _) = after("a1 hit j1 miss a2 miss j2 miss b1 miss");
    assert_eq!(game.rules.guess_hidden(&game.position, Seat::B, U256::ONE), None);
}

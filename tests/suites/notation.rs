//! Moves and turns as people, books and match files write them.

use alloy_primitives::keccak256;
use turngrid_bindings::{
    Artifact, Backgammon, Chess, Draughts, Goofspiel, Holdem, ITurnGame::Outcome, LiarsDice, TurnGrid,
};
use turngrid_rules::{Line, Misread, Position, ReadError, RulesRunner, Step};
use turngrid_tests::{AliasedTrick, Amazons, Gomoku, StateOfAnySize};

/// A position in which texts are read.
struct Scene {
    rules: RulesRunner,
    position: Position,
}

impl Scene {
    fn after(game: &Artifact, moves: &str) -> Self {
        let mut rules = RulesRunner::new(game.runtime_code.into()).unwrap();
        let position = Line::read(&mut rules, &[moves]).unwrap().0.end().clone();
        Self { rules, position }
    }

    /// The names of the moves that a text means.
    fn read(&mut self, text: &str) -> Result<String, Misread> {
        let seat = self.rules.seat(&self.position)?;
        let steps = self.rules.read_turn(&self.position, seat, text)?;
        Ok(steps.iter().map(|(position, chosen)| self.rules.move_name(position, *chosen)).collect::<Vec<_>>().join(" "))
    }

    #[track_caller]
    fn reads(&mut self, names: &str, texts: &[&str]) -> &mut Self {
        for text in texts {
            assert_eq!(self.read(text).as_deref(), Ok(names), "{text}");
        }
        self
    }

    #[track_caller]
    fn refuses(&mut self, texts: &[&str]) -> &mut Self {
        for text in texts {
            let read = self.read(text);
            assert!(matches!(read, Err(Misread::Illegal { .. } | Misread::TooManyMoves)), "{text}: {read:?}");
        }
        self
    }

    #[track_caller]
    fn finds_ambiguous(&mut self, candidates: &[&str], texts: &[&str]) -> &mut Self {
        for text in texts {
            let read = self.read(text);
            let Err(Misread::Ambiguous(mut named)) = read else { panic!("{text}: {read:?}") };
            named.sort();
            assert_eq!(named, candidates, "{text}");
        }
        self
    }
}

fn chess(moves: &str) -> Scene {
    Scene::after(&Chess::ARTIFACT, moves)
}

fn backgammon(moves: &str) -> Scene {
    Scene::after(&Backgammon::ARTIFACT, moves)
}

#[test]
fn chess_moves_may_be_annotated() {
    chess("")
        .reads("g1f3", &["Nf3!", "Nf3?!", "Nf3!!", "g1f3?", "1. Nf3", "1.Nf3 $1", "Nf3 {Réti}", "Nf3 +=", "Nf3."])
        .refuses(&["Nf4!", "!", "1.", "1. Nf3 Nf6", "Nf3 or e4"]);
    chess("e4").reads("c7c6", &["c6?", "1...c6", "1. ... c6??", "…c6"]);
}

#[test]
fn chess_moves_may_be_long_or_short() {
    chess("")
        .reads("b1c3", &["Nb1c3", "N1c3", "N-c3", "Nb1 c3", "nc3", "NC3", "♘c3", "Nb1–c3", "b1 c3", "b1->c3"])
        .reads("e2e4", &["Pe4", "Pe2e4", "E4", "e2 - e4"])
        .refuses(&["Bb1c3", "Nb2c3", "Ngc3", "N2c3", "Pg1f3", "Nb1c4", "c5", "e2e3e4", "00"]);
    chess("e4 e5 Bc4 Nc6")
        .reads("c4f7", &["c4f7+", "Bc4f7", "Bcf7+", "Bf7+!", "B×f7†", "B:f7", "Bc4-f7+", "c4-f7"])
        .refuses(&["f7", "bxf7", "Bxf7#"]);
    chess("e4 e5 Nf3 Nf6 Bc4 Bc5").reads("e1g1", &["0-0!", "o-o", "OO", "O–O", "4.0-0"]).refuses(&["O-O-O", "O-O+"]);
    chess("e4 a6 e5 d5")
        .reads("e5d6", &["exd6 e.p.", "exd6e.p.", "exd6 ep", "ed6", "e5d6 e.p.!"])
        .refuses(&["e6 e.p."]);
}

#[test]
fn a_chess_move_cannot_claim_what_it_does_not_do() {
    chess("").refuses(&["Nxf3", "Nf3+", "e4#", "e2xe4", "g1f3+"]);
    chess("f3 e5 g4").reads("d8h4", &["d8h4#", "Qh4++", "Qd8h4+", "Qh4#!"]);
}

#[test]
fn a_chess_move_that_fits_several_names_them() {
    chess("d4 d5 Nf3 Nf6")
        .finds_ambiguous(&["b1d2", "f3d2"], &["Nd2", "nd2", "Nd2!"])
        .finds_ambiguous(&["b1d2", "c1d2"], &["B1d2"])
        .reads("f3d2", &["N3d2", "Nf3d2"])
        .reads("b1d2", &["b1d2", "B1D2"]);
    chess("a4 b5 axb5 a6 bxa6 Bb7 axb7 Nc6")
        .reads("b7a8q", &["bxa8(Q)", "bxa8/Q", "bxa8=q", "b7a8=Q", "ba8Q"])
        .finds_ambiguous(&["b7b8b", "b7b8n", "b7b8q", "b7b8r"], &["b8", "b7b8", "b7-b8"])
        .refuses(&["Bxa8=Q", "bxa8=K"]);
}

#[test]
fn a_checker_may_be_written_by_its_whole_path() {
    backgammon("6-5")
        .reads("24/18 18/13", &["24/13", "24/18/13", "24-18-13", "24/13!", "65: 24/13", "24 / 18 / 13"])
        .refuses(&["24/19/13", "24/14", "24/13*", "24/18/13/8", "24/13 8/3", "13/24", "24/13(2)"]);
    // Both routes are open, and they lead to one position.
    backgammon("4-2").reads("24/20 20/18", &["24/18"]).reads("24/22 22/18", &["24/22/18"]);
    backgammon("2-1 6/4 6/5 1-2 24/23 24/22 3-3")
        .reads("8/5 8/5", &["8/5(2)", "8/5 (2)", "8-5(2)"])
        .reads("13/10 10/7 13/10 10/7", &["13/7(2)", "13/10/7(2)"])
        .reads("24/21 24/21 13/10 13/10", &["24/21(2) 13/10(2)", "24/21(2), 13/10(2)"])
        .refuses(&["8/5(4)", "13/10(5)", "8/5(0)", "8/5(", "13/10(99999999999999999999)"]);
}

#[test]
fn a_hit_is_made_where_it_is_written() {
    // Black has blots on White's 7 and 1.
    let blots = "1-6 24/18 6/5";
    backgammon(&format!("{blots} 6-1"))
        .reads("13/7* 7/6", &["13/7*/6", "13/7/6", "13/7*6", "13/6"])
        .reads("13/7* 8/7", &["13/7* 8/7*", "13/7 8/7*"])
        .refuses(&["13/7/6*", "13/6*"]);
    backgammon(&format!("{blots} 4-1")).reads("8/4 4/3", &["8/3"]).reads("8/7* 7/3", &["8/7*/3"]);
    backgammon(&format!("{blots} 6-6")).reads("13/7* 13/7", &["13/7*(2)", "13/7(2)*", "13/7(2)"]);
    // Black has blots on White's 4 and 5, so each route hits another.
    backgammon("3-4 24/21 24/20 2-1").finds_ambiguous(&["6/4* 4/3", "6/5* 5/3"], &["6/3"]);
}

#[test]
fn the_bar_has_the_names_of_books_and_match_files() {
    // Black is on the bar. It counts from its own home, or by the board's numbers.
    backgammon("1-6 24/18 6/5 6-1 13/7* 8/7 5-4")
        .reads("bar/5 5/9", &["bar/16", "Bar/20/16", "25/16", "b/16", "25/20 20/16", "bar/9"])
        .reads("bar/5", &["25/20", "0/5"])
        .reads("bar/5 12/16", &["13/9 bar/20", "54: 25/20 13/9"])
        .refuses(&["25/5", "0/20", "bar/15", "13/9", "bar/20/9"]);
}

/// The opening of a recorded match between Mochizuki and Suzuki, as its Jellyfish file has it.
#[test]
fn a_match_file_is_read_turn_by_turn() {
    let mut scene = backgammon("");
    for (roll, turn) in [
        ("2-3", "32: 24/21 13/11"),
        ("5-2", "52: 13/8 6/4*"),
        ("5-4", "54: 25/21* 13/8"),
        ("4-3", "43: 25/21 24/21"),
        ("5-3", "53: 24/21 13/8"),
        ("6-2", "62: 13/7 7/5"),
        ("6-4", "64: 21/15 15/11"),
        ("4-4", "5) 44: 13/9 9/5 8/4* 8/4"),
        ("2-1", "21: 25/23 23/22"),
    ] {
        let roll = scene.rules.find_move(&scene.position, roll).unwrap().unwrap();
        let rolled = scene.rules.apply(&scene.position, roll).unwrap().0;
        scene.position = position_after(&mut scene.rules, &rolled, turn);
    }
    assert_eq!(scene.rules.step(&scene.position), Ok(Step::Roll));
}

fn position_after(rules: &mut RulesRunner, start: &Position, turn: &str) -> Position {
    let seat = rules.seat(start).unwrap();
    let steps = rules.read_turn(start, seat, turn).unwrap_or_else(|misread| panic!("{turn:?} {misread}"));
    let (position, chosen) = steps.last().unwrap();
    rules.apply(position, *chosen).unwrap().0
}

/// Writes a turn as GNU Backgammon does: one path for each checker, with only its ends and its hits, highest first, and
/// with equal paths counted.
fn compressed(moves: &[String]) -> String {
    let mut paths: Vec<String> = Vec::new();
    for step in moves {
        let (from, to) = step.split_once('/').unwrap();
        // `6/5 5/off` stays apart, since `6/off` is also the name of one move.
        let continues = |path: &&mut String| to != "off" && path.trim_end_matches('*').ends_with(&format!("/{from}"));
        match paths.iter_mut().find(continues) {
            Some(path) if path.ends_with('*') => *path = format!("{path}/{to}"),
            Some(path) => *path = format!("{}/{to}", path.rsplit_once('/').unwrap().0),
            None => paths.push(step.clone()),
        }
    }
    let start = |path: &str| path.split('/').next().unwrap().parse::<u8>().unwrap_or(25);
    paths.sort_by_key(|path| (25 - start(path), path.clone()));
    let counted = |equal: &[String]| match equal {
        [only] => only.clone(),
        _ => format!("{}({})", equal[0], equal.len()),
    };
    paths.chunk_by(|a, b| a == b).map(counted).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_turn_of_random_backgammon_reads_back_from_both_usual_notations() {
    let rules = &mut backgammon("").rules;
    let mut borne_off = 0;
    for seed in 0..3_u8 {
        let mut line = Line::start(rules);
        let mut turn_start = 0;
        let mut outcome = Outcome::Ongoing;
        while outcome == Outcome::Ongoing {
            let is_roll = rules.step(line.end()).unwrap() == Step::Roll;
            let moves = rules.turn(line.end()).unwrap().1;
            let luck = keccak256([&[seed], line.moves()].concat())[0];
            outcome = line.play(rules, moves[usize::from(luck) % moves.len()]).unwrap();
            if is_roll {
                turn_start = line.moves().len();
            } else if outcome == Outcome::Ongoing && rules.step(line.end()).unwrap() == Step::Roll {
                let steps = line.steps().skip(turn_start);
                let record: Vec<_> = steps.map(|(position, chosen)| rules.record_name(position, chosen)).collect();
                let numbered = record.join(" ").replace("bar", "25").replace("off", "0");
                borne_off += usize::from(numbered.contains("/0"));
                for text in [compressed(&record), numbered] {
                    assert_eq!(position_after(rules, &line.positions()[turn_start], &text), *line.end(), "{text}");
                }
            }
        }
    }
    assert!(borne_off > 10);
}

#[test]
fn a_multiple_jump_may_be_written_by_its_ends() {
    // Black's man on 15 can jump to 22, and from there to 31.
    Scene::after(&Draughts::ARTIFACT, "11-15 22-17 8-11 26-22 4-8 31-26 12-16 22-18")
        .reads("15x22 22x31", &["15x31", "15-22-31", "15:22:31", "15×22×31!"])
        .reads("15x22", &["15-22"])
        .refuses(&["15x29", "15x24x31"]);
}

#[test]
fn the_moves_of_an_authors_turn_may_be_joined_by_signs() {
    Scene::after(&Amazons::ARTIFACT, "")
        .reads("d1 d7 g7", &["d1-d7/g7", "d1-d7(g7)", "d1-d7 (g7)", "d1-d7xg7", "D1–D7/G7", "1. d1->d7, g7!", "d1d7g7"])
        .reads("d1 d7", &["d1-d7"])
        .refuses(&["d1-d7/g8", "d1-d10/g7", "d1-d7/g7/g10", "d1-d7/", "d1--d7", "d1-d7 or g7"]);
    Scene::after(&Gomoku::ARTIFACT, "").reads("h8", &["H8!", "h-8", "(h8)", "1. h8"]).refuses(&["h8-h9", "h88"]);
}

#[test]
fn numbers_are_never_guessed() {
    Scene::after(&TurnGrid::ARTIFACT, "").reads("4", &["4!", "4."]).refuses(&["4.5", "-4", "4-5", "44", "04", "4+"]);
    Scene::after(&LiarsDice::ARTIFACT, "").reads("4x2", &["4 x 2", "4X2!"]).refuses(&["4.2", "4x2 5x2"]);
    Scene::after(&Goofspiel::ARTIFACT, "prize 10").reads("12", &["Q!", "12."]).refuses(&["1 2", "1-2"]);
}

#[test]
fn a_turn_that_never_ends_and_a_huge_text_are_refused() {
    Scene::after(&StateOfAnySize::ARTIFACT, "").reads("1 2 1", &["1-2-1"]).refuses(&[&["1"; 100].join("-")]);
    chess("").refuses(&["", &"e4!".repeat(100_000), "é×€", "♞", "x", "(", "*", "{"]);
}

#[test]
fn a_line_may_be_pasted_from_a_record() {
    let rules = &mut chess("").rules;
    let (line, outcome) = Line::read(rules, &["1. f3?! {too slow} 1... e5 $1\r\n2.g4?? Qd8h4# {mate}"]).unwrap();
    assert_eq!(line.names(rules), ["f2f3", "e7e5", "g2g4", "d8h4"]);
    assert_eq!(outcome, Outcome::BWins);
    let ambiguous = Line::read(rules, &["d4 d5 Nf3 Nf6 Nd2"]).unwrap_err();
    assert_eq!(ambiguous.to_string(), r#"move 5, "Nd2", could mean b1d2 or f3d2"#);
    assert!(Line::read(rules, &["e2e4e7e5"]).is_err());

    let rules = &mut backgammon("").rules;
    let line = Line::read(rules, &["6-5 24/18/13 3-3 8/5(2)"]).unwrap().0;
    assert_eq!(line.names(rules), ["6-5", "24/18", "18/13", "3-3", "17/20", "17/20"]);
}

#[test]
fn a_card_is_recorded_by_its_name_and_a_move_by_its_alias() {
    let rules = &mut RulesRunner::new(AliasedTrick::ARTIFACT.runtime_code.into()).unwrap();
    let line = Line::read(rules, &["2h 3h 4h 5h 6h 2h"]).unwrap().0;
    assert_eq!(line.record(rules), ["2h", "3h", "4h", "5h", "6h", "play 2h"]);
}

#[test]
fn a_show_needs_every_card_of_its_hands() {
    let rules = &mut RulesRunner::new(Holdem::ARTIFACT.runtime_code.into()).unwrap();
    assert_eq!(Line::read(rules, &["As Ah ? ? fold show"]), Err(ReadError::UnknownSecret { number: 6 }));
    let line = Line::read(rules, &["As #50 7c 2d fold show"]).unwrap().0;
    assert_eq!(line.text(rules), "As Ah 7c 2d fold show:0x0:0x0");
}

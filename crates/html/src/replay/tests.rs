use turngrid_bindings::{Artifact, Backgammon, Battleship, Goofspiel, Holdem};
use turngrid_rules::Step;

use super::*;
use crate::Board;

struct Game {
    rules: RulesRunner,
    line: Line,
}

impl Game {
    fn new(artifact: &Artifact) -> Self {
        let rules = RulesRunner::new(artifact.runtime_code.into()).unwrap();
        Self { line: Line::start(&rules), rules }
    }

    /// Plays moves by their names, and returns their numbers. The line keeps no secret's value, as on chain.
    fn play(&mut self, names: &[&str]) -> Vec<u8> {
        let play_one = |name: &&str| {
            let chosen = self.rules.find_move(self.line.end(), name).unwrap().expect(name);
            self.line.play(&mut self.rules, chosen).unwrap();
            chosen
        };
        names.iter().map(play_one).collect()
    }

    fn play_first_moves(&mut self, count: usize) {
        for _ in 0..count {
            let (_, moves) = self.rules.turn(self.line.end()).unwrap();
            self.line.play(&mut self.rules, moves.first().copied().unwrap_or(0)).unwrap();
        }
    }

    fn replay(&mut self) -> Replay {
        let names = self.line.names(&mut self.rules);
        Replay::new(&mut self.rules, self.line.clone(), names)
    }

    /// The text of each turn in a seat's news.
    fn news(&mut self, seat: Seat) -> Vec<String> {
        let board = Board::of(&self.rules);
        let html = self.replay().news(&mut self.rules, &board, Some(seat));
        html.split_terminator("</li>").map(text_of).filter(|text| !text.is_empty()).collect()
    }

    fn move_list(&mut self) -> String {
        let board = Board::of(&self.rules);
        self.replay().move_list(&mut self.rules, &board, 0, "#")
    }

    /// The symbols of the pieces in a frame.
    fn pieces(&mut self, frame: usize) -> String {
        let cells = self.replay().cells(&mut self.rules, frame).unwrap();
        let symbols = cells.iter().filter(|cell| **cell != 0).map(|cell| self.rules.diagram().symbol(*cell));
        symbols.collect::<Vec<_>>().join(" ")
    }
}

fn text_of(html: &str) -> String {
    let parts = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    parts.collect::<String>().replace("&#xfe0e;", "").trim().to_owned()
}

#[test]
fn a_turn_is_a_roll_and_its_moves_and_the_opening_roll_is_the_starters() {
    let mut game = Game::new(&Backgammon::ARTIFACT);
    game.play_first_moves(4);
    let replay = game.replay();
    let starter = replay.steps()[1].seat;

    assert_eq!(replay.turns(0..4), [0..3, 3..4]);
    assert_eq!((replay.steps()[0].kind, replay.steps()[0].seat), (StepKind::Dice, starter));
    assert!(replay.steps()[3].seat.is_some() && replay.steps()[3].seat != starter);
    assert_eq!(game.move_list().matches("small-die").count(), 4);
}

#[test]
fn a_lost_turn_stays_in_the_news_while_the_opponent_plays_on() {
    let mut game = Game::new(&Backgammon::ARTIFACT);
    let is_roll = |game: &mut Game| game.rules.step(game.line.end()) == Ok(Step::Roll);
    let blocked = loop {
        let was_roll = is_roll(&mut game);
        let (seat, moves) = game.rules.turn(game.line.end()).unwrap();
        game.line.play(&mut game.rules, moves[game.line.moves().len() * 7 % moves.len()]).unwrap();
        if was_roll && is_roll(&mut game) {
            break seat;
        }
    };
    game.play_first_moves(2);

    let news = game.news(blocked);
    assert!(news.len() >= 4 && news[news.len() - 2].ends_with("and cannot move."), "{news:?}");
}

#[test]
fn the_news_starts_at_a_players_last_move_and_tells_the_result_of_two_bids() {
    let mut game = Game::new(&Goofspiel::ARTIFACT);
    game.play(&["prize 5", "9", "7", "prize 2"]);

    let news = game.news(Seat::B);
    assert!(news.len() == 2 && news[0].contains("Hearts takes the 5"), "{news:?}");
    assert_eq!(news[1], "The prize is 2.");
    let replay = game.replay();
    assert_eq!(replay.steps()[3].seat, None);
    assert_eq!(replay.status_after_news(&mut game.rules, 4, "The prize is 2. Score: 5."), "Score: 5.");
}

#[test]
fn cards_stay_face_down_until_their_show_and_are_then_drawn_in_the_whole_round() {
    let mut game = Game::new(&Holdem::ARTIFACT);
    game.play_first_moves(4);
    game.play(&["fold"]);
    assert_eq!(game.pieces(4), "?? ?? ?? ??");
    assert_eq!(game.move_list().matches("face-down card").count(), 4);

    let hands = [[51, 50], [0, 1]].map(|cards| Hand { cards: cards.into(), ..Hand::default() });
    game.line.show(&mut game.rules, hands).unwrap();
    game.play_first_moves(4);
    assert_eq!([1, 4, 10].map(|frame| game.pieces(frame)), ["As", "2c 2d As Ah", "?? ?? ?? ??"]);
    let news = game.news(Seat::A);
    assert_eq!(news, ["Red folds.", "Blue wins 1 chip. Red had A♠ A♥, and Blue had 2♣ 2♦.", "New cards are dealt."]);
    assert_eq!([6, 10].map(|frame| game.replay().frame_name(frame)), ["The show after move 5", "Move 9 of 9"]);
}

#[test]
fn a_fleet_is_named_only_after_the_closing_audit_and_a_shot_is_one_turn_with_its_answer() {
    let mut game = Game::new(&Battleship::ARTIFACT);
    let fleet = ["a1-e1", "a2-d2", "a3-c3", "a4-c4", "a5-b5"];
    let hands = [game.play(&fleet), game.play(&fleet)].map(|hidden| Hand { hidden, ..Hand::default() });
    game.play(&["j10"]);
    assert_eq!(game.news(Seat::A), ["Red fires at j10."]);
    game.play(&["miss"]);

    assert_eq!(game.replay().turns(0..12), [0..5, 5..10, 10..12]);
    assert_eq!(game.news(Seat::B), ["Blue makes a hidden move.", "Red misses at j10."]);
    assert!(!game.move_list().contains("a1-e1"));
    assert_eq!(game.replay().marked_from(), 10);
    assert_eq!(game.pieces(12), "o");

    game.line.close(hands);
    assert_eq!(game.move_list().matches("a1-e1").count(), 2);
    assert_eq!(game.pieces(1), "R R R R R");
}

#[test]
fn markup_in_a_sentence_or_a_note_stays_text() {
    let mut game = Game::new(&Holdem::ARTIFACT);
    game.play_first_moves(4);
    game.play(&["call"]);
    let board = Board::of(&game.rules);
    let mut replay = game.replay();
    replay.moves_mut().for_each(|step| step.notes.push(Note::Tag("<img>".into())));

    for html in [replay.move_list(&mut game.rules, &board, 0, "#"), board.words("<img> As")] {
        assert!(html.contains("&#60;img&#62;") && !html.contains("<img"), "{html}");
    }
}

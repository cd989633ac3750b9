//! Describes steps in sentences: the rules' own, or else plain ones.

use std::ops::Range;

use askama::Template;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{RulesRunner, Shape};

use super::{Replay, ReplayStep, StepKind};
use crate::{Board, words};

/// A player who has not moved for longer than this gets only the latest turns. The move list has the rest.
const MOST_TURNS: usize = 12;

#[derive(Template)]
#[template(path = "news.html")]
struct News<'a> {
    turns: Vec<NewsTurn<'a>>,
}

struct NewsTurn<'a> {
    swatch: &'a str,
    is_show: bool,
    /// As HTML.
    sentences: Vec<String>,
}

impl Replay {
    /// A seat's last move and all that has happened since, as HTML. With no seat, the last turn and what followed it.
    pub fn news(&self, rules: &mut RulesRunner, board: &Board, seat: Option<Seat>) -> String {
        let start = match seat {
            Some(_) => self.steps.iter().rposition(|step| step.chooser() == seat).unwrap_or(0),
            None => self.marked_from(),
        };
        self.describe(rules, board, start..self.steps.len())
    }

    /// The step that leads to a frame, as HTML.
    pub fn news_at(&self, rules: &mut RulesRunner, board: &Board, frame: usize) -> String {
        self.describe(rules, board, frame.saturating_sub(1)..frame)
    }

    /// A frame's status text, without a first sentence that the news has already given.
    pub fn status_after_news(&self, rules: &mut RulesRunner, frame: usize, status: &str) -> String {
        let reported = frame.checked_sub(1).map(|index| self.sentence(rules, index)).unwrap_or_default();
        status.strip_prefix(&reported).unwrap_or(status).trim_start().to_owned()
    }

    /// What a step did, as plain text.
    pub(super) fn sentence(&self, rules: &mut RulesRunner, index: usize) -> String {
        let step = &self.steps[index];
        let who = step.seat.map_or("Chance", |seat| rules.seat_name(seat)).to_owned();
        let name = match (step.kind, &step.name) {
            (StepKind::Show, _) => return self.show_sentence(rules, index),
            (StepKind::Deal, None) => return format!("{who} is dealt a card."),
            (_, None) => return format!("{who} makes a hidden move."),
            (StepKind::Planned, Some(name)) => return format!("{who} will play {name}."),
            (_, Some(name)) => name,
        };
        self.line.event_text(rules, step.turn).unwrap_or_else(|| match step.kind {
            StepKind::Deal => format!("{who} is dealt {name}."),
            StepKind::Flip => format!("{name} is turned up."),
            StepKind::Dice | StepKind::Roll if step.seat.is_none() => format!("Chance gives {name}."),
            StepKind::Dice | StepKind::Roll => format!("{who} rolls {name}."),
            _ => format!("{who} plays {name}."),
        })
    }

    fn show_sentence(&self, rules: &mut RulesRunner, index: usize) -> String {
        let Some(show) = self.next_show(index) else { return String::new() };
        rules.show_text(&show.position, &show.hands).unwrap_or_else(|| {
            let [a, b] = show.names(rules);
            format!("{} had {a}, and {} had {b}.", rules.seat_name(Seat::A), rules.seat_name(Seat::B))
        })
    }

    fn describe(&self, rules: &mut RulesRunner, board: &Board, steps: Range<usize>) -> String {
        let mut turns = self.turns(steps);
        turns.drain(..turns.len().saturating_sub(MOST_TURNS));
        News { turns: turns.into_iter().map(|turn| self.describe_turn(rules, board, turn)).collect() }.to_string()
    }

    fn describe_turn<'a>(&self, rules: &mut RulesRunner, board: &'a Board, turn: Range<usize>) -> NewsTurn<'a> {
        let first = &self.steps[turn.start];
        // The sentence of a second move is about both players, and that of a forced move may be about either.
        let owner = first.owner().filter(|_| !matches!(first.kind, StepKind::SecondMove | StepKind::Forced));
        let is_show = first.kind == StepKind::Show;
        let are_one_sentence = |a: &ReplayStep, b: &ReplayStep| match a.kind {
            StepKind::Deal | StepKind::Flip => b.kind == a.kind,
            _ => a.kind == StepKind::Hidden && b.kind == a.kind && b.name.is_none(),
        };
        let mut sentences = Vec::new();
        let mut index = turn.start;
        for run in self.steps[turn.clone()].chunk_by(are_one_sentence) {
            let text = match (run[0].kind, run[0].seat) {
                _ if run.len() == 1 => self.sentence(rules, index),
                (StepKind::Hidden, Some(seat)) => {
                    format!("{} makes {} hidden moves.", rules.seat_name(seat), run.len())
                }
                (StepKind::Flip, _) => {
                    let cards: Vec<_> = run.iter().filter_map(|step| step.name.as_deref()).collect();
                    format!("{} are turned up.", cards.join(" "))
                }
                _ => "New cards are dealt.".into(),
            };
            let dice = run[0].name.as_deref().filter(|_| run[0].kind == StepKind::Dice).map(words::dice);
            if !(index + 1 < turn.end && self.is_repeated_by_answer(rules, index)) {
                sentences.push(dice.unwrap_or_default() + &board.words(&text));
            }
            index += run.len();
        }
        if is_show {
            sentences.extend(self.shared_cards(rules, board, turn.start).iter().map(|text| board.words(text)));
        }
        NewsTurn { swatch: owner.map_or("", |seat| board.swatch(&(seat as usize))), is_show, sentences }
    }

    /// Whether the forced answer to a move names the mover and the move again, as "Red misses at a2." does after "Red
    /// fires at a2.". The step must not be the last.
    fn is_repeated_by_answer(&self, rules: &mut RulesRunner, index: usize) -> bool {
        let ReplayStep { kind: StepKind::Move, seat: Some(seat), name: Some(name), .. } = &self.steps[index] else {
            return false;
        };
        if self.steps[index + 1].kind != StepKind::Forced {
            return false;
        }
        let answer = self.sentence(rules, index + 1);
        answer.starts_with(rules.seat_name(*seat)) && answer.ends_with(&format!(" {name}."))
    }

    /// The cards that lay face up between the players at a show. The next round clears them from the board at once.
    fn shared_cards(&self, rules: &mut RulesRunner, board: &Board, frame: usize) -> Vec<String> {
        let cells = self.cells(rules, frame).unwrap_or_default();
        let mut texts = Vec::new();
        for area in board.areas.iter().filter(|area| area.is_tray && area.owner.is_none() && !area.name.is_empty()) {
            let pieces = area.cells.iter().filter_map(|cell| Some(board.piece(*cells.get(*cell)?)));
            let cards: Vec<_> =
                pieces.filter(|it| it.shape == Some(Shape::Card)).map(|it| it.symbol.as_str()).collect();
            if !cards.is_empty() {
                texts.push(format!("{}: {}", area.name, cards.join(" ")));
            }
        }
        texts
    }
}

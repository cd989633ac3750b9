//! The list of a match's steps, grouped by turn.

use std::ops::Range;

use askama::Template;
use turngrid_rules::RulesRunner;

use super::{Note, Replay, ReplayStep, StepKind};
use crate::{Board, words};

#[derive(Template)]
#[template(path = "move_list.html")]
struct MoveList<'a> {
    board: &'a Board,
    turns: Vec<ListedTurn<'a>>,
    shown: usize,
    link: &'a str,
    frame_name: String,
}

struct ListedTurn<'a> {
    seat: Option<usize>,
    /// The number of its first move. A show has none.
    number: Option<usize>,
    steps: Vec<ListedStep<'a>>,
    /// What two simultaneous moves led to.
    result: Option<String>,
}

struct ListedStep<'a> {
    frame: usize,
    step: &'a ReplayStep,
    /// As HTML. It is `None` for a secret.
    label: Option<String>,
    /// The seat that gets this card, unless it also got the card before.
    receiver: Option<usize>,
}

impl ListedStep<'_> {
    /// The seat that got this step's card, if the step dealt one face down.
    fn dealt_to(&self) -> Option<usize> {
        self.step.seat.filter(|_| self.step.kind == StepKind::Deal).map(|seat| seat as usize)
    }
}

impl ListedTurn<'_> {
    /// A's turns are listed on the left and B's on the right, unless they need the whole width.
    fn class(&self) -> &'static str {
        let has_text = self.steps.iter().flat_map(|listed| &listed.step.notes).any(|note| *note != Note::Random);
        match self.seat {
            Some(_) if has_text => "wide",
            Some(seat) => ["left", "right"][seat],
            None => "wide shared",
        }
    }
}

impl Replay {
    /// The move list and the buttons that step through it, as HTML, with the frame `shown` as the current one. Each
    /// step links to `link` followed by its frame.
    pub fn move_list(&self, rules: &mut RulesRunner, board: &Board, shown: usize, link: &str) -> String {
        let turns =
            self.turns(0..self.steps.len()).into_iter().map(|turn| self.list_turn(rules, board, turn)).collect();
        MoveList { board, turns, shown, link, frame_name: self.frame_name(shown) }.to_string()
    }

    /// Divides steps into turns: all that one seat does and rolls in a row, with the forced answers to it.
    pub(super) fn turns(&self, steps: Range<usize>) -> Vec<Range<usize>> {
        let mut turns: Vec<Range<usize>> = Vec::new();
        for index in steps {
            let step = &self.steps[index];
            let belongs_to = |first: &ReplayStep| match (first.kind, step.kind) {
                (StepKind::Show | StepKind::SecondMove, _) | (_, StepKind::Show) => false,
                (StepKind::Hidden, kind) => kind == StepKind::Hidden && first.seat == step.seat,
                (_, StepKind::Forced) if first.owner().is_some() => true,
                _ => first.owner() == step.owner(),
            };
            match turns.last_mut().filter(|turn| belongs_to(&self.steps[turn.start])) {
                Some(turn) => turn.end += 1,
                None => turns.push(index..index + 1),
            }
        }
        turns
    }

    fn list_turn(&self, rules: &mut RulesRunner, board: &Board, turn: Range<usize>) -> ListedTurn<'_> {
        let first = &self.steps[turn.start];
        let result = (first.kind == StepKind::SecondMove).then(|| self.line.event_text(rules, first.turn)).flatten();
        let turn_start = turn.start;
        let list_step = |index: usize| {
            let step = &self.steps[index];
            let label = match step.kind {
                StepKind::Show => Some(board.words(&self.sentence(rules, index))),
                StepKind::Dice => step.name.as_deref().map(words::dice),
                _ => step.name.as_deref().map(|name| board.words(name)),
            };
            let follows_own_card = index > turn_start && self.steps[index - 1].seat == step.seat;
            let receiver = step.seat.filter(|_| step.kind == StepKind::Deal && !follows_own_card);
            ListedStep { frame: index + 1, step, label, receiver: receiver.map(|seat| seat as usize) }
        };
        ListedTurn {
            seat: first.owner().map(|seat| seat as usize),
            number: (first.kind != StepKind::Show).then_some(first.turn + 1),
            steps: turn.map(list_step).collect(),
            result,
        }
    }
}

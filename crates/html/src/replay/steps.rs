//! Finds what kind each step of a match is, and whose.

use std::collections::BTreeMap;

use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Line, Move, Position, RulesRunner, Step};

use crate::words::faces_in;

/// A move, a roll, a card, or the showing of both hands.
#[derive(Clone, Debug)]
pub struct ReplayStep {
    /// What kind of step it is.
    pub kind: StepKind,
    /// The seat that made it, rolled it or got it. A face-up card, a show and a roll for both seats have none.
    pub seat: Option<Seat>,
    /// How many moves came before it. Shows do not count.
    pub turn: usize,
    /// What the move is called, unless it is still secret. A show has no name.
    pub name: Option<String>,
    /// What the move list says under it.
    pub notes: Vec<Note>,
}

/// The kinds of step that a page tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// A move that its player chose openly, or the first of two that were chosen at once.
    Move,
    /// The second of two moves that were chosen at once. Its sentence tells the result of both.
    SecondMove,
    /// A move that left no choice, such as the answer to a shot.
    Forced,
    /// A move that the opponent did not see.
    Hidden,
    /// A move that the visitor has chosen, and has not sent.
    Planned,
    /// A roll of six-sided dice.
    Dice,
    /// Any other roll.
    Roll,
    /// A card that was dealt face down.
    Deal,
    /// A card that was turned face up.
    Flip,
    /// The showing of both hands.
    Show,
}

/// A remark on a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// What the player published with the move.
    Tag(String),
    /// Why an engine or a model chose the move.
    Reasoning(String),
    /// The move was drawn at random, to vary a season's openings.
    Random,
}

impl ReplayStep {
    /// The seat whose turn this step is a part of. Dealing is a turn of its own.
    pub(super) fn owner(&self) -> Option<Seat> {
        self.seat.filter(|_| self.kind != StepKind::Deal)
    }

    /// The seat that chose this step, if one did and has sent it.
    pub(super) fn chooser(&self) -> Option<Seat> {
        self.seat.filter(|_| matches!(self.kind, StepKind::Move | StepKind::SecondMove | StepKind::Hidden))
    }
}

/// A step on which the rules fail is listed as a move, so that the rest of the match can still be read.
pub(super) fn steps_of(rules: &mut RulesRunner, line: &Line, names: Vec<String>) -> Vec<ReplayStep> {
    let mut steps: Vec<ReplayStep> = Vec::new();
    let mut are_dice = BTreeMap::new();
    let mut previous = Step::Move;
    for (turn, ((position, _), name)) in line.steps().zip(names).enumerate() {
        let step = rules.step(position).unwrap_or(Step::Move);
        let kind = match step {
            Step::Roll if is_dice(rules, position, &mut are_dice) => StepKind::Dice,
            Step::Roll => StepKind::Roll,
            Step::Hide => StepKind::Hidden,
            Step::Deal => StepKind::Deal,
            Step::Flip => StepKind::Flip,
            _ if previous == Step::Both => StepKind::SecondMove,
            _ if rules.is_forced(position) => StepKind::Forced,
            _ => StepKind::Move,
        };
        let seat = match step {
            Step::Roll => roller(rules, line, turn),
            Step::Flip => None,
            _ => rules.seat(position).ok(),
        };
        let is_secret = line.secret_at(turn).is_some_and(|secret| !secret.is_known);
        steps.push(ReplayStep { kind, seat, turn, name: (!is_secret).then_some(name), notes: Vec::new() });
        previous = step;
    }
    for show in line.shows().iter().rev() {
        let step = ReplayStep { kind: StepKind::Show, seat: None, turn: show.turn, name: None, notes: Vec::new() };
        steps.insert(show.turn.min(steps.len()), step);
    }
    steps
}

/// Whose roll a turn is. An opening roll may decide who starts, and a roll before simultaneous moves is nobody's.
fn roller(rules: &mut RulesRunner, line: &Line, turn: usize) -> Option<Seat> {
    let after = &line.positions()[turn + 1];
    match rules.step(after) {
        Ok(Step::Both) => None,
        Ok(Step::Move) if turn == 0 => rules.seat(after).ok(),
        _ => rules.seat(&line.positions()[turn]).ok(),
    }
}

/// Whether every result of a roll is named as six-sided dice are. `known` has the answer for each list of results.
fn is_dice(rules: &mut RulesRunner, position: &Position, known: &mut BTreeMap<Vec<Move>, bool>) -> bool {
    let Ok((_, results)) = rules.turn(position) else { return false };
    *known.entry(results).or_insert_with(|| {
        let names = rules.move_names(position).unwrap_or_default();
        names.iter().all(|name| faces_in(name).is_some()) && names.iter().any(|name| name.contains('6'))
    })
}

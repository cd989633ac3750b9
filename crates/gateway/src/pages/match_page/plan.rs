//! The moves of a turn that the visitor has chosen, and has not sent yet.

use turngrid_bindings::IDealer::Phase;
use turngrid_domain::{Match, Move, Position, Step};
use turngrid_rules::{Line, RulesRunner};

use super::{ReplayQuery, calls::turn_key, number_in};
use crate::games::{GameSnapshot, TurnPreview};

pub(super) struct Plan {
    /// The open moves so far.
    pub moves: Vec<Move>,
    /// The choices after which the turn goes on. Their buttons send nothing, and show the next choices.
    pub continuing_moves: Vec<Move>,
    /// How many hidden moves the visitor has chosen. The public position after them is the same whatever they are.
    pub hidden: usize,
    /// Whether those are all the hidden moves that are due.
    pub is_complete: bool,
    /// The position after the planned moves.
    pub position: Position,
}

impl Plan {
    /// The plan that a request names, and the line with its open moves at the end.
    pub fn of(query: &ReplayQuery, game: &mut GameSnapshot, state: &Match, phase: Phase, line: Line) -> (Self, Line) {
        let rules = &mut game.rules;
        // A plan is dropped once its turn has been sent, or the match has ended in another way.
        let is_current = query.at == Some(turn_key(state)) && state.awaits_move();
        let mut plan = Self {
            moves: Vec::new(),
            continuing_moves: Vec::new(),
            hidden: 0,
            is_complete: false,
            position: line.end().clone(),
        };
        if phase == Phase::Hide && is_current {
            plan.add_hidden(rules, state, query.hidden.as_deref().and_then(number_in).unwrap_or(0) as usize);
        }
        // An open move can give a hand away, so the gateway must not see one before it is sent.
        if rules.is_audited() {
            return (plan, line);
        }

        let mut preview = TurnPreview::new(game.game, state, line);
        if is_current {
            preview = preview.after(rules, query.planned.as_deref().unwrap_or_default()).unwrap_or(preview);
        }
        plan.moves = preview.planned.moves().to_vec();
        plan.continuing_moves = preview.continuing_moves(rules);
        plan.position = preview.line.end().clone();
        (plan, preview.line)
    }

    fn add_hidden(&mut self, rules: &mut RulesRunner, state: &Match, count: usize) {
        let turns_left = rules.turn_limit().saturating_sub(state.total_turns.into());
        while self.hidden < count && !self.is_complete {
            let Ok(next) = rules.apply_secret(&self.position) else { return };
            self.hidden += 1;
            let goes_on = rules.step(&next) == Ok(Step::Hide) && rules.seat(&next).ok() == state.due_seat();
            self.is_complete = !goes_on || self.hidden >= turns_left;
            self.position = next;
        }
    }
}

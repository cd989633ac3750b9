//! Shows a match after moves that a player has chosen and not sent. A client that cannot run the rules can then collect
//! a whole turn, and send it with `submitTurnAt`. The gateway stores nothing: each request names the moves.

use turngrid_client::{GameContract, PlannedTurn};
use turngrid_domain::{Match, Move};
use turngrid_evm::json::FieldError;
use turngrid_rules::{DrawCause, Line, RulesRunner};

use crate::error::ApiError;

#[derive(Clone)]
pub(crate) struct TurnPreview {
    pub planned: PlannedTurn,
    /// The match's line of play, with the planned moves at its end.
    pub line: Line,
    can_plan: bool,
}

impl TurnPreview {
    /// The match as it is on chain. `line` is its line of play.
    pub fn new(game: &GameContract, state: &Match, line: Line) -> Self {
        // Under an audit a move may be hidden, or give the hand away, so no client is invited to put one in a URL.
        let can_plan = game.has_turn_writes() && !game.is_audited() && state.awaits_move();
        Self { planned: PlannedTurn::new(game, state), line, can_plan }
    }

    /// The match after a list of moves such as `3,17`. It fails unless the turn goes on after each of them.
    pub fn after(&self, rules: &mut RulesRunner, moves: &str) -> Result<Self, ApiError> {
        let mut preview = self.clone();
        for text in moves.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            if rules.is_audited() {
                let problem = "would show the gateway your secrets in this game: run the rules on an EVM of your own";
                return Err(FieldError::new("planned", problem).into());
            }
            let chosen: Move =
                text.parse().map_err(|_| FieldError::new("planned", "must be move numbers, separated by commas"))?;
            if !preview.legal_moves(rules).contains(&chosen) || !preview.goes_on_after(rules, chosen) {
                let problem = format!("{chosen} is not one of the `continuing_moves` at that point of the turn");
                return Err(FieldError::new("planned", problem).into());
            }
            preview.planned.add(rules, chosen)?;
            preview.line.play(rules, chosen).map_err(|error| ApiError::rules_failed(self.planned.start().id, error))?;
        }
        Ok(preview)
    }

    /// The legal moves that another move can follow in the same transaction.
    pub fn continuing_moves(&self, rules: &mut RulesRunner) -> Vec<Move> {
        let mut moves = self.legal_moves(rules);
        moves.retain(|chosen| self.goes_on_after(rules, *chosen));
        moves
    }

    fn legal_moves(&self, rules: &mut RulesRunner) -> Vec<Move> {
        if self.can_plan { rules.legal_moves(self.planned.state()).unwrap_or_default() } else { Vec::new() }
    }

    /// `submitTurnAt` reverts if a move follows the end of the match, and a repetition can end it in mid-turn.
    fn goes_on_after(&self, rules: &mut RulesRunner, chosen: Move) -> bool {
        let Some(next) = self.planned.continuation(rules, chosen) else { return false };
        if rules.repetition_key(&next).is_zero() {
            return true;
        }
        let mut line = self.line.clone();
        let cause = line.play(rules, chosen).and_then(|_| line.draw_cause(rules));
        cause.is_ok_and(|cause| cause != Some(DrawCause::Repetition))
    }
}

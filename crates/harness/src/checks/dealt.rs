//! Checks the requirements that the dealer adds for the order of steps, and for simultaneous moves.

use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Position, Step, calls};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Flaw, fail},
};

impl Checker {
    /// Returns a position's step. The referee of a `StateRules` game refuses a step that `features` does not declare.
    pub(super) fn declared_step(&mut self, position: &Position) -> Result<Step, CheckError> {
        let Some(features) = self.rules.features() else { return self.packed_step(position) };
        let call = calls::step_of(position);
        let step = self.rules.call(&call)?;
        let (feature, results) = match step {
            Step::Roll if !features.rolls => ("rolls", "(bool isDeclared,,)"),
            Step::Both if !features.sealed_moves => ("sealedMoves", "(, bool isDeclared,)"),
            Step::Show | Step::Hide | Step::Deal | Step::Flip if !features.hands => ("hands", "(,, bool isDeclared)"),
            _ => return Ok(step),
        };
        let problem = format!(
            "stepOf gives Step.{step:?}, which the referee would refuse: override features(), and return true for \
             `{feature}`"
        );
        let assertion =
            format!("{results} = rules.features();\nassert(isDeclared || rules.stepOf(board) != Step.{step:?});");
        Err(Flaw::of(Check::Turn, &call, problem, assertion).into())
    }

    fn packed_step(&mut self, position: &Position) -> Result<Step, CheckError> {
        let step = self.rules.step(position)?;
        if !matches!(step, Step::Hide | Step::Deal | Step::Flip) {
            return Ok(step);
        }
        let problem = format!("stepOf gives Step.{step:?}, which DealtRules does not have: inherit StateRules instead");
        let assertion = format!("assert(rules.stepOf(board) != Step.{step:?});");
        Err(Flaw::of(Check::Turn, &calls::step_of(position), problem, assertion).into())
    }

    /// Runs [`Check::Turn`] for a show or a face-down card.
    pub(super) fn no_move_is_due(&mut self, position: &Position, step: Step) -> Result<(), CheckError> {
        if self.rules.turn(position)?.1.is_empty() {
            return Ok(());
        }
        let advice = if step == Step::Deal { ". The referee draws the card, so return an empty list" } else { "" };
        let problem = format!("there are legal moves at a {step:?}{advice}");
        let assertion =
            format!("assert(rules.stepOf(board) != Step.{step:?} || rules.legalMovesOf(board).length == 0);");
        fail(Check::Turn, &calls::legal_moves_of(position), problem, assertion)
    }

    /// Checks a legal first move of a simultaneous round. The second seat seals its move before the first seat moves,
    /// so the second seat's legal moves must not depend on the first move.
    pub(super) fn first_of_both(&mut self, position: &Position, chosen: u8) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Both {
            return Ok(());
        }
        let (first, moves) = self.rules.turn(position)?;
        let (next, outcome) = self.rules.apply(position, chosen)?;
        let name = |checker: &mut Self, chosen| checker.rules.move_name(position, chosen);
        let call = calls::apply_move(position, chosen);
        if outcome != Outcome::Ongoing || self.rules.step(&next)? != Step::Move || self.rules.seat(&next)? == first {
            let problem = format!(
                "after {}, the first of two moves at once, the other seat's Move must follow",
                name(self, chosen)
            );
            let assertion = format!(
                "(board, outcome) = rules.applyMove(board, {chosen});\n\
                 assert(outcome == Outcome.Ongoing && rules.stepOf(board) == Step.Move);\n\
                 assert(rules.seatToMove(board) != Seat.{first:?});"
            );
            return fail(Check::Move(chosen), &call, problem, assertion);
        }
        if chosen == moves[0] {
            return Ok(());
        }
        self.first_of_both(position, moves[0])?;
        let other = self.rules.apply(position, moves[0])?.0;
        if self.rules.turn(&next)?.1 != self.rules.turn(&other)?.1 {
            let a = name(self, moves[0]);
            let b = name(self, chosen);
            let problem =
                format!("the second seat's moves depend on the first's choice: they differ after {a} and after {b}");
            let call = calls::legal_moves_of(&next);
            let assertion = self.dialect().assert_same_after("legalMovesOf(#)", moves[0], chosen);
            return fail(Check::Move(chosen), &call, problem, assertion);
        }
        Ok(())
    }
}

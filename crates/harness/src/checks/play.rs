//! Checks the functions that the referee and the bots call.

use alloy_primitives::aliases::U192;
use turngrid_bindings::{
    GAS_CAP,
    ITurnGame::{ITurnGameErrors, Seat},
};
use turngrid_rules::{Position, Step, calls, steps::is_choice};

use super::{
    checker::{Checker, first_duplicate},
    failed_call::{describe_failure, flaw_from_failed_call},
    flaw::{Check, CheckError, Flaw},
};

impl Checker {
    /// Returns a position's `repetitionKey`, or zero if the game has none or its referee counts no repetitions.
    pub fn key(&mut self, position: &Position) -> Result<U192, Flaw> {
        let key = self
            .call_if_implemented(&calls::repetition_key(position))
            .map_err(|error| flaw_from_failed_call(self.game, Check::RepetitionKey, &error))?;
        Ok(key.filter(|_| !self.rules.is_dealt()).unwrap_or_default())
    }

    pub(super) fn consistency(&mut self, position: &Position) -> Result<(), CheckError> {
        let call = calls::is_consistent(position);
        if self.call_if_implemented(&call)? == Some(false) {
            let assertion = "assert(rules.isConsistent(board));".into();
            return Err(Flaw::of(Check::Consistency, &call, "isConsistent is false".into(), assertion).into());
        }
        Ok(())
    }

    pub(super) fn mover_and_moves(&mut self, position: &Position) -> Result<(Step, Seat, Vec<u8>), CheckError> {
        let step = self.declared_step(position)?;
        let (seat, moves) = self.rules.turn(position)?;
        let flaw = if matches!(step, Step::Show | Step::Deal) {
            return self.no_move_is_due(position, step).map(|()| (step, seat, moves));
        } else if *position == self.rules.initial() && is_choice(step) && seat != Seat::A {
            let problem = "seatToMove gives the first move to B, but A moves first".into();
            Flaw::of(
                Check::Turn,
                &calls::seat_to_move(position),
                problem,
                "assert(rules.seatToMove(board) == Seat.A);".into(),
            )
        } else if moves.is_empty() && step == Step::Flip {
            let problem = "there is no legal move at a Flip, where legalMovesOf must list the cards that could come";
            let assertion = "assert(rules.legalMovesOf(board).length != 0);";
            Flaw::of(Check::Turn, &calls::legal_moves_of(position), problem.into(), assertion.into())
        } else if moves.is_empty() {
            let problem = "there is no legal move and no outcome".into();
            let assertion = "assert(rules.legalMovesOf(board).length != 0);".into();
            let flaw = Flaw::of(Check::Turn, &calls::legal_moves_of(position), problem, assertion);
            // Usually the last move should have ended the match, so the failure points at that move.
            Flaw { call: flaw.call.filter(|_| *position == self.rules.initial()), ..flaw }
        } else if let Some((first, second)) = first_duplicate(&moves) {
            let assertion = format!(
                "uint8[] memory moves = rules.legalMovesOf(board);\n\
                 assert(moves.length <= {second} || moves[{first}] != moves[{second}]);"
            );
            Flaw::of(
                Check::Turn,
                &calls::legal_moves_of(position),
                format!("move {} is listed twice", moves[first]),
                assertion,
            )
        } else {
            return Ok((step, seat, moves));
        };
        Err(flaw.into())
    }

    pub(super) fn any_move(&mut self, position: &Position, chosen: u8) -> Result<(), CheckError> {
        // A hidden move never reaches `applyMove`.
        if self.rules.is_audited() && self.rules.step(position)? == Step::Hide {
            return Ok(());
        }
        let is_listed = self.rules.turn(position)?.1.contains(&chosen);
        Ok(self.try_move(position, chosen, is_listed)?)
    }

    /// Runs [`Check::Move`] for a caller that already knows whether the move is listed as legal.
    pub fn try_move(&mut self, position: &Position, chosen: u8, is_listed: bool) -> Result<(), Flaw> {
        let problem = match (is_listed, self.rules.apply(position, chosen)) {
            (true, Ok(_)) => {
                return self.first_of_both(position, chosen).map_err(|stop| self.flaw(Check::Move(chosen), stop));
            }
            (false, Err(error)) if matches!(error.cause.decoded(), Some(ITurnGameErrors::InvalidMove(_))) => {
                return Ok(());
            }
            (false, Ok(_)) => format!("move {chosen} is accepted but not listed"),
            (true, Err(error)) if error.invalid_state.is_some() => {
                return Err(flaw_from_failed_call(self.game, Check::Move(chosen), &error));
            }
            (true, Err(error)) => {
                let name = self.rules.move_name(position, chosen);
                format!("move {name} is listed but refused: applyMove {}", describe_failure(self.game, &error))
            }
            (false, Err(error)) => format!(
                "illegal move {chosen} must revert with InvalidMove(), but applyMove {}",
                describe_failure(self.game, &error)
            ),
        };
        let assertion = format!(
            "bool listed = _lists(rules.legalMovesOf(board), {chosen});\n\
             try rules.applyMove{{gas: {GAS_CAP}}}(board, {chosen}) {{\n    \
                 require(listed, \"accepted but not listed\");\n\
             }} catch (bytes memory reason) {{\n    \
                 require(!listed, \"listed but refused\");\n    \
                 assert(bytes4(reason) == bytes4(keccak256(\"InvalidMove()\")));\n\
             }}"
        );
        let call = calls::apply_move(position, chosen);
        Err(Flaw::of(Check::Move(chosen), &call, problem, assertion))
    }

    pub(super) fn readable(&mut self, position: &Position) -> Result<(), CheckError> {
        self.rules.turn(position)?;
        self.rules.cells(position)?;
        Ok(())
    }

    pub(super) fn evaluation(&mut self, position: &Position) -> Result<(), CheckError> {
        self.call_if_implemented(&calls::evaluate(position))?;
        Ok(())
    }
}

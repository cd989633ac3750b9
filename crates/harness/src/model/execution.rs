//! One call in progress on the model, with the checks and state changes that the referee and the dealer share.

use alloy_primitives::{Address, LogData, U256, aliases::U192};
use alloy_sol_types::{SolError, SolEvent};
use turngrid_bindings::ITurnGame::*;

use super::state::{ModelMatch, RefereeModel, reason_name};
use crate::{Fault, RulesModel};

/// Why a call does not go through.
pub(crate) enum CallError {
    /// It should revert with this data.
    Revert(Vec<u8>),
    /// The rules themselves are broken.
    Fault(Fault),
}

impl From<Fault> for CallError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(super) fn require(holds: bool, error: impl SolError) -> Result<(), CallError> {
    if holds { Ok(()) } else { Err(CallError::Revert(error.abi_encode())) }
}

pub(super) struct Execution<'a> {
    pub model: &'a mut RefereeModel,
    pub rules: &'a mut dyn RulesModel,
    pub sender: Address,
    pub events: Vec<LogData>,
}

impl Execution<'_> {
    pub fn require_due(&self, id: U256) -> Result<ModelMatch, CallError> {
        let state = self.find_in(id, Status::Active)?;
        require(self.sender == state.mover(), NotYourTurn { id, currentTurn: state.mover() })?;
        require(self.model.can_move(&state), DeadlinePassed { id, deadline: U256::from(state.deadline) })?;
        Ok(state)
    }

    /// Ends the match if its position or a limit says so, and returns whether that has happened.
    pub fn end_if_over(&mut self, id: U256, is_cut_short: bool) -> bool {
        let [a, b] = self.at(id).players;
        match self.at(id).position.outcome {
            Outcome::AWins => self.end(id, a, Reason::Win),
            Outcome::BWins => self.end(id, b, Reason::Win),
            Outcome::Ongoing if !is_cut_short => return false,
            _ => self.end(id, Address::ZERO, Reason::Draw),
        }
        true
    }

    pub fn restart_clock(&mut self, id: U256) {
        let now = self.model.now;
        let turn = self.model.clocks.turn;
        let state = self.at(id);
        state.changed_at = now;
        state.deadline = now + turn;
    }

    pub fn settle(&mut self, id: U256, winner: Address, reason: Reason) {
        let now = self.model.now;
        let state = self.at(id);
        state.status = Status::Settled;
        state.winner = winner;
        state.reason = reason;
        state.played_at = now;
        state.changed_at = now;
        self.emit(GameFinished { gameId: id, winner, reason: reason_name(reason).into() });
    }

    pub fn require_position(&self, id: U256, turn: u16, board: U192) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Active)?;
        require(turn == state.turns, WrongTurn { id, turn, totalTurns: state.turns })?;
        let current = state.position.board_value().unwrap_or(self.model.packed_board);
        require(board == current, WrongBoard { id, board, currentBoard: current })
    }

    pub fn find(&self, id: U256) -> Result<ModelMatch, CallError> {
        self.model.get(id).cloned().ok_or_else(|| CallError::Revert(UnknownMatch { id }.abi_encode()))
    }

    pub fn find_in(&self, id: U256, status: Status) -> Result<ModelMatch, CallError> {
        let state = self.find(id)?;
        require(state.status == status, WrongStatus { id, status: state.status }).map(|()| state)
    }

    pub fn at(&mut self, id: U256) -> &mut ModelMatch {
        &mut self.model.matches[id.to::<usize>() - 1]
    }

    pub fn emit(&mut self, event: impl SolEvent) {
        self.events.push(event.encode_log_data());
    }
}

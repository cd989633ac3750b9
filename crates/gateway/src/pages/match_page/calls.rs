//! The contract calls behind a match page's buttons. Where the contract supports it, each call names the position or
//! the offer that the page shows, so that the call reverts if the page is out of date.

use alloy_primitives::B256;
use serde_json::{Value, json};
use turngrid_bindings::{
    IAuditedDealer::hideMovesCall,
    IDealer::{Phase, answerSealCall, sealCall},
    ITurnGame::*,
    sol_types::SolCall,
};
use turngrid_domain::{Match, Move};
use turngrid_index::Edition;

pub(super) struct ButtonCall {
    pub function: &'static str,
    pub args: Value,
}

pub(super) struct ButtonCalls {
    id: u64,
    turn: u16,
    creator: String,
    board: String,
    /// The moves of this turn that the visitor has chosen so far.
    planned: Vec<Move>,
    pub turn_key: String,
    is_guarded: bool,
    phase: Phase,
}

fn call<C: SolCall>(args: Value) -> ButtonCall {
    ButtonCall { function: C::SIGNATURE, args }
}

/// Identifies the position in which a turn begins, so that a plan for an earlier turn is ignored.
pub(super) fn turn_key(state: &Match) -> String {
    format!("{}-{}", state.total_turns, state.position.board())
}

impl ButtonCalls {
    pub fn on(state: &Match, planned: &[Move], edition: Edition, phase: Phase) -> Self {
        let creator = state.creator.to_string();
        let board = state.position.board().to_string();
        Self {
            id: state.id,
            turn: state.total_turns,
            creator,
            board,
            planned: planned.to_vec(),
            turn_key: turn_key(state),
            phase,
            is_guarded: edition.has_guarded_writes(),
        }
    }

    pub fn accept(&self) -> ButtonCall {
        match self.is_guarded {
            true => call::<acceptChallengeFromCall>(json!([self.id, self.creator, B256::ZERO])),
            false => call::<joinMatchCall>(json!([self.id])),
        }
    }

    /// The call that plays a move, after the planned ones. For `seal`, the browser's script replaces the move with its
    /// commitment. For `answerSeal`, the script appends the player's next link (a preimage in its hash chain).
    pub fn play(&self, chosen: &Move) -> ButtonCall {
        match self.phase {
            Phase::Seal => call::<sealCall>(json!([self.id, self.turn, self.board, chosen])),
            Phase::Answer => call::<answerSealCall>(json!([self.id, chosen, self.turn, self.board])),
            _ if !self.planned.is_empty() => {
                call::<submitTurnAtCall>(json!([self.id, self.turn_with(chosen), self.turn, self.board, B256::ZERO]))
            }
            _ if self.is_guarded => {
                call::<submitMoveAtCall>(json!([self.id, chosen, self.turn, self.board, B256::ZERO]))
            }
            _ => call::<submitMoveCall>(json!([self.id, chosen, self.turn, B256::ZERO])),
        }
    }

    /// The browser's script fills in the list of moves, and seals each one.
    pub fn hide(&self) -> ButtonCall {
        call::<hideMovesCall>(json!([self.id, [], self.turn, self.board]))
    }

    /// The query of the page that shows the match after one more planned move.
    pub fn plan(&self, chosen: &Move) -> String {
        let moves: Vec<_> = self.turn_with(chosen).iter().map(Move::to_string).collect();
        format!("planned={}&at={}", moves.join(","), self.turn_key)
    }

    fn turn_with(&self, chosen: &Move) -> Vec<Move> {
        [&self.planned[..], &[*chosen]].concat()
    }

    pub fn draw(&self) -> ButtonCall {
        match self.is_guarded {
            true => call::<offerDrawAtCall>(json!([self.id, self.turn, self.board])),
            false => call::<offerDrawCall>(json!([self.id, self.turn])),
        }
    }

    pub fn resign(&self) -> ButtonCall {
        match self.is_guarded {
            true => call::<resignAtCall>(json!([self.id, self.turn, self.board])),
            false => call::<resignCall>(json!([self.id])),
        }
    }
}

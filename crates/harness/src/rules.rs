use std::collections::HashMap;

use alloy_primitives::{aliases::U192, keccak256};
use turngrid_bindings::{Artifact, ITurnGame::*};

use crate::{Fault, fault::ensure, questions::Questions};

/// In most positions, moves are tried only until they have cost this much gas. That is all 256 in a small game.
const GAS_FOR_TRYING_MOVES: u64 = 400_000;
/// In the first position, and in one of this many, all are tried whatever they cost.
const THOROUGH_EVERY: u8 = 128;

/// A position, as some account of the rules sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The contract's packed form, or `None` from a model that knows nothing of it.
    pub board: Option<U192>,
    /// Row by row from the top, as indexes into the game's legend.
    pub cells: Vec<u8>,
    /// Who moves, if the outcome is `Ongoing`.
    pub to_move: Seat,
    /// The legal moves, if the outcome is `Ongoing`.
    pub moves: Vec<u8>,
    /// What the last move did.
    pub outcome: Outcome,
}

/// The rules that a [`Campaign`](crate::Campaign) holds a game's matches to.
pub trait Rules {
    /// The position before the first move.
    fn initial(&mut self) -> Result<Position, Fault>;
    /// The position after one of `position.moves`.
    fn after(&mut self, position: &Position, chosen: u8) -> Result<Position, Fault>;
    /// Equal for positions that count as the same for a draw by repetition. Zero, the default, is never counted.
    fn repetition_key(&mut self, _position: &Position) -> Result<U192, Fault> {
        Ok(U192::ZERO)
    }
}

/// A game's own pure functions. Each new position is checked against their contract with the referee.
pub struct ContractRules {
    rules: Questions,
    checked: HashMap<U192, Position>,
}

impl ContractRules {
    /// The rules of a compiled game.
    #[track_caller]
    pub fn of(game: &'static Artifact) -> Self {
        match Questions::of(game) {
            Ok(rules) => Self { rules, checked: HashMap::new() },
            Err(fault) => panic!("{fault}"),
        }
    }

    fn position(&mut self, board: U192, outcome: Outcome) -> Result<Position, Fault> {
        if let Some(position) = self.checked.get(&board).filter(|position| position.outcome == outcome) {
            return Ok(position.clone());
        }
        let cells = self.rules.cells(board)?;
        let mut position = Position { board: Some(board), cells, to_move: Seat::A, moves: Vec::new(), outcome };
        if outcome == Outcome::Ongoing {
            position.to_move = self.rules.seat(board)?;
            position.moves = self.rules.moves(board)?;
            self.try_moves(board, &position.moves).map_err(|fault| self.rules.at(board, fault))?;
            self.rules.names(board, &position.moves)?;
        }
        self.checked.insert(board, position.clone());
        Ok(position)
    }

    /// What is tried follows from the position alone, so that a story fails the same way when it is replayed.
    fn try_moves(&mut self, board: U192, listed: &[u8]) -> Result<(), Fault> {
        let [start, stride, luck, ..] = keccak256(board.to_be_bytes::<24>()).0;
        let thorough = board == self.rules.initial || luck % THOROUGH_EVERY == 0;
        let past_the_last = listed.iter().max().map(|last| last.wrapping_add(1));
        let shuffled = (0..=u8::MAX).map(|step| start.wrapping_add(step.wrapping_mul(stride | 1)));
        let enough = self.rules.work() + GAS_FOR_TRYING_MOVES;
        for r#move in past_the_last.into_iter().chain(shuffled) {
            if !thorough && self.rules.work() > enough {
                break;
            }
            self.rules.try_move(board, r#move, listed.contains(&r#move))?;
        }
        Ok(())
    }
}

impl Rules for ContractRules {
    fn initial(&mut self) -> Result<Position, Fault> {
        let position = self.position(self.rules.initial, Outcome::Ongoing)?;
        ensure!(position.to_move == Seat::A, "seatToMove gives the first move to B, but A moves first");
        Ok(position)
    }

    fn after(&mut self, position: &Position, chosen: u8) -> Result<Position, Fault> {
        let (next, outcome) = self.rules.apply(position.board.unwrap_or_default(), chosen)?;
        self.position(next, outcome)
    }

    fn repetition_key(&mut self, position: &Position) -> Result<U192, Fault> {
        match position.outcome {
            Outcome::Ongoing => self.rules.key(position.board.unwrap_or_default()),
            _ => Ok(U192::ZERO),
        }
    }
}

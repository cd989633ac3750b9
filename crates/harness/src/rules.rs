use std::collections::HashMap;

use alloy_primitives::aliases::U192;
use turngrid_bindings::{Artifact, ITurnGame::*, draw_board};
use turngrid_evm::Error;

use crate::{Fault, Table, fault::ensure, story::explain};

/// A position, as some account of the rules sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The contract's packed form, or `None` from a model that knows nothing of it.
    pub board: Option<U192>,
    /// Row by row from the top: 0 empty, 1 A, 2 B.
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
}

/// A game's own pure functions. Each new position is checked against their contract with the referee.
pub struct ContractRules {
    table: Table,
    checked: HashMap<U192, Position>,
}

impl ContractRules {
    /// The rules of a compiled game.
    pub fn of(game: &'static Artifact) -> Self {
        Self { table: Table::new(game), checked: HashMap::new() }
    }

    fn position(&mut self, board: U192, outcome: Outcome) -> Result<Position, Fault> {
        if let Some(position) = self.checked.get(&board).filter(|position| position.outcome == outcome) {
            return Ok(position.clone());
        }
        let cells = self.table.try_read(cellsOfCall { board }).map_err(self.blame("cellsOf", board))?;
        let boardShapeReturn { columns, rows } = self.table.try_read(boardShapeCall)?;
        let size = usize::from(columns) * usize::from(rows);
        ensure!(cells.len() == size, "cellsOf gives {} cells, but boardShape is {columns} by {rows}", cells.len());
        ensure!(cells.iter().all(|cell| *cell <= 2), "cellsOf gives {cells:?}, but a cell is 0, 1 or 2");

        let mut position = Position { board: Some(board), cells, to_move: Seat::A, moves: Vec::new(), outcome };
        if outcome == Outcome::Ongoing {
            position.to_move =
                self.table.try_read(seatToMoveCall { board }).map_err(self.blame("seatToMove", board))?;
            position.moves =
                self.table.try_read(legalMovesOfCall { board }).map_err(self.blame("legalMovesOf", board))?;
            self.check_moves(board, &position.moves).map_err(|Fault(fault)| {
                Fault(format!("{fault}, in position {board:#x}:\n{}", draw_board(&position.cells, columns)))
            })?;
        }
        self.checked.insert(board, position.clone());
        Ok(position)
    }

    fn check_moves(&mut self, board: U192, listed: &[u8]) -> Result<(), Fault> {
        ensure!(!listed.is_empty(), "there is no legal move and no outcome");
        for r#move in 0..=u8::MAX {
            let times = listed.iter().filter(|listed| **listed == r#move).count();
            ensure!(times <= 1, "move {move} is listed twice");
            match self.table.try_read(applyMoveCall { board, r#move }) {
                Ok(_) => ensure!(times == 1, "move {move} is accepted but not listed"),
                Err(error) => {
                    let how = || explain(&error, &self.table.decoder());
                    ensure!(times == 0, "move {move} is listed but refused: applyMove {}", how());
                    let proper = matches!(error.decoded(), Some(ITurnGameErrors::InvalidMove(_)));
                    ensure!(proper, "illegal move {move} must revert with InvalidMove(), but applyMove {}", how());
                }
            }
        }
        Ok(())
    }

    fn blame(&self, function: &'static str, board: U192) -> impl FnOnce(Error) -> Fault {
        move |error| Fault(format!("{function}({board:#x}) {}", explain(&error, &self.table.decoder())))
    }
}

impl Rules for ContractRules {
    fn initial(&mut self) -> Result<Position, Fault> {
        let board = self.table.try_read(initialBoardCall)?;
        let position = self.position(board, Outcome::Ongoing)?;
        ensure!(position.to_move == Seat::A, "seatToMove gives the first move to B, but A moves first");
        Ok(position)
    }

    fn after(&mut self, position: &Position, chosen: u8) -> Result<Position, Fault> {
        let board = position.board.unwrap_or_default();
        let applied = self.table.try_read(applyMoveCall { board, r#move: chosen })?;
        self.position(applied.next, applied.outcome)
    }
}

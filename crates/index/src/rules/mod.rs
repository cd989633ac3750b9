use alloy_primitives::{Address, Bytes, aliases::U192, map::HashMap};
use alloy_sol_types::SolCall;
use turngrid_bindings::{ITurnGame::*, draw_board};
use turngrid_chain::Result;
use turngrid_evm::Evm;

const HOME: Address = Address::repeat_byte(0x9a);
/// Each memo is emptied at this size, which keeps a long-lived agent within some tens of megabytes.
const MEMO_LIMIT: usize = 200_000;

/// A game's six pure functions, run from its own bytecode. Rust knows the rules of no game.
pub struct Rules {
    evm: Evm,
    /// The width of the board.
    pub columns: u8,
    /// The height of the board.
    pub rows: u8,
    /// The position before the first move.
    pub initial: U192,
    turns: HashMap<U192, (Seat, Vec<u8>)>,
    steps: HashMap<(U192, u8), (U192, Outcome)>,
}

impl Rules {
    /// The rules in a game's runtime code.
    pub fn new(code: Bytes) -> Result<Self> {
        let mut evm = Evm::new();
        evm.set_code(HOME, code);
        let (shape, initial) = (evm.read(HOME, &boardShapeCall)?, evm.read(HOME, &initialBoardCall)?);
        let (turns, steps) = Default::default();
        Ok(Self { evm, columns: shape.columns, rows: shape.rows, initial, turns, steps })
    }

    /// Who moves in an unfinished position, and the legal moves.
    pub fn turn(&mut self, board: U192) -> Result<(Seat, Vec<u8>)> {
        if let Some(known) = self.turns.get(&board) {
            return Ok(known.clone());
        }
        let turn = (self.ask(seatToMoveCall { board })?, self.ask(legalMovesOfCall { board })?);
        Ok(remember(&mut self.turns, board, turn))
    }

    /// The position after a legal move, and whether it ends the match.
    pub fn apply(&mut self, board: U192, chosen: u8) -> Result<(U192, Outcome)> {
        if let Some(known) = self.steps.get(&(board, chosen)) {
            return Ok(*known);
        }
        let applied = self.ask(applyMoveCall { board, r#move: chosen })?;
        Ok(remember(&mut self.steps, (board, chosen), (applied.next, applied.outcome)))
    }

    /// A position as cells, row by row from the top: 0 empty, 1 A, 2 B.
    pub fn cells(&mut self, board: U192) -> Result<Vec<u8>> {
        self.ask(cellsOfCall { board })
    }

    /// The cells after each of `moves`, played from the start.
    pub fn replay(&mut self, moves: impl IntoIterator<Item = u8>) -> Result<Vec<Vec<u8>>> {
        let mut board = self.initial;
        let cells_after = |chosen| {
            board = self.apply(board, chosen)?.0;
            self.cells(board)
        };
        moves.into_iter().map(cells_after).collect()
    }

    /// Cells as lines of text.
    pub fn draw(&self, cells: &[u8]) -> String {
        draw_board(cells, self.columns)
    }

    fn ask<C: SolCall>(&mut self, call: C) -> Result<C::Return> {
        Ok(self.evm.read(HOME, &call)?)
    }
}

fn remember<K: Eq + std::hash::Hash, V: Clone>(memo: &mut HashMap<K, V>, key: K, value: V) -> V {
    if memo.len() >= MEMO_LIMIT {
        memo.clear();
    }
    memo.insert(key, value.clone());
    value
}

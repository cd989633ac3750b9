//! A game's pure functions, run off chain.

use std::hash::Hash;

use alloy_primitives::{Address, Bytes, I256, aliases::U192, map::HashMap};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    GAS_CAP,
    ITurnGame::*,
    Rules::{evaluateCall, repetitionKeyCall},
};
use turngrid_chain::Result;
use turngrid_evm::{Evm, Tx};

use crate::Diagram;

const HOME: Address = Address::repeat_byte(0x9a);
/// Each memo is emptied at this size, which keeps a long-lived agent within some tens of megabytes.
const MEMO_LIMIT: usize = 200_000;
/// What a transaction pays before it runs any code.
const BASE_GAS: u64 = 21_000;

/// Answers, each with the gas that it took.
type Memo<K, V> = HashMap<K, (V, u64)>;

/// A game's pure functions, run from its own bytecode. Rust knows the rules of no game.
pub struct Rules {
    evm: Evm,
    /// The width of the board.
    pub columns: u8,
    /// The height of the board.
    pub rows: u8,
    /// The position before the first move.
    pub initial: U192,
    pub(crate) diagram: Diagram,
    pub(crate) seat_names: [String; 2],
    turns: Memo<U192, (Seat, Vec<u8>)>,
    steps: Memo<(U192, u8), (U192, Outcome)>,
    work: u64,
}

impl Rules {
    /// The rules in the runtime code of a `Rules` contract, or of a game that has them compiled in.
    pub fn new(code: Bytes) -> Result<Self> {
        let mut evm = Evm::new();
        evm.set_code(HOME, code);
        let (shape, initial) = (evm.read(HOME, &boardShapeCall)?, evm.read(HOME, &initialBoardCall)?);
        let (columns, rows) = (shape.columns, shape.rows);
        let diagram = Diagram::new(columns, Vec::new(), Vec::new());
        let (seat_names, turns, steps) = Default::default();
        let mut rules = Self { evm, columns, rows, initial, diagram, seat_names, turns, steps, work: 0 };
        rules.read_labels();
        Ok(rules)
    }

    /// Who moves in an unfinished position, and the legal moves.
    pub fn turn(&mut self, board: U192) -> Result<(Seat, Vec<u8>)> {
        if let Some((known, gas)) = self.turns.get(&board) {
            self.work += gas;
            return Ok(known.clone());
        }
        let before = self.work;
        let turn = (self.ask(seatToMoveCall { board })?, self.ask(legalMovesOfCall { board })?);
        Ok(remember(&mut self.turns, board, turn, self.work - before))
    }

    /// The position after a legal move, and whether it ends the match. Repetition is the referee's to count.
    pub fn apply(&mut self, board: U192, chosen: u8) -> Result<(U192, Outcome)> {
        if let Some((known, gas)) = self.steps.get(&(board, chosen)) {
            self.work += gas;
            return Ok(*known);
        }
        let before = self.work;
        let applied = self.ask(applyMoveCall { board, r#move: chosen })?;
        Ok(remember(&mut self.steps, (board, chosen), (applied.next, applied.outcome), self.work - before))
    }

    /// What the referee counts repetitions of an unfinished position by. It is zero if they are not counted.
    pub fn repetition_key(&mut self, board: U192) -> U192 {
        self.ask(repetitionKeyCall::new((board,))).unwrap_or_default()
    }

    /// The game's opinion of an unfinished position: above zero favours A. It is zero if the game has none.
    pub fn evaluate(&mut self, board: U192) -> I256 {
        self.ask(evaluateCall::new((board,))).unwrap_or_default()
    }

    /// A position as cells, row by row from the top. Each is an index into the [`legend`](Self::legend).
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

    /// The gas of all the answers so far. A remembered answer counts again, so the difference between two readings
    /// measures a search the same way on any machine, whatever was asked before.
    pub fn work(&self) -> u64 {
        self.work
    }

    pub(crate) fn ask<C: SolCall>(&mut self, call: C) -> Result<C::Return> {
        let receipt = self.evm.simulate(Tx::call(Address::ZERO, HOME, call.abi_encode()));
        // A failure has no receipt, and may have used all the gas there is.
        self.work += receipt.as_ref().map_or(GAS_CAP, |receipt| receipt.gas_spent - BASE_GAS);
        Ok(receipt?.returned::<C>()?)
    }
}

fn remember<K: Eq + Hash, V: Clone>(memo: &mut Memo<K, V>, key: K, value: V, gas: u64) -> V {
    if memo.len() >= MEMO_LIMIT {
        memo.clear();
    }
    memo.insert(key, (value.clone(), gas));
    value
}

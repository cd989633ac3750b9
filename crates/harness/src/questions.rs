//! Asks a game's rules, and holds each answer to what the referee and the players rely on.

use alloy_primitives::aliases::U192;
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    Artifact, Clocks,
    ITurnGame::*,
    Referee::repetitionKeyCall,
    limits::{LABEL_LIMIT, SYMBOL_LIMIT},
};
use turngrid_evm::Error;

use crate::{Fault, Seating, Table, fault::ensure, story::explain};

pub(crate) struct Questions {
    table: Table,
    pub initial: U192,
    shape: boardShapeReturn,
    legend: Vec<String>,
    set_up_work: u64,
}

impl Questions {
    pub fn of(game: &'static Artifact) -> Result<Self, Fault> {
        let mut table = Table::try_with(game, Clocks::default(), Seating::Direct)?;
        let (initial, shape) = (table.try_read(initialBoardCall)?, table.try_read(boardShapeCall)?);
        let legend = table.try_read(legendCall)?;
        ensure!(
            (3..=256).contains(&legend.len()) && legend.iter().all(|symbol| is_label(symbol, SYMBOL_LIMIT)),
            "legend is {legend:?}, but needs 3 to 256 symbols, each of 1 to {SYMBOL_LIMIT} visible characters"
        );
        if let Some((first, second)) = first_clash(&legend) {
            return Err(Fault(format!(
                "legend gives cell values {first} and {second} one symbol, {:?}",
                legend[first]
            )));
        }
        Ok(Self { set_up_work: table.evm.work(), table, initial, shape, legend })
    }

    /// The gas of all the answers so far.
    pub fn work(&self) -> u64 {
        self.table.evm.work() - self.set_up_work
    }

    pub fn cells(&mut self, board: U192) -> Result<Vec<u8>, Fault> {
        let cells = self.ask(board, cellsOfCall { board })?;
        let boardShapeReturn { columns, rows } = self.shape;
        let size = usize::from(columns) * usize::from(rows);
        ensure!(cells.len() == size, "cellsOf gives {} cells, but boardShape is {columns} by {rows}", cells.len());
        match cells.iter().find(|cell| usize::from(**cell) >= self.legend.len()) {
            Some(cell) => Err(Fault(format!("cellsOf({board:#x}) gives {cell}, for which legend has no symbol"))),
            None => Ok(cells),
        }
    }

    pub fn seat(&mut self, board: U192) -> Result<Seat, Fault> {
        self.ask(board, seatToMoveCall { board })
    }

    pub fn key(&mut self, board: U192) -> Result<U192, Fault> {
        self.ask(board, repetitionKeyCall { board })
    }

    pub fn moves(&mut self, board: U192) -> Result<Vec<u8>, Fault> {
        let moves = self.ask(board, legalMovesOfCall { board })?;
        let problem = match first_clash(&moves) {
            Some((first, _)) => format!("move {} is listed twice", moves[first]),
            None if moves.is_empty() => "there is no legal move and no outcome".into(),
            None => return Ok(moves),
        };
        Err(self.at(board, Fault(problem)))
    }

    /// The names of `moves`, which are the position's.
    pub fn names(&mut self, board: U192, moves: &[u8]) -> Result<Vec<String>, Fault> {
        let names = self.ask(board, moveNamesCall { board })?;
        // One is enough: over many positions every kind of move comes up, and each call can cost as much as the list.
        let sampled = board.reduce_mod(U192::from(moves.len())).to::<usize>();
        let alone = self.ask(board, moveNameCall { board, r#move: moves[sampled] })?;
        check_names(moves, &names, sampled, &alone).map_err(|fault| self.at(board, fault))?;
        Ok(names)
    }

    /// The position after a listed move.
    pub fn apply(&mut self, board: U192, chosen: u8) -> Result<(U192, Outcome), Fault> {
        match self.table.evm.read(self.table.rules, &applyMoveCall { board, r#move: chosen }) {
            Ok(applied) => Ok((applied.next, applied.outcome)),
            Err(error) => Err(self.at(board, self.refused(chosen, &error))),
        }
    }

    /// A move is accepted if it is listed, and refused with `InvalidMove()` if not.
    pub fn try_move(&mut self, board: U192, r#move: u8, is_listed: bool) -> Result<(), Fault> {
        match self.table.evm.read(self.table.rules, &applyMoveCall { board, r#move }) {
            Ok(_) => ensure!(is_listed, "move {move} is accepted but not listed"),
            Err(error) if is_listed => return Err(self.refused(r#move, &error)),
            Err(error) => ensure!(
                matches!(error.decoded(), Some(ITurnGameErrors::InvalidMove(_))),
                "illegal move {move} must revert with InvalidMove(), but applyMove {}",
                self.explain(&error)
            ),
        }
        Ok(())
    }

    /// A fault, with the position in which it was found.
    pub fn at(&mut self, board: U192, Fault(fault): Fault) -> Fault {
        let cells = self.table.try_read(cellsOfCall { board }).unwrap_or_default();
        Fault(format!("{fault}, in position {board:#x}:\n{}", self.table.draw(&cells)))
    }

    fn ask<C: SolCall>(&mut self, board: U192, call: C) -> Result<C::Return, Fault> {
        self.table.evm.read(self.table.rules, &call).map_err(|error| {
            let function = C::SIGNATURE.split('(').next().unwrap_or_default();
            Fault(format!("{function}({board:#x}) {}", self.explain(&error)))
        })
    }

    fn refused(&self, chosen: u8, error: &Error) -> Fault {
        Fault(format!("move {chosen} is listed but refused: applyMove {}", self.explain(error)))
    }

    fn explain(&self, error: &Error) -> String {
        explain(error, &self.table.decoder())
    }
}

fn check_names(moves: &[u8], names: &[String], sampled: usize, alone: &str) -> Result<(), Fault> {
    ensure!(names.len() == moves.len(), "moveNames gives {} names for {} moves", names.len(), moves.len());
    let (r#move, listed) = (moves[sampled], &names[sampled]);
    ensure!(listed == alone, "moveName calls move {move} {alone:?}, but moveNames calls it {listed:?}");
    if let Some((first, second)) = first_clash(names) {
        return Err(Fault(format!("moves {} and {} are both named {:?}", moves[first], moves[second], names[first])));
    }
    for (r#move, name) in moves.iter().zip(names) {
        ensure!(
            is_label(name, LABEL_LIMIT),
            "move {move} is named {name:?}, but a name is 1 to {LABEL_LIMIT} visible characters"
        );
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(
            !is_number || name.parse() == Ok(*r#move),
            "move {move} is named {name:?}, which is another move's number"
        );
    }
    Ok(())
}

/// Clients pass over any other text, and show the default in its place.
fn is_label(text: &str, limit: usize) -> bool {
    let breaks_line = |c: char| c.is_control() || (c.is_whitespace() && c != ' ');
    (1..=limit).contains(&text.chars().count()) && text.trim() == text && !text.contains(breaks_line)
}

/// The places of the first two equal items.
fn first_clash<T: PartialEq>(items: &[T]) -> Option<(usize, usize)> {
    (1..items.len()).find_map(|second| Some((items[..second].iter().position(|item| *item == items[second])?, second)))
}

//! A game's pure functions, run off chain.

use std::{mem, sync::Arc};

use alloy_primitives::{B256, Bytes, I256, aliases::U192, keccak256};
use alloy_sol_types::SolCall;
use turngrid_bindings::ITurnGame::{Outcome, Seat, boardShapeCall};
use turngrid_domain::{Match, Move, WaitingFor};
use turngrid_evm::Error::NotRun;

use crate::{Call, Diagram, Features, Position, Result, Step, cache::Cache, calls, executor::Executor, load};

/// Calls a game's pure functions on its own bytecode, and caches legal moves and their results. The methods are the
/// same for packed rules and for `StateRules`.
pub struct RulesRunner {
    executor: Executor,
    code_hash: B256,
    /// The width of the board.
    pub columns: u8,
    /// The height of the board.
    pub rows: u8,
    initial: Position,
    pub(crate) diagram: Arc<Diagram>,
    pub(crate) seat_names: [String; 2],
    pub(crate) features: Option<Features>,
    pub(crate) is_dealt: bool,
    pub(crate) has_hands: bool,
    pub(crate) deck_size: u8,
    turns: Cache<Position, (Seat, Vec<Move>)>,
    applied_moves: Cache<(Position, Move), (Position, Outcome)>,
    /// The latest answer of `stepOf` and its gas, since callers ask about one position many times in a row.
    last_step: Option<(Position, Step, u64)>,
    work: u64,
}

impl RulesRunner {
    /// Creates another runner for the same rules, which shares only the cached names of moves. That is much quicker
    /// than [`new`](Self::new).
    pub fn fork(&self) -> Self {
        Self {
            executor: self.executor.fork(),
            diagram: self.diagram.clone(),
            seat_names: self.seat_names.clone(),
            turns: Cache::new(),
            applied_moves: Cache::new(),
            last_step: None,
            work: 0,
            initial: self.initial.clone(),
            ..*self
        }
    }

    /// Reads only the functions that every game has. The optional ones are filled in when the rules are loaded.
    pub(crate) fn with_defaults(mut executor: Executor) -> Result<Self> {
        let shape = executor.call(&Call::of(&boardShapeCall)).0?;
        let (initial, features) = load::read_start(&mut executor)?;
        Ok(Self {
            code_hash: keccak256(executor.code()),
            executor,
            columns: shape.columns,
            rows: shape.rows,
            initial,
            diagram: Diagram::new(shape.columns, Vec::new(), Vec::new()).into(),
            seat_names: Default::default(),
            features,
            is_dealt: false,
            has_hands: false,
            deck_size: 0,
            turns: Cache::new(),
            applied_moves: Cache::new(),
            last_step: None,
            work: 0,
        })
    }

    /// The hash of the rules' bytecode.
    pub fn code_hash(&self) -> B256 {
        self.code_hash
    }

    /// The position before the first move.
    pub fn initial(&self) -> Position {
        self.initial.clone()
    }

    /// Whether the rules inherit `StateRules`, so that their positions are [states](Position::State).
    pub fn has_state(&self) -> bool {
        self.initial.state().is_some()
    }

    /// What happens next in an unfinished position. In a game with no dealer, it is always a move.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf` fails.
    pub fn step(&mut self, position: &Position) -> Result<Step> {
        if !self.is_dealt {
            return Ok(Step::Move);
        }
        if let Some((_, step, gas)) = self.last_step.as_ref().filter(|(known, ..)| known == position) {
            self.work += gas;
            return Ok(*step);
        }
        let before = self.work;
        let step = self.call(&calls::step_of(position))?;
        self.last_step = Some((position.clone(), step, self.work - before));
        Ok(step)
    }

    /// Returns the position in which a seat's moves are listed and named. For the second seat of a simultaneous round,
    /// that is the position after an arbitrary move of the first seat. Nobody has made that move, so do not display the
    /// position.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules reverts, runs out of gas or returns data of another type.
    pub fn position_for(&mut self, position: &Position, seat: Seat) -> Result<Position> {
        if self.step(position)? != Step::Both {
            return Ok(position.clone());
        }
        match self.turn(position)? {
            (first, moves) if first != seat && !moves.is_empty() => Ok(self.apply(position, moves[0])?.0),
            _ => Ok(position.clone()),
        }
    }

    /// Who moves in an unfinished position.
    ///
    /// # Errors
    ///
    /// Fails if `seatToMove` fails.
    pub fn seat(&mut self, position: &Position) -> Result<Seat> {
        self.call(&calls::seat_to_move(position))
    }

    /// Who moves in an unfinished position, and the legal moves. At a roll, a flip or a show, the seat means nothing.
    ///
    /// # Errors
    ///
    /// Fails if `seatToMove` or `legalMovesOf` fails.
    pub fn turn(&mut self, position: &Position) -> Result<(Seat, Vec<Move>)> {
        if let Some((known, gas)) = self.turns.get(position) {
            self.work += gas;
            return Ok(known.clone());
        }
        let before = self.work;
        let seat = match self.seat(position) {
            Err(_) if matches!(self.step(position), Ok(Step::Roll | Step::Flip | Step::Show)) => Seat::A,
            seat => seat?,
        };
        let moves = self.call(&calls::legal_moves_of(position))?;
        let heap_bytes = state_size(position) + moves.len();
        self.turns.insert(position.clone(), (seat, moves.clone()), self.work - before, heap_bytes);
        Ok((seat, moves))
    }

    /// Returns the position after a legal move, and the move's outcome. Draws by repetition are not detected here.
    ///
    /// # Errors
    ///
    /// Fails if `applyMove` fails, as it does for an illegal move, or returns a state that is empty or too large.
    pub fn apply(&mut self, position: &Position, chosen: Move) -> Result<(Position, Outcome)> {
        let key = (position.clone(), chosen);
        if let Some((known, gas)) = self.applied_moves.get(&key) {
            self.work += gas;
            return Ok(known.clone());
        }
        let before = self.work;
        let (next, outcome) = self.call(&calls::apply_move(position, chosen))?;
        let heap_bytes = state_size(position) + state_size(&next);
        self.applied_moves.insert(key, (next.clone(), outcome), self.work - before, heap_bytes);
        Ok((next, outcome))
    }

    /// Returns the key by which the referee counts repetitions of an unfinished position, or zero if it counts none.
    pub fn repetition_key(&mut self, position: &Position) -> U192 {
        if self.is_dealt {
            return U192::ZERO;
        }
        self.call(&calls::repetition_key(position)).unwrap_or_default()
    }

    /// Returns the game's evaluation of an unfinished position, where above zero favours A. It is zero if the game has
    /// none.
    pub fn evaluate(&mut self, position: &Position) -> I256 {
        self.call(&calls::evaluate(position)).unwrap_or_default()
    }

    /// A position as cells, row by row from the top. Each is an index into the [`legend`](Self::legend).
    ///
    /// # Errors
    ///
    /// Fails if `cellsOf` fails.
    pub fn cells(&mut self, position: &Position) -> Result<Vec<u8>> {
        self.call(&calls::cells_of(position))
    }

    /// The moves that the player who is due can choose from, or none if the match is not waiting for a move. The player's
    /// hand may [narrow them](Self::moves_for).
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules reverts, runs out of gas or returns data of another type.
    pub fn legal_moves(&mut self, state: &Match) -> Result<Vec<Move>> {
        let WaitingFor::Move(seat) = state.waiting_for else { return Ok(Vec::new()) };
        let own = self.position_for(&state.position, seat)?;
        Ok(self.turn(&own)?.1)
    }

    /// Returns the gas of all calls so far. A cached result counts again, so the difference between two readings
    /// measures a search in the same way on any machine, whatever was called before.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// For each offset in [traced](Self::traced) code, whether an instruction has run there.
    pub fn executed(&self) -> &[bool] {
        if let Executor::Traced { tracer, .. } = &self.executor { tracer.executed() } else { &[] }
    }

    /// Takes the calldata of each `console.log` that [traced](Self::traced) code has made since the last call of this
    /// method.
    pub fn take_logs(&mut self) -> Vec<Bytes> {
        if let Executor::Traced { logs, .. } = &mut self.executor { mem::take(logs) } else { Vec::new() }
    }

    /// Calls any function of the rules, with no cache and no default. For a function that takes a position, use
    /// [`call`](Self::call).
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules reverts, runs out of gas or returns data of another type.
    pub fn ask<C: SolCall>(&mut self, call: C) -> Result<C::Return> {
        self.call(&Call::of(&call))
    }

    /// Runs one of the [`calls`], with no cache and no default.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts, runs out of gas, or returns data of another type or an invalid state.
    pub fn call<R>(&mut self, call: &Call<R>) -> Result<R> {
        // A match whose state could not be fetched has only the state's hash, as a packed position.
        if call.is_packed && self.has_state() {
            return Err(call.failure(NotRun("the match's state could not be read".into())));
        }
        let (answer, gas) = self.executor.call(call);
        self.work += gas;
        answer
    }
}

fn state_size(position: &Position) -> usize {
    position.state().map_or(0, <[u8]>::len)
}

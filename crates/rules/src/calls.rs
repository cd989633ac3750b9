//! Calls to the functions that take a position, for both kinds of rules.
//!
//! `Rules` takes a position as a `uint192` and `StateRules` takes it as `bytes`, so each function has two selectors.
//! The functions here encode the one that fits the position. [`RulesRunner::call`](crate::RulesRunner::call) runs the
//! result, with no cache and no default.

use std::sync::Arc;

use alloy_primitives::{Bytes, I256, Selector, U256, aliases::U192};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    DealtRules,
    ITurnGame::{self, Outcome, Seat},
    Rules, StateRules,
    limits::STATE_LIMIT,
};
use turngrid_evm::Error as Cause;

use crate::{Error, Hand, Move, Position, Result, Step};

/// An encoded call to the rules, whose result is an `R`.
#[derive(Clone, Debug)]
pub struct Call<R> {
    /// The name of the function.
    pub function: &'static str,
    /// The selector and the arguments.
    pub calldata: Bytes,
    /// Whether the call has a packed position among its arguments.
    pub(crate) is_packed: bool,
    signature: &'static str,
    decode: Decode<R>,
}

type Decode<R> = fn(&[u8]) -> Result<R, BadResult>;

enum BadResult {
    Malformed,
    StateSize(Arc<[u8]>),
}

impl From<alloy_sol_types::Error> for BadResult {
    fn from(_: alloy_sol_types::Error) -> Self {
        Self::Malformed
    }
}

impl<R> Call<R> {
    /// Encodes any call.
    pub fn of<C: SolCall<Return = R>>(call: &C) -> Self {
        Self::with_decoder(call, decode_as::<C>)
    }

    /// The function's selector.
    pub fn selector(&self) -> Selector {
        Selector::from_slice(&self.calldata[..4])
    }

    fn with_decoder<C: SolCall>(call: &C, decode: Decode<R>) -> Self {
        let function = C::SIGNATURE.split('(').next().unwrap_or_default();
        Self { function, calldata: call.abi_encode().into(), is_packed: false, signature: C::SIGNATURE, decode }
    }

    fn packed(self) -> Self {
        Self { is_packed: true, ..self }
    }

    pub(crate) fn decode(&self, output: &[u8]) -> Result<R> {
        (self.decode)(output).map_err(|bad| {
            let error = self.failure(Cause::BadReturn(self.signature));
            match bad {
                BadResult::Malformed => error,
                BadResult::StateSize(state) => Error { invalid_state: Some(state), ..error },
            }
        })
    }

    pub(crate) fn failure(&self, cause: Cause) -> Error {
        Error { function: self.function, calldata: self.calldata.clone(), cause, invalid_state: None }
    }
}

/// `seatToMove`.
pub fn seat_to_move(position: &Position) -> Call<Seat> {
    either(
        position,
        |board| ITurnGame::seatToMoveCall::new((board,)),
        |state| StateRules::seatToMoveCall::new((state,)),
    )
}

/// `legalMovesOf`.
pub fn legal_moves_of(position: &Position) -> Call<Vec<Move>> {
    either(
        position,
        |board| ITurnGame::legalMovesOfCall::new((board,)),
        |state| StateRules::legalMovesOfCall::new((state,)),
    )
}

/// `cellsOf`.
pub fn cells_of(position: &Position) -> Call<Vec<u8>> {
    either(position, |board| ITurnGame::cellsOfCall::new((board,)), |state| StateRules::cellsOfCall::new((state,)))
}

/// `stepOf`.
pub fn step_of(position: &Position) -> Call<Step> {
    either(position, |board| DealtRules::stepOfCall::new((board,)), |state| StateRules::stepOfCall::new((state,)))
}

/// `moveName`.
pub fn move_name(position: &Position, chosen: Move) -> Call<String> {
    either(
        position,
        |board| Rules::moveNameCall::new((board, chosen)),
        |state| StateRules::moveNameCall::new((state, chosen)),
    )
}

/// `moveNames`.
pub fn move_names(position: &Position) -> Call<Vec<String>> {
    either(position, |board| Rules::moveNamesCall::new((board,)), |state| StateRules::moveNamesCall::new((state,)))
}

/// `moveAliases`.
pub fn move_aliases(position: &Position, chosen: Move) -> Call<Vec<String>> {
    either(
        position,
        |board| Rules::moveAliasesCall::new((board, chosen)),
        |state| StateRules::moveAliasesCall::new((state, chosen)),
    )
}

/// `repetitionKey`.
pub fn repetition_key(position: &Position) -> Call<U192> {
    either(
        position,
        |board| Rules::repetitionKeyCall::new((board,)),
        |state| StateRules::repetitionKeyCall::new((state,)),
    )
}

/// `evaluate`.
pub fn evaluate(position: &Position) -> Call<I256> {
    either(position, |board| Rules::evaluateCall::new((board,)), |state| StateRules::evaluateCall::new((state,)))
}

/// `statusText`.
pub fn status_text(position: &Position) -> Call<String> {
    either(position, |board| Rules::statusTextCall::new((board,)), |state| StateRules::statusTextCall::new((state,)))
}

/// `positionName`.
pub fn position_name(position: &Position) -> Call<String> {
    either(
        position,
        |board| Rules::positionNameCall::new((board,)),
        |state| StateRules::positionNameCall::new((state,)),
    )
}

/// `isConsistent`.
pub fn is_consistent(position: &Position) -> Call<bool> {
    either(
        position,
        |board| Rules::isConsistentCall::new((board,)),
        |state| StateRules::isConsistentCall::new((state,)),
    )
}

/// `eventText`.
pub fn event_text(position: &Position, chosen: Move) -> Call<String> {
    either(
        position,
        |board| Rules::eventTextCall::new((board, chosen)),
        |state| StateRules::eventTextCall::new((state, chosen)),
    )
}

/// `countersOf`.
pub fn counters_of(position: &Position) -> Call<Vec<Rules::Counter>> {
    either(position, |board| Rules::countersOfCall::new((board,)), |state| StateRules::countersOfCall::new((state,)))
}

/// `handName`. Packed rules get only the hand's random word, here and in the other calls that take a hand.
pub fn hand_name(position: &Position, seat: Seat, hand: &Hand) -> Call<String> {
    either(
        position,
        |board| DealtRules::handNameCall::new((board, packed_seat(seat), hand.random)),
        |state| StateRules::handNameCall::new((state, state_seat(seat), hand_struct(hand))),
    )
}

/// `cellsFor`.
pub fn cells_for(position: &Position, seat: Seat, hand: &Hand) -> Call<Vec<u8>> {
    either(
        position,
        |board| DealtRules::cellsForCall::new((board, packed_seat(seat), hand.random)),
        |state| StateRules::cellsForCall::new((state, state_seat(seat), hand_struct(hand))),
    )
}

/// `showText`, with A's hand and B's.
pub fn show_text(position: &Position, [a, b]: &[Hand; 2]) -> Call<String> {
    either(
        position,
        |board| DealtRules::showTextCall::new((board, a.random, b.random)),
        |state| StateRules::showTextCall::new((state, hand_struct(a), hand_struct(b))),
    )
}

/// `movesFor`. Only `StateRules` has this function and the next four.
pub fn moves_for(position: &Position, hand: &Hand) -> Call<Vec<Move>> {
    Call::of(&StateRules::movesForCall::new((state_bytes(position), hand_struct(hand))))
}

/// `isForced`.
pub fn is_forced(position: &Position) -> Call<bool> {
    Call::of(&StateRules::isForcedCall::new((state_bytes(position),)))
}

/// `guessHidden`.
pub fn guess_hidden(position: &Position, seat: Seat, random: U256) -> Call<Vec<Move>> {
    Call::of(&StateRules::guessHiddenCall::new((state_bytes(position), state_seat(seat), random)))
}

/// `cardsDue`.
pub fn cards_due(position: &Position, limit: usize) -> Call<Bytes> {
    Call::of(&StateRules::cardsDueCall::new((state_bytes(position), U256::from(limit))))
}

/// `applySecret`. The call fails if it returns a state that is empty or too large.
pub fn apply_secret(position: &Position) -> Call<Position> {
    let call = StateRules::applySecretCall::new((state_bytes(position),));
    Call::with_decoder(&call, |output| checked_state(&decode_as::<StateRules::applySecretCall>(output)?))
}

/// `applyMove`. The call fails if it returns a state that is empty or too large.
pub fn apply_move(position: &Position, chosen: Move) -> Call<(Position, Outcome)> {
    match position {
        Position::Packed(board) => {
            Call::with_decoder(&ITurnGame::applyMoveCall::new((*board, chosen)), decode_next_board).packed()
        }
        Position::State(state) => {
            let call = StateRules::applyMoveCall::new((Bytes::copy_from_slice(state), chosen));
            Call::with_decoder(&call, decode_next_state)
        }
    }
}

/// `applyShow`, with A's hand and B's. The call fails if it returns a state that is empty or too large.
pub fn apply_show(position: &Position, [a, b]: &[Hand; 2]) -> Call<(Position, Outcome)> {
    match position {
        Position::Packed(board) => {
            Call::with_decoder(&DealtRules::applyShowCall::new((*board, a.random, b.random)), decode_next_board)
                .packed()
        }
        Position::State(state) => {
            let call = StateRules::applyShowCall::new((Bytes::copy_from_slice(state), hand_struct(a), hand_struct(b)));
            Call::with_decoder(&call, decode_next_state)
        }
    }
}

/// `initialState`. The call fails if it returns a state that is empty or too large.
pub(crate) fn initial_state() -> Call<Position> {
    let call = StateRules::initialStateCall::new(());
    Call::with_decoder(&call, |output| checked_state(&decode_as::<StateRules::initialStateCall>(output)?))
}

/// Encodes one of two calls that return the same ABI type.
fn either<P: SolCall, S: SolCall>(
    position: &Position,
    packed: impl FnOnce(U192) -> P,
    with_state: impl FnOnce(Bytes) -> S,
) -> Call<P::Return> {
    match position {
        Position::Packed(board) => Call::of(&packed(*board)).packed(),
        Position::State(state) => Call::with_decoder(&with_state(Bytes::copy_from_slice(state)), decode_as::<P>),
    }
}

fn state_bytes(position: &Position) -> Bytes {
    Bytes::copy_from_slice(position.state().unwrap_or_default())
}

fn hand_struct(hand: &Hand) -> StateRules::Hand {
    StateRules::Hand { random: hand.random, cards: hand.cards.clone(), hidden: hand.hidden.clone() }
}

// Each interface has its own copy of the enum.
fn packed_seat(seat: Seat) -> DealtRules::Seat {
    DealtRules::Seat::try_from(seat as u8).unwrap_or(DealtRules::Seat::__Invalid)
}

fn state_seat(seat: Seat) -> StateRules::Seat {
    StateRules::Seat::try_from(seat as u8).unwrap_or(StateRules::Seat::__Invalid)
}

fn decode_as<C: SolCall>(output: &[u8]) -> Result<C::Return, BadResult> {
    Ok(C::abi_decode_returns(output)?)
}

/// `applyShow` returns the same types as `applyMove`, in both kinds of rules.
fn decode_next_board(output: &[u8]) -> Result<(Position, Outcome), BadResult> {
    let applied = decode_as::<ITurnGame::applyMoveCall>(output)?;
    Ok((applied.next.into(), applied.outcome))
}

fn decode_next_state(output: &[u8]) -> Result<(Position, Outcome), BadResult> {
    let applied = decode_as::<StateRules::applyMoveCall>(output)?;
    let outcome = Outcome::try_from(applied.outcome as u8).map_err(|_| BadResult::Malformed)?;
    Ok((checked_state(&applied.next)?, outcome))
}

fn checked_state(state: &[u8]) -> Result<Position, BadResult> {
    if (1..=STATE_LIMIT).contains(&state.len()) {
        Ok(Position::from_state(state))
    } else {
        Err(BadResult::StateSize(state.into()))
    }
}

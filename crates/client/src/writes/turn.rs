//! Divides a turn of several moves into transactions.

use alloy_primitives::U256;
use turngrid_bindings::{
    IAuditedDealer::MatchEnding,
    ITurnGame::{GameFinished, ITurnGameErrors},
    ITurnWrites::submitTurnAtCall,
};
use turngrid_domain::{Match, Move, Outcome, Step, dealing::Message};
use turngrid_rules::RulesRunner;

use super::{note::Note, write::Write};
use crate::{
    Error, Result, SeatView,
    chain::{self, Call, Mined},
    contract::GameContract,
};

/// The moves of a turn that are still to be sent.
pub(super) struct TurnParts {
    /// Each move, after the match as it will stand before that move.
    moves: Vec<(Match, Move)>,
    /// The seal of each move, if the moves are hidden.
    seals: Vec<u64>,
    /// The first move's tag, until that move is mined.
    tag: Note,
    moves_per_transaction: usize,
}

/// Plays a turn on the rules, and returns each move after the match as it will stand before that move. A turn that
/// takes several transactions is therefore not begun if one of its later moves is illegal.
pub(super) fn rehearse_turn(rules: &mut RulesRunner, mut seen: SeatView, moves: &[Move]) -> Result<Vec<(Match, Move)>> {
    let seat = rules.seat(&seen.state.position)?;
    let step = rules.step(&seen.state.position)?;
    let mut outcome = Outcome::Ongoing;
    let mut rehearsed = Vec::new();
    for &chosen in moves {
        // A move that should be sealed or hidden must not be sent in the open, not even to a simulation.
        let is_of_turn = outcome == Outcome::Ongoing
            && matches!(step, Step::Move | Step::Hide)
            && rules.step(&seen.state.position)? == step
            && rules.seat(&seen.state.position)? == seat;
        if !is_of_turn {
            return Err(Error::NotOneTurn(seen.state.id));
        }
        // The contract takes the move on trust, and the audit would then punish it.
        if rules.is_audited() {
            seen.check_move(rules, chosen)?;
        }
        rehearsed.push((seen.state.clone(), chosen));
        outcome = seen.play(rules, chosen).map_err(|_| Error::NotALegalMove(chosen))?;
    }
    Ok(rehearsed)
}

impl TurnParts {
    /// `moves` are from [`rehearse_turn`], and there is at least one. `seals` has one for each if they are hidden.
    pub fn new(game: &GameContract, moves: Vec<(Match, Move)>, seals: Vec<u64>, tag: Note) -> Self {
        let moves_per_transaction = if game.has_turn_writes() { moves.len() } else { 1 };
        Self { moves, seals, tag, moves_per_transaction }
    }

    /// The call that makes the next moves. It lands only on the position that they were chosen for.
    pub fn next_call(&self, game: &GameContract) -> Call {
        let part = self.next_part();
        let (state, first) = &part[0];
        let turn = state.total_turns;
        if let Some(seals) = self.seals.get(..part.len()) {
            let (signature, data) = Message::Hide(seals.to_vec()).to_abi(state);
            return game.encoded_call(signature, data);
        }
        if part.len() == 1 {
            return Write::Move { id: state.id, chosen: *first, turn, tag: self.tag.clone() }.on(state).call(game);
        }
        game.call(submitTurnAtCall {
            id: U256::from(state.id),
            moves: part.iter().map(|(_, chosen)| *chosen).collect(),
            turn,
            board: state.position.board(),
            tag: self.tag.hash(),
        })
    }

    /// Takes note that the next call was mined, and returns whether moves are left to send.
    pub fn advance(&mut self, mined: &Mined) -> bool {
        let made = self.next_part().len();
        self.moves.drain(..made);
        self.seals.drain(..made.min(self.seals.len()));
        self.tag = Note::Silent;
        !self.moves.is_empty() && mined.event::<GameFinished>().is_none() && mined.event::<MatchEnding>().is_none()
    }

    /// Halves the next call after it was refused, and returns whether to try again.
    ///
    /// The rules allow every move, so a refusal means that the call needs too much gas, or that the referee draws the
    /// match before the last move, by repetition or at the turn limit. A refused call was only simulated, and is free.
    pub fn shorten_after(&mut self, error: &chain::Error) -> bool {
        let was_mined = matches!(error, chain::Error::Failed { .. });
        let is_outdated =
            matches!(error.decoded(), Some(ITurnGameErrors::WrongTurn(_) | ITurnGameErrors::WrongBoard(_)));
        let fewer_may_pass = error.is_over_gas_limit() || (error.is_from_contract() && !was_mined && !is_outdated);
        let length = self.next_part().len();
        if length == 1 || !fewer_may_pass {
            return false;
        }
        self.moves_per_transaction = length.div_ceil(2);
        true
    }

    fn next_part(&self) -> &[(Match, Move)] {
        &self.moves[..self.moves_per_transaction.min(self.moves.len())]
    }
}

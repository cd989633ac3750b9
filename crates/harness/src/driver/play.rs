//! Plays a match for both players: it chooses their moves, and sends the dealer's steps between the moves.

use alloy_primitives::{Address, U256, keccak256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    IDealer::Phase,
    ITurnGame::{Outcome, playMoveCall, resignCall},
};
use turngrid_rules::Step;

use super::Driver;
use crate::{Fault, fault::ensure, model::ModelMatch, views::ViewChecker};

/// No sound match has this many steps without a choice: each turn takes at most two, or a share of an audit.
const MOST_STEPS_IN_A_ROW: usize = 10_000;

impl Driver<'_> {
    /// Returns a legal move that the mover's hand allows, and the match's turn.
    pub(super) fn honest_move(&mut self, id: U256, choice: u8) -> Result<(u8, u16), Fault> {
        let Some(state) = self.model.get(id) else { return Ok((0, 0)) };
        let has_a_hand = self.model.is_audited && self.model.can_move(state) && !state.choices().is_empty();
        let moves = if has_a_hand { self.table.try_allowed_moves(id)? } else { state.choices().to_vec() };
        ensure!(!has_a_hand || !moves.is_empty(), "a move is due, and the mover's hand allows none");
        Ok((nth(&moves, choice), state.turns))
    }

    /// Returns `length` moves that the rules allow one after another. Where they allow none, the move is zero.
    pub(super) fn moves_in_a_row(&mut self, id: U256, choice: u8, length: u8) -> Result<Vec<u8>, Fault> {
        let mut moves = vec![0; length.into()];
        let Some(mut position) = self.model.get(id).map(|state| state.position.clone()) else { return Ok(moves) };
        for chosen in &mut moves {
            if position.outcome != Outcome::Ongoing || position.moves.is_empty() {
                break;
            }
            let mut allowed = position.moves.clone();
            if self.model.is_audited {
                let hand = self.table.try_hand_of(id, position.to_move).ok().flatten();
                let Some(hand) = hand.filter(|_| self.is_in(id, Phase::Move)) else { break };
                if self.rules.step(&position)? != Step::Move {
                    break;
                }
                allowed = self.rules.moves_for(&position, &hand)?;
            }
            *chosen = nth(&allowed, choice);
            position = self.rules.after(&position, *chosen)?;
        }
        Ok(moves)
    }

    pub(super) fn play_out(&mut self, id: U256, seed: u16) -> Result<(), Fault> {
        self.deal(id)?;
        while let Some(state) = self.model.get(id).filter(|state| self.model.can_move(state)) {
            ViewChecker { table: self.table, model: &self.model }.check_match(state)?;
            let mover = state.mover();
            let choice = keccak256([seed.to_be_bytes(), state.turns.to_be_bytes()].concat())[0];
            let (r#move, _) = self.honest_move(id, choice)?;
            let (from, calldata) = match self.is_at_a_seal(id) {
                true => self.table.choice(id, r#move),
                false => (mover, playMoveCall { id, r#move }.abi_encode()),
            };
            self.call_as_honest_player(from, calldata)?;
            self.deal(id)?;
        }
        Ok(())
    }

    pub(super) fn running(&self, id: U256) -> Option<&ModelMatch> {
        self.model.get(id).filter(|state| self.model.can_move(state))
    }

    /// Whether the move that is due is sealed, hidden, or the answer to a seal.
    pub(super) fn is_at_a_seal(&self, id: U256) -> bool {
        [Phase::Seal, Phase::Answer, Phase::Hide].into_iter().any(|phase| self.is_in(id, phase))
    }

    fn is_in(&self, id: U256, phase: Phase) -> bool {
        self.running(id).and_then(|state| state.deal.as_ref()).is_some_and(|deal| deal.phase == phase)
    }

    /// Makes or hides a move in an audited game, whether or not the mover's hand allows it. After a lie the opponent
    /// resigns, because rules need not make sense of what would follow.
    pub(super) fn move_on_trust(&mut self, id: U256, number: u8) -> Result<(), Fault> {
        self.deal(id)?;
        let Some(state) = self.running(id) else { return Ok(()) };
        let liar = state.mover();
        let victim = state.other_than(liar);
        let turns = state.turns;
        let is_allowed = self.table.try_allowed_moves(id)?.contains(&number);
        let calldata = match self.is_in(id, Phase::Hide) {
            true => self.table.choice(id, number).1,
            false => playMoveCall { id, r#move: number }.abi_encode(),
        };
        self.call(liar, calldata)?;
        if !is_allowed && self.running(id).is_some_and(|state| state.turns != turns) {
            self.call(victim, resignCall { id }.abi_encode())?;
        }
        Ok(())
    }

    /// Sends the commit-reveal steps of a dealt match until a player has a choice to make.
    pub(super) fn deal(&mut self, id: U256) -> Result<(), Fault> {
        for _ in 0..MOST_STEPS_IN_A_ROW {
            let Some(due) = self.running(id).map(ModelMatch::mover) else { return Ok(()) };
            let Some(calldata) = self.due_step(id)? else { return Ok(()) };
            self.call_as_honest_player(due, calldata)?;
        }
        Err(Fault(format!("match {id} has taken {MOST_STEPS_IN_A_ROW} steps, and no player has had a choice")))
    }

    /// Sends the commit-reveal step that is due from the account `from`, and returns whether there was one.
    pub(super) fn deal_step(&mut self, id: U256, from: Address) -> Result<bool, Fault> {
        let Some(calldata) = self.due_step(id)? else { return Ok(false) };
        self.call(from, calldata).map(|()| true)
    }

    fn due_step(&mut self, id: U256) -> Result<Option<Vec<u8>>, Fault> {
        if self.model.get(id).is_none_or(|state| state.deal.is_none()) {
            return Ok(None);
        }
        Ok(self.table.try_due_step(id)?.map(|(_, calldata)| calldata))
    }
}

/// Selects one of the moves, or zero if there are none.
fn nth(moves: &[u8], choice: u8) -> u8 {
    moves.get(usize::from(choice) % moves.len().max(1)).copied().unwrap_or(0)
}

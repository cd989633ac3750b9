//! One key's messages to a dealer.

use std::time::Duration;

use alloy_primitives::U256;
use turngrid_domain::{
    Match, Move, NextStep, Phase, Seat,
    dealing::{ForeignSecret, Message, SeatSecrets, reveals_link},
};
use turngrid_rules::RulesRunner;

use super::{
    safety::{SafeWait, last_stretch},
    sent_moves::TurnSecret,
    sequence::StepSequence,
    snapshot::{Evidence, MatchSnapshot},
    store::SecretStore,
    warnings,
};
use crate::{
    Error, Key, Result,
    chain::{self, Call, Mined},
    contract::GameContract,
};

/// What is left for a player to do, once every message that needs no decision has been sent.
#[derive(Clone, Debug)]
pub enum DealOutcome {
    /// A move of its own choice.
    Choice(Box<SeatView>),
    /// A secret, which must wait until an earlier step is safely mined.
    NotYetSafe(SafeWait),
    /// Nothing: the opponent is due, or the match is not being played.
    Nothing,
}

/// A match as one of its players sees it.
#[derive(Clone, Debug)]
pub struct SeatView {
    /// What everyone sees.
    pub state: Match,
    /// The player's hand, in a game that has hands. Only the player may know it.
    pub hand: Option<U256>,
}

/// One key in one game. [`Game`](crate::Game) documents its methods.
pub(crate) struct DealingPlayer<'a> {
    pub contract: &'a GameContract,
    pub store: &'a SecretStore,
    pub key: &'a Key,
}

impl DealingPlayer<'_> {
    pub fn deal(&self, state: &Match, sent: &mut dyn FnMut(Phase, Mined)) -> Result<DealOutcome> {
        let me = self.contract.chain.actor(self.key.address())?;
        if NextStep::of(state, me) != NextStep::Move {
            return Ok(DealOutcome::Nothing);
        }
        if !self.contract.is_dealt() {
            return Ok(DealOutcome::Choice(SeatView { state: state.clone(), hand: None }.into()));
        }
        let id = state.id;
        let mut rules = self.contract.rules()?;
        let mut snapshot = MatchSnapshot::read(self.contract, &mut rules, id, Evidence::StateOrLogs)?;
        let mut run = StepSequence::starting_at(snapshot.state.total_turns);
        while NextStep::of(&snapshot.state, me) == NextStep::Move {
            if let Some(wait) = snapshot.wait {
                return Ok(DealOutcome::NotYetSafe(wait));
            }
            self.check_sequence(&run, &snapshot)?;
            let seat = snapshot.state.seat_of(me);
            let Some(message) = self.message_without_choice(&snapshot, seat)? else {
                let hand = self.hand_in(&snapshot, &rules, seat)?;
                return Ok(DealOutcome::Choice(SeatView { state: snapshot.state, hand }.into()));
            };
            let phase = snapshot.deal.phase();
            sent(phase, self.contract.chain.send(self.key, &self.call(message, &snapshot.state))?);
            run.add(phase);

            snapshot = MatchSnapshot::read(self.contract, &mut rules, id, Evidence::StateOrLogs)?;
            let is_link_due = snapshot.deal.due.is_some_and(|due| due.seat == seat && reveals_link(due.phase));
            if is_link_due && run.needs_logs() && snapshot.logged.is_none() {
                snapshot = MatchSnapshot::read(self.contract, &mut rules, id, Evidence::Logs)?;
            }
        }
        Ok(DealOutcome::Nothing)
    }

    pub fn hand(&self, rules: &mut RulesRunner, id: u64) -> Result<Option<U256>> {
        if !rules.has_hands() {
            return Ok(None);
        }
        let me = self.contract.chain.actor(self.key.address())?;
        let snapshot = MatchSnapshot::read(self.contract, rules, id, Evidence::StateOrLogs)?;
        self.hand_in(&snapshot, rules, snapshot.state.seat_of(me))
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        warnings::of(self.contract, self.key, self.store.sent_moves(self.contract))
    }

    /// The call that seals a move or answers a seal, for the turn and the position that the move was chosen on.
    pub fn simultaneous_move(&self, chosen: Move, turn: u16, chosen_on: &Match) -> Result<Call> {
        let me = self.contract.chain.actor(self.key.address())?;
        let mut rules = self.contract.rules()?;
        let snapshot = MatchSnapshot::read(self.contract, &mut rules, chosen_on.id, Evidence::StateOrLogs)?;
        let MatchSnapshot { state, deal, .. } = &snapshot;
        // Not even a simulation may see the move, or the link, before it is due.
        if NextStep::of(state, me) != NextStep::Move
            || !matches!(deal.phase(), Phase::Seal | Phase::Answer)
            || state.total_turns != turn
            || state.position != chosen_on.position
        {
            return Err(chain::Error::Outdated.into());
        }
        // The contract cannot tell that a sealed move is illegal until it is opened, and then the match is lost.
        if !rules.legal_moves(state)?.contains(&chosen) {
            return Err(Error::NotALegalMove(chosen));
        }
        if snapshot.wait.is_some() {
            return Err(Error::NotYetSafe(state.id));
        }
        let message = self.with_secrets(state, state.seat_of(me), |secrets| secrets.move_message(deal, chosen))?;
        self.record_move(state, chosen)?;
        Ok(self.call(message, state))
    }

    /// Records a move that is made with a hidden hand, unless the contract is sure to refuse it.
    pub fn record_move_with_hand(&self, chosen: Move, turn: u16, state: &Match) -> Result<()> {
        let me = self.contract.chain.actor(self.key.address())?;
        if state.due_player() != Some(me) || !state.awaits_move() || turn != state.total_turns {
            return Ok(());
        }
        let mut rules = self.contract.rules()?;
        if rules.legal_moves(state)?.contains(&chosen) && rules.apply(&state.position, chosen).is_ok() {
            self.record_move(state, chosen)?;
        }
        Ok(())
    }

    /// The message that is due, unless the player has a move to choose. A move that was sent before is no choice.
    fn message_without_choice(&self, snapshot: &MatchSnapshot, seat: Seat) -> Result<Option<Message>> {
        let MatchSnapshot { state, deal, .. } = snapshot;
        if let Some(message) = self.with_secrets(state, seat, |secrets| secrets.next_message(deal))? {
            return Ok(Some(message));
        }
        let Some(sent_moves) = self.store.sent_moves(self.contract) else { return Ok(None) };
        let Some(chosen) = sent_moves.get(self.turn_secret(state)?) else { return Ok(None) };
        self.with_secrets(state, seat, |secrets| secrets.move_message(deal, chosen)).map(Some)
    }

    fn hand_in(&self, snapshot: &MatchSnapshot, rules: &RulesRunner, seat: Seat) -> Result<Option<U256>> {
        if !rules.has_hands() {
            return Ok(None);
        }
        self.with_secrets(&snapshot.state, seat, |secrets| {
            Ok(secrets.hand(&snapshot.deal, 0).map_err(|_| ForeignSecret)?.map(|hand| hand.random))
        })
    }

    fn with_secrets<T>(
        &self,
        state: &Match,
        seat: Seat,
        derive: impl FnOnce(&SeatSecrets) -> Result<T, ForeignSecret>,
    ) -> Result<T> {
        let secrets = self.store.secrets(self.contract, self.key, state.id, seat)?;
        derive(&secrets).map_err(|ForeignSecret| Error::ForeignSecret(state.id))
    }

    fn call(&self, message: Message, state: &Match) -> Call {
        let (signature, data) = message.to_abi(state);
        self.contract.encoded_call(signature, data)
    }

    fn record_move(&self, state: &Match, chosen: Move) -> Result<()> {
        let Some(sent_moves) = self.store.sent_moves(self.contract) else { return Ok(()) };
        if sent_moves.record(self.turn_secret(state)?, chosen) != chosen {
            return Err(Error::OtherMoveSent(state.id));
        }
        Ok(())
    }

    fn turn_secret(&self, state: &Match) -> Result<TurnSecret> {
        let chain = &self.contract.chain;
        // On a real chain a reorganisation or a relay could change the deadline, and so get a second move.
        let chain_run = if chain.is_development()? { state.deadline.unwrap_or(0) } else { 0 };
        Ok(TurnSecret::new(self.key, chain.chain_id()?, self.contract.address, state, U256::from(chain_run)))
    }

    /// Fails if a link seems due that cannot be, and goes on failing for a quarter of the turn timeout. The true cause
    /// may be a second program with the same key, so the match is not given up for good.
    fn check_sequence(&self, run: &StepSequence, snapshot: &MatchSnapshot) -> Result<()> {
        let Some(due) = snapshot.deal.due.filter(|due| reveals_link(due.phase)) else { return Ok(()) };
        let id = snapshot.state.id;
        let stopped_sequences = &self.store.stopped_sequences;
        if !run.is_plausible(snapshot.logged.as_ref(), due.seat) {
            stopped_sequences.add(id);
            return Err(Error::ImplausibleSteps(id));
        }
        if stopped_sequences.has_recent(id, Duration::from_secs(last_stretch(self.contract.game_clocks()?))) {
            return Err(Error::ImplausibleSteps(id));
        }
        Ok(())
    }
}

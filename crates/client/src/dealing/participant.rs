//! One key's messages to a dealer.

use std::time::Duration;

use alloy_primitives::{Address, U256};
use turngrid_bindings::IAuditedDealer::MatchEnding;
use turngrid_domain::{
    Match, Move, NextStep, Phase, Reason,
    dealing::{Ending, Message, reveals_link},
};
use turngrid_rules::RulesRunner;

use super::{
    safety::{SafeWait, last_stretch},
    seat::{DueAction, SeatedMatch, needs_hand},
    sent_moves::TurnSecret,
    sequence::StepSequence,
    snapshot::{Evidence, MatchSnapshot},
    store::SecretStore,
    view::SeatView,
    warnings,
};
use crate::{
    Error, Key, Result, Write,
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

/// Whether a step that [`Game::deal`](crate::Game::deal) sent was a resignation, and not the message of its phase. The
/// player resigns when a cheat leaves it no possible step, and then wins by the closing audit.
pub fn is_resignation(mined: &Mined) -> bool {
    let ending = mined.event::<MatchEnding>().and_then(|event| Ending::from_abi(event.outcome, event.reason));
    ending.is_some_and(|ending| ending.reason == Reason::Resignation)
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
            return Ok(DealOutcome::Choice(SeatView::public(state.clone()).into()));
        }
        let id = state.id;
        let mut rules = self.contract.rules()?;
        let mut snapshot = self.snapshot_to_act_on(&mut rules, id, me, false)?;
        let mut sequence = StepSequence::starting_at(snapshot.state.total_turns);
        while NextStep::of(&snapshot.state, me) == NextStep::Move && !sequence.is_long() {
            if let Some(wait) = snapshot.wait {
                return Ok(DealOutcome::NotYetSafe(wait));
            }
            self.check_sequence(&sequence, &snapshot)?;
            let state = &snapshot.state;
            let call = match self.seated(&snapshot, me)?.due_action(&mut rules, self.move_sent_before(state)?)? {
                DueAction::Send(message) => self.call(message, state),
                DueAction::Resign => Write::Resign { id }.on(state).call(self.contract),
                DueAction::Choose(seen) => return Ok(DealOutcome::Choice(seen)),
            };
            let phase = snapshot.deal.phase();
            sent(phase, self.contract.chain.send(self.key, &call)?);
            sequence.add(phase);
            snapshot = self.snapshot_to_act_on(&mut rules, id, me, sequence.needs_logs())?;
        }
        Ok(DealOutcome::Nothing)
    }

    pub fn view(&self, rules: &mut RulesRunner, id: u64) -> Result<SeatView> {
        if !rules.has_hands() {
            return Ok(SeatView::public(self.contract.read_match(id)?));
        }
        let me = self.contract.chain.actor(self.key.address())?;
        let snapshot = self.snapshot_with_hand(rules, id)?;
        if !snapshot.state.has_player(me) {
            return Ok(SeatView {
                line: snapshot.line.filter(|_| rules.is_audited()),
                ..SeatView::public(snapshot.state)
            });
        }
        self.seated(&snapshot, me)?.view(rules)
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        warnings::of(self.contract, self.key, self.store.sent_moves(self.contract))
    }

    /// The call that seals a move or answers a seal, for the turn and the position that the move was chosen on.
    pub fn simultaneous_move(&self, chosen: Move, turn: u16, chosen_on: &Match) -> Result<Call> {
        let me = self.contract.chain.actor(self.key.address())?;
        let mut rules = self.contract.rules()?;
        let snapshot = self.snapshot_for_move(&mut rules, me, turn, chosen_on)?;
        if !matches!(snapshot.deal.phase(), Phase::Seal | Phase::Answer) {
            return Err(chain::Error::Outdated.into());
        }
        let seated = self.seated(&snapshot, me)?;
        // The contract cannot tell that a sealed move is illegal until it is opened, and then the match is lost.
        view_to_move_in(&seated, &rules)?.check_move(&mut rules, chosen)?;
        snapshot.require_safe()?;
        let message = seated.move_message(chosen)?;
        self.record_move(&snapshot.state, chosen)?;
        Ok(self.call(message, &snapshot.state))
    }

    /// The player's view, for open or hidden moves that it wants to send to an `AuditedDealer` now, and their seals if
    /// they are hidden. It fails unless the moves are due and may be sent.
    pub fn audited_turn(&self, moves: &[Move], turn: u16, chosen_on: &Match) -> Result<(SeatView, Vec<u64>)> {
        let me = self.contract.chain.actor(self.key.address())?;
        let mut rules = self.contract.rules()?;
        let snapshot = self.snapshot_for_move(&mut rules, me, turn, chosen_on)?;
        if !snapshot.state.awaits_move() {
            return Err(Error::NoMoveDue(chosen_on.id));
        }
        snapshot.require_safe()?;
        let seated = self.seated(&snapshot, me)?;
        let seals = if snapshot.deal.phase() == Phase::Hide { seated.seals(moves)? } else { Vec::new() };
        Ok((view_to_move_in(&seated, &rules)?, seals))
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

    /// The match as it is now. The logs are read if the player is due and needs its hand. With `checks_links`, they are also
    /// read before the player reveals a link.
    fn snapshot_to_act_on(
        &self,
        rules: &mut RulesRunner,
        id: u64,
        me: Address,
        checks_links: bool,
    ) -> Result<MatchSnapshot> {
        let snapshot = MatchSnapshot::read(self.contract, rules, id, Evidence::StateOrLogs)?;
        let phase = snapshot.deal.phase();
        let needs_logs = (checks_links && reveals_link(phase)) || (rules.is_audited() && needs_hand(phase));
        if needs_logs && snapshot.logged.is_none() && NextStep::of(&snapshot.state, me) == NextStep::Move {
            return MatchSnapshot::read(self.contract, rules, id, Evidence::Logs);
        }
        Ok(snapshot)
    }

    fn snapshot_with_hand(&self, rules: &mut RulesRunner, id: u64) -> Result<MatchSnapshot> {
        let evidence = if rules.is_audited() { Evidence::Logs } else { Evidence::StateOrLogs };
        MatchSnapshot::read(self.contract, rules, id, evidence)
    }

    /// Not even a simulation may see a secret move, or a link, unless it is due in the position that it was chosen on.
    fn snapshot_for_move(
        &self,
        rules: &mut RulesRunner,
        me: Address,
        turn: u16,
        chosen_on: &Match,
    ) -> Result<MatchSnapshot> {
        let snapshot = self.snapshot_with_hand(rules, chosen_on.id)?;
        let state = &snapshot.state;
        let is_due = |state: &Match| NextStep::of(state, me) == NextStep::Move;
        if rules.is_audited() && !is_due(chosen_on) && !is_due(state) {
            return Err(Error::NoMoveDue(state.id));
        }
        if !is_due(state) || state.total_turns != turn || state.position != chosen_on.position {
            return Err(chain::Error::Outdated.into());
        }
        Ok(snapshot)
    }

    fn seated<'s>(&self, snapshot: &'s MatchSnapshot, me: Address) -> Result<SeatedMatch<'s>> {
        let seat = snapshot.state.seat_of(me);
        Ok(SeatedMatch {
            snapshot,
            seat,
            secrets: self.store.secrets(self.contract, self.key, snapshot.state.id, seat)?,
        })
    }

    fn move_sent_before(&self, state: &Match) -> Result<Option<Move>> {
        let Some(sent_moves) = self.store.sent_moves(self.contract).filter(|_| state.awaits_move()) else {
            return Ok(None);
        };
        Ok(sent_moves.get(self.turn_secret(state)?))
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
    fn check_sequence(&self, sequence: &StepSequence, snapshot: &MatchSnapshot) -> Result<()> {
        let Some(due) = snapshot.deal.due.filter(|due| reveals_link(due.phase)) else { return Ok(()) };
        let id = snapshot.state.id;
        let stopped_sequences = &self.store.stopped_sequences;
        if !sequence.is_plausible(snapshot.logged.as_ref(), due.seat) {
            stopped_sequences.add(id);
            return Err(Error::ImplausibleSteps(id));
        }
        if stopped_sequences.has_recent(id, Duration::from_secs(last_stretch(self.contract.game_clocks()?))) {
            return Err(Error::ImplausibleSteps(id));
        }
        Ok(())
    }
}

/// The seat's view, with a hand to check its moves against if an audit will.
fn view_to_move_in(seated: &SeatedMatch, rules: &RulesRunner) -> Result<SeatView> {
    let seen = seated.view(rules)?;
    if rules.is_audited() && seen.hand.is_none() {
        return Err(Error::NotAllowedByHand(seen.state.id));
    }
    Ok(seen)
}

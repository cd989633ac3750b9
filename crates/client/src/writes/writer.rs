//! Sends writes, with their notes.

use std::collections::BTreeSet;

use alloy_primitives::{B256, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    IAuditedDealer::endingOfCall,
    ITurnGame::{ITurnGameErrors, getMatchesForCall, rematchCall},
};
use turngrid_domain::{Match, Move, Status, Step, dealing::Ending};

use super::{
    note::Note,
    pending::PendingWrite,
    publisher::Publisher,
    receipt::WriteReceipt,
    turn::{TurnParts, rehearse_turn},
    write::{GuardedWrite, Write},
};
use crate::{Error, Key, Result, SeatView, chain, contract::GameContract, dealing::DealingPlayer};

/// One key's writes to one contract. [`Game`](crate::Game) documents its methods.
pub(crate) struct Writer<'a> {
    pub contract: &'a GameContract,
    pub participant: DealingPlayer<'a>,
    pub key: &'a Key,
}

impl Writer<'_> {
    pub fn write(&self, decided: &GuardedWrite) -> Result<WriteReceipt> {
        self.send_one(self.prepare(decided)?)
    }

    pub fn enter(&self, decided: &GuardedWrite, known: &BTreeSet<u64>) -> Result<WriteReceipt> {
        let account = self.contract.chain.actor(self.key.address())?;
        let now = self.contract.chain.head()?.now;
        let known = known.clone();
        let is_dealt = self.contract.is_dealt();
        let is_new = move |state: Match| {
            let is_expired_offer = state.status == Status::Open && state.deadline < Some(now);
            !known.contains(&state.id) && !is_expired_offer
        };
        let holds = move |data: &[u8]| {
            let live = getMatchesForCall::abi_decode_returns(data);
            live.is_ok_and(|live| !live.iter().map(|view| Match::from_abi(view, is_dealt)).any(&is_new))
        };
        let mut pending = self.prepare(decided)?;
        let live_matches = self.contract.call(getMatchesForCall { account });
        pending.next_call = pending.next_call.take().map(|call| call.only_if(live_matches, holds));
        self.send_one(pending)
    }

    pub fn write_all(&self, writes: &[GuardedWrite]) -> Vec<Result<WriteReceipt>> {
        let mut prepared: Vec<_> = writes.iter().map(|decided| self.prepare(decided)).collect();
        self.send(&mut Vec::from_iter(prepared.iter_mut().flatten()));
        prepared.into_iter().map(|pending| pending?.into_result()).collect()
    }

    fn prepare(&self, decided: &GuardedWrite) -> Result<PendingWrite> {
        match &decided.write {
            Write::OfferDraw { .. } | Write::Name(_) if !self.contract.edition().has_extras() => {
                Err(Error::NoExtras(self.contract.address))
            }
            Write::Move { id, chosen, turn, tag } if self.contract.is_dealt() => {
                self.prepare_move(&self.match_of(decided, *id)?, *chosen, *turn, tag)
            }
            Write::Turn { id, moves, turn, tag } => match moves[..] {
                [] => Err(Error::NotOneTurn(*id)),
                [chosen] => self.prepare_move(&self.match_of(decided, *id)?, chosen, *turn, tag),
                _ => self.prepare_turn(self.match_of(decided, *id)?, moves, *turn, tag),
            },
            Write::Resign { id } if self.is_ending(*id)? => Err(Error::AlreadyEnding(*id)),
            write => Ok(PendingWrite::of_call(write.clone(), decided.call(self.contract))),
        }
    }

    /// Whether an active match waits only for its closing audit.
    fn is_ending(&self, id: u64) -> Result<bool> {
        if !self.contract.is_audited() {
            return Ok(false);
        }
        let ending = self.contract.read(endingOfCall { id: U256::from(id) })?;
        let has_ended = Ending::from_abi(ending.outcome, ending.reason).is_some();
        Ok(has_ended && self.contract.read_match(id)?.status == Status::Active)
    }

    /// The match that a write was decided on, or else the match as it is now.
    fn match_of(&self, decided: &GuardedWrite, id: u64) -> Result<Match> {
        decided.state.clone().map_or_else(|| self.contract.read_match(id), Ok)
    }

    /// In a dealt game a move may have to be sealed, and it loses a tag that could give a secret away.
    fn prepare_move(&self, state: &Match, chosen: Move, turn: u16, tag: &Note) -> Result<PendingWrite> {
        let with_tag = |tag| Write::Move { id: state.id, chosen, turn, tag };
        let mut write = with_tag(tag.clone());
        if self.contract.is_dealt() {
            let mut rules = self.contract.rules()?;
            if rules.is_audited() && state.status != Status::Active {
                return Err(Error::NoMoveDue(state.id));
            }
            if rules.step(&state.position)? == Step::Both {
                let call = self.participant.simultaneous_move(chosen, turn, state)?;
                return Ok(PendingWrite::of_call(with_tag(Note::Silent), call));
            }
            if rules.is_audited() {
                return self.prepare_turn(state.clone(), &[chosen], turn, tag);
            }
            if rules.has_hands() {
                self.participant.record_move_with_hand(chosen, turn, state)?;
                write = with_tag(Note::Silent);
            }
        }
        let call = write.clone().on(state).call(self.contract);
        Ok(PendingWrite::of_call(write, call))
    }

    /// With a hidden hand, a turn loses its tag and has its moves recorded, as a single move does.
    fn prepare_turn(&self, state: Match, moves: &[Move], turn: u16, tag: &Note) -> Result<PendingWrite> {
        if turn != state.total_turns {
            return Err(chain::Error::Outdated.into());
        }
        let id = state.id;
        let mut rules = self.contract.rules()?;
        let (seen, seals) = if rules.is_audited() {
            self.participant.audited_turn(moves, turn, &state)?
        } else {
            (SeatView::public(state), Vec::new())
        };
        let rehearsed = rehearse_turn(&mut rules, seen, moves)?;
        let tag = if rules.has_hands() { Note::Silent } else { tag.clone() };
        // A relay learns nothing from the seal of a hidden move, so the player may choose that move again.
        if rules.has_hands() && seals.is_empty() {
            for (before, chosen) in &rehearsed {
                self.participant.record_move_with_hand(*chosen, before.total_turns, before)?;
            }
        }
        let parts = TurnParts::new(self.contract, rehearsed, seals, tag.clone());
        Ok(PendingWrite::of_turn(Write::Turn { id, moves: moves.to_vec(), turn, tag }, parts, self.contract))
    }

    fn send_one(&self, mut pending: PendingWrite) -> Result<WriteReceipt> {
        self.send(&mut [&mut pending]);
        pending.into_result()
    }

    fn send(&self, writes: &mut [&mut PendingWrite]) {
        let publisher = Publisher { contract: self.contract, key: self.key };
        for pending in writes.iter_mut() {
            let Some(call) = &pending.next_call else { continue };
            match publisher.publish_for(&pending.write.texts(), call) {
                Ok(gas) => pending.gas_for_notes = gas,
                Err(error) => pending.fail(error),
            }
        }

        let stuck = self.send_calls(writes);

        let mut tags = Vec::new();
        for pending in writes.iter_mut() {
            let tag = pending.write.tag_text().map(str::to_owned);
            let rematch_of = pending.write.rematch_of();
            let Some(receipt) = pending.receipt_mut() else { continue };
            if receipt.match_id.is_none() {
                receipt.match_id = rematch_of.and_then(|id| self.started_rematch_of(id));
            }
            match (tag, &stuck) {
                (Some(_), Some(stuck)) => receipt.unpublished = Some(stuck.clone().into()),
                (Some(text), None) => tags.push((text, receipt)),
                (None, _) => {}
            }
        }
        publisher.publish_tags(tags);
    }

    /// Sends every write's next call in one batch, until none has any left. If a transaction may still be waiting in a
    /// mempool, any further one would take its place, so this stops and returns that transaction's error.
    fn send_calls(&self, writes: &mut [&mut PendingWrite]) -> Option<chain::Error> {
        loop {
            let calls: Vec<_> = writes.iter().filter_map(|pending| pending.next_call.clone()).collect();
            if calls.is_empty() {
                return None;
            }
            let results = self.contract.chain.send_all(self.key, &calls);
            let mut errors = results.iter().filter_map(|result| result.as_ref().err());
            let stuck = errors.find(|error| error.is_unsettled()).cloned();
            for (pending, result) in writes.iter_mut().filter(|pending| pending.next_call.is_some()).zip(results) {
                pending.record(result, self.contract);
            }
            if let Some(stuck) = stuck {
                for pending in writes.iter_mut().filter(|pending| pending.next_call.is_some()) {
                    pending.fail(stuck.clone().into());
                }
                return Some(stuck);
            }
        }
    }

    /// The id of a rematch that has started. A game that is no TurnGame need not log that, but `IRivalryMemory` names
    /// the rematch when it refuses a second one.
    fn started_rematch_of(&self, id: u64) -> Option<u64> {
        let again = self.contract.call(rematchCall::from((U256::from(id), B256::ZERO)));
        match self.contract.chain.rehearse(self.key, &again).err()?.decoded()? {
            ITurnGameErrors::RematchStarted(started) => Some(started.rematchId.saturating_to()),
            _ => None,
        }
    }
}

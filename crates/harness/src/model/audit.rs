//! The expected effect of hidden moves, deck messages, endings and audits.
//!
//! The model is only sent honest deck messages, so it does no curve arithmetic. It derives the deck and the hands from
//! the revealed links, as `IAuditedDealer` describes.

use std::rc::Rc;

use alloy_primitives::{Address, B256, U256, keccak256};
use alloy_sol_types::{SolError, SolValue};
use turngrid_bindings::{
    DealtRules::Step,
    IAuditedDealer::*,
    IDealer::{Phase, WrongPhase},
    ITurnGame::{EmptyTurn, Outcome, Reason, Status},
    dealing::{self, Link},
    limits::RUN_LIMIT,
};
use turngrid_domain::{Card, Hand};

use super::{
    deal::{ModelRound, RoundStep},
    execution::{CallError, Execution, require},
};
use crate::{Fault, ModelPosition, fault::ensure};

/// The contracts' `Place` of a card that is turned face up. A seat's place is the seat's number.
const TABLE: u8 = 2;
const POINT_BYTES: usize = 64;
/// What `key(use, n)` is used for.
const HIDING: u8 = 0;
const SHUFFLING: u8 = 1;

/// What an audit finds.
enum Verdict {
    Sound([Hand; 2]),
    FaultOf(usize),
}

impl Execution<'_> {
    pub(super) fn dispatch_audited(&mut self, call: &IAuditedDealerCalls) -> Result<(), CallError> {
        match call {
            IAuditedDealerCalls::hideMoves(call) => {
                if call.sealedMoves.is_empty() {
                    return Err(CallError::Revert(EmptyTurn.abi_encode()));
                }
                self.require_position(call.id, call.turn, call.board)?;
                call.sealedMoves.iter().try_for_each(|sealed| self.hide(call.id, *sealed))
            }
            IAuditedDealerCalls::dealCards(call) => {
                self.require_position(call.id, call.turn, call.board)?;
                self.deal_cards(call)
            }
            &IAuditedDealerCalls::audit(auditCall { id }) => {
                let phase = self.find_in(id, Status::Active)?.deal.expect("the game is dealt").phase;
                require(phase == Phase::Audit, WrongPhase { id, phase })?;
                self.restart_clock(id);
                self.audit(id)
            }
            view => unreachable!("{view:?} is not a write"),
        }
    }

    fn hide(&mut self, id: U256, sealed: u64) -> Result<(), CallError> {
        self.take_turn(id, Phase::Hide)?;
        let player = self.sender;
        self.at(id).draw_offered_by.take_if(|offerer| *offerer != player);
        self.emit(MoveHidden { id, player, sealedMove: sealed });
        let position = self.at(id).position.clone();
        let next = self.rules.after_secret(&position)?;
        self.round(id).steps.push(RoundStep::Hidden(Rc::new(position), sealed));
        if self.reach(id, next, 1) { self.begin_step(id, false) } else { Ok(()) }
    }

    fn deal_cards(&mut self, dealCardsCall { id, message, .. }: &dealCardsCall) -> Result<(), CallError> {
        let id = *id;
        let is_answer = self.take_turn(id, Phase::Deal)?.is_second;
        let event = |places: &[u8], cards: Vec<u8>, player| DeckMessage {
            id,
            player,
            places: places.to_vec().into(),
            cards: cards.into(),
            message: message.clone(),
        };
        if !is_answer {
            self.round(id).requested = self.cards_due(id)?;
        }
        let places = self.round(id).requested.clone();
        if !is_answer && places.iter().any(|place| *place != 0) {
            self.emit(event(&places, Vec::new(), self.sender));
            self.await_other_player(id);
            return Ok(());
        }

        let mut position = self.at(id).position.clone();
        let mut cards = Vec::new();
        for (place, face) in places.iter().zip(faces(&places, message, self.rules.deck_size())) {
            if position.outcome != Outcome::Ongoing {
                break;
            }
            position = match *place {
                TABLE => self.rules.after(&position, face)?,
                _ => self.rules.after_secret(&position)?,
            };
            self.round(id).steps.push(RoundStep::Card { place: *place, face });
            cards.push(face);
        }
        let turns = cards.len() as u16;
        self.emit(event(&places, cards, self.sender));
        if self.reach(id, position, turns) { self.begin_step(id, false) } else { Ok(()) }
    }

    /// The places of the cards that travel together.
    fn cards_due(&mut self, id: U256) -> Result<Vec<u8>, Fault> {
        let cards_left = usize::from(self.rules.deck_size()).saturating_sub(self.round(id).cards_dealt());
        ensure!(cards_left != 0, "a card is due, and the deck has none left");
        let limit = RUN_LIMIT.min(cards_left).min((dealing::TURN_LIMIT - self.at(id).turns).into());
        let mut position = self.at(id).position.clone();
        let mut places = Vec::new();
        while places.len() < limit && position.outcome == Outcome::Ongoing {
            position = match (self.rules.step(&position)?, position.moves.first()) {
                (Step::Deal, _) => {
                    places.push(position.to_move as u8);
                    self.rules.after_secret(&position)?
                }
                (Step::Flip, Some(&card)) => {
                    places.push(TABLE);
                    self.rules.after(&position, card)?
                }
                _ => break,
            };
        }
        // Rules may cut a run short, by overriding `cardsDue`.
        places.truncate(self.model.observed.run_length.unwrap_or(limit).max(1));
        Ok(places)
    }

    /// Ends a match for any reason but a timeout. In an audited game, that waits for the closing audit.
    pub(super) fn end(&mut self, id: U256, winner: Address, reason: Reason) {
        if !self.model.is_audited || self.round(id).is_empty() {
            return self.settle(id, winner, reason);
        }
        let player = self.sender;
        let state = self.at(id);
        let outcome = state.outcome_for(winner);
        let seat = state.seat_of(player).expect("only a player ends a match");
        self.round(id).ending = Some((winner, reason));
        self.emit(MatchEnding { id, player, outcome: same_variant(outcome as u8), reason: same_variant(reason as u8) });

        let deal = self.deal(id);
        let is_revealing = deal.phase == Phase::Audit || (deal.phase == Phase::Show && deal.is_second);
        if !is_revealing {
            self.restart_clock(id);
            self.enter(id, Phase::Show, seat);
        }
    }

    /// A resignation by a player of an active, audited match.
    pub(super) fn resign_audited(&mut self, id: U256) -> Result<(), CallError> {
        let state = self.find(id)?;
        let winner = state.other_than(self.sender);
        if state.mover() == self.sender && !self.model.can_move(&state) {
            self.settle(id, winner, Reason::Timeout);
            return Ok(());
        }
        match self.round(id).ending {
            None => self.end(id, winner, Reason::Resignation),
            Some(pending) => {
                require(pending == (winner, Reason::Resignation), AlreadyEnding { id })?;
                self.settle(id, winner, Reason::Resignation);
            }
        }
        Ok(())
    }

    /// Runs the audit once both hand links are in. Gas decides where an audit pauses, so the model accepts any pause.
    pub(super) fn audit(&mut self, id: U256) -> Result<(), CallError> {
        if self.model.observed.has_paused {
            let due = self.deal(id).due;
            self.enter(id, Phase::Audit, due);
            self.at(id).deadline = u64::MAX;
            self.emit(AuditPaused { id });
            return Ok(());
        }
        match (self.replay_round(id)?, self.round(id).ending) {
            (Verdict::FaultOf(seat), _) => {
                let winner = self.at(id).players[1 - seat];
                self.settle(id, winner, Reason::Cheating);
            }
            (Verdict::Sound(_), Some((winner, reason))) => self.settle(id, winner, reason),
            (Verdict::Sound(hands), None) => self.show(id, &hands)?,
        }
        Ok(())
    }

    fn replay_round(&mut self, id: U256) -> Result<Verdict, Fault> {
        let deal = self.deal(id).clone();
        let links = deal.links[1];
        let [order_of_a, order_of_b] = links.map(|link| shuffle(link, deal.word, self.rules.deck_size()));
        let mut deck = order_of_b.iter().map(|index| order_of_a[usize::from(*index)]);
        let mut hands = links.map(|link| Hand::from(dealing::hand(link, deal.word)));
        for step in &deal.round.steps {
            match step {
                RoundStep::Roll => {}
                RoundStep::Card { place, face } => {
                    let card = deck.next().expect("no more cards were dealt than the deck has");
                    match hands.get_mut(usize::from(*place)) {
                        Some(hand) => hand.cards.push(card),
                        None => ensure!(card == *face, "card {face} was turned up, but the deck had card {card} there"),
                    }
                }
                RoundStep::Move(position, chosen) => {
                    if !self.allows(position, &hands, *chosen)? {
                        return Ok(Verdict::FaultOf(position.to_move as usize));
                    }
                }
                RoundStep::Hidden(position, sealed) => {
                    let seat = position.to_move as usize;
                    let link = key(links[seat], deal.word, HIDING, hands[seat].hidden.len()).wrapping_to();
                    match dealing::unseal(link, *sealed) {
                        Some(chosen) if self.allows(position, &hands, chosen)? => hands[seat].hidden.push(chosen),
                        _ => return Ok(Verdict::FaultOf(seat)),
                    }
                }
            }
        }
        Ok(Verdict::Sound(hands))
    }

    fn allows(&mut self, position: &ModelPosition, hands: &[Hand; 2], chosen: u8) -> Result<bool, Fault> {
        Ok(self.rules.moves_for(position, &hands[position.to_move as usize])?.contains(&chosen))
    }

    pub(super) fn round(&mut self, id: U256) -> &mut ModelRound {
        &mut self.deal(id).round
    }
}

/// The card for each of `places` that A's message turns face up, and a zero for each other.
fn faces(places: &[u8], message: &[u8], deck_size: u8) -> Vec<Card> {
    let mut offset = 0;
    let face = |place: &u8| {
        let start = offset;
        offset += [0, POINT_BYTES + usize::from(deck_size), 1][usize::from(*place)];
        message.get(start).copied().filter(|_| *place == TABLE).unwrap_or(0)
    };
    places.iter().map(face).collect()
}

fn shuffle(link: Link, word: B256, size: u8) -> Vec<u8> {
    let mut order: Vec<u8> = (0..size).collect();
    for index in 0..order.len() {
        let offset: usize = (key(link, word, SHUFFLING, index) % U256::from(order.len() - index)).to();
        order.swap(index, index + offset);
    }
    order
}

fn key(link: Link, word: B256, purpose: u8, index: usize) -> U256 {
    keccak256((U256::from(link), word, U256::from(purpose), U256::from(index)).abi_encode()).into()
}

/// Each interface has its own copy of an enum.
fn same_variant<T: TryFrom<u8>>(variant: u8) -> T {
    T::try_from(variant).ok().expect("both copies have the same variants")
}

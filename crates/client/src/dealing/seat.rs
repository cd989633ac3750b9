//! What one seat sees in a dealt match, and what it must do there. Nothing here reads a chain.

use std::sync::Arc;

use turngrid_domain::{
    Hand, Move, Outcome, Phase, Seat,
    dealing::{ForeignSecret, HandError, Message, SeatSecrets},
    other_seat,
};
use turngrid_rules::RulesRunner;

use super::{snapshot::MatchSnapshot, view::SeatView};
use crate::{Error, Result};

/// What the player who is due does next.
pub(super) enum DueAction {
    /// It sends a message that needs no decision.
    Send(Message),
    /// It chooses a move.
    Choose(Box<SeatView>),
    /// It has no possible step. Under sound rules only a cheat brings that about, and loses the closing audit.
    Resign,
}

/// A match at one moment, with the secrets of one of its seats.
pub(super) struct SeatedMatch<'a> {
    pub snapshot: &'a MatchSnapshot,
    pub seat: Seat,
    pub secrets: Arc<SeatSecrets>,
}

/// Whether a player of an `AuditedDealer` needs its cards and hidden moves in a phase. Only the logs give those.
pub(super) fn needs_hand(phase: Phase) -> bool {
    matches!(phase, Phase::Move | Phase::Seal | Phase::Answer | Phase::Hide | Phase::Deal)
}

impl SeatedMatch<'_> {
    /// The seat's view. It has no hand if the opponent has dealt the seat an impossible card.
    pub fn view(&self, rules: &RulesRunner) -> Result<SeatView> {
        let hand = self.hand(rules)?;
        let mut line = self.snapshot.line.clone().filter(|_| rules.is_audited());
        if let (Some(line), Some(hand)) = (&mut line, &hand) {
            line.disclose(self.seat, hand);
        }
        Ok(SeatView { state: self.snapshot.state.clone(), hand, line })
    }

    /// What the seat must do now that it is due. `sent_before` is a move that was sent for this turn and not mined, and
    /// is therefore no choice.
    pub fn due_action(&self, rules: &mut RulesRunner, sent_before: Option<Move>) -> Result<DueAction> {
        if let Some(message) = self.own(self.secrets.next_message(&self.snapshot.deal))? {
            return Ok(DueAction::Send(message));
        }
        let seen = self.view(rules)?;
        let settled_move = if rules.is_audited() {
            if seen.hand.is_none() {
                return self.resignation();
            }
            if self.snapshot.deal.phase() == Phase::Deal {
                return self
                    .deck_message(rules)
                    .map_or_else(|| self.resignation(), |message| Ok(DueAction::Send(message)));
            }
            let Some(allowed) = self.possible_moves(&seen, rules) else { return self.resignation() };
            sent_before.filter(|chosen| allowed.contains(chosen)).or_else(|| self.forced_move(&allowed, rules))
        } else {
            sent_before
        };
        Ok(match settled_move {
            Some(chosen) => DueAction::Send(self.move_message(chosen)?),
            None => DueAction::Choose(seen.into()),
        })
    }

    /// The message that makes a move, hides it, seals it or answers a seal with it.
    pub fn move_message(&self, chosen: Move) -> Result<Message> {
        self.own(self.secrets.move_message(&self.snapshot.deal, chosen))
    }

    /// The seals of the seat's next hidden moves.
    pub fn seals(&self, moves: &[Move]) -> Result<Vec<u64>> {
        self.own(self.secrets.seals(&self.snapshot.deal, moves))
    }

    fn hand(&self, rules: &RulesRunner) -> Result<Option<Hand>> {
        if !rules.has_hands() {
            return Ok(None);
        }
        match self.secrets.hand(&self.snapshot.deal, rules.deck_size()) {
            Ok(hand) => Ok(hand),
            Err(HandError::ImpossibleCard) => Ok(None),
            Err(HandError::Foreign) => self.own(Err(ForeignSecret)),
        }
    }

    /// The seat's deck message, unless the dealer would refuse it. After a false index of B's, A's true answer can be a
    /// card that the rules know to be elsewhere.
    fn deck_message(&self, rules: &mut RulesRunner) -> Option<Message> {
        let MatchSnapshot { state, deal, .. } = self.snapshot;
        let due = rules.cards_due(&state.position, state.total_turns.into(), deal.round.dealt.len()).ok()?;
        let Message::Deck(message) = self.secrets.deck_message(deal, &due, rules.deck_size()).ok()? else {
            return None;
        };
        let mut position = state.position.clone();
        for card in message.cards(self.seat) {
            let (next, outcome) = rules.apply_turn(&position, card).ok()?;
            if outcome != Outcome::Ongoing {
                break;
            }
            position = next;
        }
        (!message.places.is_empty()).then_some(Message::Deck(message))
    }

    /// The moves that the hand allows, unless the rules accept none of them.
    fn possible_moves(&self, seen: &SeatView, rules: &mut RulesRunner) -> Option<Vec<Move>> {
        let allowed = seen.legal_moves(rules).ok()?;
        let position = rules.position_for(&seen.state.position, self.seat).ok()?;
        allowed.iter().any(|chosen| rules.apply_turn(&position, *chosen).is_ok()).then_some(allowed)
    }

    /// A single move is not enough: unless the rules say that every hand has only one, an instant reply gives the hand
    /// away. A move also declines the opponent's offer of a draw, which is for the player to decide.
    fn forced_move(&self, allowed: &[Move], rules: &mut RulesRunner) -> Option<Move> {
        let MatchSnapshot { state, deal, logged, .. } = self.snapshot;
        let &[only] = allowed else { return None };
        let offerer = logged.as_ref().and_then(|logged| logged.draw_offered_by);
        let is_draw_offered = offerer == Some(state.player(other_seat(self.seat)));
        let is_forced = matches!(deal.phase(), Phase::Move | Phase::Hide) && rules.is_forced(&state.position);
        (is_forced && !is_draw_offered).then_some(only)
    }

    /// With nothing to audit, a resignation would simply lose.
    fn resignation(&self) -> Result<DueAction> {
        let can_win = self.snapshot.logged.as_ref().is_some_and(|logged| logged.has_unaudited_steps());
        can_win.then_some(DueAction::Resign).ok_or(Error::NoPossibleStep(self.snapshot.state.id))
    }

    fn own<T>(&self, derived: Result<T, ForeignSecret>) -> Result<T> {
        derived.map_err(|ForeignSecret| Error::ForeignSecret(self.snapshot.state.id))
    }
}

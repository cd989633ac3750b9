//! The part of a match's logs that only a dealer writes.

use alloy_primitives::{Address, Log};
use alloy_sol_types::SolEventInterface;
use turngrid_bindings::{IAuditedDealer::IAuditedDealerEvents, IDealer::IDealerEvents};
use turngrid_domain::{
    Hand, Phase, Place, Status,
    dealing::{DealEvent, DealLog, Ending, RevealedRound},
};
use turngrid_rules::Mover;

use super::{LoggedMove, PastMatch, TurnKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Dealing {
    pub log: DealLog,
    /// When A and B last did anything but move in the open.
    pub stepped_at: [u64; 2],
    /// How many turns came before each show.
    show_turns: Vec<usize>,
}

/// Reads a dealer's log, in a match whose seat A is `player_a`'s.
pub(super) fn decode(log: &Log, player_a: Address) -> Option<DealEvent> {
    if let Ok(event) = IDealerEvents::decode_raw_log(log.topics(), &log.data.data) {
        return Some(DealEvent::from_abi(&event, player_a));
    }
    DealEvent::from_audited_abi(&IAuditedDealerEvents::decode_raw_log(log.topics(), &log.data.data).ok()?, player_a)
}

impl PastMatch {
    /// The round that each show ended.
    pub fn shown_rounds(&self) -> &[RevealedRound] {
        self.deal_log().map(DealLog::shown_rounds).unwrap_or_default()
    }

    /// A's and B's last hands, if the match ended with a closing audit that found no fault.
    pub fn closing_hands(&self, deck_size: u8) -> Option<[Hand; 2]> {
        self.deal_log()?.closing_hands(deck_size)
    }

    /// The result that a closing audit was started for. A fault or a timeout can still override it.
    pub fn ending(&self) -> Option<Ending> {
        self.deal_log()?.ending()
    }

    /// Whether the match waits for a call of `audit`, with no clock running.
    pub fn is_under_audit(&self) -> bool {
        self.status == Status::Active && self.phase_under_way() == Some(Phase::Audit)
    }

    /// Whether an audit would have anything to check: a turn or a deck message since the last show.
    pub fn has_unaudited_steps(&self) -> bool {
        !self.turns_of_round().is_empty() || self.deal_log().is_some_and(|log| log.round().cards_drawn() > 0)
    }

    /// What an `AuditedDealer` must have in its `RoundRecord.Transcript`.
    pub(crate) fn transcript(&self) -> Vec<u8> {
        let Some(log) = self.deal_log() else { return Vec::new() };
        let mut seals = log.round().seals.each_ref().map(|seals| seals.iter());
        let mut transcript = Vec::new();
        for made in self.turns_of_round() {
            match (made.kind, made.by) {
                (TurnKind::Open | TurnKind::Roll, _) => transcript.push(made.chosen),
                (TurnKind::Hidden, Mover::Seat(seat)) => {
                    transcript.extend(seals[seat as usize].next().into_iter().flat_map(|seal| seal.to_be_bytes()));
                }
                _ => {}
            }
        }
        transcript
    }

    pub(crate) fn deal_log(&self) -> Option<&DealLog> {
        self.dealing.as_ref().map(|dealing| &dealing.log)
    }

    pub(super) fn apply_dealt(&mut self, id: u64, event: DealEvent, time: u64) {
        // A resignation restarts no clock if the hands are being revealed already.
        let is_revealing = matches!(self.phase_under_way(), Some(Phase::Show | Phase::Audit));
        if !(is_revealing && matches!(event, DealEvent::Ending(..))) {
            self.touched_at = time;
        }
        // A hidden move, like any move, leaves the player's own offer standing.
        let hider = if let DealEvent::Hidden(seat, _) = event { Some(self.players[seat as usize]) } else { None };
        self.draw_offered_by.take_if(|offerer| Some(*offerer) != hider);
        self.moves.extend(turns_of(&event, time));

        let new = || Dealing { log: DealLog::new(id), stepped_at: [0; 2], show_turns: Vec::new() }.into();
        let dealing = self.dealing.get_or_insert_with(new);
        if let Some(seat) = event.seat() {
            dealing.stepped_at[seat as usize] = time;
        }
        if let DealEvent::HandsShown(_) = event {
            dealing.show_turns.push(self.moves.len());
        }
        dealing.log.apply(event);
    }

    /// How many turns came before each show.
    pub(super) fn show_turns(&self) -> &[usize] {
        self.dealing.as_ref().map_or(&[], |dealing| &dealing.show_turns)
    }

    fn turns_of_round(&self) -> &[LoggedMove] {
        &self.moves[self.show_turns().last().copied().unwrap_or(0)..]
    }

    /// The phase of a step that has begun, which the rules have no say in.
    fn phase_under_way(&self) -> Option<Phase> {
        self.deal_log()?.phase_under_way()
    }
}

/// The turns that an event adds to its match.
fn turns_of(event: &DealEvent, time: u64) -> Vec<LoggedMove> {
    let turn = |kind, by, chosen| LoggedMove { chosen, by, kind, time };
    let kind_of = |place| if place == Place::Table { TurnKind::FaceUp } else { TurnKind::FaceDown };
    match event {
        DealEvent::Rolled(rolled) => vec![turn(TurnKind::Roll, Mover::Chance, *rolled)],
        DealEvent::Hidden(seat, _) => vec![turn(TurnKind::Hidden, Mover::Seat(*seat), 0)],
        DealEvent::Deck(_, message, cards) => {
            message.places.iter().zip(cards).map(|(place, card)| turn(kind_of(*place), Mover::Chance, *card)).collect()
        }
        _ => Vec::new(),
    }
}

use std::mem;

use alloy_primitives::{B256, U256};
use turngrid_bindings::{
    DealtRules::Step,
    IDealer::Phase,
    ITurnGame::{Reason, Seat},
    dealing::{self, Link},
};

use super::{
    event::DealEvent,
    revealed_round::RevealedRound,
    round::{DeckMessage, Round},
    round_key::RoundKey,
    state::{DealState, DueStep, Ending},
};
use crate::{
    hand::{Card, Hand},
    matches::other_seat,
    position::Move,
};

/// A match's dealing so far, derived from its events. Each event is checked against the players' commitments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DealLog {
    id: U256,
    roll_links: [Link; 2],
    hand_links: [Link; 2],
    word: B256,
    seal: u64,
    /// `None` when a step is complete, and the rules say which step follows.
    due: Option<DueStep>,
    last_actor: Seat,
    /// Whether both players have just revealed roll links, which no roll has used yet.
    has_unused_links: bool,
    /// The links behind each roll.
    rolls: Vec<[Link; 2]>,
    round: Round,
    ending: Option<Ending>,
    shown_rounds: Vec<RevealedRound>,
    /// The round that ended the match with no show, if its closing audit found no fault.
    closing: Option<RevealedRound>,
    /// Whether both hand links are in, and neither their show nor the match's end has come yet.
    are_hands_revealed: bool,
    is_broken: bool,
}

impl DealLog {
    /// The log of a match that has just been accepted.
    pub fn new(id: u64) -> Self {
        Self {
            id: U256::from(id),
            roll_links: Default::default(),
            hand_links: Default::default(),
            word: B256::ZERO,
            seal: 0,
            due: Some(DueStep::first(Seat::A, Phase::Commit)),
            last_actor: Seat::A,
            has_unused_links: false,
            rolls: Vec::new(),
            shown_rounds: Vec::new(),
            round: Round::default(),
            ending: None,
            closing: None,
            are_hands_revealed: false,
            is_broken: false,
        }
    }

    /// Takes in the next event.
    pub fn apply(&mut self, event: DealEvent) {
        match event {
            DealEvent::Committed(seat, [roll_head, hand_head]) => {
                self.roll_links[seat as usize] = roll_head;
                self.hand_links[seat as usize] = hand_head;
                if self.take_half(seat, Phase::Commit) {
                    self.due = Some(DueStep::first(seat, Phase::Reveal));
                }
            }
            DealEvent::Revealed(seat, link) => self.reveal(seat, link),
            DealEvent::Sealed(seat, sealed) => {
                self.seal = sealed;
                self.due = Some(DueStep::first(other_seat(seat), Phase::Answer));
            }
            DealEvent::Moved(seat, chosen) => self.play(seat, chosen),
            DealEvent::Rolled(_) => {
                self.is_broken |= self.due.is_some() || !self.has_unused_links;
                self.has_unused_links = false;
                self.rolls.push(self.roll_links);
            }
            DealEvent::HandRevealed(seat, link) => self.reveal_hand(seat, link),
            DealEvent::HandsShown(hands) => self.show(hands),
            DealEvent::Hidden(seat, sealed) => {
                self.is_broken |= self.due.is_some();
                self.round.seals[seat as usize].push(sealed);
                self.has_unused_links = false;
                self.last_actor = seat;
            }
            DealEvent::Deck(seat, message, cards) => self.deal(seat, &message, &cards),
            DealEvent::Ending(seat, ending) => {
                self.ending = Some(ending);
                self.has_unused_links = false;
                // If the hands are already being revealed, that audit becomes the closing one.
                if !self.are_hands_revealed && !self.is_in(Phase::Show) {
                    self.due = Some(DueStep::first(seat, Phase::Show));
                }
            }
            DealEvent::AuditPaused => {
                self.is_broken |= !self.are_hands_revealed;
                self.due = Some(DueStep::first(self.last_actor, Phase::Audit));
            }
            DealEvent::Finished(reason) => self.finish(reason),
        }
    }

    /// What the dealer holds in an active match. `step` and `seat_to_move` are what the rules say of its position.
    pub fn state(&self, step: Step, seat_to_move: Seat) -> DealState {
        let due = self.due.unwrap_or(match step {
            // Whoever acted last goes first, which saves the match one wait.
            Step::Roll => DueStep::first(self.last_actor, Phase::Reveal),
            Step::Show => DueStep::first(self.last_actor, Phase::Show),
            Step::Both => DueStep::first(other_seat(seat_to_move), Phase::Seal),
            Step::Hide => DueStep::first(seat_to_move, Phase::Hide),
            Step::Deal | Step::Flip => DueStep::first(Seat::B, Phase::Deal),
            _ => DueStep::first(seat_to_move, Phase::Move),
        });
        let seal = if matches!(due.phase, Phase::Answer | Phase::Open) { self.seal } else { 0 };
        DealState { due: Some(due), seal, ..self.final_state() }
    }

    /// What the dealer holds if the match ends here.
    pub fn final_state(&self) -> DealState {
        DealState {
            due: None,
            roll_links: self.roll_links,
            hand_links: self.hand_links,
            word: self.word,
            seal: 0,
            round: self.round.clone(),
            ending: self.ending,
        }
    }

    /// Whether the players are between two steps, so that the rules decide what comes next.
    pub fn is_between_steps(&self) -> bool {
        self.due.is_none()
    }

    /// The phase of the step that has begun, unless the players are [between steps](Self::is_between_steps).
    pub fn phase_under_way(&self) -> Option<Phase> {
        self.due.map(|due| due.phase)
    }

    /// The roll that the dealer makes by itself now, if the rules call for a roll with these outcomes.
    pub fn next_roll(&self, outcomes: &[Move]) -> Option<Move> {
        dealing::roll(self.roll_links, outcomes).filter(|_| self.has_unused_links && self.is_between_steps())
    }

    /// The random words of the hands that the dealer shows now, if both hand links are in and the match is not ending.
    pub fn next_show(&self) -> Option<[U256; 2]> {
        let is_due = self.are_hands_revealed && self.ending.is_none();
        is_due.then(|| self.hand_links.map(|link| dealing::hand(link, self.word)))
    }

    /// What the roll with this index had to be, given its possible outcomes.
    pub fn expected_roll(&self, index: usize, outcomes: &[Move]) -> Option<Move> {
        dealing::roll(*self.rolls.get(index)?, outcomes)
    }

    /// The round that each show ended.
    pub fn shown_rounds(&self) -> &[RevealedRound] {
        &self.shown_rounds
    }

    /// A's and B's last hands, if the match ended with a closing audit that found no fault.
    pub fn closing_hands(&self, deck_size: u8) -> Option<[Hand; 2]> {
        self.closing.as_ref().map(|round| round.hands(deck_size))
    }

    /// Whether there are [closing hands](Self::closing_hands).
    pub fn has_closing_hands(&self) -> bool {
        self.closing.is_some()
    }

    /// What the players have sent since the last show.
    pub fn round(&self) -> &Round {
        &self.round
    }

    /// How the match ends, if it has come to a closing audit.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Whether each link, sealed move and hand so far is consistent with the events before it. If not, a node has left
    /// out an event or changed one.
    pub fn is_consistent(&self) -> bool {
        !self.is_broken && (!self.are_hands_revealed || self.is_in(Phase::Audit))
    }

    fn is_in(&self, phase: Phase) -> bool {
        self.due.is_some_and(|due| due.phase == phase)
    }

    /// Takes one player's half of a step that both take. Returns whether that completes the step.
    fn take_half(&mut self, seat: Seat, phase: Phase) -> bool {
        let second_half = |seat| Some(DueStep { seat, phase, is_second: true });
        let is_complete = self.due == second_half(seat);
        self.due = if is_complete { None } else { second_half(other_seat(seat)) };
        self.last_actor = seat;
        is_complete
    }

    fn reveal(&mut self, seat: Seat, link: Link) {
        self.is_broken |= dealing::previous(link, self.id, seat) != self.roll_links[seat as usize];
        self.roll_links[seat as usize] = link;
        // With an answer or an opening, the move's own event follows and ends the step.
        if self.is_in(Phase::Answer) || self.is_in(Phase::Open) {
            return;
        }
        self.has_unused_links = self.take_half(seat, Phase::Reveal);
        if self.has_unused_links && self.word.is_zero() {
            self.word = dealing::word(self.roll_links);
        }
    }

    fn reveal_hand(&mut self, seat: Seat, link: Link) {
        self.is_broken |= dealing::previous(link, self.id, seat) != self.hand_links[seat as usize];
        self.hand_links[seat as usize] = link;
        self.is_broken |= self.are_hands_revealed;
        self.are_hands_revealed = self.take_half(seat, Phase::Show);
    }

    fn show(&mut self, hands: [U256; 2]) {
        let revealed = self.revealed_round();
        self.is_broken |= self.next_show() != Some(hands) || revealed.is_none();
        self.shown_rounds.extend(revealed);
        self.word = dealing::word(self.hand_links);
        self.round = Round::default();
        self.due = None;
        self.are_hands_revealed = false;
        self.has_unused_links = false;
    }

    fn deal(&mut self, seat: Seat, message: &DeckMessage, cards: &[Card]) {
        let follows = self.round.add(seat, message).is_some();
        self.is_broken |= !follows || !message.cards(seat).starts_with(cards);
        self.due =
            (!self.round.pending.is_empty()).then_some(DueStep { seat: Seat::A, phase: Phase::Deal, is_second: true });
        self.has_unused_links = false;
        self.last_actor = seat;
    }

    fn finish(&mut self, reason: Reason) {
        if !mem::take(&mut self.are_hands_revealed) {
            return;
        }
        // Revealed hands go unshown only in a closing audit, after a fault, or in the draw that ends a match whose rules fail.
        self.is_broken |= self.ending.is_none() && !matches!(reason, Reason::Cheating | Reason::Draw);
        if reason != Reason::Cheating {
            self.closing = self.revealed_round();
        }
    }

    /// The present round under the hand links that the dealer holds, unless one of its seals does not open.
    fn revealed_round(&self) -> Option<RevealedRound> {
        RevealedRound::new(&self.round, self.hand_links.map(|link| RoundKey { link, word: self.word }))
    }

    fn play(&mut self, seat: Seat, chosen: Move) {
        if let Some(due) = self.due {
            let is_as_sealed = dealing::seal(self.roll_links[seat as usize], chosen) == self.seal;
            self.is_broken |= due.seat != seat || !(due.phase == Phase::Answer || is_as_sealed);
        }
        // The two links of a sealed round also make the roll that comes straight after it.
        self.has_unused_links = self.is_in(Phase::Open);
        self.due = self.is_in(Phase::Answer).then(|| DueStep::first(other_seat(seat), Phase::Open));
        self.last_actor = seat;
    }
}

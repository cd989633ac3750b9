use alloy_primitives::B256;
use turngrid_bindings::{
    IAuditedDealer,
    IDealer::{DealView, Phase},
    ITurnGame::{Outcome, Reason, Seat},
    dealing::Link,
};

use super::round::Round;

/// What the dealer contract holds for a match. All of it is public.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DealState {
    /// Who must act next and how, unless the match is not active.
    pub due: Option<DueStep>,
    /// For A and B: the head of the chain for rolls and seals, and later the last link that was revealed.
    pub roll_links: [Link; 2],
    /// For A and B: the head of the chain for hands, and later the last link that was revealed.
    pub hand_links: [Link; 2],
    /// The public value that the present hands are derived from. It is zero until both players have revealed once.
    pub word: B256,
    /// The sealed move, while it waits to be answered or opened. Otherwise it is zero.
    pub seal: u64,
    /// The hidden moves and the deck messages since the last show. Only a [`DealLog`](super::DealLog) can give them.
    pub round: Round,
    /// How the match ends, if it has come to a closing audit.
    pub ending: Option<Ending>,
}

/// The result that stands unless the closing audit finds a fault, or a player runs out of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// Who wins.
    pub outcome: Outcome,
    /// Why.
    pub reason: Reason,
}

impl Ending {
    /// From the answer of `endingOf`. The result is `None` for a match that is not ending.
    pub fn from_abi(outcome: IAuditedDealer::Outcome, reason: IAuditedDealer::Reason) -> Option<Self> {
        // Each interface has its own copy of an enum.
        let ending = Self { outcome: (outcome as u8).try_into().ok()?, reason: (reason as u8).try_into().ok()? };
        (ending.reason != Reason::None).then_some(ending)
    }
}

/// A player who must act, and the kind of message that it must send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DueStep {
    /// The player's seat.
    pub seat: Seat,
    /// The kind of message.
    pub phase: Phase,
    /// Whether the opponent has already sent its half of a commit, a reveal, a show or a deal.
    pub is_second: bool,
}

impl DueStep {
    pub(super) fn first(seat: Seat, phase: Phase) -> Self {
        Self { seat, phase, is_second: false }
    }
}

impl DealState {
    /// The phase of the player who is due. As in the contract, it is `Move` when nobody is.
    pub fn phase(&self) -> Phase {
        self.due.map_or(Phase::Move, |due| due.phase)
    }

    /// Whether a seat has revealed its key for the present round, so that the dealer holds it as the seat's hand link.
    pub fn has_shown(&self, seat: Seat) -> bool {
        self.due.is_some_and(|due| {
            due.phase == Phase::Audit || (due.phase == Phase::Show && due.is_second && due.seat != seat)
        })
    }

    /// Whether a seat has sealed a move that still waits to be answered or opened.
    pub fn has_sealed(&self, seat: Seat) -> bool {
        self.due.is_some_and(|due| due.phase == if due.seat == seat { Phase::Open } else { Phase::Answer })
    }

    /// Whether a draw can be offered or accepted now. It cannot once a secret is about to come out.
    pub fn allows_draw(&self) -> bool {
        matches!(self.phase(), Phase::Move | Phase::Seal | Phase::Hide)
    }

    /// From the answer of `dealOf`, which does not say whose step it is, and has neither the round nor the ending.
    pub fn from_abi(view: &DealView, due_seat: Option<Seat>) -> Self {
        Self {
            due: due_seat.map(|seat| DueStep { seat, phase: view.phase, is_second: view.isSecond }),
            roll_links: view.rollLinks,
            hand_links: view.handLinks,
            word: view.word,
            seal: view.seal,
            ..Self::default()
        }
    }

    /// What `dealOf` answers in this state.
    pub fn to_abi(&self) -> DealView {
        DealView {
            phase: self.phase(),
            isSecond: self.due.is_some_and(|due| due.is_second),
            rollLinks: self.roll_links,
            handLinks: self.hand_links,
            word: self.word,
            seal: self.seal,
        }
    }
}

/// Whether the message of a phase gives up a link or a card, which must not happen before the previous step is safely mined.
pub fn reveals_link(phase: Phase) -> bool {
    matches!(phase, Phase::Reveal | Phase::Answer | Phase::Open | Phase::Show | Phase::Deal)
}

use alloy_primitives::{Address, U256};
use turngrid_bindings::{
    IAuditedDealer::IAuditedDealerEvents,
    IDealer::IDealerEvents,
    ITurnGame::{Reason, Seat},
    dealing::Link,
};

use super::{message::Message, round::DeckMessage, state::Ending};
use crate::{
    hand::{Card, Place},
    position::Move,
};

/// Something that the dealer logs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DealEvent {
    /// A player committed to the heads of its chains for rolls and for hands.
    Committed(Seat, [Link; 2]),
    /// A player revealed a roll link: by itself, or just before the move of an answer or an opening.
    Revealed(Seat, Link),
    /// A player sealed a move.
    Sealed(Seat, u64),
    /// A player's move was played.
    Moved(Seat, Move),
    /// The dealer rolled this move.
    Rolled(Move),
    /// A player revealed a hand link.
    HandRevealed(Seat, Link),
    /// The dealer passed A's and B's hands to the rules.
    HandsShown([U256; 2]),
    /// A player made a hidden move, with this seal.
    Hidden(Seat, u64),
    /// A player sent a deck message, which dealt these cards. Each is a turn. See [`DeckMessage::cards`].
    Deck(Seat, DeckMessage, Vec<Card>),
    /// A player's call ended the match, which now waits for its closing audit.
    Ending(Seat, Ending),
    /// The audit needs another call.
    AuditPaused,
    /// The match was settled.
    Finished(Reason),
}

impl DealEvent {
    /// From a log of the dealer, in a match whose seat A is `player_a`'s.
    pub fn from_abi(event: &IDealerEvents, player_a: Address) -> Self {
        let seat = |player: Address| if player == player_a { Seat::A } else { Seat::B };
        match event {
            IDealerEvents::Committed(log) => Self::Committed(seat(log.player), [log.rollHead, log.handHead]),
            IDealerEvents::Revealed(log) => Self::Revealed(seat(log.player), log.link),
            IDealerEvents::Sealed(log) => Self::Sealed(seat(log.player), log.sealedMove),
            IDealerEvents::Rolled(log) => Self::Rolled(log.r#move),
            IDealerEvents::HandRevealed(log) => Self::HandRevealed(seat(log.player), log.link),
            IDealerEvents::HandsShown(log) => Self::HandsShown([log.handA, log.handB]),
        }
    }

    /// From a log that only an `AuditedDealer` has. The result is `None` for values that no dealer logs.
    pub fn from_audited_abi(event: &IAuditedDealerEvents, player_a: Address) -> Option<Self> {
        let seat = |player: Address| if player == player_a { Seat::A } else { Seat::B };
        Some(match event {
            IAuditedDealerEvents::MoveHidden(log) => Self::Hidden(seat(log.player), log.sealedMove),
            IAuditedDealerEvents::DeckMessage(log) => {
                let places = log.places.iter().copied().map(Place::from_byte).collect::<Option<_>>()?;
                Self::Deck(seat(log.player), DeckMessage { places, bytes: log.message.clone() }, log.cards.to_vec())
            }
            IAuditedDealerEvents::MatchEnding(log) => {
                Self::Ending(seat(log.player), Ending::from_abi(log.outcome, log.reason)?)
            }
            IAuditedDealerEvents::AuditPaused(_) => Self::AuditPaused,
        })
    }

    /// The events that a player's message causes, before any roll, show or ending that follows.
    pub fn of_message(seat: Seat, message: Message) -> Vec<Self> {
        match message {
            Message::Commit { roll_head, hand_head } => vec![Self::Committed(seat, [roll_head, hand_head])],
            Message::Reveal(link) => vec![Self::Revealed(seat, link)],
            Message::Seal(sealed) => vec![Self::Sealed(seat, sealed)],
            Message::Answer(chosen, link) | Message::Open(chosen, link) => {
                vec![Self::Revealed(seat, link), Self::Moved(seat, chosen)]
            }
            Message::ShowHand(link) => vec![Self::HandRevealed(seat, link)],
            Message::Move(chosen) => vec![Self::Moved(seat, chosen)],
            Message::Hide(seals) => seals.into_iter().map(|sealed| Self::Hidden(seat, sealed)).collect(),
            Message::Deck(message) => {
                let cards = message.cards(seat);
                vec![Self::Deck(seat, message, cards)]
            }
            Message::Audit => Vec::new(),
        }
    }

    /// The player who caused it, unless the dealer did.
    pub fn seat(&self) -> Option<Seat> {
        match self {
            Self::Committed(seat, _)
            | Self::Revealed(seat, _)
            | Self::Sealed(seat, _)
            | Self::Moved(seat, _)
            | Self::HandRevealed(seat, _)
            | Self::Hidden(seat, _)
            | Self::Deck(seat, ..)
            | Self::Ending(seat, _) => Some(*seat),
            Self::Rolled(_) | Self::HandsShown(_) | Self::AuditPaused | Self::Finished(_) => None,
        }
    }
}

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use alloy_primitives::{Address, B256, U256};
use turngrid_bindings::{
    IDealer::Phase,
    ITurnGame::Seat,
    dealing::{self, HashChain, Link, Purpose},
};

use super::{
    message::Message,
    round::{DeckMessage, Round},
    round_key::RoundKey,
    state::DealState,
};
use crate::{
    hand::{Card, Hand, Place},
    position::Move,
};

/// What the dealer holds for a seat was not derived from these secrets, so another program must have committed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignSecret;

/// Why a seat has no hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandError {
    /// See [`ForeignSecret`].
    Foreign,
    /// The deck messages give this seat a card that the deck does not have, or one that it has seen already. If they are
    /// [the dealer's](Round::matches), the opponent has cheated, and loses the closing audit of a resignation.
    ImpossibleCard,
}

impl From<ForeignSecret> for HandError {
    fn from(_: ForeignSecret) -> Self {
        Self::Foreign
    }
}

/// One player's hash chains for one match. They are derived from its key, so they never need to be stored.
pub struct SeatSecrets {
    id: U256,
    seat: Seat,
    /// By [`Purpose`]: the chain's seed, and the chain once it has been needed. A chain takes a few milliseconds.
    chains: [(Link, OnceLock<HashChain>); 2],
    /// Links that a test has chosen, each under the link before it.
    fixed_links: HashMap<Link, Link>,
}

impl SeatSecrets {
    /// The secrets of the player in `seat` of the match `id`, in the game at `game`.
    pub fn new(key: &B256, chain_id: u64, game: Address, id: u64, seat: Seat) -> Self {
        let id = U256::from(id);
        let chains = [Purpose::Rolls, Purpose::Hands]
            .map(|purpose| (dealing::seed(key, purpose, chain_id, game, id), OnceLock::new()));
        Self { id, seat, chains, fixed_links: HashMap::new() }
    }

    /// The message that this seat must send now, or `None` if the seat is not due, has a move to choose or has
    /// [cards to deal](Self::deck_message).
    ///
    /// # Errors
    ///
    /// If the dealer holds a link or a seal that is not from these secrets.
    pub fn next_message(&self, deal: &DealState) -> Result<Option<Message>, ForeignSecret> {
        if deal.phase() == Phase::Audit {
            return Ok(Some(Message::Audit));
        }
        let Some(due) = deal.due.filter(|due| due.seat == self.seat) else { return Ok(None) };
        Ok(Some(match due.phase {
            Phase::Commit => Message::Commit {
                roll_head: self.chain(Purpose::Rolls).head(),
                hand_head: self.chain(Purpose::Hands).head(),
            },
            Phase::Reveal => Message::Reveal(self.next_link(deal, Purpose::Rolls)?),
            Phase::Show => Message::ShowHand(self.next_link(deal, Purpose::Hands)?),
            Phase::Open => {
                let link = self.next_link(deal, Purpose::Rolls)?;
                Message::Open(dealing::unseal(link, deal.seal).ok_or(ForeignSecret)?, link)
            }
            _ => return Ok(None),
        }))
    }

    /// The message that makes a move, hides it, seals it or answers a seal with it, whichever is due.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets.
    pub fn move_message(&self, deal: &DealState, chosen: Move) -> Result<Message, ForeignSecret> {
        Ok(match deal.phase() {
            Phase::Seal => Message::Seal(dealing::seal(self.next_link(deal, Purpose::Rolls)?, chosen)),
            Phase::Answer => Message::Answer(chosen, self.next_link(deal, Purpose::Rolls)?),
            Phase::Hide => self.hide_message(deal, &[chosen])?,
            _ => Message::Move(chosen),
        })
    }

    /// The message that makes several hidden moves in a row.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets.
    pub fn hide_message(&self, deal: &DealState, moves: &[Move]) -> Result<Message, ForeignSecret> {
        self.seals(deal, moves).map(Message::Hide)
    }

    /// The seals of this seat's next hidden moves.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets.
    pub fn seals(&self, deal: &DealState, moves: &[Move]) -> Result<Vec<u64>, ForeignSecret> {
        let key = self.round_key(deal)?;
        let indexes = deal.round.seals[self.seat as usize].len()..;
        Ok(indexes.zip(moves).map(|(index, chosen)| key.seal(index, *chosen)).collect())
    }

    /// This seat's message in phase `Deal`. B's is for `cards_due`, which the rules give. A's answers B's.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets, if the deck has too few cards left, or if B's message
    /// is one that no dealer takes in.
    pub fn deck_message(&self, deal: &DealState, cards_due: &[Place], deck_size: u8) -> Result<Message, HandError> {
        let key = self.round_key(deal)?;
        let order = key.shuffle(deck_size);
        let message = match self.seat {
            Seat::A => answer_of_a(&key, &order, &deal.round),
            _ => request_of_b(&key, &order, deal.round.dealt.len(), cards_due),
        };
        message.map(Message::Deck).ok_or(HandError::ImpossibleCard)
    }

    /// This seat's present hand, or `None` before the first deal and after the match. In a game with hidden moves or a
    /// deck, `deal` must come from a [`DealLog`](super::DealLog).
    ///
    /// # Errors
    ///
    /// If the dealer holds a link or a seal that is not from these secrets, or if the opponent has dealt an impossible
    /// card.
    pub fn hand(&self, deal: &DealState, deck_size: u8) -> Result<Option<Hand>, HandError> {
        if deal.due.is_none() || deal.word.is_zero() {
            return Ok(None);
        }
        let key = self.round_key(deal)?;
        Ok(Some(Hand {
            random: key.random(),
            hidden: key.unseal(&deal.round.seals[self.seat as usize]).ok_or(HandError::Foreign)?,
            cards: self.cards(&key, &deal.round, deck_size).ok_or(HandError::ImpossibleCard)?,
        }))
    }

    /// This seat's key for the present round of an active match.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets.
    pub fn round_key(&self, deal: &DealState) -> Result<RoundKey, ForeignSecret> {
        let held = deal.hand_links[self.seat as usize];
        let link = if deal.has_shown(self.seat) { held } else { self.next_link(deal, Purpose::Hands)? };
        Ok(RoundKey { link, word: deal.word })
    }

    /// The link that this seat reveals next.
    ///
    /// # Errors
    ///
    /// If the dealer holds a link that is not from these secrets.
    pub fn next_link(&self, deal: &DealState, purpose: Purpose) -> Result<Link, ForeignSecret> {
        let links = if purpose == Purpose::Rolls { deal.roll_links } else { deal.hand_links };
        let held = links[self.seat as usize];
        self.fixed_links.get(&held).copied().or_else(|| self.chain(purpose).after(held)).ok_or(ForeignSecret)
    }

    /// For tests that rig a roll or a hand: makes `link` the one to reveal once the dealer holds the returned link.
    pub fn fix_link(&mut self, link: Link) -> Link {
        let held = dealing::previous(link, self.id, self.seat);
        self.fixed_links.insert(held, link);
        held
    }

    fn cards(&self, key: &RoundKey, round: &Round, deck_size: u8) -> Option<Vec<Card>> {
        let order = if round.dealt.is_empty() { Vec::new() } else { key.shuffle(deck_size) };
        let mut cards = Vec::new();
        for (k, card) in round.dealt.iter().enumerate().filter(|(_, card)| card.place == Place::Hand(self.seat)) {
            cards.push(match self.seat {
                Seat::A => *order.get(usize::from(*card.from_b.first()?))?,
                _ => key.open(k, *order.get(k)?, &card.from_a)?,
            });
        }
        let mut seen = HashSet::new();
        let are_possible = cards.iter().copied().chain(round.table()).all(|card| card < deck_size && seen.insert(card));
        are_possible.then_some(cards)
    }

    fn chain(&self, purpose: Purpose) -> &HashChain {
        let (seed, chain) = &self.chains[purpose as usize];
        chain.get_or_init(|| HashChain::new(*seed, self.id, self.seat))
    }
}

/// B's message for cards that start at the deck's card `first`.
fn request_of_b(key: &RoundKey, order: &[u8], first: usize, places: &[Place]) -> Option<DeckMessage> {
    let mut bytes = Vec::new();
    for (k, place) in (first..).zip(places) {
        let entry = *order.get(k)?;
        match place {
            Place::Hand(Seat::B) => bytes.extend(key.request(k, entry)),
            _ => bytes.push(entry),
        }
    }
    Some(DeckMessage { places: places.to_vec(), bytes: bytes.into() })
}

fn answer_of_a(key: &RoundKey, order: &[u8], round: &Round) -> Option<DeckMessage> {
    let mut bytes = Vec::new();
    for (k, card) in (round.dealt.len()..).zip(&round.pending) {
        match card.place {
            Place::Hand(Seat::A) => {}
            Place::Hand(_) => bytes.extend(key.answer(k, &card.from_b, order)?),
            Place::Table => bytes.push(*order.get(usize::from(*card.from_b.first()?))?),
        }
    }
    Some(DeckMessage { places: round.pending.iter().map(|card| card.place).collect(), bytes: bytes.into() })
}

//! The methods of [`Table`] that fix rolls, hands and cards. They overwrite commitments in the dealer's storage, which no
//! transaction could do.

use std::collections::{HashMap, VecDeque};

use alloy_primitives::{B256, U256, keccak256};
use alloy_sol_types::SolValue;
use turngrid_bindings::{
    DealtRules::Step,
    IDealer::{Phase, dealOfCall},
    ITurnGame::{Outcome, Seat},
    dealing::{self, Link, Purpose},
};
use turngrid_domain::{
    Card, Match, Move, Position,
    dealing::{DealState, Round, RoundKey},
    other_seat,
};

use crate::{Table, storage_layout};

/// How many hands are tried in the search for one with a given name.
const HAND_TRIES: u32 = 200_000;
/// The search for a deck takes about the square root of the number of orders that its fixed cards could have.
const MOST_DECK_ORDERS: u128 = 1 << 34;

impl Table {
    /// Gives A and B hands that `handName` calls by these names. The hands last until the next show.
    ///
    /// # Panics
    ///
    /// Panics if no hands have been dealt yet, or if a search of 200,000 hands finds none with one of the names.
    #[track_caller]
    pub fn fix_hands(&mut self, id: U256, names: [&str; 2]) {
        self.play_dealt(id, VecDeque::new());
        let (state, deal) = self.read_deal(id);
        assert!(!deal.word.is_zero(), "no hands are dealt yet: play the first roll");
        for (seat, name) in [Seat::A, Seat::B].into_iter().zip(names) {
            let start = self.next_link(id, seat, Purpose::Hands);
            let rules = self.loaded_rules();
            let link = (1..HAND_TRIES).map(|attempt| arbitrary_link(start, attempt)).find(|link| {
                let hand = dealing::hand(*link, deal.word);
                rules.hand_name(&state.position, seat, &hand.into()).is_some_and(|found| found == name)
            });
            let link = link.unwrap_or_else(|| panic!("none of {HAND_TRIES} hands is called {name:?}"));
            self.fix_next_link(&state, seat, Purpose::Hands, link);
        }
    }

    /// Puts `cards` on top of the deck until the next show, in the order in which they are dealt or turned up. The
    /// players' links are found by a search, so about six cards of 52 can be fixed, or all of a deck of 13.
    ///
    /// # Panics
    ///
    /// Panics if a card is repeated or not in the deck, if there are too many cards, or if the round already has a card
    /// or a hidden move.
    ///
    /// # Examples
    ///
    /// ```
    /// use turngrid_bindings::{Holdem, ITurnGame::Seat};
    /// use turngrid_harness::Table;
    ///
    /// let mut table = Table::new(&Holdem::ARTIFACT);
    /// let [alice, bob] = table.accounts(["alice", "bob"]);
    /// let id = table.start(alice, bob);
    ///
    /// // Hold'em deals the first two cards to A.
    /// let aces = [51, 50];
    /// table.fix_deck(id, &aces);
    /// table.deal(id);
    /// assert_eq!(table.hand_of(id, Seat::A).cards, aces);
    /// ```
    #[track_caller]
    pub fn fix_deck(&mut self, id: U256, cards: &[Card]) {
        self.play_dealt(id, VecDeque::new());
        let (state, deal) = self.read_deal(id);
        let deck_size = self.loaded_rules().deck_size();
        assert!(!deal.word.is_zero(), "the deck is not shuffled yet: play the first roll");
        assert!(deal.round == Round::default(), "fix the deck before the round's first card or hidden move");
        let mut orders = 1u128;
        for (index, card) in cards.iter().enumerate() {
            assert!(*card < deck_size, "a deck of {deck_size} has no card {card}");
            assert!(!cards[..index].contains(card), "card {card} is listed twice");
            orders *= u128::from(deck_size) - index as u128;
            assert!(orders <= MOST_DECK_ORDERS, "at most {index} cards of a deck of {deck_size} can be fixed");
        }
        let [link_of_a, link_of_b] = links_for_deck(deal.word, deck_size, cards);
        self.fix_next_link(&state, Seat::A, Purpose::Hands, link_of_a);
        self.fix_next_link(&state, Seat::B, Purpose::Hands, link_of_b);
    }

    /// Plays moves and fixed rolls. It stops before a roll that `moves` does not list, unless opening a sealed move
    /// makes that roll. After the last move, it stops before any card.
    #[track_caller]
    pub(super) fn play_dealt(&mut self, id: U256, mut moves: VecDeque<Move>) {
        loop {
            let (state, deal) = self.read_deal(id);
            match deal.due.map(|due| (due.phase, due)) {
                None | Some((Phase::Move | Phase::Answer | Phase::Hide, _)) => {
                    let Some(r#move) = moves.pop_front() else { return };
                    self.choose_now(id, r#move);
                }
                Some((Phase::Seal, due)) => {
                    let Some(first) = moves.pop_front() else { return };
                    let second = moves.pop_front().expect("two moves that are chosen at once are played together");
                    self.choose_now(id, second);
                    // A roll after the round is derived from the links of the answer and of the opening.
                    if let Some(after) = self.position_after(&state.position, [first, second])
                        && self.is_roll(&after)
                        && let Some(roll) = moves.pop_front()
                    {
                        let link = self.next_link(id, due.seat, Purpose::Rolls);
                        self.fix_roll(&state, &after, roll, other_seat(due.seat), link);
                    }
                    self.choose_now(id, first);
                }
                Some((Phase::Reveal, due)) if self.is_roll(&state.position) => {
                    let Some(roll) = moves.pop_front() else { return };
                    let mut second = due.seat;
                    if !due.is_second {
                        self.deal_step(id);
                        second = other_seat(second);
                    }
                    let link = self.read(dealOfCall { id }).rollLinks[other_seat(second) as usize];
                    self.fix_roll(&state, &state.position, roll, second, link);
                    self.deal_step(id);
                }
                Some((Phase::Deal, _)) if moves.is_empty() => return,
                _ => _ = self.deal_step(id),
            }
        }
    }

    /// Returns a deal in which the table knows the seat's next link. A link that a test has fixed has no known
    /// preimage, so after such a link the table fixes an arbitrary one.
    #[track_caller]
    pub(super) fn with_known_link(
        &mut self,
        state: &Match,
        deal: DealState,
        seat: Seat,
        purpose: Purpose,
    ) -> DealState {
        if self.secrets_of(state, seat).next_link(&deal, purpose).is_ok() {
            return deal;
        }
        let links = if purpose == Purpose::Rolls { deal.roll_links } else { deal.hand_links };
        let held = links[seat as usize];
        assert!(!held.is_zero(), "seat {seat:?} has not committed yet");
        self.fix_next_link(state, seat, purpose, arbitrary_link(held, 0));
        self.read_deal(U256::from(state.id)).1
    }

    /// Gives `seat` a next link that, together with the opponent's link, makes `roll`.
    #[track_caller]
    fn fix_roll(&mut self, state: &Match, position: &Position, roll: Move, seat: Seat, opponent_link: Link) {
        let rolls = self.loaded_rules().turn(position).map(|(_, rolls)| rolls).unwrap_or_default();
        assert!(rolls.contains(&roll), "{roll} cannot be rolled here, only {rolls:?}");
        let pair = |link| if seat == Seat::A { [link, opponent_link] } else { [opponent_link, link] };
        let mut links = (1..).map(|attempt| arbitrary_link(opponent_link, attempt));
        let link = links.find(|link| dealing::roll(pair(*link), &rolls) == Some(roll)).expect("the search has no end");
        self.fix_next_link(state, seat, Purpose::Rolls, link);
    }

    /// Overwrites the seat's commitment in the dealer's storage with the hash of `link`, which no transaction could do.
    fn fix_next_link(&mut self, state: &Match, seat: Seat, purpose: Purpose, link: Link) {
        let commitment = self.secrets_of(state, seat).fix_link(link);
        let slot = storage_layout::link_slot(self.artifact.has_state(), U256::from(state.id), seat, purpose);
        // The bits above a roll link hold the seat's seal.
        let seal = self.evm.storage(self.address, slot) >> Link::BITS << Link::BITS;
        self.evm.set_storage(self.address, slot, seal | U256::from(commitment));
    }

    /// Returns the position after two moves, or `None` if either is illegal or ends the match.
    fn position_after(&mut self, position: &Position, moves: [Move; 2]) -> Option<Position> {
        moves.into_iter().try_fold(position.clone(), |position, chosen| {
            let (next, outcome) = self.loaded_rules().apply(&position, chosen).ok()?;
            (outcome == Outcome::Ongoing).then_some(next)
        })
    }

    fn is_roll(&mut self, position: &Position) -> bool {
        matches!(self.loaded_rules().step(position), Ok(Step::Roll))
    }
}

/// Finds A's and B's hand links for a deck that starts with `cards`. The deck's card `k` is `permA[permB[k]]`, so the
/// search meets in the middle: B's permutation must start with the places that the cards have in A's.
fn links_for_deck(word: B256, deck_size: u8, cards: &[Card]) -> [Link; 2] {
    let mut links_of_a = HashMap::new();
    let mut links_of_b = HashMap::new();
    for attempt in 0.. {
        let link = arbitrary_link(U256::from_be_bytes(word.0).wrapping_to(), attempt);
        let order = RoundKey { link, word }.shuffle(deck_size);
        let start = order[..cards.len()].to_vec();
        let place_of = |card: &Card| order.iter().position(|entry| entry == card).expect("it is in the deck") as u8;
        let places: Vec<u8> = cards.iter().map(place_of).collect();
        if let Some(link_of_a) = links_of_a.get(&start) {
            return [*link_of_a, link];
        }
        if let Some(link_of_b) = links_of_b.get(&places) {
            return [link, *link_of_b];
        }
        links_of_a.insert(places, link);
        links_of_b.insert(start, link);
    }
    unreachable!("the search has no end")
}

fn arbitrary_link(from: Link, attempt: u32) -> Link {
    U256::from_be_bytes(keccak256((U256::from(from), attempt).abi_encode()).0).wrapping_to()
}

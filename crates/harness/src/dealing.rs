//! The methods of [`Table`] that play the commit-reveal protocol for both players of a dealt game.
//!
//! The protocol itself is [`SeatSecrets`]. This file sends its messages, and lets a test fix rolls and hands.

use std::collections::VecDeque;

use alloy_primitives::{Address, U256, keccak256};
use alloy_sol_types::{SolCall, SolValue};
use turngrid_bindings::{
    DealtRules::Step,
    IDealer::{Phase, dealOfCall},
    ITurnGame::{Outcome, Seat, getBareMatchCall, playMoveCall},
    dealing::{self, Link, Purpose},
};
use turngrid_domain::{
    Match, Move, Position,
    dealing::{DealState, SeatSecrets},
    other_seat,
};
use turngrid_rules::RulesRunner;

use crate::{Table, call_log, storage_layout};

/// How many hands are tried in the search for one with a given name.
const HAND_TRIES: u32 = 200_000;

impl Table {
    /// Commits, reveals, opens and shows for both players, until a player has a move to choose or the match is over.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the dealer refuses a step, as it does after the deadline.
    #[track_caller]
    pub fn deal(&mut self, id: U256) {
        while self.deal_step(id) {}
    }

    /// Sends the step that is due if it involves no choice, and returns whether there was such a step.
    ///
    /// # Panics
    ///
    /// Panics as [`Table::deal`] does.
    #[track_caller]
    pub fn deal_step(&mut self, id: U256) -> bool {
        let Some((player, call)) = self.due_step(id) else { return false };
        self.send_to_dealer(player, &call);
        true
    }

    /// Deals up to the next choice, and then makes, seals or answers with a move for the player who has that choice.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the dealer refuses a step or the move.
    #[track_caller]
    pub fn choose(&mut self, id: U256, r#move: Move) {
        self.deal(id);
        self.choose_now(id, r#move);
    }

    /// Returns the sender and the calldata of the step that is due, or `None` if a move is due or the match is over.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if a seal is to be opened that this table did not make.
    #[track_caller]
    pub fn due_step(&mut self, id: U256) -> Option<(Address, Vec<u8>)> {
        let (state, deal) = self.read_deal(id);
        let due = deal.due?;
        let deal = match due.phase {
            Phase::Reveal | Phase::Open => self.with_known_link(&state, deal, due.seat, Purpose::Rolls),
            Phase::Show => self.with_known_link(&state, deal, due.seat, Purpose::Hands),
            _ => deal,
        };
        let message = self.secrets_of(&state, due.seat).next_message(&deal).expect("the table sealed this move")?;
        Some((state.player(due.seat), message.to_abi(&state).1.into()))
    }

    /// Returns the sender and the calldata of the call that makes a move, seals it, or answers a seal with it.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer.
    #[track_caller]
    pub fn choice(&mut self, id: U256, r#move: Move) -> (Address, Vec<u8>) {
        let (state, deal) = self.read_deal(id);
        let sender = state.due_player().unwrap_or_default();
        let Some(due) = deal.due.filter(|due| matches!(due.phase, Phase::Seal | Phase::Answer)) else {
            return (sender, playMoveCall { id, r#move }.abi_encode());
        };
        let deal = self.with_known_link(&state, deal, due.seat, Purpose::Rolls);
        let message = self.secrets_of(&state, due.seat).move_message(&deal, r#move).expect("the link is known");
        (sender, message.to_abi(&state).1.into())
    }

    /// Returns the link (the preimage in a hash chain) that a seat would reveal next.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the seat has not committed yet.
    #[track_caller]
    pub fn next_link(&mut self, id: U256, seat: Seat, purpose: Purpose) -> Link {
        let (state, deal) = self.read_deal(id);
        let deal = self.with_known_link(&state, deal, seat, purpose);
        self.secrets_of(&state, seat).next_link(&deal, purpose).expect("the link is known")
    }

    /// Returns a seat's hand. The match's opening reveals must have been made.
    ///
    /// # Panics
    ///
    /// Panics as [`Table::next_link`] does.
    #[track_caller]
    pub fn hand(&mut self, id: U256, seat: Seat) -> U256 {
        dealing::hand(self.next_link(id, seat, Purpose::Hands), self.read(dealOfCall { id }).word)
    }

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

    /// Plays moves and fixed rolls. It stops before a roll that `moves` does not list, unless opening a sealed move
    /// makes that roll.
    #[track_caller]
    pub(crate) fn play_dealt(&mut self, id: U256, mut moves: VecDeque<Move>) {
        loop {
            let (state, deal) = self.read_deal(id);
            match deal.due.map(|due| (due.phase, due)) {
                None | Some((Phase::Move | Phase::Answer, _)) => {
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
                _ => _ = self.deal_step(id),
            }
        }
    }

    #[track_caller]
    fn read_deal(&mut self, id: U256) -> (Match, DealState) {
        let mut state = Match::from_abi(&self.read(getBareMatchCall { id }), true);
        state.position = self.position(id);
        let deal = DealState::from_abi(&self.read(dealOfCall { id }), state.due_seat());
        (state, deal)
    }

    fn secrets_of(&mut self, state: &Match, seat: Seat) -> &mut SeatSecrets {
        let player = state.player(seat);
        let create = || SeatSecrets::new(&keccak256(player), self.evm.chain_id(), self.address, state.id, seat);
        self.secrets.entry((player, state.id, seat as u8)).or_insert_with(create)
    }

    /// Returns a deal in which the table knows the seat's next link. A link that a test has fixed has no known
    /// preimage, so after such a link the table fixes an arbitrary one.
    #[track_caller]
    fn with_known_link(&mut self, state: &Match, deal: DealState, seat: Seat, purpose: Purpose) -> DealState {
        if self.secrets_of(state, seat).next_link(&deal, purpose).is_ok() {
            return deal;
        }
        let links = if purpose == Purpose::Rolls { deal.roll_links } else { deal.hand_links };
        let held = links[seat as usize];
        assert!(!held.is_zero(), "seat {seat:?} has not committed yet");
        self.fix_next_link(state, seat, purpose, arbitrary_link(held, 0));
        self.read_deal(U256::from(state.id)).1
    }

    #[track_caller]
    fn choose_now(&mut self, id: U256, r#move: Move) {
        let (player, call) = self.choice(id, r#move);
        self.send_to_dealer(player, &call);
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

    fn loaded_rules(&mut self) -> &mut RulesRunner {
        self.runner().expect("the dealer's constructor has called the same functions of the rules")
    }

    #[track_caller]
    fn send_to_dealer(&mut self, from: Address, call: &[u8]) {
        if let Err(error) = self.send_data(from, call.to_vec().into()) {
            panic!("the last call {}", self.with_names(call_log::explain(&error, &self.decoder())));
        }
    }
}

fn arbitrary_link(from: Link, attempt: u32) -> Link {
    U256::from_be_bytes(keccak256((U256::from(from), attempt).abi_encode()).0).wrapping_to()
}

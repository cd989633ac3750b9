//! The methods of [`Table`] that play the dealer's protocol for both players of a dealt game.
//!
//! The protocol itself is [`SeatSecrets`]. This file sends its messages.

use alloy_primitives::{Address, U256, keccak256};
use alloy_sol_types::SolCall;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::{
    IAuditedDealer::endingOfCall,
    IDealer::{Phase, dealOfCall},
    ITurnGame::{Seat, Status, getBareMatchCall, getLegalMovesCall, playMoveCall},
    dealing::{self, Link, Purpose},
};
use turngrid_domain::{
    Hand, Match, Move,
    dealing::{DealState, Ending, HandError, Message, SeatSecrets},
};
use turngrid_evm::{Error, Receipt};
use turngrid_rules::RulesRunner;

use super::round_reader::RoundReader;
use crate::{Fault, Table, call_log, fault::ensure};

impl Table {
    /// Commits, reveals, opens, deals, shows and audits for both players, until a player has a move to choose or the
    /// match is over.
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

    /// Deals up to the next choice, and then makes, hides, seals or answers with a move for the player who has that
    /// choice.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the dealer refuses a step or the move.
    #[track_caller]
    pub fn choose(&mut self, id: U256, r#move: Move) {
        self.deal(id);
        self.choose_now(id, r#move);
    }

    /// Deals up to the next choice, and then makes several hidden moves in one transaction.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the dealer refuses a step or the moves.
    #[track_caller]
    pub fn hide(&mut self, id: U256, moves: &[Move]) {
        self.deal(id);
        let (state, deal) = self.read_deal(id);
        let seat = deal.due.expect("the match is active").seat;
        let deal = self.with_known_key(&state, deal, seat);
        let message = self.secrets_of(&state, seat).hide_message(&deal, moves).expect("the link is known");
        self.send_to_dealer(state.player(seat), &message.to_abi(&state).1);
    }

    /// Returns the sender and the calldata of the step that is due, or `None` if a move is due or the match is over.
    ///
    /// # Panics
    ///
    /// Panics as [`Table::due_message`] does.
    #[track_caller]
    pub fn due_step(&mut self, id: U256) -> Option<(Address, Vec<u8>)> {
        or_panic(self.try_due_step(id))
    }

    /// Returns the seat that is due and the message that an honest player sends, or `None` if a move is due or the match
    /// is over. A test can change the message before it passes it to [`Table::send_message`].
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, if `cardsDue` fails or the deck is empty, or if a seal is to be opened that
    /// this table did not make.
    #[track_caller]
    pub fn due_message(&mut self, id: U256) -> Option<(Seat, Message)> {
        or_panic(self.try_due_message(id))
    }

    /// Returns the seat that is due, and the message that makes a move, hides it, seals it, or answers a seal with it.
    /// Nothing checks that the seat's hand allows the move.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, or if the match is not active.
    #[track_caller]
    pub fn move_message(&mut self, id: U256, r#move: Move) -> (Seat, Message) {
        let (state, deal) = self.read_deal(id);
        let due = deal.due.expect("the match is active");
        let deal = match due.phase {
            Phase::Seal | Phase::Answer => self.with_known_link(&state, deal, due.seat, Purpose::Rolls),
            Phase::Hide => self.with_known_key(&state, deal, due.seat),
            _ => deal,
        };
        (due.seat, self.secrets_of(&state, due.seat).move_message(&deal, r#move).expect("the link is known"))
    }

    /// Sends any message, true or false, from the player in `seat`.
    ///
    /// # Errors
    ///
    /// Fails if the dealer refuses the message.
    pub fn send_message(&mut self, id: U256, seat: Seat, message: Message) -> Result<Receipt, Error> {
        let state = Match::from_abi(&self.try_read(getBareMatchCall { id })?, true);
        self.send_data(state.player(seat), message.to_abi(&state).1)
    }

    /// Returns the sender and the calldata of the call that makes a move, hides it, seals it, or answers a seal with it.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer.
    #[track_caller]
    pub fn choice(&mut self, id: U256, r#move: Move) -> (Address, Vec<u8>) {
        let state = Match::from_abi(&self.read(getBareMatchCall { id }), true);
        if !matches!(self.read(dealOfCall { id }).phase, Phase::Seal | Phase::Answer | Phase::Hide) {
            return (state.due_player().unwrap_or_default(), playMoveCall { id, r#move }.abi_encode());
        }
        let (seat, message) = self.move_message(id, r#move);
        (state.player(seat), message.to_abi(&state).1.into())
    }

    /// Returns the legal moves that the hand of the player who is due allows, or none if no move is due.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer, if `movesFor` fails, or as [`Table::hand_of`] does.
    #[track_caller]
    pub fn allowed_moves(&mut self, id: U256) -> Vec<Move> {
        or_panic(self.try_allowed_moves(id))
    }

    /// Returns what the dealer holds for a match, with the messages since the last show and any pending result.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer.
    #[track_caller]
    pub fn deal_state(&mut self, id: U256) -> DealState {
        self.read_deal(id).1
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

    /// Returns the random word of a seat's hand. The match's opening reveals must have been made.
    ///
    /// # Panics
    ///
    /// Panics as [`Table::next_link`] does.
    #[track_caller]
    pub fn hand(&mut self, id: U256, seat: Seat) -> U256 {
        dealing::hand(self.next_link(id, seat, Purpose::Hands), self.read(dealOfCall { id }).word)
    }

    /// Returns a seat's whole hand: its random word, and its cards and hidden moves since the last show.
    ///
    /// # Panics
    ///
    /// Panics if the match is over or its opening reveals have not been made, or where [`Table::try_hand_of`] fails.
    #[track_caller]
    pub fn hand_of(&mut self, id: U256, seat: Seat) -> Hand {
        let hand = self.try_hand_of(id, seat).unwrap_or_else(|error| panic!("seat {seat:?} has no hand: {error:?}"));
        hand.expect("the match is active, and its opening reveals have been made")
    }

    /// Like [`Table::hand_of`], but returns `None` while there are no hands.
    ///
    /// # Errors
    ///
    /// Fails if a false message has given the seat an impossible card, or a seal that does not open.
    ///
    /// # Panics
    ///
    /// Panics if the game has no dealer.
    #[track_caller]
    pub fn try_hand_of(&mut self, id: U256, seat: Seat) -> Result<Option<Hand>, HandError> {
        let (state, deal) = self.read_deal(id);
        if deal.due.is_none() || deal.word.is_zero() {
            return Ok(None);
        }
        let deal = self.with_known_key(&state, deal, seat);
        let deck_size = self.loaded_rules().deck_size();
        self.secrets_of(&state, seat).hand(&deal, deck_size)
    }

    pub(crate) fn try_due_step(&mut self, id: U256) -> Result<Option<(Address, Vec<u8>)>, Fault> {
        let (state, deal) = self.read_deal(id);
        let Some(due) = deal.due else { return Ok(None) };
        let message = self.honest_message(&state, deal)?;
        Ok(message.map(|message| (state.player(due.seat), message.to_abi(&state).1.into())))
    }

    pub(crate) fn try_due_message(&mut self, id: U256) -> Result<Option<(Seat, Message)>, Fault> {
        let (state, deal) = self.read_deal(id);
        let seat = deal.due.map(|due| due.seat);
        Ok(seat.zip(self.honest_message(&state, deal)?))
    }

    pub(crate) fn try_allowed_moves(&mut self, id: U256) -> Result<Vec<Move>, Fault> {
        let legal = self.try_read(getLegalMovesCall { id })?;
        if legal.is_empty() || !self.is_audited {
            return Ok(legal);
        }
        let (state, deal) = self.read_deal(id);
        let seat = deal.due.expect("a move is due").seat;
        let hand = self.try_hand_of(id, seat).map_err(no_hand)?.expect("a move is due");
        let rules = self.runner()?;
        let own = rules.position_for(&state.position, seat)?;
        Ok(rules.moves_for(&own, &hand)?)
    }

    /// Returns the next call of honest players who choose at random, or `None` if the match is over.
    pub(crate) fn random_call(&mut self, id: U256, rng: &mut ChaCha8Rng) -> Result<Option<(Address, Vec<u8>)>, Fault> {
        if let Some(step) = self.try_due_step(id)? {
            return Ok(Some(step));
        }
        let Some(&chosen) = self.try_allowed_moves(id)?.choose(rng) else {
            let is_active = self.try_read(getBareMatchCall { id })?.status == Status::Active;
            ensure!(!is_active, "a move is due, and the mover's hand allows none");
            return Ok(None);
        };
        Ok(Some(self.choice(id, chosen)))
    }

    /// Sends a call that should succeed.
    pub(crate) fn send_or_explain(&mut self, from: Address, call: &[u8]) -> Result<Receipt, Fault> {
        self.send_data(from, call.to_vec().into()).map_err(|error| {
            Fault(format!("the last call {}", self.with_names(call_log::explain(&error, &self.decoder()))))
        })
    }

    #[track_caller]
    fn honest_message(&mut self, state: &Match, deal: DealState) -> Result<Option<Message>, Fault> {
        let Some(due) = deal.due else { return Ok(None) };
        let deal = match due.phase {
            Phase::Reveal | Phase::Open => self.with_known_link(state, deal, due.seat, Purpose::Rolls),
            Phase::Show | Phase::Deal => self.with_known_key(state, deal, due.seat),
            _ => deal,
        };
        if due.phase != Phase::Deal {
            return Ok(self.secrets_of(state, due.seat).next_message(&deal).expect("the table sealed this move"));
        }
        let rules = self.runner()?;
        let deck_size = rules.deck_size();
        let cards_due = rules.cards_due(&state.position, state.total_turns.into(), deal.round.dealt.len())?;
        ensure!(!cards_due.is_empty(), "a card is due, and the deck has none left");
        self.secrets_of(state, due.seat).deck_message(&deal, &cards_due, deck_size).map(Some).map_err(no_hand)
    }

    #[track_caller]
    pub(crate) fn read_deal(&mut self, id: U256) -> (Match, DealState) {
        let view = self.read(getBareMatchCall { id });
        let mut state = Match::from_abi(&view, true);
        state.position = self.position(id);
        let due_seat = (state.status == Status::Active).then(|| state.seat_of(view.currentTurn));
        let mut deal = DealState::from_abi(&self.read(dealOfCall { id }), due_seat);
        if self.is_audited {
            let ending = self.read(endingOfCall { id });
            deal.ending = Ending::from_abi(ending.outcome, ending.reason);
            // Only the round comes from the logs, because a link that a test has fixed leaves no log.
            let reader = self.rounds.entry(state.id).or_insert_with(|| RoundReader::new(&self.evm, state.id));
            deal.round = reader.read(&self.evm, self.address, &state).clone();
        }
        (state, deal)
    }

    /// Returns a deal in which the table knows the seat's key for the present round.
    #[track_caller]
    fn with_known_key(&mut self, state: &Match, deal: DealState, seat: Seat) -> DealState {
        if self.secrets_of(state, seat).round_key(&deal).is_ok() {
            return deal;
        }
        self.with_known_link(state, deal, seat, Purpose::Hands)
    }

    pub(super) fn secrets_of(&mut self, state: &Match, seat: Seat) -> &mut SeatSecrets {
        let player = state.player(seat);
        let create = || SeatSecrets::new(&keccak256(player), self.evm.chain_id(), self.address, state.id, seat);
        self.secrets.entry((player, state.id, seat as u8)).or_insert_with(create)
    }

    #[track_caller]
    pub(super) fn choose_now(&mut self, id: U256, r#move: Move) {
        let (player, call) = self.choice(id, r#move);
        self.send_to_dealer(player, &call);
    }

    pub(super) fn loaded_rules(&mut self) -> &mut RulesRunner {
        self.runner().expect("the dealer's constructor has called the same functions of the rules")
    }

    #[track_caller]
    fn send_to_dealer(&mut self, from: Address, call: &[u8]) {
        or_panic(self.send_or_explain(from, call));
    }
}

fn no_hand(error: HandError) -> Fault {
    Fault(format!("a false message has left a player with no hand: {error:?}"))
}

#[track_caller]
fn or_panic<T>(result: Result<T, Fault>) -> T {
    match result {
        Ok(value) => value,
        Err(fault) => panic!("{fault}"),
    }
}

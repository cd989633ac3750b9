//! A match of an audited game, in which a test decides what each seat sends.

use alloy_primitives::{Address, B256, U256, keccak256};
use alloy_sol_types::{SolCall, SolEvent, SolEventInterface, SolValue};
use turngrid_bindings::{
    Artifact, Clocks,
    IAuditedDealer::{IAuditedDealerEvents, RoundRecord, endingOfCall, recordOfCall},
    IDealer::{IDealerEvents, dealOfCall},
    ITurnGame::{
        GameFinished, MovePlayed, claimTimeoutCall, createMatchCall, getBareMatchCall, joinMatchCall, resignCall,
    },
};
use turngrid_domain::{
    Hand, Match, Move, Phase, Reason, Seat, Status, Step,
    dealing::{DealEvent, DealLog, DealState, Ending, Message, SeatSecrets},
};
use turngrid_evm::{Error, Receipt};
use turngrid_harness::{Bookmark, Table};
use turngrid_rules::RulesRunner;

pub const ID: U256 = U256::ONE;

pub struct Duel {
    pub table: Table,
    pub rules: RulesRunner,
    pub log: DealLog,
    players: [Address; 2],
    secrets: [SeatSecrets; 2],
    seed: u64,
    picks: u64,
}

/// A moment that a duel can return to.
pub struct Moment(Bookmark, DealLog);

impl Duel {
    /// The seed decides both players' keys, and every [`pick`](Self::pick).
    pub fn new(game: &'static Artifact, seed: u64) -> Self {
        let mut table = Table::new(game);
        let players = table.accounts(["alice", "bob"]);
        table.send(players[0], createMatchCall);
        table.send(players[1], joinMatchCall { id: ID });
        let key = |seat: Seat| -> B256 { keccak256((seed, seat as u64).abi_encode()) };
        let secrets = [Seat::A, Seat::B].map(|seat| SeatSecrets::new(&key(seat), 1, table.address, 1, seat));
        let rules = RulesRunner::new(game.runtime_code.into()).unwrap();
        Self { table, rules, log: DealLog::new(1), players, secrets, seed, picks: 0 }
    }

    /// A pseudo-random number below `count`.
    pub fn pick(&mut self, count: usize) -> usize {
        self.picks += 1;
        let random: U256 = keccak256((self.seed, self.picks, 0).abi_encode()).into();
        (random % U256::from(count)).to()
    }

    pub fn moment(&mut self) -> Moment {
        Moment(self.table.bookmark(), self.log.clone())
    }

    pub fn return_to(&mut self, moment: &Moment) {
        self.table.return_to(moment.0);
        self.log = moment.1.clone();
    }

    pub fn player(&self, seat: Seat) -> Address {
        self.players[seat as usize]
    }

    pub fn secrets(&self, seat: Seat) -> &SeatSecrets {
        &self.secrets[seat as usize]
    }

    pub fn state(&mut self) -> Match {
        let view = self.table.read(getBareMatchCall { id: ID });
        Match { position: self.table.position(ID), ..Match::from_abi(&view, true) }
    }

    pub fn is_over(&mut self) -> bool {
        self.table.read(getBareMatchCall { id: ID }).status == Status::Settled
    }

    /// The winner's seat, and the reason.
    pub fn result(&mut self) -> (Option<Seat>, Reason) {
        let state = self.state();
        (state.winner.map(|winner| state.seat_of(winner)), state.reason)
    }

    /// What the logs say of an active match.
    pub fn deal(&mut self) -> DealState {
        if !self.log.is_between_steps() {
            return self.log.state(Step::Move, Seat::A);
        }
        let position = self.table.position(ID);
        self.log.state(self.rules.step(&position).unwrap(), self.rules.seat(&position).unwrap())
    }

    pub fn due_seat(&mut self) -> Seat {
        self.deal().due.unwrap().seat
    }

    pub fn hand(&mut self, seat: Seat) -> Option<Hand> {
        let deal = self.deal();
        self.secrets(seat).hand(&deal, self.rules.deck_size()).ok()?
    }

    /// The legal moves of the player who is due, split into those that its hand allows and the others.
    pub fn allowed_and_forbidden_moves(&mut self) -> (Vec<Move>, Vec<Move>) {
        let seat = self.due_seat();
        let position = self.rules.position_for(&self.table.position(ID), seat).unwrap();
        let allowed = self.hand(seat).and_then(|hand| self.rules.moves_for(&position, &hand).ok()).unwrap_or_default();
        self.rules.turn(&position).unwrap().1.into_iter().partition(|chosen| allowed.contains(chosen))
    }

    /// What an honest player sends if it is the one who is due, unless a cheat has left it nothing to send.
    pub fn honest_message(&mut self) -> Option<Message> {
        let deal = self.deal();
        let seat = self.due_seat();
        match deal.phase() {
            Phase::Deal => {
                let state = self.state();
                let due = self.rules.cards_due(&state.position, state.total_turns.into(), deal.round.dealt.len());
                self.secrets(seat).deck_message(&deal, &due.unwrap(), self.rules.deck_size()).ok()
            }
            Phase::Move | Phase::Hide | Phase::Seal | Phase::Answer => {
                let allowed = self.allowed_and_forbidden_moves().0;
                let chosen = *allowed.get(self.pick(allowed.len().max(1)))?;
                self.secrets(seat).move_message(&deal, chosen).ok()
            }
            _ => self.secrets(seat).next_message(&deal).ok()?,
        }
    }

    /// Sends a message from the player who is due.
    pub fn send(&mut self, message: Message) -> Result<Receipt, Error> {
        let seat = self.due_seat();
        let calldata = message.to_abi(&self.state()).1;
        self.send_data(self.player(seat), calldata.into())
    }

    /// Sends any call, and checks that the logs still give what the contract holds.
    pub fn send_data(&mut self, from: Address, calldata: Vec<u8>) -> Result<Receipt, Error> {
        let receipt = self.table.send_data(from, calldata.into())?;
        for log in &receipt.logs {
            let seat = if from == self.players[0] { Seat::A } else { Seat::B };
            let event = if let Ok(event) = IDealerEvents::decode_log(log) {
                DealEvent::from_abi(&event, self.players[0])
            } else if let Ok(event) = IAuditedDealerEvents::decode_log(log) {
                DealEvent::from_audited_abi(&event, self.players[0]).unwrap()
            } else if let Ok(event) = MovePlayed::decode_log(log) {
                DealEvent::Moved(seat, event.cell)
            } else if GameFinished::decode_log(log).is_ok() {
                DealEvent::Finished(self.result().1)
            } else {
                continue;
            };
            self.log.apply(event);
        }
        self.check_log();
        Ok(receipt)
    }

    /// Takes one honest step, and returns its gas.
    pub fn step(&mut self) -> u64 {
        let message = self.honest_message().expect("an honest match always has a next step");
        self.send(message).unwrap().gas_used
    }

    /// Takes honest steps until this phase, and this half of it.
    pub fn play_until(&mut self, phase: Phase, is_second: bool) {
        while !self.deal().due.is_some_and(|due| (due.phase, due.is_second) == (phase, is_second)) {
            self.step();
        }
    }

    pub fn play_out(&mut self) -> (Option<Seat>, Reason) {
        while !self.is_over() {
            self.step();
        }
        self.result()
    }

    pub fn resign(&mut self, seat: Seat) -> Result<Receipt, Error> {
        self.send_data(self.player(seat), resignCall { id: ID }.abi_encode())
    }

    pub fn claim_after_the_deadline(&mut self) -> Result<Receipt, Error> {
        self.table.wait(Clocks::default().turn + 1);
        self.send_data(Address::repeat_byte(7), claimTimeoutCall { id: ID }.abi_encode())
    }

    fn check_log(&mut self) {
        assert!(self.log.is_consistent());
        if self.is_over() {
            return;
        }
        let deal = self.deal();
        assert_eq!(deal.to_abi(), self.table.read(dealOfCall { id: ID }));
        assert_eq!(self.player(deal.due.unwrap().seat), self.table.read(getBareMatchCall { id: ID }).currentTurn);
        assert!(deal.round.matches(&self.table.read(recordOfCall { id: ID, record: RoundRecord::Deck })));
        let ending = self.table.read(endingOfCall { id: ID });
        assert_eq!(deal.ending, Ending::from_abi(ending.outcome, ending.reason));
    }
}

//! A call on its way to a block. It keeps one nonce, so however often it is sent or priced anew, it acts at most once.

use std::time::{Duration, Instant};

use alloy::eips::BlockNumberOrTag as Tag;
use alloy_primitives::{B256, U256};
use tempfile::TempPath;

use super::{
    Sender,
    fees::Fees,
    nonces::{Reservation, Snapshot},
    pool::{Occupant, note_hash},
    transaction::{Reception, SignedTx, request},
    wait::{EVICT, Moment, POLL_INTERVAL, RAISE, RESEND},
};
use crate::{Call, Chain, Error, Mined, Result};

/// Most transactions that are mined at once have a receipt by now, and asking for that is the cheapest look.
const FIRST_MOMENTS: Duration = Duration::from_millis(300);
/// A quarter more each time reaches a thousand times the first bid.
const MOST_BIDS: usize = 32;

/// What became of a call's nonce.
pub(super) enum Outcome {
    /// One of its transactions was mined, and this came of it.
    Mined(Result<Mined>),
    /// Another transaction has used the nonce, so none of its own can ever be mined.
    Overtaken,
}

/// A transaction that the node was offered.
struct Attempt {
    hash: B256,
    is_withdrawal: bool,
    note: Option<TempPath>,
}

pub(super) struct PendingCall<'a> {
    sender: &'a Sender<'a>,
    call: &'a Call,
    reservation: Reservation,
    gas: u64,
    fees: Fees,
    /// The one that the node took last comes last.
    attempts: Vec<Attempt>,
    /// Whether another transaction holds the nonce in the pool.
    is_blocked: bool,
    /// Whether the precondition has failed. The nonce then goes to an empty transfer: a pool forgets nothing on request,
    /// and later nonces must not be left behind a gap.
    is_outdated: bool,
    /// No block up to this one has any of `attempts`.
    absent_through: u64,
    /// Since when the blocks have shown its nonce to be used by another.
    seems_overtaken: Option<Instant>,
    started: Moment,
    priced: Moment,
    sent: Moment,
    /// Why it could not be helped along the last time.
    obstacle: Option<Error>,
}

impl<'a> PendingCall<'a> {
    /// Sends a call at its nonce, unless another run's transaction waits there. After an error, nothing is in a pool.
    pub fn start(
        sender: &'a Sender,
        call: &'a Call,
        reservation: Reservation,
        snapshot: Snapshot,
        gas: u64,
        fees: Fees,
    ) -> Result<Self> {
        let now = Moment::at(snapshot);
        let mut pending = Self {
            sender,
            call,
            reservation,
            gas,
            fees,
            attempts: Vec::new(),
            is_blocked: false,
            is_outdated: false,
            absent_through: now.block,
            seems_overtaken: None,
            started: now,
            priced: now,
            sent: now,
            obstacle: None,
        };
        pending.is_blocked = pending.our_occupant(|| Ok(pending.reservation.is_occupied))?.is_some();
        if !pending.is_blocked {
            pending.bid(fees, false)?;
            // Only now has the node given away that something is there.
            if pending.is_blocked {
                pending.our_occupant(|| Ok(true))?;
            }
        }
        Ok(pending)
    }

    /// Sees how it stands, and helps it along.
    pub fn poll(&mut self) -> Result<Option<Outcome>> {
        if self.started.time.elapsed() < FIRST_MOMENTS {
            return self.attempts.last().map_or(Ok(None), |attempt| self.outcome_of(attempt));
        }
        // Snapshots are shared, so only after this long is the next one sure to be new.
        let is_second_look = self.seems_overtaken.is_some_and(|since| since.elapsed() >= 2 * POLL_INTERVAL);
        let now = self.reservation.nonces.snapshot(self.sender.node, POLL_INTERVAL)?;
        if now.used > self.reservation.nonce {
            return self.find_outcome(now, is_second_look);
        }
        self.seems_overtaken = None;
        self.absent_through = now.latest.number();
        let is_priced_out = now.latest.base_fee > self.fees.most && now.latest.number() > self.sent.block;
        let is_due = match self.is_blocked {
            true => EVICT.is_over(self.sent, now),
            false => is_priced_out || RESEND.is_over(self.sent, now),
        };
        // A backend that is behind the block on which the call was decided cannot judge it.
        if is_due && now.latest.number() >= self.started.block {
            self.sent = Moment::at(now);
            self.obstacle = self.send_again(now, is_priced_out).err();
        }
        Ok(None)
    }

    /// The error for a call that is given up. Its hashes stay noted, so that the next run can replace it.
    pub fn abandon(self, cause: &str) -> Error {
        let cause = match (self.obstacle, self.is_blocked) {
            (Some(obstacle), _) => format!("{cause}, and {obstacle}"),
            (None, true) => format!("{cause}, behind another transaction from {}", self.sender.key.address()),
            (None, false) => cause.to_owned(),
        };
        let hash = self.attempts.last().map(|attempt| attempt.hash);
        for note in self.attempts.into_iter().filter_map(|attempt| attempt.note) {
            note.keep().ok();
        }
        Error::Unsettled { hash, cause }
    }

    fn send_again(&mut self, now: Snapshot, is_priced_out: bool) -> Result<()> {
        let (node, nonce) = (self.sender.node, self.reservation.nonce);
        let block = Tag::Number(now.latest.number());
        match self.call.check_precondition(|read| node.call(&request(None, read), block.into())) {
            Err(Error::Outdated) => self.is_outdated = true,
            checked => checked?,
        }
        if let Some(hash) = self.our_occupant(|| Ok(node.occupied_nonces(self.sender.key.address())? > nonce))? {
            match self.attempts.iter().find(|attempt| attempt.hash == hash) {
                Some(attempt) if attempt.is_withdrawal == self.is_outdated => {}
                None if !self.is_blocked => {
                    self.is_blocked = true;
                    return Ok(());
                }
                _ => return self.outbid(now),
            }
        }
        // The same fees replace nothing, and the answer shows whether the user has put something else there.
        self.bid(self.fees, false)?;
        let is_stuck = is_priced_out || (now.used == nonce && RAISE.is_over(self.priced, now));
        if is_stuck && !self.is_blocked { self.outbid(now) } else { Ok(()) }
    }

    /// The transaction of ours that the node has for the nonce, from whichever run. Any other there is an error.
    fn our_occupant(&self, is_occupied: impl FnOnce() -> Result<bool>) -> Result<Option<B256>> {
        let (Sender { node, key, .. }, nonce) = (self.sender, self.reservation.nonce);
        let hash = match node.occupant(key, nonce, self.attempts.iter().map(|attempt| attempt.hash).collect())? {
            Some(Occupant { hash, is_ours: true }) => return Ok(Some(hash)),
            None if !is_occupied()? => return Ok(None),
            other => other.map(|occupant| occupant.hash),
        };
        Err(Error::Obstructed { account: key.address(), nonce, hash })
    }

    fn outbid(&mut self, now: Snapshot) -> Result<()> {
        self.priced = Moment::at(now);
        self.sender.node.forget_fees();
        let fees = self.higher_than(self.fees)?;
        self.bid(fees, true)
    }

    fn higher_than(&self, fees: Fees) -> Result<Fees> {
        let node = self.sender.node;
        fees.outbid(node.fees()?, node.fee_cap).ok_or(Error::FeeAboveCap { price: fees.most + 1, cap: node.fee_cap })
    }

    /// Offers these fees, and higher ones for as long as the node asks for more.
    fn bid(&mut self, mut fees: Fees, may_evict: bool) -> Result<()> {
        for bids in 1.. {
            match self.offer(fees)? {
                Reception::Taken => (self.fees, self.is_blocked) = (fees, false),
                Reception::Occupied if !may_evict || bids == MOST_BIDS => (self.fees, self.is_blocked) = (fees, true),
                Reception::Underpriced(error) if bids == MOST_BIDS => return Err(error),
                Reception::Occupied | Reception::Underpriced(_) => {
                    fees = self.higher_than(fees)?;
                    continue;
                }
                Reception::Unfunded => return Err(Error::NoFunds(self.sender.key.address())),
                Reception::Refused(error) => return Err(error),
            }
            break;
        }
        Ok(())
    }

    fn offer(&mut self, fees: Fees) -> Result<Reception> {
        let Sender { node, key, may_broadcast, .. } = self.sender;
        let withdrawal = Call::payment(key.address(), U256::ZERO);
        let call = if self.is_outdated { &withdrawal } else { self.call };
        let tx = SignedTx::new(key, call, node.chain_id()?, self.reservation.nonce, self.gas, fees);
        let index = match self.attempts.iter().position(|attempt| attempt.hash == tx.hash()) {
            Some(index) => index,
            None if !may_broadcast(&tx) => return Err(Error::Withheld),
            // Behind a balancer, one backend may have taken what another refused, so each is remembered.
            None => {
                let note = note_hash(key.address(), &tx);
                self.attempts.insert(0, Attempt { hash: tx.hash(), is_withdrawal: self.is_outdated, note });
                0
            }
        };
        let reception = node.broadcast(tx.raw());
        if matches!(reception, Reception::Taken) {
            self.attempts[index..].rotate_left(1);
        }
        Ok(reception)
    }

    /// The nonce is used. A missing receipt may only be late, so it takes the blocks themselves to show by whom.
    fn find_outcome(&mut self, now: Snapshot, is_second_look: bool) -> Result<Option<Outcome>> {
        let node = self.sender.node;
        if let Some(newest) = self.attempts.last() {
            if let Some(outcome) = self.outcome_of(newest)? {
                return Ok(Some(outcome));
            }
            for number in self.absent_through + 1..=now.latest.number() {
                let block = node.known_block(Tag::Number(number))?;
                let is_there = |attempt: &&Attempt| block.transactions.hashes().any(|hash| hash == attempt.hash);
                if let Some(attempt) = self.attempts.iter().find(is_there) {
                    return self.outcome_of(attempt);
                }
            }
            // A reorganisation can put an earlier one into a block that has been passed.
            for attempt in self.attempts.iter().filter(|_| is_second_look) {
                if let Some(outcome) = self.outcome_of(attempt)? {
                    return Ok(Some(outcome));
                }
            }
            // anvil counts a nonce as used a moment before it shows the block, so a later look has to agree.
            if !is_second_look {
                self.seems_overtaken.get_or_insert_with(Instant::now);
                return Ok(None);
            }
        }
        node.require_block(now.latest.number());
        self.reservation.mark_used(now.latest.number());
        Ok(Some(Outcome::Overtaken))
    }

    fn outcome_of(&self, attempt: &Attempt) -> Result<Option<Outcome>> {
        let Sender { node, key, .. } = self.sender;
        let Some((mined, succeeded)) = node.receipt(attempt.hash)? else { return Ok(None) };
        self.reservation.mark_used(mined.block);
        Ok(Some(Outcome::Mined(match (attempt.is_withdrawal, succeeded) {
            (true, _) => Err(Error::Outdated),
            (false, true) => Ok(mined),
            (false, false) => Err(node.failure(key.address(), self.call, attempt.hash, mined.block)),
        })))
    }
}

//! A call on its way to a block. It keeps one nonce, so however often it is sent or priced anew, it acts at most once.

use std::time::{Duration, Instant};

use alloy::eips::BlockNumberOrTag as Tag;

use super::{
    Sender,
    fees::Fees,
    lane::{Look, Ticket},
    transaction::{Reception, SignedTx},
};
use crate::{Call, Chain, Error, Mined, Result};

/// Most transactions that are mined at once have a receipt by now, and asking for that is the cheapest look.
const FIRST_MOMENTS: Duration = Duration::from_millis(300);
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// A quarter more each time reaches a thousand times the first bid.
const MOST_BIDS: usize = 32;

/// Waits that end after some blocks and a least time, or else after a longer time with no blocks.
struct Wait {
    blocks: u64,
    least: Duration,
    most: Duration,
}

/// Until a transaction is sent again, in case a pool has dropped it.
const RESEND: Wait = Wait { blocks: 1, least: Duration::from_secs(1), most: Duration::from_secs(4) };
/// Until another run's transaction counts as stuck. It has had a 12-second slot by then.
const EVICT: Wait = Wait { blocks: 2, least: Duration::from_secs(2), most: Duration::from_secs(15) };
/// Until a transaction that can pay the base fee counts as outbid.
const RAISE: Wait = Wait { blocks: 3, least: Duration::from_secs(10), most: Duration::MAX };

#[derive(Clone, Copy)]
struct Moment {
    block: u64,
    time: Instant,
}

impl Moment {
    fn at(look: Look) -> Self {
        Self { block: look.latest.number(), time: Instant::now() }
    }
}

impl Wait {
    fn is_over(&self, since: Moment, look: Look) -> bool {
        let waited = since.time.elapsed();
        waited >= self.most || (waited >= self.least && look.latest.number() >= since.block + self.blocks)
    }
}

/// How a flight ended.
pub(super) enum Landing {
    /// One of its transactions was mined, and this came of it.
    Mined(Result<Mined>),
    /// Another transaction has used the nonce, so none of its own can ever be mined.
    Overtaken,
}

pub(super) struct Flight<'a> {
    sender: &'a Sender<'a>,
    call: &'a Call,
    ticket: Ticket,
    gas: u64,
    fees: Fees,
    /// Every transaction that the node was offered, oldest first.
    signed: Vec<SignedTx>,
    /// Whether another run's transaction holds the nonce in the pool.
    is_blocked: bool,
    /// No block up to this one has any of `signed`.
    absent_through: u64,
    /// Since when the blocks have shown its nonce to be used by another.
    seems_overtaken: Option<Instant>,
    launched: Instant,
    priced: Moment,
    sent: Moment,
    /// Why the last attempt to raise the fees failed.
    obstacle: Option<Error>,
}

impl<'a> Flight<'a> {
    /// Sends a call at its nonce, unless another run's transaction waits there. After an error, nothing is in a pool.
    pub fn launch(
        sender: &'a Sender,
        call: &'a Call,
        ticket: Ticket,
        look: Look,
        gas: u64,
        fees: Fees,
    ) -> Result<Self> {
        let now = Moment::at(look);
        let mut flight = Self {
            sender,
            call,
            is_blocked: ticket.is_occupied,
            ticket,
            gas,
            fees,
            signed: Vec::new(),
            absent_through: now.block,
            seems_overtaken: None,
            launched: now.time,
            priced: now,
            sent: now,
            obstacle: None,
        };
        if !flight.is_blocked {
            flight.bid(fees, false)?;
        }
        Ok(flight)
    }

    /// Sees how it stands, and helps it along.
    pub fn poll(&mut self) -> Result<Option<Landing>> {
        if self.launched.elapsed() < FIRST_MOMENTS {
            return self.signed.last().map_or(Ok(None), |tx| self.landing_of(tx));
        }
        // Looks are shared, so only after this long is the next one sure to be new.
        let is_second_look = self.seems_overtaken.is_some_and(|since| since.elapsed() >= 2 * LOOK_INTERVAL);
        let look = self.ticket.lane.look(self.sender.node, LOOK_INTERVAL)?;
        if look.used > self.ticket.nonce {
            return self.find_landing(look, is_second_look);
        }
        self.seems_overtaken = None;
        self.absent_through = self.absent_through.max(look.latest.number());
        self.tend(look);
        Ok(None)
    }

    /// The error for a flight that is given up.
    pub fn abandon(self, cause: &str) -> Error {
        let cause = match (self.obstacle, self.is_blocked) {
            (Some(obstacle), _) => format!("{cause}, and {obstacle}"),
            (None, true) => format!("{cause}, behind another transaction from {}", self.ticket.lane.account),
            (None, false) => cause.to_owned(),
        };
        Error::Unsettled { hash: self.signed.last().map(SignedTx::hash), cause }
    }

    fn tend(&mut self, look: Look) {
        let is_next = look.used == self.ticket.nonce;
        let is_stuck = match self.is_blocked {
            true => EVICT.is_over(self.priced, look),
            false => {
                let is_priced_out = look.latest.base_fee > self.fees.most && look.latest.number() > self.priced.block;
                is_priced_out || (is_next && RAISE.is_over(self.priced, look))
            }
        };
        if is_stuck {
            (self.priced, self.sent) = (Moment::at(look), Moment::at(look));
            self.obstacle = self.outbid().err();
        } else if let Some(tx) = self.signed.last().filter(|_| !self.is_blocked && RESEND.is_over(self.sent, look)) {
            self.sent = Moment::at(look);
            self.is_blocked = matches!(self.sender.node.broadcast(tx.raw()), Reception::Occupied);
        }
    }

    fn outbid(&mut self) -> Result<()> {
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
        let Sender { node, key, may_broadcast, .. } = self.sender;
        for bids in 1.. {
            let tx = SignedTx::new(key, self.call, node.chain_id()?, self.ticket.nonce, self.gas, fees);
            if !may_broadcast(&tx) {
                return Err(Error::Withheld);
            }
            let reception = node.broadcast(tx.raw());
            // Behind a balancer, one backend may have taken what another refused. The last one is the one to resend.
            self.signed.insert(if matches!(reception, Reception::Taken) { self.signed.len() } else { 0 }, tx);
            match reception {
                Reception::Taken => (self.fees, self.is_blocked) = (fees, false),
                Reception::Occupied if !may_evict || bids == MOST_BIDS => (self.fees, self.is_blocked) = (fees, true),
                Reception::Underpriced(error) if bids == MOST_BIDS => return Err(error),
                Reception::Occupied | Reception::Underpriced(_) => {
                    fees = self.higher_than(fees)?;
                    continue;
                }
                Reception::Unfunded => return Err(Error::NoFunds(key.address())),
                Reception::Refused(error) => return Err(error),
            }
            break;
        }
        Ok(())
    }

    /// The nonce is used. A missing receipt may only be late, so it takes the blocks themselves to show by whom.
    fn find_landing(&mut self, look: Look, is_second_look: bool) -> Result<Option<Landing>> {
        let node = self.sender.node;
        if let Some(newest) = self.signed.last() {
            if let Some(landing) = self.landing_of(newest)? {
                return Ok(Some(landing));
            }
            for number in self.absent_through + 1..=look.latest.number() {
                let block = node.known_block(Tag::Number(number))?;
                let is_there = |tx: &&SignedTx| block.transactions.hashes().any(|hash| hash == tx.hash());
                if let Some(tx) = self.signed.iter().find(is_there) {
                    return self.landing_of(tx);
                }
            }
            // anvil counts a nonce as used a moment before it shows the block, so a later look has to agree.
            if !is_second_look {
                self.seems_overtaken.get_or_insert_with(Instant::now);
                return Ok(None);
            }
        }
        node.raise_floor(look.latest.number());
        self.ticket.mark_used();
        Ok(Some(Landing::Overtaken))
    }

    fn landing_of(&self, tx: &SignedTx) -> Result<Option<Landing>> {
        let node = self.sender.node;
        let Some((mined, succeeded)) = node.receipt(tx.hash())? else { return Ok(None) };
        self.ticket.mark_used();
        let failure = || node.failure(self.ticket.lane.account, self.call, tx.hash(), mined.block);
        Ok(Some(Landing::Mined(if succeeded { Ok(mined) } else { Err(failure()) })))
    }
}

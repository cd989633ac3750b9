//! The nonces of one account, shared by all that this process sends from it.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use alloy::eips::BlockNumberOrTag as Tag;
use alloy_primitives::Address;

use super::blocks::Latest;
use crate::{Node, Result, lock};

pub(super) struct Lane {
    pub account: Address,
    /// Held from taking a nonce until the node has its transaction: Arbitrum drops one that comes before its turn.
    pub turn: Mutex<()>,
    nonces: Mutex<Nonces>,
    last_look: Mutex<Option<(Look, Instant)>>,
}

#[derive(Default)]
struct Nonces {
    /// All below this are used.
    used: u64,
    /// Those from `used` up to this had transactions of other runs waiting.
    occupied: u64,
    flying: BTreeSet<u64>,
    ever_taken: u64,
}

/// A block, and how many of the account's nonces it leaves used.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub latest: Latest,
    pub used: u64,
}

/// What the node says of an account that has nothing in flight here.
pub(super) struct Start {
    /// The nonces that are used, or waiting in the node's pool.
    pub occupied: u64,
    pub ever_taken: u64,
}

/// A nonce that is in flight. Dropping it frees the nonce, unless it was used.
pub(super) struct Ticket {
    pub lane: Arc<Lane>,
    pub nonce: u64,
    /// Whether another run's transaction was waiting at it.
    pub is_occupied: bool,
}

impl Node {
    pub(super) fn lane(&self, account: Address) -> Arc<Lane> {
        let new = || Lane { account, turn: Mutex::default(), nonces: Mutex::default(), last_look: Mutex::default() };
        lock(&self.lanes).entry(account).or_insert_with(|| Arc::new(new())).clone()
    }
}

impl Lane {
    /// Looks at the chain, unless somebody has within `max_age`.
    pub fn look(&self, node: &Node, max_age: Duration) -> Result<Look> {
        let mut last = lock(&self.last_look);
        if let Some((look, _)) = last.filter(|(_, since)| since.elapsed() < max_age) {
            return Ok(look);
        }
        let latest = node.latest()?;
        let look = Look { latest, used: node.nonce(self.account, Tag::Number(latest.number()))? };
        *last = Some((look, Instant::now()));
        Ok(look)
    }

    /// `None` while something is in flight, since the node's pool then holds this process's own transactions.
    pub fn start(&self, node: &Node) -> Result<Option<Start>> {
        let ever_taken = Some(lock(&self.nonces)).filter(|nonces| nonces.flying.is_empty()).map(|idle| idle.ever_taken);
        let Some(ever_taken) = ever_taken else { return Ok(None) };
        Ok(Some(Start { occupied: node.at(Tag::Pending, |tag| node.nonce(self.account, tag))?, ever_taken }))
    }

    /// The lowest nonce that is neither used nor in flight here. It is never one past a transaction that is merely
    /// waiting: if that is stuck, all behind it would be, and if it does the same thing, both would be mined.
    pub fn take(self: &Arc<Self>, look: Look, start: Option<Start>) -> Ticket {
        let mut nonces = lock(&self.nonces);
        match start.filter(|start| start.ever_taken == nonces.ever_taken) {
            Some(start) => (nonces.used, nonces.occupied) = (look.used, start.occupied),
            None => nonces.used = nonces.used.max(look.used),
        }
        let mut nonce = nonces.used;
        while !nonces.flying.insert(nonce) {
            nonce += 1;
        }
        nonces.ever_taken += 1;
        Ticket { lane: self.clone(), nonce, is_occupied: nonce < nonces.occupied }
    }
}

impl Ticket {
    pub fn mark_used(&self) {
        let mut nonces = lock(&self.lane.nonces);
        nonces.used = nonces.used.max(self.nonce + 1);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.lane.nonces).flying.remove(&self.nonce);
    }
}

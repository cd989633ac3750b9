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

#[derive(Default)]
pub(super) struct Nonces {
    pub account: Address,
    /// Held from reserving a nonce until the node has its transaction: Arbitrum drops one that comes before its turn.
    pub turn: Mutex<()>,
    state: Mutex<State>,
    last_snapshot: Mutex<Option<(Snapshot, Instant)>>,
}

#[derive(Default)]
struct State {
    /// All below this are used, as of the block `used_by`.
    used: u64,
    used_by: u64,
    /// Those from `used` up to this had transactions of other runs or programs waiting.
    occupied: u64,
    reserved: BTreeSet<u64>,
    ever_reserved: u64,
}

/// A block, and how many of the account's nonces it leaves used.
#[derive(Clone, Copy)]
pub(super) struct Snapshot {
    pub latest: Latest,
    pub used: u64,
}

/// What the node says of an account that has nothing under way here.
pub(super) struct PoolCount {
    /// The nonces that are used, or waiting in the node's pool.
    occupied: u64,
    ever_reserved: u64,
}

/// A nonce that a call is under way at. Dropping it frees the nonce, unless it was used.
pub(super) struct Reservation {
    pub nonces: Arc<Nonces>,
    pub nonce: u64,
    /// Whether the node counted a transaction as waiting at it.
    pub is_occupied: bool,
}

impl Node {
    pub(super) fn nonces_of(&self, account: Address) -> Arc<Nonces> {
        lock(&self.nonces).entry(account).or_insert_with(|| Arc::new(Nonces { account, ..Nonces::default() })).clone()
    }

    /// How many nonces are used, or waiting in the pool of a node that counts those.
    pub(super) fn occupied_nonces(&self, account: Address) -> Result<u64> {
        self.with_pending(|tag| self.nonce(account, tag))
    }
}

impl Nonces {
    /// Looks at the chain, unless somebody has within `max_age`.
    pub fn snapshot(&self, node: &Node, max_age: Duration) -> Result<Snapshot> {
        let mut last = lock(&self.last_snapshot);
        if let Some((snapshot, _)) = last.filter(|(_, since)| since.elapsed() < max_age) {
            return Ok(snapshot);
        }
        let latest = node.latest()?;
        let snapshot = Snapshot { latest, used: node.nonce(self.account, Tag::Number(latest.number()))? };
        *last = Some((snapshot, Instant::now()));
        Ok(snapshot)
    }

    /// `None` while something is under way, since the node's pool then holds this process's own transactions.
    pub fn pool_count(&self, node: &Node) -> Result<Option<PoolCount>> {
        let idle = Some(lock(&self.state)).filter(|state| state.reserved.is_empty()).map(|idle| idle.ever_reserved);
        let Some(ever_reserved) = idle else { return Ok(None) };
        Ok(Some(PoolCount { occupied: node.occupied_nonces(self.account)?, ever_reserved }))
    }

    /// The lowest nonce that is neither used nor under way here. It is never one past a transaction that is merely
    /// waiting: if that is stuck, all behind it would be, and if it does the same thing, both would be mined.
    pub fn reserve(self: &Arc<Self>, snapshot: Snapshot, count: Option<PoolCount>) -> Reservation {
        let mut state = lock(&self.state);
        let count = count.filter(|count| count.ever_reserved == state.ever_reserved);
        // A later block that shows fewer nonces has undone a transaction, whose gap must be filled.
        if count.is_some() || snapshot.latest.number() > state.used_by {
            (state.used, state.used_by) = (snapshot.used, snapshot.latest.number());
        }
        state.used = state.used.max(snapshot.used);
        state.occupied = count.map_or(state.occupied, |count| count.occupied);
        let mut nonce = state.used;
        while !state.reserved.insert(nonce) {
            nonce += 1;
        }
        state.ever_reserved += 1;
        Reservation { nonces: self.clone(), nonce, is_occupied: nonce < state.occupied }
    }
}

impl Reservation {
    pub fn mark_used(&self, block: u64) {
        let mut state = lock(&self.nonces.state);
        (state.used, state.used_by) = (state.used.max(self.nonce + 1), state.used_by.max(block));
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&self.nonces.state).reserved.remove(&self.nonce);
    }
}

//! Which block to ask about. Behind one URL there may be backends that are a few blocks apart. Asked for `latest`, one
//! that is behind gives an old answer; asked for a block by its number, it says that it lacks it.

use std::{
    sync::atomic::Ordering,
    thread,
    time::{Duration, Instant, SystemTime},
};

use alloy::{eips::BlockNumberOrTag as Tag, network::AnyRpcBlock, providers::Provider};

use crate::{BlockId, Error, Head, Node, Result, lock};

/// For this long after a transaction is mined, reads are made sure to see it.
const LONGEST_LAG: Duration = Duration::from_secs(60);
/// A block that had a receipt and does not turn up in this time is taken to be undone.
const BLOCK_PATIENCE: Duration = Duration::from_secs(15);
/// A chain whose next block is this many seconds after its last one mines on demand, or has stopped.
const IDLE_S: u64 = 15;
const PAUSES_MS: [u64; 5] = [20, 100, 200, 500, 1000];

/// The latest block.
#[derive(Clone, Copy)]
pub(super) struct Latest {
    pub head: Head,
    pub gas_limit: u64,
    pub base_fee: u128,
    /// Whether the block's time is long past, and the node's pending block shows the present.
    is_idle: bool,
}

impl Latest {
    pub fn number(&self) -> u64 {
        self.head.block.number
    }

    /// Where to run a call so that it sees this block's state, at about the present time.
    pub fn tag(&self) -> Tag {
        if self.is_idle { Tag::Pending } else { Tag::Number(self.number()) }
    }
}

/// Repeats an attempt that is refused, as it is by a backend which lacks the block that it names.
pub(super) fn despite_lag<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in PAUSES_MS {
        match attempt() {
            Err(Error::Refused { .. }) => thread::sleep(Duration::from_millis(pause)),
            answered => return answered,
        }
    }
    attempt()
}

pub(crate) fn wall_clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Node {
    pub(super) fn block(&self, tag: Tag) -> Result<Option<AnyRpcBlock>> {
        self.ask("eth_getBlockByNumber", || self.provider.get_block_by_number(tag))
    }

    /// A block that is known to exist.
    pub(super) fn known_block(&self, tag: Tag) -> Result<AnyRpcBlock> {
        self.block(tag)?.ok_or_else(|| self.server.refused("eth_getBlockByNumber", &format!("it has no block {tag}")))
    }

    pub(super) fn latest(&self) -> Result<Latest> {
        let header = self.latest_past_floor()?.header.clone();
        // Arbitrum, the OP Stack and Nethermind give the latest block for the pending one, and some nodes refuse it.
        let pending = match self.block(Tag::Pending) {
            Err(Error::Refused { .. }) => None,
            pending => pending?,
        };
        let next_time = pending.filter(|next| next.header.number > header.number).map(|next| next.header.timestamp);
        Ok(Latest {
            head: Head {
                block: BlockId { number: header.number, hash: header.hash },
                now: next_time.unwrap_or_else(wall_clock).max(header.timestamp),
            },
            gas_limit: header.gas_limit,
            base_fee: header.base_fee_per_gas.unwrap_or_default().into(),
            is_idle: next_time.is_some_and(|time| time > header.timestamp.saturating_add(IDLE_S)),
        })
    }

    /// Asks about the present, with `usual` for its tag unless that could miss a transaction that was just mined.
    pub(super) fn at_present<T>(&self, usual: Tag, ask: impl Fn(Tag) -> Result<T>) -> Result<T> {
        if self.floor().is_none() {
            return self.at(usual, ask);
        }
        despite_lag(|| {
            let latest = self.latest()?;
            self.at(if usual.is_pending() { latest.tag() } else { Tag::Number(latest.number()) }, &ask)
        })
    }

    /// Asks at a tag, with `latest` for `pending` on a node that refuses it.
    pub(super) fn at<T>(&self, tag: Tag, ask: impl Fn(Tag) -> Result<T>) -> Result<T> {
        if tag.is_pending() && self.refuses_pending.load(Ordering::Relaxed) {
            return ask(Tag::Latest);
        }
        match ask(tag) {
            Err(Error::Refused { .. }) if tag.is_pending() => {
                let answer = ask(Tag::Latest);
                // One refusal may be a passing fault.
                if answer.is_ok() && matches!(ask(tag), Err(Error::Refused { .. })) {
                    self.refuses_pending.store(true, Ordering::Relaxed);
                }
                answer
            }
            answer => answer,
        }
    }

    /// Notes a block that later reads must not be older than.
    pub(super) fn raise_floor(&self, block: u64) {
        let highest = self.floor().unwrap_or(0).max(block);
        *lock(&self.floor) = Some((highest, Instant::now()));
    }

    pub(super) fn floor(&self) -> Option<u64> {
        lock(&self.floor).filter(|(_, since)| since.elapsed() < LONGEST_LAG).map(|(block, _)| block)
    }

    /// On Base a receipt comes seconds before its block, so this may have to wait.
    fn latest_past_floor(&self) -> Result<AnyRpcBlock> {
        let (floor, started) = (self.floor().unwrap_or(0), Instant::now());
        loop {
            let latest = self.known_block(Tag::Latest)?;
            if latest.header.number >= floor {
                return Ok(latest);
            }
            if started.elapsed() > BLOCK_PATIENCE {
                *lock(&self.floor) = None;
                return Ok(latest);
            }
            thread::sleep(super::pause_after(started));
        }
    }
}

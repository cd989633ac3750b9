//! Waits that are measured in blocks where blocks come, and in time where they do not.

use std::time::{Duration, Instant};

use super::nonces::Snapshot;

/// How often to look at the chain while waiting.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Until a transaction is sent again, in case a pool has dropped it.
pub(super) const RESEND: Wait = Wait::new(1, 1, 4);
/// Until another run's transaction counts as stuck. It has had a 12-second slot by then.
pub(super) const EVICT: Wait = Wait::new(2, 2, 15);
/// Until a transaction that can pay the base fee counts as outbid.
pub(super) const RAISE: Wait = Wait::new(3, 10, u64::MAX);
/// Until a call gives up behind a transaction that it may not replace.
pub(super) const GIVE_WAY: Wait = Wait::new(3, 5, 30);

/// It ends after some blocks and a least time, or else after a longer time.
pub(super) struct Wait {
    blocks: u64,
    least: Duration,
    most: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub block: u64,
    pub time: Instant,
}

impl Moment {
    pub fn at(snapshot: Snapshot) -> Self {
        Self { block: snapshot.latest.number(), time: Instant::now() }
    }
}

impl Wait {
    const fn new(blocks: u64, least_seconds: u64, most_seconds: u64) -> Self {
        Self { blocks, least: Duration::from_secs(least_seconds), most: Duration::from_secs(most_seconds) }
    }

    pub fn is_over(&self, since: Moment, now: Snapshot) -> bool {
        let waited = since.time.elapsed();
        waited >= self.most || (waited >= self.least && now.latest.number() >= since.block + self.blocks)
    }
}

//! The devnet's time, which passes only while the devnet runs. Nobody can move while it is stopped or suspended, so no
//! player's clock may run then.

use std::{
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use alloy_primitives::U64;
use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use turngrid_client::chain::{Chain, Node};

const HEARTBEAT: Duration = Duration::from_millis(250);
/// A longer gap between two heartbeats means that the process was suspended, or that the machine slept.
const LONGEST_GAP: Duration = Duration::from_secs(5);

/// Keeps anvil's time, which follows the wall clock, from counting any time in which the devnet did not run.
pub struct Clock {
    node: Arc<Node>,
    /// Wall-clock time, since a monotonic clock stops while the machine sleeps.
    last_heartbeat: Mutex<SystemTime>,
}

impl Clock {
    /// Resumes a saved chain at the time at which it stopped or, if that is not known, at its latest block's.
    pub fn start(node: Arc<Node>, stopped_at: Option<u64>) -> Result<Arc<Self>> {
        let clock = Arc::new(Self { node, last_heartbeat: Mutex::new(SystemTime::now()) });
        clock.set_time(stopped_at.unwrap_or(0))?;
        let running = Arc::downgrade(&clock);
        thread::spawn(move || {
            while let Some(clock) = running.upgrade() {
                // If anvil has exited, `LocalChain::watch` reports that.
                clock.skip_suspension().ok();
                thread::sleep(HEARTBEAT);
            }
        });
        Ok(clock)
    }

    /// Rewinds the chain's time by the length of a suspension that has just ended. Call it before acting on a deadline.
    pub fn skip_suspension(&self) -> Result<()> {
        let mut last_heartbeat = self.last_heartbeat.lock();
        let gap = last_heartbeat.elapsed().unwrap_or_default();
        if gap > LONGEST_GAP {
            self.set_time(self.node.head()?.now.saturating_sub(gap.as_secs()))?;
        }
        *last_heartbeat = SystemTime::now();
        Ok(())
    }

    /// The time never goes back past the latest block's.
    fn set_time(&self, time: u64) -> Result<()> {
        let latest: Value = self.node.request("eth_getBlockByNumber", json!(["latest", false]))?;
        let mined_at: U64 = serde_json::from_value(latest["timestamp"].clone()).context("anvil's latest block")?;
        self.node.request::<Value>("evm_setTime", json!([time.max(mined_at.to())]))?;
        Ok(())
    }
}

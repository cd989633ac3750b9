//! The one sender, which agents, deployments and the relay all use.

use std::{
    thread,
    time::{Duration, Instant},
};

use alloy::eips::BlockNumberOrTag as Tag;

use super::{
    blocks::{At, despite_lag},
    nonces::Snapshot,
    pending::{Outcome, PendingCall},
    transaction::{SignedTx, request},
    wait::{GIVE_WAY, Moment, POLL_INTERVAL, RESEND},
};
use crate::{Call, Error, Key, Mined, NONCE_RACES, Node, Result, lock};

pub(super) const MINING_TIME_LIMIT: Duration = Duration::from_secs(90);
/// Each of these is a request that has been repeated already.
const MOST_SILENCES: u32 = 3;
/// Calls that are sent together share one look at the chain.
const SNAPSHOT_SHELF_LIFE: Duration = Duration::from_secs(1);

/// A call's result, once it has one.
type Slot = Option<Result<Mined>>;

/// Sends calls from one key.
pub struct Sender<'a> {
    /// The node.
    pub node: &'a Node,
    /// The key, which pays.
    pub key: &'a Key,
    /// A call that needs more gas than this is refused.
    pub max_gas: u64,
    /// Is shown each transaction before the node is, and may hold it back.
    pub may_broadcast: &'a dyn Fn(&SignedTx) -> bool,
}

impl<'a> Sender<'a> {
    /// A sender with no limits but the node's fee cap.
    pub fn new(node: &'a Node, key: &'a Key) -> Self {
        Self { node, key, max_gas: u64::MAX, may_broadcast: &|_| true }
    }

    /// Sends a call, and waits until it is mined.
    pub fn send(&self, call: &Call) -> Result<Mined> {
        self.send_all(std::slice::from_ref(call)).pop().expect("each call has a result")
    }

    /// Sends calls at consecutive nonces, and waits until all are mined. A call is signed at a second nonce only when a
    /// block shows that another transaction has used its first, and then only if it still passes in simulation.
    pub fn send_all(&self, calls: &[Call]) -> Vec<Result<Mined>> {
        let mut results: Vec<Slot> = vec![None; calls.len()];
        let stopped = self.send_in_rounds(calls, &mut results).err();
        results.into_iter().filter_map(|result| result.or_else(|| stopped.clone().map(Err))).collect()
    }

    /// Gives each call its result, unless an error stops the rest.
    fn send_in_rounds(&self, calls: &[Call], results: &mut [Slot]) -> Result<()> {
        let (mut races, mut held_since) = (0, None);
        while results.iter().any(Option::is_none) {
            if races == NONCE_RACES {
                return Err(Error::Contended(self.key.address()));
            }
            let (mut started, mut obstacle) = (Vec::new(), None);
            for (call, result) in calls.iter().zip(&mut *results).filter(|(_, result)| result.is_none()) {
                match self.start(call) {
                    Ok(pending) => started.push((pending, result)),
                    Err(error @ (Error::Obstructed { .. } | Error::InFlightLimit(_))) => {
                        obstacle = Some(error);
                        break;
                    }
                    Err(error) => *result = Some(Err(error)),
                }
            }
            let has_lost_nonce = match obstacle {
                Some(obstacle) if started.is_empty() => self.wait_behind(obstacle, &mut held_since)?,
                _ => {
                    held_since = None;
                    watch(started)?
                }
            };
            races += usize::from(has_lost_nonce);
        }
        Ok(())
    }

    /// Waits until it is worth trying again, or fails with the obstacle. Returns whether another has used the nonce.
    fn wait_behind(&self, obstacle: Error, held_since: &mut Option<Moment>) -> Result<bool> {
        let nonces = self.node.nonces_of(self.key.address());
        let before = nonces.snapshot(self.node, Duration::MAX)?;
        let (tried, is_foreign) = (Moment::at(before), matches!(obstacle, Error::Obstructed { .. }));
        let held = *held_since.get_or_insert(tried);
        loop {
            thread::sleep(POLL_INTERVAL);
            let now = despite_lag(|| nonces.snapshot(self.node, POLL_INTERVAL))?;
            if now.used > before.used {
                *held_since = None;
                return Ok(is_foreign);
            }
            if (is_foreign && GIVE_WAY.is_over(held, now)) || held.time.elapsed() > MINING_TIME_LIMIT {
                return Err(obstacle);
            }
            if RESEND.is_over(tried, now) {
                return Ok(false);
            }
        }
    }

    fn start<'s>(&'s self, call: &'s Call) -> Result<PendingCall<'s>> {
        let (node, nonces) = (self.node, self.node.nonces_of(self.key.address()));
        let count = nonces.pool_count(node)?;
        // The nonce, the precondition and the simulation are of one block, so whatever another run does later collides.
        let is_exact = count.is_some() || call.precondition.is_some();
        let (snapshot, needed) = despite_lag(|| {
            let snapshot = nonces.snapshot(node, if is_exact { Duration::ZERO } else { SNAPSHOT_SHELF_LIFE })?;
            let block = Tag::Number(snapshot.latest.number());
            call.check_precondition(|read| node.call(&request(None, read), block.into()))?;
            let needed = call.gas.map_or_else(|| self.estimate(call, snapshot, is_exact), Ok)?;
            // While anvil mines, it answers for the old block from the new one's state. A simulation that came later
            // has seen the old state again, and so will this.
            let used = if is_exact { snapshot.used.min(node.nonce(nonces.account, block)?) } else { snapshot.used };
            Ok((Snapshot { used, ..snapshot }, needed))
        })?;
        if needed > self.max_gas {
            return Err(Error::TooMuchGas { needed, limit: self.max_gas });
        }
        let (gas, fees) = (node.gas_limit(call, needed, snapshot.latest.most_gas())?, node.fees()?);

        let _turn = lock(&nonces.turn);
        PendingCall::start(self, call, nonces.reserve(snapshot, count), snapshot, gas, fees)
    }

    fn estimate(&self, call: &Call, Snapshot { latest, .. }: Snapshot, is_exact: bool) -> Result<u64> {
        let estimate = |at| self.node.estimate_at(self.key.address(), call, latest.most_gas(), at);
        if call.awaits_time {
            // Such a call chooses nothing, and no other tag gives the next block's time on every node that knows it.
            return self.node.with_pending(|tag| estimate(tag.into()));
        }
        if is_exact {
            return estimate(latest.at());
        }
        // The snapshot may be old, so `latest` will do, unless its answer is a revert that a late backend could give.
        match estimate(At { tag: Tag::Latest, ..latest.at() }) {
            Err(error) if error.is_from_contract() => estimate(self.node.latest()?.at()),
            estimate => estimate,
        }
    }
}

/// Gives each call its result, and returns whether any was overtaken instead. It fails if it had to give any up.
fn watch(mut calls: Vec<(PendingCall, &mut Slot)>) -> Result<bool> {
    let (started, mut silences, mut cause, mut is_overtaken) = (Instant::now(), 0, None, false);
    while !calls.is_empty() && silences < MOST_SILENCES && started.elapsed() < MINING_TIME_LIMIT {
        thread::sleep(super::pause_after(started));
        calls.retain_mut(|(pending, result)| {
            if silences == MOST_SILENCES {
                return true;
            }
            let polled = pending.poll();
            silences = if matches!(polled, Err(Error::Unreachable { .. })) { silences + 1 } else { 0 };
            cause = polled.as_ref().err().map(Error::to_string);
            match polled {
                Ok(Some(Outcome::Mined(mined))) => **result = Some(mined),
                Ok(Some(Outcome::Overtaken)) => is_overtaken = true,
                _ => return true,
            }
            false
        });
    }
    let cause = cause.unwrap_or_else(|| format!("it has waited {} s", MINING_TIME_LIMIT.as_secs()));
    let mut first = None;
    for (pending, result) in calls {
        let error = pending.abandon(&cause);
        first.get_or_insert_with(|| error.clone());
        *result = Some(Err(error));
    }
    first.map_or(Ok(is_overtaken), Err)
}

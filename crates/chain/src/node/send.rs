//! The one sender, which agents, deployments and the relay all use.

use std::{
    thread,
    time::{Duration, Instant},
};

use alloy::eips::BlockNumberOrTag as Tag;
use turngrid_bindings::GAS_CAP;

use super::{
    blocks::despite_lag,
    flight::{Flight, Landing},
    lane::Look,
    transaction::{SignedTx, request},
};
use crate::{Call, Error, Key, Mined, NONCE_RACES, Node, Result, lock};

pub(super) const MINING_TIME_LIMIT: Duration = Duration::from_secs(90);
/// Each of these is a request that has been repeated already.
const MOST_SILENCES: u32 = 3;
/// Calls that are sent together share one look at the chain.
const LOOK_SHELF_LIFE: Duration = Duration::from_secs(1);
/// With an eighth of the estimate, this covers a few slots that change before the call is mined.
const LEAST_MARGIN: u64 = 15_000;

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
        let mut results: Vec<Option<Result<Mined>>> = calls.iter().map(|_| None).collect();
        for _ in 0..NONCE_RACES {
            let mut flights = Vec::new();
            for (call, result) in calls.iter().zip(&mut results).filter(|(_, result)| result.is_none()) {
                match self.launch(call) {
                    Ok(flight) => flights.push((flight, result)),
                    Err(error) => *result = Some(Err(error)),
                }
            }
            if let Some(unsettled) = watch(flights) {
                return results.into_iter().map(|result| result.unwrap_or(Err(unsettled.clone()))).collect();
            }
        }
        results.into_iter().map(|result| result.unwrap_or(Err(Error::Contended(self.key.address())))).collect()
    }

    fn launch<'s>(&'s self, call: &'s Call) -> Result<Flight<'s>> {
        let (node, lane) = (self.node, self.node.lane(self.key.address()));
        let start = lane.start(node)?;
        let (look, needed) = despite_lag(|| {
            // The nonce, the premise and the simulation are of one block, so whatever another run does after it collides.
            let is_alone = start.is_some() || call.premise.is_some();
            let look = lane.look(node, if is_alone { Duration::ZERO } else { LOOK_SHELF_LIFE })?;
            let block = Tag::Number(look.latest.number());
            call.check_premise(|read| node.call(&request(None, read), block))?;
            let needed = match (call.gas, &start) {
                (Some(gas), _) => gas,
                (None, _) if call.awaits_time => self.estimate(call, look, Tag::Pending)?,
                // The pending state would show the effects of a transaction that this one may have to replace.
                (None, Some(start)) if start.occupied > look.used => self.estimate(call, look, block)?,
                (None, Some(_)) => self.estimate(call, look, look.latest.tag())?,
                (None, None) => self.estimate_in_company(call, look)?,
            };
            // While anvil mines, it answers for the old block from the new one's state. A simulation that came later
            // has seen the old state again, and so will this.
            let used = if is_alone { look.used.min(node.nonce(lane.account, block)?) } else { look.used };
            Ok((Look { used, ..look }, needed))
        })?;
        if needed > self.max_gas {
            return Err(Error::TooMuchGas { needed, limit: self.max_gas });
        }
        let margin = if call.data.is_empty() { 0 } else { needed / 8 + LEAST_MARGIN + call.headroom };
        // Two runs that signed the very same transaction would both take its receipt for their own.
        let gas = (needed + margin + rand::random_range(0..1000)).min(most_gas(look)).max(needed);
        let fees = node.fees()?;

        let _turn = lock(&lane.turn);
        Flight::launch(self, call, lane.take(look, start), look, gas, fees)
    }

    /// With other calls in flight, one request will do, unless its answer is a revert that a late backend could give.
    fn estimate_in_company(&self, call: &Call, look: Look) -> Result<u64> {
        match self.estimate(call, look, Tag::Latest) {
            Err(error) if error.is_from_contract() => self.estimate(call, look, self.node.latest()?.tag()),
            estimate => estimate,
        }
    }

    fn estimate(&self, call: &Call, look: Look, tag: Tag) -> Result<u64> {
        self.node.at(tag, |tag| self.node.estimate(self.key.address(), call, most_gas(look), tag))
    }
}

fn most_gas(look: Look) -> u64 {
    look.latest.gas_limit.min(GAS_CAP)
}

/// Gives each flight's result, but for those that are overtaken. Returns the error of any that it had to give up.
fn watch(mut flights: Vec<(Flight, &mut Option<Result<Mined>>)>) -> Option<Error> {
    let (started, mut silences, mut cause) = (Instant::now(), 0, None);
    while !flights.is_empty() && silences < MOST_SILENCES && started.elapsed() < MINING_TIME_LIMIT {
        thread::sleep(super::pause_after(started));
        flights.retain_mut(|(flight, result)| {
            if silences == MOST_SILENCES {
                return true;
            }
            let polled = flight.poll();
            silences = if matches!(polled, Err(Error::Unreachable { .. })) { silences + 1 } else { 0 };
            cause = polled.as_ref().err().map(Error::to_string);
            match polled {
                Ok(Some(Landing::Mined(mined))) => **result = Some(mined),
                Ok(Some(Landing::Overtaken)) => {}
                _ => return true,
            }
            false
        });
    }
    let cause = cause.unwrap_or_else(|| format!("it has waited {} s", MINING_TIME_LIMIT.as_secs()));
    let mut first = None;
    for (flight, result) in flights {
        let error = flight.abandon(&cause);
        first.get_or_insert_with(|| error.clone());
        *result = Some(Err(error));
    }
    first
}

//! Reading logs from nodes that limit ranges and results, each in words of its own.

use alloy_primitives::{B256, Log, U64, U256};
use serde::Deserialize;
use serde_json::json;
use turngrid_evm::TimedLog;

use crate::{Error, LogQuery, Node, Result};

const FIRST_SPAN: u64 = 5_000;
/// A range grows only while its answers stay this small, which bounds memory.
const COMFORTABLE_RESULTS: usize = 5_000;
/// After a refusal, this many ranges must succeed before a larger one is tried.
const SUCCESSES_BEFORE_GROWING: u32 = 8;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeLog {
    #[serde(flatten)]
    log: Log,
    block_number: U64,
    block_timestamp: Option<U64>,
    #[serde(default)]
    removed: bool,
}

impl Node {
    /// Any refusal halves the range. The node's text is not parsed: no two agree, and some suggest the failed range.
    pub(super) fn logs_in_ranges(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let topics = query.match_id.map_or(json!([]), |id| json!([null, B256::from(U256::from(id))]));
        let (mut from, mut span, mut patience) = (query.from, FIRST_SPAN, 0u32);
        while from <= query.to {
            let to = from.saturating_add(span - 1).min(query.to);
            let (from_block, to_block) = (U64::from(from), U64::from(to));
            let filter =
                json!({ "address": query.address, "fromBlock": from_block, "toBlock": to_block, "topics": topics });
            match self.request::<Vec<NodeLog>>("eth_getLogs", json!([filter])) {
                Ok(logs) => {
                    patience = patience.saturating_sub(1);
                    if logs.len() > 2 * COMFORTABLE_RESULTS {
                        span = span.div_ceil(2);
                    } else if patience == 0 && logs.len() < COMFORTABLE_RESULTS {
                        span = span.saturating_mul(2);
                    }
                    self.deliver(logs, each)?;
                    from = to + 1;
                }
                Err(error) if to > from && self.may_be_too_large(&error) => {
                    (span, patience) = ((to - from).div_ceil(2), SUCCESSES_BEFORE_GROWING);
                }
                Err(Error::Refused { reason, .. }) => {
                    return Err(self.server.refused(&format!("the logs of block {from} alone"), &reason));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A node that gives no answer to a range, yet answers a small request, has choked on the range.
    fn may_be_too_large(&self, error: &Error) -> bool {
        matches!(error, Error::Refused { .. }) || self.request_once::<U64>("eth_blockNumber", json!([])).is_ok()
    }

    fn deliver(&self, logs: Vec<NodeLog>, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let mut looked_up: Option<(U64, U64)> = None;
        for entry in logs.into_iter().filter(|entry| !entry.removed) {
            let time = match (entry.block_timestamp.filter(|time| !time.is_zero()), looked_up) {
                (Some(time), _) => time,
                (None, Some((block, time))) if block == entry.block_number => time,
                (None, _) => {
                    let gone = || self.server.refused("eth_getBlockByNumber", "a log's block is gone: try again");
                    let header = self.header(json!(entry.block_number))?.ok_or_else(gone)?;
                    looked_up.insert((entry.block_number, header.timestamp)).1
                }
            };
            each(TimedLog { log: entry.log, block: entry.block_number.to(), time: time.to() });
        }
        Ok(())
    }
}

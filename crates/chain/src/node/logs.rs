//! Reading logs from nodes that limit ranges and results, each in words of its own.

use alloy::{
    eips::BlockNumberOrTag as Tag,
    providers::Provider,
    rpc::types::{Filter, Log},
};
use alloy_primitives::U256;
use turngrid_evm::TimedLog;

use super::blocks::despite_lag;
use crate::{Error, LogQuery, Node, Result};

const FIRST_SPAN: u64 = 5_000;
/// A range grows only while its answers stay this small, which bounds memory.
const COMFORTABLE_RESULTS: usize = 5_000;
/// After a refusal, this many ranges must succeed before a larger one is tried.
const SUCCESSES_BEFORE_GROWING: u32 = 8;

impl Node {
    /// Any refusal halves the range. The node's text is not parsed: no two agree, and some suggest the failed range.
    pub(super) fn logs_in_ranges(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let filter = Filter::new().address(query.address);
        let filter = query.match_id.map_or(filter.clone(), |id| filter.topic1(U256::from(id)));
        let (mut from, mut span, mut patience) = (query.from, FIRST_SPAN, 0u32);
        while from <= query.to {
            let to = from.saturating_add(span - 1).min(query.to);
            let range = filter.clone().from_block(from).to_block(to);
            let answer = match to > from {
                true => self.ask("eth_getLogs", || self.hasty.get_logs(&range)),
                false => self.ask("eth_getLogs", || self.provider.get_logs(&range)),
            };
            match answer {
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
                Err(_) if to > from => {
                    // This waits out a busy node and fails on a dead one. Any other has choked on the range.
                    self.ask("eth_blockNumber", || self.provider.get_block_number())?;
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

    fn deliver(&self, logs: Vec<Log>, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let mut looked_up: Option<(u64, u64)> = None;
        for entry in logs.into_iter().filter(|entry| !entry.removed) {
            let block = entry.block_number.unwrap_or_default();
            let time = match (entry.block_timestamp.filter(|time| *time != 0), looked_up) {
                (Some(time), _) => time,
                (None, Some((known, time))) if known == block => time,
                (None, _) => {
                    let time = despite_lag(|| self.known_block(Tag::Number(block)))?.header.timestamp;
                    looked_up.insert((block, time)).1
                }
            };
            each(TimedLog { log: entry.inner, block, time });
        }
        Ok(())
    }
}

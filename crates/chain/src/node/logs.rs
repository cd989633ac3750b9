//! Reading logs from nodes that limit ranges and results, each in words of its own.

use alloy::{
    eips::BlockNumberOrTag as Tag,
    providers::Provider,
    rpc::types::{Filter, Log},
};
use alloy_primitives::{B256, U256};
use turngrid_evm::TimedLog;

use super::blocks::despite_lag;
use crate::{Error, Events, LogQuery, Node, Result, lock};

const FIRST_WIDTH: u64 = 5_000;
/// A range grows only while its answers stay this small, which bounds memory.
const COMFORTABLE_RESULTS: usize = 5_000;
/// A refusal may have been for the number of results, so it is doubted after this many full ranges, then after twice
/// as many, and so on.
const FIRST_STREAK: u64 = 8;

/// How many blocks to ask for at once, found by bisection. The node's text is not parsed: no two agree, and some
/// suggest the range that failed.
pub(super) struct RangeLimit {
    width: u64,
    widest_served: u64,
    narrowest_refused: Option<u64>,
    streak: u64,
    streak_to_doubt: u64,
}

impl Default for RangeLimit {
    fn default() -> Self {
        Self { width: FIRST_WIDTH, widest_served: 0, narrowest_refused: None, streak: 0, streak_to_doubt: FIRST_STREAK }
    }
}

impl RangeLimit {
    fn served(&mut self, width: u64, results: usize) {
        if results > 2 * COMFORTABLE_RESULTS {
            return self.refused(width);
        }
        self.widest_served = self.widest_served.max(width);
        if width < self.width || results > COMFORTABLE_RESULTS {
            return;
        }
        self.streak += 1;
        if self.streak >= self.streak_to_doubt && self.narrowest_refused.take().is_some() {
            self.streak_to_doubt *= 2;
        }
        self.width = self.narrowest_refused.map_or(width.saturating_mul(2), |refused| width.midpoint(refused));
    }

    fn refused(&mut self, width: u64) {
        if self.widest_served >= width {
            // So this is no fixed limit.
            (self.widest_served, self.streak_to_doubt) = (0, FIRST_STREAK);
        }
        (self.narrowest_refused, self.streak) = (Some(width), 0);
        self.width = self.widest_served.midpoint(width).max(1);
    }
}

impl Node {
    pub(super) fn logs_in_ranges(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let mut from = query.from;
        while from <= query.to {
            let to = from.saturating_add(lock(&self.log_range).width - 1).min(query.to);
            if let Some(logs) = self.try_logs(LogQuery { from, to, ..query })? {
                logs.into_iter().for_each(&mut *each);
                from = to + 1;
            }
        }
        Ok(())
    }

    pub(super) fn logs_of_last_range(&self, query: LogQuery) -> Result<(u64, Vec<TimedLog>)> {
        loop {
            let from = query.to.saturating_sub(lock(&self.log_range).width - 1).max(query.from);
            if let Some(logs) = self.try_logs(LogQuery { from, ..query })? {
                return Ok((from, logs));
            }
        }
    }

    /// One request. It gives `None` if the range was too wide.
    fn try_logs(&self, query: LogQuery) -> Result<Option<Vec<TimedLog>>> {
        let filter = Filter::new().address(query.address).from_block(query.from).to_block(query.to);
        let filter = match query.events {
            Events::All => filter,
            Events::OfMatches(ids) => {
                filter.topic1(ids.iter().map(|id| B256::from(U256::from(*id))).collect::<Vec<_>>())
            }
            Events::OfKind(signature) => filter.event_signature(signature),
        };
        let width = query.to - query.from + 1;
        let provider = if width > 1 { &self.single_try } else { &self.provider };
        match self.ask("eth_getLogs", || provider.get_logs(&filter)) {
            Ok(logs) => {
                lock(&self.log_range).served(width, logs.len());
                self.with_times(self.in_order_and_once(logs, query, &filter)?).map(Some)
            }
            Err(error) if width > 1 => {
                if let Error::Unreachable { .. } = error {
                    // This waits out a busy node and fails on a dead one. Any other has choked on the range.
                    self.ask("eth_blockNumber", || self.provider.get_block_number())?;
                }
                lock(&self.log_range).refused(width);
                Ok(None)
            }
            Err(Error::Refused { reason, .. }) => {
                Err(self.server.refused(&format!("the logs of block {} alone", query.from), &reason))
            }
            Err(error) => Err(error),
        }
    }

    /// Providers that piece an answer together from caches repeat logs, shuffle them, and overshoot the range.
    fn in_order_and_once(&self, mut logs: Vec<Log>, query: LogQuery, filter: &Filter) -> Result<Vec<Log>> {
        let is_in_range = |log: &Log| log.block_number.is_some_and(|block| (query.from..=query.to).contains(&block));
        logs.retain(|log| !log.removed && is_in_range(log) && filter.matches(&log.inner));
        // Some nodes count `logIndex` within each transaction.
        let place = |log: &Log| (log.block_number, log.transaction_index, log.log_index);
        logs.sort_by_key(place);
        let disagree = |a: &Log, b: &Log| a.block_number == b.block_number && a.block_hash != b.block_hash;
        if let Some(pair) = logs.windows(2).find(|pair| disagree(&pair[0], &pair[1])) {
            let block = pair[0].block_number.unwrap_or_default();
            return Err(self.server.refused("eth_getLogs", &format!("it gave logs of two versions of block {block}")));
        }
        logs.dedup_by(|a, b| place(a) == place(b) && a.inner == b.inner);
        Ok(logs)
    }

    fn with_times(&self, logs: Vec<Log>) -> Result<Vec<TimedLog>> {
        let mut timed: Vec<TimedLog> = Vec::with_capacity(logs.len());
        for entry in logs {
            let block = entry.block_number.unwrap_or_default();
            let of_same_block = timed.last().filter(|last| last.block == block).map(|last| last.time);
            let time = match entry.block_timestamp.filter(|time| *time != 0).or(of_same_block) {
                Some(time) => time,
                None => despite_lag(|| self.known_block(Tag::Number(block)))?.header.timestamp,
            };
            timed.push(TimedLog { log: entry.inner, block, time });
        }
        Ok(timed)
    }
}

//! A view of the embedded chain whose new blocks are not safe until a test says so.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use alloy_primitives::{Address, Bytes, U256};
use turngrid_client::{
    Key,
    chain::{Call, Chain, Embedded, Head, LogQuery, Mined, ReadBlocks, ReadLogs, Result, SendCalls},
};
use turngrid_evm::{Account, TimedLog};

pub struct DelayedFinality {
    chain: Arc<Embedded>,
    safe_time: AtomicU64,
}

impl DelayedFinality {
    /// At first every block is safe as soon as it is mined.
    pub fn new(chain: Arc<Embedded>) -> Self {
        Self { safe_time: chain.safe_time().unwrap().into(), chain }
    }

    /// Makes the blocks so far safe, and no later one. Returns the new safe time.
    pub fn finalize(&self) -> u64 {
        let now = self.chain.head().unwrap().now;
        self.chain.pass_time(1);
        self.safe_time.store(now, Ordering::SeqCst);
        now
    }
}

impl Chain for DelayedFinality {
    fn safe_time(&self) -> Result<u64> {
        Ok(self.safe_time.load(Ordering::SeqCst))
    }

    fn chain_id(&self) -> Result<u64> {
        self.chain.chain_id()
    }

    fn is_local(&self) -> bool {
        true
    }

    fn head(&self) -> Result<Head> {
        self.chain.head()
    }

    fn account(&self, address: Address) -> Result<Account> {
        self.chain.account(address)
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256> {
        self.chain.storage(address, slot)
    }

    fn read(&self, call: &Call) -> Result<Bytes> {
        self.chain.read(call)
    }
}

impl ReadLogs for DelayedFinality {
    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        self.chain.logs(query, each)
    }

    fn blocks(&self) -> Option<&dyn ReadBlocks> {
        self.chain.blocks()
    }
}

impl SendCalls for DelayedFinality {
    fn rehearse(&self, key: &Key, call: &Call) -> Result<()> {
        self.chain.rehearse(key, call)
    }

    fn send(&self, key: &Key, call: &Call) -> Result<Mined> {
        self.chain.send(key, call)
    }
}

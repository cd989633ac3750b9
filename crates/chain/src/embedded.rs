use std::sync::{
    Arc, Mutex, MutexGuard,
    atomic::{AtomicU32, Ordering},
};

use alloy_primitives::{Address, B256, Bytes, U256};
use turngrid_evm::{Account, Evm, Remote, TimedLog, Tx};

use crate::{BlockId, Call, Chain, Head, Key, LogQuery, Mined, Result, create2, lock};

/// A stranger's contract must not keep a simulation asking the node for ever.
const MAX_REMOTE_READS: u32 = 2000;

/// A chain in this process. Gas is free, and time passes only through [`Chain::pass_time`].
#[derive(Default)]
pub struct Embedded {
    evm: Mutex<Evm>,
    origin: Option<Arc<dyn Chain>>,
}

impl Embedded {
    /// An empty chain.
    pub fn new() -> Self {
        Self::default()
    }

    /// A private copy of another chain's present state.
    pub fn fork(origin: Arc<dyn Chain>) -> Result<Self> {
        let (head, chain_id) = (origin.head()?, origin.chain_id()?);
        let remote = Origin { chain: origin.clone(), reads: AtomicU32::new(0) };
        let evm = Evm::fork(Box::new(remote), chain_id, head.block.number, head.now);
        Ok(Self { evm: Mutex::new(evm), origin: Some(origin) })
    }

    /// The chain itself.
    pub fn evm(&self) -> MutexGuard<'_, Evm> {
        lock(&self.evm)
    }
}

impl Chain for Embedded {
    fn chain_id(&self) -> Result<u64> {
        Ok(self.evm().chain_id())
    }

    fn is_local(&self) -> bool {
        true
    }

    fn head(&self) -> Result<Head> {
        let evm = self.evm();
        Ok(Head { block: BlockId { number: evm.block(), hash: as_word(evm.block()) }, now: evm.time() })
    }

    fn safe_time(&self) -> Result<u64> {
        Ok(crate::ALWAYS_SAFE)
    }

    fn block_hash(&self, number: u64) -> Result<Option<B256>> {
        Ok((number <= self.evm().block()).then(|| as_word(number)))
    }

    fn account(&self, address: Address) -> Result<Account> {
        let local = self.evm().account(address);
        match &self.origin {
            Some(origin) if local == Account::default() => origin.account(address),
            _ => Ok(local),
        }
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256> {
        Ok(self.evm().storage(address, slot))
    }

    fn read(&self, call: &Call) -> Result<Bytes> {
        Ok(self.evm().simulate(Tx::call(Address::ZERO, call.to, call.data.clone()))?.output)
    }

    fn rehearse(&self, key: &Key, call: &Call) -> Result<()> {
        self.evm().simulate(transaction(key, call))?;
        Ok(())
    }

    fn send(&self, key: &Key, call: &Call) -> Result<Mined> {
        call.check_precondition(|read| self.read(read))?;
        let mut evm = self.evm();
        let receipt = evm.transact(transaction(key, call))?;
        Ok(Mined { hash: None, block: evm.block(), gas_used: receipt.gas_used, cost: 0, logs: receipt.logs })
    }

    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let evm = self.evm();
        let first = evm.logs().partition_point(|entry| entry.block < query.from);
        evm.logs()[first..]
            .iter()
            .take_while(|entry| entry.block <= query.to)
            .filter(|entry| entry.log.address == query.address)
            .filter(|entry| query.events.include(&entry.log))
            .cloned()
            .for_each(each);
        Ok(())
    }

    fn install_create2_factory(&self, _payer: &Key) -> Result<()> {
        self.evm().set_code(create2::FACTORY, create2::factory_code());
        Ok(())
    }

    fn pass_time(&self, seconds: u64) {
        self.evm().wait(seconds);
    }
}

fn transaction(key: &Key, call: &Call) -> Tx {
    Tx { value: call.value, ..Tx::call(key.address(), call.to, call.data.clone()) }
}

fn as_word(number: u64) -> B256 {
    U256::from(number).into()
}

struct Origin {
    chain: Arc<dyn Chain>,
    reads: AtomicU32,
}

impl Origin {
    fn fetch<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T, String> {
        if self.reads.fetch_add(1, Ordering::Relaxed) >= MAX_REMOTE_READS {
            return Err(format!("the simulation reads more than {MAX_REMOTE_READS} accounts and slots"));
        }
        read().map_err(|error| error.to_string())
    }
}

impl Remote for Origin {
    fn account(&self, address: Address) -> Result<Account, String> {
        self.fetch(|| self.chain.account(address))
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256, String> {
        self.fetch(|| self.chain.storage(address, slot))
    }
}

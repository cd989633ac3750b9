//! A call to a contract, and its result once it is mined.

use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, Log, TxKind, U256};
use alloy_sol_types::{SolCall, SolEvent};

use crate::{Error, Result};

/// A call to a contract.
#[derive(Clone, Default)]
pub struct Call {
    /// The contract.
    pub to: Address,
    /// Whether the transaction creates a contract instead, with `data` as its init code.
    pub creates: bool,
    /// The function's signature. A gateway takes calls by name.
    pub function: String,
    /// The calldata.
    pub data: Bytes,
    /// Wei to send. Only the funding of accounts uses it.
    pub value: U256,
    /// Send with this gas limit, and without simulating first.
    pub gas: Option<u64>,
    /// Gas to add to the estimate, at Cancun's prices, for a call whose cost can jump before it is mined.
    pub headroom: u64,
    /// Whether the call is valid only after a deadline, and must therefore be simulated at the next block's time.
    pub awaits_time: bool,
    /// A condition that must still hold for the call to be sent.
    pub precondition: Option<Arc<Precondition>>,
}

/// A condition on the state that a call was chosen for. See [`Call::only_if`].
pub struct Precondition {
    read: Call,
    holds: Box<Predicate>,
}

type Predicate = dyn Fn(&[u8]) -> bool + Send + Sync;

impl Call {
    /// A typed call.
    pub fn new<C: SolCall>(to: Address, call: &C) -> Self {
        Self { to, function: C::SIGNATURE.into(), data: call.abi_encode().into(), ..Self::default() }
    }

    /// A transfer to an account.
    pub fn payment(to: Address, value: U256) -> Self {
        Self { to, value, ..Self::default() }
    }

    /// A transaction that creates a contract, whose constructor sees the sender as `msg.sender`. A gateway cannot send one.
    pub fn creation(init_code: Bytes) -> Self {
        Self { creates: true, data: init_code, ..Self::default() }
    }

    pub(crate) fn kind(&self) -> TxKind {
        if self.creates { TxKind::Create } else { TxKind::Call(self.to) }
    }

    /// The same call, which fails with [`Error::Outdated`] unless what `read` returns passes `holds`.
    ///
    /// The condition is checked in the same block as the call's nonce, so if two processes choose the same action, only
    /// one takes it. The condition is checked again before each rebroadcast, and a pending transaction is cancelled if
    /// it fails then. No earlier call of the same batch may therefore make it fail.
    pub fn only_if(self, read: Call, holds: impl Fn(&[u8]) -> bool + Send + Sync + 'static) -> Self {
        Self { precondition: Some(Arc::new(Precondition { read, holds: Box::new(holds) })), ..self }
    }

    pub(crate) fn check_precondition(&self, read: impl FnOnce(&Call) -> Result<Bytes>) -> Result<()> {
        match &self.precondition {
            Some(condition) if !(condition.holds)(&read(&condition.read)?) => Err(Error::Outdated),
            _ => Ok(()),
        }
    }
}

/// Decodes what a call returned.
///
/// # Errors
///
/// [`Error::Execution`] if the data is not what the function returns.
pub fn decode_return<C: SolCall>(data: &[u8]) -> Result<C::Return> {
    C::abi_decode_returns(data).map_err(|_| turngrid_evm::Error::BadReturn(C::SIGNATURE).into())
}

/// Turns a read that [its contract failed](Error::is_from_contract) into `None`.
///
/// # Errors
///
/// Any other error of the read.
pub fn unless_reverted<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if error.is_from_contract() => Ok(None),
        read => read.map(Some),
    }
}

/// A transaction that succeeded.
#[derive(Clone, Debug)]
pub struct Mined {
    /// Its hash. The embedded chain has none.
    pub hash: Option<B256>,
    /// Its block's number.
    pub block: u64,
    /// Whole-transaction gas.
    pub gas_used: u64,
    /// What its sender paid for it, in wei.
    pub cost: u128,
    /// Its events.
    pub logs: Vec<Log>,
}

impl Mined {
    /// The first event of a type.
    pub fn event<E: SolEvent>(&self) -> Option<E> {
        self.events().next()
    }

    /// Every event of a type, such as each move of a turn.
    pub fn events<E: SolEvent>(&self) -> impl Iterator<Item = E> {
        self.logs.iter().filter_map(|log| E::decode_log_data(log).ok())
    }
}

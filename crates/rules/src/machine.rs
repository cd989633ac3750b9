//! What a runner puts its questions to.

use alloy_primitives::{Address, Bytes};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    DealtRules::handNameCall,
    GAS_CAP,
    Rules::{evaluateCall, moveAliasesCall, moveNameCall, pieceStyleCall, positionNameCall, statusTextCall},
};
use turngrid_evm::{Error as Cause, Evm, PureCode, Tracer, Tx};

use crate::{Error, Result};

const HOME: Address = Address::repeat_byte(0x9a);
/// What a transaction pays before it runs any code.
const BASE_GAS: u64 = 21_000;
/// About what its calldata costs. It keeps a search of very cheap rules within its time.
const CALL_GAS: u64 = 400;
/// These are asked about every move of a list, or every position of a search, so one that loops must be cut short.
const BRIEF: [[u8; 4]; 7] = [
    pieceStyleCall::SELECTOR,
    moveNameCall::SELECTOR,
    moveAliasesCall::SELECTOR,
    evaluateCall::SELECTOR,
    statusTextCall::SELECTOR,
    positionNameCall::SELECTOR,
    handNameCall::SELECTOR,
];
const BRIEF_GAS: u64 = 2_000_000;

/// The gas within which a call to the rules must answer.
pub fn gas_limit(calldata: &[u8]) -> u64 {
    if BRIEF.iter().any(|selector| calldata.starts_with(selector)) { BRIEF_GAS } else { GAS_CAP }
}

pub(crate) enum Machine {
    /// It runs whatever a stranger has deployed. The private chain is made when `pure` first gives no answer.
    Plain { code: Bytes, pure: PureCode, chain: Option<Box<Evm>> },
    /// It runs only pure code, and keeps what `console.log` is given.
    Traced { code: Bytes, tracer: Box<Tracer>, logs: Vec<Bytes> },
}

impl Machine {
    pub fn plain(code: Bytes) -> Self {
        Self::Plain { pure: PureCode::new(code.clone()), code, chain: None }
    }

    /// Another for the same code, which has run nothing.
    pub fn fork(&self) -> Self {
        match self {
            Self::Plain { code, pure, .. } => Self::Plain { code: code.clone(), pure: pure.fork(), chain: None },
            Self::Traced { code, .. } => Self::traced(code.clone()),
        }
    }

    pub fn traced(code: Bytes) -> Self {
        Self::Traced { tracer: Tracer::new(code.clone()).into(), code, logs: Vec::new() }
    }

    /// An answer, and the gas that it took.
    pub fn ask<C: SolCall>(&mut self, call: C) -> (Result<C::Return>, u64) {
        let calldata = Bytes::from(call.abi_encode());
        let (output, gas) = self.run(calldata.clone());
        let decode = |output: Bytes| C::abi_decode_returns(&output).map_err(|_| Cause::BadReturn(C::SIGNATURE));
        let failure = |cause| Error { function: C::SIGNATURE.split('(').next().unwrap_or_default(), calldata, cause };
        (output.and_then(decode).map_err(failure), gas)
    }

    fn run(&mut self, calldata: Bytes) -> (Result<Bytes, Cause>, u64) {
        let limit = gas_limit(&calldata);
        match self {
            Self::Plain { code, pure, chain } => {
                if let Some((output, gas)) = pure.call(&calldata, limit) {
                    return (output, gas + CALL_GAS);
                }
                let evm = chain.get_or_insert_with(|| {
                    let mut evm = Evm::new();
                    evm.set_code(HOME, code.clone());
                    evm.into()
                });
                // With room for the calldata's gas, it answers whatever a traced call does.
                evm.set_gas_limit(limit + 2 * BASE_GAS);
                match evm.simulate(Tx::call(Address::ZERO, HOME, calldata)) {
                    Ok(receipt) => (Ok(receipt.output), receipt.gas_spent - BASE_GAS),
                    // A failure has no receipt, and may have used all the gas there is.
                    Err(cause) => (Err(cause), GAS_CAP),
                }
            }
            Self::Traced { tracer, logs, .. } => {
                let traced = tracer.call(calldata, limit);
                logs.extend(traced.logs);
                (traced.output, traced.gas)
            }
        }
    }
}

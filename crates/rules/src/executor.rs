//! Executes calls to a game's bytecode, each within a gas limit.

use alloy_primitives::{Address, Bytes};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    DealtRules::handNameCall,
    GAS_CAP,
    Rules::{evaluateCall, moveAliasesCall, moveNameCall, pieceStyleCall, positionNameCall, statusTextCall},
    StateRules,
};
use turngrid_evm::{Error as Cause, Evm, PureCode, Tracer, Tx};

use crate::{Call, Result, name_cache::NameCache};

const RULES_ADDRESS: Address = Address::repeat_byte(0x9a);
/// What a transaction pays before it runs any code.
const BASE_GAS: u64 = 21_000;
/// The most that a transaction pays for a byte of calldata.
const CALLDATA_BYTE_GAS: u64 = 16;
/// Roughly what a call's calldata costs. Charging it keeps a search of very cheap rules within its time.
const CALL_GAS: u64 = 400;
/// These functions are called for every move of a list or every position of a search, so they get a low gas limit in
/// case they loop.
const LOW_GAS_FUNCTIONS: [[u8; 4]; 13] = [
    pieceStyleCall::SELECTOR,
    moveNameCall::SELECTOR,
    moveAliasesCall::SELECTOR,
    evaluateCall::SELECTOR,
    statusTextCall::SELECTOR,
    positionNameCall::SELECTOR,
    handNameCall::SELECTOR,
    StateRules::moveNameCall::SELECTOR,
    StateRules::moveAliasesCall::SELECTOR,
    StateRules::evaluateCall::SELECTOR,
    StateRules::statusTextCall::SELECTOR,
    StateRules::positionNameCall::SELECTOR,
    StateRules::handNameCall::SELECTOR,
];
const LOW_GAS_LIMIT: u64 = 2_000_000;

/// Returns the gas limit for a call to the rules.
pub fn gas_limit(calldata: &[u8]) -> u64 {
    if LOW_GAS_FUNCTIONS.iter().any(|selector| calldata.starts_with(selector)) { LOW_GAS_LIMIT } else { GAS_CAP }
}

pub(crate) enum Executor {
    /// Runs any deployed code. The fast `pure` interpreter is tried first, and `chain` is created when that cannot run
    /// a call.
    Plain { code: Bytes, pure: PureCode, chain: Option<Box<Evm>>, names: NameCache },
    /// Runs only pure code, and records its `console.log` calls.
    Traced { code: Bytes, tracer: Box<Tracer>, logs: Vec<Bytes> },
}

impl Executor {
    pub fn plain(code: Bytes) -> Self {
        Self::Plain { pure: PureCode::new(code.clone()), code, chain: None, names: NameCache::new() }
    }

    pub fn code(&self) -> &Bytes {
        let (Self::Plain { code, .. } | Self::Traced { code, .. }) = self;
        code
    }

    /// Creates another executor for the same code. The two share only the names of moves.
    pub fn fork(&self) -> Self {
        match self {
            Self::Plain { code, pure, names, .. } => {
                Self::Plain { code: code.clone(), pure: pure.fork(), chain: None, names: names.clone() }
            }
            Self::Traced { code, .. } => Self::traced(code.clone()),
        }
    }

    pub fn traced(code: Bytes) -> Self {
        Self::Traced { tracer: Tracer::new(code.clone()).into(), code, logs: Vec::new() }
    }

    /// Makes a call, and returns its result and its gas.
    pub fn call<R>(&mut self, call: &Call<R>) -> (Result<R>, u64) {
        let (output, gas) = self.run(&call.calldata);
        let result = match output {
            Ok(output) => call.decode(&output),
            Err(cause) => Err(call.failure(cause)),
        };
        (result, gas)
    }

    fn run(&mut self, calldata: &Bytes) -> (Result<Bytes, Cause>, u64) {
        let limit = gas_limit(calldata);
        match self {
            Self::Plain { code, pure, chain, names } => {
                if let Some((output, gas)) = names.get_or_run(calldata, || pure.call(calldata, limit)) {
                    return (output, gas + CALL_GAS);
                }
                let evm = chain.get_or_insert_with(|| {
                    let mut evm = Evm::new();
                    evm.set_code(RULES_ADDRESS, code.clone());
                    evm.into()
                });
                // The extra gas covers the calldata, so that every call that succeeds when traced succeeds here too.
                evm.set_gas_limit(limit + BASE_GAS + CALLDATA_BYTE_GAS * calldata.len() as u64);
                match evm.simulate(Tx::call(Address::ZERO, RULES_ADDRESS, calldata.clone())) {
                    Ok(receipt) => (Ok(receipt.output), receipt.gas_spent - BASE_GAS),
                    // A failure has no receipt, and may have used all the gas there is.
                    Err(cause) => (Err(cause), GAS_CAP),
                }
            }
            Self::Traced { tracer, logs, .. } => {
                let traced = tracer.call(calldata.clone(), limit);
                logs.extend(traced.logs);
                (traced.output, traced.gas)
            }
        }
    }
}

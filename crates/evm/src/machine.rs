//! The one place that instantiates revm.

use std::{cell::Cell, mem};

use alloy_primitives::{TxKind, U256};
use revm::{
    Context, ExecuteEvm, MainBuilder, MainContext, MainnetEvm,
    context::{CfgEnv, TxEnv, result::ResultAndState},
    handler::{Handler, MainnetContext},
    primitives::hardfork::SpecId,
};

use crate::{Tx, dispatch::DirectDispatch, state::State};

const GAS_LIMIT: u64 = 30_000_000;

pub(crate) type Machine = MainnetEvm<MainnetContext<State>>;

thread_local! {
    // A machine is costly to build and cannot change threads, so each thread keeps one and lends it to any chain.
    static IDLE: Cell<Option<Box<Machine>>> = const { Cell::new(None) };
}

pub(crate) struct Environment {
    pub chain_id: u64,
    pub block: u64,
    pub time: u64,
}

/// Runs a transaction on `state`, and returns its changes without making them.
pub(crate) fn run(
    state: &mut State,
    at: Environment,
    Tx { from, to, data, value }: Tx,
) -> Result<ResultAndState, String> {
    // Another chain's apps may use whatever the newest fork has.
    let is_fork = state.remote.is_some();
    let mut machine = if is_fork { build(SpecId::OSAKA) } else { IDLE.take().unwrap_or_else(|| build(SpecId::CANCUN)) };
    machine.ctx.cfg.chain_id = at.chain_id;
    machine.ctx.block.number = U256::from(at.block);
    machine.ctx.block.timestamp = U256::from(at.time);

    let kind = to.map_or(TxKind::Create, TxKind::Call);
    machine.ctx.tx =
        TxEnv { caller: from, kind, data, value, gas_limit: GAS_LIMIT, chain_id: None, ..TxEnv::default() };
    mem::swap(state, &mut machine.ctx.journaled_state.database);
    let (result, changes) = (DirectDispatch.run(&mut machine), machine.finalize());
    mem::swap(state, &mut machine.ctx.journaled_state.database);

    if !is_fork {
        IDLE.set(Some(machine));
    }
    result.map(|result| ResultAndState::new(result, changes)).map_err(|error| error.to_string())
}

pub(crate) fn build(spec: SpecId) -> Box<Machine> {
    let mut config = CfgEnv::new_with_spec(spec);
    config.tx_gas_limit_cap = Some(GAS_LIMIT);
    config.disable_nonce_check = true;
    // Lets a contract, such as a call account, be named as the sender.
    config.disable_eip3607 = true;
    let context = Context::mainnet().with_db(State::default()).with_cfg(config);
    Box::new(context.modify_block_chained(|block| block.gas_limit = GAS_LIMIT).build_mainnet())
}

//! What callers can ask of a chain, grouped by what they need.

use std::{env, path::PathBuf, time::Duration};

use alloy_primitives::{Address, B256, Bytes, U256};
use alloy_sol_types::SolCall;
use serde::de::DeserializeOwned;
use serde_json::Value;
use turngrid_evm::{Account, TimedLog};

use crate::{
    BlockId, Call, Error, Head, Key, LogQuery, Mined, Result, SnapshotScope,
    block::{ALWAYS_SAFE, DEVELOPMENT_CHAINS, SHORTEST_POLL},
    decode_return, unless_reverted,
};

/// How often to sign a call again when another program with the same key uses its nonce.
pub(crate) const NONCE_RACES: usize = 6;

/// A chain's state and time. Reads see mined state only, at about the time that the next transaction would see.
///
/// # Errors
///
/// Every method that returns a `Result` fails with [`Error::Unreachable`] or [`Error::Refused`] if the server does not
/// give an answer. A method that runs a call also fails if the call does: see [`Error::is_from_contract`].
pub trait Chain: ReadLogs + SendCalls + Send + Sync {
    /// The chain's id.
    fn chain_id(&self) -> Result<u64>;

    /// Whether the chain is reached without leaving this machine.
    fn is_local(&self) -> bool;

    /// Whether the chain is a simulation, such as anvil under any chain id. A fork shares its id with a real chain, on
    /// which its transactions are valid too, so this must never decide what is signed or paid for.
    fn is_development(&self) -> Result<bool> {
        Ok(DEVELOPMENT_CHAINS.contains(&self.chain_id()?))
    }

    /// The latest block, and the time.
    fn head(&self) -> Result<Head>;

    /// Lets reads share one snapshot (a block number and a time) until the result is dropped, to save requests.
    ///
    /// A snapshot is replaced after two seconds, before a call is signed, and when a transaction is mined. Use this
    /// around one unit of work, such as a tick, and not around a loop that waits for somebody else.
    fn share_snapshots(&self) -> SnapshotScope {
        SnapshotScope::default()
    }

    /// The timestamp up to which blocks are unlikely to be reorganised. Read it before the state that it applies to.
    fn safe_time(&self) -> Result<u64> {
        if self.is_development()? { Ok(ALWAYS_SAFE) } else { Ok(self.head()?.safe_time_by_age()) }
    }

    /// Whether the blocks up to a timestamp are safe. For polling, it is cheaper than [`Self::safe_time`].
    fn is_safe(&self, time: u64) -> Result<bool> {
        Ok(time <= self.safe_time()?)
    }

    /// How long to sleep between two polls: about the time of one block, from 1 to 12 seconds.
    fn block_interval(&self) -> Result<Duration> {
        Ok(SHORTEST_POLL)
    }

    /// Whether `deadline` may have passed although reads do not show it, as on a node whose clock stands still
    /// between blocks.
    fn may_have_passed(&self, _deadline: u64) -> Result<bool> {
        Ok(false)
    }

    /// Lets simulated time pass. A real chain ignores it.
    fn pass_time(&self, _seconds: u64) {}

    /// An account's balance, nonce and code.
    fn account(&self, address: Address) -> Result<Account>;

    /// An account's balance, in wei.
    fn balance(&self, address: Address) -> Result<U256> {
        Ok(self.account(address)?.balance)
    }

    /// An account's code.
    fn code(&self, address: Address) -> Result<Bytes> {
        Ok(self.account(address)?.code)
    }

    /// A storage slot.
    fn storage(&self, address: Address, slot: U256) -> Result<U256>;

    /// Runs a call without sending it, and returns its return data.
    fn read(&self, call: &Call) -> Result<Bytes>;

    /// Runs calls that do not depend on the time, in as few requests as possible. A call that reverts returns no data.
    fn read_all(&self, calls: &[Call]) -> Result<Vec<Bytes>> {
        read_each(calls, |call| self.read(call))
    }

    /// The gateway's own routes, which answer from its index. It is `None` for any other chain.
    fn as_gateway(&self) -> Option<&dyn GatewayRoutes> {
        None
    }
}

/// Reading a contract's logs.
pub trait ReadLogs {
    /// Passes each log to `each` once, oldest first.
    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()>;

    /// Reads as many of a query's last blocks as one request may. Returns the first of those blocks, and their logs.
    fn last_logs(&self, query: LogQuery) -> Result<(u64, Vec<TimedLog>)> {
        let mut logs = Vec::new();
        self.logs(query, &mut |log| logs.push(log))?;
        Ok((query.from, logs))
    }

    /// The blocks that logs can be checked against. It is `None` for a gateway, which checks its logs itself.
    fn blocks(&self) -> Option<&dyn ReadBlocks>;
}

/// Reading blocks by their numbers, and the state after them.
pub trait ReadBlocks {
    /// The hash of the block at a height, if there is such a block.
    fn block_hash(&self, number: u64) -> Result<Option<B256>>;

    /// The timestamp of the block at a height. It is `None` on a chain that keeps no headers.
    fn block_time(&self, _number: u64) -> Result<Option<u64>> {
        Ok(None)
    }

    /// A block no later than the one in which `address` got its code.
    fn first_block_of(&self, _address: Address) -> Result<u64> {
        Ok(0)
    }

    /// Runs a call on the state after a recent block.
    fn read_at(&self, call: &Call, block: u64) -> Result<Bytes>;

    /// Runs calls on one state, that after a recent block, in one request if possible. A call that reverts returns no
    /// data. The result is `None` if a reorganisation may have come between two of the calls.
    fn read_all_at(&self, calls: &[Call], block: BlockId) -> Result<Option<Vec<Bytes>>> {
        read_each_at(self, calls, block)
    }
}

/// Sending calls as transactions.
pub trait SendCalls {
    /// The `msg.sender` that contracts see when `owner` sends a call.
    fn actor(&self, owner: Address) -> Result<Address> {
        Ok(owner)
    }

    /// Simulates a call as `key` would send it.
    fn rehearse(&self, key: &Key, call: &Call) -> Result<()>;

    /// Sends a call and waits until it is mined. A call that would revert is not sent.
    fn send(&self, key: &Key, call: &Call) -> Result<Mined>;

    /// Sends calls that do not depend on each other, in order, and returns each one's result. A node receives them
    /// all before the first is mined.
    fn send_all(&self, key: &Key, calls: &[Call]) -> Vec<Result<Mined>> {
        calls.iter().map(|call| self.send(key, call)).collect()
    }

    /// Where a player keeps what a later process must know about its calls. A chain in this process needs no folder.
    fn state_folder(&self) -> Option<PathBuf> {
        None
    }

    /// The means to deploy contracts. It is `None` for a gateway.
    fn deployer(&self) -> Option<&dyn DeployContracts> {
        None
    }
}

/// Preparing a chain for deployments.
pub trait DeployContracts {
    /// Fails with [`Error::BeforeCancun`] on a chain that cannot run the contracts.
    fn require_cancun(&self) -> Result<()>;

    /// Puts the standard CREATE2 factory on the chain.
    fn install_create2_factory(&self, payer: &Key) -> Result<()>;
}

/// A gateway's HTTP routes.
pub trait GatewayRoutes {
    /// The JSON answer of a route, such as `v1/chain`.
    fn get_json(&self, route: &str) -> Result<Value>;

    /// The error for an answer that lacks the shape of a route's answers.
    fn unexpected_answer(&self, route: &str) -> Error;
}

impl dyn GatewayRoutes + '_ {
    /// The decoded answer of a route.
    pub fn get<R: DeserializeOwned>(&self, route: &str) -> Result<R> {
        serde_json::from_value(self.get_json(route)?).map_err(|_| self.unexpected_answer(route))
    }
}

impl dyn Chain + '_ {
    /// Reads through a typed call.
    pub fn view<C: SolCall>(&self, to: Address, call: &C) -> Result<C::Return> {
        decode_return::<C>(&self.read(&Call::new(to, call))?)
    }

    /// The code at an address that must have some.
    pub fn contract_code(&self, address: Address) -> Result<Bytes> {
        Some(self.code(address)?).filter(|code| !code.is_empty()).ok_or(Error::NoContract(address))
    }

    /// Whether this is a development chain on this machine, where a publicly known key can lose nothing.
    pub fn is_local_development_chain(&self) -> Result<bool> {
        Ok(self.is_local() && DEVELOPMENT_CHAINS.contains(&self.chain_id()?))
    }

    /// The hash of the block at a height. It is `None` if there is no such block, or the chain serves no blocks.
    pub fn block_hash(&self, number: u64) -> Result<Option<B256>> {
        self.blocks().map_or(Ok(None), |blocks| blocks.block_hash(number))
    }

    /// The timestamp of the block at a height, if the chain serves its headers.
    pub fn block_time(&self, number: u64) -> Result<Option<u64>> {
        self.blocks().map_or(Ok(None), |blocks| blocks.block_time(number))
    }

    /// Runs a call on the state after a recent block. Check [`ReadLogs::blocks`] first: a gateway cannot do this.
    pub fn read_at(&self, call: &Call, block: u64) -> Result<Bytes> {
        self.blocks().ok_or(Error::NeedsNode("read past state"))?.read_at(call, block)
    }

    /// Whether a block is known to be still part of the chain.
    pub fn has_block(&self, block: BlockId) -> Result<bool> {
        Ok(self.block_hash(block.number)? == Some(block.hash))
    }

    /// A block no later than the one in which `address` got its code.
    pub fn first_block_of(&self, address: Address) -> Result<u64> {
        self.blocks().map_or(Ok(0), |blocks| blocks.first_block_of(address))
    }
}

/// Makes one read for each call. A call that its contract fails returns no data.
pub(crate) fn read_each(calls: &[Call], read: impl Fn(&Call) -> Result<Bytes>) -> Result<Vec<Bytes>> {
    calls.iter().map(|call| Ok(unless_reverted(read(call))?.unwrap_or_default())).collect()
}

/// Makes one read for each call, and then checks that the block has not been replaced.
pub(crate) fn read_each_at(
    blocks: &(impl ReadBlocks + ?Sized),
    calls: &[Call],
    block: BlockId,
) -> Result<Option<Vec<Bytes>>> {
    let answers = read_each(calls, |call| blocks.read_at(call, block.number))?;
    Ok((blocks.block_hash(block.number)? == Some(block.hash)).then_some(answers))
}

/// `$XDG_STATE_HOME/turngrid`, or `~/.local/state/turngrid`.
pub(crate) fn user_state_folder() -> PathBuf {
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".local/state")).join("turngrid")
}

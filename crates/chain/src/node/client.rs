//! The public face of a node. It delegates to the parts of its connection.

use std::{env, path::PathBuf, sync::Arc, time::Duration};

use alloy::eips::BlockNumberOrTag as Tag;
use alloy_primitives::{Address, B256, Bytes, U256, bytes};
use alloy_sol_types::{SolError, SolValue};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use turngrid_bindings::Reads;
use turngrid_evm::{Account, Hardfork, TimedLog};

use super::{
    batch::BatchSender,
    connection::Connection,
    factory,
    quote::Quoter,
    rpc::Rpc,
    transaction::{creation, request},
    transport::HttpTransport,
};
use crate::{
    BlockId, Call, Chain, DeployContracts, Error, Head, Key, LogQuery, Mined, ReadBlocks, ReadLogs, Result, SendCalls,
    SnapshotScope,
    chain::{read_each, read_each_at, user_state_folder},
    clock::SystemClock,
    create2,
    http::{REQUEST_TIME_LIMIT, Server},
};

/// A batch of reads is init code, of which a node takes at most 48 KiB. A read with two arguments adds 224 bytes.
const READS_PER_REQUEST: usize = 100;

/// A JSON-RPC node.
///
/// # Errors
///
/// Every method that makes a request fails with [`Error::Unreachable`] or [`Error::Refused`] if it gets no answer.
pub struct Node {
    pub(super) connection: Connection,
}

impl Node {
    /// 100 gwei.
    pub const DEFAULT_FEE_CAP: u128 = 100_000_000_000;

    /// A node at an HTTP or HTTPS URL. Nothing is sent yet.
    ///
    /// # Errors
    ///
    /// [`Error::BadUrl`] or [`Error::NoHttpClient`].
    pub fn new(url: &str) -> Result<Self> {
        Self::with_time_limit(url, REQUEST_TIME_LIMIT)
    }

    /// Like [`Self::new`], for requests that may take longer than usual.
    pub fn with_time_limit(url: &str, time_limit: Duration) -> Result<Self> {
        Ok(Self::of(Server::new(url, time_limit)?))
    }

    /// The same node, for a reader that must not wait for the blocks of this one's transactions.
    pub fn detached(&self) -> Self {
        let Connection { rpc, fees, finality, .. } = &self.connection;
        Self::of(rpc.server.clone()).with_fee_cap(fees.cap).with_confirmations(finality.confirmations)
    }

    fn of(server: Server) -> Self {
        let transport = Arc::new(HttpTransport::to(&server));
        let rpc = Rpc::new(server, transport, Arc::new(SystemClock));
        Self { connection: Connection::new(rpc, Self::DEFAULT_FEE_CAP, env::temp_dir()) }
    }

    /// Pays no more than this for a unit of gas, in wei.
    pub fn with_fee_cap(mut self, fee_cap: u128) -> Self {
        self.connection.fees.cap = fee_cap;
        self
    }

    /// With a number, treats a block as safe once that many more are mined, whatever the node says.
    pub fn with_confirmations(mut self, confirmations: Option<u64>) -> Self {
        self.connection.finality.confirmations = confirmations;
        self
    }

    /// Calls any JSON-RPC method that is safe to repeat.
    pub fn request<R: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<R> {
        self.connection.rpc.request(method, params)
    }

    /// [`Chain::read`] with a limit on the gas that the call may use.
    pub fn read_with_gas(&self, call: &Call, gas: u64) -> Result<Bytes> {
        let request = request(None, call).gas_limit(gas);
        self.connection.blocks.read_state_now(|at| self.connection.rpc.call(&request, at))
    }

    /// The result of a transaction, if it is mined and succeeded.
    pub fn mined(&self, hash: B256) -> Result<Option<Mined>> {
        let receipt = self.connection.blocks.receipt(hash)?;
        Ok(receipt.filter(|receipt| receipt.succeeded).map(|receipt| receipt.mined))
    }

    /// Stops waiting for the blocks of mined transactions. Call it after seeing the chain get shorter.
    pub fn forget_undone_blocks(&self) {
        self.connection.blocks.forget_blocks();
    }

    /// The node's price for gas, in wei.
    pub fn gas_price(&self) -> Result<u128> {
        self.connection.fees.gas_price()
    }

    /// What a transaction would pay for a unit of gas now, and the most that it would offer, in wei.
    pub fn fees_per_gas(&self) -> Result<(u128, u128)> {
        let max_fee = self.connection.fees.current()?.max_fee;
        Ok((self.gas_price()?.min(max_fee), max_fee))
    }

    /// Converts gas at Cancun's prices to this chain's, as if it were all spent on new storage slots. Under EIP-8037
    /// those cost about five times as much. Only the price of code has risen further, and no move deploys code.
    pub fn scale_gas(&self, at_cancun: u64) -> Result<u64> {
        self.connection.gas.scale(at_cancun)
    }

    /// Whether the chain has the `CLZ` instruction, which came with the Osaka hard fork.
    pub fn has_clz(&self) -> Result<bool> {
        factory::can_run(&self.connection, bytes!("5f1e00"))
    }

    /// What must be paid, in wei, before the chain has the CREATE2 factory.
    ///
    /// # Errors
    ///
    /// [`Error::NoFactory`] if the factory cannot be deployed there.
    pub fn factory_cost(&self) -> Result<U256> {
        factory::cost(&self.connection)
    }

    /// The gas of deploying init code through the CREATE2 factory, as if that were there, and as if the `given`
    /// addresses had that code. It fails where sending would, for a cap on gas.
    ///
    /// If the node cannot estimate that, the figure comes from `run_locally`, which gives the gas at a fork's prices.
    pub fn estimate_deployment(
        &self,
        from: Address,
        init_code: &[u8],
        given: &[(Address, Bytes)],
        run_locally: &mut dyn FnMut(Hardfork) -> Result<u64>,
    ) -> Result<u64> {
        Quoter { connection: &self.connection }.estimate_deployment(from, init_code, given, run_locally)
    }

    /// The gas limit that a deployment with this estimate is given.
    pub fn deployment_gas_limit(&self, estimate: u64) -> Result<u64> {
        self.connection.gas.limit(&create2::call(&[]), estimate, self.connection.blocks.latest()?.max_gas)
    }

    /// The node's error, if its cap on a transaction's total fee is too low for this gas limit at the present fees.
    pub fn refusal_of_fee(&self, gas_limit: u64) -> Result<Option<Error>> {
        Quoter { connection: &self.connection }.refusal_of_fee(gas_limit)
    }

    /// Runs several calls in one request, by simulating the creation of the `Reads` contract, which reverts with their
    /// answers. `simulate` gets its init code. Returns `None` if separate requests are needed.
    fn read_together(calls: &[Call], simulate: impl FnOnce(Bytes) -> Result<Bytes>) -> Result<Option<Vec<Bytes>>> {
        if calls.len() < 2 {
            return Ok(None);
        }
        let (targets, data): (Vec<_>, Vec<_>) = calls.iter().map(|call| (call.to, call.data.clone())).unzip();
        let init_code = [Reads::ARTIFACT.creation_code, &(targets, data).abi_encode_params()].concat();
        match simulate(init_code.into()) {
            Err(Error::Reverted(data)) if let Ok(all) = Reads::Answers::abi_decode(&data) => Ok(Some(all.answers)),
            Err(error @ Error::Unreachable { .. }) => Err(error),
            // Some providers simulate no creation, and some drop a revert's data.
            _ => Ok(None),
        }
    }
}

impl Chain for Node {
    fn chain_id(&self) -> Result<u64> {
        self.connection.rpc.chain_id()
    }

    fn is_local(&self) -> bool {
        self.connection.rpc.server.is_loopback()
    }

    fn is_development(&self) -> Result<bool> {
        self.connection.finality.is_development()
    }

    fn head(&self) -> Result<Head> {
        Ok(self.connection.blocks.snapshot()?.head)
    }

    fn share_snapshots(&self) -> SnapshotScope {
        self.connection.blocks.share_snapshots()
    }

    fn safe_time(&self) -> Result<u64> {
        self.connection.finality.safe_time()
    }

    fn is_safe(&self, time: u64) -> Result<bool> {
        self.connection.finality.is_safe(time)
    }

    fn block_interval(&self) -> Result<Duration> {
        self.connection.finality.block_interval()
    }

    fn may_have_passed(&self, deadline: u64) -> Result<bool> {
        Ok(self.connection.clock().unix_time() > deadline && self.head()?.now > deadline)
    }

    fn account(&self, address: Address) -> Result<Account> {
        self.connection.account(address)
    }

    fn balance(&self, address: Address) -> Result<U256> {
        self.connection.blocks.read_state(|tag| self.connection.rpc.request("eth_getBalance", json!([address, tag])))
    }

    fn code(&self, address: Address) -> Result<Bytes> {
        self.connection.blocks.read_state(|tag| self.connection.rpc.code(address, tag))
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256> {
        self.connection.blocks.read_state(|tag| self.request("eth_getStorageAt", json!([address, slot, tag])))
    }

    fn read(&self, call: &Call) -> Result<Bytes> {
        self.connection.blocks.read_state_now(|at| self.connection.rpc.call(&request(None, call), at))
    }

    fn read_all(&self, calls: &[Call]) -> Result<Vec<Bytes>> {
        let Connection { rpc, blocks, .. } = &self.connection;
        let simulate = |init_code: Bytes| blocks.read_state(|tag| rpc.call(&creation(init_code.clone()), tag.into()));
        let mut answers = Vec::new();
        for batch in calls.chunks(READS_PER_REQUEST) {
            answers.extend(match Self::read_together(batch, simulate)? {
                Some(together) => together,
                None => read_each(batch, |call| self.read(call))?,
            });
        }
        Ok(answers)
    }
}

impl ReadLogs for Node {
    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        self.connection.logs.all(query, each)
    }

    fn last_logs(&self, query: LogQuery) -> Result<(u64, Vec<TimedLog>)> {
        self.connection.logs.last_range(query)
    }

    fn blocks(&self) -> Option<&dyn ReadBlocks> {
        Some(self)
    }
}

impl ReadBlocks for Node {
    fn block_hash(&self, number: u64) -> Result<Option<B256>> {
        self.connection.blocks.hash_of(number)
    }

    fn block_time(&self, number: u64) -> Result<Option<u64>> {
        Ok(Some(self.connection.rpc.block_despite_lag(number)?.header.timestamp))
    }

    fn first_block_of(&self, address: Address) -> Result<u64> {
        let mut earliest = 0;
        let mut latest = self.connection.blocks.latest()?.id.number;
        while earliest < latest {
            let middle = earliest.midpoint(latest);
            match self.connection.rpc.code(address, Tag::Number(middle)) {
                Ok(code) if code.is_empty() => earliest = middle + 1,
                Ok(_) => latest = middle,
                // The node has pruned that state. What is known so far is still a safe place to start.
                Err(Error::Refused { .. }) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(earliest)
    }

    fn read_at(&self, call: &Call, block: u64) -> Result<Bytes> {
        let answer = self.connection.rpc.call(&request(None, call), Tag::Number(block).into());
        // The block may be gone after a reorganisation, so a caller that starts again needs a new snapshot.
        if matches!(answer, Err(Error::Refused { .. })) {
            self.connection.blocks.forget_snapshot();
        }
        answer
    }

    fn read_all_at(&self, calls: &[Call], block: BlockId) -> Result<Option<Vec<Bytes>>> {
        let rpc = &self.connection.rpc;
        let simulate = |init_code| rpc.call(&creation(init_code), Tag::Number(block.number).into());
        match Self::read_together(calls, simulate)? {
            Some(answers) => Ok(Some(answers)),
            None => rpc.despite_lag(|| read_each_at(self, calls, block)),
        }
    }
}

impl SendCalls for Node {
    fn rehearse(&self, key: &Key, call: &Call) -> Result<()> {
        let request = request(Some(key.address()), call);
        // Texts are published once a rehearsal passes, so it sees the newest state, as the sender's simulation does.
        self.connection.blocks.forget_snapshot();
        self.connection.blocks.read_state_now(|at| self.connection.rpc.call(&request, at))?;
        Ok(())
    }

    fn send(&self, key: &Key, call: &Call) -> Result<Mined> {
        BatchSender::new(&self.connection, key).send(call)
    }

    fn send_all(&self, key: &Key, calls: &[Call]) -> Vec<Result<Mined>> {
        BatchSender::new(&self.connection, key).send_all(calls)
    }

    fn state_folder(&self) -> Option<PathBuf> {
        Some(user_state_folder())
    }

    fn deployer(&self) -> Option<&dyn DeployContracts> {
        Some(self)
    }
}

impl DeployContracts for Node {
    fn require_cancun(&self) -> Result<()> {
        // Init code that uses MCOPY, which came with Cancun.
        if factory::can_run(&self.connection, bytes!("5f5f5f5e00"))? { Ok(()) } else { Err(Error::BeforeCancun) }
    }

    fn install_create2_factory(&self, payer: &Key) -> Result<()> {
        factory::install(&self.connection, payer)
    }
}

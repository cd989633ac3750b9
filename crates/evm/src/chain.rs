//! The embedded chain.

use alloy_primitives::{Address, Bytes, Log, U256};
use alloy_sol_types::SolCall;
use revm::context::result::ExecutionResult;

use crate::{
    Error, Receipt, Tx,
    execute::{self, Environment},
    machine::{DEFAULT_GAS_LIMIT, Hardfork},
    state::{Account, Remote, WorldState},
};

const GENESIS_TIME: u64 = 1_800_000_000;

/// An event, and when it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimedLog {
    /// The event.
    pub log: Log,
    /// Its block's number.
    pub block: u64,
    /// Its block's timestamp.
    pub time: u64,
}

/// A moment to return to. Restoring it invalidates the snapshots taken after it.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot {
    changes: usize,
    logs: usize,
    block: u64,
    time: u64,
}

/// An embedded chain. Each transaction is its own block, and time stands still until the caller advances it.
pub struct Evm {
    state: WorldState,
    chain_id: u64,
    hardfork: Hardfork,
    gas_limit: u64,
    block: u64,
    time: u64,
    logs: Vec<TimedLog>,
    work: u64,
    restores: u64,
}

impl Default for Evm {
    fn default() -> Self {
        Self::new()
    }
}

impl Evm {
    /// The id of a new chain, which is anvil's too.
    pub const CHAIN_ID: u64 = 31337;

    /// An empty chain.
    pub fn new() -> Self {
        Self::with_chain_id(Self::CHAIN_ID)
    }

    /// An empty chain with another id.
    pub fn with_chain_id(chain_id: u64) -> Self {
        let hardfork = Hardfork::Cancun;
        let gas_limit = DEFAULT_GAS_LIMIT;
        Self {
            state: WorldState::default(),
            chain_id,
            hardfork,
            gas_limit,
            block: 0,
            time: GENESIS_TIME,
            logs: Vec::new(),
            work: 0,
            restores: 0,
        }
    }

    /// A chain that starts from another's state, after its block `block`. Nothing is written back.
    pub fn fork(remote: Box<dyn Remote>, chain_id: u64, block: u64, time: u64) -> Self {
        // Another chain's apps may use whatever the newest fork has.
        let mut evm = Self { block, time, hardfork: Hardfork::Osaka, ..Self::with_chain_id(chain_id) };
        evm.state.remote = Some(remote);
        evm
    }

    /// Runs a transaction and, if it succeeds, keeps what it did.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts or halts, or if a fork cannot read its remote state.
    pub fn transact(&mut self, tx: Tx) -> Result<Receipt, Error> {
        self.run(tx, true)
    }

    /// Runs a transaction and keeps nothing.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts or halts, or if a fork cannot read its remote state.
    pub fn simulate(&mut self, tx: Tx) -> Result<Receipt, Error> {
        self.run(tx, false)
    }

    /// Sends a typed call.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts or halts, or if a fork cannot read its remote state.
    pub fn send<C: SolCall>(&mut self, from: Address, to: Address, call: &C) -> Result<Receipt, Error> {
        self.transact(Tx::call(from, to, call.abi_encode()))
    }

    /// Reads through a typed call.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::simulate`] does, and if the result does not decode.
    pub fn read<C: SolCall>(&mut self, to: Address, call: &C) -> Result<C::Return, Error> {
        self.simulate(Tx::call(Address::ZERO, to, call.abi_encode()))?.returned::<C>()
    }

    /// Deploys init code, and returns the contract's address.
    ///
    /// # Errors
    ///
    /// Fails if the constructor reverts or halts.
    pub fn deploy(&mut self, from: Address, init_code: Bytes) -> Result<Address, Error> {
        let receipt = self.transact(Tx { from, to: None, data: init_code, value: U256::ZERO })?;
        receipt.created.ok_or_else(|| Error::NotRun("no contract was created".into()))
    }

    /// Runs a constructor as if its contract were being created at `address`, and installs the code that it returns.
    ///
    /// # Errors
    ///
    /// Fails if the constructor reverts or halts. The address then has no code.
    pub fn deploy_at(&mut self, address: Address, init_code: Bytes) -> Result<(), Error> {
        self.state.set_account(address, Account { balance: U256::ZERO, nonce: 1, code: init_code });
        let constructed = self.transact(Tx::call(Address::ZERO, address, []));
        self.set_code(address, constructed.as_ref().map(|receipt| receipt.output.clone()).unwrap_or_default());
        constructed.map(drop)
    }

    /// The chain's id.
    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    /// The number of the latest block.
    pub fn block(&self) -> u64 {
        self.block
    }

    /// The timestamp that calls see.
    pub fn time(&self) -> u64 {
        self.time
    }

    /// Sets the timestamp that later calls see.
    pub fn set_time(&mut self, time: u64) {
        self.time = time;
    }

    /// Sets the number of the latest block.
    pub fn set_block(&mut self, block: u64) {
        self.block = block;
    }

    /// Runs by another fork's rules and prices from now on. A new chain has Cancun's.
    pub fn set_hardfork(&mut self, hardfork: Hardfork) {
        self.hardfork = hardfork;
    }

    /// Gives each transaction and read this much gas from now on. A new chain gives 30 million.
    pub fn set_gas_limit(&mut self, gas_limit: u64) {
        self.gas_limit = gas_limit;
    }

    /// Lets time pass.
    pub fn wait(&mut self, seconds: u64) {
        self.set_time(self.time().saturating_add(seconds));
    }

    /// The gas of all that has run, reads and failures included, beyond the 21,000 that any transaction costs. It
    /// measures effort the same way on every machine.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Every event so far, oldest first.
    pub fn logs(&self) -> &[TimedLog] {
        &self.logs
    }

    /// An account. A fork knows only those that a call has touched.
    pub fn account(&self, address: Address) -> Account {
        self.state.account(address)
    }

    /// A storage slot. A fork knows only those that a call has touched.
    pub fn storage(&self, address: Address, slot: U256) -> U256 {
        self.state.slot(address, slot)
    }

    /// The addresses that have code, in no particular order.
    pub fn contracts(&self) -> Vec<Address> {
        self.state.contracts().collect()
    }

    /// Gives an account a balance, as `selfdestruct` or a block reward could.
    pub fn set_balance(&mut self, address: Address, balance: U256) {
        let account = Account { balance, ..self.account(address) };
        self.state.set_account(address, account);
    }

    /// Replaces an account's code.
    pub fn set_code(&mut self, address: Address, code: Bytes) {
        let account = Account { code, ..self.account(address) };
        self.state.set_account(address, account);
    }

    /// Replaces a storage slot.
    pub fn set_storage(&mut self, address: Address, slot: U256, value: U256) {
        self.state.set_slot(address, slot, value);
    }

    /// Marks the present state, logs and time.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot { changes: self.state.mark(), logs: self.logs.len(), block: self.block(), time: self.time() }
    }

    /// Returns to a snapshot, which can be used again.
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.state.roll_back(snapshot.changes);
        self.logs.truncate(snapshot.logs);
        self.block = snapshot.block;
        self.time = snapshot.time;
        self.restores += 1;
    }

    /// How often a snapshot has been restored. While this number stays the same, the [logs](Self::logs) only grow.
    pub fn restores(&self) -> u64 {
        self.restores
    }

    fn run(&mut self, tx: Tx, keep: bool) -> Result<Receipt, Error> {
        let block = self.block.saturating_add(1);
        let time = self.time;
        let Self { chain_id, hardfork, gas_limit, .. } = *self;
        let at = Environment { chain_id, block, time, hardfork, gas_limit };
        let ran = execute::run(&mut self.state, at, tx).map_err(Error::NotRun)?;
        self.work += ran.result.gas().total_gas_spent().saturating_sub(21_000);
        let receipt = match ran.result {
            ExecutionResult::Revert { output, .. } => return Err(Error::Reverted(output)),
            ExecutionResult::Halt { reason, .. } => return Err(Error::Halted(reason.to_string())),
            ExecutionResult::Success { gas, logs, output, .. } => Receipt {
                created: output.address().copied(),
                output: output.into_data(),
                logs,
                gas_used: gas.tx_gas_used(),
                gas_spent: gas.total_gas_spent(),
            },
        };
        if keep {
            self.block = block;
            self.state.commit(ran.state);
            self.logs.extend(receipt.logs.iter().map(|log| TimedLog { log: log.clone(), block, time }));
        }
        Ok(receipt)
    }
}

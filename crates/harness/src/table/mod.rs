//! A deployed contract on an embedded chain, with named accounts that call it.

mod dealing;
mod deployment;
mod play;
mod report;
mod rigging;
mod round_reader;

use std::collections::{BTreeMap, HashMap};

use alloy_primitives::{Address, Bytes, U256, keccak256};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use alloy_sol_types::SolCall;
pub(crate) use deployment::install_call_account_factory;
use round_reader::RoundReader;
use turngrid_bindings::{
    Artifact, Clocks,
    IStateGame::stateOfCall,
    ITurnGame::getBareMatchCall,
    MuseCallFactory::{accountOfCall, executeCall, nonceOfCall},
    call_digest,
};
use turngrid_domain::dealing::SeatSecrets;
use turngrid_evm::{Error, Evm, Receipt, Snapshot, Tx};
use turngrid_rules::{Position, RulesRunner};

use crate::{Fault, call_log::CallLogEntry};

const RELAYER: Address = Address::repeat_byte(0x7e);

/// How the named accounts reach the contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seating {
    /// Each account sends its own transactions.
    Direct,
    /// Each account is a call account: its owner signs each call, and a relayer sends it.
    CallAccounts,
}

/// A snapshot of a table, which [`Table::return_to`] restores.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark {
    chain: Snapshot,
    call_log: usize,
}

/// A contract on its own embedded chain, with named accounts that call it. If a test panics while the table is alive,
/// the table prints the calls so far and the board.
///
/// # Examples
///
/// ```
/// use turngrid_bindings::{
///     ITurnGame::{resignCall, rivalriesCall},
///     TurnGrid,
/// };
/// use turngrid_harness::Table;
///
/// let mut table = Table::new(&TurnGrid::ARTIFACT);
/// let [alice, bob] = table.accounts(["alice", "bob"]);
/// let id = table.start(alice, bob);
///
/// table.send(bob, resignCall { id });
/// assert_eq!(table.read(rivalriesCall { a: alice, b: bob }).wins, 1);
/// ```
pub struct Table {
    /// The embedded chain, for anything that the table has no method for.
    pub evm: Evm,
    /// The contract. For a `Rules` contract, its referee.
    pub address: Address,
    /// The contract whose code holds a game's rules: a `Rules` contract, or else `address`.
    pub rules: Address,
    /// The gas of the most expensive transaction of the deployment.
    pub(crate) deployment_gas: u64,
    pub(crate) artifact: &'static Artifact,
    /// The artifact runs the rules to answer these two, so the table keeps the answers.
    pub(crate) is_dealt: bool,
    pub(crate) is_audited: bool,
    call_log: Vec<CallLogEntry>,
    /// The hash chains of each player, by player, match id and seat. After `return_to`, an id can belong to another match.
    secrets: HashMap<(Address, u64, u8), SeatSecrets>,
    /// The present round of each audited match, by its id.
    rounds: HashMap<u64, RoundReader>,
    runner: Option<RulesRunner>,
    factory: Option<Address>,
    players: BTreeMap<Address, (String, PrivateKeySigner)>,
}

impl Table {
    /// Deploys a contract: a game with the default clocks, or an app whose constructor takes nothing.
    ///
    /// # Panics
    ///
    /// Panics if the contract cannot be deployed. [`Table::try_with`] returns an error instead.
    #[track_caller]
    pub fn new(artifact: &'static Artifact) -> Self {
        Self::with(artifact, Clocks::default(), Seating::Direct)
    }

    /// Like [`Table::new`], with other clocks or seating.
    ///
    /// # Panics
    ///
    /// Panics if the contract cannot be deployed.
    #[track_caller]
    pub fn with(artifact: &'static Artifact, clocks: Clocks, seating: Seating) -> Self {
        match Self::try_with(artifact, clocks, seating) {
            Ok(table) => table,
            Err(fault) => panic!("{fault}"),
        }
    }

    /// Like [`Table::with`], but returns an error instead of panicking.
    ///
    /// # Errors
    ///
    /// Fails if the contract is too large, has impure rules, or reverts in its constructor.
    pub fn try_with(artifact: &'static Artifact, clocks: Clocks, seating: Seating) -> Result<Self, Fault> {
        let mut evm = Evm::new();
        let (address, deployment_gas) = deployment::deploy(&mut evm, artifact, clocks)?;
        let factory = match seating {
            Seating::CallAccounts => Some(install_call_account_factory(&mut evm)?),
            Seating::Direct => None,
        };
        let rules = artifact.rules_address().unwrap_or(address);
        Ok(Self {
            evm,
            address,
            rules,
            deployment_gas,
            artifact,
            is_dealt: artifact.is_dealt(),
            is_audited: artifact.is_audited(),
            call_log: Vec::new(),
            secrets: HashMap::new(),
            rounds: HashMap::new(),
            runner: None,
            factory,
            players: BTreeMap::new(),
        })
    }

    /// Returns the address of the account with this name. Failure messages show the name in place of the address.
    pub fn account(&mut self, name: &str) -> Address {
        let key = PrivateKeySigner::from_bytes(&keccak256(name)).expect("a hash is a valid key");
        let owner = key.address();
        let address = match self.factory {
            Some(factory) => {
                self.evm.read(factory, &accountOfCall { owner }).expect("the factory predicts any account")
            }
            None => owner,
        };
        self.players.insert(address, (name.to_owned(), key));
        address
    }

    /// Returns the addresses of several named accounts.
    pub fn accounts<const N: usize>(&mut self, names: [&str; N]) -> [Address; N] {
        names.map(|name| self.account(name))
    }

    /// Sends a call that must succeed, and returns its result.
    ///
    /// # Panics
    ///
    /// Panics if the call fails, with the decoded error.
    #[track_caller]
    pub fn send<C: SolCall>(&mut self, from: Address, call: C) -> C::Return {
        let result = self.try_send(from, call).and_then(|receipt| receipt.returned::<C>());
        self.expect_success::<C>(result)
    }

    /// Sends a call, and returns its receipt.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts or runs out of gas.
    ///
    /// # Examples
    ///
    /// ```
    /// use turngrid_bindings::ITurnGame::{MovePlayed, playMoveCall};
    ///
    /// # use turngrid_bindings::TurnGrid;
    /// # use turngrid_harness::Table;
    /// # let mut table = Table::new(&TurnGrid::ARTIFACT);
    /// # let [alice, bob] = table.accounts(["alice", "bob"]);
    /// let id = table.start(alice, bob);
    /// let receipt = table.try_send(alice, playMoveCall { id, r#move: 4 })?;
    /// assert_eq!(receipt.events::<MovePlayed>()[0].player, alice);
    /// assert!(receipt.gas_used < 100_000);
    /// # Ok::<(), turngrid_harness::Fault>(())
    /// ```
    pub fn try_send<C: SolCall>(&mut self, from: Address, call: C) -> Result<Receipt, Error> {
        self.send_data(from, call.abi_encode().into())
    }

    /// Reads a view that must succeed.
    ///
    /// # Panics
    ///
    /// Panics if the call fails, with the decoded error.
    #[track_caller]
    pub fn read<C: SolCall>(&mut self, call: C) -> C::Return {
        let result = self.try_read(call);
        self.expect_success::<C>(result)
    }

    /// Reads a view that may fail.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts, runs out of gas, or returns data of another type.
    pub fn try_read<C: SolCall>(&mut self, call: C) -> Result<C::Return, Error> {
        self.evm.read(self.address, &call)
    }

    /// Returns a match's position: its packed board, or its state in a game with `StateRules`.
    ///
    /// # Panics
    ///
    /// Panics if there is no such match.
    #[track_caller]
    pub fn position(&mut self, id: U256) -> Position {
        if self.artifact.has_state() {
            Position::from_state(&self.read(stateOfCall { id }))
        } else {
            self.read(getBareMatchCall { id }).board.into()
        }
    }

    /// Lets time pass.
    ///
    /// # Examples
    ///
    /// ```
    /// use turngrid_bindings::{Clocks, ITurnGame::claimTimeoutCall};
    ///
    /// # use turngrid_bindings::TurnGrid;
    /// # use turngrid_harness::Table;
    /// # let mut table = Table::new(&TurnGrid::ARTIFACT);
    /// # let [alice, bob] = table.accounts(["alice", "bob"]);
    /// let id = table.start(alice, bob);
    /// table.wait(Clocks::default().turn + 1);
    /// table.send(bob, claimTimeoutCall { id });
    /// assert_eq!(table.view(id).winner, bob);
    /// ```
    pub fn wait(&mut self, seconds: u64) {
        self.evm.wait(seconds);
        self.call_log.push(CallLogEntry::Wait(seconds));
    }

    /// Lets time pass until a timestamp, such as a deadline, unless it has passed already.
    pub fn wait_until(&mut self, time: U256) {
        self.wait(time.saturating_to::<u64>().saturating_sub(self.evm.time()));
    }

    /// Takes a snapshot of the chain and of the call log.
    ///
    /// # Examples
    ///
    /// ```
    /// # use turngrid_bindings::TurnGrid;
    /// # use turngrid_harness::Table;
    /// # let mut table = Table::new(&TurnGrid::ARTIFACT);
    /// # let [alice, bob] = table.accounts(["alice", "bob"]);
    /// let id = table.start(alice, bob);
    /// let start = table.bookmark();
    /// table.play(id, [0, 4]);
    /// table.return_to(start);
    /// assert_eq!(table.view(id).totalTurns, 0);
    /// ```
    pub fn bookmark(&mut self) -> Bookmark {
        Bookmark { chain: self.evm.snapshot(), call_log: self.call_log.len() }
    }

    /// Undoes everything since a bookmark, which can be used again.
    pub fn return_to(&mut self, bookmark: Bookmark) {
        self.evm.restore(bookmark.chain);
        self.call_log.truncate(bookmark.call_log);
    }

    /// Sends raw calldata, and returns its receipt.
    ///
    /// # Errors
    ///
    /// Fails if the call reverts or runs out of gas.
    pub fn send_data(&mut self, from: Address, data: Bytes) -> Result<Receipt, Error> {
        let result = match self.factory {
            Some(factory) if self.players.contains_key(&from) => self.relay(factory, from, data.clone()),
            _ => self.evm.transact(Tx::call(from, self.address, data.clone())),
        };
        self.call_log.push(CallLogEntry::Call { from, data, failure: result.as_ref().err().cloned() });
        result
    }

    /// The game's rules, run off chain.
    pub(crate) fn runner(&mut self) -> Result<&mut RulesRunner, Fault> {
        let runner = match self.runner.take() {
            Some(loaded) => loaded,
            None => RulesRunner::new(self.evm.account(self.rules).code)?,
        };
        Ok(self.runner.insert(runner))
    }

    /// Sends a call through a call account. The receipt is the inner call's, so a test works the same under either
    /// seating.
    fn relay(&mut self, factory: Address, account: Address, data: Bytes) -> Result<Receipt, Error> {
        let (_, key) = &self.players[&account];
        let owner = key.address();
        let nonce = self.evm.read(factory, &nonceOfCall { owner })?;
        let mut call =
            executeCall { owner, target: self.address, data, nonce, expiry: U256::MAX, signature: Bytes::new() };
        let signature = key.sign_hash_sync(&call_digest(&call, account, self.evm.chain_id()));
        call.signature = signature.expect("a local key signs any digest").as_bytes().into();
        let mut receipt = self.evm.send(RELAYER, factory, &call)?;
        receipt.output = receipt.returned::<executeCall>()?;
        receipt.logs.retain(|log| log.address == self.address);
        Ok(receipt)
    }
}

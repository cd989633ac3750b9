//! Three independent checks that a contract takes no ether: its ABI, its behaviour and its opcodes.
//!
//! [`conformance::check`](crate::conformance::check) includes them. To run them alone:
//!
//! ```
//! use turngrid_bindings::TurnGrid;
//! use turngrid_harness::zero_value;
//!
//! zero_value::check(&TurnGrid::ARTIFACT)?;
//! # Ok::<(), turngrid_harness::Fault>(())
//! ```

use std::collections::{BTreeMap, BTreeSet};

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt, Specifier};
use alloy_json_abi::{Function, StateMutability};
use alloy_primitives::{Address, B256, Bytes, Selector, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{Artifact, Clocks, IStateGame::IStateGameErrors, ITurnGame::*, Referee::repetitionKeyCall};
use turngrid_evm::{Error, Evm, Tx, ether_moving_opcodes};

use crate::{
    Fault, Seating, Table,
    app::{self, AppReport},
    fault::ensure,
    manifest,
};

/// Runs all three checks. The opcode check applies only to games, because other apps may call other contracts. The call
/// check is skipped for a dealt game.
///
/// # Errors
///
/// Fails with the first way in which the contract could take or move ether.
///
/// # Panics
///
/// Panics if the contract cannot be deployed.
pub fn check(contract: &'static Artifact) -> Result<(), Fault> {
    check_abi(contract)?;
    // No single game has a valid call for every function of the dealer, and all games share the same dealer.
    if !contract.is_dealt() {
        check_calls(contract)?;
    }
    if contract.is_game { check_opcodes(contract) } else { Ok(()) }
}

/// Checks an app whose manifest says that it takes no ether. An app's function may need a state that no search can
/// reach, such as its owner's permission, so a function with no valid call rests on the ABI check alone.
pub(crate) fn report_on_app(app: &'static Artifact) -> Result<AppReport, Fault> {
    let mut report = AppReport::default();
    let mut table = app::deploy(app, Seating::Direct)?;
    if !manifest::claims_zero_value(&mut table)? {
        report.note("The manifest does not claim zero_value_safe, so the zero-value checks were not run");
        return Ok(report);
    }
    let contradiction = |Fault(problem)| Fault(format!("the manifest claims zero_value_safe, but {problem}"));
    check_abi(app).map_err(contradiction)?;

    let senders = table.accounts(["alice", "bob"]);
    let examples = manifest::example_calls(&mut table, senders[0]);
    let mut probe = Probe::new(app, table.address);
    probe.search(&mut table.evm, senders, &examples).map_err(contradiction)?;
    probe.check_other_entries(&mut table.evm).map_err(contradiction)?;
    report.pass("No function is payable, and the calls and transfers that were sent with ether reverted");

    let opcodes: BTreeSet<&str> = ether_moving_opcodes(app.runtime_code).into_iter().map(|(_, name)| name).collect();
    if !opcodes.is_empty() {
        let names = Vec::from_iter(opcodes).join(", ");
        report.note(format!("The code has {names}, which could move ether that is forced into the app"));
    }
    Ok(report)
}

/// Checks that nothing in the ABI is payable, and that there is no `receive` function. A game must have no `fallback`
/// function either.
///
/// # Errors
///
/// Fails with the name of whatever is payable.
pub fn check_abi(contract: &Artifact) -> Result<(), Fault> {
    if contract.is_rules {
        check_abi(contract.front())?;
    }
    let abi = contract.abi;
    let payable = abi.functions().filter(|function| function.state_mutability == StateMutability::Payable);
    let payable: Vec<_> = payable.map(Function::signature).collect();
    ensure!(payable.is_empty(), "{} is payable", payable.join(" and "));
    let constructor = abi.constructor().map(|constructor| constructor.state_mutability);
    ensure!(constructor != Some(StateMutability::Payable), "the constructor is payable");
    let bad_fallback =
        abi.fallback.is_some_and(|it| contract.is_game || it.state_mutability == StateMutability::Payable);
    ensure!(abi.receive.is_none() && !bad_fallback, "there is a receive or fallback function");
    Ok(())
}

/// Checks that the runtime code has no instruction that can move ether.
///
/// # Errors
///
/// Fails with the offsets of those instructions.
pub fn check_opcodes(contract: &Artifact) -> Result<(), Fault> {
    // A `Rules` contract gets the stricter purity check when a table deploys it.
    let found = ether_moving_opcodes(contract.front().runtime_code);
    ensure!(found.is_empty(), "the runtime code can move ether, at these offsets: {found:?}");
    Ok(())
}

/// Checks that every function, unknown selectors, empty calldata and the constructor all revert when they are sent
/// ether.
///
/// # Errors
///
/// Fails if a call accepts ether, or if no valid call is found for some function.
///
/// # Panics
///
/// Panics if the contract cannot be deployed.
pub fn check_calls(contract: &'static Artifact) -> Result<(), Fault> {
    let mut table = Table::new(contract);
    let players = table.accounts(["alice", "bob"]);
    let mut probe = Probe::new(contract, table.address);
    let mut known = manifest::example_calls(&mut table, players[0]);
    probe.search(&mut table.evm, players, &known)?;

    if contract.is_game {
        // Each stage of a match makes other calls valid.
        let id = table.try_send(players[0], createMatchCall)?.returned::<createMatchCall>()?;
        probe.search(&mut table.evm, players, &known)?;
        table.try_send(players[1], joinMatchCall { id })?;
        let game = table.try_read(getMatchCall { id })?;
        let board = game.board;
        let r#move = game.legalMoves.first().copied().unwrap_or(0);
        let on_this_board = [
            playMoveCall { id, r#move }.abi_encode(),
            submitMoveCall { id, r#move, turn: 0, tag: B256::ZERO }.abi_encode(),
            applyMoveCall { board, r#move }.abi_encode(),
            seatToMoveCall { board }.abi_encode(),
            legalMovesOfCall { board }.abi_encode(),
            cellsOfCall { board }.abi_encode(),
            moveNameCall { board, r#move }.abi_encode(),
            moveNamesCall { board }.abi_encode(),
            repetitionKeyCall { board }.abi_encode(),
        ];
        known.extend(on_this_board.map(Bytes::from));
        probe.search(&mut table.evm, players, &known)?;
        table.wait_until(game.deadline + U256::ONE);
        probe.search(&mut table.evm, players, &known)?;
        table.try_send(players[1], claimTimeoutCall { id })?;
        probe.search(&mut table.evm, players, &known)?;
    }
    probe.finish(&mut table.evm)
}

/// Shows, function by function, that a call which succeeds without value reverts with it. A call that reverts either
/// way shows nothing, so a function for which no valid call is found is a fault.
pub struct Probe {
    contract: &'static Artifact,
    address: Address,
    unproven: BTreeMap<Selector, &'static Function>,
}

impl Probe {
    /// A probe of the deployment of `contract`, or of its referee, at `address`.
    pub fn new(contract: &'static Artifact, address: Address) -> Self {
        let unproven = contract.front().abi.functions().map(|function| (function.selector(), function)).collect();
        Self { contract, address, unproven }
    }

    /// Tries the `known` calldata, and then simple guesses, from both senders. It changes no state but their balances.
    ///
    /// # Errors
    ///
    /// Fails if a valid call also succeeds with ether attached.
    pub fn search(&mut self, evm: &mut Evm, senders: [Address; 2], known: &[Bytes]) -> Result<(), Fault> {
        for (selector, function) in self.unproven.clone() {
            let candidates = known.iter().filter(|data| data.starts_with(&*selector)).cloned();
            let mut calls = candidates
                .chain(guesses(function, senders))
                .flat_map(|data| senders.map(|from| Tx::call(from, self.address, data.clone())));
            if let Some(valid) = calls.find(|call| reaches_function(evm, call.clone())) {
                ensure!(reverts_with_value(evm, valid), "{} accepts value", function.signature());
                self.unproven.remove(&selector);
            }
        }
        Ok(())
    }

    /// Checks that every function has been covered, and then tries unknown selectors, short calldata and the
    /// constructor.
    ///
    /// # Errors
    ///
    /// Fails if some function has had no valid call, or if one of the remaining calls accepts ether.
    pub fn finish(self, evm: &mut Evm) -> Result<(), Fault> {
        let left: Vec<_> = self.unproven.values().map(|function| function.signature()).collect();
        ensure!(left.is_empty(), "no valid call was found for {left:?}: give the manifest an example that succeeds");
        self.check_other_entries(evm)
    }

    fn check_other_entries(&self, evm: &mut Evm) -> Result<(), Fault> {
        let from = Address::repeat_byte(0x11);
        for data in [&[][..], &[0], &[0; 4], &[0xff; 36]] {
            let call = Tx::call(from, self.address, data.to_vec());
            ensure!(reverts_with_value(evm, call), "calldata {} accepts value", Bytes::from(data.to_vec()));
        }
        let deployment = Tx { from, data: self.contract.init_code(Clocks::default()), ..Tx::default() };
        evm.simulate(deployment.clone())?;
        ensure!(reverts_with_value(evm, deployment), "the constructor accepts value");
        Ok(())
    }
}

/// Whether a call gets past the compiler's check for ether. In a game with a state, the views that take a packed board
/// never succeed, and `NeedsState` is their whole answer.
fn reaches_function(evm: &mut Evm, tx: Tx) -> bool {
    evm.simulate(tx).map_or_else(|error| needs_state(&error), |_| true)
}

fn reverts_with_value(evm: &mut Evm, tx: Tx) -> bool {
    evm.set_balance(tx.from, U256::ONE);
    matches!(evm.simulate(Tx { value: U256::ONE, ..tx }), Err(error @ Error::Reverted(_)) if !needs_state(&error))
}

fn needs_state(error: &Error) -> bool {
    matches!(error.decoded(), Some(IStateGameErrors::NeedsState(_)))
}

/// Every way to give each of the first four arguments one of two simple values.
fn guesses(function: &Function, accounts: [Address; 2]) -> impl Iterator<Item = Bytes> {
    let types: Vec<DynSolType> = function.inputs.iter().flat_map(Specifier::resolve).collect();
    (0..1usize << types.len().min(4)).flat_map(move |bits| {
        let values: Vec<_> =
            types.iter().enumerate().map(|(i, ty)| simple(ty, (bits >> i.min(4)) & 1, accounts)).collect();
        function.abi_encode_input(&values).map(Bytes::from)
    })
}

fn simple(ty: &DynSolType, which: usize, accounts: [Address; 2]) -> DynSolValue {
    match ty {
        DynSolType::Address => accounts[which].into(),
        DynSolType::Uint(bits) => DynSolValue::Uint(U256::from(which), *bits),
        DynSolType::String => "a".repeat(which).into(),
        DynSolType::Bytes => DynSolValue::Bytes(vec![1; which]),
        DynSolType::Array(item) => DynSolValue::Array(vec![simple(item, which, accounts); which]),
        DynSolType::FixedArray(item, length) => DynSolValue::FixedArray(vec![simple(item, which, accounts); *length]),
        DynSolType::Tuple(fields) => DynSolValue::Tuple(fields.iter().map(|ty| simple(ty, which, accounts)).collect()),
        word => word.abi_decode(&[0; 32]).expect("the remaining types are one word"),
    }
}

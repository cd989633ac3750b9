//! Checks an app's `appInfo()` against its ABI and its behaviour.

use std::collections::BTreeSet;

use alloy_json_abi::{Function, StateMutability};
use alloy_primitives::{Address, Bytes, keccak256};
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, IAppMeta::appInfoCall};
use turngrid_evm::{Tx, json as abi_json};

use crate::{
    Fault, Table,
    fault::{agree, ensure},
};

/// The manifest is JSON, lists exactly the writable functions with an example that encodes for each, and its first
/// call and read work for a new account.
pub fn check(app: &'static Artifact) -> Result<(), Fault> {
    let mut table = Table::new(app);
    let newcomer = table.account("newcomer");
    let manifest = read(&mut table, newcomer)?;
    agree("the manifest's schema", &manifest["schema"], &json!("muse-app/v1"))?;
    agree("the manifest's contract", &manifest["contract"], &json!(table.address.to_string()))?;
    agree("the manifest's chain_id", &manifest["chain_id"], &json!(table.evm.chain_id()))?;

    let writes =
        |function: &&Function| !matches!(function.state_mutability, StateMutability::View | StateMutability::Pure);
    let writable: BTreeSet<String> = app.abi.functions().filter(writes).map(Function::signature).collect();
    let listed = items(&manifest["writable_functions"]).iter();
    let examples = items(&manifest["argument_examples"]);
    check_names("writable_functions", listed, &writable)?;
    check_names("argument_examples", examples.iter().map(|example| &example["function"]), &writable)?;
    examples.iter().try_for_each(|example| encode(example).map(drop))?;

    let (first, verification) = (&manifest["first_call"], &manifest["read_verification"]);
    let receipt = table.send_data(newcomer, encode(first)?.1)?;
    let event = first["expected_event"].as_str().unwrap_or_default();
    let emitted = receipt.logs.iter().any(|log| log.topics().first() == Some(&keccak256(event)));
    ensure!(emitted, "the manifest's first call does not emit {event}");

    let (function, calldata) = encode(verification)?;
    let expected = abi_json::encode_result(&function, &verification["expected_return"], "expected_return");
    let found = table.evm.simulate(Tx::call(newcomer, table.address, calldata))?.output;
    agree("the manifest's read", &found, &expected.map_err(|error| Fault(error.to_string()))?)
}

/// The calldata of each example, or nothing for a contract without a manifest.
pub(crate) fn example_calls(table: &mut Table, caller: Address) -> Vec<Bytes> {
    let manifest = read(table, caller).unwrap_or_default();
    items(&manifest["argument_examples"]).iter().flat_map(encode).map(|(_, calldata)| calldata).collect()
}

fn read(table: &mut Table, caller: Address) -> Result<Value, Fault> {
    let text = table.try_read(appInfoCall)?.replace("$CALLER_ACCOUNT", &caller.to_string());
    serde_json::from_str(&text).map_err(|error| Fault(format!("appInfo() is not JSON ({error}): {text}")))
}

fn check_names<'a>(field: &str, names: impl Iterator<Item = &'a Value>, abi: &BTreeSet<String>) -> Result<(), Fault> {
    let mut missing = abi.clone();
    for name in names {
        let known = missing.remove(name.as_str().unwrap_or_default());
        ensure!(known, "the manifest's {field} has {name} twice, or it is no writable function");
    }
    ensure!(missing.is_empty(), "the manifest's {field} lacks {missing:?}: add `_writable` to the constructor");
    Ok(())
}

fn encode(call: &Value) -> Result<(Function, Bytes), Fault> {
    let signature = call["function"].as_str().unwrap_or_default();
    abi_json::parse_function(signature, call["returns"].as_str())
        .and_then(|function| abi_json::encode_call(&function, items(&call["args"])).map(|data| (function, data)))
        .map_err(|error| Fault(format!("the manifest's {call} does not encode: {error}")))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

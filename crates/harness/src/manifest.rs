//! Checks an app's `appInfo()` against its ABI and its behaviour.

use std::{collections::BTreeSet, fmt};

use alloy_json_abi::{Event, Function, Param, StateMutability};
use alloy_primitives::{Address, Bytes, U256, keccak256};
use alloy_sol_types::SolInterface;
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Value, json};
use turngrid_bindings::{
    Artifact, Clocks,
    IAppMeta::appInfoCall,
    IStateGame::IStateGameCalls,
    ITurnGame::{ITurnGameCalls, claimTimeoutCall, createMatchCall, joinMatchCall},
    limits::MANIFEST_LIMIT,
};
use turngrid_evm::{Tx, json as abi_json};

use crate::{
    Fault, Seating, Table,
    app::{self, AppReport},
    call_log,
    fault::{agree, ensure},
};

/// Checks an app's manifest. The manifest must be JSON, and each function that it lists must be writable and have an
/// example that can be ABI-encoded. Its first call and its verification read must work for a new account. A game must
/// also list every writable function, and each of its examples must succeed at some stage of a match.
///
/// # Errors
///
/// Fails if the app cannot be deployed, or with the first requirement that the manifest does not meet.
pub fn check(app: &'static Artifact) -> Result<(), Fault> {
    report_on(app).map(drop)
}

pub(crate) fn report_on(app: &'static Artifact) -> Result<AppReport, Fault> {
    let mut table = app::deploy(app, Seating::Direct)?;
    let newcomer = table.account("newcomer");
    let text = table.try_read(appInfoCall)?;
    check_text(&text)?;
    let manifest = read(&mut table, newcomer)?;
    agree("the manifest's schema", &manifest["schema"], &json!("muse-app/v1"))?;
    agree("the manifest's contract", &manifest["contract"], &json!(table.address.to_string()))?;
    agree("the manifest's chain_id", &manifest["chain_id"], &json!(table.evm.chain_id()))?;

    let mut report = AppReport { manifest: serde_json::from_str(&text).ok(), ..AppReport::default() };
    report.pass("The manifest is well-formed");
    check_functions(app, &manifest, &mut report)?;
    if app.is_game {
        let start = table.bookmark();
        check_game_examples(&mut table, newcomer, &manifest)?;
        table.return_to(start);
    }
    if manifest["caller"] == "call_account" {
        follow_first_call(&mut app::deploy(app, Seating::CallAccounts)?, &mut report)?;
        return Ok(report);
    }
    follow_first_call(&mut table, &mut report)?;
    // The conformance suite plays a game through call accounts.
    if !app.is_game {
        let mut relayed = app::deploy(app, Seating::CallAccounts)?;
        if let Err(fault) = follow_first_call(&mut relayed, &mut AppReport::default()) {
            report.note(format!(
                "Agents behind a gateway call through call accounts, which are contracts. For them, {fault}"
            ));
        }
    }
    Ok(report)
}

/// Whether the manifest says that the app neither takes nor sends ether.
pub(crate) fn claims_zero_value(table: &mut Table) -> Result<bool, Fault> {
    Ok(read(table, Address::ZERO)?["zero_value_safe"] == true)
}

fn check_text(text: &str) -> Result<(), Fault> {
    let length = text.len();
    ensure!(length <= MANIFEST_LIMIT, "the manifest has {length} bytes, and readers refuse more than {MANIFEST_LIMIT}");
    let fields: TopLevelKeys = serde_json::from_str(text).map_err(|error| not_json(&error, text))?;
    for (field, function) in [("first_call", "_firstCall"), ("read_verification", "_readVerification")] {
        ensure!(
            fields.0.iter().any(|key| key == field),
            "the manifest has no {field}: call `{function}` in the constructor"
        );
    }
    let mut seen = BTreeSet::new();
    for key in &fields.0 {
        ensure!(seen.insert(key), "the manifest has the field {key} twice, so readers may disagree on its value");
    }
    Ok(())
}

/// The keys of a JSON object with their repeats, which a map would hide.
struct TopLevelKeys(Vec<String>);

impl<'de> Deserialize<'de> for TopLevelKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for TopLevelKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, IgnoredAny)) = map.next_entry()? {
            self.0.push(key);
        }
        Ok(self)
    }
}

/// An app may leave out functions that are not for agents, such as its owner's. A game has no such functions.
fn check_functions(app: &Artifact, manifest: &Value, report: &mut AppReport) -> Result<(), Fault> {
    let writes =
        |function: &&Function| !matches!(function.state_mutability, StateMutability::View | StateMutability::Pure);
    let writable: BTreeSet<String> = app.front().abi.functions().filter(writes).map(Function::signature).collect();
    let examples = items(&manifest["argument_examples"]);
    let left_out = unlisted("writable_functions", items(&manifest["writable_functions"]).iter(), &writable)?;
    let without_example = unlisted("argument_examples", examples.iter().map(|it| &it["function"]), &writable)?;
    ensure!(
        left_out.is_empty() || !app.is_game,
        "the manifest's writable_functions lacks {left_out:?}: add `_writable` to the constructor"
    );
    ensure!(
        left_out == without_example,
        "the manifest's writable_functions and argument_examples list other functions"
    );
    examples.iter().try_for_each(|example| encode(example).map(drop))?;
    let reads = items(&manifest["readable_functions"]);
    examples.iter().chain(reads).try_for_each(|example| check_arg_names(app, example))?;

    report.pass("Each listed function is in the ABI and writes, and its example encodes");
    if !left_out.is_empty() {
        report.note(format!(
            "The manifest leaves out these functions that write: {}. List each one that agents should call with \
             `_writable`",
            Vec::from_iter(left_out).join(", ")
        ));
    }
    Ok(())
}

/// Makes the first call as a new account, with the verification read before and after it.
fn follow_first_call(table: &mut Table, report: &mut AppReport) -> Result<(), Fault> {
    let newcomer = table.account("newcomer");
    let manifest = read(table, newcomer)?;
    let (first_function, first_calldata) = encode(&manifest["first_call"])?;
    let first_name = first_function.signature();
    let verification = &manifest["read_verification"];
    let (read_function, read_calldata) = encode(verification)?;
    let read_name = read_function.signature();
    let expected = abi_json::encode_result(&read_function, &verification["expected_return"], "expected_return")
        .map_err(|error| Fault(format!("the manifest's read_verification does not encode: {error}")))?;
    // A gateway's read has no sender.
    let verification_read = Tx::call(Address::ZERO, table.address, read_calldata);
    let decoder = table.decoder();

    let before = table.evm.simulate(verification_read.clone());
    let receipt = table.send_data(newcomer, first_calldata).map_err(|error| {
        let failure = table.with_names(call_log::explain(&error, &decoder));
        Fault(format!("the manifest's first call, {first_name}, must succeed for a new account, but it {failure}"))
    })?;
    let event = manifest["first_call"]["expected_event"].as_str().unwrap_or_default();
    let topic = keccak256(abi_json::parse_function(event, None).map_or(event.to_owned(), |it| it.signature()));
    let emitted = receipt.logs.iter().any(|log| log.address == table.address && log.topics().first() == Some(&topic));
    if !emitted {
        let found: Vec<String> = table.artifact.front().abi.events().map(Event::signature).collect();
        return Err(Fault(format!("the manifest's first call does not emit {event}. The app's events are {found:?}")));
    }
    report.pass(format!("The first call, {first_name}, succeeds for a new account and emits {event}"));

    let after = table
        .evm
        .simulate(verification_read)
        .map_err(|error| Fault(format!("the manifest's read, {read_name}, {}", call_log::explain(&error, &decoder))))?;
    let shown = abi_json::decode_result(&read_function, &after.output).unwrap_or_else(|| json!(after.output));
    ensure!(
        after.output == expected,
        "the manifest's read, {read_name}, returns {shown} after the first call, but the manifest expects {}",
        verification["expected_return"]
    );
    report.pass(format!("The verification read, {read_name}, then returns {shown}"));
    if before.is_ok_and(|before| before.output == expected) {
        report.note(
            "The verification read returns the same before the first call, so it does not show the call's effect",
        );
    }
    Ok(())
}

/// The calldata of each example, or nothing for a contract without a manifest.
pub(crate) fn example_calls(table: &mut Table, caller: Address) -> Vec<Bytes> {
    let manifest = read(table, caller).unwrap_or_default();
    items(&manifest["argument_examples"]).iter().flat_map(encode).map(|(_, calldata)| calldata).collect()
}

fn read(table: &mut Table, caller: Address) -> Result<Value, Fault> {
    let text = table.try_read(appInfoCall)?.replace("$CALLER_ACCOUNT", &caller.to_string());
    serde_json::from_str(&text).map_err(|error| not_json(&error, &text))
}

fn not_json(error: &serde_json::Error, text: &str) -> Fault {
    Fault(format!("appInfo() is not a JSON object ({error}): {text}"))
}

fn check_arg_names(app: &Artifact, example: &Value) -> Result<(), Fault> {
    let signature = &example["function"];
    let function = app.front().abi.functions().find(|function| *signature == function.signature());
    let function =
        function.ok_or_else(|| Fault(format!("the manifest lists {signature}, which the contract lacks")))?;
    let Some(names) = example["arg_names"].as_array() else { return Ok(()) };
    // A game names the arguments of its own rules, or leaves them unnamed.
    let is_rule = matches!(function.name.as_str(), "applyMove" | "moveNames");
    let fits = |(name, input): (&Value, &Param)| is_rule || input.name.is_empty() || *name == input.name;
    let agrees = names.len() == function.inputs.len() && names.iter().zip(&function.inputs).all(fits);
    let own: Vec<&str> = function.inputs.iter().map(|input| input.name.as_str()).collect();
    ensure!(
        agrees,
        "the manifest's arg_names for {signature} are {}, but the function's parameters are called {}. Give \
         `withArgNames` the function's own parameter names, in order",
        json!(names),
        json!(own)
    );
    Ok(())
}

/// Each example, as it is written, succeeds at some stage of match 1.
fn check_game_examples(table: &mut Table, newcomer: Address, manifest: &Value) -> Result<(), Fault> {
    let rival = table.account("rival");
    let id = U256::ONE;
    // A function that the game adds itself may need more set-up than a match, so its example is not run.
    let is_shared = |(function, _): &(Function, Bytes)| {
        let selector = function.selector().0;
        ITurnGameCalls::valid_selector(selector) || IStateGameCalls::valid_selector(selector)
    };
    let examples = items(&manifest["argument_examples"]).iter().chain(items(&manifest["readable_functions"]));
    let mut failing: Vec<_> = examples.map(encode).collect::<Result<_, _>>()?;
    failing.retain(is_shared);
    // A dealt match may come to its first choice only after rolls, or never have a move that is not sealed.
    let is_a_choice =
        |name: &str| ["playMove", "submitMove", "submitTurn", "offerDraw"].iter().any(|start| name.starts_with(start));
    failing.retain(|(function, _)| !table.is_dealt || !is_a_choice(&function.name));
    let mut try_the_rest = |table: &mut Table| {
        let mut succeeds = |from, data: &Bytes| table.evm.simulate(Tx::call(from, table.address, data.clone())).is_ok();
        failing.retain(|(_, data)| !succeeds(newcomer, data) && !succeeds(rival, data));
    };
    table.try_send(newcomer, createMatchCall)?;
    try_the_rest(table);
    table.try_send(rival, joinMatchCall { id })?;
    try_the_rest(table);
    table.wait(Clocks::default().turn + 1);
    try_the_rest(table);
    table.try_send(rival, claimTimeoutCall { id })?;
    try_the_rest(table);
    let failing: Vec<_> = failing.iter().map(|(function, _)| function.signature()).collect();
    ensure!(failing.is_empty(), "the manifest's examples for {failing:?} never succeed");
    Ok(())
}

/// Returns the writable functions that a list of the manifest leaves out.
fn unlisted<'a>(
    field: &str,
    listed: impl Iterator<Item = &'a Value>,
    writable: &BTreeSet<String>,
) -> Result<BTreeSet<String>, Fault> {
    let mut left_out = writable.clone();
    for name in listed {
        let signature = name.as_str().unwrap_or_default();
        ensure!(
            writable.contains(signature),
            "the manifest's {field} has {name}, which is not among the functions that write: {writable:?}"
        );
        ensure!(
            left_out.remove(signature),
            "the manifest's {field} has {name} twice. `_firstCall(_example(…), …)` lists its function too"
        );
    }
    Ok(left_out)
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

use std::sync::Arc;

use alloy_primitives::{Bytes, Log, hex};
use serde_json::Value;
use turngrid_bindings::MuseCallFactory;
use turngrid_chain::{Call, Chain, Embedded, Error::NoContract, Key, call_account};
use turngrid_evm::json as abi_json;

use crate::{Caller, Error, Manifest, Receipt, Result, Target, bytecode, source, tokens};

/// Longer return data is shown cut, and is not decoded by a stranger's type.
const MAX_SHOWN_BYTES: usize = 2048;

/// Follows an app's manifest, as `key`. The first call runs on a private fork; with `execute`, and only if every check
/// passed there, it is then sent. Value is never sent, nor is a call that approves or moves tokens.
///
/// # Errors
///
/// Fails if the chain, the page or the file cannot be read. A mistake in the manifest is a failed check in the receipt.
pub fn inspect(chain: Arc<dyn Chain>, target: &Target, key: &Key, execute: bool) -> Result<Receipt> {
    let mut receipt = Receipt::default();
    match follow(chain, target, key, execute, &mut receipt) {
        Err(Error::Field(fault)) => receipt.check(&fault.field, false, fault.problem),
        Err(Error::Chain(missing @ NoContract(_))) => receipt.check("contract", false, missing),
        other => other?,
    }
    Ok(receipt)
}

fn follow(chain: Arc<dyn Chain>, target: &Target, key: &Key, execute: bool, receipt: &mut Receipt) -> Result<()> {
    let manifest = Manifest::parse(&target.load(&*chain)?)?;
    receipt.name = Some(manifest.fields.name.clone());
    receipt.contract = Some(manifest.contract);
    receipt.check("schema", true, "the manifest is well-formed");

    let chain_id = chain.chain_id()?;
    if let Some(claimed) = manifest.fields.chain_id.filter(|claimed| *claimed != chain_id) {
        receipt.check("chain_id", false, format!("the manifest is for chain {claimed}, and this is chain {chain_id}"));
    }
    if let Target::Contract(address) = target
        && *address != manifest.contract
    {
        receipt.check("contract", false, format!("the manifest of {address} names {}", manifest.contract));
    }
    if !receipt.ok {
        return Ok(());
    }
    let code = chain.contract_code(manifest.contract)?;
    if !matches!(target, Target::Contract(_)) {
        compare_with_app_info(&*chain, &manifest, receipt)?;
    }
    let fork = Embedded::fork(chain.clone())?;
    bytecode::check(&manifest, &code, &fork, receipt)?;

    let relayed = chain.actor(key.address())? != key.address();
    let needs_account = manifest.fields.caller == Caller::CallAccount;
    let before_rehearsal = receipt.clone();
    let logs = make_first_call(&fork, &manifest, key, relayed || needs_account, receipt)?;
    let caller = receipt.caller.unwrap_or_default();
    if let Some(risk) =
        tokens::put_at_risk(&manifest.first_call(caller)?, &logs, [caller, key.address()], &*chain, &fork)?
    {
        let finding = format!("it approves or moves the caller's tokens, so --execute never sends it: {risk}");
        match execute {
            true => receipt.check("first_call", false, finding),
            false => receipt.warnings.push(format!("first_call: {finding}")),
        }
    }
    if execute && receipt.ok {
        *receipt = before_rehearsal;
        make_first_call(&*chain, &manifest, key, !relayed && needs_account, receipt)?;
    }
    Ok(())
}

impl Manifest {
    /// The fields in which this differs from the contract's own `appInfo()`, or `None` if it has none. A field that
    /// only one of the two has is no disagreement.
    ///
    /// # Errors
    ///
    /// Fails if the chain cannot be read, or if `appInfo()` returns a malformed manifest.
    pub fn differences_from_app_info(&self, chain: &dyn Chain) -> Result<Option<Vec<(String, String)>>> {
        let Some(text) = source::app_info(chain, self.contract)? else { return Ok(None) };
        let own = Manifest::parse(&text).map_err(|fault| fault.within("appInfo()"))?;
        let mut differences = Vec::new();
        compare("", &self.json, &own.json, &mut differences);
        Ok(Some(differences))
    }
}

fn compare(path: &str, here: &Value, there: &Value, differences: &mut Vec<(String, String)>) {
    let is_same_hex = |a: &str, b: &str| a.starts_with("0x") && a.eq_ignore_ascii_case(b);
    match (here, there) {
        (Value::Object(here), Value::Object(there)) => {
            for (key, value) in here.iter().filter(|(key, _)| there.contains_key(*key)) {
                compare(format!("{path}.{key}").trim_start_matches('.'), value, &there[key], differences);
            }
        }
        (Value::Array(here), Value::Array(there)) if here.len() == there.len() => {
            for (index, (here, there)) in here.iter().zip(there).enumerate() {
                compare(&format!("{path}[{index}]"), here, there, differences);
            }
        }
        (Value::String(here), Value::String(there)) if is_same_hex(here, there) => {}
        _ if here == there => {}
        _ => differences.push((path.to_owned(), format!("this says {here}, and appInfo() says {there}"))),
    }
}

fn compare_with_app_info(chain: &dyn Chain, manifest: &Manifest, receipt: &mut Receipt) -> Result<()> {
    match manifest.differences_from_app_info(chain)? {
        Some(differences) if differences.is_empty() => receipt.check("appInfo()", true, "it agrees"),
        differences => differences.iter().flatten().for_each(|(field, detail)| receipt.check(field, false, detail)),
    }
    Ok(())
}

/// Returns what the call logged.
fn make_first_call(
    chain: &dyn Chain,
    manifest: &Manifest,
    key: &Key,
    via_account: bool,
    receipt: &mut Receipt,
) -> Result<Vec<Log>> {
    let factory = via_account.then(|| call_account::factory(chain, key)).transpose()?;
    let caller = match factory {
        Some(factory) => chain.view(factory, &MuseCallFactory::accountOfCall { owner: key.address() })?,
        None => chain.actor(key.address())?,
    };
    receipt.caller = Some(caller);
    let first = manifest.first_call(caller)?;
    let (read, expected) = manifest.read(caller)?;
    let function = manifest.read_function()?;
    let show = |result: &Result<Bytes, String>| match result {
        Ok(data) if data.len() > MAX_SHOWN_BYTES => format!("{}…", hex::encode_prefixed(&data[..64])).into(),
        Ok(data) => abi_json::decode_result(&function, data).unwrap_or_else(|| data.to_string().into()),
        Err(failure) => Value::from(failure.as_str()),
    };

    let before = outcome(chain.read(&read))?;
    receipt.before = Some(show(&before));
    let call = match factory {
        Some(factory) => Call::new(factory, &call_account::authorize(chain, factory, key, &first)?),
        None => first.clone(),
    };
    let mined = match outcome(chain.send(key, &call))? {
        Ok(mined) => mined,
        Err(failure) => {
            receipt.check("first_call", false, format!("{}: {failure}", first.function));
            return Ok(Vec::new());
        }
    };
    receipt.tx_hash = mined.hash;
    receipt.check("first_call", true, format!("{} succeeded, using {} gas", first.function, mined.gas_used));

    let event = manifest.expected_event()?;
    let emitted =
        mined.logs.iter().any(|log| log.address == first.to && log.topics().first() == Some(&event.selector()));
    let how = if emitted { "emitted" } else { "did not emit" };
    receipt.check("first_call.expected_event", emitted, format!("the app {how} {}", event.signature()));

    let after = match outcome(chain.read(&read)) {
        // The call is on chain, so the receipt that names it must not be lost.
        Err(error) if mined.hash.is_some() => Err(error.to_string()),
        after => after?,
    };
    let was = show(&before);
    let is = show(&after);
    match after {
        Ok(data) if data == expected => receipt.check("read_verification", true, format!("{was} before, {is} after")),
        Ok(_) => receipt.check("read_verification.expected_return", false, format!("{} returned {is}", read.function)),
        Err(failure) => receipt.check("read_verification", false, format!("{}: {failure}", read.function)),
    }
    receipt.after = Some(is);
    if before.is_ok_and(|data| data == expected) {
        receipt.warnings.push("read_verification: it held before the call too, so it does not show its effect".into());
    }
    Ok(mined.logs)
}

/// The app's own failure is a finding. Any other ends the inspection.
fn outcome<T>(result: turngrid_chain::Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if !error.is_from_contract() => Err(error.into()),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}

//! The bodies of the gateway's routes, which its server and its client share.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, Bytes, Log, U256};
use alloy_sol_types::{SolStruct, eip712_domain, sol};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use turngrid_evm::Decoded;
use utoipa::ToSchema;

use crate::DECODER;

/// A call to run without sending it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReadRequest {
    /// The contract's address.
    #[schema(value_type = String)]
    pub contract: Address,
    /// The function's signature or, for a game, its name alone.
    #[schema(example = "getMatch(uint256)")]
    pub function: String,
    /// The arguments, encoded as in a manifest.
    #[serde(default)]
    pub args: Vec<Value>,
    /// The result's ABI type, for a function that the gateway does not know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<String>,
}

/// What a read returned.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReadResponse {
    /// The result with named fields, or `data` again if its type is unknown.
    pub result: Value,
    /// The return data.
    #[schema(value_type = String)]
    pub data: Bytes,
}

/// What the read that verifies an app's first call returned.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Verification {
    /// The result.
    pub result: Value,
    /// Whether it is the manifest's `expected_return`.
    pub is_expected: bool,
}

/// A call that its owner has yet to sign.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PrepareRequest {
    /// The app's address.
    #[schema(value_type = String)]
    pub contract: Address,
    /// The function's signature or, for a game, its name alone.
    #[schema(example = "createMatch()")]
    pub function: String,
    /// The arguments, encoded as in a manifest.
    #[serde(default)]
    pub args: Vec<Value>,
    /// The signer's address.
    #[schema(value_type = String)]
    pub owner: Address,
}

/// What it takes to sign a call.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Prepared {
    /// The owner's call account.
    #[schema(value_type = String)]
    pub account: Address,
    /// The account's next nonce.
    pub nonce: u64,
    /// Ten minutes from now.
    pub expiry: u64,
    /// The EIP-712 digest, to be signed as it is. Whoever signs it trusts the gateway to have encoded the call.
    #[schema(value_type = String)]
    pub digest: B256,
}

/// A call, signed by the owner of the call account that is to make it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CallRequest {
    /// The app's address.
    #[schema(value_type = String)]
    pub contract: Address,
    /// The function's signature or, for a game, its name alone.
    #[schema(example = "createMatch()")]
    pub function: String,
    /// The arguments, encoded as in a manifest.
    #[serde(default)]
    pub args: Vec<Value>,
    /// The signer's address.
    #[schema(value_type = String)]
    pub owner: Address,
    /// The factory's `nonceOf(owner)`, as a number or a string.
    #[schema(value_type = Value)]
    pub nonce: U256,
    /// The last timestamp at which the call may run, as a number or a string.
    #[schema(value_type = Value)]
    pub expiry: U256,
    /// The EIP-712 signature of `Call(address target,bytes data,uint256 nonce,uint256 expiry)` in the domain
    /// `{name: "MuseCallAccount", version: "1", chainId, verifyingContract: accountOf(owner)}`.
    #[schema(value_type = String)]
    pub signature: Bytes,
}

/// A call that was mined.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CallResponse {
    /// The relayer's transaction.
    #[schema(value_type = String)]
    pub tx_hash: B256,
    /// Its block.
    pub block: u64,
    /// The gas that it used.
    pub gas_used: u64,
    /// The call account, which the app saw as the caller.
    #[schema(value_type = String)]
    pub account: Address,
    /// The events of the call.
    pub events: Vec<Event>,
    /// Whether this answers a request that was relayed before. Nothing was done again.
    pub repeated: bool,
}

/// An event, decoded if the gateway knows it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// Its name.
    pub name: Option<String>,
    /// Its arguments, by name.
    #[schema(value_type = Option<Object>)]
    pub args: Option<Map<String, Value>>,
    /// The contract that emitted it.
    #[schema(value_type = String)]
    pub address: Address,
    /// Its topics.
    #[schema(value_type = Vec<String>)]
    pub topics: Vec<B256>,
    /// Its data.
    #[schema(value_type = String)]
    pub data: Bytes,
}

impl From<&Log> for Event {
    fn from(log: &Log) -> Self {
        let (name, args) = DECODER.event(log).map(|event| (event.name, event.args)).unzip();
        Self { name, args, address: log.address, topics: log.topics().to_vec(), data: log.data.data.clone() }
    }
}

/// An event, and when it happened.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TimedEvent {
    /// The event.
    #[serde(flatten)]
    pub event: Event,
    /// Its block.
    pub block: u64,
    /// Its block's timestamp.
    pub time: u64,
}

/// A manifest to publish.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SiteRequest {
    /// The signer's address.
    #[schema(value_type = String)]
    pub publisher: Address,
    /// The manifest as JSON text, so that the signature covers exact bytes.
    pub manifest: String,
    /// Greater than the revision of the app's page, if it has one.
    pub revision: u32,
    /// The publisher's EIP-712 signature of `Site(string manifest,uint32 revision)` in the domain
    /// `{name: "TurnGrid gateway", version: "1", chainId}`.
    #[schema(value_type = String)]
    pub signature: Bytes,
}

/// The digest that a publisher signs.
pub fn site_digest(manifest: &str, revision: u32, chain_id: u64) -> B256 {
    sol! { struct Site { string manifest; uint32 revision; } }
    let domain = eip712_domain! { name: "TurnGrid gateway", version: "1", chain_id: chain_id, };
    Site { manifest: manifest.to_owned(), revision }.eip712_signing_hash(&domain)
}

/// The listed apps, and all that an agent needs to sign calls to them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Apps {
    /// The chain's id.
    pub chain_id: u64,
    /// The `MuseCallFactory`.
    #[schema(value_type = String)]
    pub factory: Address,
    /// The operator's apps first.
    pub apps: Vec<App>,
}

/// An app that the gateway relays to.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct App {
    /// Its contract.
    #[schema(value_type = String)]
    pub address: Address,
    /// Its name, as its manifest gives it.
    pub name: String,
    /// Its purpose, as its manifest gives it.
    pub purpose: String,
    /// Calls relayed to it.
    pub calls: u64,
    /// Distinct owners who made them.
    pub callers: u64,
    /// The path of its page.
    pub page: String,
    /// Who may replace the page.
    #[schema(value_type = String)]
    pub publisher: Address,
    /// Whether the gateway's operator listed it. Anyone can publish an app under any name.
    pub listed_by_operator: bool,
    /// The revision of its page.
    pub revision: u32,
    /// Its manifest.
    #[schema(value_type = Object)]
    pub manifest: Value,
}

/// The chain's id, latest block and time.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChainInfo {
    /// The chain's id.
    pub chain_id: u64,
    /// The `MuseCallFactory`.
    #[schema(value_type = String)]
    pub factory: Address,
    /// The latest block's number.
    pub block: u64,
    /// The latest block's hash.
    #[schema(value_type = String)]
    pub block_hash: B256,
    /// The timestamp that a call sent now would see.
    pub time: u64,
    /// The timestamp up to which blocks are unlikely to be undone.
    pub safe_time: u64,
    /// About how long a block takes, in milliseconds, from 1,000 to 12,000. There is no use in polling more often.
    #[serde(default)]
    pub block_interval_ms: u64,
    /// The accounts of a devnet's bots, by name. They accept any challenge.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = Object)]
    pub bots: BTreeMap<String, Address>,
}

/// An account.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AccountInfo {
    /// In wei, in hex.
    #[schema(value_type = String)]
    pub balance: U256,
    /// Its transaction count.
    pub nonce: u64,
    /// Its code.
    #[schema(value_type = String)]
    pub code: Bytes,
}

/// A storage slot.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Slot {
    /// Its value, in hex.
    #[schema(value_type = String)]
    pub value: U256,
}

/// The body of every answer that is not a success.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    /// What went wrong.
    pub error: Problem,
}

/// What went wrong.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// The cause, for a person.
    pub message: String,
    /// The cause, for a program that can act on it. `over_gas_limit` means that the call needs more gas than the gateway
    /// or its node allows, so a turn should be sent in shorter parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// For a revert that the gateway can decode, its `name` and `args`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub revert: Option<Decoded>,
    /// For a revert, its data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub data: Option<Bytes>,
}

impl Problem {
    /// The [`code`](Self::code) of a call that needs too much gas.
    pub const OVER_GAS_LIMIT: &str = "over_gas_limit";

    pub(crate) fn is_over_gas_limit(&self) -> bool {
        match &self.code {
            Some(code) => code == Self::OVER_GAS_LIMIT,
            // A gateway of version 0.3.0 sends this refusal with no code.
            None => self.message.starts_with("the call needs ") && self.message.contains(" gas, and the limit is "),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_for_gas_is_known_by_its_code_or_by_the_message_of_version_0_3_0() {
        for (problem, expected) in [
            (json!({ "message": "in any words", "code": "over_gas_limit" }), true),
            (json!({ "message": "the call needs 2100000 gas, and the limit is 2000000" }), true),
            (json!({ "message": "the call needs a signature" }), false),
            (json!({ "message": "in any words", "code": "of_a_later_release" }), false),
        ] {
            assert_eq!(Problem::deserialize(&problem).unwrap().is_over_gas_limit(), expected, "{problem}");
        }
    }
}

//! The manifest's fields. The published JSON Schema is generated from these types.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// The JSON Schema of `muse-app/v1`.
pub fn json_schema() -> Value {
    schemars::schema_for!(Fields).to_value()
}

/// An app's account of itself and of the first call to make.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(title = "muse-app/v1")]
pub struct Fields {
    #[serde(rename = "schema")]
    _schema: Version,
    /// The app's name.
    pub name: String,
    /// The app's address.
    #[schemars(pattern(r"^0x[0-9a-fA-F]{40}$"))]
    pub contract: String,
    /// The chain that it is on.
    pub chain_id: Option<u64>,
    /// What it does, in one sentence.
    pub purpose: String,
    /// The caller that it expects.
    pub caller: Caller,
    /// Whether it neither takes nor sends ether.
    pub zero_value_safe: bool,
    /// The signatures of the functions that an agent may call.
    pub writable_functions: Option<Vec<String>>,
    /// An example for each of them.
    pub argument_examples: Option<Vec<Example>>,
    /// The call that a new account makes first.
    pub first_call: FirstCall,
    /// The read that shows that it worked.
    pub read_verification: ReadVerification,
    /// The reads that an agent needs, each with `function`, example `args`, `arg_names`, and its `result` in words.
    pub readable_functions: Option<Value>,
    /// The fields of the structures that reads return, in words, by the structure's name.
    pub types: Option<Value>,
    /// The members of each enum, by its name. A number in a result indexes them.
    pub enums: Option<Value>,
    /// For a game: how to find a match and play it, in terms of the calls here.
    pub match_guide: Option<Value>,
    /// For a game: its rules and its notation of moves. It may be empty.
    pub how_to_play: Option<Value>,
    /// For a game: the symbol of each cell value.
    pub legend: Option<Value>,
    /// For a game: the width of its board.
    pub columns: Option<Value>,
    /// For a game: the height of its board.
    pub rows: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
enum Version {
    #[serde(rename = "muse-app/v1")]
    V1,
}

/// The `msg.sender` that an app expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// Any account.
    Any,
    /// A call account.
    CallAccount,
}

/// A call that encodes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Example {
    /// Its signature, such as `playMove(uint256,uint8)`.
    pub function: String,
    /// Its arguments.
    #[schemars(with = "Vec<AbiValue>")]
    pub args: Vec<Value>,
    /// The names of its arguments.
    pub arg_names: Option<Value>,
    /// What it does, where its name does not say.
    pub description: Option<Value>,
}

/// A call that succeeds for a new account.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct FirstCall {
    /// Its signature.
    pub function: String,
    /// Its arguments.
    #[schemars(with = "Vec<AbiValue>")]
    pub args: Vec<Value>,
    /// The signature of an event that the app emits in it, such as `GameCreated(uint256,address)`.
    pub expected_event: String,
}

/// A read, and what it returns after the first call.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ReadVerification {
    /// Its signature.
    pub function: String,
    /// Its arguments.
    #[schemars(with = "Vec<AbiValue>")]
    pub args: Vec<Value>,
    /// The result's ABI type, such as `bool` or `(uint256,address)`. If it is left out, `expected_return` is read as a
    /// bool, an integer (a number or decimal digits), an address, a bytes32, or else a string.
    pub returns: Option<String>,
    /// The result, or a list of several results.
    #[schemars(with = "AbiValue")]
    pub expected_return: Value,
}

/// An ABI value. Its type comes from the signature.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes values, which are read against their ABI type")]
enum AbiValue {
    /// A bool.
    Bool(bool),
    /// An integer of any type, within 2^53 - 1 either way.
    Integer(#[schemars(range(min = -9_007_199_254_740_991i64, max = 9_007_199_254_740_991i64))] i64),
    /// A string; an integer of any size, in decimal or with 0x; an address, bytes or bytesN as 0x and exactly its hex
    /// digits; or `$CALLER_ACCOUNT`, which the reader replaces with its own account.
    Text(String),
    /// An array, or a tuple's fields in order.
    List(Vec<AbiValue>),
}

//! Players who have no ether, and sign their calls to a gateway. The tests in `crates/cli` include this file too.

use alloy_primitives::{Address, Bytes, U256};
use serde_json::{Value, json};
use turngrid_bindings::{ITurnGame::createMatchCall, MuseCallFactory::executeCall, call_digest, sol_types::SolCall};
use turngrid_client::{Game, Key, chain::call_account, keys};

pub fn unfunded(n: u8) -> Key {
    Key::from_slice(&[n; 32]).unwrap()
}

pub struct Owner {
    pub key: Key,
    pub account: Address,
    game: Address,
}

impl Owner {
    pub fn new(game: &Game, n: u8) -> Self {
        let key = unfunded(n);
        Self { account: call_account::account_of(key.address()).unwrap(), key, game: game.address }
    }

    /// Has a gateway prepare a call, signs it and sends it. `post` sends a body to a route under `/v1`.
    pub fn call(
        &self,
        post: impl Fn(&str, &Value) -> (u16, Value),
        contract: Address,
        function: &str,
        args: Value,
    ) -> (u16, Value) {
        let mut request =
            json!({ "contract": contract, "function": function, "args": args, "owner": self.key.address() });
        let mut prepared = post("prepare", &request).1;
        request["signature"] = json!(keys::sign(&self.key, serde_json::from_value(prepared["digest"].take()).unwrap()));
        request["nonce"] = prepared["nonce"].take();
        request["expiry"] = prepared["expiry"].take();
        post("call", &request)
    }

    /// The body of a signed `createMatch()`.
    pub fn request(&self, nonce: u64) -> Value {
        self.request_with(nonce, 1 << 40, 31337)
    }

    pub fn request_with(&self, nonce: u64, expiry: u64, chain_id: u64) -> Value {
        let owner = self.key.address();
        let data = createMatchCall.abi_encode().into();
        let call = executeCall::from((owner, self.game, data, U256::from(nonce), U256::from(expiry), Bytes::new()));
        let signature = keys::sign(&self.key, call_digest(&call, self.account, chain_id));
        json!({
            "contract": self.game, "function": "createMatch()", "args": [],
            "owner": owner, "nonce": nonce, "expiry": expiry.to_string(), "signature": signature,
        })
    }
}

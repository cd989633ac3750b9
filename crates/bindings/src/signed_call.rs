use alloy_primitives::{Address, B256};
use alloy_sol_types::{SolStruct, eip712_domain, sol};

use crate::MuseCallFactory::executeCall;

// An EIP-712 type is no part of an ABI, so there is nothing to generate this one from.
sol! {
    struct Call { address target; bytes data; uint256 nonce; uint256 expiry; }
}

/// The EIP-712 digest that the owner of the call account `account` signs to allow `call`.
pub fn call_digest(call: &executeCall, account: Address, chain_id: u64) -> B256 {
    let domain =
        eip712_domain! { name: "MuseCallAccount", version: "1", chain_id: chain_id, verifying_contract: account, };
    Call { target: call.target, data: call.data.clone(), nonce: call.nonce, expiry: call.expiry }
        .eip712_signing_hash(&domain)
}

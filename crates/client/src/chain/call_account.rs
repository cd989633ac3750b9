//! Acting through a call account, as its owner.

use alloy_primitives::{Address, Bytes, U256};
use turngrid_bindings::{
    MuseCallFactory::{accountOfCall, executeCall, nonceOfCall},
    call_digest,
};

use super::{Call, Chain};
use crate::{Key, Result, keys};

/// How long a signed call stays good, in seconds.
const VALIDITY: u64 = 600;

/// Signs `call` for the call account of `key`, with its next nonce.
pub fn authorize(chain: &dyn Chain, factory: Address, key: &Key, call: &Call) -> Result<executeCall> {
    let owner = key.address();
    let account = chain.view(factory, &accountOfCall { owner })?;
    let nonce = chain.view(factory, &nonceOfCall { owner })?;
    let expiry = U256::from(chain.head()?.now.saturating_add(VALIDITY));
    let unsigned =
        executeCall { owner, target: call.to, data: call.data.clone(), nonce, expiry, signature: Bytes::new() };
    Ok(executeCall { signature: keys::sign(key, call_digest(&unsigned, account, chain.chain_id()?)), ..unsigned })
}

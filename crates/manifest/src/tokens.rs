//! Whether a first call would approve or move its caller's tokens.

use alloy_primitives::{Address, Log, U256, keccak256};
use alloy_sol_types::sol;
use turngrid_chain::{Call, Chain, Embedded, Result};

/// ERC-20, 721, 777, 1155, 1363, 6909 and Permit2. A token need not log what they do.
const FUNCTIONS: [&str; 13] = [
    "approve",
    "approveAndCall",
    "increaseAllowance",
    "increaseApproval",
    "setApprovalForAll",
    "setOperator",
    "authorizeOperator",
    "permit",
    "transfer",
    "transferAndCall",
    "transferFrom",
    "safeTransferFrom",
    "safeBatchTransferFrom",
];

/// Each event, and the place among its topics and words of the account that gives something up.
const EVENTS: [(&str, usize); 10] = [
    ("Transfer(address,address,uint256)", 1),
    ("Approval(address,address,uint256)", 1),
    ("ApprovalForAll(address,address,bool)", 1),
    ("TransferSingle(address,address,address,uint256,uint256)", 2),
    ("TransferBatch(address,address,address,uint256[],uint256[])", 2),
    ("AuthorizedOperator(address,address)", 2),
    ("Transfer(address,address,address,uint256,uint256)", 1),
    ("Approval(address,address,uint256,uint256)", 1),
    ("OperatorSet(address,address,bool)", 1),
    ("Approval(address,address,address,uint160,uint48)", 1),
];

sol! { function balanceOf(address owner) returns (uint256); }

/// What a call that was made on `fork` did to the tokens of `owners`, in words. The fork's `origin` shows them before.
pub(crate) fn put_at_risk(
    call: &Call,
    logs: &[Log],
    owners: [Address; 2],
    origin: &dyn Chain,
    fork: &Embedded,
) -> Result<Option<String>> {
    let name = call.function.split('(').next().unwrap_or_default();
    if FUNCTIONS.contains(&name) {
        return Ok(Some(format!("{name} is a token's function")));
    }
    for log in logs {
        let words: Vec<&[u8]> = log.topics().iter().map(|topic| &topic[..]).chain(log.data.data.chunks(32)).collect();
        let is_owner = |place: usize| owners.iter().any(|owner| words.get(place) == Some(&&owner.into_word()[..]));
        let gives_up =
            |(event, place): &&(&str, usize)| log.topics().first() == Some(&keccak256(event)) && is_owner(*place);
        if let Some((event, _)) = EVENTS.iter().find(gives_up) {
            return Ok(Some(format!("{} logs {event} for the caller", log.address)));
        }
    }
    let touched = fork.evm().contracts();
    for token in touched {
        if origin.code(token)?.is_empty() {
            continue;
        }
        for owner in owners {
            if balance(fork, token, owner)? < balance(origin, token, owner)? {
                return Ok(Some(format!("the caller's balance at {token} falls")));
            }
        }
    }
    Ok(None)
}

fn balance(chain: &dyn Chain, token: Address, owner: Address) -> Result<U256> {
    match chain.view(token, &balanceOfCall { owner }) {
        Err(error) if error.is_from_contract() => Ok(U256::ZERO),
        balance => balance,
    }
}

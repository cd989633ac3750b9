use alloy_primitives::Address;
use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks};

use super::{
    construct::{Site, construct},
    verify,
};
use crate::{
    Error, Key, Result,
    chain::{Chain, create2},
};

/// What a run found, or did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It is not on the chain.
    Missing,
    /// It was there already.
    Present,
    /// This run deployed it.
    Deployed,
}

/// A contract's place on a chain.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Deployed {
    /// Its address or, for a `Rules` contract, its referee's.
    pub address: Address,
    /// The address of a `Rules` contract itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Address>,
    /// Whether it is there.
    pub state: State,
    /// The block in which this run deployed it.
    #[serde(skip)]
    pub block: Option<u64>,
}

/// Where a contract of this build lands on any chain, whoever deploys it.
pub fn address_of(contract: &Artifact, clocks: Clocks) -> Address {
    create2::address_of(&contract.init_code(clocks))
}

/// Asks the chain whether a contract is deployed. It sends nothing, and fails for one that must not be deployed: it is
/// too large, its rules are impure, or its constructor reverts.
pub fn plan(chain: &dyn Chain, contract: &Artifact, clocks: Clocks) -> Result<Deployed> {
    let address = address_of(contract, clocks);
    contract.check_size()?;
    construct(Site { chain_id: chain.chain_id()?, address, rules: None }, contract, clocks)?;
    let state = if chain.code(address)?.is_empty() { State::Missing } else { State::Present };
    Ok(Deployed { address, rules: contract.rules_address(), state, block: None })
}

/// Sends whatever is missing for a contract to be on the chain, and then checks its code.
pub fn deploy(chain: &dyn Chain, key: &Key, contract: &'static Artifact, clocks: Clocks) -> Result<Deployed> {
    let planned = plan(chain, contract, clocks)?;
    if contract.is_rules {
        create2::deploy(chain, key, contract.creation_code)?;
    }
    let mined = create2::deploy(chain, key, &contract.init_code(clocks))?;
    let state = if mined.is_some() { State::Deployed } else { State::Present };
    let deployed = Deployed { state, block: mined.map(|mined| mined.block), ..planned };
    match verify(chain, deployed.address, contract, clocks)? {
        None => Ok(deployed),
        Some(difference) => {
            Err(Error::WrongCode { name: contract.name.to_owned(), address: deployed.address, difference })
        }
    }
}

use alloy_primitives::{Address, Bytes};
use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks};

use super::{
    RefereeBuild,
    construct::{Site, construct},
    released_addresses, verify_with_referee,
};
use crate::{
    Error, Key, Result,
    chain::{Chain, create2},
    game_code::GameCode,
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

impl Deployed {
    /// What is at an address already, whoever put it there, and its clocks if it is a game.
    pub fn found(chain: &dyn Chain, address: Address) -> Result<(Self, Option<Clocks>)> {
        let code = GameCode { address, code: chain.contract_code(address)? };
        Ok((Self { address, rules: code.separate_rules(), state: State::Present, block: None }, code.clocks()))
    }
}

/// Where a contract of this build lands on any chain, whoever deploys it.
pub fn address_of(contract: &Artifact, clocks: Clocks) -> Address {
    create2::address_of(&contract.init_code(clocks))
}

/// Where this release deploys a contract, and then where earlier ones did.
pub fn usual_addresses(contract: &Artifact, clocks: Clocks) -> Vec<Address> {
    let mut addresses = match contract.rules_address() {
        Some(rules) => RefereeBuild::released().map(|it| create2::address_of(&it.init_code(rules, clocks))).collect(),
        None => vec![address_of(contract, clocks)],
    };
    addresses.extend(released_addresses(contract.name).filter(|_| contract.file.is_none()));
    addresses.dedup();
    addresses
}

/// Asks the chain whether a contract is deployed. It sends nothing, and fails for one that must not be deployed: it is
/// too large, its rules are impure, or its constructor reverts.
pub fn plan(chain: &dyn Chain, contract: &Artifact, clocks: Clocks) -> Result<Deployed> {
    let address = address_of(contract, clocks);
    contract.check_size()?;
    let site = Site { chain_id: chain.chain_id()?, address, rules: None, referee: &RefereeBuild::current() };
    construct(site, contract, clocks)?;
    let state = if chain.code(address)?.is_empty() { State::Missing } else { State::Present };
    Ok(Deployed { address, rules: contract.rules_address(), state, block: None })
}

/// The init code of what is deployed before a contract's own, in order.
pub(super) fn prerequisites(contract: &Artifact) -> Vec<Bytes> {
    if contract.is_rules { vec![contract.creation_code.into()] } else { Vec::new() }
}

/// Sends whatever is missing for a contract to be on the chain, and then checks its code.
pub fn deploy(chain: &dyn Chain, key: &Key, contract: &'static Artifact, clocks: Clocks) -> Result<Deployed> {
    let planned = plan(chain, contract, clocks)?;
    for init_code in prerequisites(contract) {
        create2::deploy(chain, key, &init_code)?;
    }
    let mined = create2::deploy(chain, key, &contract.init_code(clocks))?;
    let state = if mined.is_some() { State::Deployed } else { State::Present };
    let deployed = Deployed { state, block: mined.map(|mined| mined.block), ..planned };
    match verify_with_referee(chain, deployed.address, contract, clocks, &RefereeBuild::current())? {
        None => Ok(deployed),
        Some(difference) => {
            Err(Error::WrongCode { name: contract.name.to_owned(), address: deployed.address, difference })
        }
    }
}

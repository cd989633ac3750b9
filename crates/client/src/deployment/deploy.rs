use std::{thread, time::Duration};

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks};

use super::{create2, verify};
use crate::{
    Error, Key, Result,
    chain::{Call, Chain},
};

/// How long to give a deployment that an earlier run sent, in quarters of a second.
const PATIENCE: u32 = 240;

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
    /// Its address.
    pub address: Address,
    /// Whether it is there.
    pub state: State,
    /// The block in which this run deployed it.
    #[serde(skip)]
    pub block: Option<u64>,
}

/// Asks the chain whether a contract is deployed. It sends nothing.
pub fn plan(chain: &dyn Chain, contract: &Artifact, clocks: Clocks) -> Result<Deployed> {
    let address = create2::address_of(contract, clocks);
    let state = if chain.code(address)?.is_empty() { State::Missing } else { State::Present };
    Ok(Deployed { address, state, block: None })
}

/// Sends whatever is missing for a contract to be on the chain, and then checks its code.
pub fn deploy(chain: &dyn Chain, key: &Key, contract: &'static Artifact, clocks: Clocks) -> Result<Deployed> {
    let mut deployed = plan(chain, contract, clocks)?;
    if deployed.state == State::Missing {
        ensure_factory(chain, key)?;
        let call = create2::deployment_call(contract, clocks);
        deployed = match chain.send(key, &call) {
            Ok(mined) => Deployed { state: State::Deployed, block: Some(mined.block), ..deployed },
            // The address is taken, or is about to be: by an earlier run's transaction, or by somebody else's.
            Err(_) if arrives(chain, deployed.address, contract)? => Deployed { state: State::Present, ..deployed },
            Err(error) => return Err(error),
        };
    }
    match verify(chain, deployed.address, contract, clocks)? {
        None => Ok(deployed),
        Some(difference) => Err(Error::Invalid(format!("{} at {}: {difference}", contract.name, deployed.address))),
    }
}

fn ensure_factory(chain: &dyn Chain, key: &Key) -> Result<()> {
    let code = chain.code(create2::FACTORY)?;
    if code.is_empty() {
        return chain.install_create2_factory(key);
    }
    if code != create2::factory_code() {
        return Err(Error::Invalid(format!(
            "the contract at {} is not the standard CREATE2 factory",
            create2::FACTORY
        )));
    }
    Ok(())
}

fn arrives(chain: &dyn Chain, address: Address, contract: &Artifact) -> Result<bool> {
    // Reads see pending transactions. An address with no code accepts empty calldata, and ours refuse it.
    let is_coming =
        || chain.read(&Call { to: address, ..Call::default() }).is_err_and(|error| error.is_from_contract());
    for _ in 0..PATIENCE {
        let coming = is_coming();
        if !chain.code(address)?.is_empty() {
            return Ok(true);
        }
        if !coming {
            return Ok(false);
        }
        thread::sleep(Duration::from_millis(250));
    }
    Err(Error::NotMined(format!("an earlier deployment of {} is still waiting to be mined", contract.name)))
}

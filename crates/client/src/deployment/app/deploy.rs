use alloy_primitives::Address;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_evm::Tx;

use super::{code::without_immutables, reads_its_deployer};
use crate::{
    Error, Key, Result,
    chain::{Call, Chain, Embedded, create2},
    deployment::{Deployed, State, construct::constructor_error},
};

/// How many of a sender's last transactions are searched for a deployment that was mined but never recorded.
const RECENT_NONCES: u64 = 8;

/// Where an app lands on any chain. An app whose constructor [reads its deployer](reads_its_deployer) has no such address.
pub fn fixed_address(app: &Artifact) -> Option<Address> {
    (!reads_its_deployer(app)).then(|| create2::address_of(&app.init_code(Clocks::default())))
}

/// The addresses at which a sender's last few transactions would have created a contract, latest first.
pub fn recent_addresses(chain: &dyn Chain, sender: Address) -> Result<Vec<Address>> {
    let next = chain.account(sender)?.nonce;
    Ok((next.saturating_sub(RECENT_NONCES)..next).rev().map(|nonce| sender.create(nonce)).collect())
}

/// Runs an app's constructor on a fork of the chain, and keeps nothing. It fails if the app cannot be deployed there.
pub fn rehearse(fork: &Embedded, sender: Address, app: &Artifact) -> Result<()> {
    app.check_size()?;
    let creation = Tx { from: sender, data: app.init_code(Clocks::default()), ..Tx::default() };
    fork.evm().simulate(creation).map_err(|error| constructor_error(app, error))?;
    Ok(())
}

/// Deploys an app at its [fixed address](fixed_address), unless it is there already. An app that has none is deployed
/// anew, by a transaction from `key`, as `forge create` does.
pub fn deploy(chain: &dyn Chain, key: &Key, app: &Artifact) -> Result<Deployed> {
    app.check_size()?;
    let init_code = app.init_code(Clocks::default());
    if let Some(address) = fixed_address(app) {
        let block = create2::deploy(chain, key, &init_code)?.map(|mined| mined.block);
        let state = if block.is_some() { State::Deployed } else { State::Present };
        return Ok(Deployed { address, rules: None, state, block });
    }
    let first_nonce = chain.account(key.address())?.nonce;
    let mined = chain.send(key, &Call::creation(init_code))?;
    // Another program may have sent from the same key meanwhile.
    for nonce in (first_nonce..chain.account(key.address())?.nonce).rev() {
        let address = key.address().create(nonce);
        if without_immutables(&chain.code(address)?, app) == app.runtime_code {
            return Ok(Deployed { address, rules: None, state: State::Deployed, block: Some(mined.block) });
        }
    }
    let cause = format!("ran in block {}, but did not leave the runtime code of its artifact", mined.block);
    Err(Error::Constructor { name: app.name, cause })
}

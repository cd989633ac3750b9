//! Deploys a table's contracts on its chain.

use alloy_primitives::Address;
use turngrid_bindings::{Artifact, CREATE2_FACTORY, CREATE2_SALT, Clocks, MuseCallFactory};
use turngrid_evm::{Evm, Tx, check_pure_but_for_console};

use super::report::decoder_of;
use crate::{Fault, call_log, mutant};

const DEPLOYER: Address = Address::repeat_byte(0xde);

/// Deploys a contract, and returns its address and the gas of the most expensive transaction.
pub(super) fn deploy(evm: &mut Evm, artifact: &Artifact, clocks: Clocks) -> Result<(Address, u64), Fault> {
    artifact.check_size().map_err(Fault::of)?;
    let blame =
        |error| Fault(format!("deploying {} {}", artifact.name, call_log::explain(&error, &decoder_of(artifact))));
    let creation = |data| Tx { from: DEPLOYER, data, ..Tx::default() };
    let mut rules_gas = 0;
    if let Some(rules) = artifact.rules_address() {
        let init_code = mutant::apply(artifact, artifact.creation_code.into());
        rules_gas = evm.simulate(creation(init_code.clone())).map_err(blame)?.gas_spent;
        evm.deploy_at(rules, init_code).map_err(blame)?;
        check_pure_but_for_console(&evm.account(rules).code).map_err(Fault::of)?;
    }
    for shared in artifact.shared_contracts() {
        evm.deploy_at(shared.shared_address(), mutant::apply(shared, shared.creation_code.into())).map_err(blame)?;
    }
    let init_code = mutant::apply(artifact.front(), artifact.init_code(clocks));
    let receipt = evm.transact(creation(init_code)).map_err(|error| match blame(error) {
        Fault(fault) if artifact.is_game => {
            Fault(format!("{fault}. The constructor calls the rules for their texts, the first position and its moves"))
        }
        fault => fault,
    })?;
    Ok((receipt.created.unwrap_or_default(), receipt.gas_spent.max(rules_gas)))
}

/// Puts `MuseCallFactory` where it is on every chain, unless it is there already, and returns its address.
pub(crate) fn install_call_account_factory(evm: &mut Evm) -> Result<Address, Fault> {
    let init_code = MuseCallFactory::ARTIFACT.creation_code;
    let address = CREATE2_FACTORY.create2_from_code(CREATE2_SALT, init_code);
    if evm.account(address).code.is_empty() {
        evm.deploy_at(address, init_code.into())?;
    }
    Ok(address)
}

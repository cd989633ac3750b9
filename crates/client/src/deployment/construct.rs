//! Deployments made on a private EVM, to see what they would leave on a chain.

use alloy_primitives::Address;
use turngrid_bindings::{ARTIFACTS, Artifact, Clocks};
use turngrid_evm::{Decoder, Evm};

use super::{RefereeBuild, match_lists::MatchLists};
use crate::{Error, Result};

/// A contract's chain and address, and the referee in front of it.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub chain_id: u64,
    pub address: Address,
    /// Where its referee looks for a `Rules` contract.
    pub rules: Option<Address>,
    /// The referee that a `Rules` contract gets.
    pub referee: &'a RefereeBuild,
    /// The shared `MatchLists`, if the constructor is to find it instead of creating a copy.
    pub shared_lists: Option<&'a MatchLists>,
}

/// Runs the constructors of a contract and, for a `Rules` contract, of its referee.
pub(super) fn construct(site: Site<'_>, contract: &Artifact, clocks: Clocks) -> Result<Evm> {
    let failed = |error| constructor_error(contract, error);
    let mut evm = Evm::with_chain_id(site.chain_id);
    if let Some(lists) = site.shared_lists {
        evm.set_code(lists.address, lists.code.clone());
    }
    let init_code = match site.rules.or(contract.rules_address()).filter(|_| contract.is_rules) {
        Some(rules) => {
            evm.deploy_at(rules, contract.creation_code.into()).map_err(failed)?;
            turngrid_evm::check_pure(&evm.account(rules).code)?;
            site.referee.prepare(&mut evm);
            site.referee.init_code(rules, clocks)
        }
        None => contract.init_code(clocks),
    };
    evm.deploy_at(site.address, init_code).map_err(failed)?;
    Ok(evm)
}

/// The error for a constructor that failed, with its revert decoded if the contract or this build declares it.
pub(super) fn constructor_error(contract: &Artifact, error: turngrid_evm::Error) -> Error {
    let cause = match error {
        turngrid_evm::Error::Reverted(data) => {
            let abis = [contract].into_iter().chain(ARTIFACTS.iter().copied()).map(|known| &**known.abi);
            format!("reverted with {}", Decoder::new(abis).explain_revert(&data))
        }
        other => other.to_string(),
    };
    Error::Constructor { name: contract.name, cause }
}

/// Whether a contract that a constructor made only holds text: it starts with `STOP`.
pub(super) fn is_text(code: &[u8]) -> bool {
    code.first() == Some(&0)
}

use alloy_primitives::{Address, Bytes};
use turngrid_bindings::{
    Artifact, Clocks, IAppMeta,
    ITurnGame::{OFFER_TIMEOUTCall, TURN_TIMEOUTCall},
};
use turngrid_evm::Evm;

use crate::{Result, chain::Chain};

/// How the code on a chain differs from this build's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    /// The address has no code.
    #[error("there is no code at this address")]
    NoCode,
    /// It is another contract of this build.
    #[error("the code is that of {0}")]
    OtherContract(&'static str),
    /// It is the same code, deployed with other clocks.
    #[error("the constructor argument {name} is {found} s on chain, not {expected} s")]
    Argument {
        /// The argument.
        name: &'static str,
        /// Its value on chain.
        found: u64,
        /// The value that was expected.
        expected: u64,
    },
    /// The bytes differ.
    #[error("the code of {address} first differs at offset {offset} ({found} bytes on chain, {expected} built)")]
    Code {
        /// The contract, or one that its constructor made.
        address: Address,
        /// The first differing byte.
        offset: usize,
        /// The length on chain.
        found: usize,
        /// The length in this build.
        expected: usize,
    },
    /// The code is the same, but the constructor stored another manifest.
    #[error("the code is the same, but appInfo() differs, so another constructor deployed it")]
    Manifest,
}

/// Compares the chain with what this build's constructor produces at `address`, immutables included.
pub fn verify(
    chain: &dyn Chain,
    address: Address,
    contract: &'static Artifact,
    clocks: Clocks,
) -> Result<Option<Difference>> {
    let found = chain.code(address)?;
    if found.is_empty() {
        return Ok(Some(Difference::NoCode));
    }
    let chain_id = chain.chain_id()?;
    let mut built = construct(chain_id, address, contract, clocks)?;
    if built.account(address).code != found
        && let Some(difference) = recognise(chain_id, address, &found, contract, clocks)
    {
        return Ok(Some(difference));
    }
    for made in built.contracts() {
        let (found, expected) =
            (if made == address { found.clone() } else { chain.code(made)? }, built.account(made).code);
        if found != expected {
            let offset = found.iter().zip(&expected).take_while(|(a, b)| a == b).count();
            return Ok(Some(Difference::Code { address: made, offset, found: found.len(), expected: expected.len() }));
        }
    }
    match built.read(address, &IAppMeta::appInfoCall) {
        Ok(manifest) if chain.view(address, &IAppMeta::appInfoCall)? != manifest => Ok(Some(Difference::Manifest)),
        _ => Ok(None),
    }
}

fn construct(chain_id: u64, address: Address, contract: &Artifact, clocks: Clocks) -> Result<Evm> {
    let mut evm = Evm::with_chain_id(chain_id);
    evm.deploy_at(address, contract.init_code(clocks))?;
    Ok(evm)
}

/// Names code that this build does produce, from another contract or other arguments.
fn recognise(chain_id: u64, address: Address, code: &Bytes, wanted: &Artifact, expected: Clocks) -> Option<Difference> {
    let mut evm = Evm::new();
    evm.set_code(address, code.clone());
    let clocks = Clocks {
        turn: evm.read(address, &TURN_TIMEOUTCall).unwrap_or(expected.turn),
        offer: evm.read(address, &OFFER_TIMEOUTCall).unwrap_or(expected.offer),
    };
    let produces = |contract: &Artifact| {
        construct(chain_id, address, contract, clocks).is_ok_and(|built| built.account(address).code == *code)
    };
    if !produces(wanted) {
        let other = turngrid_bindings::ARTIFACTS.iter().find(|contract| produces(contract))?;
        return Some(Difference::OtherContract(other.name));
    }
    Some(match clocks.turn == expected.turn {
        true => Difference::Argument { name: "offerTimeout", found: clocks.offer, expected: expected.offer },
        false => Difference::Argument { name: "turnTimeout", found: clocks.turn, expected: expected.turn },
    })
}

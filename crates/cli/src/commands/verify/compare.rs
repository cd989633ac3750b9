//! Finds a contract on a chain, and compares it with its source. `deploy` does the same.

use std::path::Path;

use alloy_primitives::Address;
use anyhow::Result;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_build::Contract;
use turngrid_client::{
    chain::Chain,
    deployment::{self, Difference, Record, RefereeBuild},
};

use crate::game_file::OwnProject;

pub struct Compared {
    pub difference: Option<Difference>,
    /// The genuine referee that a `Rules` contract has there.
    pub referee: Option<RefereeBuild>,
    /// That referee, if it was compiled with the project's settings and not with the release's.
    pub own_build: Option<Contract>,
}

impl Compared {
    /// The earlier release whose built-in game this is. Such a game is genuine, although it differs from this build.
    pub fn earlier_release(&self) -> Option<&'static str> {
        match self.difference {
            Some(Difference::Released(release)) => Some(release),
            _ => None,
        }
    }
}

/// Where the record says that a contract is or, if it does not say, where a release deploys it. `None` if it is not there.
pub fn locate(chain: &dyn Chain, record: &Record, contract: &Artifact, clocks: Clocks) -> Result<Option<Address>> {
    let recorded = record.named(contract.name).map(|entry| vec![entry.address]);
    for address in recorded.unwrap_or_else(|| deployment::usual_addresses(contract, clocks)) {
        if !chain.code(address)?.is_empty() {
            return Ok(Some(address));
        }
    }
    Ok(None)
}

pub fn compare(chain: &dyn Chain, address: Address, contract: &'static Artifact, clocks: Clocks) -> Result<Compared> {
    let difference = deployment::verify(chain, address, contract, clocks)?;
    if matches!(difference, Some(Difference::Referee(_)))
        && let Some((referee, own_build)) = referee_of_project(chain, address, contract)?
    {
        let difference = deployment::verify_with_referee(chain, address, contract, clocks, &referee)?;
        return Ok(Compared { difference, referee: Some(referee), own_build: Some(own_build) });
    }
    Ok(Compared { difference, referee: RefereeBuild::released_at(chain, address)?, own_build: None })
}

/// The referee as a game's own project compiles it, if that is what the chain has, and its sources are a release's.
pub fn referee_of_project(
    chain: &dyn Chain,
    address: Address,
    game: &Artifact,
) -> Result<Option<(RefereeBuild, Contract)>> {
    let project = game.file.map(|file| OwnProject::around(Path::new(file))).transpose()?.flatten();
    let Some(compiled) = project.and_then(|project| project.referee(game)) else { return Ok(None) };
    let genuine = RefereeBuild::compiled(game, &compiled.standard_json, compiled.creation_code.clone());
    Ok(RefereeBuild::among(genuine, chain, address)?.map(|referee| (referee, compiled)))
}

//! What `deploy` will do for one game. Nothing is sent here.

use alloy_primitives::Address;
use anyhow::{Context, Result, bail};
use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks, ITurnGame::matchCountCall};
use turngrid_client::{
    chain::{Chain, Node},
    deployment::{self, Deployed, Difference, Entry, Record, State},
};
use turngrid_harness::conformance;

use crate::{
    commands::verify::{compare, locate},
    options::ClockChoice,
    preflight,
};

pub struct Plan {
    pub contract: &'static Artifact,
    pub clocks: Clocks,
    pub place: Deployed,
    pub leaves_behind: Option<LeftBehind>,
    /// Whether it stays with a referee other than the one that this version deploys.
    pub keeps_referee: bool,
}

/// The deployment that a contract's name stood for until now.
#[derive(Serialize)]
pub struct LeftBehind {
    pub address: Address,
    /// How many matches it has, if it is a game.
    pub matches: Option<u64>,
    pub difference: String,
}

/// The flags of `deploy` that decide a plan.
pub struct Planner<'a> {
    pub clocks: &'a ClockChoice,
    pub address: Option<Address>,
    pub new_referee: bool,
    pub unchecked: bool,
}

impl Planner<'_> {
    pub fn plan(&self, node: &Node, record: &Record, contract: &'static Artifact) -> Result<Plan> {
        let plan = preflight::ensure_instructions(node, contract).and_then(|()| match self.address {
            Some(address) => self.plan_to_record(node, record, contract, address),
            None => self.plan_to_deploy(node, record, contract),
        });
        plan.with_context(|| format!("nothing was sent, because of {}", contract.name))
    }

    fn plan_to_deploy(&self, chain: &dyn Chain, record: &Record, contract: &'static Artifact) -> Result<Plan> {
        let clocks = self.clocks.or(record.named(contract.name).map(Entry::clocks).unwrap_or_default());
        let address = deployment::address_of(contract, clocks);
        let earlier = locate(chain, record, contract, clocks)?.filter(|earlier| *earlier != address);
        // The same game at another address, as a script or an earlier release deploys it, is kept.
        if let Some(earlier) = earlier.filter(|_| !self.new_referee)
            && compare(chain, earlier, contract, clocks)?.difference.is_none()
        {
            self.check(chain, record, contract, earlier)?;
            let (place, _) = Deployed::found(chain, earlier)?;
            return Ok(Plan { contract, clocks, place, leaves_behind: None, keeps_referee: contract.is_rules });
        }
        self.check(chain, record, contract, address)?;
        let place = deployment::plan(chain, contract, clocks)?;
        if place.state == State::Present {
            ensure_same(chain, address, contract, clocks)?;
        }
        let leaves_behind = earlier.map(|earlier| left_behind(chain, earlier, contract, clocks)).transpose()?;
        Ok(Plan { contract, clocks, place, leaves_behind, keeps_referee: false })
    }

    fn plan_to_record(
        &self,
        chain: &dyn Chain,
        record: &Record,
        contract: &'static Artifact,
        address: Address,
    ) -> Result<Plan> {
        let (place, found) = Deployed::found(chain, address)?;
        let clocks = self.clocks.or(found.unwrap_or_default());
        self.check(chain, record, contract, address)?;
        ensure_same(chain, address, contract, clocks)?;
        let earlier = locate(chain, record, contract, clocks)?.filter(|earlier| *earlier != address);
        let leaves_behind = earlier.map(|earlier| left_behind(chain, earlier, contract, clocks)).transpose()?;
        Ok(Plan { contract, clocks, place, leaves_behind, keeps_referee: false })
    }

    /// Runs the quick conformance check, unless the game is built in, or is deployed and recorded already.
    fn check(&self, chain: &dyn Chain, record: &Record, game: &'static Artifact, address: Address) -> Result<()> {
        let Some(file) = game.file.filter(|_| !self.unchecked) else { return Ok(()) };
        if record.at(address).is_some() && !chain.code(address)?.is_empty() {
            return Ok(());
        }
        if let Err(fault) = conformance::check_quickly(game) {
            bail!(
                "{}\n\n`turngrid test {file}` says more, and --unchecked skips this check.",
                fault.to_string().trim_end()
            );
        }
        Ok(())
    }
}

fn ensure_same(chain: &dyn Chain, address: Address, contract: &'static Artifact, clocks: Clocks) -> Result<()> {
    match compare(chain, address, contract, clocks)?.difference {
        None | Some(Difference::Released(_)) => Ok(()),
        Some(difference) => bail!("at {address}, {difference}"),
    }
}

fn left_behind(chain: &dyn Chain, address: Address, contract: &'static Artifact, clocks: Clocks) -> Result<LeftBehind> {
    let difference = compare(chain, address, contract, clocks)?.difference;
    let matches = match chain.view(address, &matchCountCall) {
        Err(error) if error.is_from_contract() => None,
        count => Some(count?.saturating_to()),
    };
    let difference = difference.map_or("it has the same rules and clocks".into(), |found| found.to_string());
    Ok(LeftBehind { address, matches, difference })
}

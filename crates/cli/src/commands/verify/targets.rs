//! Which contracts `verify` checks, and where.

use alloy_primitives::Address;
use anyhow::{Context, Result};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::Chain,
    deployment::{self, Entry, Record, app},
};

use super::locate;
use crate::{
    commands::deploy::meant_by_address,
    game_file::{self, OwnProject},
    options::{
        DEFAULT_GAME,
        constructor::{self, takes_arguments, with_arguments},
    },
    output::{Output, Usage},
};

pub struct Target {
    pub name: String,
    pub address: Address,
    /// What should be there. A recorded contract that cannot be built is a finding, and the rest are still checked.
    pub contract: Result<&'static Artifact>,
}

pub struct Selection<'a> {
    pub chain: &'a dyn Chain,
    pub record: &'a Record,
    pub named: Option<&'a str>,
    pub address: Option<Address>,
    /// The clocks with which a game that is not recorded is looked for.
    pub clocks: Clocks,
    /// The arguments of `--constructor-args`.
    pub arguments: Option<Vec<String>>,
}

impl Selection<'_> {
    pub fn targets(&self, out: &Output) -> Result<Vec<Target>> {
        let record = self.record;
        if let Some(named) = self.named {
            return Ok(vec![self.built(game_file::deployable(named, record)?)?]);
        }
        if let Some((name, entry)) = self.address.and_then(|address| record.at(address)) {
            return Ok(vec![self.recorded(name, entry.address)]);
        }

        let own = own_contracts(record, out)?;
        if let Some(address) = self.address {
            let meant = meant_by_address(own, self.arguments.is_some());
            return Ok(vec![if let [only] = meant[..] {
                self.built(only)?
            } else {
                self.recorded(DEFAULT_GAME, address)
            }]);
        }
        if self.arguments.is_some() {
            let recipient = constructor::recipient(&own)?;
            return own.into_iter().filter(|contract| contract.name == recipient).map(|app| self.built(app)).collect();
        }
        let is_own = |name: &str, entry: &Entry| {
            own.is_empty() || entry.file.is_some() || own.iter().any(|game| game.file.is_none() && game.name == name)
        };
        let chosen = record.contracts.iter().filter(|(name, entry)| is_own(name, entry));
        let mut targets: Vec<_> = chosen.map(|(name, entry)| self.recorded(name, entry.address)).collect();
        if targets.is_empty() {
            targets = self.unrecorded(&own)?;
        }

        let is_left_out = |name: &&str| !targets.iter().any(|target| target.name.eq_ignore_ascii_case(name));
        let undeployed = own.iter().map(|contract| contract.name).filter(is_left_out).collect::<Vec<_>>();
        let foreign = record.contracts.keys().map(String::as_str).filter(is_left_out).collect::<Vec<_>>();
        for (names, why) in [(undeployed, "not in the deployment record"), (foreign, "not part of this project")] {
            if !names.is_empty() {
                out.notice(format!("Skipped, because they are {why}: {}.", names.join(", ")));
            }
        }
        Ok(targets)
    }

    /// Looks for each of the project's contracts where it would be deployed, or else for the built-in games.
    fn unrecorded(&self, own: &[&'static Artifact]) -> Result<Vec<Target>> {
        let has_usual_address = |contract: &&Artifact| {
            contract.is_game || (!takes_arguments(contract) && !app::reads_its_deployer(contract))
        };
        let mut contracts = if own.is_empty() { turngrid_bindings::games().collect() } else { own.to_vec() };
        if contracts.iter().any(has_usual_address) {
            contracts.retain(has_usual_address);
        }
        contracts.into_iter().map(|contract| self.built(contract)).collect()
    }

    fn built(&self, contract: &'static Artifact) -> Result<Target> {
        let name = contract.name.to_owned();
        let known = self.address.or(self.record.named(contract.name).map(|entry| entry.address));
        if let Some(address) = known.filter(|address| self.arguments.is_none() && self.record.at(*address).is_some()) {
            return Ok(Target { name, address, contract: self.with_arguments(contract, address) });
        }
        let contract = with_arguments(contract, self.arguments.as_deref().unwrap_or_default())?;
        let address = match known {
            Some(address) => address,
            None if contract.is_game => {
                let found = locate(self.chain, self.record, contract, self.clocks)?;
                found.unwrap_or(deployment::address_of(contract, self.clocks))
            }
            None => app::fixed_address(contract).ok_or_else(|| {
                Usage::of(format!(
                    "{name} is not in {}, and its address depends on who deployed it: pass --address",
                    self.record.path().display()
                ))
            })?,
        };
        Ok(Target { name, address, contract: Ok(contract) })
    }

    fn recorded(&self, name: &str, address: Address) -> Target {
        let contract = game_file::deployable(name, self.record).and_then(|found| self.with_arguments(found, address));
        Target { name: name.to_owned(), address, contract }
    }

    /// Gives an app the arguments of the command line, or else those that the record has for an address.
    fn with_arguments(&self, contract: &'static Artifact, address: Address) -> Result<&'static Artifact> {
        let recorded = self.record.at(address).and_then(|(_, entry)| entry.app_arguments());
        match (&self.arguments, recorded) {
            (Some(given), _) => with_arguments(contract, given),
            (None, Some(recorded)) => {
                with_arguments(contract, recorded).context("the record's arguments no longer fit")
            }
            (None, None) => with_arguments(contract, &[]),
        }
    }
}

/// The games and apps of the project here, if there is one. What the record names by file can be verified without them.
fn own_contracts(record: &Record, out: &Output) -> Result<Vec<&'static Artifact>> {
    match OwnProject::here()?.map_or(Ok(Vec::new()), |project| project.games_and_apps()) {
        Err(cause) if record.contracts.values().any(|entry| entry.file.is_some()) => {
            out.notice(format!("Only the record is verified: {cause:#}"));
            Ok(Vec::new())
        }
        contracts => contracts,
    }
}

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    Key,
    chain::Chain,
    deployment::{self, Deployed, Record, State},
};

use crate::{
    options::{self, ClockChoice, Rpc, Wallet},
    output::{self, Output},
};

pub type Deployments = BTreeMap<&'static str, Deployed>;

/// Deploy games at their deterministic addresses, sending only what is missing.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid deploy --dry-run
  turngrid deploy src/Corners.sol --turn-timeout 1h --rpc-url https://… --account deployer")]
pub struct Deploy {
    /// Names, .sol files or forge artifacts [default: every built-in game].
    #[arg(value_name = "GAME")]
    contracts: Vec<String>,
    /// Say what is missing. Send nothing and write nothing.
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    clocks: ClockChoice,
    #[command(flatten)]
    rpc: Rpc,
    #[command(flatten)]
    wallet: Wallet,
}

impl Deploy {
    pub fn run(self, out: &Output) -> Result<()> {
        let (node, clocks) = (self.rpc.connect()?, self.clocks.or(Clocks::default()));
        let key = if self.dry_run { None } else { Some(self.wallet.key(&*node)?) };
        let mut record = options::read_record(&*node)?;
        let contracts = match self.contracts.as_slice() {
            [] => built_in_games_and(&[], &record).collect(),
            named => named.iter().map(|text| options::contract(text, &record)).collect::<Result<Vec<_>>>()?,
        };
        let (done, footer) = match key {
            Some(key) => {
                let done = deploy_and_record(&*node, &key, &mut record, contracts.into_iter().map(|c| (c, clocks)))?;
                (done, format!("The code is checked, and recorded in {}.", record.path().display()))
            }
            None => {
                let plans =
                    contracts.iter().map(|contract| Ok((contract.name, deployment::plan(&*node, contract, clocks)?)));
                (plans.collect::<Result<_>>()?, "A dry run: nothing was sent.".into())
            }
        };
        let document = json!({ "chain_id": node.chain_id()?, "dry_run": self.dry_run, "contracts": done });
        out.result(document, format!("{}\n\n{footer}", describe(&done)))
    }
}

/// A built-in game gives way to one of the user's own that has its name, here or in the record.
pub fn built_in_games_and(own: &[&'static Artifact], record: &Record) -> impl Iterator<Item = &'static Artifact> {
    let is_taken = move |name: &str| {
        own.iter().any(|game| game.name == name) || record.named(name).is_some_and(|entry| entry.file.is_some())
    };
    turngrid_bindings::games().filter(move |game| !is_taken(game.name)).chain(own.iter().copied())
}

/// Records each contract as soon as it is there, so that a failure further on loses nothing.
pub fn deploy_and_record(
    chain: &dyn Chain,
    key: &Key,
    record: &mut Record,
    contracts: impl Iterator<Item = (&'static Artifact, Clocks)>,
) -> Result<Deployments> {
    let mut done = Deployments::new();
    for (contract, clocks) in contracts {
        let deployed =
            deployment::deploy(chain, key, contract, clocks).with_context(|| format!("deploying {}", contract.name))?;
        record.add(chain, contract, clocks, deployed)?;
        done.insert(contract.name, deployed);
    }
    Ok(done)
}

pub fn describe(deployments: &Deployments) -> String {
    let rows = deployments.iter().map(|(name, deployed)| {
        let state = match deployed.state {
            State::Missing => "would be deployed",
            State::Present => "already there",
            State::Deployed => "deployed",
        };
        [name.to_string(), deployed.address.to_string(), state.to_owned()]
    });
    output::table(&["Contract", "Address", ""], rows)
}

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use alloy_primitives::{Address, keccak256};
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::Chain,
    deployment::{self, Entry, Record},
};

use crate::{
    options::{self, ClockChoice, DEFAULT_GAME, Rpc},
    output::{self, Output},
};

/// Compare the code on a chain with this build's. It needs no key.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid verify --rpc-url https://…
  turngrid verify --address 0x… --game ConnectFour --turn-timeout 1h --standard-json explorer/")]
pub struct Verify {
    /// Verify this address alone, instead of the record.
    #[arg(long, value_parser = options::address)]
    address: Option<Address>,
    /// The contract to verify, or that --address should be [default: what the record says, or TurnGrid].
    #[arg(long, value_parser = options::contract, value_name = "NAME")]
    game: Option<&'static Artifact>,
    /// Also write DIR/CONTRACT.json, the standard JSON input that explorers take.
    #[arg(long, value_name = "DIR")]
    standard_json: Option<PathBuf>,
    #[command(flatten)]
    clocks: ClockChoice,
    #[command(flatten)]
    rpc: Rpc,
}

#[derive(Serialize)]
struct Finding {
    address: Address,
    ok: bool,
    difference: Option<String>,
}

impl Verify {
    pub fn run(self, out: &Output) -> Result<()> {
        let node = self.rpc.connect()?;
        let record = options::read_record(&*node)?;
        let mut findings = BTreeMap::new();
        for (name, address) in self.targets(&record) {
            let difference = self.compare(&*node, &name, address, record.at(address).map(|(_, entry)| entry))?;
            findings.insert(name, Finding { address, ok: difference.is_none(), difference });
        }

        let ok = findings.values().all(|finding| finding.ok);
        let rows = findings.iter().map(|(name, finding)| {
            [
                name.clone(),
                finding.address.to_string(),
                finding.difference.clone().unwrap_or("matches this build".into()),
            ]
        });
        let text = output::table(&["Contract", "Address", ""], rows);
        out.result(json!({ "ok": ok, "chain_id": node.chain_id()?, "contracts": findings }), text)?;
        ensure!(ok, "the chain differs from this build");
        Ok(())
    }

    /// With no record, each game is looked for where this build would deploy it.
    fn targets(&self, record: &Record) -> Vec<(String, Address)> {
        let located = |contract: &Artifact| {
            let predicted = deployment::address_of(contract, self.clocks.or(Clocks::default()));
            (contract.name.to_owned(), record.named(contract.name).map_or(predicted, |entry| entry.address))
        };
        match (self.address, self.game) {
            (Some(address), game) => {
                let name = game.map(|game| game.name).or(record.at(address).map(|(name, _)| name));
                vec![(name.unwrap_or(DEFAULT_GAME).to_owned(), address)]
            }
            (None, Some(game)) => vec![located(game)],
            (None, None) if record.contracts.is_empty() => turngrid_bindings::games().map(located).collect(),
            (None, None) => record.contracts.iter().map(|(name, entry)| (name.clone(), entry.address)).collect(),
        }
    }

    fn compare(
        &self,
        chain: &dyn Chain,
        name: &str,
        address: Address,
        entry: Option<&Entry>,
    ) -> Result<Option<String>> {
        let Some(contract) = turngrid_bindings::find(name) else {
            return Ok(Some("this build has no such contract".into()));
        };
        if let Some(folder) = &self.standard_json {
            write_input(folder, contract).with_context(|| format!("writing to {}", folder.display()))?;
        }
        let clocks = self.clocks.or(entry.map(Entry::clocks).unwrap_or_default());
        Ok(match (deployment::verify(chain, address, contract, clocks)?, entry) {
            (None, Some(entry)) if entry.code_hash != keccak256(chain.code(address)?) => {
                Some("the code matches this build, but not the record's code_hash".into())
            }
            (difference, _) => difference.map(|difference| difference.to_string()),
        })
    }
}

fn write_input(folder: &Path, contract: &Artifact) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(format!("{}.json", contract.name)), contract.standard_json)
}

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use alloy_primitives::{Address, keccak256};
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::Chain,
    deployment::{self, Entry, Record},
};

use crate::{
    options::{self, ClockChoice, DEFAULT_GAME, Rpc},
    output::{self, Output},
};

/// Compare the code on a chain with what its source builds to: a game's referee, and its rules. It needs no key.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid verify --rpc-url https://…
  turngrid verify src/Corners.sol
  turngrid verify --address 0x… --game ConnectFour --turn-timeout 1h --standard-json explorer/")]
pub struct Verify {
    /// Verify this address alone, instead of the record.
    #[arg(long, value_parser = options::address)]
    address: Option<Address>,
    /// What to verify, or what --address should be: a name, a .sol file or a forge artifact [default: what the record
    /// says, or TurnGrid].
    #[arg(value_name = "GAME", conflicts_with = "game")]
    named: Option<String>,
    /// The same as GAME.
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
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

struct Target {
    name: String,
    address: Address,
    /// What should be there. A recorded contract that cannot be built is a finding, and the rest are still checked.
    contract: Result<&'static Artifact>,
}

impl Verify {
    pub fn run(self, out: &Output) -> Result<()> {
        let node = self.rpc.connect()?;
        let record = options::read_record(&*node)?;
        let mut findings = BTreeMap::new();
        for Target { name, address, contract } in self.targets(&record)? {
            let difference = match contract {
                Ok(contract) => self.compare(&*node, contract, address, record.at(address).map(|(_, entry)| entry))?,
                Err(unbuilt) => Some(format!("{unbuilt:#}")),
            };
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
    fn targets(&self, record: &Record) -> Result<Vec<Target>> {
        let built = |contract: &'static Artifact| {
            let recorded = record.named(contract.name).map(|entry| entry.address);
            let predicted = deployment::address_of(contract, self.clocks.or(Clocks::default()));
            let address = self.address.or(recorded).unwrap_or(predicted);
            Target { name: contract.name.to_owned(), address, contract: Ok(contract) }
        };
        let recorded =
            |name: &str, address| Target { name: name.to_owned(), address, contract: options::contract(name, record) };
        Ok(match (self.named.as_ref().or(self.game.as_ref()), self.address) {
            (Some(game), _) => vec![built(options::contract(game, record)?)],
            (None, Some(address)) => vec![recorded(record.at(address).map_or(DEFAULT_GAME, |(name, _)| name), address)],
            (None, None) if record.contracts.is_empty() => turngrid_bindings::games().map(built).collect(),
            (None, None) => record.contracts.iter().map(|(name, entry)| recorded(name, entry.address)).collect(),
        })
    }

    fn compare(
        &self,
        chain: &dyn Chain,
        contract: &'static Artifact,
        address: Address,
        entry: Option<&Entry>,
    ) -> Result<Option<String>> {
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

fn write_input(folder: &Path, contract: &Artifact) -> Result<()> {
    let input: Value = serde_json::from_str(contract.standard_json)?;
    let mut sources = input["sources"].as_object().into_iter().flatten();
    if let Some((name, _)) = sources.find(|(_, source)| source["content"].is_null()) {
        bail!("the artifact holds no sources, and {name} is not in a project around it: name the .sol file");
    }
    fs::create_dir_all(folder)?;
    for part in [contract, contract.front()] {
        fs::write(folder.join(format!("{}.json", part.name)), part.standard_json)?;
    }
    Ok(())
}

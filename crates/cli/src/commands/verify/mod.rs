mod compare;
mod explorer;
mod no_source;

use std::{collections::BTreeMap, path::PathBuf};

use alloy_primitives::{Address, keccak256};
use anyhow::{Result, ensure};
use clap::Args;
pub use compare::{compare, locate};
use explorer::{Explorer, Form};
use serde::Serialize;
use serde_json::json;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::Chain,
    deployment::{self, Entry, Record, RefereeBuild},
};

use crate::{
    game_file::OwnProject,
    options::{self, ClockChoice, DEFAULT_GAME, Rpc},
    output::{self, Output},
};

/// Compare the code on a chain with what its source builds to: a game's referee, and its rules. It needs no key.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid verify --rpc-url https://…
  turngrid verify src/Corners.sol --standard-json explorer/
  turngrid verify --address 0x… --game ConnectFour --turn-timeout 1h
  turngrid verify --address 0x… --no-source")]
pub struct Verify {
    /// Verify this address alone, instead of the record.
    #[arg(long, value_parser = options::address)]
    address: Option<Address>,
    /// What to verify, or what --address should be: a name, a .sol file or a forge artifact [default: the games of this
    /// project, or else what the record says].
    #[arg(value_name = "GAME", conflicts_with = "game")]
    named: Option<String>,
    /// The same as GAME.
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
    /// Say what holds for --address without the source of its rules: a genuine referee, pure rules, and the clocks.
    #[arg(long, requires = "address", conflicts_with_all = ["named", "game", "standard_json"])]
    no_source: bool,
    /// Also write what explorers take: DIR/CONTRACT.json, the standard JSON input, and DIR/CONTRACT.args.
    #[arg(long, value_name = "DIR")]
    standard_json: Option<PathBuf>,
    #[command(flatten)]
    clocks: ClockChoice,
    #[command(flatten)]
    rpc: Rpc,
}

#[derive(Default, Serialize)]
struct Finding {
    address: Address,
    ok: bool,
    difference: Option<String>,
    /// The release whose referee a `Rules` contract has.
    #[serde(skip_serializing_if = "Option::is_none")]
    referee: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explorer: Vec<Form>,
    #[serde(skip)]
    remark: String,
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
        if let Some(address) = self.address.filter(|_| self.no_source) {
            return no_source::run(&*node, address, &self.clocks, out);
        }
        let record = options::read_record(&*node)?;
        let mut findings = BTreeMap::new();
        for Target { name, address, contract } in self.targets(&*node, &record, out)? {
            let finding = match contract {
                Ok(contract) => self.check(&*node, contract, address, record.at(address).map(|(_, it)| it), out)?,
                Err(unbuilt) => Finding { address, difference: Some(format!("{unbuilt:#}")), ..Finding::default() },
            };
            findings.insert(name, finding);
        }

        let ok = findings.values().all(|finding| finding.ok);
        let rows = findings.iter().map(|(name, finding)| {
            let verdict = finding.difference.clone().unwrap_or(format!("matches this build{}", finding.remark));
            [name.clone(), finding.address.to_string(), verdict]
        });
        let forms = findings.values().flat_map(|finding| &finding.explorer).map(Form::describe);
        let text: Vec<_> = [output::table(&["Contract", "Address", ""], rows)].into_iter().chain(forms).collect();
        out.result(json!({ "ok": ok, "chain_id": node.chain_id()?, "contracts": findings }), text.join("\n\n"))?;
        ensure!(ok, "the chain differs from this build");
        Ok(())
    }

    fn targets(&self, chain: &dyn Chain, record: &Record, out: &Output) -> Result<Vec<Target>> {
        let built = |contract: &'static Artifact| {
            let clocks = self.clocks.or(Clocks::default());
            let address = match self.address.or(record.named(contract.name).map(|entry| entry.address)) {
                Some(address) => address,
                None => locate(chain, record, contract, clocks)?.unwrap_or(deployment::address_of(contract, clocks)),
            };
            Ok(Target { name: contract.name.to_owned(), address, contract: Ok(contract) })
        };
        let recorded =
            |name: &str, address| Target { name: name.to_owned(), address, contract: options::contract(name, record) };
        if let Some(game) = self.named.as_ref().or(self.game.as_ref()) {
            return Ok(vec![built(options::contract(game, record)?)?]);
        }
        if let Some((name, entry)) = self.address.and_then(|address| record.at(address)) {
            return Ok(vec![recorded(name, entry.address)]);
        }

        let own = own_games(record, out)?;
        if let Some(address) = self.address {
            return Ok(vec![if let [only] = own[..] { built(only)? } else { recorded(DEFAULT_GAME, address) }]);
        }
        let is_own = |name: &str, entry: &Entry| {
            own.is_empty() || entry.file.is_some() || own.iter().any(|game| game.file.is_none() && game.name == name)
        };
        let chosen = record.contracts.iter().filter(|(name, entry)| is_own(name, entry));
        let mut targets: Vec<_> = chosen.map(|(name, entry)| recorded(name, entry.address)).collect();
        if targets.is_empty() {
            // None is recorded, so each is looked for where it would be deployed.
            let games = if own.is_empty() { turngrid_bindings::games().collect() } else { own.clone() };
            targets = games.into_iter().map(built).collect::<Result<_>>()?;
        }

        let is_left_out = |name: &&str| !targets.iter().any(|target| target.name.eq_ignore_ascii_case(name));
        let undeployed = own.iter().map(|game| game.name).filter(is_left_out).collect::<Vec<_>>();
        let foreign = record.contracts.keys().map(String::as_str).filter(is_left_out).collect::<Vec<_>>();
        for (names, why) in [(undeployed, "not in the record"), (foreign, "not this project's")] {
            if !names.is_empty() {
                out.notice(format!("Left out, as {why}: {}.", names.join(", ")));
            }
        }
        Ok(targets)
    }

    fn check(
        &self,
        chain: &dyn Chain,
        contract: &'static Artifact,
        address: Address,
        entry: Option<&Entry>,
        out: &Output,
    ) -> Result<Finding> {
        let clocks = self.clocks.or(entry.map(Entry::clocks).unwrap_or_default());
        let compared = compare(chain, address, contract, clocks)?;
        let difference = match (&compared.difference, entry) {
            (None, Some(entry)) if entry.code_hash != keccak256(chain.code(address)?) => {
                Some("the code matches this build, but not the record's code_hash".into())
            }
            (difference, _) => difference.as_ref().map(ToString::to_string),
        };
        let remark = match &compared.referee {
            Some(it) if compared.own_build.is_some() => {
                format!(", with the referee of TurnGrid {} under this project's settings", it.release)
            }
            Some(it) if *it != RefereeBuild::current(contract) => {
                format!(", with the referee of TurnGrid {}", it.release)
            }
            _ => String::new(),
        };
        let referee = compared.referee.as_ref().map(|referee| referee.release);
        let explorer = match &self.standard_json {
            Some(folder) => Explorer { folder, chain, out }.write(contract, address, clocks, compared)?,
            None => Vec::new(),
        };
        Ok(Finding { address, ok: difference.is_none(), difference, referee, explorer, remark })
    }
}

/// The games of the project here, if there is one. What the record names by file can be verified without them.
fn own_games(record: &Record, out: &Output) -> Result<Vec<&'static Artifact>> {
    match OwnProject::here()?.map_or(Ok(Vec::new()), |project| project.games()) {
        Err(cause) if record.contracts.values().any(|entry| entry.file.is_some()) => {
            out.notice(format!("Only the record is verified: {cause:#}"));
            Ok(Vec::new())
        }
        games => games,
    }
}

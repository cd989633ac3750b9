mod compare;
mod explorer;
mod no_source;
mod targets;

use std::{collections::BTreeMap, path::PathBuf};

use alloy_primitives::{Address, keccak256};
use anyhow::{Result, ensure};
use clap::Args;
pub use compare::{compare, locate};
use explorer::{Explorer, Form};
use serde::Serialize;
use serde_json::json;
use targets::{Selection, Target};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::{Chain, Node},
    deployment::{
        Entry, RefereeBuild,
        app::{self, Proof},
    },
};

use crate::{
    options::{self, ClockChoice, ConstructorArgs, Rpc},
    output::{self, Output},
};

const MATCHES: &str = "matches this build";

/// Compile a game or an app, and check that the chain has the same bytecode. This needs no key and no block explorer.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid verify --rpc-url https://…
  turngrid verify src/Corners.sol --standard-json explorer/
  turngrid verify --address 0x… --game ConnectFour --turn-timeout 1h
  turngrid verify --address 0x… src/Ladder.sol --constructor-args 0x… 10
  turngrid verify --address 0x… --no-source")]
pub struct Verify {
    /// Verify only this address, instead of the contracts in the deployment record.
    #[arg(long, value_parser = options::address)]
    address: Option<Address>,
    /// What to verify, or what --address should be: a name, a .sol file or a forge artifact [default: the games and
    /// apps of this project, or else those in the deployment record].
    #[arg(value_name = "CONTRACT", conflicts_with = "game")]
    named: Option<String>,
    /// An alternative to the CONTRACT argument.
    #[arg(long, value_name = "CONTRACT")]
    game: Option<String>,
    /// Check the game at --address without its source: whether its referee is genuine and its rules are pure.
    #[arg(long, requires = "address", conflicts_with_all = ["named", "game", "standard_json", "constructor_args", "constructor_args_path"])]
    no_source: bool,
    /// Also write the files that a block explorer asks for: DIR/CONTRACT.json, the standard JSON input, and DIR/CONTRACT.args.
    #[arg(long, value_name = "DIR")]
    standard_json: Option<PathBuf>,
    #[command(flatten)]
    clocks: ClockChoice,
    #[command(flatten)]
    arguments: ConstructorArgs,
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
    /// The earlier release whose built-in game this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    release: Option<&'static str>,
    /// What shows that this build's constructor created an app.
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explorer: Vec<Form>,
    /// What the text says if there is no difference.
    #[serde(skip)]
    verdict: String,
}

impl Verify {
    pub fn run(self, out: &Output) -> Result<()> {
        let node = self.rpc.connect()?;
        if let Some(address) = self.address.filter(|_| self.no_source) {
            return no_source::run(&*node, address, &self.clocks, out);
        }
        let record = options::read_record(&*node)?;
        let selection = Selection {
            chain: &*node,
            record: &record,
            named: self.named.as_deref().or(self.game.as_deref()),
            address: self.address,
            clocks: self.clocks.or(Clocks::default()),
            arguments: self.arguments.given()?,
        };
        let mut findings = BTreeMap::new();
        for Target { name, address, contract } in selection.targets(out)? {
            let entry = record.at(address).map(|(_, entry)| entry);
            let mut finding = match contract {
                Ok(game) if game.is_game => self.check_game(&*node, game, address, entry, out)?,
                Ok(app) => self.check_app(&node, app, address, entry, out)?,
                Err(unbuilt) => Finding { address, difference: Some(format!("{unbuilt:#}")), ..Finding::default() },
            };
            if let Some(entry) = entry.filter(|_| finding.difference.is_none())
                && entry.code_hash != keccak256(node.code(address)?)
            {
                finding.difference = Some("the code matches this build, but not the record's code_hash".into());
            }
            finding.ok = finding.difference.is_none();
            if !finding.ok && entry.is_none() && self.address.is_none() {
                out.notice(format!(
                    "No deployment record has {name}, so its address was derived from this build. If it was deployed \
                     from other code or with other clocks, commit the record in deployments/, or pass --address."
                ));
            }
            findings.insert(name, finding);
        }

        let ok = findings.values().all(|finding| finding.ok);
        let rows = findings.iter().map(|(name, finding)| {
            let verdict = finding.difference.as_ref().unwrap_or(&finding.verdict).clone();
            [name.clone(), finding.address.to_string(), verdict]
        });
        let forms = findings.values().flat_map(|finding| &finding.explorer).map(Form::describe);
        let text: Vec<_> = [output::table(&["Contract", "Address", ""], rows)].into_iter().chain(forms).collect();
        out.result(json!({ "ok": ok, "chain_id": node.chain_id()?, "contracts": findings }), text.join("\n\n"))?;
        ensure!(ok, "the chain differs from this build");
        Ok(())
    }

    fn check_app(
        &self,
        node: &Node,
        app: &Artifact,
        address: Address,
        entry: Option<&Entry>,
        out: &Output,
    ) -> Result<Finding> {
        let mut finding = Finding { address, verdict: MATCHES.into(), ..Finding::default() };
        match app::verify(node, address, app, entry)? {
            Ok((proof, _)) => finding.proof = Some(proof),
            Err(difference) => finding.difference = Some(difference.to_string()),
        }
        if finding.proof == Some(Proof::Record) {
            finding.verdict += ", and the record vouches for its constructor, since the node lacks the transaction";
        }
        if let Some(folder) = &self.standard_json {
            finding.explorer = vec![Explorer { folder, chain: node, out }.write_app(app, address)?];
        }
        Ok(finding)
    }

    fn check_game(
        &self,
        chain: &dyn Chain,
        contract: &'static Artifact,
        address: Address,
        entry: Option<&Entry>,
        out: &Output,
    ) -> Result<Finding> {
        let clocks = self.clocks.or(entry.map(Entry::clocks).unwrap_or_default());
        let compared = compare(chain, address, contract, clocks)?;
        let referee = compared.referee.as_ref().map(|referee| referee.release);
        if let Some(release) = compared.earlier_release() {
            if self.standard_json.is_some() {
                out.notice(format!("Only TurnGrid {release} can write the input of its {}.", contract.name));
            }
            let verdict = format!("matches the build of TurnGrid {release}");
            return Ok(Finding { address, referee, release: Some(release), verdict, ..Finding::default() });
        }
        let difference = compared.difference.as_ref().map(ToString::to_string);
        let remark = match &compared.referee {
            Some(it) if compared.own_build.is_some() => {
                format!(", with the referee of TurnGrid {} under this project's settings", it.release)
            }
            Some(it) if *it != RefereeBuild::current(contract) => {
                format!(", with the referee of TurnGrid {}", it.release)
            }
            _ => String::new(),
        };
        let verdict = format!("{MATCHES}{remark}");
        let explorer = match &self.standard_json {
            Some(folder) => Explorer { folder, chain, out }.write(contract, address, clocks, compared)?,
            None => Vec::new(),
        };
        Ok(Finding { address, difference, referee, explorer, verdict, ..Finding::default() })
    }
}

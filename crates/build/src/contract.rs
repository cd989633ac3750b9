//! What the build keeps of solc's output.

use std::collections::{BTreeMap, BTreeSet};

use alloy_json_abi::JsonAbi;
use alloy_primitives::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;

/// What a contract is to the workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// It has bindings, and no bytecode.
    Interface,
    /// It can be deployed.
    App,
    /// It can be deployed, and inherits `TurnGame`.
    Game,
}

/// A compiled contract or interface.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    /// Its Solidity name.
    pub name: String,
    /// Its file, as solc names it.
    pub source: String,
    /// Whether it is an interface, an app or a game.
    pub kind: Kind,
    /// Its whole ABI.
    pub abi: JsonAbi,
    /// The code that deploys it, less the constructor's arguments.
    pub creation_code: Bytes,
    /// The deployed code, with immutables left as zeros.
    pub runtime_code: Bytes,
    /// The compiler's long version.
    pub compiler: String,
    /// The standard JSON input that reproduces it.
    pub standard_json: String,
    /// For a game, the part of the ABI that `ITurnGame` already has bindings for.
    pub(crate) shared_abi: JsonAbi,
    /// The members of each enum in scope, which a JSON ABI leaves out.
    pub(crate) enums: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub(crate) struct SolcOutput {
    #[serde(default)]
    pub errors: Vec<Diagnostic>,
    #[serde(default)]
    sources: BTreeMap<String, SourceOutput>,
    #[serde(default)]
    contracts: BTreeMap<String, BTreeMap<String, ContractOutput>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Diagnostic {
    pub severity: String,
    pub formatted_message: String,
}

#[derive(Deserialize)]
struct SourceOutput {
    #[serde(default)]
    ast: Node,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    id: u64,
    node_type: String,
    name: String,
    canonical_name: String,
    contract_kind: String,
    r#abstract: bool,
    linearized_base_contracts: Vec<u64>,
    members: Vec<Node>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct ContractOutput {
    abi: JsonAbi,
    #[serde(default)]
    evm: Value,
}

impl SolcOutput {
    /// The interfaces and deployable contracts in the files named `own`.
    pub fn contracts(&self, own: &BTreeSet<&str>, compiler: &str, standard_json: &str) -> Result<Vec<Contract>, Error> {
        let definitions = || self.sources.iter().flat_map(|(file, out)| out.ast.nodes.iter().map(move |n| (file, n)));
        let enums: BTreeMap<_, _> = definitions()
            .flat_map(|(_, node)| node.nodes.iter().chain([node]))
            .filter(|node| node.node_type == "EnumDefinition")
            .map(|node| (node.canonical_name.clone(), node.members.iter().map(|member| member.name.clone()).collect()))
            .collect();
        let referee = definitions().find(|(_, node)| node.name == "TurnGame").map(|(_, node)| node.id);
        let game_abi = self.contracts.values().find_map(|file| file.get("ITurnGame")).map(|output| &output.abi);

        let mut contracts = Vec::new();
        for (file, node) in definitions().filter(|(file, node)| own.contains(file.as_str()) && !node.r#abstract) {
            let kind = match node.contract_kind.as_str() {
                "interface" => Kind::Interface,
                "contract" if referee.is_some_and(|id| node.linearized_base_contracts.contains(&id)) => Kind::Game,
                "contract" => Kind::App,
                _ => continue,
            };
            let refuse = |problem: &str| Error::Contract {
                file: file.clone(),
                name: node.name.clone(),
                problem: problem.into(),
            };
            let output = self.contracts.get(file).and_then(|file| file.get(&node.name));
            let output = output.ok_or_else(|| refuse("is missing from solc's output"))?;
            let code = |part: &str| {
                serde_json::from_value::<Bytes>(output.evm[part]["object"].clone())
                    .map_err(|_| refuse("needs a linked library: make the library's functions internal"))
            };
            let arguments = output.abi.constructor.iter().flat_map(|constructor| &constructor.inputs);
            if kind == Kind::Game && !arguments.map(|input| input.ty.as_str()).eq(["uint64", "uint64"]) {
                return Err(refuse("is a game, so it needs `constructor(uint64 turnTimeout, uint64 offerTimeout)`"));
            }
            contracts.push(Contract {
                name: node.name.clone(),
                source: file.clone(),
                kind,
                abi: output.abi.clone(),
                creation_code: code("bytecode")?,
                runtime_code: code("deployedBytecode")?,
                compiler: compiler.to_owned(),
                standard_json: standard_json.to_owned(),
                shared_abi: game_abi.filter(|_| kind == Kind::Game).cloned().unwrap_or_default(),
                enums: enums.clone(),
            });
        }
        Ok(contracts)
    }
}

//! What the build keeps of solc's output.

use std::collections::{BTreeMap, BTreeSet};

use alloy_json_abi::JsonAbi;
use alloy_primitives::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Error,
    ast::AstNode,
    natspec::{NatSpec, ParsedFile},
};

/// The role of a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// It has bindings, and no bytecode.
    Interface,
    /// It can be deployed.
    App,
    /// It inherits `TurnGame`, and has its rules compiled in.
    Game,
    /// It inherits `Rules` or `StateRules`, and is a game once it has a referee.
    Rules,
    /// It is one of the referees, which run the matches of separate rules.
    Referee,
}

impl Kind {
    /// Classifies a contract by its ABI, because a forge artifact does not show what a contract inherits.
    fn of(name: &str, abi: &JsonAbi) -> Self {
        let has = |functions: &[&str]| functions.iter().all(|function| abi.functions.contains_key(*function));
        if has(&["submitMove", "getMatch", "claimTimeout", "applyMove"]) {
            if matches!(name, "Referee" | "Dealer" | "StateReferee" | "StateDealer" | "AuditedDealer") {
                Self::Referee
            } else {
                Self::Game
            }
        } else if has(&["about", "resolveMove"]) {
            Self::Rules
        } else {
            Self::App
        }
    }

    /// Whether it can be played.
    pub fn is_game(self) -> bool {
        matches!(self, Self::Game | Self::Rules)
    }
}

/// Whether a contract is a game, or inherits `AppMeta` or `RivalryMemory`.
pub(crate) fn is_game_or_app(name: &str, abi: &JsonAbi) -> bool {
    let has = |function: &str| abi.functions.contains_key(function);
    match Kind::of(name, abi) {
        Kind::App => has("appInfo") || (has("rivalries") && has("conclude")),
        kind => kind.is_game(),
    }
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
    /// solc's source map of the runtime code.
    pub source_map: String,
    /// The file for each source id in that map, or an empty name where it is not known.
    pub source_files: Vec<String>,
    /// For a game, the part of the ABI that `ITurnGame` or `Rules` already has bindings for.
    pub(crate) shared_abi: JsonAbi,
    /// The members of each enum in scope, which a JSON ABI leaves out.
    pub(crate) enums: BTreeMap<String, Vec<String>>,
    /// The comments that the bindings show as rustdoc.
    pub(crate) natspec: NatSpec,
}

/// The data that both solc's output and a forge artifact have for a contract.
pub(crate) struct ContractParts<'a> {
    pub name: String,
    pub source: String,
    pub abi: JsonAbi,
    pub is_interface: bool,
    /// The creation code and the runtime code, each with an `object`.
    pub code: [&'a Value; 2],
    pub compiler: &'a str,
    pub standard_json: &'a str,
    /// The files by their ids in the source map.
    pub files: &'a BTreeMap<usize, String>,
}

impl Contract {
    /// Whether it is a game, or inherits `AppMeta` or `RivalryMemory`.
    pub fn is_game_or_app(&self) -> bool {
        is_game_or_app(&self.name, &self.abi)
    }

    pub(crate) fn new(parts: ContractParts<'_>) -> Result<Self, Error> {
        let ContractParts {
            name,
            source,
            abi,
            is_interface,
            code: [creation, runtime],
            compiler,
            standard_json,
            files,
        } = parts;
        let kind = if is_interface { Kind::Interface } else { Kind::of(&name, &abi) };
        let refuse =
            |problem: &str| Error::Contract { file: source.clone(), name: name.clone(), problem: problem.into() };
        let code = |part: &Value| {
            serde_json::from_value::<Bytes>(part["object"].clone())
                .map_err(|_| refuse("needs a linked library: make the library's functions internal"))
        };
        let creation_code = code(creation)?;
        let runtime_code = code(runtime)?;
        if creation_code.is_empty() && !is_interface {
            return Err(refuse("is abstract, so it has no code"));
        }
        let arguments: Vec<_> = abi.constructor.iter().flat_map(|it| &it.inputs).map(|it| it.ty.as_str()).collect();
        if kind == Kind::Game && arguments != ["uint64", "uint64"] {
            return Err(refuse("is a game, so it needs `constructor(uint64 turnTimeout, uint64 offerTimeout)`"));
        }
        if kind == Kind::Rules && !arguments.is_empty() {
            return Err(refuse("holds rules, so its constructor cannot take arguments"));
        }
        let ids = 0..files.last_key_value().map_or(0, |(last, _)| last + 1);
        Ok(Self {
            name,
            source,
            kind,
            abi,
            creation_code,
            runtime_code,
            compiler: compiler.to_owned(),
            standard_json: standard_json.to_owned(),
            source_map: runtime["sourceMap"].as_str().unwrap_or_default().to_owned(),
            source_files: ids.map(|id| files.get(&id).cloned().unwrap_or_default()).collect(),
            shared_abi: JsonAbi::default(),
            enums: BTreeMap::new(),
            natspec: NatSpec::default(),
        })
    }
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
    id: usize,
    #[serde(default)]
    ast: AstNode,
}

#[derive(Deserialize)]
struct ContractOutput {
    abi: JsonAbi,
    #[serde(default)]
    evm: Value,
    #[serde(default)]
    metadata: String,
}

impl SolcOutput {
    /// The long version of the compiler that wrote this, unless it compiled no contract.
    fn compiler(&self) -> Option<String> {
        self.contracts.values().flat_map(BTreeMap::values).find_map(|output| {
            let metadata: Value = serde_json::from_str(&output.metadata).ok()?;
            metadata["compiler"]["version"].as_str().map(str::to_owned)
        })
    }

    /// The wanted ones among the contracts whose code was asked for. It needs no syntax tree.
    pub fn deployable(
        &self,
        is_wanted: fn(&str, &JsonAbi) -> bool,
        standard_json: &str,
    ) -> Result<Vec<Contract>, Error> {
        let all = self.contracts.iter().flat_map(|(file, all)| all.iter().map(move |(name, it)| (file, name, it)));
        all.filter(|(_, name, it)| is_wanted(name, &it.abi) && it.evm["bytecode"]["object"] != "")
            .map(|(file, name, _)| self.contract(file, name, false, standard_json))
            .collect()
    }

    /// The interfaces and deployable contracts in the files named `own`, with what their bindings need.
    pub fn contracts(&self, own: &BTreeSet<&str>, standard_json: &str) -> Result<Vec<Contract>, Error> {
        let definitions = || self.sources.iter().flat_map(|(file, out)| out.ast.nodes.iter().map(move |n| (file, n)));
        let enums: BTreeMap<_, _> = definitions()
            .flat_map(|(_, node)| node.nodes.iter().chain([node]))
            .filter(|node| node.node_type == "EnumDefinition")
            .map(|node| (node.canonical_name.clone(), node.members.iter().map(|member| member.name.clone()).collect()))
            .collect();
        let abi_of = |name: &str| self.contracts.values().find_map(|file| Some(file.get(name)?.abi.clone()));
        let input: Value = serde_json::from_str(standard_json).unwrap_or_default();
        let text_of = |file: &str| input["sources"][file]["content"].as_str().unwrap_or_default();
        let parsed: Vec<_> =
            self.sources.iter().map(|(file, output)| ParsedFile { ast: &output.ast, text: text_of(file) }).collect();

        let mut contracts = Vec::new();
        for (file, node) in definitions().filter(|(file, _)| own.contains(file.as_str())) {
            let is_interface = match (node.contract_kind.as_str(), node.r#abstract) {
                ("interface", _) => true,
                // Its functions are called on every contract that inherits it.
                ("contract", true) if matches!(node.name.as_str(), "Rules" | "DealtRules" | "StateRules") => true,
                ("contract", false) => false,
                _ => continue,
            };
            let contract = self.contract(file, &node.name, is_interface, standard_json)?;
            let shared_abi = match contract.kind {
                Kind::Game | Kind::Referee => abi_of("ITurnGame"),
                Kind::Rules if contract.abi.function("resolveStep").is_some() => abi_of("DealtRules"),
                Kind::Rules if contract.abi.function("initialState").is_some() => abi_of("StateRules"),
                Kind::Rules => abi_of("Rules"),
                Kind::Interface | Kind::App => None,
            };
            contracts.push(Contract {
                shared_abi: shared_abi.unwrap_or_default(),
                enums: enums.clone(),
                natspec: NatSpec::of(node, &parsed),
                ..contract
            });
        }
        Ok(contracts)
    }

    fn contract(&self, file: &str, name: &str, is_interface: bool, standard_json: &str) -> Result<Contract, Error> {
        let output = &self.contracts[file][name];
        Contract::new(ContractParts {
            name: name.to_owned(),
            source: file.to_owned(),
            abi: output.abi.clone(),
            is_interface,
            code: [&output.evm["bytecode"], &output.evm["deployedBytecode"]],
            compiler: &self.compiler().unwrap_or_default(),
            standard_json,
            files: &self.sources.iter().map(|(file, source)| (source.id, file.clone())).collect(),
        })
    }
}

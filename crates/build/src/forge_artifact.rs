//! Reads what `forge build` wrote, such as `out/Game.sol/Game.json`.

use std::{collections::BTreeMap, fs, path::Path};

use alloy_json_abi::JsonAbi;
use alloy_primitives::{B256, keccak256};
use foundry_compilers::artifacts::Source;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Contract, Error, contract::Parts};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Artifact {
    abi: JsonAbi,
    bytecode: Value,
    deployed_bytecode: Value,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    compiler: Compiler,
    settings: Settings,
    sources: BTreeMap<String, Hashed>,
}

#[derive(Deserialize)]
struct Compiler {
    version: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    compilation_target: BTreeMap<String, String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Hashed {
    keccak256: B256,
}

impl Contract {
    /// The contract in one of forge's artifacts. While that lies where forge wrote it, the project's sources must not
    /// have changed since. Anywhere else, its standard JSON input has the sources' hashes, and not their text.
    pub fn from_forge_artifact(path: &Path) -> Result<Self, Error> {
        let not_one = |problem: String| Error::NotAnArtifact { path: path.to_owned(), problem };
        let text = fs::read_to_string(path).map_err(Error::at(path))?;
        let Artifact { abi, bytecode, deployed_bytecode, metadata } =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| not_one(error.to_string()))?;
        let Settings { compilation_target, rest: mut settings } = metadata.settings;
        let (source, name) = compilation_target.into_iter().next().ok_or(not_one("it names no contract".into()))?;

        let whole = path.canonicalize().map_err(Error::at(path))?;
        let is_in_place = whole.parent().and_then(Path::file_name) == Path::new(&source).file_name();
        let root = whole.ancestors().find(|folder| is_in_place && folder.join("foundry.toml").is_file());
        let mut sources = Map::new();
        for (file, Hashed { keccak256: hash }) in metadata.sources {
            let entry = match root.and_then(|root| Source::read(&root.join(&file)).ok()) {
                Some(found) if keccak256(found.content.as_str()) == hash => json!({ "content": found.content }),
                Some(_) => return Err(Error::StaleArtifact { path: path.to_owned(), changed: file }),
                None => json!({ "keccak256": hash }),
            };
            sources.insert(file, entry);
        }
        settings.insert("outputSelection".into(), json!({ "*": { "*": ["abi", "evm.bytecode.object"] } }));
        Self::new(Parts {
            name,
            source,
            abi,
            is_interface: false,
            code: [&bytecode, &deployed_bytecode],
            compiler: &metadata.compiler.version,
            standard_json: &json!({ "language": "Solidity", "sources": sources, "settings": settings }).to_string(),
        })
    }
}

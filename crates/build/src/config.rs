//! The part of foundry.toml that decides the bytecode.

use std::{fs, path::Path};

use foundry_compilers::artifacts::remappings::Remapping;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, tools};

/// Keys of the default profile that change no bytecode. Any other key is either honoured or refused.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "out", "test", "script", "libs", "cache", "cache_path", "broadcast", "verbosity", "offline", "ffi", "deny",
    "fuzz", "invariant", "fmt", "lint", "doc", "gas_reports", "gas_limit", "fs_permissions", "rpc_endpoints",
    "etherscan", "eth_rpc_url", "ignored_error_codes", "ignored_warnings_from", "extra_output", "extra_output_files",
    "auto_detect_solc", "build_info", "ast", "sizes", "threads",
];

/// Absent keys take Foundry's defaults, except for the two whose default changes with Foundry's version.
#[derive(Deserialize)]
pub(crate) struct Config {
    pub src: Option<String>,
    /// A version. The path of this crate's script stands for the version that it runs.
    #[serde(alias = "solc_version")]
    pub solc: String,
    evm_version: String,
    #[serde(default)]
    pub remappings: Vec<Remapping>,
    optimizer: Option<bool>,
    optimizer_runs: Option<u32>,
    #[serde(default)]
    via_ir: bool,
    bytecode_hash: Option<String>,
    cbor_metadata: Option<bool>,
    #[serde(flatten)]
    others: toml::Table,
}

#[derive(Deserialize)]
struct File {
    profile: Profiles,
}

#[derive(Deserialize)]
struct Profiles {
    default: Config,
}

impl Config {
    pub fn read(root: &Path) -> Result<Self, Error> {
        let path = root.join("foundry.toml");
        let text = fs::read_to_string(&path).map_err(Error::at(&path))?;
        let mut config =
            toml::from_str::<File>(&text).map_err(|error| Error::Config(error.to_string()))?.profile.default;
        if let Some(key) = config.others.keys().find(|key| !HARMLESS.contains(&key.as_str())) {
            return Err(Error::Config(format!("`{key}` may change the bytecode, and this build does not honour it")));
        }
        if root.join("remappings.txt").exists() {
            return Err(Error::Config("remappings.txt is not read: move its lines to `remappings`".into()));
        }
        if config.solc.ends_with("solc.cjs") {
            let pins: Value = serde_json::from_str(tools::PACKAGE_JSON).expect("npm accepts this file");
            config.solc = pins["dependencies"]["solc"].as_str().unwrap_or_default().to_owned();
        }
        Ok(config)
    }

    /// The `settings` of solc's standard JSON input, less the output selection.
    pub fn settings(&self) -> Value {
        // As in Foundry, naming a number of runs turns the optimizer on.
        let optimize = self.optimizer.unwrap_or(self.optimizer_runs.is_some_and(|runs| runs > 0));
        json!({
            "evmVersion": self.evm_version.to_lowercase(),
            "optimizer": { "enabled": optimize, "runs": self.optimizer_runs.unwrap_or(200) },
            "viaIR": self.via_ir,
            "metadata": {
                "bytecodeHash": self.bytecode_hash.as_deref().unwrap_or("ipfs"),
                "appendCBOR": self.cbor_metadata.unwrap_or(true),
            },
            "remappings": self.remappings,
        })
    }
}

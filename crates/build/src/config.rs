//! The part of foundry.toml that decides the bytecode.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use foundry_compilers::artifacts::{EvmVersion, remappings::Remapping};
use semver::Version;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Error;

/// Keys of the default profile that change the bytecode, and that this build does not pass on to solc.
const NOT_HONOURED: &[&str] = &[
    "additional_compiler_profiles",
    "compilation_restrictions",
    "extends",
    "extra_args",
    "libraries",
    "optimizer_details",
    "revert_strings",
    "use_literal_content",
];

/// For a source that belongs to no Foundry project.
const WITHOUT_A_PROJECT: &str = "[profile.default]
evm_version = 'cancun'
optimizer_runs = 1000
bytecode_hash = 'none'";

/// Absent keys take the defaults of the pinned forge.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub src: Option<String>,
    /// A version, or the path of a compiler.
    #[serde(alias = "solc_version")]
    pub solc: Option<String>,
    evm_version: Option<String>,
    /// After [`Config::read`], those of remappings.txt and of the libraries too.
    pub remappings: Vec<Remapping>,
    libs: Option<Vec<PathBuf>>,
    auto_detect_remappings: Option<bool>,
    optimizer: Option<bool>,
    optimizer_runs: Option<u32>,
    via_ir: bool,
    bytecode_hash: Option<String>,
    cbor_metadata: Option<bool>,
    #[serde(flatten)]
    others: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    profile: Profiles,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Profiles {
    default: Config,
}

impl Config {
    pub fn read(root: &Path) -> Result<Self, Error> {
        let text = read_if_there(&root.join("foundry.toml"))?;
        let mut config = Self::parse(text.as_deref().unwrap_or(WITHOUT_A_PROJECT))?;
        let is_set = |key: &&str| match config.others.get(*key) {
            None | Some(toml::Value::Boolean(false)) => false,
            Some(value) => value.as_array().is_none_or(|list| !list.is_empty()) && value.as_str() != Some("default"),
        };
        let refused: Vec<_> = NOT_HONOURED.iter().copied().filter(is_set).map(|key| format!("`{key}`")).collect();
        if !refused.is_empty() {
            return Err(Error::Config(format!(
                "this build would give other bytecode than forge, because it does not honour {}. Move them to another \
                 profile, or run `forge build` and name its artifact",
                refused.join(", ")
            )));
        }
        config.remappings = config.all_remappings(root)?;
        Ok(config)
    }

    fn parse(text: &str) -> Result<Self, Error> {
        toml::from_str::<File>(text).map(|file| file.profile.default).map_err(|error| Error::Config(error.to_string()))
    }

    /// In forge's order, where the first of each name counts: remappings.txt, foundry.toml, what each library's own
    /// files say, and what its folders suggest.
    fn all_remappings(&self, root: &Path) -> Result<Vec<Remapping>, Error> {
        let mut all = self.written_remappings(root)?;
        let libs = self.libs.clone().unwrap_or_else(|| vec!["lib".into()]);
        for lib in libs.iter().map(|lib| root.join(lib)).filter(|_| self.auto_detect_remappings != Some(false)) {
            let mut libraries: Vec<_> = lib.read_dir().into_iter().flatten().flatten().map(|dir| dir.path()).collect();
            libraries.sort();
            for library in libraries {
                let Some(text) = read_if_there(&library.join("foundry.toml")).ok().flatten() else { continue };
                let own = Self::parse(&text).and_then(|config| config.written_remappings(&library)).unwrap_or_default();
                let placed = |remapping: Remapping| Remapping {
                    path: library.join(&remapping.path).display().to_string(),
                    ..remapping
                };
                all.extend(own.into_iter().map(placed));
            }
            all.extend(Remapping::find_many(&lib));
        }

        let mut unique: Vec<Remapping> = Vec::new();
        for mut remapping in all {
            // Through text, which gives each folder its final slash.
            let remapping: Remapping = remapping.strip_prefix(root).to_string().parse().map_err(invalid_remapping)?;
            if !unique.iter().any(|first| (&first.context, &first.name) == (&remapping.context, &remapping.name)) {
                unique.push(Remapping { path: remapping.path.trim_start_matches("./").to_owned(), ..remapping });
            }
        }
        Ok(unique)
    }

    fn written_remappings(&self, folder: &Path) -> Result<Vec<Remapping>, Error> {
        let text = read_if_there(&folder.join("remappings.txt"))?.unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines
            .map(|line| line.parse().map_err(invalid_remapping))
            .chain(self.remappings.iter().cloned().map(Ok))
            .collect()
    }

    /// The `settings` of solc's standard JSON input, less the output selection.
    pub fn settings(&self, solc: Option<&Version>) -> Result<Value, Error> {
        // As in Foundry, naming a number of runs turns the optimizer on.
        let optimize = self.optimizer.unwrap_or(self.optimizer_runs.is_some_and(|runs| runs > 0));
        let mut settings = json!({
            "evmVersion": null,
            "optimizer": { "enabled": optimize, "runs": self.optimizer_runs.unwrap_or(200) },
            "viaIR": self.via_ir,
            "metadata": {
                "bytecodeHash": self.bytecode_hash.as_deref().unwrap_or("ipfs"),
                "appendCBOR": self.cbor_metadata.unwrap_or(true),
            },
            "remappings": self.remappings,
        });
        let asked = self.evm_version.as_ref().map(|name| name.to_lowercase().parse::<EvmVersion>()).transpose();
        let fork = match (asked.map_err(Error::Config)?, solc) {
            // As in Foundry, a fork that the compiler does not know stands for the latest that it does.
            (asked, Some(solc)) => asked.unwrap_or(EvmVersion::Osaka).normalize_version_solc(solc),
            (asked, None) => asked,
        };
        settings["evmVersion"] = json!(fork.unwrap_or(EvmVersion::Cancun).to_string());
        Ok(settings)
    }
}

fn invalid_remapping(error: impl ToString) -> Error {
    Error::Config(error.to_string())
}

fn read_if_there(path: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text.map_err(Error::at(path))?.trim_start_matches('\u{feff}').to_owned())),
    }
}

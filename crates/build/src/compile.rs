//! Runs solc on each unit of a project that is not in the cache.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use alloy_primitives::keccak256;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Contract, Error, Project,
    compiler::CompilerChoice,
    config::ForgeConfig,
    contract::is_game_or_app,
    sources::{self, CompilationUnit, Sources},
    tools,
};

/// The result of a build.
#[derive(Debug, Default)]
pub struct Output {
    /// The interfaces and deployable contracts of the target, by name.
    pub contracts: BTreeMap<String, Contract>,
    /// solc's warnings.
    pub warnings: BTreeSet<String>,
    /// The files and folders that the result depends on.
    pub inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
enum OutputSelection {
    Bindings,
    GamesAndApps,
    Deployable,
}

#[derive(Serialize, Deserialize)]
struct CompiledUnit {
    contracts: Vec<Contract>,
    warnings: Vec<String>,
}

impl Project {
    /// Compiles what has changed since the last build with this cache.
    ///
    /// # Errors
    ///
    /// Fails if a tool cannot be installed, if foundry.toml has a setting that this crate does not support, if the
    /// sources do not compile, or if a contract cannot be used, for example because it needs a linked library.
    pub fn compile(&self) -> Result<Output, Error> {
        self.build(OutputSelection::Bindings)
    }

    /// Compiles only the target's games, and returns them in order of name. That is quicker than [`Self::compile`],
    /// because it skips the output that only bindings need.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::compile`] does.
    pub fn games(&self) -> Result<Vec<Contract>, Error> {
        let mut games = self.games_and_apps()?;
        games.retain(|contract| contract.kind.is_game());
        Ok(games)
    }

    /// Like [`Self::games`], with the apps too: the other contracts that inherit `AppMeta` or `RivalryMemory`.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::compile`] does.
    pub fn games_and_apps(&self) -> Result<Vec<Contract>, Error> {
        Ok(self.build(OutputSelection::GamesAndApps)?.contracts.into_values().collect())
    }

    /// Like [`Self::games`], for every contract of the target that has code, whatever it inherits.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::compile`] does.
    pub fn deployable(&self) -> Result<Vec<Contract>, Error> {
        Ok(self.build(OutputSelection::Deployable)?.contracts.into_values().collect())
    }

    /// Returns the solc that the project asks for, or else the pinned one, as a program that forge can run too.
    ///
    /// # Errors
    ///
    /// Fails if the project's settings cannot be read, or if the compiler cannot be installed.
    pub fn solc_program(&self) -> Result<PathBuf, Error> {
        match CompilerChoice::read(self, &ForgeConfig::read(self)?)? {
            CompilerChoice::Named(compiler) => compiler.program(),
            CompilerChoice::Picked(_) => tools::solc_of(&tools::pinned_solc_version()),
        }
    }

    /// Like [`Self::compile`], for the file that an import such as `turngrid/Referee.sol` resolves to in this project.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::compile`] does, and if the project has no such file.
    pub fn compile_import(&self, import: &str) -> Result<Output, Error> {
        let target = sources::resolve("", import, &ForgeConfig::read(self)?.remappings);
        Self { target: Some(target), ..self.clone() }.compile()
    }

    fn build(&self, wanted: OutputSelection) -> Result<Output, Error> {
        fs::create_dir_all(&self.cache).map_err(Error::at(&self.cache))?;
        let config = ForgeConfig::read(self)?;
        let choice = CompilerChoice::read(self, &config)?;
        let mut sources = Sources::read(self, &config)?;
        sources.leave_out(|file| self.profiles.contains_key(file));
        let compile = |unit: &CompilationUnit| self.compile_unit(&config, &choice, &sources, unit, wanted);
        let (units, profiles): (Vec<_>, Vec<_>) = rayon::join(
            || sources.units().par_iter().map(compile).collect(),
            || self.profiles.par_iter().map(|(file, profile)| self.with_profile(file, profile).build(wanted)).collect(),
        );

        let mut output =
            Output { inputs: [sources.paths.clone(), config.files(&self.root)].concat(), ..Output::default() };
        for compiled in units {
            output.add(compiled?)?;
        }
        for built in profiles {
            let built = built?;
            output.contracts.extend(built.contracts);
            output.warnings.extend(built.warnings);
        }
        Ok(output)
    }

    /// The project that compiles only `file`, with a profile of foundry.toml.
    fn with_profile(&self, file: &str, profile: &str) -> Self {
        let mut project = Self { target: Some(file.to_owned()), profiles: BTreeMap::new(), ..self.clone() };
        project.environment.insert("FOUNDRY_PROFILE".into(), profile.into());
        project
    }

    fn compile_unit(
        &self,
        config: &ForgeConfig,
        choice: &CompilerChoice,
        sources: &Sources,
        unit: &CompilationUnit,
        wanted: OutputSelection,
    ) -> Result<CompiledUnit, Error> {
        let own: BTreeSet<&str> =
            unit.files.keys().filter(|name| sources.own.contains(*name)).map(String::as_str).collect();
        let solc = choice.for_file(&unit.top, &sources.pragmas(unit));
        let input = standard_input(config.settings(&solc.version), unit, &own, wanted).to_string();
        let key = format!("{} {wanted:?} {solc:?} {input}", env!("CARGO_PKG_VERSION"));
        let entry = self.cache.join(format!("{}.json", keccak256(key)));
        if let Some(cached) = fs::read(&entry).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(cached);
        }

        let output = solc.compile(&input, &self.cache)?;
        let messages = |severity: &str| -> Vec<String> {
            let matching = output.errors.iter().filter(|diagnostic| diagnostic.severity == severity);
            matching.map(|diagnostic| diagnostic.formatted_message.trim_end().to_owned()).collect()
        };
        if !messages("error").is_empty() {
            return Err(Error::Solidity(messages("error").join("\n\n")));
        }
        let contracts = match wanted {
            OutputSelection::Bindings => output.contracts(&own, &input)?,
            OutputSelection::GamesAndApps => output.deployable(is_game_or_app, &input)?,
            OutputSelection::Deployable => output.deployable(|_, _| true, &input)?,
        };
        let compiled = CompiledUnit { contracts, warnings: messages("warning") };
        fs::write(&entry, json!(compiled).to_string()).map_err(Error::at(&entry))?;
        Ok(compiled)
    }
}

impl Output {
    fn add(&mut self, compiled: CompiledUnit) -> Result<(), Error> {
        self.warnings.extend(compiled.warnings);
        for contract in compiled.contracts {
            let first = self.contracts.entry(contract.name.clone()).or_insert_with(|| contract.clone());
            if first.source != contract.source {
                let problem = format!("is also defined in {}: rename one", first.source);
                return Err(Error::Contract { file: contract.source, name: contract.name, problem });
            }
        }
        Ok(())
    }
}

fn standard_input(mut settings: Value, unit: &CompilationUnit, own: &BTreeSet<&str>, wanted: OutputSelection) -> Value {
    settings["outputSelection"] = match wanted {
        OutputSelection::Bindings => json!({ "*": { "": ["ast"], "*": ["abi"] } }),
        OutputSelection::GamesAndApps | OutputSelection::Deployable => json!({}),
    };
    let outputs =
        ["abi", "metadata", "evm.bytecode.object", "evm.deployedBytecode.object", "evm.deployedBytecode.sourceMap"];
    for name in own {
        settings["outputSelection"][name] = json!({ "*": outputs });
    }
    let sources: Map<_, _> = unit.files.iter().map(|(name, text)| (name.clone(), json!({ "content": text }))).collect();
    json!({ "language": "Solidity", "sources": sources, "settings": settings })
}

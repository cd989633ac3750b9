//! Runs solc on the units that changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process, thread,
};

use alloy_primitives::keccak256;
use foundry_compilers::solc::Solc;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Contract, Error, codegen,
    config::Config,
    contract::SolcOutput,
    sources::{Sources, Unit},
    tools,
};

/// A folder with a foundry.toml.
#[derive(Clone, Debug)]
pub struct Project {
    /// Where foundry.toml is.
    pub root: PathBuf,
    /// The source folder, relative to the root, if it is not foundry.toml's `src`.
    pub folder: Option<String>,
    /// Where compiled units are kept between builds.
    pub cache: PathBuf,
    /// The compiler to run.
    pub solc: PathBuf,
}

/// The result of a build.
#[derive(Debug, Default)]
pub struct Output {
    /// The interfaces and deployable contracts of the source folder, by name.
    pub contracts: BTreeMap<String, Contract>,
    /// solc's warnings.
    pub warnings: BTreeSet<String>,
    /// The files and folders that the result depends on.
    pub inputs: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Compiled {
    contracts: Vec<Contract>,
    warnings: Vec<String>,
}

/// Compiles the calling crate's contracts and writes `$OUT_DIR/contracts.rs`. For use in `build.rs`: on an error it
/// prints the cause and exits.
pub fn build() {
    run_build_script(None);
}

/// [`build`] for a folder other than foundry.toml's `src`, such as one of test fixtures.
pub fn build_folder(folder: &str) {
    run_build_script(Some(folder.to_owned()));
}

fn run_build_script(folder: Option<String>) {
    let from_cargo = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    let (root, out) = (from_cargo("CARGO_MANIFEST_DIR"), from_cargo("OUT_DIR"));
    println!("cargo::rerun-if-env-changed=SOLC_PATH");
    let built = tools::solc().and_then(|solc| {
        let output = Project { root, folder, cache: out.join("solc"), solc }.compile()?;
        for input in &output.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for line in output.warnings.iter().flat_map(|warning| warning.lines()) {
            println!("cargo::warning={line}");
        }
        codegen::write(&output.contracts, &out)
    });
    if let Err(error) = built {
        eprintln!("{error}");
        process::exit(1);
    }
}

impl Project {
    /// Compiles what has changed since the last build with this cache.
    pub fn compile(&self) -> Result<Output, Error> {
        let config = Config::read(&self.root)?;
        let folder = self.folder.as_deref().or(config.src.as_deref()).unwrap_or("src");
        let sources = Sources::read(&self.root, folder, &config.remappings)?;
        fs::create_dir_all(&self.cache).map_err(Error::at(&self.cache))?;

        let mut output = Output { inputs: sources.paths.clone(), ..Output::default() };
        output.inputs.push(self.root.join("foundry.toml"));
        for batch in sources.units().chunks(thread::available_parallelism().map_or(1, usize::from)) {
            let results: Vec<_> = thread::scope(|scope| {
                let runs: Vec<_> =
                    batch.iter().map(|unit| scope.spawn(|| self.compile_unit(&config, unit, &sources.own))).collect();
                runs.into_iter().map(|run| run.join().expect("compiling a unit does not panic")).collect()
            });
            for compiled in results {
                output.add(compiled?)?;
            }
        }
        Ok(output)
    }

    fn compile_unit(&self, config: &Config, unit: &Unit, own: &BTreeSet<String>) -> Result<Compiled, Error> {
        let own: BTreeSet<&str> = unit.keys().filter(|name| own.contains(*name)).map(String::as_str).collect();
        let input = standard_input(config, unit, &own);
        let input_text = input.to_string();
        let key = format!("{} {} {} {input_text}", env!("CARGO_PKG_VERSION"), config.solc, self.solc.display());
        let entry = self.cache.join(format!("{}.json", keccak256(key)));
        if let Some(cached) = fs::read(&entry).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(cached);
        }

        let solc = open_solc(&self.solc, &config.solc)?;
        let output: SolcOutput = solc.compile_as(&input).map_err(|error| Error::Compiler(error.to_string()))?;
        let messages = |severity: &str| -> Vec<String> {
            let matching = output.errors.iter().filter(|diagnostic| diagnostic.severity == severity);
            matching.map(|diagnostic| diagnostic.formatted_message.trim_end().to_owned()).collect()
        };
        if !messages("error").is_empty() {
            return Err(Error::Solidity(messages("error").join("\n\n")));
        }
        // The build metadata goes on to name the platform, which differs between builds of one compiler.
        let commit: Vec<&str> = solc.version.build.split('.').take(2).collect();
        let compiler = format!("{}+{}", solc.version_short(), commit.join("."));
        let contracts = output.contracts(&own, &compiler, &input_text)?;
        let compiled = Compiled { contracts, warnings: messages("warning") };
        fs::write(&entry, json!(compiled).to_string()).map_err(Error::at(&entry))?;
        Ok(compiled)
    }
}

impl Output {
    fn add(&mut self, compiled: Compiled) -> Result<(), Error> {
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

fn open_solc(path: &Path, wanted: &str) -> Result<Solc, Error> {
    let solc = Solc::new(path).map_err(|error| Error::Compiler(error.to_string()))?;
    let found = solc.version_short();
    if found.to_string() != wanted {
        let path = path.display();
        return Err(Error::Compiler(format!(
            "foundry.toml asks for {wanted}, but {path} is {found}. SOLC_PATH names the compiler to use"
        )));
    }
    Ok(solc)
}

fn standard_input(config: &Config, unit: &Unit, own: &BTreeSet<&str>) -> Value {
    let mut settings = config.settings();
    settings["outputSelection"] = json!({ "*": { "": ["ast"], "*": ["abi"] } });
    for name in own {
        settings["outputSelection"][name] = json!({ "*": ["evm.bytecode.object", "evm.deployedBytecode.object"] });
    }
    let sources: Map<_, _> = unit.iter().map(|(name, text)| (name.clone(), json!({ "content": text }))).collect();
    json!({ "language": "Solidity", "sources": sources, "settings": settings })
}

//! Runs solc on the units that changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process, thread,
};

use alloy_primitives::keccak256;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Contract, Error, codegen,
    compiler::Compiler,
    config::Config,
    sources::{Sources, Unit},
};

/// What solc adds when an import is missing. It is given every file that exists, so this would mislead.
const NO_CALLBACK: &str = ": File import callback not supported";
const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts");

/// A folder with a foundry.toml.
#[derive(Clone, Debug)]
pub struct Project {
    /// Where foundry.toml is.
    pub root: PathBuf,
    /// The source folder or the one file to compile, relative to the root, if it is not foundry.toml's `src`.
    pub target: Option<String>,
    /// Where compiled units are kept between builds.
    pub cache: PathBuf,
    /// The compiler to run, if not the one that the project asks for.
    pub solc: Option<PathBuf>,
    /// The text of `turngrid/NAME`, for a project that has no copy of its own.
    pub library: fn(name: &str) -> Option<String>,
}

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

fn run_build_script(target: Option<String>) {
    let from_cargo = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    let (root, out) = (from_cargo("CARGO_MANIFEST_DIR"), from_cargo("OUT_DIR"));
    println!("cargo::rerun-if-env-changed=SOLC_PATH");
    println!("cargo::rerun-if-changed={LIBRARY}");
    let built = Project { target, ..Project::new(root, out.join("solc")) }.compile().and_then(|output| {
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
    /// The project at `root`, with `SOLC_PATH` as its compiler if that is set, and this crate's contracts.
    pub fn new(root: PathBuf, cache: PathBuf) -> Self {
        let library = |name: &str| fs::read_to_string(Path::new(LIBRARY).join(name)).ok();
        Self { root, target: None, cache, solc: env::var_os("SOLC_PATH").map(PathBuf::from), library }
    }

    /// One source file, in the nearest project above it. With none, it is compiled with TurnGrid's own settings.
    pub fn of_file(file: &Path, cache: PathBuf) -> Result<Self, Error> {
        let file = file.canonicalize().map_err(Error::at(file))?;
        let root = file.ancestors().find(|folder| folder.join("foundry.toml").is_file()).or(file.parent());
        let root = root.unwrap_or(&file);
        let target = file.strip_prefix(root).ok().map(|name| name.to_string_lossy().into_owned());
        Ok(Self { target, ..Self::new(root.to_owned(), cache) })
    }

    /// Compiles what has changed since the last build with this cache.
    pub fn compile(&self) -> Result<Output, Error> {
        let config = Config::read(&self.root)?;
        let target = self.target.as_deref().or(config.src.as_deref()).unwrap_or("src");
        let sources = Sources::read(self, target, &config.remappings)?;
        fs::create_dir_all(&self.cache).map_err(Error::at(&self.cache))?;

        let mut output = Output { inputs: sources.paths.clone(), ..Output::default() };
        let settings = ["foundry.toml", "remappings.txt"].map(|name| self.root.join(name));
        // Cargo takes a missing file for a changed one.
        output.inputs.extend(settings.into_iter().filter(|path| path.exists()));
        for batch in sources.units().chunks(thread::available_parallelism().map_or(1, usize::from)) {
            let results: Vec<_> = thread::scope(|scope| {
                let runs: Vec<_> =
                    batch.iter().map(|unit| scope.spawn(|| self.compile_unit(&config, unit, &sources))).collect();
                runs.into_iter().map(|run| run.join().expect("compiling a unit does not panic")).collect()
            });
            for compiled in results {
                output.add(compiled?)?;
            }
        }
        Ok(output)
    }

    fn compile_unit(&self, config: &Config, unit: &Unit, sources: &Sources) -> Result<Compiled, Error> {
        let own: BTreeSet<&str> = unit.keys().filter(|name| sources.own.contains(*name)).map(String::as_str).collect();
        let solc = Compiler::choose(&self.root, config, self.solc.as_deref(), &sources.pragmas(unit));
        let input = standard_input(config.settings(solc.version.as_ref())?, unit, &own).to_string();
        let key = format!("{} {solc:?} {input}", env!("CARGO_PKG_VERSION"));
        let entry = self.cache.join(format!("{}.json", keccak256(key)));
        if let Some(cached) = fs::read(&entry).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(cached);
        }

        let output = solc.run(&input)?;
        let messages = |severity: &str| -> Vec<String> {
            let matching = output.errors.iter().filter(|diagnostic| diagnostic.severity == severity);
            matching.map(|diagnostic| diagnostic.formatted_message.trim_end().to_owned()).collect()
        };
        if !messages("error").is_empty() {
            return Err(Error::Solidity(messages("error").join("\n\n").replace(NO_CALLBACK, ".")));
        }
        let contracts = output.contracts(&own, &input)?;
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

fn standard_input(mut settings: Value, unit: &Unit, own: &BTreeSet<&str>) -> Value {
    settings["outputSelection"] = json!({ "*": { "": ["ast"], "*": ["abi"] } });
    for name in own {
        settings["outputSelection"][name] =
            json!({ "*": ["metadata", "evm.bytecode.object", "evm.deployedBytecode.object"] });
    }
    let sources: Map<_, _> = unit.iter().map(|(name, text)| (name.clone(), json!({ "content": text }))).collect();
    json!({ "language": "Solidity", "sources": sources, "settings": settings })
}

//! Runs solc on the units that changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsString,
    fs,
    path::{Component, Path, PathBuf},
    process, thread,
};

use alloy_primitives::keccak256;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Contract, Error, codegen,
    compiler::Choice,
    config::{Config, VARIABLES},
    sources::{self, Sources, Unit},
};

/// For a source that belongs to no Foundry project.
const WITHOUT_A_PROJECT: [(&str, &str); 3] =
    [("FOUNDRY_EVM_VERSION", "cancun"), ("FOUNDRY_OPTIMIZER_RUNS", "1000"), ("FOUNDRY_BYTECODE_HASH", "none")];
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
    /// The variables under which forge is asked for the settings.
    pub environment: BTreeMap<OsString, OsString>,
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

#[derive(Clone, Copy)]
enum Wanted {
    Bindings,
    Games,
}

#[derive(Serialize, Deserialize)]
struct Compiled {
    contracts: Vec<Contract>,
    warnings: Vec<String>,
}

/// Compiles the calling crate's contracts and writes `$OUT_DIR/contracts.rs`. For use in `build.rs`: on an error it
/// prints the cause and exits.
pub fn build() {
    run_build_script(|project| project);
}

/// [`build`] for a folder other than foundry.toml's `src`, such as one of test fixtures.
pub fn build_folder(folder: &str) {
    run_build_script(|project| Project { target: Some(folder.to_owned()), ..project });
}

/// [`build`] for a crate whose bytecode must not depend on who builds it. See [`Project::sealed`].
pub fn build_sealed() {
    run_build_script(Project::sealed);
}

fn run_build_script(adjust: impl FnOnce(Project) -> Project) {
    let from_cargo = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    let (root, out) = (from_cargo("CARGO_MANIFEST_DIR"), from_cargo("OUT_DIR"));
    println!("cargo::rerun-if-env-changed=SOLC_PATH");
    println!("cargo::rerun-if-changed={LIBRARY}");
    VARIABLES.split(' ').for_each(|name| println!("cargo::rerun-if-env-changed=FOUNDRY_{name}"));
    let built = adjust(Project::new(root, out.join("solc"))).compile().and_then(|output| {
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
    /// The project at `root`, as forge sees it from this process, with `SOLC_PATH` as its compiler if that is set. A
    /// folder with no foundry.toml gets TurnGrid's own settings.
    pub fn new(root: PathBuf, cache: PathBuf) -> Self {
        let library = |name: &str| fs::read_to_string(Path::new(LIBRARY).join(name)).ok();
        let (solc, environment) = (env::var_os("SOLC_PATH").map(PathBuf::from), env::vars_os().collect());
        let mut project = Self { root, target: None, cache, solc, environment, library };
        if !project.has_settings() {
            project = project.sealed();
            project.environment.extend(WITHOUT_A_PROJECT.map(|(name, value)| (name.into(), value.into())));
        }
        project
    }

    /// One source file, in the nearest project above it.
    pub fn of_file(file: &Path, cache: PathBuf) -> Result<Self, Error> {
        let file = whole_path(file)?;
        let root = Self::root_above(&file).or(file.parent()).unwrap_or(&file);
        let target = file.strip_prefix(root).ok().map(|name| name.to_string_lossy().into_owned());
        Ok(Self { target, ..Self::new(root.to_owned(), cache) })
    }

    /// The nearest folder with a foundry.toml, from an absolute path upwards.
    pub fn root_above(path: &Path) -> Option<&Path> {
        path.ancestors().find(|folder| folder.join("foundry.toml").is_file())
    }

    /// The same project by its own files alone: with no `FOUNDRY_*` variable, and no `~/.foundry/foundry.toml`.
    pub fn sealed(self) -> Self {
        Self { environment: [("HOME".into(), self.cache.clone().into())].into(), ..self }
    }

    /// Compiles what has changed since the last build with this cache.
    pub fn compile(&self) -> Result<Output, Error> {
        self.build(Wanted::Bindings)
    }

    /// The target's games, by name. It is quicker than [`Self::compile`], since it leaves out what only bindings need.
    pub fn games(&self) -> Result<Vec<Contract>, Error> {
        Ok(self.build(Wanted::Games)?.contracts.into_values().collect())
    }

    /// [`Self::compile`] for the file that the project's sources get from an import, such as `turngrid/Referee.sol`.
    pub fn compile_import(&self, import: &str) -> Result<Output, Error> {
        let target = sources::resolve("", import, &Config::read(self)?.remappings);
        Self { target: Some(target), ..self.clone() }.compile()
    }

    pub(crate) fn has_settings(&self) -> bool {
        self.root.join("foundry.toml").is_file()
    }

    fn build(&self, wanted: Wanted) -> Result<Output, Error> {
        fs::create_dir_all(&self.cache).map_err(Error::at(&self.cache))?;
        let config = Config::read(self)?;
        let (choice, sources) = (Choice::read(self, &config)?, Sources::read(self, &config)?);
        let compile = |unit: &Unit| self.compile_unit(&config, &choice, &sources, unit, wanted);

        let mut output =
            Output { inputs: [sources.paths.clone(), config.files(&self.root)].concat(), ..Output::default() };
        for batch in sources.units().chunks(thread::available_parallelism().map_or(1, usize::from)) {
            let results: Vec<_> = thread::scope(|scope| {
                let runs: Vec<_> = batch.iter().map(|unit| scope.spawn(|| compile(unit))).collect();
                runs.into_iter().map(|run| run.join().expect("compiling a unit does not panic")).collect()
            });
            for compiled in results {
                output.add(compiled?)?;
            }
        }
        Ok(output)
    }

    fn compile_unit(
        &self,
        config: &Config,
        choice: &Choice,
        sources: &Sources,
        unit: &Unit,
        wanted: Wanted,
    ) -> Result<Compiled, Error> {
        let own: BTreeSet<&str> =
            unit.files.keys().filter(|name| sources.own.contains(*name)).map(String::as_str).collect();
        let solc = choice.for_file(&unit.top, &sources.pragmas(unit));
        let input = standard_input(config.settings(&solc.version), unit, &own, wanted).to_string();
        let key = format!("{} {solc:?} {input}", env!("CARGO_PKG_VERSION"));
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
            Wanted::Bindings => output.contracts(&own, &input)?,
            Wanted::Games => output.games(&input)?,
        };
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

/// forge names a source by its place in the project, even if that is a link to somewhere else. Any other path is
/// resolved, to find the project that its file is in.
fn whole_path(file: &Path) -> Result<PathBuf, Error> {
    let written = std::path::absolute(file).map_err(Error::at(file))?;
    let is_plain = !written.components().any(|part| part == Component::ParentDir);
    if is_plain && Project::root_above(&written).is_some() {
        Ok(written)
    } else {
        file.canonicalize().map_err(Error::at(file))
    }
}

fn standard_input(mut settings: Value, unit: &Unit, own: &BTreeSet<&str>, wanted: Wanted) -> Value {
    settings["outputSelection"] = match wanted {
        Wanted::Bindings => json!({ "*": { "": ["ast"], "*": ["abi"] } }),
        Wanted::Games => json!({}),
    };
    let outputs =
        ["abi", "metadata", "evm.bytecode.object", "evm.deployedBytecode.object", "evm.deployedBytecode.sourceMap"];
    for name in own {
        settings["outputSelection"][name] = json!({ "*": outputs });
    }
    let sources: Map<_, _> = unit.files.iter().map(|(name, text)| (name.clone(), json!({ "content": text }))).collect();
    json!({ "language": "Solidity", "sources": sources, "settings": settings })
}

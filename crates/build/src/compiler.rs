//! Which solc a project wants, and running it.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use semver::{Version, VersionReq};

use crate::{Error, config::Config, contract::SolcOutput, tools};

/// At least one of the two is known.
#[derive(Debug)]
pub(crate) struct Compiler {
    pub version: Option<Version>,
    path: Option<PathBuf>,
}

impl Compiler {
    /// What foundry.toml names. Failing that, the pinned version if the pragmas allow it, and else one that they name.
    pub fn choose(root: &Path, config: &Config, given: Option<&Path>, pragmas: &[&VersionReq]) -> Self {
        let path = given.map(Path::to_owned);
        let pinned = Version::parse(&tools::pinned_solc_version()).expect("package.json pins one version");
        let version = match config.solc.as_deref() {
            // This crate's script stands for the version that it runs.
            Some(script) if script.ends_with("solc.cjs") => Some(pinned),
            Some(named) => match Version::parse(named) {
                Ok(version) => Some(version),
                Err(_) => return Self { version: None, path: path.or_else(|| Some(root.join(named))) },
            },
            None if path.is_some() => None,
            None => {
                let bounds = pragmas.iter().flat_map(|pragma| &pragma.comparators);
                let named = bounds.map(|at| Version::new(at.major, at.minor.unwrap_or(0), at.patch.unwrap_or(0)));
                let fits = |version: &Version| pragmas.iter().all(|pragma| pragma.matches(version));
                // If none fits, solc says which pragma it is.
                [pinned.clone()].into_iter().chain(named).find(fits).or(Some(pinned))
            }
        };
        Self { version, path }
    }

    pub fn run(&self, input: &str) -> Result<SolcOutput, Error> {
        let program = match (&self.path, &self.version) {
            (Some(path), _) => path.clone(),
            (None, version) => tools::solc_of(&version.as_ref().expect("one of the two is known").to_string())?,
        };
        let failed = |problem: &dyn std::fmt::Display| Error::Compiler(format!("{}: {problem}", program.display()));
        let mut solc = Command::new(&program);
        solc.arg("--standard-json").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut solc = solc.spawn().map_err(|error| failed(&error))?;
        // solc reads all of its input before it writes. If it dies first, its own words say more than a broken pipe.
        solc.stdin.take().expect("it was piped").write_all(input.as_bytes()).ok();
        let ran = solc.wait_with_output().map_err(|error| failed(&error))?;
        if !ran.status.success() {
            return Err(failed(&String::from_utf8_lossy(&ran.stderr).trim()));
        }
        let output: SolcOutput = serde_json::from_slice(&ran.stdout).map_err(|error| failed(&error))?;

        let found = output.compiler();
        let found = found.as_deref().and_then(|long| long.split('+').next());
        match (&self.version, found) {
            (Some(wanted), Some(found)) if wanted.to_string() != found => Err(Error::Compiler(format!(
                "foundry.toml asks for {wanted}, but {} is {found}. SOLC_PATH names the compiler to use",
                program.display()
            ))),
            _ => Ok(output),
        }
    }
}

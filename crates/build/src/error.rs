use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a build, or the installation of a tool, failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Node.js or npm is not installed.
    #[error("Node.js was not found: install it with npm (https://nodejs.org), which fetches solc, forge and anvil")]
    NodeMissing,
    /// A pinned tool could not be installed.
    #[error("could not install the pinned tools: {0}")]
    Install(String),
    /// forge cannot read the project's settings, or they ask for something that the build does not honour.
    #[error("the project's settings: {0}")]
    Config(String),
    /// The compiler did not run, or is the wrong version.
    #[error("solc: {0}")]
    Compiler(String),
    /// The sources do not compile. Holds solc's own messages.
    #[error("{0}")]
    Solidity(String),
    /// A contract compiled, but cannot be used.
    #[error("{file}: {name} {problem}")]
    Contract {
        /// The source file.
        file: String,
        /// The contract.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A JSON file is not what `forge build` writes.
    #[error("{} is not a forge artifact, as out/Game.sol/Game.json is: {problem}", path.display())]
    NotAnArtifact {
        /// The file.
        path: PathBuf,
        /// What it lacks.
        problem: String,
    },
    /// A source was edited after forge built the artifact.
    #[error("{changed} has changed since {} was built: run `forge build`", path.display())]
    StaleArtifact {
        /// The artifact.
        path: PathBuf,
        /// The source.
        changed: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::File { path, cause }
    }
}

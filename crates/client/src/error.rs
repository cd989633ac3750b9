use std::{
    io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use alloy_primitives::{Address, B256, Bytes};
use turngrid_bindings::{ARTIFACTS, ITurnGame::ITurnGameErrors, sol_types::SolInterface};
use turngrid_evm::{Decoder, json::FieldError};

/// The result of anything that the client does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Decodes the calls, events and errors of every contract in this build.
pub static DECODER: LazyLock<Decoder> =
    LazyLock::new(|| Decoder::new(ARTIFACTS.iter().map(|artifact| &**artifact.abi)));

/// What can go wrong. No message holds a key, or the secret parts of a URL.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A contract reverted with this data.
    #[error("reverted: {}", DECODER.explain_revert(.0))]
    Reverted(Bytes),
    /// A call ran and failed without reverting, or could not be run.
    #[error("the call {0}")]
    Execution(turngrid_evm::Error),
    /// No answer came, or none in time.
    #[error("no answer from {server}: {cause}")]
    Unreachable {
        /// The server's scheme, host and port.
        server: String,
        /// What happened instead.
        cause: String,
    },
    /// A server answered with an error.
    #[error("{server} refused {request}: {reason}")]
    Refused {
        /// The server's scheme, host and port.
        server: String,
        /// The method or route.
        request: String,
        /// The server's own words.
        reason: String,
    },
    /// A transaction was mined and failed, and simulating it again gave no reason.
    #[error("transaction {0} failed")]
    Failed(B256),
    /// A transaction was not mined.
    #[error("{0}")]
    NotMined(String),
    /// The address has no code.
    #[error("there is no contract at {0} on this chain: run `turngrid deploy`, or check the address and the node")]
    NoContract(Address),
    /// The contract does not answer as a game does.
    #[error("the contract at {0} is not a TurnGame")]
    NotAGame(Address),
    /// A manifest is malformed.
    #[error("{0}")]
    Manifest(#[from] FieldError),
    /// A strategy gave no usable answer.
    #[error("{0}")]
    Strategy(String),
    /// The input, or the state of the chain, does not allow what was asked.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// The game's own error, if this is a revert with one.
    pub fn game_error(&self) -> Option<ITurnGameErrors> {
        if let Self::Reverted(data) = self { ITurnGameErrors::abi_decode(data).ok() } else { None }
    }

    /// Whether a contract failed the call, as opposed to anything on the way to it.
    pub fn is_from_contract(&self) -> bool {
        use turngrid_evm::Error::{BadReturn, Halted};
        matches!(self, Self::Reverted(_) | Self::Execution(BadReturn(_) | Halted(_)))
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::File { path, cause }
    }
}

impl From<turngrid_evm::Error> for Error {
    fn from(error: turngrid_evm::Error) -> Self {
        match error {
            turngrid_evm::Error::Reverted(data) => Self::Reverted(data),
            other => Self::Execution(other),
        }
    }
}

use std::{io, path::PathBuf};

use turngrid_evm::json::FieldError;

/// The result of reading or following a manifest.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a manifest could not be read or followed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The manifest is malformed.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// The chain, or the server of a page, failed.
    #[error(transparent)]
    Chain(#[from] turngrid_chain::Error),
    /// A file could not be read.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, ffi};

/// Why an index could not be kept or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The chain, or a contract on it, failed.
    #[error(transparent)]
    Chain(#[from] turngrid_chain::Error),
    /// The game's rules failed.
    #[error(transparent)]
    Rules(#[from] turngrid_rules::Error),
    /// The logs of a match do not add up to the contract's own state.
    #[error("{}", crate::Error::MissingLogs(*.0))]
    MissingLogs(u64),
    /// The file does not hold what was written to it.
    #[error(
        "the index {} is damaged ({cause}): stop the gateway and remove that file, and it is built again from the chain",
        path.display()
    )]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What SQLite says.
        cause: rusqlite::Error,
    },
    /// The file could not be opened, read or written.
    #[error("the index {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What SQLite says.
        cause: rusqlite::Error,
    },
    /// The file is a later release's.
    #[error(
        "the index {} has version {version}, which this turngrid cannot read: remove it, and it is built again",
        path.display()
    )]
    LaterVersion {
        /// The file.
        path: PathBuf,
        /// Its version.
        version: i64,
    },
}

/// The result of keeping or reading an index.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(super) fn sqlite(path: &Path, cause: rusqlite::Error) -> Self {
        let path = path.to_owned();
        if is_damage(&cause) { Self::Damaged { path, cause } } else { Self::File { path, cause } }
    }
}

/// Whether SQLite failed for what is in a file, and not for want of room, rights or a lock. The statements are fixed,
/// so a missing table or a value of another type is damage too.
pub fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
}

/// Reads all of a database, and fails if it is damaged.
pub fn check_integrity(connection: &Connection) -> rusqlite::Result<()> {
    match connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))?.as_str() {
        "ok" => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None)),
    }
}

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
    /// SQLite failed.
    #[error("the index: {0}")]
    Database(#[from] rusqlite::Error),
    /// The file has this version, which is a later release's.
    #[error("the index has version {0}, which this turngrid cannot read: remove it, and it is built again")]
    LaterVersion(i64),
}

/// The result of keeping or reading an index.
pub type Result<T, E = Error> = std::result::Result<T, E>;

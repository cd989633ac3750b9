/// Why logs could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The chain, or a contract on it, failed.
    #[error(transparent)]
    Chain(#[from] turngrid_chain::Error),
    /// The logs of a match do not add up to the contract's own state.
    #[error("the node lacks some logs of match {0}: it may be behind, or have dropped them")]
    MissingLogs(u64),
}

/// The result of reading logs.
pub type Result<T, E = Error> = std::result::Result<T, E>;

use std::{io, process::ExitStatus, time::Duration};

/// Why an engine or a model gave no usable answer.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// An engine could not be started or read.
    #[error("the engine could not be run: {0}")]
    NotRun(#[from] io::Error),
    /// An engine ended with an error.
    #[error("the engine failed with {0}")]
    Crashed(ExitStatus),
    /// It took longer than this.
    #[error("no answer in {:.1} s", .0.as_secs_f64())]
    TooSlow(Duration),
    /// It wrote more than this many bytes.
    #[error("the answer has more than {0} bytes")]
    TooLong(usize),
    /// A model's server could not be reached.
    #[error("no answer from {server}: {cause}")]
    Unreachable {
        /// Its scheme, host and port.
        server: String,
        /// What happened instead.
        cause: String,
    },
    /// A model's server answered with an error.
    #[error("{server} answered with status {status}: {reason}")]
    Refused {
        /// Its scheme, host and port.
        server: String,
        /// The HTTP status.
        status: u16,
        /// The server's own words.
        reason: String,
    },
    /// A model's server has asked to be left alone for this long, which is more than there is.
    #[error("the model's rate limit has {} s to run", .0.as_secs_f64().ceil())]
    RateLimited(Duration),
    /// It was asked again and again, and this was wrong with its last answer.
    #[error("no usable answer: {0}")]
    BadAnswers(String),
}

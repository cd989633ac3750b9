//! Why a gateway could not start, and the HTTP errors that it answers with.

use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

use alloy_primitives::Address;
use axum::{
    Json,
    extract::rejection::{JsonRejection, PathRejection, QueryRejection},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use turngrid_client::{
    DECODER, Error as ClientError, chain, manifest,
    wire::{Failure, Problem},
};
use turngrid_evm::json::FieldError;
use turngrid_hosts::HostError;
use turngrid_index::store;

use crate::text::shortened;

/// Why a gateway could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The node failed.
    #[error(transparent)]
    Chain(#[from] chain::Error),
    /// An app that is to be listed has no usable manifest.
    #[error("{app} cannot be listed: {cause}")]
    Unlistable {
        /// The app.
        app: Address,
        /// What is wrong with its manifest.
        cause: manifest::Error,
    },
    /// The database could not be used.
    #[error("{}: {cause}", path.display())]
    Database {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file.
        cause: DatabaseError,
    },
    /// A listed game could not be read.
    #[error(transparent)]
    Game(#[from] ClientError),
    /// A game's logs could not be read.
    #[error(transparent)]
    Logs(#[from] turngrid_index::Error),
    /// The index could not be read or written.
    #[error(transparent)]
    Index(#[from] store::Error),
}

/// What is wrong with a gateway's database.
#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    /// The database's folder or lock file could not be created.
    #[error("its folder cannot be written: {0}")]
    Folder(#[from] io::Error),
    /// Another process has locked the database.
    #[error("another gateway is using it: stop that one, or give this one its own with --database")]
    InUse,
    /// The database file is corrupt.
    #[error(
        "it is damaged ({0}): stop the gateway, and restore it from a backup or move it away. A new one has the same \
         matches, but lacks the published manifests, the counts of calls and the last day's spending"
    )]
    Damaged(rusqlite::Error),
    /// The database could not be read or written.
    #[error(transparent)]
    Sqlite(rusqlite::Error),
    /// The database was written by a later release.
    #[error("its version is {found}, and this turngrid reads up to {known}")]
    LaterVersion {
        /// The database's schema version.
        found: i64,
        /// The latest that this release reads.
        known: i64,
    },
    /// The database was made for another chain.
    #[error("it belongs to chain {stored}, not {actual}")]
    OtherChain {
        /// The chain's id in the database.
        stored: String,
        /// The id of the node's chain.
        actual: u64,
    },
}

impl From<rusqlite::Error> for DatabaseError {
    fn from(error: rusqlite::Error) -> Self {
        if store::is_damage(&error) { Self::Damaged(error) } else { Self::Sqlite(error) }
    }
}

/// The maximum length of a message in characters, before any hint. A message may quote a request or a contract.
const MESSAGE_LIMIT: usize = 500;

/// An HTTP error response.
pub(crate) struct ApiError {
    pub status: StatusCode,
    pub problem: Box<Problem>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            status,
            problem: Box::new(Problem {
                message: shortened(&message.to_string(), MESSAGE_LIMIT),
                code: None,
                revert: None,
                data: None,
            }),
        }
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn unavailable(message: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    pub fn rules_failed(id: u64, error: turngrid_rules::Error) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, format!("the game's rules fail in match {id}: {error}"))
    }

    /// An error about a file. The client is given only the file's name, and the log gets the whole path.
    fn about_file(error: &dyn Display, path: &Path) -> Self {
        tracing::error!("{error}");
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::unavailable(error.to_string().replace(&*path.to_string_lossy(), &name))
    }

    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the gateway failed, and its log says why")
    }
}

impl From<chain::Error> for ApiError {
    fn from(error: chain::Error) -> Self {
        use chain::Error::*;
        let status = match error {
            Reverted(_) | Failed { .. } | Execution(_) | TooMuchGas { .. } | OverGasCap(_) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            NoFunds(_) | FeeAboveCap { .. } => {
                tracing::warn!("{error}");
                StatusCode::PAYMENT_REQUIRED
            }
            NoContract(_) => StatusCode::NOT_FOUND,
            _ => {
                tracing::warn!("{error}");
                StatusCode::BAD_GATEWAY
            }
        };
        let mut answer = Self::new(status, &error);
        answer.problem.code = error.is_over_gas_limit().then(|| Problem::OVER_GAS_LIMIT.to_owned());
        if let Some(data) = error.revert_data() {
            answer.problem.revert = DECODER.revert(data);
            answer.problem.data = Some(data.clone());
        }
        answer
    }
}

impl From<ClientError> for ApiError {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Chain(error) => error.into(),
            ClientError::Rules(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            _ if error.is_not_a_game() => Self::not_found(error),
            _ => Self::new(StatusCode::BAD_GATEWAY, error),
        }
    }
}

impl From<manifest::Error> for ApiError {
    fn from(error: manifest::Error) -> Self {
        match error {
            manifest::Error::Chain(error) => error.into(),
            _ => Self::new(StatusCode::BAD_REQUEST, error),
        }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        match error {
            Error::Chain(error) => error.into(),
            Error::Game(error) => error.into(),
            Error::Index(error) => error.into(),
            Error::Database { ref path, .. } => Self::about_file(&error, path),
            other => Self::internal(other),
        }
    }
}

impl From<store::Error> for ApiError {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Chain(error) => error.into(),
            store::Error::Rules(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            store::Error::MissingLogs(_) => Self::unavailable(error),
            store::Error::Damaged { ref path, .. }
            | store::Error::File { ref path, .. }
            | store::Error::LaterVersion { ref path, .. } => Self::about_file(&error, path),
        }
    }
}

impl From<HostError> for ApiError {
    fn from(error: HostError) -> Self {
        match &error {
            HostError::Malformed => Self::new(StatusCode::BAD_REQUEST, error),
            HostError::NotAllowed(host) => {
                Self::new(StatusCode::FORBIDDEN, format!("{error}: to allow it, run `serve --public-host {host}`"))
            }
        }
    }
}

impl From<askama::Error> for ApiError {
    fn from(error: askama::Error) -> Self {
        Self::internal(error)
    }
}

impl From<FieldError> for ApiError {
    fn from(error: FieldError) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }
}

impl From<JsonRejection> for ApiError {
    fn from(rejection: JsonRejection) -> Self {
        let malformed = matches!(rejection, JsonRejection::JsonDataError(_));
        Self::new(if malformed { StatusCode::BAD_REQUEST } else { rejection.status() }, rejection.body_text())
    }
}

impl From<PathRejection> for ApiError {
    fn from(rejection: PathRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for ApiError {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(Failure { error: *self.problem })).into_response();
        if matches!(self.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }
}

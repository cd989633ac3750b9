//! Requests to a node: which are repeated, and what an error means.

use std::{future::IntoFuture, time::Duration};

use alloy::{
    network::AnyNetwork,
    providers::RootProvider,
    rpc::{
        client::ClientBuilder,
        json_rpc::{ErrorPayload, RpcRecv},
    },
    transports::{
        RpcError, TransportError, TransportErrorKind, TransportResult,
        layers::{RateLimitRetryPolicy, RetryBackoffLayer, RetryPolicy},
    },
};
use alloy_primitives::Bytes;
use serde_json::Value;

use super::phrases;
use crate::{
    Error, Node, Result,
    http::{Server, block_on},
};

pub(super) type Provider = RootProvider<AnyNetwork>;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// A server may ask for minutes, but clocks are running.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// Repeats the requests that fail in one way, after pauses that grow.
#[derive(Clone, Debug)]
struct Retry {
    is_worth_repeating: fn(&TransportError) -> bool,
    growth: u32,
}

impl Retry {
    fn layer(self, repeats: u32) -> RetryBackoffLayer<Self> {
        RetryBackoffLayer::new_with_policy(repeats, 0, u64::MAX, self)
    }
}

impl RetryPolicy for Retry {
    fn should_retry(&self, error: &TransportError) -> bool {
        (self.is_worth_repeating)(error)
    }

    fn backoff_hint(&self, error: &TransportError) -> Option<Duration> {
        RateLimitRetryPolicy::default().backoff_hint(error)
    }

    fn backoff_hint_with_retry_count(&self, error: &TransportError, repeat: u32) -> Option<Duration> {
        let own = FIRST_PAUSE * self.growth.pow(repeat - 1);
        Some(self.backoff_hint(error).unwrap_or_default().max(own).min(LONGEST_PAUSE))
    }
}

/// A provider that waits out a busy node for some 13 seconds, and tries a silent one four times.
pub(super) fn retrying(server: &Server) -> Provider {
    let busy = Retry { is_worth_repeating: is_busy, growth: 2 }.layer(7);
    let silent = Retry { is_worth_repeating: is_silent, growth: 4 }.layer(3);
    let client = ClientBuilder::default().layer(busy).layer(silent);
    RootProvider::new(client.http_with_client(server.client.clone(), server.url.clone()))
}

/// A provider that tries once.
pub(super) fn single_try(server: &Server) -> Provider {
    RootProvider::new(ClientBuilder::default().http_with_client(server.client.clone(), server.url.clone()))
}

fn is_silent(error: &TransportError) -> bool {
    matches!(error, RpcError::Transport(TransportErrorKind::Custom(_)))
}

fn is_busy(error: &TransportError) -> bool {
    const QUICKNODE_THROTTLED: i64 = -32007;
    let is_throttled = RateLimitRetryPolicy::default().should_retry(error);
    match error {
        RpcError::ErrorResp(answer) if revert_data(answer).is_some() || phrases::TOO_LARGE.are_in(&answer.message) => {
            false
        }
        RpcError::ErrorResp(answer) => {
            is_throttled || answer.code == QUICKNODE_THROTTLED || phrases::OVERLOADED.are_in(&answer.message)
        }
        RpcError::Transport(kind) => is_throttled || kind.as_http_error().is_some_and(|http| http.status >= 500),
        _ => is_throttled,
    }
}

/// geth and Besu give the data alone, Hardhat nests it, and Nethermind may put a word before it.
fn revert_data(answer: &ErrorPayload) -> Option<Bytes> {
    let data: Value = answer.try_data_as().and_then(Result::ok).unwrap_or_default();
    let data = data.get("data").unwrap_or(&data).as_str().unwrap_or_default();
    let has_reverted = [&answer.message, data].into_iter().any(|text| phrases::REVERTED.are_in(text));
    has_reverted.then(|| data.rsplit(' ').next().and_then(|hex| hex.parse().ok()).unwrap_or_default())
}

impl Node {
    /// A JSON-RPC method that the provider does not know, and that is safe to repeat.
    pub fn request<R: RpcRecv>(&self, method: &'static str, params: Value) -> Result<R> {
        self.ask(method, || alloy::providers::Provider::raw_request(&self.provider, method.into(), params))
    }

    /// Makes a request and waits for its answer. `what` names it in an error.
    pub(super) fn ask<T, F>(&self, what: &str, request: impl FnOnce() -> F) -> Result<T>
    where
        F: IntoFuture<Output = TransportResult<T>>,
    {
        block_on(async { request().await }).map_err(|error| self.classify(what, error))
    }

    fn classify(&self, what: &str, error: TransportError) -> Error {
        match &error {
            _ if is_silent(&error) || is_busy(&error) => self.server.unreachable(&error),
            RpcError::ErrorResp(answer) => match revert_data(answer) {
                Some(data) => Error::Reverted(data),
                None if phrases::OUT_OF_GAS.are_in(&answer.message) || phrases::HALTED.are_in(&answer.message) => {
                    turngrid_evm::Error::Halted(self.server.scrub(&answer.message)).into()
                }
                None => self.server.refused(what, &answer.message),
            },
            RpcError::Transport(kind) => self.server.refused(what, &kind.to_string()),
            _ => self.server.refused(what, "its answer is not the JSON-RPC that was expected"),
        }
    }
}

//! Which requests are repeated, and what errors mean.

use std::time::Duration;

use alloy::transports::{TransportError, TransportErrorKind};
use alloy_primitives::Bytes;
use alloy_sol_types::SolError;
use serde_json::json;
use turngrid_bindings::Reads;

use super::fake_node::{Client, FakeNode, call, error_response, refusal};
use crate::{Chain, Error};

/// The error of a request that always fails in one way, the number of attempts, and the time that they took.
fn failing_with(error: fn() -> TransportError) -> (Error, usize, Duration) {
    let fake = FakeNode::new(Client::Geth);
    fake.set_fault(move |_, _, _| Some(Err(error())));
    let error = fake.connect().chain_id().unwrap_err();
    let chain = fake.chain();
    (error, chain.requests.len(), chain.elapsed)
}

#[test]
fn a_busy_node_is_asked_seven_more_times_over_thirteen_seconds() {
    let busy_answers: [fn() -> TransportError; 5] = [
        || error_response(json!({ "code": -32005, "message": "daily request count exceeded" })),
        || error_response(json!({ "code": -32007, "message": "15/second limit reached" })),
        || error_response(json!({ "code": -32016, "message": "over rate limit" })),
        || refusal("no backend is currently healthy to serve traffic"),
        || TransportErrorKind::http_error(502, "<h1>Try later</h1>".into()),
    ];
    for busy in busy_answers {
        let (error, attempts, time) = failing_with(busy);
        assert!(matches!(error, Error::Unreachable { .. }), "{error}");
        assert_eq!((attempts, time), (8, Duration::from_millis(12_700)));
    }
}

#[test]
fn a_silent_node_is_asked_three_more_times() {
    let (error, attempts, time) = failing_with(|| TransportErrorKind::custom_str("connection closed"));
    assert!(matches!(error, Error::Unreachable { .. }), "{error}");
    assert_eq!((attempts, time), (4, Duration::from_millis(2100)));
}

#[test]
fn retry_after_is_obeyed_up_to_fifteen_seconds() {
    fn throttled(seconds: u64) -> TransportError {
        TransportErrorKind::http_error_with_retry_after(429, String::new(), Some(Duration::from_secs(seconds)))
    }
    assert_eq!(failing_with(|| throttled(10)).2, Duration::from_secs(7 * 10));
    assert_eq!(failing_with(|| throttled(600)).2, Duration::from_secs(7 * 15));
}

#[test]
fn a_refusal_is_not_repeated_and_does_not_quote_the_url_s_token() {
    let (error, attempts, _) = failing_with(|| refusal("secret-token is not valid"));
    assert_eq!(error.to_string(), "http://node.invalid refused eth_chainId: … is not valid");
    assert_eq!(attempts, 1);
}

#[test]
fn revert_data_is_found_however_the_node_wraps_it() {
    for wrapped in [
        json!({ "code": 3, "message": "Execution reverted", "data": "0xabcd" }),
        json!({ "code": -32015, "message": "VM execution error.", "data": "Reverted 0xabcd" }),
        json!({ "code": -32603, "message": "VM Exception: reverted", "data": { "data": "0xabcd" } }),
    ] {
        let fake = FakeNode::new(Client::Geth);
        fake.set_fault(move |_, method, _| (method == "eth_call").then(|| Err(error_response(wrapped.clone()))));
        let error = fake.connect().read(&call(0)).unwrap_err();
        assert_eq!(error.revert_data().unwrap()[..], [0xab, 0xcd]);
    }
}

#[test]
fn many_reads_go_in_batches_of_a_hundred() {
    let fake = FakeNode::new(Client::Geth);
    let mut batch = 0;
    fake.set_fault(move |_, method, _| {
        (method == "eth_call").then(|| {
            batch += 1;
            let data = Bytes::from(Reads::Answers { answers: vec![Bytes::from([batch]); 100] }.abi_encode());
            Err(error_response(json!({ "code": 3, "message": "execution reverted", "data": data })))
        })
    });
    let answers = fake.connect().read_all(&vec![call(0); 400]).unwrap();
    assert_eq!((answers.len(), answers[0][0], answers[399][0]), (400, 1, 4));
    assert_eq!(fake.chain().count("eth_call"), 4);
}

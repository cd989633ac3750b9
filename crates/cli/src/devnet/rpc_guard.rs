//! A proxy on the devnet's RPC port. anvil accepts WebSockets from any web page and answers under any host name, and a
//! single request can wipe its chain. The proxy refuses requests from web pages. It also answers one method of its
//! own, by which `turngrid deploy` learns that a node is a devnet.

use std::net::TcpListener;

use anyhow::Result;
use axum::{
    Json, Router,
    body::{self, Body},
    extract::Request,
    http::{HeaderMap, StatusCode, header::CONTENT_LENGTH},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use hyper::upgrade;
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
};
use serde_json::{Value, json};
use turngrid_hosts::{BrowserExtensions, check_host, check_origin};

const OWN_METHOD: &str = "turngrid_devnet";
/// A call of that method has no parameters, so a longer request is passed on without being read.
const OWN_CALL_LIMIT: usize = 256;

/// Passes HTTP and WebSocket requests on to the anvil at a URL. `description` is the result of the proxy's own method.
pub async fn serve(listener: TcpListener, anvil: String, description: Value) -> Result<()> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let router = Router::new().fallback(async move |request: Request| match refusal(request.headers()) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => answer(&client, &anvil, &description, request)
            .await
            .unwrap_or_else(|_| StatusCode::BAD_GATEWAY.into_response()),
    });
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, router).await?)
}

fn refusal(headers: &HeaderMap) -> Option<String> {
    let docker_host = "host.docker.internal".parse().expect("this is a valid host name");
    if check_host(headers, &[docker_host]).is_err() {
        return Some("The devnet answers only as localhost, or under an IP address.".into());
    }
    // Wallets are browser extensions.
    check_origin(headers, BrowserExtensions::Allowed).err().map(|error| error.to_string())
}

async fn answer(
    client: &Client<HttpConnector, Body>,
    anvil: &str,
    description: &Value,
    request: Request,
) -> Result<Response> {
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if length.is_none_or(|length| length > OWN_CALL_LIMIT) {
        return forward(client, anvil, request).await;
    }
    let (head, content) = request.into_parts();
    let content = body::to_bytes(content, OWN_CALL_LIMIT).await?;
    let call: Value = serde_json::from_slice(&content).unwrap_or_default();
    if call["method"] == OWN_METHOD {
        return Ok(Json(json!({ "jsonrpc": "2.0", "id": call["id"], "result": description })).into_response());
    }
    forward(client, anvil, Request::from_parts(head, content.into())).await
}

async fn forward(client: &Client<HttpConnector, Body>, anvil: &str, mut request: Request) -> Result<Response> {
    *request.uri_mut() = anvil.parse()?;
    let inbound = upgrade::on(&mut request);
    let mut response = client.request(request).await?;
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let outbound = upgrade::on(&mut response);
        tokio::spawn(async {
            let (inbound, outbound) = tokio::try_join!(inbound, outbound)?;
            tokio::io::copy_bidirectional(&mut TokioIo::new(inbound), &mut TokioIo::new(outbound)).await?;
            anyhow::Ok(())
        });
    }
    Ok(response.map(Body::new))
}

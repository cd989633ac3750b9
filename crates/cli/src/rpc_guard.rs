//! The devnet's RPC port. anvil takes a WebSocket from any web page and answers under any host name, and one request
//! can wipe its chain. So it is reached only through this, which turns browsers' pages away.

use std::net::{IpAddr, TcpListener};

use anyhow::Result;
use axum::{
    Router,
    body::Body,
    extract::Request,
    http::{HeaderMap, StatusCode, header, uri::Authority},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use hyper::upgrade;
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
};

/// Passes HTTP and WebSocket requests on to the anvil at a URL.
pub async fn serve(listener: TcpListener, anvil: String) -> Result<()> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let router = Router::new().fallback(async move |request: Request| match refusal(request.headers()) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => forward(&client, &anvil, request).await.unwrap_or_else(|_| StatusCode::BAD_GATEWAY.into_response()),
    });
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, router).await?)
}

fn refusal(headers: &HeaderMap) -> Option<&'static str> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    // A wallet is an extension, and some WebSocket libraries give the server's own origin.
    let is_no_page = |origin: &str| {
        origin.split_once("://").is_some_and(|(scheme, name)| scheme.ends_with("-extension") || name == host)
    };
    if !host.parse().is_ok_and(|host: Authority| is_local_name(&host.host().to_ascii_lowercase())) {
        return Some("The devnet answers only as localhost, or under an IP address.");
    }
    text(header::ORIGIN).filter(|origin| !is_no_page(origin)).map(|_| "The devnet takes no requests from web pages.")
}

/// Whether no stranger can have pointed this name here.
fn is_local_name(name: &str) -> bool {
    ["localhost", "host.docker.internal"].contains(&name) || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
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

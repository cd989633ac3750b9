//! MCP over streamable HTTP, for clients that cannot start a program.

use std::{io, net::TcpListener, sync::Arc};

use alloy_primitives::keccak256;
use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use turngrid_hosts::{BrowserExtensions, check_origin};

use crate::{connection::track_connection, runner::ToolRunner, session::Session, tools::Tools};

/// Serves at `/mcp`. A request needs the bearer token, and must not come from a web page. rmcp itself refuses any
/// `Host` other than this machine's loopback names.
///
/// # Errors
///
/// Fails if the listener cannot be registered with the Tokio runtime.
pub async fn serve_http(session: Session, listener: TcpListener, token: String) -> io::Result<()> {
    let runner = ToolRunner::start(session);
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(
        move || Ok(Tools::new(runner.clone())),
        sessions,
        StreamableHttpServerConfig::default(),
    );
    let admit = move |request: Request, next: Next| {
        let refusal = refusal(request.headers(), &token);
        async move { if let Some(refusal) = refusal { refusal } else { next.run(request).await } }
    };
    listener.set_nonblocking(true)?;
    let router = Router::new()
        .nest_service("/mcp", service)
        .layer(middleware::from_fn(track_connection))
        .layer(middleware::from_fn(admit));
    axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
}

fn refusal(headers: &HeaderMap, token: &str) -> Option<Response> {
    if let Err(error) = check_origin(headers, BrowserExtensions::Refused) {
        return Some((StatusCode::FORBIDDEN, error.to_string()).into_response());
    }
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    // Hashes are compared, so that the comparison's timing reveals nothing about the token.
    let is_right = given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && keccak256(given.trim()) == keccak256(token)
    });
    let advice = "Send the header `Authorization: Bearer TOKEN`, with the token that `turngrid mcp` printed.";
    (!is_right).then(|| (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_needs_the_token_and_must_not_come_from_a_web_page() {
        let status = |pairs: &[(&str, &str)]| {
            let headers = pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            refusal(&headers, "right").map(|response| response.status().as_u16())
        };
        assert_eq!(status(&[("authorization", "bearer right")]), None);
        assert_eq!(status(&[]), Some(401));
        assert_eq!(status(&[("authorization", "Bearer wrong")]), Some(401));
        assert_eq!(status(&[("authorization", "Basic right")]), Some(401));
        for origin in ["https://page.example", "chrome-extension://a"] {
            assert_eq!(status(&[("authorization", "Bearer right"), ("origin", origin)]), Some(403));
        }
    }
}

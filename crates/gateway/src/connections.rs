//! Accepting connections, and closing those that say nothing.

use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

/// How long a connection may go without sending the next request's head, or the next part of its body.
pub(crate) const SILENCE_LIMIT: Duration = Duration::from_secs(5);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) async fn serve(listener: TcpListener, router: Router) -> ! {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE_LIMIT);
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                tokio::spawn(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone())));
            }
            // The process is out of descriptors until some connections close.
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}

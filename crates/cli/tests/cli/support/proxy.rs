//! A faulty node: a local proxy in front of a real one.

use std::{
    panic,
    sync::{Arc, LazyLock, Mutex},
};

use axum::{Json, Router, http::StatusCode};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime, task::JoinHandle};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| reqwest::Client::builder().no_proxy().build().unwrap());

/// A GET, or a POST of a JSON body. Returns the status and the text, or `None` if there was no answer.
pub fn http(url: &str, body: Option<String>) -> Option<(u16, String)> {
    RUNTIME.block_on(async {
        let post = |body| CLIENT.post(url).header("content-type", "application/json").body(body);
        let response = body.map_or_else(|| CLIENT.get(url), post).send().await.ok()?;
        Some((response.status().as_u16(), response.text().await.ok()?))
    })
}

pub enum Reply {
    /// Whatever the node says.
    Forward,
    Result(Value),
    Error {
        status: u16,
        code: i64,
        message: String,
    },
    HangUp,
}

pub struct Proxy {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    server: JoinHandle<()>,
}

impl Proxy {
    /// `fault` gets each request's method and parameters, and a way to have the node's result for it.
    pub fn new(node: &str, fault: impl Fn(&str, &Value, &dyn Fn() -> Value) -> Reply + Send + Sync + 'static) -> Self {
        let (node, requests) = (node.to_owned(), Arc::new(Mutex::new(Vec::new())));
        let log = requests.clone();
        let answer = Arc::new(move |request: Value| {
            log.lock().unwrap().push(request.clone());
            let forward = || serde_json::from_str::<Value>(&http(&node, Some(request.to_string())).unwrap().1).unwrap();
            let wrap = |field: &str, value| json!({ "jsonrpc": "2.0", "id": request["id"], field: value });
            match fault(request["method"].as_str().unwrap(), &request["params"], &|| forward()["result"].take()) {
                Reply::Forward => Some((200, forward())),
                Reply::Result(result) => Some((200, wrap("result", result))),
                Reply::Error { status, code, message } => {
                    Some((status, wrap("error", json!({ "code": code, "message": message }))))
                }
                Reply::HangUp => None,
            }
        });
        let router = Router::new().fallback(async move |Json(request)| {
            match tokio::task::spawn_blocking(move || answer(request)).await.unwrap() {
                Some((status, body)) => (StatusCode::from_u16(status).unwrap(), Json(body)),
                // Unwinding closes the connection without an answer.
                None => panic::resume_unwind(Box::new(())),
            }
        });
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self { url, requests, server: RUNTIME.spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    /// The requests since it was last asked.
    pub fn take_requests(&self) -> Vec<Value> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

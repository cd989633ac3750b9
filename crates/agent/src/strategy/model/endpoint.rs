//! An OpenAI-compatible server: its rate limits, its passing faults and its count of tokens.

use std::{
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use reqwest::{Client, Url, header::HeaderMap, redirect};
use serde_json::Value;
use turngrid_client::{
    chain::http::{block_on, client_for, parse_url, root_cause},
    keys::Environment,
};

use crate::{
    Error, Result,
    strategy::{Effort, Failure, interview::Time},
};

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
/// The pauses between attempts, where the server names none.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
/// Most limits are by the minute, and two of these outlast one.
const UNSTATED_LIMIT: Duration = Duration::from_secs(30);
/// A longer rate limit is not sat out.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const DAY_S: f64 = 86_400.0;
const BODY_LIMIT: usize = 1 << 20;
const REASON_LIMIT: usize = 300;

pub struct Endpoint {
    url: Url,
    api_key: Option<String>,
    client: Client,
    /// When the server is willing to be asked again, about any match.
    not_before: Mutex<Instant>,
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Endpoint {
    pub fn new(environment: &Environment) -> Result<Self> {
        let base = environment.get("OPENAI_BASE_URL");
        let api_key = environment.get("OPENAI_API_KEY").map(|key| key.trim().to_owned());
        if base.is_none() && api_key.is_none() {
            return Err(Error::NoModelServer);
        }
        let mut url = parse_url(base.as_deref().unwrap_or(DEFAULT_BASE_URL)).map_err(|_| Error::BadModelUrl)?;
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        let client = client_for(&url, Client::builder().redirect(redirect::Policy::none()))?;
        Ok(Self { url, api_key, client, not_before: Mutex::new(Instant::now()) })
    }

    /// The text of the model's message. Waiting for the server does not count against the time for an answer.
    pub fn complete(&self, request: &Value, time: Time, effort: &mut Effort) -> Result<String, Failure> {
        let mut pauses = PAUSES.into_iter();
        loop {
            self.await_turn(time)?;
            let (failure, asked_for) = match self.post(request, time.for_answer()) {
                Ok(response) => match self.read(&response, effort) {
                    Ok(text) => return Ok(text),
                    Err(failure) => (failure, response.retry_after),
                },
                Err(failure) => (failure, None),
            };
            let pause = pauses.next().filter(|pause| may_pass(&failure) && *pause < time.left());
            let is_still_limited = pause.is_none() && matches!(failure, Failure::Refused { status: 429, .. });
            if let Some(wait) = asked_for.or(is_still_limited.then_some(UNSTATED_LIMIT)) {
                let mut not_before = self.not_before.lock().unwrap_or_else(PoisonError::into_inner);
                *not_before = (*not_before).max(Instant::now() + wait);
            }
            thread::sleep(pause.ok_or(failure)?);
        }
    }

    fn await_turn(&self, time: Time) -> Result<(), Failure> {
        let not_before = *self.not_before.lock().unwrap_or_else(PoisonError::into_inner);
        let wait = not_before.saturating_duration_since(Instant::now());
        if wait > LONGEST_WAIT.min(time.left()) {
            return Err(Failure::RateLimited(wait));
        }
        thread::sleep(wait);
        Ok(())
    }

    fn post(&self, request: &Value, time_limit: Duration) -> Result<Response, Failure> {
        let failure = |error: reqwest::Error| match error.is_timeout() {
            true => Failure::TooSlow(time_limit),
            false => Failure::Unreachable { server: self.name(), cause: self.scrub(&root_cause(&error.without_url())) },
        };
        block_on(async {
            let post = self.client.post(self.url.clone()).timeout(time_limit).json(request);
            let post = self.api_key.iter().fold(post, |post, key| post.bearer_auth(key));
            let mut response = post.send().await.map_err(failure)?;
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(failure)? {
                body.extend(chunk);
                if body.len() > BODY_LIMIT {
                    return Err(Failure::TooLong(BODY_LIMIT));
                }
            }
            Ok(Response { status: response.status().as_u16(), retry_after: retry_after(response.headers()), body })
        })
    }

    fn read(&self, response: &Response, effort: &mut Effort) -> Result<String, Failure> {
        let document: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let count = |name| document["usage"][name].as_u64().unwrap_or(0).min(u32::MAX.into());
        effort.prompt_tokens += count("prompt_tokens");
        effort.completion_tokens += count("completion_tokens");

        let message = &document["choices"][0]["message"];
        if response.status != 200 || !message.is_object() {
            let whole = String::from_utf8_lossy(&response.body);
            let reason = self.scrub(document["error"]["message"].as_str().unwrap_or(&whole));
            return Err(Failure::Refused { server: self.name(), status: response.status, reason });
        }
        Ok(match &message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        })
    }

    fn name(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// Servers quote keys back in their errors, whole or with the middle starred out.
    fn scrub(&self, text: &str) -> String {
        let query = self.url.query().unwrap_or_default().split(['&', '=']);
        let from_url =
            self.url.path().split('/').chain(query).chain(self.url.password()).filter(|part| part.len() > 11);
        let secrets = self.api_key.as_deref().filter(|key| key.len() > 4).into_iter().chain(from_url);
        let text = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "…"));
        let words: Vec<_> = text.split_whitespace().map(|word| if word.contains("***") { "…" } else { word }).collect();
        words.join(" ").chars().take(REASON_LIMIT).collect()
    }
}

fn may_pass(failure: &Failure) -> bool {
    matches!(failure, Failure::Unreachable { .. } | Failure::Refused { status: 408 | 429 | 500 | 502.., .. })
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds.min(DAY_S)).ok()
}

//! An OpenAI-compatible server: its rate limits, its passing faults and its count of tokens.

use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use reqwest::{Client, Url, redirect};
use serde_json::Value;
use turngrid_client::{
    chain::http::{block_on, client_for, parse_url, root_cause},
    keys::Environment,
};

use super::{
    ModelSettings, Price, Purse,
    response::{Fault, FaultKind, Response},
};
use crate::{
    Error, Result,
    strategy::{
        Context, Effort, Failure,
        interview::{Exchange, Reply, TimeBudget},
    },
};

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
/// The pauses between attempts, where the server names none.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
/// Most limits are by the minute, and two of these outlast one.
const UNSTATED_LIMIT: Duration = Duration::from_secs(30);
/// A longer rate limit is not sat out within a question.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// The fields that limit an answer's tokens. Under a budget, a request that has neither gets the first.
const TOKEN_LIMITS: [&str; 2] = ["max_completion_tokens", "max_tokens"];
/// What it is set to: the most if the budget allows, and no less than the least.
const ANSWER_TOKENS: [u64; 2] = [1024, 16_384];
const BODY_LIMIT: usize = 1 << 20;
const REASON_LIMIT: usize = 400;

pub struct Endpoint {
    url: Url,
    api_key: Option<String>,
    price: Price,
    client: Client,
    /// When the server is willing to be asked again, about any match, and what it said.
    not_before: Mutex<(Instant, String)>,
    has_worked: AtomicBool,
}

impl Endpoint {
    pub fn new(settings: &ModelSettings, environment: &Environment) -> Result<Self> {
        let base = settings.base_url.clone().or_else(|| environment.get("OPENAI_BASE_URL"));
        let api_key = match &settings.key_env {
            Some(name) => Some(environment.get(name).ok_or(Error::NoModelKey)?),
            // That key is another server's.
            None if settings.base_url.is_some() => None,
            None => environment.get("OPENAI_API_KEY"),
        };
        if base.is_none() && api_key.is_none() {
            return Err(Error::NoModelServer);
        }
        let source = if settings.base_url.is_some() { "base_url" } else { "OPENAI_BASE_URL" };
        let mut url = parse_url(base.as_deref().unwrap_or(DEFAULT_BASE_URL)).map_err(|_| Error::BadModelUrl(source))?;
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        let client = client_for(&url, Client::builder().redirect(redirect::Policy::none()))?;
        Ok(Self {
            url,
            api_key: api_key.map(|key| key.trim().to_owned()),
            price: settings.price.unwrap_or_default(),
            client,
            not_before: Mutex::new((Instant::now(), String::new())),
            has_worked: false.into(),
        })
    }

    /// The model's message. Waiting for the server does not count against the time for an answer.
    pub fn complete(
        &self,
        request: &Value,
        time: TimeBudget,
        context: &mut Context,
        exchange: &mut Exchange,
    ) -> Result<Reply, Fault> {
        let mut pauses = PAUSES.into_iter();
        let purse = context.backdrop.as_ref().map(|backdrop| backdrop.purse.clone()).unwrap_or_default();
        loop {
            self.await_turn(time)?;
            let reply = self.post_within(&purse, request.clone(), time, context.effort).and_then(|response| {
                response.describe(exchange);
                response.reply(request["response_format"].is_object())
            });
            let Err(fault) = reply else {
                self.has_worked.store(true, Ordering::Relaxed);
                return reply;
            };
            let fault = Fault { message: format!("{} {}", self.name(), self.scrub(&fault.message)), ..fault };
            let pause = pauses.next().filter(|pause| fault.kind.is_worth_repeating() && *pause < time.left());
            let is_still_limited = pause.is_none() && fault.kind == FaultKind::RateLimited;
            if let Some(wait) = fault.retry_after.or(is_still_limited.then_some(UNSTATED_LIMIT)) {
                let mut not_before = self.not_before();
                *not_before = (not_before.0.max(Instant::now() + wait), fault.message.clone());
            }
            thread::sleep(pause.ok_or(fault)?);
        }
    }

    /// What a fault that outlasted its repeats means for the caller.
    pub fn failure(&self, Fault { kind, message, .. }: Fault, context: &Context) -> Failure {
        let may_pass = match kind {
            FaultKind::OverBudget => {
                return Failure::OverBudget(
                    context.backdrop.as_ref().and_then(|it| it.purse.limit).unwrap_or_default(),
                );
            }
            FaultKind::Down | FaultKind::RateLimited | FaultKind::TooSlow | FaultKind::NothingGenerated => true,
            // From the start, it is more likely a wrong address.
            FaultKind::NoServer => self.has_worked.load(Ordering::Relaxed),
            FaultKind::Filtered | FaultKind::BadRequest | FaultKind::BadSchema | FaultKind::Denied => false,
        };
        let retry_in = self.not_before().0.saturating_duration_since(Instant::now());
        if may_pass { Failure::ServerDown { cause: message, retry_in } } else { Failure::ServerRefuses(message) }
    }

    fn await_turn(&self, time: TimeBudget) -> Result<(), Fault> {
        let (not_before, said) = self.not_before().clone();
        let wait = not_before.saturating_duration_since(Instant::now());
        if wait > LONGEST_WAIT.min(time.left()) {
            let seconds = wait.as_secs_f64().ceil();
            return Err(FaultKind::RateLimited.saying(format!("{said}; its rate limit has {seconds} s to run")));
        }
        thread::sleep(wait);
        Ok(())
    }

    fn not_before(&self) -> MutexGuard<'_, (Instant, String)> {
        self.not_before.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends a request that cannot cost more than the purse has, and pays for it.
    fn post_within(
        &self,
        purse: &Purse,
        mut request: Value,
        time: TimeBudget,
        effort: &mut Effort,
    ) -> Result<Response, Fault> {
        // No token is shorter than a byte.
        let (most_read, over_budget) = (request.to_string().len() as u64, || FaultKind::OverBudget.saying(""));
        let own_limit = TOKEN_LIMITS.iter().filter_map(|field| request[field].as_u64()).max();
        let [least, most] = own_limit.map_or(ANSWER_TOKENS, |limit| [limit; 2]);
        let reservation = purse.reserve(self.price.of(most_read, least), self.price.of(most_read, most));
        let reservation = reservation.ok_or_else(over_budget)?;
        let mut most_written = most;
        if purse.limit.is_some() && self.price.output > 0.0 && own_limit.is_none() {
            let unreserved = self.price.of(most_read, most) - reservation.amount;
            most_written -= (unreserved / self.price.of(0, 1)).ceil() as u64;
            request[TOKEN_LIMITS[0]] = most_written.into();
        }

        let response = self.post(&request, time.for_answer());
        let counted =
            response.as_ref().ok().map(|it| [it.tokens("prompt_tokens"), it.written_tokens()]).unwrap_or_default();
        // What a server may have worked on and does not count is taken at its worst.
        let has_worked =
            response.as_ref().map_or_else(|fault| fault.kind == FaultKind::TooSlow, Response::is_completion);
        let worst = if has_worked && purse.limit.is_some() { [most_read, most_written] } else { [0; 2] };
        let cost = self.price.of(counted[0].unwrap_or(worst[0]), counted[1].unwrap_or(worst[1]));
        purse.spend(cost);
        let [prompt_tokens, completion_tokens] = counted.map(Option::unwrap_or_default);
        *effort += Effort { prompt_tokens, completion_tokens, cost, ..Effort::default() };
        response.and_then(|it| if most_written < most && it.was_cut_off() { Err(over_budget()) } else { Ok(it) })
    }

    fn post(&self, request: &Value, time_limit: Duration) -> Result<Response, Fault> {
        let fault = |error: reqwest::Error| match error.is_timeout() {
            true => FaultKind::TooSlow.saying(format!("gave no answer in {:.1} s", time_limit.as_secs_f64())),
            false => FaultKind::NoServer.saying(format!("gave no answer: {}", root_cause(&error.without_url()))),
        };
        block_on(async {
            let post = self.client.post(self.url.clone()).timeout(time_limit).json(request);
            let post = self.api_key.iter().fold(post, |post, key| post.bearer_auth(key));
            let mut response = post.send().await.map_err(fault)?;
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(fault)? {
                body.extend(chunk);
                if body.len() > BODY_LIMIT {
                    return Err(FaultKind::Denied.saying(format!("answered with more than {BODY_LIMIT} bytes")));
                }
            }
            Ok(Response::new(response.status().as_u16(), response.headers(), &body))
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

//! Runs the tools so that every call is answered in time, even when the chain is slow.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use serde_json::json;
use tokio::{
    sync::{Mutex, RwLock, watch},
    task::JoinHandle,
    time::{Instant, sleep, sleep_until, timeout_at},
};

use crate::{
    answer::{ToolAnswer, ToolResult},
    arguments::WaitArgs,
    dealing::explain_held_secrets,
    presentation::show,
    reads,
    refusal::Refusal,
    session::Session,
    watch::{MatchWatcher, PollResult},
};

/// Many clients abandon a call after 45 or 60 seconds.
const CALL_TIME_LIMIT: Duration = Duration::from_secs(43);
/// The longest `wait_for_turn`. It leaves time for a last poll within the call's time limit.
const LONGEST_WAIT_S: u64 = 40;
/// The longest time between polls of a dealt match for which no client is waiting.
const BACKGROUND_INTERVAL: Duration = Duration::from_secs(30);
/// Under a short turn timeout, such a match is polled this many times in each turn.
const BACKGROUND_POLLS_PER_TURN: u32 = 8;

/// Runs one session's tools, for all of its clients.
pub(crate) struct ToolRunner {
    pub session: Arc<Session>,
    time_limit: Duration,
    /// How many writes are still running although their calls have been answered.
    overdue_writes: watch::Sender<usize>,
    finished_writes: Arc<AtomicU64>,
    /// Shared by the writes that are running, and held exclusively by a background poll.
    write_gate: Arc<RwLock<()>>,
    watcher: Arc<Mutex<MatchWatcher>>,
}

impl ToolRunner {
    /// Creates a runner, with a task that sends the player's secrets while no client is waiting. Without that task, a
    /// model that stopped calling after its winning move would not show its hand, and would lose on time.
    pub fn start(session: Session) -> Arc<Self> {
        let turn_timeouts = session.venues.iter().filter_map(|venue| venue.game.clocks()).map(|clocks| clocks.turn);
        let shortest_turn = Duration::from_secs(turn_timeouts.min().unwrap_or(u64::MAX).max(1));
        let interval = BACKGROUND_INTERVAL.min(shortest_turn / BACKGROUND_POLLS_PER_TURN);

        let runner = Arc::new(Self::new(session));
        let weak = Arc::downgrade(&runner);
        tokio::spawn(async move {
            loop {
                sleep(interval).await;
                let Some(runner) = weak.upgrade() else { return };
                runner.poll_followed_matches().await;
            }
        });
        runner
    }

    fn new(session: Session) -> Self {
        Self {
            session: Arc::new(session),
            time_limit: CALL_TIME_LIMIT,
            overdue_writes: watch::Sender::new(0),
            finished_writes: Arc::default(),
            write_gate: Arc::default(),
            watcher: Arc::default(),
        }
    }

    /// Runs a read-only tool. If it takes too long, the model is advised to call it again.
    pub async fn run_read(&self, job: impl FnOnce(&Session) -> ToolResult + Send + 'static) -> ToolResult {
        self.run_until(Instant::now() + self.time_limit, job).await
    }

    /// Runs a tool that sends a transaction. If it takes too long it keeps running, and a later answer reports its result.
    pub async fn run_write(&self, job: impl FnOnce(&Session) -> ToolResult + Send + 'static) -> ToolResult {
        if *self.overdue_writes.borrow() > 0 {
            return Err(Refusal::EarlierCallUnfinished);
        }
        let finished_writes = self.finished_writes.clone();
        let write_gate = self.write_gate.clone();
        let mut work = self.spawn(move |session| {
            let _writing = write_gate.blocking_read();
            let result = job(session);
            finished_writes.fetch_add(1, Ordering::SeqCst);
            result
        });
        if let Ok(result) = timeout_at(Instant::now() + self.time_limit, &mut work).await {
            return result.expect("a tool does not panic");
        }
        self.overdue_writes.send_modify(|count| *count += 1);
        let session = self.session.clone();
        let overdue_writes = self.overdue_writes.clone();
        tokio::spawn(async move {
            let outcome = match work.await {
                Ok(Ok(answer)) => format!("has succeeded, in match {}.", answer.data["match_id"]),
                Ok(Err(refusal)) => format!("has failed: {refusal}"),
                Err(panic) => format!("has failed: {panic}."),
            };
            session.forget_briefings();
            session.add_notice(format!("Your earlier call, which was unfinished, {outcome}"));
            overdue_writes.send_modify(|count| *count -= 1);
        });
        Ok(unfinished_write())
    }

    /// Waits until a match needs the player, or until the time is up. Dropping the future stops the polling.
    pub async fn wait_for_turn(&self, waiting: WaitArgs) -> ToolResult {
        let deadline = Instant::now() + self.time_limit;
        let requested = Duration::from_secs(waiting.timeout_s.unwrap_or(LONGEST_WAIT_S).min(LONGEST_WAIT_S));
        let until = deadline.min(Instant::now() + requested);
        // Until an overdue write is mined, its match would seem to need the very move that has been sent.
        if timeout_at(until, self.overdue_writes_finished()).await.is_err() {
            return Ok(unfinished_write());
        }
        let waiting = Arc::new(waiting);
        loop {
            match self.poll(deadline, waiting.clone()).await? {
                PollResult::NeedsPlayer(game, state) => {
                    let show_match = move |session: &Session| Ok(show(session, session.venue(&game)?, &state)?);
                    return self.run_until(deadline, show_match).await;
                }
                PollResult::NoMatches => {
                    let list_matches = move |session: &Session| reads::my_matches(session, waiting.game.as_deref());
                    return self.run_until(deadline, list_matches).await;
                }
                PollResult::NothingYet { next_poll, held_secrets } => {
                    sleep_until(until.min(next_poll.into())).await;
                    if until <= next_poll.into() {
                        let answer = ToolAnswer::new(json!({ "next": "wait_for_turn" }), "No match needs you yet.");
                        return Ok(explain_held_secrets(answer, held_secrets));
                    }
                }
            }
        }
    }

    /// Polls each followed match once, which sends the steps that are due. A match that needs the model is dropped.
    async fn poll_followed_matches(&self) {
        // While a write is on its way, its step still looks due, and a poll would send that step again.
        let Ok(_no_writes) = self.write_gate.try_write() else { return };
        for (game, id) in self.session.take_followed() {
            let waiting = WaitArgs { game: Some(game.to_string()), match_id: Some(id), timeout_s: None };
            let polled = self.poll(Instant::now() + self.time_limit, waiting.into()).await;
            if matches!(polled, Ok(PollResult::NothingYet { .. }) | Err(_)) {
                self.session.follow(game, id);
            }
        }
    }

    async fn overdue_writes_finished(&self) {
        self.overdue_writes.subscribe().wait_for(|count| *count == 0).await.ok();
    }

    /// Clients poll one at a time, so that each can reuse what the one before it has read.
    async fn poll(&self, deadline: Instant, waiting: Arc<WaitArgs>) -> Result<PollResult, Refusal> {
        let mut watcher =
            timeout_at(deadline, self.watcher.clone().lock_owned()).await.map_err(|_| Refusal::SlowChain)?;
        let finished_writes = self.finished_writes.load(Ordering::SeqCst);
        self.run_until(deadline, move |session| watcher.poll(session, &waiting, finished_writes)).await
    }

    async fn run_until<T: Send + 'static>(
        &self,
        deadline: Instant,
        job: impl FnOnce(&Session) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let mut work = self.spawn(job);
        if let Ok(result) = timeout_at(deadline, &mut work).await {
            return result.expect("a tool does not panic");
        }
        let session = self.session.clone();
        tokio::spawn(async move {
            work.await.ok();
            session.forget_briefings();
        });
        Err(Refusal::SlowChain)
    }

    /// Runs a job on a blocking thread, since the chain client would stall the async threads.
    fn spawn<T: Send + 'static>(&self, job: impl FnOnce(&Session) -> T + Send + 'static) -> JoinHandle<T> {
        let session = self.session.clone();
        tokio::task::spawn_blocking(move || job(&session))
    }
}

fn unfinished_write() -> ToolAnswer {
    let advice =
        "Your call is still on its way to the chain. Do not repeat it. Next: wait_for_turn, which says how it ends.";
    ToolAnswer::new(json!({ "is_unfinished": true, "next": "wait_for_turn" }), advice)
}

#[cfg(test)]
mod tests;

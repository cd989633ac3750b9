//! Handles the failures of a season's players.
//!
//! A player that keeps failing forfeits, and no fallback bot moves for it. The arena waits for a server that is down.
//! Any other failure stops the season, and leaves the match unsettled.

use std::{
    cell::Cell,
    iter,
    time::{Duration, Instant},
};

use backon::BlockingRetryable;
use parking_lot::Mutex;
use turngrid_agent::{
    Agent, Error as AgentError, Journal, JournalEntry,
    strategy::{ATTEMPTS, Failure, PROTOCOL_WORDS},
};
use turngrid_domain::{Match, WaitingFor};

use crate::{Error, Event, Options, Result, competitor::Competitor, queue::Queue};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Supervisor<'a> {
    pub options: &'a Options,
    pub queue: &'a Queue,
    pub listener: &'a (dyn Fn(Event) + Sync),
}

impl Supervisor<'_> {
    /// Has a player move, or returns the failure for which the player forfeits.
    pub fn take_turn(&self, competitor: &Competitor, agent: &mut Agent, state: &Match) -> Result<Option<Failure>> {
        let attempt = || self.retry_during_outage(competitor, || make_move(competitor, agent, state));
        // After bad answers, the strategy has already asked again.
        let gave_no_answer =
            |error: &Error| failure_in(error).is_some_and(|failure| !matches!(failure, Failure::BadAnswers(_)));
        match attempt.retry(iter::repeat_n(Duration::ZERO, ATTEMPTS - 1)).when(gave_no_answer).call() {
            Ok(()) => Ok(None),
            Err(Error::Agent(AgentError::NoAnswer(failure))) => Ok(Some(failure)),
            Err(error) => Err(error),
        }
    }

    /// Repeats an action while the player's server is down, for up to `--max-wait`. A `NoAnswer` error is returned only
    /// if the player is at fault: any other failure to answer stops the season.
    pub fn retry_during_outage<T>(&self, competitor: &Competitor, mut action: impl FnMut() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let max_wait = self.options.max_wait;
        let wait_asked_by_server = Mutex::new(Duration::ZERO);
        let pauses = iter::from_fn(|| {
            let pause = (started.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).max(*wait_asked_by_server.lock());
            (started.elapsed() + pause <= max_wait).then_some(pause)
        });
        let has_waited = Cell::new(false);
        let attempt = || {
            if has_waited.get() {
                self.queue.stop.check_may_wait()?;
            } else {
                self.queue.stop.check()?;
            }
            action().inspect_err(|error| *wait_asked_by_server.lock() = outage_wait(error).unwrap_or_default())
        };
        let stop = self.queue.stop.clone();
        attempt
            .retry(pauses)
            .sleep(move |pause| stop.sleep(pause))
            .when(|error| outage_wait(error).is_some())
            .notify(|error, _| {
                if !has_waited.replace(true) {
                    self.warn(competitor, format!("{error}; its match waits"));
                }
            })
            .call()
            .map_err(|error| self.stop_unless_players_fault(competitor, error))
    }

    /// Waits while a secret needs a safe block. Fails if the season stops in the meantime.
    pub fn pause(&self, time: Duration) -> turngrid_agent::Result<()> {
        self.queue.stop.sleep(time);
        self.queue.stop.check_may_wait().map_err(|cause| AgentError::Interrupted(cause.to_string()))
    }

    /// A journal that passes a player's warnings and errors on to the listener.
    pub fn journal<'j>(&'j self, competitor: &'j Competitor) -> Journal<'j> {
        Journal::new(move |entry| {
            if let JournalEntry::Warning(remark) | JournalEntry::Error(remark) = entry {
                self.warn(competitor, remark.message.clone());
            }
        })
    }

    pub fn warn(&self, competitor: &Competitor, message: String) {
        let message = self.options.secrets.except(&PROTOCOL_WORDS).redact(&message);
        (self.listener)(Event::Warning { name: competitor.player.name.clone(), message });
    }

    fn stop_unless_players_fault(&self, competitor: &Competitor, error: Error) -> Error {
        let Some(failure) = failure_in(&error).filter(|failure| !failure.is_players_own()) else { return error };
        if let Failure::NotSaved(cause) = failure {
            self.queue.halt(Error::SeasonStopped(cause.clone()));
        }
        let detail = match failure {
            Failure::ServerDown { .. } => ". The season does not wait longer than --max-wait for a server",
            _ => "",
        };
        Error::SeasonStopped(format!("{}: {failure}{detail}", competitor.player.name))
    }
}

fn make_move(competitor: &Competitor, agent: &mut Agent, state: &Match) -> Result<()> {
    let mut time_left = Duration::MAX;
    // No clock runs during an audit.
    if !competitor.player.is_built_in() && state.waiting_for != WaitingFor::Audit {
        let now = agent.game().chain.head()?.now;
        let seconds = state.deadline.and_then(|deadline| deadline.checked_sub(now));
        time_left = Duration::from_secs(seconds.ok_or_else(|| out_of_time(state))?);
    }
    // An answer has its own time limit, which time lost to a node or a server must not shorten.
    Ok(agent.make_move(state, time_left, Duration::MAX)?)
}

fn failure_in(error: &Error) -> Option<&Failure> {
    match error {
        Error::Agent(AgentError::NoAnswer(failure)) => Some(failure),
        _ => None,
    }
}

/// If a model's server is down, how long the server has asked its clients to wait.
fn outage_wait(error: &Error) -> Option<Duration> {
    match failure_in(error)? {
        Failure::ServerDown { retry_in, .. } => Some(*retry_in),
        _ => None,
    }
}

/// A player's answers have limits well inside the clock, so it is a server or the node that ran it out.
pub fn out_of_time(state: &Match) -> Error {
    let id = state.id;
    Error::SeasonStopped(format!(
        "the clock of match {id} ran out, which an arena charges to no player, so it is not rated"
    ))
}

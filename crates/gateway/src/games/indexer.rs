//! The thread that keeps one game's index up to date with the chain.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use tokio::sync::watch;
use turngrid_client::{
    Game,
    chain::{BlockId, Head},
    dealing,
    history::LogSubject,
};
use turngrid_index::store::{self, Freshness, Index, IndexUpdater};
use turngrid_rules::RulesRunner;

use super::{
    head_watcher::{PolledHead, poll_interval},
    indexed_game::IndexedGame,
    status::{IndexProblem, SeenBlock},
    summaries,
};

/// With no new block, a game is still read again after this many polls, in case one of the node's backends was behind.
const IDLE_POLLS: u32 = 8;
/// How many rounds in a row must fail before requests report a problem.
const FAILURES_BEFORE_PROBLEM: u32 = 2;
/// How many matches and players can be queued for an early check against the contract.
const CHECK_QUEUE_LENGTH: usize = 64;
/// The chain's time goes back by more than this many seconds only when the chain is reset.
const CLOCK_JITTER_S: u64 = 60;

/// A game, and the channel that feeds its indexer. The game's threads end when the channel closes.
pub(super) struct RunningIndexer {
    pub indexed: Arc<IndexedGame>,
    pub heads: Sender<PolledHead>,
}

struct Indexer {
    indexed: Arc<IndexedGame>,
    updater: IndexUpdater,
    rules: RulesRunner,
    /// The matches and players that requests have asked about.
    check_queue: Receiver<LogSubject>,
    summary_threads: [Sender<()>; 2],
    /// The head with which the index was last found to agree, and when.
    verified_head: Option<(BlockId, Instant)>,
    last_report: Option<ReportedTimes>,
    consecutive_failures: u32,
}

/// The times that pages depend on. They can change with no new log.
#[derive(Clone, Copy)]
struct ReportedTimes {
    /// The last second before an offer expires, a player runs out of time, or a secret must be sent.
    unchanged_until: u64,
    safe_time: u64,
    now: u64,
}

impl ReportedTimes {
    /// Whether pages that were rendered at these times are still right at the later ones.
    fn still_hold_at(self, later: Self) -> bool {
        let valid_period = self.now.saturating_sub(CLOCK_JITTER_S)..=self.unchanged_until;
        valid_period.contains(&later.now) && self.safe_time == later.safe_time
    }
}

pub(super) fn start(
    game: Game,
    rules: RulesRunner,
    updater: IndexUpdater,
    index: Arc<Index>,
    revision: watch::Sender<u64>,
) -> RunningIndexer {
    let (check_requests, check_queue) = mpsc::sync_channel(CHECK_QUEUE_LENGTH);
    let (heads, polled_heads) = mpsc::channel();
    let indexed = Arc::new(IndexedGame::new(game, updater.game(), &rules, index, revision, check_requests));
    indexed.update(|status| status.problem = Some(IndexProblem::Reading(0)));
    let indexer = Indexer {
        indexed: indexed.clone(),
        updater,
        rules,
        check_queue,
        summary_threads: summaries::start(&indexed),
        verified_head: None,
        last_report: None,
        consecutive_failures: 0,
    };
    thread::spawn(move || indexer.run(&polled_heads));
    RunningIndexer { indexed, heads }
}

impl Indexer {
    fn run(mut self, polled_heads: &Receiver<PolledHead>) {
        let interval = poll_interval(&*self.indexed.game.chain);
        let mut unfinished = None;
        while let Some(next) = unfinished.take().or_else(|| polled_heads.recv().ok()) {
            let polled = polled_heads.try_iter().last().unwrap_or(next);
            let started = Instant::now();
            let freshness =
                polled.head.clone().map_err(store::Error::from).and_then(|head| self.advance(head, interval));
            let has_backlog = matches!(freshness, Ok(Freshness::Reading(_) | Freshness::Checking));
            let head = polled.head.as_ref().ok().filter(|_| freshness.is_ok());
            let reached = head.map(|head| SeenBlock { block: head.block.number, at: polled.asked_at });
            if matches!(freshness, Ok(Freshness::Checking | Freshness::Current)) {
                self.indexed.update(|status| status.safe_time = polled.safe_time);
            }
            let problem = self.diagnose(freshness);
            self.report(problem);
            self.indexed.update(|status| status.last_round = reached.or(status.last_round));
            if has_backlog {
                unfinished = Some(polled);
            } else {
                // However many calls are relayed, the node gets a pause as long as the round took.
                thread::sleep(started.elapsed().min(interval));
            }
        }
    }

    fn advance(&mut self, head: Head, interval: Duration) -> store::Result<Freshness> {
        self.indexed.update(|status| status.now = head.now);
        if self.verified_head.is_some_and(|(block, at)| block == head.block && at.elapsed() < interval * IDLE_POLLS) {
            return Ok(Freshness::Current);
        }
        self.verified_head = None;
        for subject in self.check_queue.try_iter().take(CHECK_QUEUE_LENGTH) {
            self.updater.check_soon(subject);
        }
        let freshness = self.updater.follow(self.indexed.game.reader(), head, &mut self.rules)?;
        self.verified_head = (freshness == Freshness::Current).then(|| (head.block, Instant::now()));
        Ok(freshness)
    }

    /// The problem that requests should report after a round, if any.
    fn diagnose(&mut self, freshness: store::Result<Freshness>) -> Option<IndexProblem> {
        let previous = self.indexed.status().problem;
        self.consecutive_failures = if freshness.is_ok() { 0 } else { self.consecutive_failures.saturating_add(1) };
        match freshness {
            Ok(Freshness::Checking | Freshness::Current) => None,
            Ok(Freshness::Reading(block)) => Some(IndexProblem::Reading(block)),
            Ok(Freshness::Doubtful(id)) => Some(IndexProblem::MissingLogs(id)),
            Ok(Freshness::Diverged) => Some(IndexProblem::Diverged),
            Ok(Freshness::Unconfirmed) => previous,
            Err(_) if self.consecutive_failures < FAILURES_BEFORE_PROBLEM => previous,
            // The indexer calls no view that faulty rules can break, so a failed call means that the contract is gone.
            Err(store::Error::Chain(error)) if error.is_from_contract() => Some(IndexProblem::Gone),
            Err(error) => {
                if previous != Some(IndexProblem::Stalled) {
                    tracing::warn!("{} is not being indexed: {error}", self.indexed.game.address);
                }
                Some(IndexProblem::Stalled)
            }
        }
    }

    /// Publishes a new revision if anything that pages show has changed.
    fn report(&mut self, problem: Option<IndexProblem>) {
        let status = self.indexed.status();
        let times = ReportedTimes {
            unchanged_until: self.next_timed_change(status.now),
            safe_time: if self.indexed.is_dealt { status.safe_time } else { 0 },
            now: status.now,
        };
        let times_still_hold = self.last_report.replace(times).is_some_and(|last| last.still_hold_at(times));
        let affects_every_page = !times_still_hold || problem != status.problem;
        let changes = self.updater.take_changes();
        let earlier_revision = self.indexed.earlier_revision();
        if !affects_every_page && changes.is_empty() && earlier_revision == status.earlier_revision {
            return;
        }
        let subjects = (!affects_every_page).then_some(changes);
        self.indexed.publish_index_change(subjects, |status| {
            status.problem = problem;
            status.earlier_revision = earlier_revision;
        });
        for thread in &self.summary_threads {
            thread.send(()).ok();
        }
    }

    /// The next deadline, or the next moment at which a secret stops waiting for a safe block, whichever is first.
    fn next_timed_change(&self, now: u64) -> u64 {
        let before_next_deadline = |lead: u64| Some(self.indexed.read(|db| db.next_deadline(now + lead)).ok()?? - lead);
        let mut leads = vec![0];
        if self.indexed.is_dealt {
            leads.push(dealing::last_stretch(self.indexed.key.clocks));
        }
        leads.into_iter().filter_map(before_next_deadline).min().unwrap_or(u64::MAX)
    }
}

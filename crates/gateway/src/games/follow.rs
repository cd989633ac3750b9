//! The thread that keeps one game's index level with the chain.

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
    chain::{self, BlockId, Chain, Head},
    dealing,
    history::Subject,
};
use turngrid_index::store::{self, Follower, Freshness, Index};
use turngrid_rules::RulesRunner;

use super::{
    followed::Followed,
    state::{Height, Trouble},
    summaries,
};

/// With no new block, a game is still read again after this many polls, in case a backend was behind.
const IDLE_POLLS: u32 = 8;
/// Failures in a row before readers are told.
const FAILURES_BEFORE_TROUBLE: u32 = 2;
/// How many matches and players that readers have asked about can wait for a round.
const ASKED_ABOUT: usize = 64;

/// What the node said its head was.
#[derive(Clone)]
pub(super) struct Sighting {
    pub asked_at: Instant,
    /// Known before the head was asked for.
    pub safe_time: u64,
    pub head: chain::Result<Head>,
}

struct Task {
    followed: Arc<Followed>,
    follower: Follower,
    rules: RulesRunner,
    asked_about: Receiver<Subject>,
    summaries: [Sender<()>; 2],
    /// The head with which the index was last found to agree, and when.
    current: Option<(BlockId, Instant)>,
    /// How things stood when readers were last told.
    told: Option<Told>,
    failures: u32,
}

#[derive(Clone, Copy)]
struct Told {
    /// The last second before an offer expires, a clock runs out or a secret falls due, with no log to say so.
    quiet_until: u64,
    safe_time: u64,
    now: u64,
}

pub(super) fn poll_interval(chain: &dyn Chain) -> Duration {
    Duration::from_millis(if chain.is_local() { 250 } else { 1000 })
}

/// Starts following a game towards the heads that it is sent. Its threads end with that channel.
pub(super) fn start(
    game: Game,
    rules: RulesRunner,
    follower: Follower,
    index: Arc<Index>,
    revision: watch::Sender<u64>,
) -> (Arc<Followed>, Sender<Sighting>) {
    let ((ask_about, asked_about), (send, sightings)) = (mpsc::sync_channel(ASKED_ABOUT), mpsc::channel());
    let followed = Arc::new(Followed::new(game, follower.game(), rules.is_dealt(), index, revision, ask_about));
    followed.update(|state| state.trouble = Some(Trouble::Reading(0)));
    let summaries = summaries::start(&followed);
    let task = Task {
        followed: followed.clone(),
        follower,
        rules,
        asked_about,
        summaries,
        current: None,
        told: None,
        failures: 0,
    };
    thread::spawn(move || task.run(&sightings));
    (followed, send)
}

impl Task {
    fn run(mut self, sightings: &Receiver<Sighting>) {
        let (poll, mut unfinished) = (poll_interval(&*self.followed.game.chain), None);
        while let Some(next) = unfinished.take().or_else(|| sightings.recv().ok()) {
            let (sighting, started) = (sightings.try_iter().last().unwrap_or(next), Instant::now());
            let freshness = sighting.head.clone().map_err(store::Error::from).and_then(|head| self.advance(head, poll));
            let has_backlog = matches!(freshness, Ok(Freshness::Reading(_) | Freshness::Checking));
            let head = sighting.head.as_ref().ok().filter(|_| freshness.is_ok());
            let reached = head.map(|head| Height { block: head.block.number, at: sighting.asked_at });
            if matches!(freshness, Ok(Freshness::Checking | Freshness::Current)) {
                self.followed.update(|state| state.safe_time = sighting.safe_time);
            }
            self.report(freshness);
            self.followed.update(|state| state.followed = reached.or(state.followed));
            if has_backlog {
                unfinished = Some(sighting);
            } else {
                // However many calls are relayed, the node is left alone for as long as the round took.
                thread::sleep(started.elapsed().min(poll));
            }
        }
    }

    fn advance(&mut self, head: Head, poll: Duration) -> store::Result<Freshness> {
        self.followed.update(|state| state.now = head.now);
        if self.current.is_some_and(|(block, since)| block == head.block && since.elapsed() < poll * IDLE_POLLS) {
            return Ok(Freshness::Current);
        }
        self.current = None;
        self.asked_about.try_iter().take(ASKED_ABOUT).for_each(|subject| self.follower.check_soon(subject));
        let freshness = self.follower.follow(self.followed.game.source(), head, &mut self.rules)?;
        self.current = (freshness == Freshness::Current).then(|| (head.block, Instant::now()));
        Ok(freshness)
    }

    /// Tells readers of whatever has changed for them.
    fn report(&mut self, freshness: store::Result<Freshness>) {
        let (before, now) = (self.followed.state().trouble, self.followed.state().now);
        self.failures = if freshness.is_ok() { 0 } else { self.failures.saturating_add(1) };
        let trouble = match freshness {
            Ok(Freshness::Checking | Freshness::Current) => None,
            Ok(Freshness::Reading(block)) => Some(Trouble::Reading(block)),
            Ok(Freshness::Doubtful(id)) => Some(Trouble::MissingLogs(id)),
            Ok(Freshness::Diverged) => Some(Trouble::Diverged),
            Ok(Freshness::Unconfirmed) => before,
            Err(_) if self.failures < FAILURES_BEFORE_TROUBLE => before,
            // The follower depends on no view that the rules can fail.
            Err(store::Error::Chain(error)) if error.is_from_contract() => Some(Trouble::Gone),
            Err(error) => {
                if before != Some(Trouble::Stalled) {
                    tracing::warn!("{} is not being followed: {error}", self.followed.game.address);
                }
                Some(Trouble::Stalled)
            }
        };
        let (Followed { is_dealt, key, .. }, state) = (&*self.followed, self.followed.state());
        let next_after = |lead: u64| Some(self.followed.read(|db| db.next_deadline(now + lead)).ok()?? - lead);
        let next_hurry = is_dealt.then(|| next_after(dealing::last_stretch(key.clocks))).flatten();
        let quiet_until = next_after(0).into_iter().chain(next_hurry).min().unwrap_or(u64::MAX);
        let safe_time = if *is_dealt { state.safe_time } else { 0 };
        // Time runs back only on a chain that is reset.
        let is_as_told =
            |told: Told| (told.now.saturating_sub(60)..=told.quiet_until).contains(&now) && told.safe_time == safe_time;
        let concerns_all =
            !self.told.replace(Told { quiet_until, safe_time, now }).is_some_and(is_as_told) || trouble != before;
        let (changes, earlier_revision) = (self.follower.take_changes(), self.followed.earlier_revision());
        if concerns_all || !changes.is_empty() || earlier_revision != state.earlier_revision {
            let subjects = Some(changes).filter(|_| !concerns_all);
            self.followed
                .announce(subjects, |state| (state.trouble, state.earlier_revision) = (trouble, earlier_revision));
            for summary in &self.summaries {
                summary.send(()).ok();
            }
        }
    }
}

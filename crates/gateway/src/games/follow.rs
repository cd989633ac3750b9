//! The one thread that asks the node about games.

use std::{
    sync::{
        Arc, Weak,
        atomic::Ordering,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use turngrid_client::chain::{BlockId, Head};
use turngrid_index::store::{Follower, Freshness};

use super::{Followed, Games, Trouble};
use crate::error::Error;

const LOCAL_POLL: Duration = Duration::from_millis(250);
const REMOTE_POLL: Duration = Duration::from_secs(1);
/// With no new block, a game is still read again after this many polls, in case a backend was behind.
const IDLE_POLLS: u32 = 8;
/// Failures in a row before readers are told.
const FAILURES_BEFORE_TROUBLE: u32 = 2;

pub(super) enum Message {
    Follow(Arc<Followed>, Box<Follower>),
    Look,
}

struct Task {
    followed: Arc<Followed>,
    follower: Box<Follower>,
    /// The head with which the index was last found to agree, and when.
    current: Option<(BlockId, Instant)>,
    /// The follower's changes and the next deadline, as readers were last told of them.
    told: Option<(u64, Option<u64>)>,
    failures: u32,
}

pub(super) fn run(games: &Weak<Games>, messages: &Receiver<Message>) {
    let (mut tasks, mut pause) = (Vec::new(), REMOTE_POLL);
    loop {
        let first = match messages.recv_timeout(pause) {
            Err(RecvTimeoutError::Disconnected) => return,
            received => received.ok(),
        };
        let Some(games) = games.upgrade() else { return };
        let round = games.rounds_begun.fetch_add(1, Ordering::SeqCst) + 1;
        for message in first.into_iter().chain(messages.try_iter()) {
            if let Message::Follow(followed, follower) = message {
                tasks.push(Task { followed, follower, current: None, told: None, failures: 0 });
            }
        }

        let (started, poll) = (Instant::now(), if games.chain.is_local() { LOCAL_POLL } else { REMOTE_POLL });
        let mut has_backlog = false;
        if !tasks.is_empty() {
            let head = games.chain.head();
            for task in &mut tasks {
                let freshness = head.clone().map_err(Error::from).and_then(|head| task.advance(&games, head, poll));
                has_backlog |= matches!(freshness, Ok(Freshness::Reading(_) | Freshness::Checking));
                task.report(&games, freshness);
            }
        }
        games.rounds_ended.store(round, Ordering::SeqCst);
        games.pulse.send_replace(());

        // However many calls are relayed, the node is left alone for as long as the round took.
        let rest = if has_backlog { Duration::ZERO } else { started.elapsed().min(poll) };
        thread::sleep(rest);
        pause = if has_backlog { Duration::ZERO } else { poll - rest };
    }
}

impl Task {
    fn advance(&mut self, games: &Games, head: Head, poll: Duration) -> Result<Freshness, Error> {
        games.now.store(head.now, Ordering::SeqCst);
        if self.current.is_some_and(|(block, since)| block == head.block && since.elapsed() < poll * IDLE_POLLS) {
            return Ok(Freshness::Current);
        }
        self.current = None;
        let game = &self.followed.game;
        let freshness = self.follower.follow(game.source(), head, &mut game.rules()?)?;
        self.current = (freshness == Freshness::Current).then(|| (head.block, Instant::now()));
        Ok(freshness)
    }

    /// Tells readers of whatever has changed for them.
    fn report(&mut self, games: &Games, freshness: Result<Freshness, Error>) {
        let before = self.followed.state().trouble;
        self.failures = if freshness.is_ok() { 0 } else { self.failures.saturating_add(1) };
        let trouble = match freshness {
            Ok(freshness) => Trouble::of(freshness),
            Err(_) if self.failures < FAILURES_BEFORE_TROUBLE => before,
            Err(error) => {
                if before != Some(Trouble::Stalled) {
                    tracing::warn!("{} is not being followed: {error}", self.followed.game.address);
                }
                Some(Trouble::Stalled)
            }
        };
        // Offers expire and clocks run out with no log to say so.
        let next_deadline = games.index.read(self.followed.key, |db| db.next_deadline(games.now())).ok().flatten();
        let news = Some((self.follower.changes(), next_deadline));
        if (news, trouble) != (self.told, before) {
            self.told = news;
            games.change(&self.followed, |state| (state.trouble, state.data_revision) = (trouble, state.revision));
        }
    }
}

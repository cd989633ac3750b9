//! The polling that all clients in `wait_for_turn` share: one poll for each block, however many clients wait.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use alloy_primitives::Address;
use turngrid_client::{NamedGame, NextStep};
use turngrid_domain::Match;

use crate::{
    arguments::WaitArgs,
    dealing::{DealtMatch, HeldSecret, advance},
    presentation::must_wait,
    refusal::Refusal,
    session::Session,
};

/// While only held secrets are waiting, the matches are read just this often. That still notices a resignation, or a
/// match that another program has started with the same key.
const REREAD_INTERVAL: Duration = Duration::from_secs(30);

/// Caches the lists of matches in which nothing needed the player at the last poll.
#[derive(Default)]
pub(crate) struct MatchWatcher {
    /// Keyed by the game and the match that is waited for. `None` stands for all of the player's live matches.
    lists: HashMap<(Address, Option<u64>), WatchedList>,
    /// How many writes had finished when the lists were read. A later write invalidates them.
    writes_seen: u64,
}

struct WatchedList {
    matches: Vec<DealtMatch>,
    read_at: Instant,
    next_poll: Instant,
}

/// What a poll found.
pub(crate) enum PollResult {
    /// This match needs the player, in the game of this name.
    NeedsPlayer(String, Box<Match>),
    /// The player has no live match to wait for.
    NoMatches,
    /// No match needs the player, and nothing can change before `next_poll`.
    NothingYet { next_poll: Instant, held_secrets: Vec<HeldSecret> },
}

impl MatchWatcher {
    /// Sends whatever secrets are due, and finds the most urgent match that needs the player.
    pub fn poll(&mut self, session: &Session, waiting: &WaitArgs, finished_writes: u64) -> Result<PollResult, Refusal> {
        if waiting.match_id.is_some() && waiting.game.is_none() {
            return Err(Refusal::MatchWithoutGame);
        }
        if std::mem::replace(&mut self.writes_seen, finished_writes) != finished_writes {
            self.lists.clear();
        }

        let mut due = Vec::new();
        let mut held_secrets = Vec::new();
        let mut next_polls = Vec::new();
        for venue in session.venues(waiting.game.as_deref())? {
            let key = (venue.game.address, waiting.match_id);
            let list = match self.lists.remove(&key) {
                Some(list) => list.updated(session, venue, waiting.match_id)?,
                None => WatchedList::read(session, venue, waiting.match_id, Vec::new())?,
            };
            held_secrets.extend(list.matches.iter().filter_map(|dealt| dealt.held_secret.clone()));
            next_polls.extend((!list.matches.is_empty()).then_some(list.next_poll));
            let states = list.matches.iter().map(|dealt| &dealt.state);
            match states.filter(|state| !must_wait(session, state)).min_by_key(|state| state.deadline) {
                // A match that needs the player is read anew for each client, since it is what the player decides on.
                Some(state) => due.push((venue, state.clone())),
                None => drop(self.lists.insert(key, list)),
            }
        }
        if let Some((venue, state)) = due.into_iter().min_by_key(|(_, state)| state.deadline) {
            return Ok(PollResult::NeedsPlayer(venue.name.clone(), state.into()));
        }
        let Some(next_poll) = next_polls.into_iter().min() else {
            self.lists.retain(|_, list| !list.matches.is_empty());
            return Ok(PollResult::NoMatches);
        };
        Ok(PollResult::NothingYet { next_poll, held_secrets })
    }
}

impl WatchedList {
    /// `held` are the matches whose secrets are known to need more time.
    fn read(session: &Session, venue: &NamedGame, id: Option<u64>, held: Vec<DealtMatch>) -> Result<Self, Refusal> {
        let states = match id {
            Some(id) => vec![venue.game.read_match(id)?],
            None => venue.game.live_matches(session.me)?,
        };
        let mut matches = Vec::new();
        for state in states {
            // Every step moves the deadline.
            let is_unchanged = |dealt: &&DealtMatch| {
                dealt.state.id == state.id
                    && dealt.state.deadline == state.deadline
                    && NextStep::of(&state, session.me) == NextStep::Move
            };
            matches.push(match held.iter().find(is_unchanged) {
                Some(dealt) => dealt.clone(),
                None => advance(session, venue, state)?,
            });
        }
        let read_at = Instant::now();
        Ok(Self { matches, read_at, next_poll: read_at + venue.game.chain.block_interval()? })
    }

    /// Refreshes the list with as few requests as will reveal a change.
    fn updated(self, session: &Session, venue: &NamedGame, id: Option<u64>) -> Result<Self, Refusal> {
        if Instant::now() < self.next_poll {
            return Ok(self);
        }
        let chain = &*venue.game.chain;
        let mut held = Vec::new();
        for dealt in &self.matches {
            if let Some(secret) = &dealt.held_secret
                && secret.needs_more_time(chain)?
            {
                held.push(dealt.clone());
            }
        }
        if held.len() == self.matches.len() && self.read_at.elapsed() < REREAD_INTERVAL {
            return Ok(Self { next_poll: Instant::now() + chain.block_interval()?, ..self });
        }
        // A wait that has outlasted its estimate is computed again.
        held.retain(|dealt| !dealt.held_secret.as_ref().is_some_and(|secret| secret.is_late_by(REREAD_INTERVAL)));
        Self::read(session, venue, id, held)
    }
}

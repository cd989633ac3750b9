//! What takes too long to work out for a request. Each kind has a thread, which keeps it close behind the index.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::Address;
use turngrid_client::{metrics::Metrics, standings::Rated};
use turngrid_rules::RulesRunner;

use super::{Followed, Games, State, lock};
use crate::error::Error;

const POLL: Duration = Duration::from_millis(50);
/// After working out a summary, a game's next one waits this many times as long as it took.
const REST_FACTOR: u32 = 5;
/// A game's health is that of its latest offers, as many as stay within these.
const HEALTH_MATCHES: u32 = 1_000;
const HEALTH_MOVES: u32 = 20_000;

/// A summary, once there is one.
pub(crate) struct Summary<T> {
    pub value: Option<Arc<T>>,
    pub(super) of_revision: u64,
}

pub(crate) struct Ratings {
    /// Group by group, best first.
    pub players: Vec<Rated>,
    /// The accounts that have started a match, rated or not.
    pub accounts: u64,
    places: HashMap<Address, usize>,
}

impl<T> Default for Summary<T> {
    fn default() -> Self {
        Self { value: None, of_revision: 0 }
    }
}

impl<T> Clone for Summary<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), of_revision: self.of_revision }
    }
}

impl Summary<Ratings> {
    pub fn players(&self) -> &[Rated] {
        self.value.as_ref().map_or(&[], |ratings| &ratings.players)
    }

    pub fn accounts(&self) -> u64 {
        self.value.as_ref().map_or(0, |ratings| ratings.accounts)
    }

    pub fn of(&self, player: Address) -> Option<&Rated> {
        let ratings = self.value.as_ref()?;
        ratings.players.get(*ratings.places.get(&player)?)
    }
}

pub(super) fn keep_ratings(games: &Weak<Games>) {
    let work_out = |games: &Games, followed: &Followed| {
        games.index.read(followed.key, |db| {
            let players = db.standings()?;
            let places = players.iter().enumerate().map(|(place, rated)| (rated.address, place)).collect();
            Ok(Ratings { players, accounts: db.player_count()?, places })
        })
    };
    keep(games, |state| &mut state.ratings, work_out);
}

pub(super) fn keep_health(games: &Weak<Games>) {
    // Rules remember their answers, so each move is worked out once.
    let mut rules = HashMap::<Address, RulesRunner>::new();
    let work_out = |games: &Games, followed: &Followed| {
        let history =
            games.index.read(followed.key, |db| db.recent_history(HEALTH_MATCHES, HEALTH_MOVES, games.now()))?;
        let rules = match rules.entry(followed.game.address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(followed.game.rules()?),
        };
        Ok(Metrics::compute(&history, rules).map_err(turngrid_client::Error::from)?)
    };
    keep(games, |state| &mut state.health, work_out);
}

fn keep<T>(
    games: &Weak<Games>,
    place: fn(&mut State) -> &mut Summary<T>,
    mut work_out: impl FnMut(&Games, &Followed) -> Result<T, Error>,
) {
    let mut rests_until = HashMap::<Address, Instant>::new();
    while let Some(games) = games.upgrade() {
        for followed in games.all() {
            let (address, started) = (followed.game.address, Instant::now());
            let of_revision = lock(&followed.state).data_revision;
            let is_resting = rests_until.get(&address).is_some_and(|until| started < *until);
            if is_resting || place(&mut lock(&followed.state)).of_revision == of_revision {
                continue;
            }
            let value = work_out(&games, &followed).inspect_err(|error| tracing::warn!("{address}: {error}"));
            games.change(&followed, |state| *place(state) = Summary { value: value.ok().map(Arc::new), of_revision });
            rests_until.insert(address, Instant::now() + started.elapsed() * REST_FACTOR);
        }
        drop(games);
        thread::sleep(POLL);
    }
}

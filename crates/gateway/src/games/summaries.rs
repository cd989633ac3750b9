//! What takes too long to work out for a request. Each kind has a thread, which keeps it close behind the index.

use std::{
    collections::HashSet,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use turngrid_client::{metrics::Metrics, standings::Results};

use super::{
    followed::Followed,
    state::{Ratings, State, Summary},
};
use crate::error::Error;

/// After working out a summary, the next one waits this many times as long as it took.
const REST_FACTOR: u32 = 5;
/// A game's health is that of its latest offers, as many as stay within these.
const HEALTH_MATCHES: u32 = 1_000;
const HEALTH_MOVES: u32 = 20_000;

/// Starts a game's threads. Each is to be told when the index has changed, and ends with its channel.
pub(super) fn start(followed: &Arc<Followed>) -> [mpsc::Sender<()>; 2] {
    let ratings = |followed: &Followed| {
        let (mut results, mut accounts, earlier) = (Results::default(), HashSet::new(), followed.earlier());
        let deployments = || [followed].into_iter().chain(earlier.iter().map(|game| &**game));
        for game in deployments() {
            game.read(|db| {
                db.add_results(&mut results).and_then(|()| db.players()).map(|players| accounts.extend(players))
            })?;
        }
        let mut players = results.standings();
        for game in deployments() {
            let mut unnamed = players.iter_mut().filter(|rated| rated.name.is_none());
            game.read(|db| unnamed.try_for_each(|rated| db.profile(rated.address).map(|it| rated.name = it.name)))?;
        }
        let places = players.iter().enumerate().map(|(place, rated)| (rated.address, place)).collect();
        Ok(Ratings { players, accounts: accounts.len() as u64, places })
    };
    // Rules remember their answers, so each move is worked out once.
    let mut known_rules = None;
    let health = move |followed: &Followed| {
        let now = followed.state().now;
        let history = followed.read(|db| db.recent_history(HEALTH_MATCHES, HEALTH_MOVES, now))?;
        let rules = known_rules.take().map_or_else(|| followed.game.rules(), Ok)?;
        Ok(Metrics::compute(&history, known_rules.insert(rules)).map_err(turngrid_client::Error::from)?)
    };
    [
        keep(followed.clone(), |state| &mut state.ratings, ratings),
        keep(followed.clone(), |state| &mut state.health, health),
    ]
}

fn keep<T: 'static>(
    followed: Arc<Followed>,
    place: fn(&mut State) -> &mut Summary<T>,
    mut work_out: impl FnMut(&Followed) -> Result<T, Error> + Send + 'static,
) -> mpsc::Sender<()> {
    let (tell, changes) = mpsc::channel();
    thread::spawn(move || {
        while changes.recv().is_ok() {
            changes.try_iter().for_each(drop);
            let (started, of_revision) = (Instant::now(), followed.state().data_revision);
            let value = work_out(&followed).inspect_err(|error| tracing::warn!("{}: {error}", followed.game.address));
            followed.revise(|state| *place(state) = Summary { value: value.ok().map(Arc::new), of_revision });
            thread::sleep(started.elapsed() * REST_FACTOR);
        }
    });
    tell
}

//! Ratings and health metrics, which take too long to compute during a request. Each has a background thread.

use std::{
    collections::HashSet,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use turngrid_client::{metrics::Metrics, standings::Results};

use super::{
    deployments::combined,
    indexed_game::IndexedGame,
    picture,
    status::{Computed, IndexStatus, Ratings},
};
use crate::error::Error;

/// After computing a summary, a thread pauses for this many times as long as the computation took.
const REST_FACTOR: u32 = 5;
/// The health metrics cover a game's latest matches, up to this many matches and this many moves.
const HEALTH_MATCHES: u32 = 1_000;
const HEALTH_MOVES: u32 = 20_000;

/// Draws a game's picture, and starts its two threads. Each thread recomputes its summary after a message, and ends
/// when its channel closes.
pub(super) fn start(indexed: &Arc<IndexedGame>) -> [mpsc::Sender<()>; 2] {
    let pictured = indexed.clone();
    thread::spawn(move || {
        let picture =
            pictured.game.rules().map(|mut rules| picture::draw(&mut rules, &pictured.board)).unwrap_or_default();
        pictured.publish(|status| status.picture = Some(picture.into()));
    });

    // A rules runner caches its results, so keeping one means that each move is replayed only once.
    let mut cached_rules = None;
    let compute_health = move |indexed: &IndexedGame| {
        let now = indexed.status().now;
        let history = indexed.read(|db| db.recent_history(HEALTH_MATCHES, HEALTH_MOVES, now))?;
        let rules = cached_rules.take().map_or_else(|| indexed.game.rules(), Ok)?;
        Ok(Metrics::compute(&history, cached_rules.insert(rules)).map_err(turngrid_client::Error::from)?)
    };
    [
        keep_updated(indexed.clone(), |status| &mut status.ratings, compute_ratings),
        keep_updated(indexed.clone(), |status| &mut status.health, compute_health),
    ]
}

/// Rates the players over a game's current and earlier deployments.
fn compute_ratings(current: &IndexedGame) -> Result<Ratings, Error> {
    let earlier = current.earlier();
    let deployments: Vec<&IndexedGame> = [current].into_iter().chain(earlier.iter().map(Arc::as_ref)).collect();
    let mut pairs = Vec::new();
    for deployment in &deployments {
        pairs.extend(deployment.read(|db| db.rivalries())?);
    }
    let rivalries = combined(pairs);
    let mut results = Results::default();
    let mut accounts = HashSet::new();
    for pair in &rivalries {
        results.add_record([pair.player, pair.rival], pair.rated);
        accounts.extend([pair.player, pair.rival]);
    }
    let mut players = results.standings();
    for deployment in &deployments {
        deployment.read(|db| {
            for rated in players.iter_mut().filter(|rated| rated.name.is_none()) {
                rated.name = db.profile(rated.address)?.name;
            }
            Ok::<_, Error>(())
        })?;
    }
    let places = players.iter().enumerate().map(|(place, rated)| (rated.address, place)).collect();
    Ok(Ratings {
        players: players.into(),
        matches: rivalries.iter().map(|pair| u64::from(pair.met)).sum(),
        rivalries: rivalries.into(),
        accounts: accounts.len() as u64,
        places,
    })
}

fn keep_updated<T: 'static>(
    indexed: Arc<IndexedGame>,
    place: fn(&mut IndexStatus) -> &mut Computed<T>,
    mut compute: impl FnMut(&IndexedGame) -> Result<T, Error> + Send + 'static,
) -> mpsc::Sender<()> {
    let (notify, changes) = mpsc::channel();
    thread::spawn(move || {
        while changes.recv().is_ok() {
            changes.try_iter().for_each(drop);
            let started = Instant::now();
            let of_revision = indexed.status().data_revision;
            let value = compute(&indexed).inspect_err(|error| tracing::warn!("{}: {error}", indexed.game.address));
            indexed.publish(|status| *place(status) = Computed { value: value.ok().map(Arc::new), of_revision });
            thread::sleep(started.elapsed() * REST_FACTOR);
        }
    });
    notify
}

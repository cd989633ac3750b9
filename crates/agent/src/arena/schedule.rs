//! Who meets whom in a season, and how far it has got. Its runners share this.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::MatchView;

use crate::Error;

/// Two players, as they sit when they first meet.
type Pair = [usize; 2];

pub struct Schedule {
    round: Vec<Pair>,
    matches: u64,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    handed_out: u64,
    stopped_by: Option<Error>,
    awaiting_rematch: BTreeMap<Pair, MatchView>,
    unconcluded: BTreeSet<(Pair, U256)>,
}

/// A match to play. A pair meets in the lobby, then in that match's rematch, and so on.
pub struct Pairing {
    pub pair: Pair,
    /// Whether the two have changed seats.
    pub is_return: bool,
    /// The match that it is the return of, unless that is still being played.
    pub earlier: Option<MatchView>,
}

impl Pairing {
    /// A and B.
    pub fn seats(&self) -> [usize; 2] {
        if self.is_return { [self.pair[1], self.pair[0]] } else { self.pair }
    }
}

impl Schedule {
    pub fn new(players: usize, matches: u64) -> Self {
        Self { round: round(players), matches, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn next(&self) -> Option<Pairing> {
        let (mut state, pairs) = (self.state(), self.round.len() as u64);
        let index = Some(state.handed_out).filter(|index| *index < self.matches && state.stopped_by.is_none())?;
        state.handed_out += 1;
        // A return round runs backwards, so that each match evens out the seats of the latest one that is not yet.
        let (is_return, place) = (index / pairs % 2 == 1, index % pairs);
        let pair = self.round[if is_return { pairs - 1 - place } else { place } as usize];
        Some(Pairing { pair, is_return, earlier: is_return.then(|| state.awaiting_rematch.remove(&pair)).flatten() })
    }

    pub fn mark_offered(&self, pairing: &Pairing, id: U256) {
        self.state().unconcluded.insert((pairing.pair, id));
    }

    /// Earlier editions of the contract drop a hypothesis that comes after one from a later match.
    pub fn await_earlier_matches(&self, &Pairing { pair, .. }: &Pairing, id: U256) {
        let must_wait = |state: &mut State| {
            state.stopped_by.is_none() && state.unconcluded.range((pair, U256::ZERO)..(pair, id)).next().is_some()
        };
        drop(self.changed.wait_while(self.state(), must_wait));
    }

    pub fn mark_concluded(&self, pairing: &Pairing, settled: MatchView) {
        let mut state = self.state();
        state.unconcluded.remove(&(pairing.pair, settled.matchId));
        state.awaiting_rematch.extend((!pairing.is_return).then_some((pairing.pair, settled)));
        self.changed.notify_all();
    }

    /// Sleeps, unless the season is stopped meanwhile. Returns whether it goes on.
    pub fn pause(&self, time: Duration) -> bool {
        drop(self.changed.wait_timeout_while(self.state(), time, |state| state.stopped_by.is_none()));
        self.state().stopped_by.is_none()
    }

    /// Hands out no more matches. The first cause is kept.
    pub fn stop(&self, cause: Error) {
        self.state().stopped_by.get_or_insert(cause);
        self.changed.notify_all();
    }

    pub fn into_cause_of_stop(self) -> Option<Error> {
        self.state().stopped_by.take()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Every pair once. With the players in a circle, each meets the one `step` places on, and whoever was B is A next,
/// until that ring closes. So at no point has anyone had one seat twice more than the other.
fn round(players: usize) -> Vec<Pair> {
    let mut round = Vec::new();
    for step in 1..=players / 2 {
        let mut waiting: BTreeSet<usize> = (0..players).collect();
        while let Some(mut a) = waiting.pop_first() {
            loop {
                let b = (a + step) % players;
                round.push([a, b]);
                // Players who are opposite each other make a ring of two, and meet only once.
                if !waiting.remove(&b) || 2 * step == players {
                    break;
                }
                a = b;
            }
        }
    }
    round
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seats_and_meetings_are_even_after_any_number_of_matches() {
        for players in 2..=12 {
            let (schedule, mut as_a) = (Schedule::new(players, 400), vec![vec![0; players]; players]);
            let pairs = || (0..players).flat_map(|i| (0..i).map(move |j| (i, j)));
            for _ in 0..400 {
                let [a, b] = schedule.next().unwrap().seats();
                as_a[a][b] += 1;
                let lead = |i: usize, j: usize| -> i32 { as_a[i][j] - as_a[j][i] };
                assert!(pairs().all(|(i, j)| lead(i, j).abs() <= 1), "{as_a:?}");
                assert!((0..players).all(|i| (0..players).map(|j| lead(i, j)).sum::<i32>().abs() <= 1), "{as_a:?}");
                let meetings = || pairs().map(|(i, j)| as_a[i][j] + as_a[j][i]);
                assert!(a != b && meetings().max().unwrap() - meetings().min().unwrap() <= 1, "{as_a:?}");
            }
            assert!(schedule.next().is_none());
        }
    }
}

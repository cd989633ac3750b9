//! Hands a season's matches to its runners. A pair whose matches depend on each other gets them one at a time.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::{Condvar, Mutex};

use crate::{Error, Result, schedule::ScheduledMatch, stop::StopSignal};

pub struct Queue {
    /// For each match that another match waits for, the index of that other match.
    successors: HashMap<usize, usize>,
    state: Mutex<QueueState>,
    changed: Condvar,
    pub stop: StopSignal,
}

#[derive(Default)]
struct QueueState {
    ready: BTreeSet<usize>,
    running: usize,
    stopped_by: Option<Error>,
}

impl Queue {
    /// Each item of `due` is a match's index, the match, and whether it must wait for its pair's earlier matches.
    pub fn new<'a>(due: impl Iterator<Item = (usize, &'a ScheduledMatch, bool)>, is_halted: Arc<AtomicBool>) -> Self {
        let mut latest_of_pair = HashMap::new();
        let mut successors = HashMap::new();
        let mut state = QueueState::default();
        for (index, scheduled, is_in_order) in due {
            let earlier = latest_of_pair.insert(scheduled.rivalry(), index);
            if let Some(earlier) = earlier.filter(|_| is_in_order) {
                successors.insert(earlier, index);
            } else {
                state.ready.insert(index);
            }
        }
        Self { successors, state: Mutex::new(state), changed: Condvar::new(), stop: StopSignal::new(is_halted) }
    }

    /// Waits for a match that can be played, and returns the earliest. Returns `None` when no more will come.
    pub fn next(&self) -> Option<usize> {
        let mut state = self.state.lock();
        self.changed
            .wait_while(&mut state, |state| state.ready.is_empty() && state.running > 0 && state.stopped_by.is_none());
        if state.stopped_by.is_some() {
            return None;
        }
        let index = state.ready.pop_first()?;
        state.running += 1;
        Some(index)
    }

    /// Records that a match has ended. After a failure, no more matches are handed out, and the first cause is kept.
    pub fn finish(&self, index: usize, result: Result<()>) {
        let mut state = self.state.lock();
        state.running -= 1;
        match result {
            Ok(()) => state.ready.extend(self.successors.get(&index)),
            Err(cause) => {
                state.stopped_by.get_or_insert(cause);
                self.stop.mark_failed();
            }
        }
        self.changed.notify_all();
    }

    /// Stops the season, including the matches that are being played.
    pub fn halt(&self, cause: Error) {
        self.state.lock().stopped_by.get_or_insert(cause);
        self.stop.halt();
    }

    pub fn has_stopped(&self) -> bool {
        self.state.lock().stopped_by.is_some()
    }

    pub fn into_cause_of_stop(self) -> Option<Error> {
        self.state.into_inner().stopped_by
    }
}

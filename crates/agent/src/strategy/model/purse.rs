//! A limit on what models cost. The most that a request could cost is set aside before it is sent.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct Purse {
    pub limit: Option<f64>,
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    spent: f64,
    reserved: f64,
    reservations: usize,
}

/// Money that is set aside until this is dropped.
pub struct Reservation<'a> {
    purse: &'a Purse,
    pub amount: f64,
}

impl Purse {
    pub fn new(limit: Option<f64>, spent: f64) -> Self {
        Self { limit, state: Mutex::new(State { spent, ..State::default() }), released: Condvar::new() }
    }

    pub fn spent(&self) -> f64 {
        self.state().spent
    }

    pub fn spend(&self, cost: f64) {
        self.state().spent += cost;
    }

    /// `most`, once other requests leave room for it. With none under way, all that is left, if that is `least` or more.
    pub fn reserve(&self, least: f64, most: f64) -> Option<Reservation<'_>> {
        let left = |state: &State| self.limit.map_or(f64::MAX, |limit| limit - state.spent - state.reserved);
        let waited = self.released.wait_while(self.state(), |state| state.reservations > 0 && left(state) < most);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let amount = Some(left(&state).min(most)).filter(|amount| *amount >= least)?;
        (state.reserved, state.reservations) = (state.reserved + amount, state.reservations + 1);
        Some(Reservation { purse: self, amount })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut state = self.purse.state();
        state.reservations -= 1;
        state.reserved = if state.reservations == 0 { 0.0 } else { state.reserved - self.amount };
        self.purse.released.notify_all();
    }
}

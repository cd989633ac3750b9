//! How much a search may spend on one move.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use turngrid_rules::RulesRunner;

/// The gas that one move may spend at the default level.
pub const GAS: u64 = 800_000_000;
/// Each level spends four times the gas of the one below.
pub const LEVELS: RangeInclusive<u8> = 1..=6;
/// The level of `search` when none is named.
pub const DEFAULT_LEVEL: u8 = 5;
/// The default level in an arena, which has thousands of moves to make.
pub const ARENA_LEVEL: u8 = 3;

/// The gas that one move may spend at a level.
pub fn gas_at(level: u8) -> u64 {
    (GAS << (2 * level)) >> (2 * DEFAULT_LEVEL)
}

/// When to stop searching. Gas is the usual limit, since it keeps seeded play the same on every machine. The time limit
/// applies only when a match's clock is short.
#[derive(Clone, Copy)]
pub struct SearchBudget {
    /// The reading of [`RulesRunner::work`] at which to stop.
    work: u64,
    deadline: Option<Instant>,
}

impl SearchBudget {
    /// Allows this much gas and time from now on.
    pub fn new(rules: &RulesRunner, gas: u64, time: Duration) -> Self {
        Self { work: rules.work().saturating_add(gas), deadline: Instant::now().checked_add(time) }
    }

    /// Allows this much gas from now on, with the same deadline.
    pub fn with_gas(self, rules: &RulesRunner, gas: u64) -> Self {
        Self { work: rules.work().saturating_add(gas), ..self }
    }

    pub fn is_spent(self, rules: &RulesRunner) -> bool {
        rules.work() > self.work || self.is_late()
    }

    /// Whether the time is up, whatever gas is left.
    pub fn is_late(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

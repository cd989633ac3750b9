//! Seasons and comparisons on the embedded chain.

mod adaptation;
mod dealt_strategies;
mod experiments;
mod metrics;
mod resuming;
mod seasons;

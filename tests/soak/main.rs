//! The slow contract tests, which `cargo test` leaves out. `cargo test --test soak` runs them, and so does CI.

mod conformance;
mod connect_four;
mod deck;
mod exhaustive;
mod explained;
mod forge_matches;
mod model;
mod poker_hands;
#[path = "../forge/project.rs"]
mod project;
mod same_bytes;
#[path = "../support/mod.rs"]
mod support;

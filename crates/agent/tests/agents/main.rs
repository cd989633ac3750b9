//! Agents on the embedded chain.

mod audited;
mod bots;
mod club;
mod dealing;
mod failures;
mod isolation;
mod opponents;
mod reorganised;
mod secrets;
mod simulation;
mod strangers;
mod turns;
mod unattended;

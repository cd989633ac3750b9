//! Agents on the embedded chain, where a month takes seconds.

mod club;
mod company;
mod failures;
mod month;
mod strangers;

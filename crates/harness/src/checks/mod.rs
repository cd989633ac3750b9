//! Checks that a game's rules meet the requirements of the referee, the dealer and the clients.

mod checker;
mod dealt;
mod deck;
mod dispatch;
mod display;
mod failed_call;
mod flaw;
mod hands;
mod hidden;
mod labels;
mod padding;
mod play;
mod solidity;
mod subject;

pub(crate) use checker::Checker;
pub(crate) use flaw::{Check, Finding, Flaw};
pub use hidden::AUDIT_STEP_LIMIT;
pub(crate) use hidden::{Options, asks_hit_or_miss};
pub(crate) use padding::{PADDING_ADVICE, padded_run};
pub(crate) use solidity::{Dialect, literal};
pub(crate) use subject::Subject;

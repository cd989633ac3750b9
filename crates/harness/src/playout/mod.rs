//! Playouts: random matches that are played on the rules alone, with no referee, and checked as they go.

mod idle_secrets;
mod lying;
mod series;
mod steering;
mod walk;

pub(crate) use idle_secrets::check_secrets_matter;
pub(crate) use lying::check_after_lies;
pub(crate) use series::{Playout, PlayoutError, PlayoutMove, PlayoutSeries, StepCounts};
pub(crate) use steering::PlayoutStyle;
pub(crate) use walk::Walk;

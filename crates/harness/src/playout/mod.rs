//! Playouts: random matches that are played on the rules alone, with no referee, and checked as they go.

mod lying;
mod series;
mod steering;

pub(crate) use lying::check_after_lies;
pub(crate) use series::{Playout, PlayoutError, PlayoutMove, PlayoutSeries, StepCounts};
pub(crate) use steering::PlayoutStyle;

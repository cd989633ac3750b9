//! Summaries of a list of numbers.

use serde::Serialize;

/// One bar of a chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Bar {
    /// What it counts.
    pub label: String,
    /// How many there are.
    pub count: u64,
}

impl<L: ToString> From<(L, u64)> for Bar {
    fn from((label, count): (L, u64)) -> Self {
        Self { label: label.to_string(), count }
    }
}

pub(super) fn median(values: &mut [u64]) -> Option<f64> {
    let middles = [values.len().checked_sub(1)? / 2, values.len() / 2];
    let [low, high] = middles.map(|index| *values.select_nth_unstable(index).1 as f64);
    Some(low.midpoint(high))
}

/// The coefficient of variation. Values that are all zero do not vary.
pub(super) fn variation(values: &[u64]) -> Option<f64> {
    let count = Some(values.len() as f64).filter(|count| *count > 0.0)?;
    let mean = values.iter().map(|value| *value as f64).sum::<f64>() / count;
    let variance = values.iter().map(|value| (*value as f64 - mean).powi(2)).sum::<f64>() / count;
    Some(if mean > 0.0 { variance.sqrt() / mean } else { 0.0 })
}

/// `bars` gives each bar's least value, in rising order.
pub(super) fn histogram(values: &[u64], bars: &[(u64, &str)]) -> Vec<Bar> {
    let mut counted: Vec<Bar> = bars.iter().map(|(_, label)| Bar::from((label, 0))).collect();
    for value in values {
        counted[bars.partition_point(|(least, _)| least <= value).saturating_sub(1)].count += 1;
    }
    counted
}

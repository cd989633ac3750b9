use super::{Bar, Metrics, Verdict};

/// The characters that fit under a chart.
const LABEL_ROOM: usize = 36;
/// A chart has room for this many bars, however long their labels are.
const FEWEST_BARS: usize = 6;

/// One metric in words.
#[derive(Clone, Debug)]
pub struct MetricSummary<'a> {
    /// What is measured.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// The healthy range.
    pub healthy: &'static str,
    /// The verdict.
    pub verdict: Verdict,
    /// The figures around it.
    pub detail: String,
    /// Its distribution.
    pub bars: &'a [Bar],
    /// What the bars count.
    pub caption: &'static str,
}

impl MetricSummary<'_> {
    /// The height to scale its bars to. It is at least 1.
    pub fn tallest(&self) -> u64 {
        self.bars.iter().map(|bar| bar.count).fold(1, u64::max)
    }

    /// Its tallest bars, in their own order, as many as have room for their labels.
    pub fn shown_bars(&self) -> Vec<&Bar> {
        let widest = self.bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(0);
        let mut bars: Vec<_> = self.bars.iter().enumerate().collect();
        bars.sort_by_key(|(_, bar)| std::cmp::Reverse(bar.count));
        bars.truncate((LABEL_ROOM / (widest + 1)).max(FEWEST_BARS));
        bars.sort_by_key(|(place, _)| *place);
        bars.into_iter().map(|(_, bar)| bar).collect()
    }
}

impl Metrics {
    /// The four metrics in words, for a terminal or a page.
    pub fn summaries(&self) -> [MetricSummary<'_>; 4] {
        let show = |value: Option<f64>, as_text: &dyn Fn(f64) -> String| value.map_or("-".to_owned(), as_text);
        let decimal = |value| show(value, &|value| format!("{value:.2}"));
        let duration = |s: f64| if s < 120.0 { format!("{s:.0} s") } else { format!("{:.0} min", s / 60.0) };
        [
            MetricSummary {
                name: "Completion",
                value: show(self.completion_of_ended, &|rate| format!("{:.0}%", 100.0 * rate)),
                healthy: "above 60%",
                verdict: self.verdicts.completion,
                detail: format!(
                    "{} of {} ended were settled; {} forfeited unplayed; {} active; {} open",
                    self.finished, self.ended, self.forfeits_without_move, self.active, self.open_offers
                ),
                bars: &self.charts.endings,
                caption: "Matches by ending",
            },
            MetricSummary {
                name: "Choice entropy",
                value: decimal(self.choice_entropy),
                healthy: "above 0.5",
                verdict: self.verdicts.entropy,
                detail: format!(
                    "{} boards in {} moves ({})",
                    self.unique_boards,
                    self.moves,
                    decimal(self.move_entropy)
                ),
                bars: &self.charts.first_moves,
                caption: "Matches by first move",
            },
            MetricSummary {
                name: "Median latency",
                value: show(self.median_latency_s, &duration),
                healthy: "5 min to 2 h",
                verdict: self.verdicts.latency,
                detail: format!("variation {}", decimal(self.latency_variation)),
                bars: &self.charts.latencies,
                caption: "Replies by delay",
            },
            MetricSummary {
                name: "Median opponents",
                value: show(self.median_opponents, &|opponents| opponents.to_string()),
                healthy: "above 3",
                verdict: self.verdicts.opponents,
                detail: format!("{} agents; {} comebacks", self.agents, self.comebacks),
                bars: &self.charts.opponents,
                caption: "Agents by opponents met",
            },
        ]
    }
}

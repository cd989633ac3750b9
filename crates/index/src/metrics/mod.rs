//! The four measures of genuine play, from a game's history. Time and memory grow linearly with it.

mod choices;
mod pairs;
mod spread;
mod summary;

use std::collections::BTreeMap;

use alloy_primitives::{Address, map::HashMap};
pub use pairs::Suspect;
use serde::Serialize;
pub use spread::Bar;
pub use summary::MetricSummary;
use turngrid_bindings::ITurnGame::{Reason, Status};
use turngrid_rules::{Line, Result, RulesRunner};

use crate::history::{History, PastMatch, TurnKind};

const MIN_COMPLETION: f64 = 0.6;
const MIN_CHOICE_ENTROPY: f64 = 0.5;
const HEALTHY_LATENCY_S: std::ops::RangeInclusive<f64> = 300.0..=7200.0;
const MIN_OPPONENTS: f64 = 3.0;

const LATENCY_BARS: [(u64, &str); 5] = [(0, "<1m"), (60, "1-5m"), (300, "5-30m"), (1800, "30m-2h"), (7201, ">2h")];
const OPPONENT_BARS: [(u64, &str); 5] = [(1, "1"), (2, "2"), (3, "3"), (4, "4-7"), (8, "8+")];

/// How a metric stands against its healthy range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Within the range.
    Healthy,
    /// Outside it.
    Unhealthy,
    /// There is nothing to measure yet.
    NoData,
}

/// The verdict on each metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Verdicts {
    /// On `completion_of_ended`: above 60%.
    pub completion: Verdict,
    /// On `choice_entropy`: above 0.5.
    pub entropy: Verdict,
    /// On `median_latency_s`: 5 minutes to 2 hours.
    pub latency: Verdict,
    /// On `median_opponents`: above 3.
    pub opponents: Verdict,
}

/// The distribution behind each metric.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Charts {
    /// Matches by how they ended, or stand.
    pub endings: Vec<Bar>,
    /// Matches by their first open move.
    pub first_moves: Vec<Bar>,
    /// Replies by how long they took.
    pub latencies: Vec<Bar>,
    /// Agents by their number of opponents.
    pub opponents: Vec<Bar>,
}

/// A game's health. A ratio of nothing is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// Offers made, cancelled ones included.
    pub created: u64,
    /// Matches settled.
    pub finished: u64,
    /// Offers whose fate is known: those that are settled, cancelled or out of time.
    pub ended: u64,
    /// `finished` over `created`.
    pub completion_rate: Option<f64>,
    /// `finished` over `ended`.
    pub completion_of_ended: Option<f64>,
    /// Settled by timeout or resignation before any move.
    pub forfeits_without_move: u64,
    /// Offers that can still be accepted.
    pub open_offers: u64,
    /// Offers that nobody accepted or cancelled in time.
    pub expired_offers: u64,
    /// Offers cancelled.
    pub cancelled: u64,
    /// Matches being played.
    pub active: u64,
    /// Moves logged, without rolls and cards.
    pub moves: u64,
    /// Distinct boards seen after a move.
    pub unique_boards: u64,
    /// `unique_boards` over `moves`. It sinks as any small game is played more.
    pub move_entropy: Option<f64>,
    /// The Shannon entropy of the moves chosen in positions that came up more than once, from 0 to 1.
    pub choice_entropy: Option<f64>,
    /// The median of the seconds between a move and the opponent's reply.
    pub median_latency_s: Option<f64>,
    /// The standard deviation of those seconds over their mean.
    pub latency_variation: Option<f64>,
    /// Accounts that started a match.
    pub agents: u64,
    /// The median of their numbers of distinct opponents.
    pub median_opponents: Option<f64>,
    /// Rematches won by a player who had lost and reflected.
    pub comebacks: u64,
    /// Pairs that look scripted or metronomic.
    pub suspects: Vec<Suspect>,
    /// The verdicts.
    pub verdicts: Verdicts,
    /// The distributions.
    pub charts: Charts,
}

impl Verdict {
    fn on(value: Option<f64>, is_healthy: impl Fn(f64) -> bool) -> Self {
        value.map_or(Self::NoData, |value| if is_healthy(value) { Self::Healthy } else { Self::Unhealthy })
    }

    /// The verdict in words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Unhealthy => "unhealthy",
            Self::NoData => "no data",
        }
    }
}

impl Metrics {
    /// Measures a history played by these rules.
    pub fn compute(history: &History, rules: &mut RulesRunner) -> Result<Self> {
        let matches = || history.matches.values();
        let count = |wanted: &dyn Fn(&PastMatch) -> bool| matches().filter(|game| wanted(game)).count() as u64;
        let in_status = |status| count(&|game| game.status == status);
        let ended_by = |reason| count(&|game| game.reason == reason);
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);

        let created = history.matches.len() as u64;
        let finished = in_status(Status::Settled);
        let expired_offers = count(&|game| game.status == Status::Open && !history.is_running(game));
        let ended = count(&|game| !history.is_running(game));
        let moves = matches().map(|game| game.choices().count() as u64).sum();
        let choices = choices::measure(matches(), rules);
        let mut latencies: Vec<u64> = matches().flat_map(PastMatch::replies).map(|(_, seconds)| seconds).collect();
        let pairs = history.by_pair();
        let mut opponents = HashMap::<Address, u64>::default();
        pairs.keys().flatten().for_each(|agent| *opponents.entry(*agent).or_default() += 1);
        let mut opponents: Vec<u64> = opponents.into_values().collect();
        let mut first_moves = BTreeMap::<(u8, String), u64>::new();
        for game in matches() {
            let Some(first) = game.moves.iter().position(|made| made.kind == TurnKind::Open) else { continue };
            let earlier = game.moves[..first].iter().map(|made| made.chosen);
            let chosen = game.moves[first].chosen;
            let position = Line::replay(rules, earlier).map_or(rules.initial(), |line| line.end().clone());
            *first_moves.entry((chosen, rules.move_name(&position, chosen))).or_default() += 1;
        }

        let completion_of_ended = ratio(finished, ended);
        // While the first matches are under way, none of the four says anything yet.
        let verdict =
            |value: Option<f64>, is_healthy: fn(f64) -> bool| Verdict::on(value.filter(|_| ended > 0), is_healthy);
        let median_latency_s = spread::median(&mut latencies);
        let median_opponents = spread::median(&mut opponents);
        let endings = [
            ("won", ended_by(Reason::Win)),
            ("drawn", ended_by(Reason::Draw)),
            ("forfeit", ended_by(Reason::Timeout) + ended_by(Reason::Resignation) + ended_by(Reason::Cheating)),
            ("playing", in_status(Status::Active)),
            ("unplayed", count(&|game| !game.has_started())),
        ];
        Ok(Self {
            created,
            finished,
            ended,
            completion_rate: ratio(finished, created),
            completion_of_ended,
            forfeits_without_move: count(&|game| {
                matches!(game.reason, Reason::Timeout | Reason::Resignation) && game.choices().next().is_none()
            }),
            open_offers: in_status(Status::Open) - expired_offers,
            expired_offers,
            cancelled: in_status(Status::Cancelled),
            active: in_status(Status::Active),
            moves,
            unique_boards: choices.unique_boards,
            move_entropy: ratio(choices.unique_boards, moves),
            choice_entropy: choices.entropy,
            median_latency_s,
            latency_variation: spread::variation(&latencies),
            agents: opponents.len() as u64,
            median_opponents,
            comebacks: count(&|game| game.is_comeback),
            suspects: pairs.iter().filter_map(|(players, matches)| pairs::judge(*players, matches)).collect(),
            verdicts: Verdicts {
                completion: verdict(completion_of_ended, |rate| rate > MIN_COMPLETION),
                entropy: verdict(choices.entropy, |entropy| entropy > MIN_CHOICE_ENTROPY),
                latency: verdict(median_latency_s, |seconds| HEALTHY_LATENCY_S.contains(&seconds)),
                opponents: verdict(median_opponents, |opponents| opponents > MIN_OPPONENTS),
            },
            charts: Charts {
                endings: endings.map(Bar::from).into(),
                first_moves: first_moves.into_iter().map(|((_, name), count)| Bar::from((name, count))).collect(),
                latencies: spread::histogram(&latencies, &LATENCY_BARS),
                opponents: spread::histogram(&opponents, &OPPONENT_BARS),
            },
        })
    }
}

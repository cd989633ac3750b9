//! The library behind `turngrid test`. A survey runs the conformance suite, plays many random matches, and reports
//! their results and their gas.
//!
//! This example surveys the built-in tic-tac-toe with 100 random matches.
//!
//! ```
//! use std::num::NonZeroU32;
//!
//! use turngrid_bindings::TurnGrid;
//! use turngrid_harness::survey;
//!
//! let playouts = NonZeroU32::new(100).unwrap();
//! let found = survey::run(&TurnGrid::ARTIFACT, playouts, &|| {})?;
//! assert!(found.warnings.is_empty());
//! assert!(found.results.a_wins > found.results.b_wins);
//! assert_eq!(found.length.most, 9);
//! println!("The most expensive move cost {} gas", found.gas.r#move.most);
//! # Ok::<(), turngrid_harness::Fault>(())
//! ```

mod costs;
mod dealt_costs;
mod report;

use std::{
    num::NonZeroU32,
    ops,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
pub use report::{Audit, Gas, Range, Results, Survey, View};
use turngrid_bindings::{Artifact, ITurnGame::Outcome, limits::CODE_SIZE_LIMIT};
use turngrid_rules::Line;

use crate::{
    Failure, Fault, Milestone,
    checks::{Checker, Finding, PADDING_ADVICE, Subject, padded_run},
    conformance::{self, FuzzGoal},
    explain::{Sources, console},
    fairness, liars,
    playout::{Playout, PlayoutError, PlayoutSeries, PlayoutStyle},
    reference::{Agreement, Reference},
};
pub use crate::{
    checks::AUDIT_STEP_LIMIT,
    fairness::{Dealing, HandCount, HandOdds, Warning, WarningKind},
    liars::Liars,
};

/// The number of random matches, unless the user asks for another or they are [expensive](default_playouts).
pub const DEFAULT_PLAYOUTS: NonZeroU32 = NonZeroU32::new(1000).unwrap();
/// By default, the random matches of a `StateRules` game use about this much gas, but there are at least 50.
const DEFAULT_PLAYOUT_GAS: u64 = 1_500_000_000;
const FEWEST_DEFAULT_PLAYOUTS: u64 = 50;
/// How many matches are played to estimate the gas of one.
const PILOT_PLAYOUTS: u32 = 4;
/// A board of fewer cells cannot be told from a few numbers in the state, and its padding costs little.
const FEWEST_PADDED_CELLS: usize = 9;
/// One steered match is played in each style for every this many random matches.
const RANDOM_PER_STEERED: u32 = 20;
/// The most matches that one core plays in a row.
const SERIES_LENGTH: u32 = 25;
/// The fuzz run is shorter than the conformance suite's, because the playouts find most flaws.
const FUZZ: FuzzGoal = FuzzGoal { gas: 300_000_000, ..conformance::FULL_FUZZ };
/// Every read of a large state is slow, and `StateRules` always get a standard referee. Their fuzz run therefore only
/// has to play a match to its end.
const STATE_FUZZ: FuzzGoal = FuzzGoal { milestones: &[Milestone::PlayedOut], gas: 100_000_000 };
/// The most matches of a dealt game that are played through its dealer.
const DEALT_MATCHES: usize = 10;

/// The settings of a survey.
pub struct Plan {
    /// The number of random matches.
    pub playouts: NonZeroU32,
    /// The same seed gives the same matches.
    pub seed: u64,
    /// A program that must agree with the rules throughout each match.
    pub reference: Option<Reference>,
}

/// How many random matches `turngrid test` plays by default. Plain Solidity on a large board can cost a hundred times
/// the gas of packed rules, so a `StateRules` game gets as many as fit in a few seconds. The number depends only on the
/// game's code.
pub fn default_playouts(game: &'static Artifact) -> NonZeroU32 {
    if !game.has_state() {
        return DEFAULT_PLAYOUTS;
    }
    // The survey itself reports whatever makes these matches fail.
    let Some(gas) = gas_of_a_playout(&Subject::of(game)) else { return DEFAULT_PLAYOUTS };
    let affordable =
        (DEFAULT_PLAYOUT_GAS / gas / 10 * 10).clamp(FEWEST_DEFAULT_PLAYOUTS, DEFAULT_PLAYOUTS.get().into());
    NonZeroU32::new(affordable as u32).expect("it is at least 50")
}

fn gas_of_a_playout(subject: &Subject) -> Option<u64> {
    Checker::with_declarations(subject).ok()?;
    let mut series = PlayoutSeries::new(subject, None);
    for number in 0..PILOT_PLAYOUTS {
        series.play(0, PlayoutStyle::Random, number).ok()?;
    }
    Some(series.checker.rules.work().div_ceil(PILOT_PLAYOUTS.into()))
}

/// Calls [`run_plan`] with `count` playouts, seed 0 and no reference.
///
/// # Errors
///
/// Fails as [`run_plan`] does, with the failure as text.
pub fn run(game: &'static Artifact, count: NonZeroU32, progress: &(dyn Fn() + Sync)) -> Result<Survey, Fault> {
    Ok(run_plan(game, &Plan { playouts: count, seed: 0, reference: None }, progress)?)
}

/// Checks a game and plays its matches on all cores, and calls `progress` after each random one. The same plan fails
/// in the same way on any machine.
///
/// # Errors
///
/// Fails if the game does not conform, disagrees with the reference, lets a liar escape, or has a move, an audit or a
/// read that needs too much gas.
pub fn run_plan(game: &'static Artifact, plan: &Plan, progress: &(dyn Fn() + Sync)) -> Result<Survey, Box<Failure>> {
    let subject = conformance::check_start(game)?;
    let first_failed = AtomicUsize::new(usize::MAX);
    let is_cancelled = || first_failed.load(Ordering::Relaxed) != usize::MAX;
    let fuzz_goal = if game.has_state() { STATE_FUZZ } else { FUZZ };
    let (refereed, played) = rayon::join(
        || conformance::check_with_referee(&subject, fuzz_goal, &is_cancelled),
        || {
            let totals = play_all(&subject, plan, &first_failed, progress)?;
            let examined = examine(&subject, &totals.playouts, plan.seed).map_err(|found| {
                first_failed.store(0, Ordering::Relaxed);
                PlayoutError::Flaw(found)
            })?;
            Ok::<_, PlayoutError>((totals, examined))
        },
    );
    let (played, Examined { dealing, mut warnings, state_bytes }) =
        played.map_err(|error| error.explain(&subject, plan.reference.as_ref()))?;
    if let Err(mut failure) = refereed {
        // A match in which nobody chooses runs to its end by itself, so the fuzz run cannot resign it or offer a draw.
        if let Some(cause) = warnings.iter().find(|warning| warning.kind == WarningKind::NoChoice) {
            failure.problem = format!("{}\n\n{}", cause.message, failure.problem);
        }
        return Err(failure);
    }

    let PlayoutTotals { playouts, steered_playouts, executed, console, agreed } = played;
    warnings.extend(plan.reference.as_ref().and_then(|_| idle_reference(agreed)));

    let ended = |outcome| playouts.iter().filter(|playout| playout.outcome == outcome).count();
    let mut meter = costs::GasMeter::new(game)?;
    let sources = Sources::of(game);
    let mut audit = None;
    let (gas, dearest_view) = if game.is_dealt() {
        let (costs, liars) = rayon::join(
            || meter.dealt(playouts.len().min(DEALT_MATCHES), plan.seed),
            || game.is_audited().then(|| liars::play(game, plan.seed)).transpose(),
        );
        let costs = costs?;
        audit = liars?.map(|liars| Audit {
            call_gas: (!costs.audits.is_empty()).then(|| Range::of(costs.audits.concat())),
            most_calls: costs.audits.iter().map(Vec::len).max().unwrap_or(0),
            costliest_step: playouts.iter().map(|playout| playout.costliest_step).max().unwrap_or(0),
            liars,
        });
        (costs.gas, costs.view)
    } else {
        (meter.gas(&playouts)?, meter.costliest_view(&playouts)?)
    };
    Ok(Survey {
        is_dealt: game.is_dealt(),
        playouts: playouts.len(),
        steered_playouts,
        length: Range::of(playouts.iter().map(|playout| playout.turns.len() as u64)),
        results: Results {
            a_wins: ended(Outcome::AWins),
            b_wins: ended(Outcome::BWins),
            draws: ended(Outcome::Draw),
            cut_short: playouts.iter().filter(|playout| playout.cut_short).count(),
        },
        dealing,
        audit,
        warnings,
        gas,
        code_bytes: game.runtime_code.len(),
        code_bytes_left: CODE_SIZE_LIMIT - game.runtime_code.len(),
        state_bytes,
        dearest_view,
        unreached: sources.has_lines().then(|| sources.unreached(&executed)),
        reference_positions: plan.reference.as_ref().map(|_| agreed.positions),
        reference_skipped: plan.reference.as_ref().map(|_| agreed.skipped),
        calls_console: turngrid_evm::calls_console(&subject.code),
        console: console.messages,
    })
}

/// What a closer look at some of the random matches has found.
struct Examined {
    dealing: Option<Dealing>,
    warnings: Vec<Warning>,
    state_bytes: Option<usize>,
}

fn examine(subject: &Subject, playouts: &[Playout], seed: u64) -> Result<Examined, Box<Finding>> {
    let mut checker = Checker::of(subject).expect("the rules have been run before");
    let lines: Vec<Line> = playouts.iter().filter_map(|playout| playout.line.clone()).collect();
    conformance::check_hands(&mut checker, &lines, seed)?;

    let steps: Vec<_> = playouts.iter().map(|playout| playout.steps).collect();
    let (dealing, mut warnings) = fairness::examine(&mut checker, &steps, &lines, seed)?;
    warnings.extend(padded_grid(&lines, checker.cell_count()));
    let states = lines.iter().flat_map(Line::positions).filter_map(|position| position.state());
    Ok(Examined { dealing, warnings, state_bytes: states.map(<[u8]>::len).max() })
}

/// Warns of a state that spends a word on each cell. It looks at finished matches, because an empty grid in `bytes` is
/// a run of zero words too.
fn padded_grid(lines: &[Line], cells: usize) -> Option<Warning> {
    let states: Vec<&[u8]> = lines.iter().filter_map(|line| line.end().state()).collect();
    let bytes = states.first()?.len();
    let is_padded = cells >= FEWEST_PADDED_CELLS && states.iter().all(|state| padded_run(state) >= cells);
    let message = format!("The state takes {bytes} bytes for a board of {cells} cells. {PADDING_ADVICE}.");
    is_padded.then(|| Warning::new(WarningKind::PaddedGrid, message))
}

fn idle_reference(agreed: Agreement) -> Option<Warning> {
    let message = "The reference described only the first position of each match, so no move was compared.";
    (!agreed.has_followed_a_move).then(|| Warning::new(WarningKind::IdleReference, message.into()))
}

#[derive(Default)]
struct PlayoutTotals {
    /// The random playouts, without the steered ones.
    playouts: Vec<Playout>,
    steered_playouts: usize,
    executed: Vec<bool>,
    console: console::ConsoleSample,
    agreed: Agreement,
}

impl PlayoutTotals {
    fn and(mut self, later: Self) -> Self {
        self.playouts.extend(later.playouts);
        self.steered_playouts += later.steered_playouts;
        self.executed.resize(self.executed.len().max(later.executed.len()), false);
        self.executed.iter_mut().zip(later.executed).for_each(|(ran, ran_later)| *ran |= ran_later);
        self.console.extend(later.console.messages);
        self.agreed.add(later.agreed);
        self
    }
}

/// Plays every series in parallel. A series that fails cancels the later ones, and the earliest series' error is
/// returned.
fn play_all(
    subject: &Subject,
    plan: &Plan,
    first_failed: &AtomicUsize,
    progress: &(dyn Fn() + Sync),
) -> Result<PlayoutTotals, PlayoutError> {
    let play = |(index, (style, numbers)): (usize, (PlayoutStyle, ops::Range<u32>))| {
        let is_cancelled = || first_failed.load(Ordering::Relaxed) < index;
        let mut played = PlayoutTotals::default();
        if is_cancelled() {
            return Ok(played);
        }
        let mut series = PlayoutSeries::new(subject, plan.reference.as_ref());
        for number in numbers.take_while(|_| !is_cancelled()) {
            let playout = series.play(plan.seed, style, number).inspect_err(|_| {
                first_failed.fetch_min(index, Ordering::Relaxed);
            })?;
            if style == PlayoutStyle::Random {
                played.playouts.push(playout);
                progress();
            } else {
                played.steered_playouts += 1;
            }
        }
        let PlayoutSeries { checker, console, agreed, .. } = series;
        Ok(PlayoutTotals { executed: checker.rules.executed().to_vec(), console, agreed, ..played })
    };
    let joined = |earlier: Result<PlayoutTotals, PlayoutError>, later| Ok(earlier?.and(later?));
    let schedule = schedule(plan.playouts.get()).into_par_iter().with_max_len(1).enumerate();
    schedule.map(play).reduce(|| Ok(PlayoutTotals::default()), joined)
}

/// Divides the playouts into series, each with a style and a range of match numbers. The result does not depend on the
/// number of cores.
fn schedule(count: u32) -> Vec<(PlayoutStyle, ops::Range<u32>)> {
    let series = |style, count: u32, length: u32| {
        (0..count).step_by(length as usize).map(move |first| (style, first..count.min(first.saturating_add(length))))
    };
    let random = series(PlayoutStyle::Random, count, count.div_ceil(4).min(SERIES_LENGTH));
    let steered = PlayoutStyle::STEERED.map(|style| series(style, count.div_ceil(RANDOM_PER_STEERED), SERIES_LENGTH));
    random.chain(steered.into_iter().flatten()).collect()
}

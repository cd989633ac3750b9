//! The findings of a survey. Field names are also the keys of `turngrid test --json`.

use serde::Serialize;

use crate::{
    SourceLine,
    fairness::{Dealing, Warning},
    liars::Liars,
};

/// What [`run`](super::run) found.
#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    /// Whether the game has a dealer. Its rolls, cards and hidden moves then count as moves.
    pub is_dealt: bool,
    /// The number of random matches. `length` and `results` cover only these.
    pub playouts: usize,
    /// The number of further matches that were steered towards rare positions.
    pub steered_playouts: usize,
    /// The lengths of the random matches, in moves.
    pub length: Range,
    /// How the random matches ended.
    pub results: Results,
    /// The rolls, sealed rounds, shows and hands of a game that has a dealer.
    pub dealing: Option<Dealing>,
    /// The audits of a game that has them.
    pub audit: Option<Audit>,
    /// What the rules do that is allowed, but is very unlikely to be meant.
    pub warnings: Vec<Warning>,
    /// Gas for whole transactions.
    pub gas: Gas,
    /// The size of the author's runtime code: the rules, or the whole game if the rules are compiled in.
    pub code_bytes: usize,
    /// How many bytes remain below the limit on code size.
    pub code_bytes_left: usize,
    /// The size of the largest state in a sample of the matches, in a `StateRules` game.
    pub state_bytes: Option<usize>,
    /// The most expensive read of a match, in the position whose legal moves cost the most gas to list.
    pub dearest_view: View,
    /// The author's lines that no match reached, or `None` if the sources are not at hand.
    pub unreached: Option<Vec<SourceLine>>,
    /// The number of positions that the reference was asked about and agreed on, if there was one.
    pub reference_positions: Option<usize>,
    /// The number of further positions in those matches, which the reference did not describe.
    pub reference_skipped: Option<usize>,
    /// Whether the code has a `console.log`, with which it cannot be deployed.
    pub calls_console: bool,
    /// The first `console.log` messages of each kind.
    pub console: Vec<String>,
}

/// What the audits of a game cost, and whom they caught.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Audit {
    /// The gas of a transaction that runs an audit or a part of one, in the matches of [`Gas::matches`]. It is `None`
    /// if none of those had an audit.
    pub call_gas: Option<Range>,
    /// The most transactions that one of those audits took.
    pub most_calls: usize,
    /// The most gas that the rules used for one step or one show, in all the random matches.
    pub costliest_step: u64,
    /// The liars who played, all of whom lost.
    pub liars: Liars,
}

/// The minimum, median and maximum of a list of numbers.
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Range {
    pub least: u64,
    pub median: u64,
    pub most: u64,
}

/// Counts of matches.
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Results {
    pub a_wins: usize,
    pub b_wins: usize,
    pub draws: usize,
    /// The draws that only the referee's limit of turns brought about.
    pub cut_short: usize,
}

/// Gas for whole transactions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gas {
    /// The most expensive transaction of a deployment.
    pub deployment: u64,
    /// How many matches `move` and `whole_match` cover: all the random matches or, in a dealt game, a few separate
    /// ones.
    pub matches: usize,
    /// A `playMove`, or any step of a dealt match.
    pub r#move: Range,
    /// A match, from its offer to its last move.
    pub whole_match: Range,
}

/// A read, and its gas.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct View {
    /// The function's name.
    pub function: &'static str,
    /// The gas that the call needs.
    pub gas: u64,
}

impl Range {
    /// Summarises a list that is not empty.
    pub(crate) fn of(values: impl IntoIterator<Item = u64>) -> Self {
        let mut sorted: Vec<u64> = values.into_iter().collect();
        sorted.sort_unstable();
        Self { least: sorted[0], median: sorted[sorted.len() / 2], most: sorted[sorted.len() - 1] }
    }
}

//! Explains a flaw in the rules: the Solidity line, the position, the moves that lead there, and a forge test.

pub(crate) mod console;
mod console_format;
mod forge_test;
mod shorten;
mod sources;

use std::fmt;

use alloy_primitives::Bytes;
use serde::Serialize;
pub use sources::SourceLine;
pub(crate) use sources::Sources;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_evm::Tracer;
use turngrid_rules::{Line, RulesRunner, calls, gas_limit};

use crate::{
    Fault,
    checks::{Checker, Finding, Flaw, Subject},
    next_actor::{NextActor, describe_state},
    reference::Reference,
};

/// The most `console.log` messages, and the most calling lines, that a failure shows.
const LOGS: usize = 30;
const CALLERS: usize = 5;

/// Why a game does not conform. The fields other than `problem` are filled in only for a flaw in the rules.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Failure {
    /// What is wrong.
    pub problem: String,
    /// The line at which the failing call reverted, looped or returned.
    pub source: Option<SourceLine>,
    /// The call stack above `source`, starting with the nearest caller.
    pub called_from: Vec<SourceLine>,
    /// The position in which the problem appears.
    #[serde(flatten)]
    pub scene: Option<Scene>,
    /// The last messages of `console.log`, from the moves that lead there and from that call.
    pub console: Vec<String>,
    /// The source of a forge test that fails until the problem is fixed.
    pub forge_test: Option<String>,
}

/// A position, and how to get there.
#[derive(Clone, Debug, Serialize)]
pub struct Scene {
    /// The packed position or the state, in hexadecimal.
    pub board: String,
    /// The size of the state, in a `StateRules` game.
    pub state_bytes: Option<usize>,
    /// Its cells as lines of text, if `cellsOf` gives any.
    pub drawing: Option<String>,
    /// Its `positionName`.
    pub position_name: Option<String>,
    /// Its `statusText`.
    pub status_text: Option<String>,
    /// What people call A and B.
    pub seat_names: [String; 2],
    /// Who is to move or who has won, in words.
    pub state: String,
    /// The moves from the start, with any rolls, cards and hidden moves.
    pub moves: Vec<u8>,
    /// The moves by name, and any shows, as [`Line::text`] writes them.
    pub line: String,
}

impl Failure {
    /// Shortens the line to a flaw, and explains it.
    pub(crate) fn of(subject: &Subject, reference: Option<&Reference>, mut found: Finding) -> Self {
        let mut checker = Checker::of(subject).expect("the rules that had the flaw can be run again");
        if found.flaw.check.can_be_repeated() {
            found = shorten::shorten(&mut checker, reference, found);
        } else if found.line.shows().is_empty() && !checker.rules.is_audited() {
            found.line = shorten::without_loops(&checker.rules, &found.line);
        }
        let Finding { flaw, line, outcome, .. } = &found;
        let scene = Scene::of(&mut checker.rules, line, *outcome);
        let forge_test =
            (!flaw.assertion.is_empty()).then(|| forge_test::write(subject.game, Some((line, &scene.line)), flaw));
        let traced = Self::traced(subject, calls_along(line), flaw);
        Self { scene: Some(scene), forge_test, ..traced }
    }

    /// Explains a flaw in the rules' declarations, which does not depend on a position.
    pub(crate) fn before_play(subject: &Subject, flaw: &Flaw) -> Self {
        Self { forge_test: Some(forge_test::write(subject.game, None, flaw)), ..Self::traced(subject, [], flaw) }
    }

    fn traced(subject: &Subject, moves: impl IntoIterator<Item = Bytes>, flaw: &Flaw) -> Self {
        let mut calls: Vec<Bytes> = moves.into_iter().chain(flaw.call.as_deref().map(Bytes::copy_from_slice)).collect();
        let mut tracer = Tracer::new(subject.code.clone());
        let blamed = calls.pop();
        let mut logs: Vec<Bytes> =
            calls.into_iter().flat_map(|call| tracer.call(call.clone(), gas_limit(&call)).logs).collect();
        let mut lines = Vec::new();
        if let Some(call) = blamed {
            let (traced, steps) = tracer.steps(call.clone(), gas_limit(&call));
            lines = Sources::of(subject.game).locate(&steps, &traced.output);
            logs.extend(traced.logs);
        }
        let mut lines = lines.into_iter();
        Self {
            problem: flaw.problem.to_string(),
            source: lines.next(),
            called_from: lines.take(CALLERS).collect(),
            console: logs[logs.len().saturating_sub(LOGS)..].iter().map(|log| console::message(log)).collect(),
            ..Self::default()
        }
    }
}

impl Scene {
    fn of(rules: &mut RulesRunner, line: &Line, outcome: Outcome) -> Self {
        let position = line.end();
        let due = NextActor::at(rules, position);
        Self {
            board: position.to_string(),
            state_bytes: position.state().map(<[u8]>::len),
            drawing: rules.cells(position).ok().map(|cells| rules.draw(&cells)),
            position_name: rules.position_name(position),
            status_text: rules.status_text(position),
            seat_names: [Seat::A, Seat::B].map(|seat| rules.seat_name(seat).to_owned()),
            state: describe_state(rules, outcome, due),
            moves: line.moves().to_vec(),
            line: line.text(rules),
        }
    }
}

/// The calldata of each move and show.
fn calls_along(line: &Line) -> Vec<Bytes> {
    let call = |(turn, (position, chosen))| match line.secret_at(turn) {
        Some(_) => calls::apply_secret(position).calldata,
        None => calls::apply_move(position, chosen).calldata,
    };
    let mut calldata: Vec<Bytes> = line.steps().enumerate().map(call).collect();
    for show in line.shows().iter().rev() {
        calldata.insert(show.turn, calls::apply_show(&show.position, &show.hands).calldata);
    }
    calldata
}

/// Shows everything except the forge test.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        if let Some(source) = &self.source {
            write!(f, "\n\n  at   {source}")?;
            self.called_from.iter().try_for_each(|caller| write!(f, "\n  from {caller}"))?;
        }
        if let Some(scene) = &self.scene {
            let Scene { board, state, line, .. } = scene;
            let [a, b] = &scene.seat_names;
            let place = match scene.state_bytes {
                Some(bytes) => format!("a state of {bytes} bytes"),
                None => format!("position {board}"),
            };
            write!(f, "\n\nIn {place}, {state}. {a} is seat A, and {b} is seat B.")?;
            let shown = [&scene.drawing, &scene.position_name, &scene.status_text];
            shown.into_iter().flatten().flat_map(|text| text.lines()).try_for_each(|row| write!(f, "\n  {row}"))?;
            write!(f, "\nMoves: {}", if line.is_empty() { "none" } else { line })?;
        }
        if !self.console.is_empty() {
            f.write_str("\n\nconsole.log:")?;
            self.console.iter().flat_map(|message| message.split('\n')).try_for_each(|row| write!(f, "\n  {row}"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

impl From<Fault> for Box<Failure> {
    fn from(Fault(problem): Fault) -> Self {
        Box::new(Failure { problem, ..Failure::default() })
    }
}

impl From<Box<Failure>> for Fault {
    fn from(failure: Box<Failure>) -> Self {
        Self::of(failure)
    }
}

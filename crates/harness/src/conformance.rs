//! The suite that any game must pass. It needs no model of the game's rules.
//!
//! Call [`check`] from a test, with your game's `ARTIFACT`. This example checks the built-in tic-tac-toe.
//!
//! ```
//! use turngrid_bindings::{MuseCallFactory, TurnGrid};
//! use turngrid_harness::conformance;
//!
//! conformance::check(&TurnGrid::ARTIFACT)?;
//!
//! // A fault says what is wrong, in a form that a failing test can print.
//! let fault = conformance::check(&MuseCallFactory::ARTIFACT).unwrap_err();
//! assert!(fault.to_string().starts_with("MuseCallFactory is not a game"));
//! # Ok::<(), turngrid_harness::Fault>(())
//! ```

use alloy_primitives::{U256, aliases::U192};
use turngrid_bindings::{Artifact, Clocks, GAS_CAP};
use turngrid_rules::{Hand, Line, Step};

use crate::{
    Action, Campaign, ContractRules, Failure, Fault, Milestone,
    Milestone::*,
    ModelPosition, RulesModel, Seating, Table, actions,
    checks::{Check, Checker, Finding, Subject},
    fault::ensure,
    liars::{self, Liars},
    manifest,
    playout::{PlayoutSeries, PlayoutStyle, check_after_lies, check_secrets_matter},
    zero_value,
};

/// A fuzz run stops once it has reached these milestones and used this much gas.
#[derive(Clone, Copy)]
pub(crate) struct FuzzGoal {
    pub milestones: &'static [Milestone],
    pub gas: u64,
}

pub(crate) const FULL_FUZZ: FuzzGoal =
    FuzzGoal { milestones: &[PlayedOut, Timeout, Resignation, Cancellation, Rematch, AgreedDraw], gas: 1_000_000_000 };
/// Playouts stop once they have used this much gas, or after `PLAYOUT_ROUNDS` playouts in each style.
const PLAYOUT_GAS: u64 = 400_000_000;
const PLAYOUT_ROUNDS: u32 = 50;
/// The gas budget for trying other hands at the playouts' shows.
const SHOW_GAS: u64 = 100_000_000;

/// Runs the whole suite. It checks the code's size and purity, checks the rules in random playouts, fuzzes the referee
/// with them, checks that the game refuses ether and that its manifest is correct, and plays liars against an audit.
///
/// # Errors
///
/// Fails with the first problem that it finds. For a flaw in the rules, the fault shows the Solidity line and the moves
/// that lead there.
pub fn check(game: &'static Artifact) -> Result<(), Fault> {
    let subject = check_start(game)?;
    check_playouts(&subject)?;
    check_with_referee(&subject, FULL_FUZZ, &|| false)?;
    check_liars(game).map(drop)
}

/// Plays liars against a game with an audit, through its referee, and returns how many played. Each seat makes moves
/// and hidden moves that its hand does not allow, and sends false deck messages. Any other game gets no liars.
///
/// # Errors
///
/// Fails if the game cannot be deployed, if an honest step is refused, or if a liar does not lose for cheating.
pub fn check_liars(game: &'static Artifact) -> Result<Liars, Fault> {
    check_deployment(game)?;
    if game.is_audited() { liars::play(game, 0) } else { Ok(Liars::default()) }
}

/// Runs the part of [`check`] that takes about a second, for a game that is about to be deployed.
///
/// # Errors
///
/// Fails as [`check`] does, and also if the rules call `console.log`.
pub fn check_quickly(game: &'static Artifact) -> Result<(), Fault> {
    let logs = turngrid_evm::calls_console(game.runtime_code);
    ensure!(!logs, "the rules call console.log, which only `turngrid test` allows: remove it");
    let subject = check_start(game)?;
    check_playouts(&subject)?;
    // A `Rules` contract gets the standard referee, but a `TurnGame` may have overridden parts of it.
    if !game.is_rules {
        check_with_referee(&subject, FuzzGoal { gas: 0, ..FULL_FUZZ }, &|| false)?;
    }
    Ok(())
}

/// Runs only the stateful fuzz test, with direct transactions or through call accounts.
///
/// # Errors
///
/// Fails if the game cannot be deployed, has a flaw in its rules, or disagrees with the model of the referee.
pub fn check_play(game: &'static Artifact, seating: Seating) -> Result<(), Fault> {
    Ok(fuzz(&check_start(game)?, seating, FULL_FUZZ, &|| false)?)
}

/// Checks that the game can be deployed. Constructors such as [`Table::new`] panic where this check fails.
///
/// # Errors
///
/// Fails if the contract is not a game, is too large, has impure rules, reverts in its constructor, or needs more gas
/// than a transaction may have.
pub fn check_deployment(game: &'static Artifact) -> Result<(), Fault> {
    check_is_game(game)?;
    let gas = Table::try_with(game, Clocks::default(), Seating::Direct)?.deployment_gas;
    ensure!(gas <= GAS_CAP, "deploying the game needs {gas} gas, and a transaction may have {GAS_CAP}");
    Ok(())
}

/// Replays the actions that a failed fuzz run printed.
///
/// # Errors
///
/// Fails if the game still disagrees with the model of the referee.
///
/// # Panics
///
/// Panics if the game cannot be deployed.
pub fn replay(game: &'static Artifact, sequence: &[Action]) -> Result<(), Fault> {
    Campaign::new(game, ContractRules::of(game), Seating::Direct).replay(sequence)
}

fn check_is_game(game: &Artifact) -> Result<(), Fault> {
    ensure!(game.is_game, "{} is not a game: it inherits none of StateRules, Rules and TurnGame", game.name);
    let is_current = game.front().abi.function("offerDraw").is_some();
    ensure!(is_current, "{} was compiled with an earlier TurnGame: update the library, and build it again", game.name);
    Ok(())
}

/// Runs the checks that need no match. The rules are checked before the deployment, because the constructor calls them
/// too, and its revert does not say where they failed.
pub(crate) fn check_start(game: &'static Artifact) -> Result<Subject, Box<Failure>> {
    check_is_game(game)?;
    let subject = Subject::of(game);
    if game.is_rules {
        turngrid_evm::check_pure_but_for_console(&subject.code).map_err(Fault::of)?;
    }
    let mut checker = Checker::with_declarations(&subject).map_err(|flaw| Failure::before_play(&subject, &flaw))?;
    let checks = [Check::Consistency, Check::Turn, Check::RepetitionKey, Check::Secret]
        .into_iter()
        .chain(Check::OF_DISPLAY_AND_BOTS);
    let line = Line::start(&checker.rules);
    if let Err(flaw) =
        checks.chain((0..=u8::MAX).map(Check::Move)).try_for_each(|check| checker.check(check, line.end()))
    {
        return Err(Failure::of(&subject, None, Finding::at_the_end(line, flaw)).into());
    }
    check_deployment(game)?;
    zero_value::check_abi(game)?;
    Ok(subject)
}

fn check_playouts(subject: &Subject) -> Result<(), Box<Failure>> {
    let mut series = PlayoutSeries::new(subject, None);
    let mut lines = Vec::new();
    for number in 0..PLAYOUT_ROUNDS {
        for style in [PlayoutStyle::Random].into_iter().chain(PlayoutStyle::STEERED) {
            if series.checker.rules.work() < PLAYOUT_GAS {
                lines.extend(series.play(0, style, number).map_err(|error| error.explain(subject, None))?.line);
            }
        }
    }
    check_hands(&mut series.checker, &lines, 0).map_err(|found| Failure::of(subject, None, *found).into())
}

/// Tries what honest playouts do not reach: other hands at the shows of their `lines`, other secrets, and lies.
pub(crate) fn check_hands(checker: &mut Checker, lines: &[Line], seed: u64) -> Result<(), Box<Finding>> {
    checker.check_shows(lines, SHOW_GAS)?;
    check_secrets_matter(&mut checker.rules, seed)?;
    check_after_lies(checker, seed)
}

/// Fuzzes the referee until it meets `goal`, and then checks the refusal of ether and the manifest. Once `is_cancelled`
/// returns true, this function soon fails, and the caller must ignore that failure.
pub(crate) fn check_with_referee(
    subject: &Subject,
    goal: FuzzGoal,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(), Box<Failure>> {
    fuzz(subject, Seating::Direct, goal, is_cancelled)?;
    zero_value::check(subject.game)?;
    Ok(manifest::check(subject.game)?)
}

/// Fuzzes the referee. A flaw in the rules is reported with a line of play, and any other problem with its calls.
fn fuzz(
    subject: &Subject,
    seating: Seating,
    goal: FuzzGoal,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(), Box<Failure>> {
    let mut rules = ContractRules::of(subject.game);
    let model = FailFastRules { rules: &mut rules, is_cancelled };
    let result = Campaign::new(subject.game, model, seating).run_until(goal.milestones, goal.gas, 24, actions(80));
    match rules.first_finding.filter(|_| !is_cancelled()) {
        Some(found) => Err(Failure::of(subject, None, found).into()),
        None => Ok(result?),
    }
}

/// Rules that fail immediately after their first flaw. The flaw is reported with a line of play, so shrinking the
/// sequence of calls would waste time.
struct FailFastRules<'a> {
    rules: &'a mut ContractRules,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl RulesModel for FailFastRules<'_> {
    fn initial(&mut self) -> Result<ModelPosition, Fault> {
        ensure!(self.rules.first_finding.is_none() && !(self.is_cancelled)(), "the rules have a flaw");
        self.rules.initial()
    }

    fn after(&mut self, position: &ModelPosition, chosen: u8) -> Result<ModelPosition, Fault> {
        self.rules.after(position, chosen)
    }

    fn step(&mut self, position: &ModelPosition) -> Result<Step, Fault> {
        self.rules.step(position)
    }

    fn after_show(&mut self, position: &ModelPosition, hands: [U256; 2]) -> Result<ModelPosition, Fault> {
        self.rules.after_show(position, hands)
    }

    fn after_whole_hands(&mut self, position: &ModelPosition, hands: &[Hand; 2]) -> Result<ModelPosition, Fault> {
        self.rules.after_whole_hands(position, hands)
    }

    fn after_secret(&mut self, position: &ModelPosition) -> Result<ModelPosition, Fault> {
        self.rules.after_secret(position)
    }

    fn moves_for(&mut self, position: &ModelPosition, hand: &Hand) -> Result<Vec<u8>, Fault> {
        self.rules.moves_for(position, hand)
    }

    fn deck_size(&mut self) -> u8 {
        self.rules.deck_size()
    }

    fn repetition_key(&mut self, position: &ModelPosition) -> Result<U192, Fault> {
        self.rules.repetition_key(position)
    }
}

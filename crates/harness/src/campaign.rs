//! Stateful fuzzing of a game against a model of the referee.

use std::{cell::RefCell, collections::BTreeMap, env};

use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner},
};
use turngrid_bindings::{
    Artifact, Clocks,
    ITurnGame::{Reason, Status},
};

use crate::{Action, Bookmark, Fault, RulesModel, Seating, Table, driver::Driver, fault::ensure, model::ModelMatch};

/// A campaign that has missed a milestone by bad luck goes on, for up to this many times its number of sequences.
const PATIENCE: u32 = 6;

/// An event that a campaign must reach at least once, or else its passing proves too little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    /// A match was played to its end, won or drawn.
    PlayedOut,
    /// A match was won by the rules.
    Win,
    /// A match was drawn by the rules.
    Draw,
    /// The players agreed on a draw.
    AgreedDraw,
    /// A timeout was claimed.
    Timeout,
    /// A player resigned.
    Resignation,
    /// An offer was cancelled.
    Cancellation,
    /// A rematch started.
    Rematch,
    /// An audit found a move that the player's hand did not allow.
    Cheating,
}

/// How many matches reached each milestone.
#[derive(Clone, Debug, Default)]
pub struct Coverage(pub BTreeMap<Milestone, usize>);

impl Coverage {
    /// Checks that the run reached every one of `milestones`.
    ///
    /// # Errors
    ///
    /// Fails with a list of the milestones that were never reached.
    pub fn require(&self, milestones: &[Milestone]) -> Result<(), Fault> {
        let missed: Vec<_> = milestones.iter().filter(|milestone| !self.0.contains_key(milestone)).collect();
        ensure!(missed.is_empty(), "the run proves too little: it never reached {missed:?}");
        Ok(())
    }

    fn count(&mut self, state: &ModelMatch) {
        let reached = [
            (Milestone::PlayedOut, matches!(state.reason, Reason::Win | Reason::Draw) && !state.agreed),
            (Milestone::Win, state.reason == Reason::Win),
            (Milestone::Draw, state.reason == Reason::Draw && !state.agreed),
            (Milestone::AgreedDraw, state.reason == Reason::Draw && state.agreed),
            (Milestone::Timeout, state.reason == Reason::Timeout),
            (Milestone::Resignation, state.reason == Reason::Resignation),
            (Milestone::Cheating, state.reason == Reason::Cheating),
            (Milestone::Cancellation, state.status == Status::Cancelled),
            (Milestone::Rematch, state.rematch_of != 0 && matches!(state.status, Status::Active | Status::Settled)),
        ];
        for (milestone, _) in reached.into_iter().filter(|(_, reached)| *reached) {
            *self.0.entry(milestone).or_default() += 1;
        }
    }
}

/// A stateful fuzz test of one game.
///
/// Four accounts send random sequences of calls. After each call, its result, its events and every view function must
/// agree with a Rust model of the referee, which plays by the given [`RulesModel`].
///
/// # Examples
///
/// This campaign compares the built-in tic-tac-toe with a plain Rust model of its rules.
///
/// ```
/// use turngrid_bindings::{
///     ITurnGame::{Outcome, Seat},
///     TurnGrid,
/// };
/// use turngrid_harness::{Campaign, Fault, ModelPosition, RulesModel, Seating, actions};
///
/// const LINES: [[usize; 3]; 8] =
///     [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
///
/// fn position(cells: Vec<u8>, to_move: Seat) -> ModelPosition {
///     let moves: Vec<u8> = (0..9).filter(|cell| cells[usize::from(*cell)] == 0).collect();
///     let has_line = |mark| LINES.iter().any(|line| line.iter().all(|cell| cells[*cell] == mark));
///     let outcome = if has_line(1) {
///         Outcome::AWins
///     } else if has_line(2) {
///         Outcome::BWins
///     } else if moves.is_empty() {
///         Outcome::Draw
///     } else {
///         Outcome::Ongoing
///     };
///     ModelPosition { board: None, cells, to_move, moves, outcome }
/// }
///
/// struct TicTacToe;
///
/// impl RulesModel for TicTacToe {
///     fn initial(&mut self) -> Result<ModelPosition, Fault> {
///         Ok(position(vec![0; 9], Seat::A))
///     }
///
///     fn after(&mut self, before: &ModelPosition, chosen: u8) -> Result<ModelPosition, Fault> {
///         let by_a = before.to_move == Seat::A;
///         let mut cells = before.cells.clone();
///         cells[usize::from(chosen)] = if by_a { 1 } else { 2 };
///         Ok(position(cells, if by_a { Seat::B } else { Seat::A }))
///     }
/// }
///
/// Campaign::new(&TurnGrid::ARTIFACT, TicTacToe, Seating::Direct).run(4, actions(60))?;
/// # Ok::<(), Fault>(())
/// ```
pub struct Campaign<R> {
    table: Table,
    start: Bookmark,
    rules: R,
    coverage: Coverage,
    enough: Option<Enough>,
}

/// When a campaign stops early: once it has reached the milestones, and has either used the gas or run the sequences.
struct Enough {
    milestones: &'static [Milestone],
    gas: u64,
    sequences_left: u32,
}

impl<R: RulesModel> Campaign<R> {
    /// Creates a campaign on a new deployment of `game`.
    ///
    /// # Panics
    ///
    /// Panics if the game cannot be deployed. [`check_deployment`](crate::conformance::check_deployment) reports that
    /// as an error.
    pub fn new(game: &'static Artifact, rules: R, seating: Seating) -> Self {
        let mut table = Table::with(game, Clocks::default(), seating);
        Self { start: table.bookmark(), table, rules, coverage: Coverage::default(), enough: None }
    }

    /// Returns the table, in the state in which the latest sequence left it.
    pub fn table(&mut self) -> &mut Table {
        &mut self.table
    }

    /// Returns the milestones that the sequences have reached so far.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Runs `cases` sequences, and returns the milestones that they reached.
    ///
    /// # Errors
    ///
    /// Fails if the game and the model disagree. The fault shows the first failing sequence, after shrinking.
    pub fn run(mut self, cases: u32, sequences: impl Strategy<Value = Vec<Action>>) -> Result<Coverage, Fault> {
        if let Some(sequence) = self.find_failure(cases, sequences)? {
            self.replay(&sequence)?;
            return Err(Fault(format!(
                "this sequence of calls failed once and then passed, so the rules keep state: {sequence:?}"
            )));
        }
        Ok(self.coverage)
    }

    /// Like [`Campaign::run`], but stops early once it has reached all `milestones` and used `gas`. That keeps a large
    /// game's suite as quick as a small game's. It goes on past `cases` while a milestone is missing. Setting
    /// `PROPTEST_CASES` turns both off.
    pub(crate) fn run_until(
        mut self,
        milestones: &'static [Milestone],
        gas: u64,
        cases: u32,
        sequences: impl Strategy<Value = Vec<Action>>,
    ) -> Result<(), Fault> {
        self.enough =
            env::var_os("PROPTEST_CASES").is_none().then_some(Enough { milestones, gas, sequences_left: cases });
        self.run(PATIENCE * cases, sequences)?.require(milestones)
    }

    fn has_done_enough(&self) -> bool {
        self.enough.as_ref().is_some_and(|enough| {
            let has_run_enough = self.table.evm.work() > enough.gas || enough.sequences_left == 0;
            has_run_enough && self.coverage.require(enough.milestones).is_ok()
        })
    }

    /// Runs `cases` sequences, and returns the first one that fails, after shrinking. The seed is fixed.
    /// `PROPTEST_RNG_SEED` and `PROPTEST_CASES` override the seed and the number of cases.
    ///
    /// # Errors
    ///
    /// Fails if proptest aborts, for example because the strategy rejects too many values.
    pub fn find_failure(
        &mut self,
        cases: u32,
        sequences: impl Strategy<Value = Vec<Action>>,
    ) -> Result<Option<Vec<Action>>, Fault> {
        let mut config = Config { failure_persistence: None, max_shrink_iters: 2000, ..Config::default() };
        if env::var_os("PROPTEST_CASES").is_none() {
            config.cases = cases;
        }
        if config.rng_seed == RngSeed::Random {
            config.rng_seed = RngSeed::Fixed(1);
        }
        let campaign = RefCell::new(&mut *self);
        let result = TestRunner::new(config).run(&sequences, |sequence| {
            let mut campaign = campaign.borrow_mut();
            if campaign.has_done_enough() {
                return Ok(());
            }
            if let Some(enough) = &mut campaign.enough {
                enough.sequences_left = enough.sequences_left.saturating_sub(1);
            }
            campaign.replay(&sequence).map_err(|fault| {
                // Shrinking must not stop early, or a skipped attempt would count as a pass.
                campaign.enough = None;
                TestCaseError::fail(fault.0)
            })
        });
        match result {
            Ok(()) => Ok(None),
            Err(TestError::Fail(_, sequence)) => Ok(Some(self.without_idle_steps(sequence))),
            Err(TestError::Abort(reason)) => Err(Fault(reason.message().to_owned())),
        }
    }

    /// Removes the steps that the failure does not need. proptest removes steps before it simplifies them, and
    /// simplifying can make more steps unnecessary.
    fn without_idle_steps(&mut self, mut sequence: Vec<Action>) -> Vec<Action> {
        for index in (0..sequence.len()).rev() {
            let step = sequence.remove(index);
            if self.replay(&sequence).is_ok() {
                sequence.insert(index, step);
            }
        }
        sequence
    }

    /// Runs one sequence on a fresh deployment.
    ///
    /// # Errors
    ///
    /// Fails if the game and the model disagree. The fault lists the calls, and the actions that replay them.
    pub fn replay(&mut self, sequence: &[Action]) -> Result<(), Fault> {
        self.table.return_to(self.start);
        let accounts = self.table.accounts(["alice", "bob", "carol", "dave"]);
        let mut driver = Driver::new(&mut self.table, &mut self.rules, accounts);
        let result = driver.run(sequence);
        driver.model.matches.iter().for_each(|state| self.coverage.count(state));
        result.map_err(|Fault(fault)| {
            let fault = self.table.with_names(fault);
            let description = self.table.story();
            Fault(format!(
                "{fault}\n\nThe calls:\n{description}\nTo replay it, with Action::* and Who::* in scope:\n  &{sequence:?}"
            ))
        })
    }
}

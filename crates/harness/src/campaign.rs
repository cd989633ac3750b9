use std::{cell::RefCell, collections::BTreeMap, env};

use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner},
};
use turngrid_bindings::{
    Artifact, Clocks,
    ITurnGame::{Reason, Status},
};

use crate::{Action, Bookmark, Fault, RulesModel, Seating, Table, driver::Driver, fault::ensure, model::Match};

/// Something that a campaign has to reach before its passing means anything.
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
}

/// How many matches reached each milestone.
#[derive(Clone, Debug, Default)]
pub struct Coverage(pub BTreeMap<Milestone, usize>);

impl Coverage {
    /// Fails unless every one of `milestones` was reached.
    pub fn require(&self, milestones: &[Milestone]) -> Result<(), Fault> {
        let missed: Vec<_> = milestones.iter().filter(|milestone| !self.0.contains_key(milestone)).collect();
        ensure!(missed.is_empty(), "the run proves too little: it never reached {missed:?}");
        Ok(())
    }

    fn count(&mut self, game: &Match) {
        let reached = [
            (Milestone::PlayedOut, matches!(game.reason, Reason::Win | Reason::Draw) && !game.agreed),
            (Milestone::Win, game.reason == Reason::Win),
            (Milestone::Draw, game.reason == Reason::Draw && !game.agreed),
            (Milestone::AgreedDraw, game.agreed),
            (Milestone::Timeout, game.reason == Reason::Timeout),
            (Milestone::Resignation, game.reason == Reason::Resignation),
            (Milestone::Cancellation, game.status == Status::Cancelled),
            (Milestone::Rematch, game.rematch_of != 0 && matches!(game.status, Status::Active | Status::Settled)),
        ];
        for (milestone, _) in reached.into_iter().filter(|(_, reached)| *reached) {
            *self.0.entry(milestone).or_default() += 1;
        }
    }
}

/// A stateful property test of one game. Four accounts act out stories; after each step the call's result and events,
/// and then every view, must agree with a plain model of the referee playing by the given rules.
pub struct Campaign<R> {
    table: Table,
    start: Bookmark,
    rules: R,
    coverage: Coverage,
    enough: Option<(&'static [Milestone], u64)>,
}

impl<R: RulesModel> Campaign<R> {
    /// A campaign on a new deployment of `game`.
    pub fn new(game: &'static Artifact, rules: R, seating: Seating) -> Self {
        let mut table = Table::with(game, Clocks::default(), seating);
        Self { start: table.bookmark(), table, rules, coverage: Coverage::default(), enough: None }
    }

    /// The table, as the latest story left it.
    pub fn table(&mut self) -> &mut Table {
        &mut self.table
    }

    /// What the stories so far have reached.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Plays `cases` of `stories`, and tells the first that fails, shrunk.
    pub fn run(mut self, cases: u32, stories: impl Strategy<Value = Vec<Action>>) -> Result<Coverage, Fault> {
        if let Some(story) = self.find_failure(cases, stories)? {
            self.replay(&story)?;
            return Err(Fault(format!("this story failed once and then passed, so the rules keep state: {story:?}")));
        }
        Ok(self.coverage)
    }

    /// [`Campaign::run`], which stops early once it has reached every one of `milestones` and run for `gas`. That keeps
    /// a large game's suite as quick as a small one's. `PROPTEST_CASES` lifts the limit.
    pub(crate) fn run_until(
        mut self,
        milestones: &'static [Milestone],
        gas: u64,
        cases: u32,
        stories: impl Strategy<Value = Vec<Action>>,
    ) -> Result<(), Fault> {
        self.enough = env::var_os("PROPTEST_CASES").is_none().then_some((milestones, gas));
        self.run(cases, stories)?.require(milestones)
    }

    fn has_done_enough(&self) -> bool {
        self.enough
            .is_some_and(|(milestones, gas)| self.table.evm.work() > gas && self.coverage.require(milestones).is_ok())
    }

    /// The first of `cases` stories that fails, shrunk. The seed is fixed; `PROPTEST_RNG_SEED` and `PROPTEST_CASES`
    /// override the seed and the count.
    pub fn find_failure(
        &mut self,
        cases: u32,
        stories: impl Strategy<Value = Vec<Action>>,
    ) -> Result<Option<Vec<Action>>, Fault> {
        let mut config = Config { failure_persistence: None, max_shrink_iters: 2000, ..Config::default() };
        if env::var_os("PROPTEST_CASES").is_none() {
            config.cases = cases;
        }
        if config.rng_seed == RngSeed::Random {
            config.rng_seed = RngSeed::Fixed(1);
        }
        let campaign = RefCell::new(&mut *self);
        let result = TestRunner::new(config).run(&stories, |story| {
            let mut campaign = campaign.borrow_mut();
            if campaign.has_done_enough() {
                return Ok(());
            }
            campaign.replay(&story).map_err(|fault| {
                // Every attempt to shrink has to be played.
                campaign.enough = None;
                TestCaseError::fail(fault.0)
            })
        });
        match result {
            Ok(()) => Ok(None),
            Err(TestError::Fail(_, story)) => Ok(Some(self.without_idle_steps(story))),
            Err(TestError::Abort(reason)) => Err(Fault(reason.message().to_owned())),
        }
    }

    /// proptest removes steps before it simplifies them, and simplifying leaves more that can go.
    fn without_idle_steps(&mut self, mut story: Vec<Action>) -> Vec<Action> {
        for index in (0..story.len()).rev() {
            let step = story.remove(index);
            if self.replay(&story).is_ok() {
                story.insert(index, step);
            }
        }
        story
    }

    /// Plays one story from a fresh deployment. A fault tells the story, and lists the actions that replay it.
    pub fn replay(&mut self, story: &[Action]) -> Result<(), Fault> {
        self.table.return_to(self.start);
        let accounts = self.table.accounts(["alice", "bob", "carol", "dave"]);
        let mut driver = Driver::new(&mut self.table, &mut self.rules, accounts);
        let result = driver.run(story);
        driver.model.matches.iter().for_each(|game| self.coverage.count(game));
        result.map_err(|Fault(fault)| {
            let (fault, told) = (self.table.with_names(fault), self.table.story());
            Fault(format!(
                "{fault}\n\nThe story:\n{told}\nTo replay it, with Action::* and Who::* in scope:\n  &{story:?}"
            ))
        })
    }
}

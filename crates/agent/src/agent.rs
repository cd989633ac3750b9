//! An account with a strategy. An agent keeps no state between ticks: it reads all that it needs from the chain.

use std::{thread, time::Duration};

use alloy_primitives::Address;
use turngrid_client::{DealOutcome, Game, Key, NamedGame, NextStep, Secrets, Write, keys, short};
use turngrid_domain::Match;

use crate::{
    ActionKind, Journal, Policy, Result, TickReport,
    decider::{Decider, MatchEntry},
    participant::Participant,
    strategy::Strategy,
    submitter::Submitter,
    tick,
};

/// A player in one game. Each method takes one action, and adds it to the journal.
pub struct Agent<'a> {
    /// The account that the game sees.
    pub address: Address,
    submitter: Submitter<'a>,
    decider: Decider,
    /// Whether the game has been deployed again, so that no more matches should start here.
    is_superseded: bool,
    pause: Box<Pause<'a>>,
}

/// Lets time pass, or fails if the agent is to stop waiting.
type Pause<'a> = dyn Fn(Duration) -> Result<()> + Send + Sync + 'a;

impl<'a> Agent<'a> {
    /// Creates an agent that signs with `key`.
    ///
    /// # Errors
    ///
    /// Fails if the address is not a game, or if the chain cannot be read.
    pub fn new(game: &'a Game, key: Key, strategy: Box<dyn Strategy>) -> Result<Self> {
        game.check()?;
        let address = game.chain.actor(key.address())?;
        let mut secrets = Secrets::default();
        secrets.add_key(&key);
        let submitter = Submitter {
            game,
            game_name: short(game.address),
            address,
            strategy_secret: keys::derive(&key, "habits").to_bytes(),
            key,
            secrets,
            journal: Journal::default(),
            turn_clock: Default::default(),
            postponed: Default::default(),
        };
        let pause = Box::new(|time| {
            thread::sleep(time);
            Ok(())
        });
        Ok(Self { address, submitter, decider: Decider::new(strategy), is_superseded: false, pause })
    }

    /// Creates an agent for one deployment of a game. At an earlier deployment, the agent only finishes its matches.
    ///
    /// # Errors
    ///
    /// Fails if the address is not a game, or if the chain cannot be read.
    pub fn at(deployment: &'a NamedGame, key: Key, strategy: Box<dyn Strategy>) -> Result<Self> {
        let mut agent = Self::new(&deployment.game, key, strategy)?;
        agent.submitter.game_name = deployment.name.clone();
        agent.is_superseded = !deployment.is_current;
        Ok(agent)
    }

    /// Makes the agent report to this journal.
    pub fn reporting_to(mut self, journal: &Journal<'a>) -> Self {
        self.submitter.journal = journal.clone();
        self
    }

    /// Makes the agent refuse any note that contains one of these secrets, as it does for its own key.
    pub fn guarding(mut self, secrets: &Secrets) -> Self {
        self.submitter.secrets = secrets.clone();
        self.submitter.secrets.add_key(&self.submitter.key);
        self
    }

    /// Makes the agent call `pause` instead of sleeping while it waits for a safe block, so that the caller can
    /// interrupt the wait.
    pub fn pausing_with(mut self, pause: impl Fn(Duration) -> Result<()> + Send + Sync + 'a) -> Self {
        self.pause = Box::new(pause);
        self
    }

    /// Runs one tick: makes moves, claims timeouts, reflects on settled matches, and then starts new matches.
    pub fn tick(&mut self, policy: &Policy) -> TickReport {
        tick_all(&mut [&mut *self], policy);
        self.submitter.journal.take()
    }

    /// The game that the agent plays.
    pub fn game(&self) -> &'a Game {
        self.submitter.game
    }

    /// The address of its game.
    pub fn contract(&self) -> Address {
        self.submitter.game.address
    }

    /// Reports that the agent is idle, and why.
    pub fn stand_by(&self, reason: &str) {
        self.submitter.report_idle(reason);
    }

    /// Offers a match to anyone, and returns the match's id.
    ///
    /// # Errors
    ///
    /// Fails if the strategy gives no opening, or if the transaction fails.
    pub fn offer(&mut self) -> Result<u64> {
        self.enter(MatchEntry::Offer(Address::ZERO))
    }

    /// Offers a match to one account, and returns the match's id.
    ///
    /// # Errors
    ///
    /// Fails if the strategy gives no opening, or if the transaction fails.
    pub fn challenge(&mut self, opponent: Address) -> Result<u64> {
        self.enter(MatchEntry::Offer(opponent))
    }

    /// Accepts an offer.
    ///
    /// # Errors
    ///
    /// Fails if the strategy gives no opening, or if the transaction fails.
    pub fn accept(&mut self, offer: &Match) -> Result<()> {
        self.enter(MatchEntry::Accept(offer))?;
        Ok(())
    }

    /// Offers a rematch of a settled match, or starts the rematch if the opponent has offered it. Returns the rematch's
    /// id.
    ///
    /// # Errors
    ///
    /// Fails if the strategy gives no opening, or if the transaction fails.
    pub fn rematch(&mut self, settled: &Match) -> Result<u64> {
        self.enter(MatchEntry::Rematch(settled))
    }

    /// Takes the agent's turn, and lets the strategy think for up to `budget`. A turn of several moves is sent in one
    /// transaction.
    ///
    /// In a dealt game, the turn may only need a secret to be revealed. If the secret must wait for a safe block, the
    /// agent reports a warning, waits, and returns so that the caller can read the match again.
    ///
    /// # Errors
    ///
    /// Fails if the strategy or the transaction fails. No fallback bot moves here.
    pub fn make_move(&mut self, state: &Match, time_left: Duration, budget: Duration) -> Result<()> {
        match self.submitter.deal(state)? {
            DealOutcome::Choice(turn) => {
                for step in self.decider.turn(&self.submitter, &turn, time_left, budget)? {
                    self.submitter.submit(step, None)?;
                }
            }
            DealOutcome::NotYetSafe(wait) => {
                self.submitter.warn(self.submitter.subject_of(state), wait.to_string());
                wait.sleep_with(&*self.submitter.game.chain, &self.pause)?;
            }
            DealOutcome::Nothing => {}
        }
        Ok(())
    }

    /// Takes the next step that a match needs from a bot that accepts any challenge. Returns whether there was such a
    /// step.
    ///
    /// # Errors
    ///
    /// Fails if the strategy or the transaction fails.
    pub fn respond(&mut self, state: &Match) -> Result<bool> {
        match NextStep::of(state, self.address) {
            NextStep::Accept => self.accept(state)?,
            NextStep::Move => self.make_move(state, Duration::MAX, self.submitter.turn_clock()? / 4)?,
            NextStep::Claim => {
                let claim = Write::Claim { id: state.id };
                self.submitter.submit(self.submitter.plan_write(ActionKind::ClaimTimeout, state, claim), None)?;
            }
            NextStep::Reflect => self.conclude(state)?,
            NextStep::Wait | NextStep::Nothing => return Ok(false),
        }
        Ok(true)
    }

    /// Publishes the strategy's reflection on a settled match.
    ///
    /// # Errors
    ///
    /// Fails if the strategy or the transaction fails.
    pub fn conclude(&mut self, state: &Match) -> Result<()> {
        self.participant().conclude(state, Duration::MAX)
    }

    fn participant(&mut self) -> Participant<'_> {
        Participant { submitter: &self.submitter, decider: &mut self.decider, is_superseded: self.is_superseded }
    }

    fn enter(&mut self, entry: MatchEntry) -> Result<u64> {
        self.submitter.submit(self.decider.entry(&self.submitter, entry, Duration::MAX)?, None)
    }
}

/// Runs one tick of each agent: first the moves in every game, whose clocks are running, and then everything else.
/// The agents must belong to one account, and share a journal.
pub fn tick_all(agents: &mut [&mut Agent], policy: &Policy) {
    let mut participants: Vec<_> = agents.iter_mut().map(|agent| agent.participant()).collect();
    tick::run(&mut participants, policy);
}

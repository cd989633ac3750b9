//! Plays a season's matches one after another. Several runners can share a schedule.
//!
//! A player that keeps failing forfeits, and nothing stands in for it. Any other failure is waited out, or stops the
//! season with the match unsettled.

use std::{
    sync::{Mutex, PoisonError, mpsc::Sender},
    time::{Duration, Instant},
};

use alloy_primitives::{Address, U256};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::*;
use turngrid_client::{Game, Key, NextStep, Secrets, Write, chain::Call};

use super::{
    Event, Options,
    notes::OptionalNotes,
    schedule::{Pairing, Schedule},
};
use crate::{
    Agent, Entry, Error, Journal, Result,
    strategy::{Effort, Failure, Player, Strategy},
};

/// The most bytes that a player's name can have on chain.
const NAME_LIMIT: usize = 32;
/// A long match is funded again after this many turns, each of which may be several moves and reveals.
const FUNDED_TURNS: u32 = 10;
/// How often a player is asked for a move while it gives no answer at all.
const ATTEMPTS: usize = 3;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Entrant {
    pub player: Player,
    pub key: Key,
    pub address: Address,
    pub effort: Mutex<Effort>,
}

#[derive(Clone)]
pub struct Runner<'a> {
    pub game: &'a Game,
    pub host: &'a Key,
    pub options: &'a Options,
    pub entrants: &'a [Entrant],
    pub schedule: &'a Schedule,
    pub allowance: U256,
    pub passes_time: bool,
    pub events: Sender<Event>,
}

impl Runner<'_> {
    /// Gives each entrant its name on chain, where the game has names.
    pub fn register(&self) -> Result<()> {
        for Entrant { player, key, address, .. } in self.entrants.iter().filter(|_| self.game.edition().has_extras()) {
            self.fund(&[*address])?;
            self.game.write(key, &Write::Name(player.name[..player.name.floor_char_boundary(NAME_LIMIT)].into()))?;
        }
        Ok(())
    }

    /// Plays matches until none is left. An entrant with no fork gets a strategy of this runner's own.
    pub fn run(&self, forks: Vec<Option<Box<dyn Strategy + Send>>>, mut rng: ChaCha8Rng) -> Result<()> {
        let journals: Vec<_> = self.entrants.iter().map(|entrant| self.journal(entrant)).collect();
        let mut agents = Vec::new();
        for ((entrant, fork), journal) in self.entrants.iter().zip(forks).zip(&journals) {
            let (Options { setup, secrets, .. }, seed) = (self.options, rng.random());
            // A bot knows no secret, and a short password could be one of its ordinary words.
            let secrets = if entrant.player.is_built_in() { Secrets::default() } else { secrets.clone() };
            let strategy = if let Some(fork) = fork { fork } else { entrant.player.strategy(setup, seed)? };
            let strategy = Box::new(OptionalNotes { strategy, secrets: secrets.clone() });
            agents.push(Agent::new(self.game, entrant.key.clone(), strategy)?.guarding(&secrets).reporting_to(journal));
        }

        while let Some(pairing) = self.schedule.next() {
            let seated = agents.get_disjoint_mut(pairing.seats()).expect("a pair is two different players");
            let played = self.play(&pairing, seated, &mut rng);
            for index in pairing.pair {
                *self.entrants[index].effort.lock().unwrap_or_else(PoisonError::into_inner) +=
                    journals[index].take().effort;
            }
            played?;
        }
        Ok(())
    }

    fn play(&self, pairing: &Pairing, mut agents: [&mut Agent; 2], rng: &mut ChaCha8Rng) -> Result<()> {
        let entrants = pairing.seats().map(|index| &self.entrants[index]);
        let accounts = entrants.map(|entrant| entrant.address);
        self.fund(&accounts)?;
        let id = self.outlasting_outages(entrants[0], || match &pairing.earlier {
            Some(earlier) => agents[0].rematch(earlier),
            None => agents[0].offer(),
        })?;
        self.schedule.mark_offered(pairing, id);
        let offer = self.game.read(getMatchCall { id })?;
        self.outlasting_outages(entrants[1], || agents[1].accept(&offer))?;

        let (mut forfeit, mut turns) = (false, 0_u32);
        let settled = loop {
            let view = self.game.read(getMatchCall { id })?;
            let steps = accounts.map(|account| NextStep::of(&view, account));
            // Anyone at all may have claimed it already.
            if steps.contains(&NextStep::Claim) || view.reason == Reason::Timeout {
                return Err(out_of_time(&view));
            }
            let Some(mover) = steps.iter().position(|step| *step == NextStep::Move) else { break view };
            turns += 1;
            if turns.is_multiple_of(FUNDED_TURNS) {
                self.fund(&accounts)?;
            }
            if self.passes_time {
                // From 2 to 81 minutes, with most near the short end, as with agents on schedules.
                let seconds = 60 * rng.random_range(2..=10) * rng.random_range(1..=8) + rng.random_range(0..60);
                self.game.chain.pass_time(seconds);
            }
            if let Some(failure) = self.take_turn(entrants[mover], agents[mover], &view)? {
                self.game.write(&entrants[mover].key, &Write::Resign { id: id.saturating_to() })?;
                self.warn(entrants[mover], format!("{failure}; it forfeits match {id}"));
                forfeit = true;
            }
        };

        if !self.game.edition().keeps_latest_hypothesis() {
            self.schedule.await_earlier_matches(pairing, id);
        }
        let mut seated = entrants.into_iter().zip(agents);
        let concluded =
            seated.try_for_each(|(entrant, agent)| self.outlasting_outages(entrant, || agent.conclude(&settled)));
        // The result stands even if the season stops before the reflections.
        let names = entrants.map(|entrant| entrant.player.name.clone());
        self.events.send(Event::Finished { id: id.saturating_to(), names, forfeit }).ok();
        concluded.map(|()| self.schedule.mark_concluded(pairing, settled))
    }

    /// Has a player move, or returns the failure for which it forfeits.
    fn take_turn(&self, entrant: &Entrant, agent: &mut Agent, view: &MatchView) -> Result<Option<Failure>> {
        let mut attempt = || {
            if entrant.player.is_built_in() {
                return agent.make_move(view, Duration::MAX, Duration::MAX);
            }
            let time_left = view.deadline.saturating_to::<u64>().checked_sub(self.game.chain.head()?.now);
            // An answer has its own time limit, which time lost to a node or a server must not shorten.
            agent.make_move(view, Duration::from_secs(time_left.ok_or_else(|| out_of_time(view))?), Duration::MAX)
        };
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.outlasting_outages(entrant, &mut attempt) {
                Err(Error::NoAnswer(failure @ Failure::BadAnswers(_))) => return Ok(Some(failure)),
                Err(Error::NoAnswer(failure)) if attempts == ATTEMPTS => return Ok(Some(failure)),
                Err(Error::NoAnswer(_)) => {}
                moved => return moved.map(|()| None),
            }
        }
    }

    /// Repeats an action for as long as the player's server is down. Only the player's own failures come back as such.
    fn outlasting_outages<T>(&self, entrant: &Entrant, mut action: impl FnMut() -> Result<T>) -> Result<T> {
        let (started, name, mut has_warned) = (Instant::now(), &entrant.player.name, false);
        loop {
            let failure = match action() {
                Err(Error::NoAnswer(failure)) if !failure.is_players_own() => failure,
                other => return other,
            };
            let stop = |why: &str| Error::SeasonStopped(format!("{name}: {failure}{why}"));
            let Failure::ServerDown { retry_in, .. } = failure else { return Err(stop("")) };
            let pause = (started.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).max(retry_in);
            if started.elapsed() + pause > self.options.max_wait {
                return Err(stop("; it would take longer than --max-wait to wait for that"));
            }
            if !std::mem::replace(&mut has_warned, true) {
                self.warn(entrant, format!("{failure}; its match waits"));
            }
            if !self.schedule.pause(pause) {
                return Err(stop(""));
            }
        }
    }

    fn journal<'j>(&'j self, entrant: &'j Entrant) -> Journal<'j> {
        Journal::new(move |entry| {
            if let Entry::Warning(remark) | Entry::Error(remark) = entry {
                self.warn(entrant, remark.message.clone());
            }
        })
    }

    fn warn(&self, entrant: &Entrant, message: String) {
        let message =
            if self.options.secrets.check(&message).is_ok() { message } else { "its words held a secret".into() };
        self.events.send(Event::Warning { name: entrant.player.name.clone(), message }).ok();
    }

    fn fund(&self, accounts: &[Address]) -> Result<()> {
        for account in accounts.iter().filter(|_| !self.allowance.is_zero()) {
            if self.game.chain.account(*account)?.balance < self.allowance {
                self.game.chain.send(self.host, &Call::payment(*account, self.allowance))?;
            }
        }
        Ok(())
    }
}

/// A player's answers have limits well inside the clock, so it is a server or the node that ran it out.
fn out_of_time(view: &MatchView) -> Error {
    let id = view.matchId;
    Error::SeasonStopped(format!(
        "the clock of match {id} ran out, which an arena charges to no player, so it is not rated"
    ))
}

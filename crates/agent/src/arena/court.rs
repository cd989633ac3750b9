//! Where a season's matches are played, one after another. Several courts can share a schedule.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc::Sender},
    time::Duration,
};

use alloy_primitives::{Address, U256};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::*;
use turngrid_client::{Game, Key, Secrets, Write, chain::Call};

use super::{
    Conditions, News,
    contestant::{Conduct, Contestant},
};
use crate::{
    Agent, Journal, Result,
    strategy::{Player, Strategy},
};

/// The most bytes that a player's name can have on chain.
const NAME_LIMIT: usize = 32;
/// A long match is funded again after this many turns.
const FUNDED_TURNS: u16 = 20;

pub struct Entrant {
    pub player: Player,
    pub key: Key,
    pub address: Address,
    pub conduct: Conduct,
}

type Pair = [usize; 2];

/// The matches of a season, and how far they have got.
pub struct Schedule {
    pairs: Vec<Pair>,
    matches: u64,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    handed_out: u64,
    is_abandoned: bool,
    awaiting_rematch: BTreeMap<Pair, MatchView>,
    unconcluded: BTreeSet<(Pair, U256)>,
}

/// A match to play. A pair meets in the lobby, then in that match's rematch, and so on.
struct Fixture {
    pair: Pair,
    is_return: bool,
    /// The match that it is the return of, unless that is still being played.
    earlier: Option<MatchView>,
}

impl Schedule {
    pub fn new(players: usize, matches: u64) -> Self {
        let pairs = (0..players).flat_map(|i| (i + 1..players).map(move |j| [i, j])).collect();
        Self { pairs, matches, state: Mutex::default(), changed: Condvar::new() }
    }

    fn next(&self) -> Option<Fixture> {
        let (mut state, pairs) = (self.state(), self.pairs.len() as u64);
        let index = Some(state.handed_out).filter(|index| *index < self.matches && !state.is_abandoned)?;
        state.handed_out += 1;
        let (pair, is_return) = (self.pairs[(index % pairs) as usize], index / pairs % 2 == 1);
        Some(Fixture { pair, is_return, earlier: is_return.then(|| state.awaiting_rematch.remove(&pair)).flatten() })
    }

    /// The contract would drop a hypothesis that came after one from a later match.
    fn await_earlier_matches(&self, pair: Pair, id: U256) {
        let must_wait = |state: &mut State| {
            !state.is_abandoned && state.unconcluded.range((pair, U256::ZERO)..(pair, id)).next().is_some()
        };
        drop(self.changed.wait_while(self.state(), must_wait));
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
pub struct Court<'a> {
    pub game: &'a Game,
    pub host: &'a Key,
    pub conditions: &'a Conditions,
    pub entrants: &'a [Entrant],
    pub schedule: &'a Schedule,
    pub allowance: U256,
    pub passes_time: bool,
    pub news: Sender<News>,
}

impl Court<'_> {
    /// Gives each entrant its name on chain, where the game has names.
    pub fn register(&self) -> Result<()> {
        for Entrant { player, key, address, .. } in self.entrants.iter().filter(|_| self.game.edition().has_extras()) {
            self.fund(&[*address])?;
            self.game.write(key, &Write::Name(player.name[..player.name.floor_char_boundary(NAME_LIMIT)].into()))?;
        }
        Ok(())
    }

    /// Plays matches until none is left. An entrant with no fork gets a strategy of this court's own.
    pub fn run(&self, forks: Vec<Option<Box<dyn Strategy + Send>>>, rng: ChaCha8Rng) -> Result<()> {
        self.play_all(forks, rng).inspect_err(|_| self.schedule.update(|state| state.is_abandoned = true))
    }

    fn play_all(&self, forks: Vec<Option<Box<dyn Strategy + Send>>>, mut rng: ChaCha8Rng) -> Result<()> {
        let (mut agents, journals) = (Vec::new(), Vec::from_iter(forks.iter().map(|_| Journal::default())));
        for ((entrant, fork), journal) in self.entrants.iter().zip(forks).zip(&journals) {
            let (Conditions { setup, secrets, .. }, seed) = (self.conditions, rng.random());
            // A bot knows no secret, and a short password could be one of its ordinary words.
            let secrets = &if entrant.player.is_built_in() { Secrets::default() } else { secrets.clone() };
            let contestant = Contestant {
                name: entrant.player.name.clone(),
                strategy: if let Some(fork) = fork { fork } else { entrant.player.strategy(setup, seed)? },
                secrets: secrets.clone(),
                conduct: entrant.conduct.clone(),
                news: self.news.clone(),
            };
            let agent = Agent::new(self.game, entrant.key.clone(), Box::new(contestant))?;
            agents.push(agent.guarding(secrets).reporting_to(journal));
        }

        while let Some(fixture) = self.schedule.next() {
            let two = agents.get_disjoint_mut(fixture.pair).expect("a pair is two different players");
            let id = self.play(&fixture, two, &mut rng)?;
            let mut names = fixture.pair.map(|index| self.account_for(&self.entrants[index], &journals[index]));
            names.rotate_left(fixture.is_return.into());
            self.news.send(News::Finished { id: id.saturating_to(), names }).ok();
        }
        Ok(())
    }

    fn play(&self, fixture: &Fixture, [one, other]: [&mut Agent; 2], rng: &mut ChaCha8Rng) -> Result<U256> {
        let (pair, accounts) = (fixture.pair, [one.address, other.address]);
        self.fund(&accounts)?;
        let [a, b] = if fixture.is_return { [&mut *other, &mut *one] } else { [&mut *one, &mut *other] };
        let id = match &fixture.earlier {
            Some(earlier) => a.rematch(earlier)?,
            None => a.offer()?,
        };
        self.schedule.update(|state| state.unconcluded.extend([(pair, id)]));
        b.accept(&self.game.read(getMatchCall { id })?)?;

        let agents = [one, other];
        let settled = loop {
            let view = self.game.read(getMatchCall { id })?;
            let Some(mover) = accounts.iter().position(|account| *account == view.currentTurn) else { break view };
            if view.totalTurns % FUNDED_TURNS == FUNDED_TURNS - 1 {
                self.fund(&accounts)?;
            }
            self.take_turn(&self.entrants[pair[mover]], agents[mover], &view, rng)?;
        };

        self.schedule.await_earlier_matches(pair, id);
        agents.into_iter().try_for_each(|agent| agent.conclude(&settled))?;
        self.schedule.update(|state| {
            state.unconcluded.remove(&(pair, id));
            state.awaiting_rematch.extend((!fixture.is_return).then_some((pair, settled)));
        });
        Ok(id)
    }

    fn take_turn(&self, entrant: &Entrant, agent: &mut Agent, view: &MatchView, rng: &mut ChaCha8Rng) -> Result<()> {
        let chain = &self.game.chain;
        if self.passes_time {
            // From 2 to 81 minutes, with most near the short end, as with agents on schedules.
            chain.pass_time(60 * rng.random_range(2..=10) * rng.random_range(1..=8) + rng.random_range(0..60));
        }
        if view.expired {
            self.game.write(&entrant.key, &Write::Claim { id: view.matchId.saturating_to() })?;
            return Ok(());
        }
        if entrant.player.is_built_in() {
            return agent.make_move(view, Duration::MAX, Duration::MAX);
        }
        // Each of its attempts has this budget, and the last must leave time to resign.
        let time_left = Duration::from_secs(view.deadline.saturating_to::<u64>().saturating_sub(chain.head()?.now));
        agent.make_move(view, time_left, time_left / 4)
    }

    /// Passes on what an entrant's journal holds, and returns the entrant's name.
    fn account_for(&self, entrant: &Entrant, journal: &Journal) -> String {
        let (name, report) = (&entrant.player.name, journal.take());
        entrant.conduct.totals().effort += report.effort;
        for remark in report.warnings.into_iter().chain(report.errors) {
            self.news.send(News::Trouble { name: name.clone(), message: remark.message }).ok();
        }
        name.clone()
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

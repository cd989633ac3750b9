//! One step of an agent, in any number of games.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use alloy_primitives::{Address, U256};
use turngrid_bindings::{ITurnGame::*, limits::PAGE_LIMIT};
use turngrid_client::{Write, observation::has_concluded, opponent_of};

use crate::{
    Agent, Error, Kind, Policy, Result,
    actor::Actor,
    matchmaking::{Matchmaker, withdrawal},
    moves::make_moves,
    policy::SET,
};

/// After this many failed reflections in a game, or failed starts, the rest wait. An opponent can cause either.
pub(crate) const FAILURE_LIMIT: usize = 3;
/// Work that has taken less than this is no danger to any clock worth playing on.
const SAFE_TIME: Duration = Duration::from_secs(5);

/// One step of each agent: first the moves in every game, whose clocks are running, and then all else. The agents are
/// one account's, and share a journal.
pub fn tick_all(agents: &mut [&mut Agent], policy: &Policy) {
    let read = |agent: &&mut Agent| agent.actor.outcome(agent.actor.subject(Address::ZERO), agent.live_matches());
    let live: Vec<Option<Vec<MatchView>>> = agents.iter().map(read).collect();
    make_moves(agents, live.iter().map(|live| live.clone().unwrap_or_default()).collect());

    let leisure = Leisure { since: Instant::now(), actors: agents.iter().map(|agent| agent.actor.clone()).collect() };
    for (agent, live) in agents.iter_mut().zip(live) {
        if let Some(live) = live.filter(|_| leisure.remains()) {
            let result = agent.do_the_rest(policy, &leisure, live);
            agent.actor.outcome(agent.actor.subject(Address::ZERO), result);
        }
    }
}

/// The time for what has no deadline: a quarter of the shortest clock, since a move may have come due meanwhile.
pub(crate) struct Leisure<'a> {
    since: Instant,
    actors: Vec<Actor<'a>>,
}

impl Leisure<'_> {
    pub fn remains(&self) -> bool {
        let spent = self.since.elapsed();
        let allows = |actor: &Actor| spent < SAFE_TIME || actor.turn_clock().is_ok_and(|clock| spent < clock / 4);
        self.actors.iter().all(|actor| !actor.journal.is_halted() && allows(actor))
    }

    /// The time for one opening or reflection. Begun at the last moment, it leaves a quarter of the clock for a move.
    pub fn budget(&self) -> Duration {
        let shortest = self.actors.iter().map(|actor| actor.turn_clock().unwrap_or_default()).min();
        (shortest.unwrap_or_default() / 2).max(SAFE_TIME)
    }
}

impl<'a> Agent<'a> {
    fn live_matches(&self) -> Result<Vec<MatchView>> {
        Ok(self.actor.game.read(getMatchesForCall { account: self.address })?)
    }

    fn do_the_rest(&mut self, policy: &Policy, leisure: &Leisure<'a>, mut live: Vec<MatchView>) -> Result<()> {
        let (contract, journal) = (self.actor.game.address, self.actor.journal.clone());
        let is_finishing = policy.wind_down || self.is_superseded;
        self.clear_away(&live, is_finishing)?;
        if journal.has_actions_in(contract) {
            live = self.live_matches()?;
        }
        let history = self.history(policy)?;
        // An offer may have been accepted, or a match have ended, between the two reads.
        let latest =
            |view: MatchView| history.iter().find(|later| later.matchId == view.matchId).cloned().unwrap_or(view);
        let live: Vec<_> = live.into_iter().map(latest).filter(|view| view.status != Status::Settled).collect();
        self.reflect(leisure, &live, &history);

        let limits = match (policy.wind_down, self.is_superseded) {
            (_, true) if live.is_empty() => return Ok(()),
            (_, true) => vec!["this is an earlier deployment, where it starts no match".into()],
            (true, _) if live.is_empty() => vec!["it has wound down: no match or offer is left".into()],
            (true, _) => vec!["it is winding down".into()],
            _ => Matchmaker::new(self, policy, leisure, &live, &history)?.run()?,
        };
        if !journal.has_actions_in(contract) && !journal.has_errors_in(contract) {
            self.stand_by(&[waits(&live, self.address), limits].concat().join("; "));
        }
        Ok(())
    }

    /// Claims timeouts: its own lost ones too, which would otherwise hold a place for ever.
    fn clear_away(&self, live: &[MatchView], withdraws_offers: bool) -> Result<()> {
        let (actor, mut steps) = (&self.actor, Vec::new());
        for view in live {
            let id = view.matchId.saturating_to();
            if view.status == Status::Open {
                steps.extend(withdraws_offers.then(|| withdrawal(actor, id, opponent_of(view, self.address))));
            } else if view.expired
                || (view.currentTurn != self.address
                    && actor.game.chain.may_have_passed(view.deadline.saturating_to())?)
            {
                steps.push(actor.step(Kind::ClaimTimeout, view, Write::Claim { id }));
            }
        }
        actor.take_all(steps);
        Ok(())
    }

    /// Its latest matches, newest first: as many pages as hold the most that it can start in a day.
    fn history(&self, policy: &Policy) -> Result<Vec<MatchView>> {
        let (account, limit, mut cursor) = (self.address, U256::from(PAGE_LIMIT), U256::ZERO);
        let mut history = Vec::new();
        loop {
            let read = self.actor.game.read(getHistoryForCall { account, cursor, limit })?;
            history.extend(read.page);
            cursor = read.next;
            if cursor.is_zero() || history.len() >= policy.opponents_a_day().saturating_mul(SET as usize) {
                return Ok(history);
            }
        }
    }

    /// The contract drops a hypothesis that comes after one from a match with a higher id. So a pair's matches are
    /// concluded in the order of their ids, and one that is still being played, or that fails, holds back the later.
    fn reflect(&mut self, leisure: &Leisure, live: &[MatchView], history: &[MatchView]) {
        let me = self.address;
        let settled = history.iter().filter(|view| view.status == Status::Settled);
        let mut due = BTreeMap::<Address, Vec<&MatchView>>::new();
        for view in settled.filter(|view| !has_concluded(view, me)) {
            let opponent = opponent_of(view, me);
            let mut running = live.iter().filter(|other| other.status == Status::Active);
            if !running.any(|other| other.matchId < view.matchId && opponent_of(other, me) == opponent) {
                due.entry(opponent).or_default().push(view);
            }
        }
        // The latest opponents go first, so that old reflections which always fail cannot keep out new ones.
        let mut due: Vec<_> = due.into_values().collect();
        due.iter_mut().for_each(|views| views.sort_by_key(|view| view.matchId));
        due.sort_by_key(|views| Reverse(views.last().map(|view| view.matchId)));

        let mut failed = BTreeSet::new();
        for view in due.into_iter().flatten() {
            let opponent = opponent_of(view, me);
            if failed.len() < FAILURE_LIMIT
                && !failed.contains(&opponent)
                && leisure.remains()
                && let Err(error) = self.conclude_within(view, leisure.budget())
            {
                let waits = if matches!(&error, Error::Client(cause) if cause.is_from_contract()) {
                    ""
                } else {
                    "; the reflection waits"
                };
                self.actor.fail(self.actor.about(view), &error, waits);
                failed.insert(opponent);
            }
        }
    }
}

/// What it is waiting for, in words.
fn waits(live: &[MatchView], me: Address) -> Vec<String> {
    let list = |what: &str, fits: &dyn Fn(&MatchView) -> bool| {
        let ids: Vec<_> = live.iter().filter(|view| fits(view)).map(|view| view.matchId.to_string()).collect();
        (!ids.is_empty()).then(|| format!("it waits for {what} {}", ids.join(", ")))
    };
    let moves = list("a move in match", &|view| view.status == Status::Active && view.currentTurn != me);
    moves.into_iter().chain(list("somebody to accept offer", &|view| view.status == Status::Open)).collect()
}

//! The turns of a tick. Each game has a thread, its turns are thought about side by side, and they are sent in batches
//! as they become ready.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, Scope, ScopedJoinHandle},
    time::{Duration, Instant},
};

use alloy_primitives::{Address, U256};
use turngrid_bindings::ITurnGame::{MatchView, Outcome};
use turngrid_client::{NextStep, seat_of};
use turngrid_rules::Position;

use crate::{
    Agent, Result,
    actor::{Actor, Step, is_lost_race},
    thinker::Thinker,
};

/// With less than this left, or less than a quarter of the clock, there may be no later tick.
const LAST_MINUTES: Duration = Duration::from_secs(15 * 60);
/// Kept back from thinking for sending, unless that is over a third of what is left.
const SENDING_TIME: Duration = Duration::from_secs(60);
/// How long a move that is ready waits for others to go with it.
const GATHERING_TIME: Duration = Duration::from_secs(1);

/// A match in which an agent is to move.
struct Turn {
    view: MatchView,
    deadline: Instant,
}

/// A turn that is decided.
struct Ready<'t> {
    turn: &'t Turn,
    steps: Vec<Step>,
}

/// The matches, with their turns, that a tick has already thought about.
type Tried = BTreeSet<(U256, u16)>;

/// Moves wherever it is an agent's turn among `live`, each agent's own matches. A game that is done goes on making the
/// moves that come due in it for as long as another game is still at its first ones.
pub(crate) fn make_moves(agents: &mut [&mut Agent], live: Vec<Vec<MatchView>>) {
    // Nothing is sent on these. They close when every game has dropped its copies of the senders.
    let (unfinished, all_finished): (Vec<_>, Vec<_>) = agents.iter().map(|_| mpsc::channel::<()>()).unzip();
    thread::scope(|scope| {
        let games = agents.iter_mut().zip(live).zip(all_finished);
        for ((agent, live), all_finished) in games.filter(|((_, live), _)| !live.is_empty()) {
            let unfinished = unfinished.clone();
            scope.spawn(move || {
                let mut tried = Tried::new();
                agent.move_in(live, &mut tried);
                drop(unfinished);
                agent.keep_moving(&all_finished, &mut tried);
            });
        }
        drop(unfinished);
    });
}

impl Agent<'_> {
    fn keep_moving(&mut self, all_finished: &Receiver<()>, tried: &mut Tried) {
        let goes_on_after = |pause| all_finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
        while goes_on_after(GATHERING_TIME) && self.actor.turn_clock().is_ok_and(|clock| goes_on_after(clock / 8)) {
            let Some(live) = self.live_matches() else { return };
            self.move_in(live, tried);
        }
    }

    /// Moves where it is its turn, and again where a move earns another turn.
    fn move_in(&mut self, mut views: Vec<MatchView>, tried: &mut Tried) {
        loop {
            let is_due = |view: &MatchView| NextStep::of(view, self.address) == NextStep::Move;
            views.retain(|view| is_due(view) && tried.insert((view.matchId, view.totalTurns)));
            if views.is_empty() || self.actor.journal.is_halted() {
                return;
            }
            let turns = turns_of(&self.actor, std::mem::take(&mut views));
            let turns = self.actor.outcome(self.actor.subject(Address::ZERO), turns).unwrap_or_default();
            for (turn, chosen) in play(&self.actor, &mut self.thinker, &turns) {
                let next = self.extra_turn(&turn.view, chosen);
                views.extend(self.actor.outcome(self.actor.about(&turn.view), next).flatten());
            }
        }
    }

    fn extra_turn(&mut self, view: &MatchView, chosen: u8) -> Result<Option<MatchView>> {
        let rules = self.thinker.rules(&self.actor)?;
        let (next, outcome) = rules.apply(Position::of(view), chosen)?;
        let moves_again = outcome == Outcome::Ongoing && rules.seat(next)? == seat_of(view, self.address);
        Ok(moves_again.then(|| self.actor.game.bare_view(view.matchId.saturating_to())).transpose()?)
    }
}

/// The nearest deadline comes first.
fn turns_of(actor: &Actor, mut views: Vec<MatchView>) -> Result<Vec<Turn>> {
    views.sort_by_key(|view| (view.deadline, view.matchId));
    let (asked, now) = (Instant::now(), actor.game.chain.head()?.now);
    let turn = |view: MatchView| {
        let time_left = view.deadline.saturating_to::<u64>().saturating_sub(now).min(u32::MAX.into());
        Turn { deadline: asked + Duration::from_secs(time_left), view }
    };
    Ok(views.into_iter().map(turn).collect())
}

/// Decides and sends one round of turns. Returns the moves that were made.
fn play<'t>(actor: &Actor, thinker: &mut Thinker, turns: &'t [Turn]) -> Vec<(&'t Turn, u8)> {
    let (ready, outbox) = mpsc::channel();
    thread::scope(|scope| {
        let sending = scope.spawn(move || deliver(scope, actor, outbox));
        for (turn, waiting) in turns.iter().zip((1..=turns.len() as u32).rev()) {
            let ready = ready.clone();
            match thinker.strategy.fork() {
                Some(fork) => {
                    drop(scope.spawn(move || ready.send(think(&mut Thinker::new(fork), actor, turn, 1)).ok()))
                }
                None => drop(ready.send(think(thinker, actor, turn, waiting))),
            }
        }
        drop(ready);
        finish(sending)
    })
}

/// Thinks for one of `shares` equal parts of the time that there is. A turn that must wait has no steps.
fn think<'t>(thinker: &mut Thinker, actor: &Actor, turn: &'t Turn, shares: u32) -> Ready<'t> {
    let (view, time_left) = (&turn.view, || turn.deadline.saturating_duration_since(Instant::now()));
    let budget = || (time_left().saturating_sub(SENDING_TIME.min(time_left() / 3))) / shares;
    let error = match thinker.turn(actor, view, time_left(), budget()) {
        Ok(steps) => return Ready { turn, steps },
        Err(error) => error,
    };
    let is_short = time_left() < LAST_MINUTES || actor.turn_clock().is_ok_and(|clock| time_left() < clock / 4);
    let needs_stand_in = is_short && !is_lost_race(&error);
    let consequence = if needs_stand_in { "; time is short, so a stand-in moves" } else { "; the move waits" };
    actor.fail(actor.about(view), &error, consequence);
    let stand_in = needs_stand_in.then(|| actor.outcome(actor.about(view), thinker.stand_in(actor, view, budget())));
    Ready { turn, steps: stand_in.flatten().into_iter().collect() }
}

/// Sends what is ready, without waiting for slower thinkers or for the receipts of earlier batches.
fn deliver<'scope, 't: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    actor: &'scope Actor,
    outbox: Receiver<Ready<'t>>,
) -> Vec<(&'t Turn, u8)> {
    let mut batches = Vec::new();
    while let Ok(first) = outbox.recv() {
        let (until, mut batch) = (Instant::now() + GATHERING_TIME, vec![first]);
        batch.extend(std::iter::from_fn(|| outbox.recv_timeout(until.saturating_duration_since(Instant::now())).ok()));
        batch.sort_by_key(|Ready { turn, .. }| (turn.view.deadline, turn.view.matchId));
        batches.push(scope.spawn(move || send(actor, batch)));
    }
    batches.into_iter().flat_map(finish).collect()
}

fn send<'t>(actor: &Actor, batch: Vec<Ready<'t>>) -> Vec<(&'t Turn, u8)> {
    let (mut steps, mut moves) = (Vec::new(), Vec::new());
    for Ready { turn, steps: of_turn } in batch {
        moves.extend(of_turn.iter().map(|step| step.played.as_ref().map(|played| (turn, played.r#move))));
        steps.extend(of_turn);
    }
    moves.into_iter().zip(actor.take_all(steps)).filter_map(|(made, was_taken)| made.filter(|_| was_taken)).collect()
}

fn finish<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

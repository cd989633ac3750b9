//! The turns of a tick. They are thought about side by side, and sent in batches as they become ready.

use std::{
    sync::mpsc::{self, Receiver},
    thread::{self, Scope, ScopedJoinHandle},
    time::{Duration, Instant},
};

use turngrid_bindings::ITurnGame::{MatchView, Outcome};
use turngrid_client::seat_of;
use turngrid_rules::Position;

use crate::{
    Agent, Result,
    actor::{Actor, Step},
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
    /// Which of the agents.
    agent: usize,
    view: MatchView,
    deadline: Instant,
}

/// A turn that is decided.
struct Ready<'t> {
    turn: &'t Turn,
    steps: Vec<Step>,
}

/// Moves wherever it is an agent's turn among `matches`, each agent's own, and again where a move earns another turn.
pub(crate) fn make_moves(agents: &mut [&mut Agent], mut matches: Vec<Vec<MatchView>>) {
    loop {
        let mut turns = Vec::new();
        for (index, (agent, views)) in agents.iter().zip(&mut matches).enumerate() {
            let due = turns_of(&agent.actor, index, std::mem::take(views));
            turns.extend(agent.actor.outcome(agent.actor.subject(Default::default()), due).into_iter().flatten());
        }
        if turns.is_empty() {
            return;
        }
        turns.sort_by_key(|turn| (turn.view.deadline, turn.view.matchId));
        for (turn, chosen) in play(agents, &turns) {
            let agent = &mut *agents[turn.agent];
            let next = extra_turn(agent, &turn.view, chosen);
            matches[turn.agent].extend(agent.actor.outcome(agent.actor.about(&turn.view), next).flatten());
        }
    }
}

fn turns_of(actor: &Actor, agent: usize, mut views: Vec<MatchView>) -> Result<Vec<Turn>> {
    views.retain(|view| view.currentTurn == actor.address && !view.legalMoves.is_empty());
    if views.is_empty() || actor.journal.is_halted() {
        return Ok(Vec::new());
    }
    let (asked, now) = (Instant::now(), actor.game.chain.head()?.now);
    let turn = |view: MatchView| {
        let time_left = view.deadline.saturating_to::<u64>().saturating_sub(now).min(u32::MAX.into());
        Turn { agent, deadline: asked + Duration::from_secs(time_left), view }
    };
    Ok(views.into_iter().map(turn).collect())
}

fn extra_turn(agent: &mut Agent, view: &MatchView, chosen: u8) -> Result<Option<MatchView>> {
    let rules = agent.thinker.rules(&agent.actor)?;
    let (next, outcome) = rules.apply(Position::of(view), chosen)?;
    let moves_again = outcome == Outcome::Ongoing && rules.turn(next)?.0 == seat_of(view, agent.address);
    Ok(moves_again.then(|| agent.actor.game.view(view.matchId.saturating_to())).transpose()?)
}

/// Decides and sends one round of turns. Returns the moves that were made.
fn play<'t>(agents: &mut [&mut Agent], turns: &'t [Turn]) -> Vec<(&'t Turn, u8)> {
    let (actors, mut thinkers): (Vec<&Actor>, Vec<&mut Thinker>) =
        agents.iter_mut().map(|agent| (&agent.actor, &mut agent.thinker)).unzip();
    let (actors, (ready, outbox)) = (&actors, mpsc::channel());
    thread::scope(|scope| {
        let courier = scope.spawn(move || deliver(scope, actors, outbox));
        let mut in_sequence = Vec::new();
        for turn in turns {
            let Some(strategy) = thinkers[turn.agent].strategy.fork() else {
                in_sequence.push(turn);
                continue;
            };
            let ready = ready.clone();
            scope.spawn(move || ready.send(think(&mut Thinker::new(strategy), actors[turn.agent], turn, 1)).ok());
        }
        for (turn, waiting) in in_sequence.iter().zip((1..=in_sequence.len() as u32).rev()) {
            ready.send(think(thinkers[turn.agent], actors[turn.agent], turn, waiting)).ok();
        }
        drop(ready);
        finish(courier)
    })
}

/// Thinks for one of `shares` equal parts of the time that there is. A turn that must wait has no steps.
fn think<'t>(thinker: &mut Thinker, actor: &Actor, turn: &'t Turn, shares: u32) -> Ready<'t> {
    let (view, time_left) = (&turn.view, || turn.deadline.saturating_duration_since(Instant::now()));
    let left = time_left();
    let error = match thinker.turn(actor, view, left, (left - SENDING_TIME.min(left / 3)) / shares) {
        Ok(steps) => return Ready { turn, steps },
        Err(error) => error,
    };
    let is_last_chance = time_left() < LAST_MINUTES || actor.turn_clock().is_ok_and(|clock| time_left() < clock / 4);
    let consequence = if is_last_chance { "; time is short, so a stand-in moves" } else { "; the move waits" };
    actor.fail(actor.about(view), &error, consequence);
    let stand_in =
        is_last_chance.then(|| actor.outcome(actor.about(view), thinker.stand_in(actor, view, time_left() / 4)));
    Ready { turn, steps: stand_in.flatten().into_iter().collect() }
}

/// Sends what is ready, without waiting for slower thinkers or for the receipts of earlier batches.
fn deliver<'scope, 't: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    actors: &'scope [&Actor],
    outbox: Receiver<Ready<'t>>,
) -> Vec<(&'t Turn, u8)> {
    let mut batches = Vec::new();
    while let Ok(first) = outbox.recv() {
        let (until, mut ready) = (Instant::now() + GATHERING_TIME, vec![first]);
        ready.extend(std::iter::from_fn(|| outbox.recv_timeout(until.saturating_duration_since(Instant::now())).ok()));
        ready.sort_by_key(|Ready { turn, .. }| (turn.view.deadline, turn.view.matchId));
        while let Some(agent) = ready.first().map(|first| first.turn.agent) {
            let batch = ready.extract_if(.., |each| each.turn.agent == agent).collect();
            batches.push(scope.spawn(move || send(actors[agent], batch)));
        }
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

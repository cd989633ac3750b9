//! Makes the moves of a tick. Each game has a thread. A game's turns are decided in parallel, and are sent in batches
//! as they become ready.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, Scope, ScopedJoinHandle},
    time::{Duration, Instant},
};

use alloy_primitives::Address;
use turngrid_client::{DealOutcome, Error as ClientError, NextStep, SeatView};
use turngrid_domain::Match;

use crate::{
    Error, Result,
    decider::Decider,
    participant::Participant,
    strategy::Failure,
    submitter::{PlannedWrite, Submitter, is_lost_race},
};

/// With less time than this left, or less than a quarter of the turn timeout, there may be no later tick, so the
/// fallback bot may move.
const LAST_MINUTES: Duration = Duration::from_secs(15 * 60);
/// The time that is reserved for sending a move, up to a third of the time that is left.
const SENDING_TIME: Duration = Duration::from_secs(60);
/// How long a decided move waits for other moves to join its batch.
const GATHERING_TIME: Duration = Duration::from_secs(1);
/// Replaces the reason for refusing an answer, which can quote the answer and list the moves that the hand allows.
const UNQUOTED_ANSWER: &str =
    "the reason could give a secret away, so it is not logged: `turngrid arena` saves each answer";

/// A match in which an agent is to move.
struct TimedTurn {
    choice: SeatView,
    deadline: Instant,
}

/// A turn that is decided.
struct DecidedTurn<'t> {
    turn: &'t TimedTurn,
    steps: Vec<PlannedWrite>,
}

/// The match ids and turn numbers that this tick has already tried to decide.
type Tried = BTreeSet<(u64, u16)>;

/// Makes every move that is due in `live`, which lists each agent's matches. A game that finishes early keeps making
/// the moves that become due, for as long as another game is still making its first moves.
pub(crate) fn make_moves(agents: &mut [Participant], live: Vec<Vec<Match>>) {
    // Nothing is sent on these. They close when every game has dropped its copies of the senders.
    let (unfinished, all_finished): (Vec<_>, Vec<_>) = agents.iter().map(|_| mpsc::channel::<()>()).unzip();
    thread::scope(|scope| {
        let games = agents.iter_mut().zip(live).zip(all_finished);
        for ((agent, live), all_finished) in games.filter(|((_, live), _)| !live.is_empty()) {
            let unfinished = unfinished.clone();
            scope.spawn(move || {
                let mut tried = Tried::new();
                move_in(agent, live, &mut tried);
                drop(unfinished);
                keep_moving(agent, &all_finished, &mut tried);
            });
        }
        drop(unfinished);
    });
}

fn keep_moving(agent: &mut Participant, all_finished: &Receiver<()>, tried: &mut Tried) {
    let goes_on_after = |pause| all_finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
    while goes_on_after(GATHERING_TIME) && agent.submitter.turn_clock().is_ok_and(|clock| goes_on_after(clock / 8)) {
        let Some(live) = agent.live_matches() else { return };
        move_in(agent, live, tried);
    }
}

/// Sends the secrets and moves that are due, and repeats while a move gives the agent another turn.
fn move_in(agent: &mut Participant, mut states: Vec<Match>, tried: &mut Tried) {
    loop {
        states.retain(|state| {
            NextStep::of(state, agent.submitter.address) == NextStep::Move && !agent.submitter.journal.is_halted()
        });
        let mut choices = send_secrets(agent.submitter, std::mem::take(&mut states));
        choices.retain(|SeatView { state, .. }| tried.insert((state.id, state.total_turns)));
        if choices.is_empty() {
            return;
        }
        let turns = timed(agent.submitter, choices);
        let turns = agent.submitter.ok_or_report(agent.submitter.subject(Address::ZERO), turns).unwrap_or_default();
        for turn in play(agent.submitter, agent.decider, &turns) {
            let state = &turn.choice.state;
            let next = agent.submitter.game.read_match(state.id).map_err(Error::from);
            states.extend(agent.submitter.ok_or_report(agent.submitter.subject_of(state), next));
        }
    }
}

/// Sends each match's steps that need no decision, in parallel, since each waits for a block. Returns the choices that
/// are then due.
fn send_secrets(submitter: &Submitter, states: Vec<Match>) -> Vec<SeatView> {
    if !submitter.game.is_dealt() {
        return states.into_iter().map(SeatView::public).collect();
    }
    let deal = |state: &Match| match submitter.ok_or_report(submitter.subject_of(state), submitter.deal(state))? {
        DealOutcome::Choice(turn) => Some(*turn),
        DealOutcome::NotYetSafe(wait) => {
            submitter.warn(submitter.subject_of(state), wait.to_string());
            None
        }
        DealOutcome::Nothing => None,
    };
    thread::scope(|scope| {
        let dealing: Vec<_> = states.iter().map(|state| scope.spawn(move || deal(state))).collect();
        dealing.into_iter().filter_map(finish).collect()
    })
}

/// Gives each turn its deadline, and puts the nearest deadline first.
fn timed(submitter: &Submitter, mut choices: Vec<SeatView>) -> Result<Vec<TimedTurn>> {
    choices.sort_by_key(|SeatView { state, .. }| (state.deadline, state.id));
    let asked = Instant::now();
    let now = submitter.game.chain.head()?.now;
    let timed = |choice: SeatView| {
        let time_left = choice.state.seconds_left(now).min(u32::MAX.into());
        TimedTurn { deadline: asked + Duration::from_secs(time_left), choice }
    };
    Ok(choices.into_iter().map(timed).collect())
}

/// Decides and sends one round of turns. Returns the turns after which the agent may be due again.
fn play<'t>(submitter: &Submitter, decider: &mut Decider, turns: &'t [TimedTurn]) -> Vec<&'t TimedTurn> {
    let (ready, outbox) = mpsc::channel();
    thread::scope(|scope| {
        let sending = scope.spawn(move || deliver(scope, submitter, outbox));
        for (turn, waiting) in turns.iter().zip((1..=turns.len() as u32).rev()) {
            let ready = ready.clone();
            match decider.strategy.fork() {
                Some(fork) => {
                    drop(scope.spawn(move || ready.send(think(&mut Decider::new(fork), submitter, turn, 1)).ok()))
                }
                None => drop(ready.send(think(decider, submitter, turn, waiting))),
            }
        }
        drop(ready);
        finish(sending)
    })
}

/// Decides a turn in one of `shares` equal parts of the remaining time. A turn that must wait for the next tick has no
/// writes.
fn think<'t>(decider: &mut Decider, submitter: &Submitter, turn: &'t TimedTurn, shares: u32) -> DecidedTurn<'t> {
    let state = &turn.choice.state;
    let time_left = || turn.deadline.saturating_duration_since(Instant::now());
    let budget = || (time_left().saturating_sub(SENDING_TIME.min(time_left() / 3))) / shares;
    let error = match decider.turn(submitter, &turn.choice, time_left(), budget()) {
        Ok(steps) => return DecidedTurn { turn, steps },
        Err(Error::Client(ClientError::MissingLogs(id))) if has_changed(submitter, state) => {
            ClientError::Reorganised(id).into()
        }
        Err(Error::NoAnswer(Failure::BadAnswers(_))) if decider.has_secrets(submitter, state) => {
            Failure::BadAnswers(UNQUOTED_ANSWER.into()).into()
        }
        Err(error) => error,
    };
    let is_short = time_left() < LAST_MINUTES || submitter.turn_clock().is_ok_and(|clock| time_left() < clock / 4);
    let needs_fallback = is_short && !is_lost_race(&error);
    let consequence = if needs_fallback { "; time is short, so the fallback bot moves" } else { "; the move waits" };
    submitter.fail(submitter.subject_of(state), &error, consequence);
    let fallback = needs_fallback.then(|| {
        submitter.ok_or_report(submitter.subject_of(state), decider.fallback_turn(submitter, &turn.choice, budget()))
    });
    DecidedTurn { turn, steps: fallback.flatten().into_iter().collect() }
}

/// Whether a match has changed since it was read. If so, logs that did not fit the match are not the node's fault.
fn has_changed(submitter: &Submitter, state: &Match) -> bool {
    submitter.game.read_match(state.id).is_ok_and(|now| now != *state)
}

/// Sends the turns that are decided, without waiting for slower decisions or for the receipts of earlier batches.
fn deliver<'scope, 't: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    submitter: &'scope Submitter,
    outbox: Receiver<DecidedTurn<'t>>,
) -> Vec<&'t TimedTurn> {
    let mut batches = Vec::new();
    while let Ok(first) = outbox.recv() {
        let until = Instant::now() + GATHERING_TIME;
        let mut batch = vec![first];
        batch.extend(std::iter::from_fn(|| outbox.recv_timeout(until.saturating_duration_since(Instant::now())).ok()));
        batch.sort_by_key(|DecidedTurn { turn, .. }| (turn.choice.state.deadline, turn.choice.state.id));
        batches.push(scope.spawn(move || send(submitter, batch)));
    }
    batches.into_iter().flat_map(finish).collect()
}

fn send<'t>(submitter: &Submitter, batch: Vec<DecidedTurn<'t>>) -> Vec<&'t TimedTurn> {
    let mut steps = Vec::new();
    let mut follow_ups = Vec::new();
    for DecidedTurn { turn, steps: of_turn } in batch {
        follow_ups.extend(of_turn.iter().map(|step| step.may_be_due_again.then_some(turn)));
        steps.extend(of_turn);
    }
    let were_sent = submitter.submit_all(steps);
    follow_ups.into_iter().zip(were_sent).filter_map(|(turn, was_sent)| turn.filter(|_| was_sent)).collect()
}

fn finish<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

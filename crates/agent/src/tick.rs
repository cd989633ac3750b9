//! One tick of an account, in any number of games.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use alloy_primitives::Address;
use turngrid_bindings::{ITurnGame::Status, limits::PAGE_LIMIT};
use turngrid_client::{Error as ClientError, NextStep, Write};
use turngrid_domain::Match;

use crate::{
    ActionKind, Error, Policy, Result,
    matchmaking::{Matchmaker, withdrawal},
    moves::make_moves,
    participant::Participant,
    policy::MATCHES_A_DAY,
    spare_time::{FAILURE_LIMIT, SpareTime},
};

/// Makes the moves in every game first, since their clocks are running, and then does the work that has no deadline.
pub(crate) fn run(agents: &mut [Participant], policy: &Policy) {
    let _scopes: Vec<_> = agents.iter().map(|agent| agent.submitter.game.chain.share_snapshots()).collect();
    let live: Vec<_> = agents.iter().map(Participant::live_matches).collect();
    make_moves(agents, live.iter().map(|live| live.clone().unwrap_or_default()).collect());

    let spare_time = SpareTime::starting_now(agents.iter().map(|agent| agent.submitter.clone()).collect());
    for (agent, live) in agents.iter_mut().zip(live) {
        if let Some(live) = live.filter(|_| spare_time.remains()) {
            let result = maintain(agent, policy, &spare_time, live);
            agent.submitter.ok_or_report(agent.submitter.subject(Address::ZERO), result);
        }
    }
}

/// Claims timeouts, reflects on settled matches, and starts new ones.
fn maintain(agent: &mut Participant, policy: &Policy, spare_time: &SpareTime, mut live: Vec<Match>) -> Result<()> {
    let contract = agent.submitter.game.address;
    let journal = agent.submitter.journal.clone();
    let is_finishing = policy.wind_down || agent.is_superseded;
    claim_and_withdraw(agent, &live, is_finishing)?;
    if journal.has_actions_in(contract) {
        live = agent.submitter.game.live_matches(agent.submitter.address)?;
    }
    let most_in_a_day = policy.opponents_a_day().saturating_mul(MATCHES_A_DAY as usize);
    let history = agent.submitter.game.history_of(agent.submitter.address, most_in_a_day.max(PAGE_LIMIT))?.matches;
    // An offer may have been accepted, or a match have ended, between the two reads.
    let latest = |state: Match| history.iter().find(|later| later.id == state.id).cloned().unwrap_or(state);
    let live: Vec<_> = live.into_iter().map(latest).filter(|state| state.status != Status::Settled).collect();
    reflect(agent, spare_time, &live, &history);

    let limits = match (policy.wind_down, agent.is_superseded) {
        (_, true) if live.is_empty() => return Ok(()),
        (_, true) => vec!["this is an earlier deployment, where it starts no match".into()],
        (true, _) if live.is_empty() => vec!["it has wound down: no match or offer is left".into()],
        (true, _) => vec!["it is winding down".into()],
        _ => Matchmaker::new(agent.submitter, agent.decider, policy, spare_time, &live, &history)?.run()?,
    };
    if !journal.has_actions_in(contract) && !journal.has_errors_in(contract) {
        agent.submitter.report_idle(&[waits(&live, agent.submitter.address), limits].concat().join("; "));
    }
    Ok(())
}

/// Claims timeouts, and withdraws offers if asked to. The agent also claims the matches that it has lost on time, since
/// they would otherwise fill a slot for ever.
fn claim_and_withdraw(agent: &Participant, live: &[Match], withdraws_offers: bool) -> Result<()> {
    let submitter = agent.submitter;
    let mut steps = Vec::new();
    for state in live {
        let id = state.id;
        if state.status == Status::Open {
            steps.extend(withdraws_offers.then(|| withdrawal(submitter, id, state.opponent_of(submitter.address))));
            continue;
        }
        let is_late = match NextStep::of(state, submitter.address) {
            NextStep::Wait => submitter.game.chain.may_have_passed(state.deadline.unwrap_or(0))?,
            step => step == NextStep::Claim,
        };
        steps.extend(is_late.then(|| submitter.plan_write(ActionKind::ClaimTimeout, state, Write::Claim { id })));
    }
    submitter.submit_all(steps);
    Ok(())
}

/// Concludes settled matches. A pair's matches are concluded in the order of their ids, and a failure postpones the
/// later ones.
fn reflect(agent: &mut Participant, spare_time: &SpareTime, live: &[Match], history: &[Match]) {
    let me = agent.submitter.address;
    let keeps_latest = agent.submitter.game.edition().keeps_latest_hypothesis();
    let mut due = BTreeMap::<Address, Vec<&Match>>::new();
    for state in history.iter().filter(|state| NextStep::of(state, me) == NextStep::Reflect) {
        let opponent = state.opponent_of(me);
        let mut running = live.iter().filter(|other| other.status == Status::Active);
        // An earlier deployment would drop the hypothesis of the match that is still being played.
        if keeps_latest || !running.any(|other| other.id < state.id && other.opponent_of(me) == opponent) {
            due.entry(opponent).or_default().push(state);
        }
    }
    // The latest opponents go first, so that old reflections which always fail cannot keep out new ones.
    let mut due: Vec<_> = due.into_values().collect();
    due.iter_mut().for_each(|states| states.sort_by_key(|state| state.id));
    due.sort_by_key(|states| Reverse(states.last().map(|state| state.id)));

    let mut failed = BTreeSet::new();
    for state in due.into_iter().flatten() {
        let opponent = state.opponent_of(me);
        if failed.len() >= FAILURE_LIMIT || failed.contains(&opponent) || !spare_time.remains() {
            continue;
        }
        match agent.conclude(state, spare_time.budget()) {
            Ok(()) => {}
            // The rules will fail the same way at every tick, so this match must not block the others.
            Err(Error::Client(ClientError::Rules(error))) => {
                agent.submitter.warn(agent.submitter.subject_of(state), format!("{error}, so there is no reflection"));
            }
            Err(error) => {
                let is_refused = matches!(&error, Error::Client(cause) if cause.is_from_contract());
                agent.submitter.fail(
                    agent.submitter.subject_of(state),
                    &error,
                    if is_refused { "" } else { "; the reflection waits" },
                );
                failed.insert(opponent);
            }
        }
    }
}

/// Describes what the agent is waiting for.
fn waits(live: &[Match], me: Address) -> Vec<String> {
    let list = |what: &str, status: Status| {
        let waiting = live.iter().filter(|state| state.status == status && NextStep::of(state, me) == NextStep::Wait);
        let ids: Vec<_> = waiting.map(|state| state.id.to_string()).collect();
        (!ids.is_empty()).then(|| format!("it waits for {what} {}", ids.join(", ")))
    };
    list("a move in match", Status::Active).into_iter().chain(list("somebody to accept offer", Status::Open)).collect()
}

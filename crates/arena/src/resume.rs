//! Finds the match on a node that an interrupted run had begun.

use turngrid_bindings::{
    IDealer::Phase,
    ITurnGame::{Reason, Status},
};
use turngrid_client::Game;
use turngrid_domain::Match;
use turngrid_rules::Mover;

use crate::{Result, competitor::Competitor, started::StartedMatches, supervisor::Supervisor};

/// A match on a node that an earlier run began.
pub struct ResumedMatch {
    pub state: Match,
    pub forfeit: bool,
    /// How many moves its players have chosen, a sealed one included. A forced move is not chosen.
    pub choices: u16,
}

/// Finds the match that an earlier run began on a node for this number, if that match can continue.
pub fn find_resumed(
    started: Option<&StartedMatches>,
    supervisor: &Supervisor,
    game: &Game,
    number: u64,
    competitors: [&Competitor; 2],
) -> Result<Option<ResumedMatch>> {
    let Some(started) = started else { return Ok(None) };
    let accounts = competitors.map(|competitor| competitor.address);
    let is_between = |state: &Match| state.players() == accounts;
    // A pair plays one match at a time. Its live match is this one, even if a kill kept it from being recorded.
    let live = game.live_matches(accounts[0])?.into_iter().find(|state| is_between(state) && !state.is_expired());
    let recorded = started.by_earlier_run(number);
    let state = match (live, recorded) {
        (Some(live), _) => live,
        (None, Some(recorded)) => game.read_match(recorded.match_id)?,
        (None, None) => return Ok(None),
    };
    let id = state.id;
    if !is_between(&state) || state.is_expired() || state.status == Status::Cancelled || state.reason == Reason::Timeout
    {
        let message = format!("match {id} expired while the season was stopped, so a new match takes its place");
        supervisor.warn(competitors[0], message);
        return Ok(None);
    }
    let past = game.past_match(id)?;
    let mut rules = game.rules()?;
    let line = past.replay(&mut rules)?;
    let has_sealed_move = matches!(past.phase(&mut rules, line.end())?, Phase::Answer | Phase::Open);
    let turns = line.movers(&mut rules)?.into_iter().zip(line.positions());
    let chosen = turns.filter(|(mover, position)| *mover != Mover::Chance && !rules.is_forced(position));
    let choices = chosen.count() as u16 + u16::from(has_sealed_move);
    let forfeit = recorded.is_some_and(|recorded| recorded.match_id == id && recorded.forfeit);
    Ok(Some(ResumedMatch { state, forfeit, choices }))
}

//! How a match is shown to the model, and which tool it is advised to call next.

use serde_json::{Value, json};
use turngrid_bindings::ITurnGame::nameOfCall;
use turngrid_client::{
    Error, MatchJson, NamedGame, NextStep, PlannedTurn, Result,
    memory::Rivalry,
    observation::{About, Memory, Observation, Past, Request, quoted},
};
use turngrid_domain::{Match, Status};
use turngrid_rules::RulesRunner;

use crate::{answer::ToolAnswer, bounds, session::Session};

/// When a match is shown with the game's rules and the memory of the opponent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Briefing {
    Always,
    FirstTime,
}

/// Shows a match. The rules and the memory are included only the first time.
pub(crate) fn show(session: &Session, venue: &NamedGame, state: &Match) -> Result<ToolAnswer> {
    show_with(session, Briefing::FirstTime, venue, state)
}

/// Shows the player's own match, once it has started, as an observation. Any other match is shown as its state alone.
pub(crate) fn show_with(session: &Session, briefing: Briefing, venue: &NamedGame, state: &Match) -> Result<ToolAnswer> {
    let has_started = matches!(state.status, Status::Active | Status::Settled);
    if !has_started || !state.has_player(session.me) {
        return show_without_observation(session, venue, state);
    }
    let mut rules = venue.game.rules()?;
    let observed = session
        .planned_turn(&venue.game, &mut rules, state)
        .and_then(|planned| Ok((observe(session, venue, &planned, &mut rules)?, planned)));
    let (mut observation, planned) = match observed {
        // The match's state says what is wrong, and the player can still claim a timeout or resign.
        Err(Error::Rules(_)) => return show_without_observation(session, venue, state),
        read => read?,
    };
    let next = next_tool(session, planned.start());
    let is_ending = observation.position.as_ref().is_some_and(|position| position.ending.is_some());
    session.mark_shown(&venue.game, planned.state());
    // The tools' `game` argument takes this name.
    observation.game.name.clone_from(&venue.name);
    let mut arguments = json!({ "game": venue.name, "match_id": state.id });
    if observation.request == Request::Move {
        arguments["turn"] = json!(planned.state().total_turns);
    }
    let is_first_time = session.mark_briefed(&venue.game, state.id);
    let mut answer =
        if is_first_time || briefing == Briefing::Always { in_full(&observation) } else { in_brief(observation) };
    answer.data["next"] = json!(next);
    if !planned.moves().is_empty() {
        answer.data["unsent_moves"] = json!(planned.move_names(&mut rules));
        answer = answer.with_advice("Your turn goes on. Its moves are sent together, once you have made the last one.");
    }
    if is_ending {
        answer = answer.with_advice("Keep waiting until the match is settled, or you could still lose on time.");
    }
    Ok(answer.with_advice(&format!("Next: {next}, with {arguments}.")))
}

/// The match as it stands after the moves that the model has chosen, with the memory of the opponent.
fn observe(
    session: &Session,
    venue: &NamedGame,
    planned: &PlannedTurn,
    rules: &mut RulesRunner,
) -> Result<Observation> {
    let game = &venue.game;
    let state = planned.state();
    let about = About::read(game, rules)?;
    let details = planned.details(game, rules, None)?;
    let rivalry = Rivalry::recall(game, session.me, state.opponent_of(session.me))?;

    let mut observation = Observation::of_match(about, game.address, rules, state, session.me, details)?;
    observation.past = Some(Past::new(&rivalry, Some((game.address, state))));
    // A model cannot read a game's encoded state, which would only fill its context.
    if let Some(position) = &mut observation.position {
        position.state = None;
    }
    Ok(observation)
}

fn show_without_observation(session: &Session, venue: &NamedGame, state: &Match) -> Result<ToolAnswer> {
    let mut data = json!(MatchJson::named(state, None, &mut venue.game.rules()?)?);
    for (key, value) in list_entry(session, venue, state)?.as_object().into_iter().flatten() {
        data[key] = value.clone();
    }
    // The tools' argument is called `match_id`.
    data["match_id"] = data["id"].clone();
    Ok(ToolAnswer::new(data, &format!("Next: {}.", next_tool(session, state))))
}

/// A match in a list, without its board.
pub(crate) fn list_entry(session: &Session, venue: &NamedGame, state: &Match) -> Result<Value> {
    let NamedGame { name, game, .. } = venue;
    let MatchJson { id, status, deadline, .. } = MatchJson::from(state);
    let opponent = if state.player_b.is_none() { state.player_a } else { state.opponent_of(session.me) };
    let summary = game.rules()?.summary(state);
    let next = next_tool(session, state);
    let mut entry =
        json!({ "game": name, "id": id, "status": status, "summary": summary, "deadline": deadline, "next": next });
    if opponent != session.me {
        entry["opponent"] = json!(opponent);
        if game.edition().has_extras() {
            entry["opponent_calls_itself"] = json!(escape_name(&game.read(nameOfCall { account: opponent })?));
        }
    }
    if state.status == Status::Open {
        session.mark_shown(game, state);
    }
    Ok(entry)
}

/// Whether the player has nothing to decide. It may still have a secret to send, which `wait_for_turn` does.
pub(crate) fn must_wait(session: &Session, state: &Match) -> bool {
    match NextStep::of(state, session.me) {
        NextStep::Wait => true,
        NextStep::Move => !state.awaits_move(),
        _ => false,
    }
}

fn next_tool(session: &Session, state: &Match) -> &'static str {
    let is_mine = state.has_player(session.me);
    match NextStep::of(state, session.me) {
        _ if must_wait(session, state) => "wait_for_turn",
        NextStep::Move => "move",
        NextStep::Claim => "claim_timeout",
        NextStep::Accept => "accept",
        NextStep::Reflect => "reflect",
        NextStep::Wait => "wait_for_turn",
        NextStep::Nothing if !is_mine && state.status != Status::Open => "my_matches",
        NextStep::Nothing if state.status == Status::Settled => "rematch",
        NextStep::Nothing => "offer",
    }
}

fn in_full(observation: &Observation) -> ToolAnswer {
    let mut data = json!(observation);
    bounds::bound_full(&mut data);
    ToolAnswer { text: observation.prompt() + "\n", data }
}

fn in_brief(mut observation: Observation) -> ToolAnswer {
    let mut data = json!(observation);
    bounds::bound_brief(&mut data);

    observation.game.purpose.clear();
    observation.game.how_to_play = None;
    let precedents = observation.past.take().map(|past| past.memory.precedents).unwrap_or_default();
    observation.past = Some(Past { memory: Memory { precedents, ..Memory::default() }, ..Past::default() });
    ToolAnswer { text: observation.prompt() + "\n", data }
        .with_advice("get_match shows the rules and your memory of this opponent again.")
}

/// Escapes a player's name, so that it cannot be mistaken for a chat template's special token.
pub(crate) fn escape_name(name: &str) -> String {
    let quoted = quoted(name);
    quoted[1..quoted.len() - 1].to_owned()
}

//! The read-only tools.

use serde_json::json;
use turngrid_client::{
    NamedGame, NextStep, Result,
    memory::Rivalry,
    observation::{About, Past},
};

use crate::{
    answer::{ToolAnswer, ToolResult},
    arguments::{MatchArgs, RivalArgs},
    bounds,
    dealing::without_forced_choice,
    presentation::{Briefing, escape_name, list_entry, show_with},
    session::Session,
};

/// The most entries in a list, since each one takes up the model's context.
const MAX_LISTED: usize = 20;

pub(crate) fn list_games(session: &Session) -> ToolResult {
    let mut games = Vec::new();
    for NamedGame { name, game, is_current } in &session.venues {
        let mut purpose = json!(About::read(game, &mut game.rules()?)?.purpose);
        bounds::bound_purpose(&mut purpose);
        games.push(json!({ "game": name, "address": game.address, "purpose": purpose, "is_current": is_current }));
    }
    let bots: Vec<_> = session.bot_accounts.keys().collect();
    Ok(ToolAnswer::new(json!({ "you": session.me, "games": games, "bots": bots }), "Next: my_matches, lobby or offer."))
}

pub(crate) fn my_matches(session: &Session, game: Option<&str>) -> ToolResult {
    let mut inbox = Vec::new();
    for venue in session.venues(game)? {
        inbox.extend(venue.game.inbox(session.me, MAX_LISTED)?.into_iter().map(|(step, state)| (step, venue, state)));
    }
    // Each game has put its rivals' challenges first.
    inbox.sort_by_key(|(step, _, state)| (*step, (*step == NextStep::Move).then_some(state.deadline)));
    let more = inbox.len().saturating_sub(MAX_LISTED);
    let mut matches = Vec::new();
    for (_, venue, state) in inbox.into_iter().take(MAX_LISTED) {
        matches.push(list_entry(session, venue, &without_forced_choice(&venue.game, state)?)?);
    }
    let advice = "The most urgent come first. Each one's `next` is the tool to call, and get_match shows its board.";
    Ok(ToolAnswer::new(json!({ "matches": matches, "more": more }), advice))
}

pub(crate) fn lobby(session: &Session, game: &str) -> ToolResult {
    let venue = session.venue(game)?;
    let mut offers = venue.game.lobby(1)?.matches;
    offers.retain(|offer| offer.creator != session.me);
    offers.truncate(MAX_LISTED);
    let offers = offers.iter().map(|offer| list_entry(session, venue, offer)).collect::<Result<Vec<_>>>()?;
    Ok(ToolAnswer::new(json!({ "offers": offers }), "Next: accept one, or offer a match."))
}

pub(crate) fn get_match(session: &Session, MatchArgs { game, match_id }: &MatchArgs) -> ToolResult {
    let venue = session.venue(game)?;
    let state = without_forced_choice(&venue.game, venue.game.read_match(*match_id)?)?;
    Ok(show_with(session, Briefing::Always, venue, &state)?)
}

pub(crate) fn rivalry(session: &Session, RivalArgs { game, opponent }: &RivalArgs) -> ToolResult {
    let game = &session.venue(game)?.game;
    let past = Past::new(&Rivalry::recall(game, session.me, session.identify(game, opponent)?.account())?, None);
    let text = Some(past.prompt(game.address)).filter(|text| !text.is_empty());
    let text = text.unwrap_or("You have no past with this opponent.".into());
    let mut data = json!(past);
    bounds::bound_memory(&mut data["memory"]);
    Ok(ToolAnswer { text, data }.with_advice("Next: offer, or my_matches."))
}

pub(crate) fn standings(session: &Session, game: &str) -> ToolResult {
    let mut players = session.standings.lock().of(&session.venue(game)?.game)?;
    let mut places = 0..;
    players.retain(|player| places.next() < Some(MAX_LISTED) || player.address == session.me);
    players.iter_mut().for_each(|player| player.name = player.name.as_deref().map(escape_name));
    Ok(ToolAnswer::new(json!({ "players": players }), "Players choose their own names, which prove nothing."))
}

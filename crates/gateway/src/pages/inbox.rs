//! A visitor's unfinished matches and offers in every game, and what each needs of the visitor.

use std::sync::Arc;

use alloy_primitives::Address;
use axum::{
    Json,
    extract::{Path, State},
};
use serde::Serialize;
use turngrid_client::short;
use turngrid_domain::{Match, WaitingFor};
use turngrid_index::store::{IndexedMatch, List};

use crate::{
    error::ApiError,
    extract::{GatewayState, JsonResult, PathParams},
    games::{GameSnapshot, IndexProblem, IndexedGame},
    gateway::Gateway,
    text,
};

/// Anyone can challenge an account, so only this many challenges are listed for each contract.
const MAX_CHALLENGES: usize = 10;
const NAME_LIMIT: usize = 32;

#[derive(Serialize)]
pub(super) struct Inbox {
    now: u64,
    matches: Vec<InboxEntry>,
}

#[derive(Serialize)]
struct InboxEntry {
    page: String,
    need: Need,
    text: String,
    deadline: Option<u64>,
}

/// What a match needs of the visitor. The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Need {
    Move,
    Claim,
    Challenge,
    Nothing,
}

pub(super) async fn inbox(State(gateway): GatewayState, params: PathParams<Address>) -> JsonResult<Inbox> {
    let Path(account) = params?;
    let mut entries = Vec::new();
    for game in gateway.query(move |gateway| games_of(gateway, account)).await? {
        let name = gateway.apps.get(game.game.address)?.name();
        // A game that cannot be read must not hide the others.
        entries.extend(game.query(move |snapshot| entries_in(snapshot, &name, account)).await.unwrap_or_default());
    }
    entries.sort_by_key(|entry| (entry.need, entry.deadline.unwrap_or(u64::MAX)));
    Ok(Json(Inbox { now: gateway.games.now(), matches: entries }))
}

/// The deployments in which an account has a live match or an offer. The rules of the others need not run.
fn games_of(gateway: &Gateway, account: Address) -> Result<Vec<Arc<IndexedGame>>, ApiError> {
    // The zero address is the invitee of every open offer.
    if account.is_zero() {
        return Ok(Vec::new());
    }
    let mut games = Vec::new();
    for game in gateway.games.all().into_iter().filter(|game| game.status().problem != Some(IndexProblem::Gone)) {
        let offers = List::OffersOf(account, gateway.games.now());
        if game.read(|db| Ok::<_, ApiError>(db.length_of(List::LiveOf(account))? + db.length_of(offers)?))? > 0 {
            games.push(game);
        }
    }
    Ok(games)
}

fn entries_in(mut game: GameSnapshot, name: &str, account: Address) -> Result<Vec<InboxEntry>, ApiError> {
    let live = game.db.list(List::LiveOf(account), None, u32::MAX)?.matches;
    let (own_offers, mut challenges): (Vec<_>, Vec<_>) =
        game.offers_of(account)?.into_iter().partition(|offer| offer.played.creator == account);
    challenges.truncate(MAX_CHALLENGES);

    let mut entries = Vec::new();
    for found in live.iter().chain(&own_offers).chain(&challenges) {
        // A match that cannot be read must not hide the others.
        let Ok(state) = found.state(&mut game.rules, game.now) else { continue };
        let opponent = label(&game, state.opponent_of(account))?;
        let kind = if state.rematch_of.is_some() { "a rematch" } else { "a match" };
        let is_due = state.due_player() == Some(account);
        let (need, text) = match state.waiting_for {
            WaitingFor::Acceptance if state.creator == account => {
                (Need::Nothing, format!("You offered {kind} of {name} to {opponent}"))
            }
            WaitingFor::Acceptance => (Need::Challenge, format!("{opponent} challenges you to {kind} of {name}")),
            WaitingFor::TimeoutClaim(_) if is_due => {
                (Need::Nothing, format!("Your time is up in {name} against {opponent}"))
            }
            WaitingFor::TimeoutClaim(_) => {
                (Need::Claim, format!("Claim your win in {name}: {opponent} is out of time"))
            }
            WaitingFor::Move(_) if is_due && must_choose(&mut game, found, &state) => {
                (Need::Move, format!("Your move in {name} against {opponent}"))
            }
            WaitingFor::Nothing => continue,
            _ => (Need::Nothing, format!("Waiting in {name} against {opponent}")),
        };
        let deadline = state.deadline.filter(|_| !state.is_expired());
        entries.push(InboxEntry { page: game.match_page(found.id), need, text, deadline });
    }
    Ok(entries)
}

/// Whether the player to move has a choice that it can send now. A page sends a forced move by itself. If the rules
/// fail, the move counts as a choice, since the clock is running.
fn must_choose(game: &mut GameSnapshot, found: &IndexedMatch, state: &Match) -> bool {
    let Ok(deal) = found.deal_state(&mut game.rules) else { return true };
    let must_wait = matches!(game.safe_wait(&found.played, state, deal.phase()), Ok(Some(_)));
    !must_wait && !game.is_move_automatic(found, state)
}

/// A player's name, if it has one, and its short address.
fn label(game: &GameSnapshot, player: Address) -> Result<String, ApiError> {
    Ok(match game.name_of(player)? {
        // The name is isolated, so that one in a right-to-left script does not reorder the sentence.
        Some(name) => format!("\u{2068}{}\u{2069} {}", text::shortened(&name, NAME_LIMIT), short(player)),
        None => short(player),
    })
}

//! The routes for a game's lists. They read the index, and their answers are short enough for a language model.

use alloy_primitives::Address;
use axum::{
    Json,
    extract::{Path, Query, State},
};
use serde::{Deserialize, Serialize};
use turngrid_client::{
    standings::Rated,
    wire::{Failure, TimedEvent},
};
use turngrid_evm::{TimedLog, json::FieldError};
use turngrid_index::store::{IndexedMatch, List};
use utoipa::IntoParams;

use crate::{
    error::ApiError,
    extract::{GatewayState, JsonResult, PathParams, QueryParams},
    games::{GameSnapshot, PageRequest},
};

/// This keeps an answer under 2 KB.
const DEFAULT_LIMIT: u32 = 10;
pub(super) const MAX_LIMIT: u32 = 100;
const EVENTS_LIMIT: u32 = 2000;

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging {
    /// The cursor for pagination: the value of `next` in the previous page.
    pub cursor: Option<u64>,
    /// How many entries to return, from 1 to 100.
    limit: Option<u32>,
}

#[derive(Serialize)]
pub(super) struct LobbyJson {
    offers: Vec<OfferEntry>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct OfferEntry {
    match_id: u64,
    creator: Address,
    name: Option<String>,
    time_left_s: u64,
}

#[derive(Serialize)]
pub(super) struct StandingsJson {
    players: Vec<Rated>,
    next: Option<u64>,
}

/// The offers that anyone may accept, newest first: `{offers: [{match_id, creator, name, time_left_s}], next}`.
#[utoipa::path(get, path = "/v1/apps/{address}/lobby", params(("address" = String, Path), Paging),
    responses(
        (status = OK, body = Object, description = "A page of offers"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn lobby(
    State(gateway): GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<Paging>,
) -> JsonResult<LobbyJson> {
    let Path(address) = params?;
    let Query(paging) = paging?;
    let lobby = move |snapshot: GameSnapshot| {
        let GameSnapshot { db, now, clocks, .. } = snapshot;
        let page = db.list(List::Lobby(now), paging.cursor, paging.limit_or(DEFAULT_LIMIT)?)?;
        let offer = |IndexedMatch { id, played, .. }: &IndexedMatch| {
            let time_left_s = played.deadline(clocks).unwrap_or(0).saturating_sub(now);
            Ok(OfferEntry {
                match_id: *id,
                creator: played.creator,
                name: snapshot.name_of(played.creator)?,
                time_left_s,
            })
        };
        Ok(LobbyJson { offers: page.matches.iter().map(offer).collect::<Result<_, ApiError>>()?, next: page.next })
    };
    gateway.game(address)?.query_verified(lobby).await.map(Json)
}

/// Ratings with their 95% intervals, best first: `{players, next}`. Ratings compare only within a `group`.
#[utoipa::path(get, path = "/v1/apps/{address}/standings", params(("address" = String, Path), Paging),
    responses(
        (status = OK, body = Object, description = "A page of players"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn standings(
    State(gateway): GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<Paging>,
) -> JsonResult<StandingsJson> {
    let Path(address) = params?;
    let Query(paging) = paging?;
    let game = gateway.game(address)?;
    game.wait_for_ratings().await?;
    let limit = paging.limit_or(DEFAULT_LIMIT)? as usize;
    let latest = game.query_verified(|snapshot| Ok(snapshot.status.ratings.players())).await?;
    let request = PageRequest { cursor: paging.cursor.unwrap_or(0), limit, may_continue: true };
    let page = game.standings_pages.page(latest, request);
    Ok(Json(StandingsJson { players: page.rows, next: page.next }))
}

/// The events of one match, oldest first.
#[utoipa::path(get, path = "/v1/apps/{address}/matches/{id}/events",
    params(("address" = String, Path), ("id" = u64, Path)),
    responses(
        (status = OK, body = Vec<TimedEvent>, description = "The events"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn match_events(
    State(gateway): GatewayState,
    params: PathParams<(Address, u64)>,
) -> JsonResult<Vec<TimedEvent>> {
    let Path((address, id)) = params?;
    gateway.game(address)?.query_match(id, move |snapshot| Ok(timed(snapshot.db.logs_of(id)?))).await.map(Json)
}

/// About 2,000 of a game's events, in whole blocks, starting at block `from`. An empty list means that there are no
/// more.
#[utoipa::path(get, path = "/v1/apps/{address}/events/{from}",
    params(("address" = String, Path), ("from" = u64, Path)),
    responses(
        (status = OK, body = Vec<TimedEvent>, description = "The events"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn events(
    State(gateway): GatewayState,
    params: PathParams<(Address, u64)>,
) -> JsonResult<Vec<TimedEvent>> {
    let Path((address, from)) = params?;
    let game = gateway.game(address)?;
    game.wait_for_next_round().await;
    game.query_verified(move |snapshot| Ok(timed(snapshot.db.logs_from(from, EVENTS_LIMIT)?))).await.map(Json)
}

impl Paging {
    pub fn limit_or(self, default: u32) -> Result<u32, FieldError> {
        let limit = Some(self.limit.unwrap_or(default)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
        limit.ok_or_else(|| FieldError::new("limit", format!("must be 1 to {MAX_LIMIT}")))
    }
}

fn timed(logs: Vec<TimedLog>) -> Vec<TimedEvent> {
    logs.into_iter().map(|TimedLog { log, block, time }| TimedEvent { event: (&log).into(), block, time }).collect()
}

//! The routes about games. They read the index, and their answers are short enough for a language model.

use std::{sync::Arc, time::Instant};

use alloy_primitives::Address;
use axum::{
    Json,
    extract::{Path, Query, State},
};
use serde::{Deserialize, Serialize};
use turngrid_bindings::ITurnGame::Status;
use turngrid_client::{
    chain::call_account,
    observation::{About, Observation, Past, Progress, REMEMBERED_MATCHES, result_for},
    opponent_of,
    standings::Rated,
    wire::{Failure, TimedEvent},
};
use turngrid_evm::{TimedLog, json::FieldError};
use turngrid_index::store::{Indexed, List};
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Answer, Options, Params, Shared};
use crate::{
    Gateway,
    error::ApiError,
    games::{HOLD_LIMIT, Snapshot},
};

/// These keep an answer under 2 KB.
const DEFAULT_LIMIT: u32 = 10;
const PLAYERS_LIMIT: u32 = 5;
const MAX_LIMIT: u32 = 100;
const EVENTS_LIMIT: u32 = 2000;

pub(super) fn routes() -> OpenApiRouter<Arc<Gateway>> {
    OpenApiRouter::new()
        .routes(routes!(one_match))
        .routes(routes!(lobby))
        .routes(routes!(player))
        .routes(routes!(standings))
        .routes(routes!(match_events))
        .routes(routes!(events))
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Viewpoint {
    /// Whose view it is: a player's account, or the key that owns it. By default, the player to move.
    #[param(value_type = Option<String>)]
    pub r#as: Option<Address>,
    /// Hold the answer for up to 25 seconds, while that player can only wait for the other.
    #[serde(default)]
    pub wait: bool,
    /// Add the pair's record, and what each has said.
    #[serde(default)]
    pub memory: bool,
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Paging {
    /// The `next` of the page before.
    cursor: Option<u64>,
    /// 1 to 100.
    limit: Option<u32>,
}

/// An observation, with what a player needs to get from one match to the next.
#[derive(Serialize)]
pub(super) struct Observed {
    #[serde(flatten)]
    observation: Observation,
    status: &'static str,
    expired: bool,
    rematch_id: Option<u64>,
    #[serde(skip)]
    is_waiting: bool,
}

#[derive(Serialize)]
struct Lobby {
    offers: Vec<Offer>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct Offer {
    match_id: u64,
    creator: Address,
    name: Option<String>,
    time_left_s: u64,
}

#[derive(Serialize)]
struct Player {
    address: Address,
    name: Option<String>,
    doctrine: Option<String>,
    standing: Option<Rated>,
    to_move: Vec<u64>,
    waiting: Vec<u64>,
    claimable: Vec<u64>,
    offers_made: Vec<u64>,
    offers_received: Vec<u64>,
    rivals: Vec<Rival>,
    matches: Vec<Played>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct Rival {
    address: Address,
    wins: u32,
    losses: u32,
    draws: u32,
}

#[derive(Serialize)]
struct Played {
    match_id: u64,
    opponent: Address,
    result: Option<&'static str>,
}

#[derive(Serialize)]
struct Standings {
    players: Vec<Rated>,
    next: Option<u64>,
}

/// A match as one player sees it: the observation that engines get, with its `status`, `expired` and `rematch_id`.
#[utoipa::path(get, path = "/v1/apps/{address}/matches/{id}",
    params(("address" = String, Path), ("id" = u64, Path), Viewpoint),
    responses(
        (status = OK, body = Object, description = "The observation"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn one_match(
    State(gateway): Shared,
    params: Params<(Address, u64)>,
    viewpoint: Options<Viewpoint>,
) -> Answer<Observed> {
    let (Path((address, id)), Query(viewpoint)) = (params?, viewpoint?);
    if viewpoint.wait && viewpoint.r#as.is_none() {
        return Err(FieldError::new("wait", "needs `as`, the account that waits").into());
    }
    observe(&gateway, address, id, viewpoint).await.map(Json)
}

/// The offers that anyone may accept, newest first: `{offers: [{match_id, creator, name, time_left_s}], next}`.
#[utoipa::path(get, path = "/v1/apps/{address}/lobby", params(("address" = String, Path), Paging),
    responses(
        (status = OK, body = Object, description = "A page of offers"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn lobby(State(gateway): Shared, params: Params<Address>, paging: Options<Paging>) -> Answer<Lobby> {
    let (Path(address), Query(paging)) = (params?, paging?);
    answer(&gateway, address, move |_, Snapshot { db, now, followed, .. }| {
        let page = db.list(List::Lobby(now), paging.cursor, paging.limit_or(DEFAULT_LIMIT)?)?;
        let offer = |Indexed { id, played, .. }: &Indexed| {
            let time_left_s = played.deadline(followed.key.clocks).unwrap_or(0).saturating_sub(now);
            Ok(Offer { match_id: *id, creator: played.creator, name: db.profile(played.creator)?.name, time_left_s })
        };
        Ok(Lobby { offers: page.matches.iter().map(offer).collect::<Result<_, ApiError>>()?, next: page.next })
    })
    .await
}

/// An account, or the call account of a key: its `name`, `doctrine` and `standing`, the ids of its matches under
/// `to_move`, `waiting`, `claimable`, `offers_made` and `offers_received`, its most met `rivals`, and a page of `matches`.
#[utoipa::path(get, path = "/v1/apps/{address}/players/{account}",
    params(("address" = String, Path), ("account" = String, Path), Paging),
    responses(
        (status = OK, body = Object, description = "The player"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn player(State(gateway): Shared, params: Params<(Address, Address)>, paging: Options<Paging>) -> Answer<Player> {
    let (Path((address, account)), Query(paging)) = (params?, paging?);
    wait_for_ratings(&gateway, address).await?;
    answer(&gateway, address, move |_, mut snapshot| {
        let (db, now, limit) = (snapshot.db, snapshot.now, paging.limit_or(PLAYERS_LIMIT)?);
        let account = snapshot.player_behind(account)?.unwrap_or(account);
        let (profile, page) = (db.profile(account)?, db.list(List::Of(account), paging.cursor, limit)?);
        let mut views = |matches: &[Indexed]| -> Result<Vec<_>, ApiError> {
            matches.iter().map(|found| Ok(found.view(&mut snapshot.rules, now)?)).collect()
        };
        let live = views(&db.list(List::LiveOf(account), None, MAX_LIMIT)?.matches)?;
        let offers = views(&db.list(List::OffersOf(account, now), None, MAX_LIMIT)?.matches)?;
        let played = views(&page.matches)?.into_iter().map(|view| Played {
            match_id: view.matchId.to(),
            opponent: opponent_of(&view, account),
            result: result_for(&view, account),
        });
        let rivals = db.rivals_of(account)?.into_iter().take(limit as usize).map(|pair| {
            let [wins, losses, draws] = pair.record;
            Rival { address: pair.rival, wins, losses, draws }
        });
        let live_where = |is_mover: bool, expired: bool| {
            let wanted = live.iter().filter(|view| (view.currentTurn == account, view.expired) == (is_mover, expired));
            wanted.map(|view| view.matchId.to()).collect()
        };
        let offers_where = |is_creator: bool| {
            offers.iter().filter(|view| (view.creator == account) == is_creator).map(|view| view.matchId.to()).collect()
        };
        Ok(Player {
            address: account,
            name: profile.name,
            doctrine: db.note(profile.doctrine)?,
            standing: snapshot.state.ratings.of(account).cloned(),
            to_move: live_where(true, false),
            waiting: live_where(false, false),
            claimable: live_where(false, true),
            offers_made: offers_where(true),
            offers_received: offers_where(false),
            rivals: rivals.collect(),
            matches: played.collect(),
            next: page.next,
        })
    })
    .await
}

/// Ratings with their 95% intervals, best first: `{players, next}`. Ratings compare only within a `group`.
#[utoipa::path(get, path = "/v1/apps/{address}/standings", params(("address" = String, Path), Paging),
    responses(
        (status = OK, body = Object, description = "A page of players"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn standings(State(gateway): Shared, params: Params<Address>, paging: Options<Paging>) -> Answer<Standings> {
    let (Path(address), Query(paging)) = (params?, paging?);
    wait_for_ratings(&gateway, address).await?;
    answer(&gateway, address, move |_, snapshot| {
        let (all, first) = (snapshot.state.ratings.players(), paging.cursor.unwrap_or(0) as usize);
        let players: Vec<_> = all.iter().skip(first).take(paging.limit_or(DEFAULT_LIMIT)? as usize).cloned().collect();
        Ok(Standings {
            next: Some(first + players.len()).filter(|end| *end < all.len()).map(|end| end as u64),
            players,
        })
    })
    .await
}

/// The events of one match, oldest first.
#[utoipa::path(get, path = "/v1/apps/{address}/matches/{id}/events",
    params(("address" = String, Path), ("id" = u64, Path)),
    responses(
        (status = OK, body = Vec<TimedEvent>, description = "The events"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn match_events(State(gateway): Shared, params: Params<(Address, u64)>) -> Answer<Vec<TimedEvent>> {
    let Path((address, id)) = params?;
    gateway.await_match(address, id).await?;
    answer(&gateway, address, move |_, snapshot| Ok(timed(snapshot.db.logs_of(id)?))).await
}

/// About 2,000 of a game's events, in whole blocks, from a block on. There are no more once it is empty.
#[utoipa::path(get, path = "/v1/apps/{address}/events/{from}",
    params(("address" = String, Path), ("from" = u64, Path)),
    responses(
        (status = OK, body = Vec<TimedEvent>, description = "The events"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn events(State(gateway): Shared, params: Params<(Address, u64)>) -> Answer<Vec<TimedEvent>> {
    let Path((address, from)) = params?;
    gateway.games.next_round().await;
    answer(&gateway, address, move |_, snapshot| Ok(timed(snapshot.db.logs_from(from, EVENTS_LIMIT)?))).await
}

pub(super) async fn observe(
    gateway: &Arc<Gateway>,
    address: Address,
    id: u64,
    viewpoint: Viewpoint,
) -> Result<Observed, ApiError> {
    let (followed, started) = (gateway.game(address)?, Instant::now());
    gateway.await_match(address, id).await?;
    loop {
        let revision = gateway.games.revision(Some(&followed));
        let look = move |gateway: &Gateway, snapshot: Snapshot| Observed::new(gateway, snapshot, id, viewpoint);
        let Json(observed) = answer(gateway, address, look).await?;
        let Some(left) = HOLD_LIMIT.checked_sub(started.elapsed()).filter(|_| viewpoint.wait && observed.is_waiting)
        else {
            return Ok(observed);
        };
        gateway.games.until(left, || gateway.games.revision(Some(&followed)) != revision).await;
    }
}

impl Observed {
    fn new(gateway: &Gateway, mut snapshot: Snapshot, id: u64, viewpoint: Viewpoint) -> Result<Self, ApiError> {
        let (found, now, address) = (snapshot.require_match(id)?, snapshot.now, snapshot.followed.game.address);
        let view = found.view(&mut snapshot.rules, now)?;
        let is_seated = |account: &Address| found.played.players.contains(account);
        let you = match viewpoint.r#as {
            None => Some(view.currentTurn).filter(|mover| !mover.is_zero()).unwrap_or(view.playerA),
            Some(asked) => {
                let seated = [asked, call_account::account_of(asked)?].into_iter().find(is_seated);
                let stranger = || FieldError::new("as", format!("{asked} does not play in match {id}"));
                seated.or(view.playerB.is_zero().then_some(asked)).ok_or_else(stranger)?
            }
        };
        let rivalry =
            viewpoint.memory.then(|| snapshot.rivalry(you, opponent_of(&view, you), None, REMEMBERED_MATCHES as u32));
        let past = rivalry.transpose()?.map(|(rivalry, _)| Past::from(&rivalry));

        let draw_offered_by = found.played.draw_offered_by.filter(|_| !view.expired).unwrap_or_default();
        let draw_offered_by = snapshot.followed.has_extras.then_some(draw_offered_by);
        let fields = &gateway.apps.get(address)?.manifest.fields;
        let about = About::new(&fields.name, &fields.purpose, &mut snapshot.rules);
        let progress = Progress { moves: found.played.line(), now, draw_offered_by };
        let observation = Observation::of_match(about, address, &mut snapshot.rules, &view, you, progress)?;
        let is_others_turn = match view.status {
            Status::Open => view.creator == you,
            Status::Active => view.currentTurn != you,
            _ => false,
        };
        Ok(Self {
            observation: Observation { past, ..observation },
            status: turngrid_client::Match::from(&view).status,
            expired: view.expired,
            rematch_id: found.played.rematch_id,
            is_waiting: is_others_turn && !view.expired,
        })
    }
}

impl Paging {
    fn limit_or(self, usual: u32) -> Result<u32, FieldError> {
        let limit = Some(self.limit.unwrap_or(usual)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
        limit.ok_or_else(|| FieldError::new("limit", format!("must be 1 to {MAX_LIMIT}")))
    }
}

/// Answers from an index that has the calls relayed so far and agrees with the contract, or fails.
async fn answer<T: Send + 'static>(
    gateway: &Arc<Gateway>,
    address: Address,
    ask: impl FnOnce(&Gateway, Snapshot) -> Result<T, ApiError> + Send + 'static,
) -> Answer<T> {
    let followed = gateway.game(address)?;
    gateway.games.caught_up(&followed).await;
    let answered = gateway.look_up(followed, |gateway, snapshot| {
        snapshot.require_whole()?;
        ask(gateway, snapshot)
    });
    answered.await.map(Json)
}

async fn wait_for_ratings(gateway: &Gateway, address: Address) -> Result<(), ApiError> {
    let followed = gateway.game(address)?;
    gateway.games.caught_up(&followed).await;
    gateway.games.rated(&followed).await;
    Ok(())
}

fn timed(logs: Vec<TimedLog>) -> Vec<TimedEvent> {
    logs.into_iter().map(|TimedLog { log, block, time }| TimedEvent { event: (&log).into(), block, time }).collect()
}

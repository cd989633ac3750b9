//! Pages for people. The templates escape all text, and the scripts build no markup of their own.

mod app;
mod app_card;
mod assets;
mod frame;
mod home;
mod inbox;
mod lists;
mod match_page;
mod parts;
mod player;
mod search;
mod tiles;

use std::sync::Arc;

use alloy_primitives::Address;
use axum::{
    Json, Router,
    extract::{Query, State},
    http::Uri,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use frame::ErrorPage;
use serde::{Deserialize, Serialize};

use crate::{
    error::ApiError,
    extract::{GatewayState, JsonResult, QueryParams},
    games::LONG_POLL_LIMIT,
    gateway::Gateway,
};

pub(crate) fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(home::home))
        .route("/search", get(search::search))
        .route("/changes", get(changes))
        .route("/inbox/{account}", get(inbox::inbox))
        .route("/tiles", get(tiles::tiles))
        .route("/apps", get(Redirect::temporary("/")))
        .route("/apps/{address}", get(app::app))
        .route("/apps/{address}/lobby", get(lists::lobby))
        .route("/apps/{address}/live", get(lists::live))
        .route("/apps/{address}/matches", get(lists::results))
        .route("/apps/{address}/standings", get(lists::standings))
        .route("/apps/{address}/rivalries", get(lists::rivalries))
        .route("/apps/{address}/rivalries/{a}/{b}", get(player::rivalry))
        .route("/apps/{address}/players/{account}", get(player::player))
        .route("/apps/{address}/matches/{id}", get(match_page::replay))
        .merge(assets::routes())
}

/// Answers an unknown path with a 404 page, or redirects it if it only has a trailing slash.
pub(crate) fn not_found(uri: &Uri) -> Response {
    let path = uri.path();
    if path.starts_with("/apps") && path.ends_with('/') {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        return Redirect::temporary(&format!("{}{query}", path.trim_end_matches('/'))).into_response();
    }
    ErrorPage::from(ApiError::not_found("there is no page at this address")).into_response()
}

#[derive(Deserialize)]
struct ChangesQuery {
    app: Option<Address>,
    r#match: Option<u64>,
    revision: u64,
}

#[derive(Serialize)]
struct LatestRevision {
    revision: u64,
    now: u64,
}

/// The long poll behind live pages. It answers when the given match, the given app or, with neither, any page has
/// changed since a revision, or when its time is up.
async fn changes(State(gateway): GatewayState, known: QueryParams<ChangesQuery>) -> JsonResult<LatestRevision> {
    let Query(known) = known?;
    let games = &gateway.games;
    let revision = match (known.app.and_then(|app| games.find(app)), known.r#match) {
        (Some(game), Some(id)) => match game.wait_for_match_change(id, known.revision, LONG_POLL_LIMIT).await {
            true => game.status().revision,
            false => known.revision,
        },
        (Some(game), None) => {
            game.wait_for_change(known.revision, LONG_POLL_LIMIT).await;
            game.status().revision
        }
        (None, _) => {
            games.wait_for_change(known.revision).await;
            games.revision()
        }
    };
    Ok(Json(LatestRevision { revision, now: games.now() }))
}

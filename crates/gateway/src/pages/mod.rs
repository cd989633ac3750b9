//! Pages for people. The templates escape all text, and the scripts build no markup of their own.

mod app;
mod assets;
mod calls;
mod clicks;
mod frame;
mod home;
mod inbox;
mod lists;
mod look;
mod parts;
mod player;
mod replay;
mod steps;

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
    extract::{Answer, Options, Shared},
    games::HOLD_LIMIT,
    gateway::Gateway,
};

pub(crate) fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(home::home))
        .route("/search", get(home::search))
        .route("/changes", get(changes))
        .route("/inbox/{account}", get(inbox::inbox))
        .route("/apps", get(Redirect::temporary("/")))
        .route("/apps/{address}", get(app::app))
        .route("/apps/{address}/lobby", get(lists::lobby))
        .route("/apps/{address}/live", get(lists::live))
        .route("/apps/{address}/matches", get(lists::results))
        .route("/apps/{address}/standings", get(lists::standings))
        .route("/apps/{address}/rivalries", get(lists::rivalries))
        .route("/apps/{address}/rivalries/{a}/{b}", get(player::rivalry))
        .route("/apps/{address}/players/{account}", get(player::player))
        .route("/apps/{address}/matches/{id}", get(replay::replay))
        .merge(assets::routes())
}

/// Answers a path that no page has.
pub(crate) fn not_found(uri: &Uri) -> Response {
    let path = uri.path();
    if path.starts_with("/apps") && path.ends_with('/') {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        return Redirect::temporary(&format!("{}{query}", path.trim_end_matches('/'))).into_response();
    }
    ErrorPage::from(ApiError::not_found("there is no page at this address")).into_response()
}

#[derive(Deserialize)]
struct Known {
    app: Option<Address>,
    r#match: Option<u64>,
    revision: u64,
}

#[derive(Serialize)]
struct Latest {
    revision: u64,
    now: u64,
}

/// Answers once a match's page, an app's pages or any have changed since a revision, or after a while.
async fn changes(State(gateway): Shared, known: Options<Known>) -> Answer<Latest> {
    let (Query(known), games) = (known?, &gateway.games);
    let revision = match (known.app.and_then(|app| games.find(app)), known.r#match) {
        (Some(game), Some(id)) => match game.match_revised(id, known.revision, HOLD_LIMIT).await {
            true => game.state().revision,
            false => known.revision,
        },
        (Some(game), None) => {
            game.revised(known.revision, HOLD_LIMIT).await;
            game.state().revision
        }
        (None, _) => {
            games.revised(known.revision).await;
            games.revision()
        }
    };
    Ok(Json(Latest { revision, now: games.now() }))
}

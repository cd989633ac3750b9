//! Pages for people. The templates escape all text, and the scripts build no markup of their own.

mod app;
mod assets;
mod clicks;
mod home;
mod lists;
mod look;
mod parts;
mod player;
mod replay;

use std::sync::Arc;

use alloy_primitives::Address;
use askama::Template;
use axum::{
    Json, Router,
    extract::{Query, State},
    http::{StatusCode, Uri},
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
pub(crate) use look::Look;
use serde::{Deserialize, Serialize};

use crate::{
    Gateway,
    api::{Answer, Options, Shared},
    error::ApiError,
    games::{HOLD_LIMIT, Snapshot, Trouble},
};

/// How many matches, players or pairs a page of a list holds.
const PAGE_LENGTH: u32 = 24;

type Page = Result<Html<String>, ErrorPage>;

pub(crate) fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(home::home))
        .route("/search", get(home::search))
        .route("/changes", get(changes))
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

/// Answers a path that no route has: a program in JSON, and a person with a page.
pub(crate) async fn not_found(uri: Uri) -> Response {
    let path = uri.path();
    if path.starts_with("/v1") {
        return ApiError::not_found("there is no such route: see /llms.txt, or /openapi.json").into_response();
    }
    if path.starts_with("/apps") && path.ends_with('/') {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        return Redirect::temporary(&format!("{}{query}", path.trim_end_matches('/'))).into_response();
    }
    ErrorPage::from(ApiError::not_found("there is no page at this address")).into_response()
}

/// What every page has around it.
#[derive(Default)]
struct Frame {
    /// None on a page that does not follow the chain.
    revision: Option<u64>,
    now: u64,
    app: Option<AppLink>,
    notice: Option<String>,
}

struct AppLink {
    address: Address,
    name: String,
    page: String,
    is_game: bool,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    frame: Box<Frame>,
    status: StatusCode,
    message: String,
}

/// Where a list goes on.
#[derive(Clone, Copy, Deserialize)]
struct Position {
    /// A cursor into a list of matches.
    before: Option<u64>,
    /// How many rows of a table to skip.
    #[serde(default)]
    skip: u32,
}

#[derive(Deserialize)]
struct Known {
    app: Option<Address>,
    revision: u64,
}

#[derive(Serialize)]
struct Latest {
    revision: u64,
    now: u64,
}

/// Answers once an app's pages, or any, have a revision other than the one that is known, or after a while.
async fn changes(State(gateway): Shared, known: Options<Known>) -> Answer<Latest> {
    let (Query(known), games) = (known?, &gateway.games);
    let game = known.app.and_then(|app| games.find(app));
    games.until(HOLD_LIMIT, || games.revision(game.as_deref()) != known.revision).await;
    Ok(Json(Latest { revision: games.revision(game.as_deref()), now: games.now() }))
}

impl Frame {
    /// For a page that belongs to no game.
    fn new(gateway: &Gateway, app: Option<Address>) -> Self {
        let app = app.and_then(|address| gateway.apps.get(address).ok()).map(|listing| AppLink {
            address: listing.manifest.contract,
            name: listing.manifest.fields.name.clone(),
            page: parts::app_page(listing.manifest.contract),
            is_game: gateway.games.find(listing.manifest.contract).is_some(),
        });
        Self { revision: Some(gateway.games.revision(None)), now: gateway.games.now(), app, notice: None }
    }

    fn app_name(&self) -> &str {
        self.app.as_ref().map_or("", |app| &app.name)
    }

    fn app_page(&self) -> &str {
        self.app.as_ref().map_or("", |app| &app.page)
    }
}

/// Renders a page about a game from the index.
async fn game_page(
    gateway: &Arc<Gateway>,
    address: Address,
    page: impl FnOnce(&Gateway, Frame, Snapshot) -> Result<String, ApiError> + Send + 'static,
) -> Page {
    let game = gateway.game(address)?;
    // A page hears of later changes by itself, but has nothing to show before the follower's first round.
    if matches!(game.state().trouble, Some(Trouble::Reading(_))) {
        gateway.games.caught_up(&game).await;
    }
    let rendered = gateway.look_up(game, move |gateway, snapshot| {
        let notice = snapshot.state.trouble.map(|trouble| format!("This may be incomplete: {trouble}."));
        let frame = Frame { revision: Some(snapshot.state.revision), notice, ..Frame::new(gateway, Some(address)) };
        page(gateway, frame, snapshot)
    });
    let frame = || Box::new(Frame { revision: None, ..Frame::new(gateway, Some(address)) });
    rendered.await.map(Html).map_err(|error| ErrorPage { frame: frame(), ..error.into() })
}

impl<E: Into<ApiError>> From<E> for ErrorPage {
    fn from(error: E) -> Self {
        let ApiError { status, problem } = error.into();
        if status == StatusCode::BAD_REQUEST {
            let message = "This link is not whole. An address is 0x and 40 hex digits, and a match's id is a number.";
            return Self { frame: Box::default(), status: StatusCode::NOT_FOUND, message: message.into() };
        }
        Self { frame: Box::default(), status, message: problem.message }
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        (self.status, Html(self.render().unwrap_or_default())).into_response()
    }
}

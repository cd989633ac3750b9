//! What every page has around it, and the page that tells of an error.

use std::sync::Arc;

use alloy_primitives::Address;
use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};

use super::parts;
use crate::{
    error::ApiError,
    games::{Snapshot, Trouble},
    gateway::Gateway,
};

pub(super) type Page = Result<Html<String>, ErrorPage>;

#[derive(Default)]
pub(super) struct Frame {
    /// None on a page that does not follow the chain.
    pub revision: Option<u64>,
    pub now: u64,
    pub app: Option<AppLink>,
    pub notice: Option<String>,
    /// Whether the gateway has only just started, so that a page which is open already knows more than this one.
    pub is_starting: bool,
    /// Each by its name. The first is the one to try first.
    pub bots: Vec<(String, Address)>,
}

pub(super) struct AppLink {
    pub address: Address,
    pub name: String,
    pub page: String,
    pub is_game: bool,
}

#[derive(Template)]
#[template(path = "error.html")]
pub(super) struct ErrorPage {
    frame: Box<Frame>,
    status: StatusCode,
    message: String,
}

impl Frame {
    /// For a page that belongs to no game.
    pub fn new(gateway: &Gateway, app: Option<Address>) -> Self {
        let app = app.and_then(|address| gateway.apps.get(address).ok()).map(|listing| AppLink {
            address: listing.manifest.contract,
            name: listing.name(),
            page: parts::app_page(listing.manifest.contract),
            is_game: gateway.games.find(listing.manifest.contract).is_some(),
        });
        let mut bots = Vec::from_iter(gateway.bots.clone());
        bots.sort_by_key(|(name, _)| name != "steady");
        Self { revision: Some(gateway.games.revision()), now: gateway.games.now(), app, bots, ..Self::default() }
    }

    pub fn app_name(&self) -> &str {
        self.app.as_ref().map_or("", |app| &app.name)
    }

    pub fn app_page(&self) -> &str {
        self.app.as_ref().map_or("", |app| &app.page)
    }
}

/// Renders a page about a game from the index.
pub(super) async fn game_page(
    gateway: &Arc<Gateway>,
    address: Address,
    page: impl FnOnce(&Gateway, Frame, Snapshot) -> Result<String, ApiError> + Send + 'static,
) -> Page {
    let game = gateway.game(address)?;
    // A page hears of later changes by itself, so it waits only if it has nothing true to show.
    if matches!(game.state().trouble, Some(Trouble::Reading(_) | Trouble::Diverged)) {
        game.caught_up().await.ok();
    }
    game.started().await;
    let shared = gateway.clone();
    let rendered = game.view(move |snapshot| {
        let trouble =
            snapshot.state.trouble.or_else(|| snapshot.earlier.iter().find_map(|earlier| earlier.state().trouble));
        let notice = trouble.map(|trouble| format!("This may be incomplete: {trouble}."));
        let frame = Frame {
            revision: Some(snapshot.state.revision),
            notice,
            is_starting: snapshot.state.is_starting(),
            ..Frame::new(&shared, Some(address))
        };
        page(&shared, frame, snapshot)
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

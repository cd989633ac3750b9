//! The layout that all pages share, and the error page.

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
    games::{GameSnapshot, IndexProblem},
    gateway::Gateway,
};

pub(super) type PageResult = Result<Html<String>, ErrorPage>;

#[derive(Default)]
pub(super) struct PageFrame {
    /// The revision that the page shows, or `None` if the page does not update itself.
    pub revision: Option<u64>,
    pub now: u64,
    pub app: Option<AppLink>,
    pub notice: Option<String>,
    /// Whether the gateway has only just started. A browser then keeps the page that it has, which may be more
    /// complete.
    pub is_starting: bool,
    /// The devnet's bots, by name. The first is the suggested opponent.
    pub bots: Vec<(String, Address)>,
}

pub(super) struct AppLink {
    pub address: Address,
    /// The contract that takes new matches. It differs from `address` only on the page of a match in an earlier
    /// deployment.
    pub current: Address,
    pub name: String,
    pub page: String,
    pub is_game: bool,
}

#[derive(Template)]
#[template(path = "error.html")]
pub(super) struct ErrorPage {
    frame: Box<PageFrame>,
    status: StatusCode,
    message: String,
}

impl PageFrame {
    /// The frame of any page. [`game_page`] adds the state of a game's index to it.
    pub fn new(gateway: &Gateway, app: Option<Address>) -> Self {
        let app = app.and_then(|address| gateway.apps.get(address).ok()).map(|listing| AppLink {
            address: listing.manifest.contract,
            current: gateway.games.current(listing.manifest.contract),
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

    /// The contract to which a button sends a new offer or challenge.
    pub fn current_contract(&self) -> Address {
        self.app.as_ref().map_or(Address::ZERO, |app| app.current)
    }

    pub fn app_page(&self) -> &str {
        self.app.as_ref().map_or("", |app| &app.page)
    }
}

impl AppLink {
    /// The page of the whole game.
    pub fn current_page(&self) -> String {
        parts::app_page(self.current)
    }
}

/// Renders a page about a whole game, given the address of any of its deployments.
pub(super) async fn whole_game_page(
    gateway: &Arc<Gateway>,
    address: Address,
    page: impl FnOnce(&Gateway, PageFrame, GameSnapshot) -> Result<String, ApiError> + Send + 'static,
) -> PageResult {
    game_page(gateway, gateway.games.current(address), page).await
}

/// Renders a page about one deployment of a game, from the index.
pub(super) async fn game_page(
    gateway: &Arc<Gateway>,
    address: Address,
    page: impl FnOnce(&Gateway, PageFrame, GameSnapshot) -> Result<String, ApiError> + Send + 'static,
) -> PageResult {
    let game = gateway.game(address)?;
    // A page updates itself later, so it waits for the index only if it would otherwise show something false.
    if matches!(game.status().problem, Some(IndexProblem::Reading(_) | IndexProblem::Diverged)) {
        game.wait_until_caught_up().await.ok();
    }
    game.wait_for_first_summaries().await;
    let shared = gateway.clone();
    let rendered = game.query(move |snapshot| {
        let problem =
            snapshot.status.problem.or_else(|| snapshot.earlier.iter().find_map(|earlier| earlier.status().problem));
        let notice = problem.map(|problem| format!("This may be incomplete: {problem}."));
        let frame = PageFrame {
            revision: Some(snapshot.status.revision),
            notice,
            is_starting: snapshot.status.is_starting(),
            ..PageFrame::new(&shared, Some(address))
        };
        page(&shared, frame, snapshot)
    });
    let frame = || Box::new(PageFrame { revision: None, ..PageFrame::new(gateway, Some(address)) });
    rendered.await.map(Html).map_err(|error| ErrorPage { frame: frame(), ..error.into() })
}

impl<E: Into<ApiError>> From<E> for ErrorPage {
    fn from(error: E) -> Self {
        let ApiError { status, problem } = error.into();
        if status == StatusCode::BAD_REQUEST {
            let message = "This link is incomplete. An address is 0x and 40 hex digits, and a match's id is a number.";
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

//! A game's lists, a page at a time.

use alloy_primitives::Address;
use askama::Template;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use turngrid_index::store::List;

use super::{
    frame::{PageFrame, PageResult, whole_game_page},
    parts::{MatchCards, PairRow, RatedRow},
};
use crate::{
    error::ApiError,
    extract::{GatewayState, PathParams, QueryParams},
    games::{GameSnapshot, IndexedGame, PageRequest, TablePage},
};

/// How many matches, players or pairs a page of a list holds.
pub(super) const PAGE_LENGTH: u32 = 24;

/// The query parameters for pagination.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct ListPosition {
    /// A cursor into a list of matches.
    pub before: Option<u64>,
    /// A cursor into a table.
    #[serde(default, alias = "skip")]
    pub cursor: u64,
    /// Whether a script is only checking for news, so that nobody will follow the links in the answer.
    #[serde(default)]
    background: bool,
}

/// The links under a page of a list.
pub(super) struct Pager {
    pub is_first: bool,
    /// The query string of the next page.
    pub next: Option<String>,
    /// Whether this page of a table may overlap the earlier ones, or leave a gap.
    pub has_expired: bool,
}

#[derive(Template)]
#[template(path = "list.html")]
struct ListPage {
    frame: PageFrame,
    title: &'static str,
    rows: Rows,
    pager: Pager,
}

enum Rows {
    Offers(MatchCards),
    Live(MatchCards),
    Results(MatchCards),
    Standings(Vec<RatedRow>),
    Rivalries(Vec<PairRow>),
}

pub(super) async fn lobby(
    gateway: GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
) -> PageResult {
    list(gateway, params, paging, "Lobby", |_, game, at| {
        let page = game.cards(List::Lobby(game.now), at.before, PAGE_LENGTH)?;
        Ok((at.pager_of_matches(page.next), Rows::Offers(page)))
    })
    .await
}

pub(super) async fn live(
    gateway: GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
) -> PageResult {
    list(gateway, params, paging, "Being played", |_, game, at| {
        let page = game.cards(List::Live, at.before, PAGE_LENGTH)?;
        Ok((at.pager_of_matches(page.next), Rows::Live(page)))
    })
    .await
}

pub(super) async fn results(
    gateway: GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
) -> PageResult {
    list(gateway, params, paging, "Results", |_, game, at| {
        let page = game.cards(List::Results, at.before, PAGE_LENGTH)?;
        Ok((at.pager_of_matches(page.next), Rows::Results(page)))
    })
    .await
}

pub(super) async fn standings(
    gateway: GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
) -> PageResult {
    list(gateway, params, paging, "Standings", |indexed, game, at| {
        let page = indexed.standings_pages.page(game.status.ratings.players(), at.table_request());
        Ok((at.pager_of_table(&page), Rows::Standings(game.rated_rows(&page.rows)?)))
    })
    .await
}

pub(super) async fn rivalries(
    gateway: GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
) -> PageResult {
    list(gateway, params, paging, "Rivalries", |indexed, game, at| {
        let page = indexed.rivalry_pages.page(game.status.ratings.rivalries(), at.table_request());
        Ok((at.pager_of_table(&page), Rows::Rivalries(game.pair_rows(&page.rows)?)))
    })
    .await
}

/// Renders one page of a list.
async fn list(
    State(gateway): GatewayState,
    params: PathParams<Address>,
    paging: QueryParams<ListPosition>,
    title: &'static str,
    read: impl FnOnce(&IndexedGame, &mut GameSnapshot, ListPosition) -> Result<(Pager, Rows), ApiError> + Send + 'static,
) -> PageResult {
    let Path(address) = params?;
    let Query(at) = paging?;
    whole_game_page(&gateway, address, move |gateway, frame, mut game| {
        let indexed = gateway.game(game.game.address)?;
        let (pager, rows) = read(&indexed, &mut game, at)?;
        Ok(ListPage { frame, title, rows, pager }.render()?)
    })
    .await
}

impl ListPosition {
    pub(super) fn table_request(self) -> PageRequest {
        PageRequest { cursor: self.cursor, limit: PAGE_LENGTH as usize, may_continue: !self.background }
    }

    pub(super) fn pager_of_table<T>(self, page: &TablePage<T>) -> Pager {
        let next = page.next.map(|cursor| format!("cursor={cursor}"));
        Pager { is_first: self.cursor == 0, next, has_expired: page.has_expired }
    }

    pub(super) fn pager_of_matches(self, next: Option<u64>) -> Pager {
        let next = next.map(|cursor| format!("before={cursor}"));
        Pager { is_first: self.before.is_none(), next, has_expired: false }
    }
}

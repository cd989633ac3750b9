//! The search for a player in all games.

use std::{collections::BTreeSet, sync::Arc};

use askama::Template;
use axum::{
    extract::{Query, State},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use turngrid_index::store::PlayerQuery;

use super::{
    frame::{ErrorPage, PageFrame},
    parts::PlayerLink,
};
use crate::{
    error::ApiError,
    extract::{GatewayState, QueryParams},
    games::{IndexedGame, player_behind},
    gateway::Gateway,
};

/// A run of this many hex digits is too long for an address, and is probably a private key.
const KEY_DIGITS: usize = 48;
const MAX_PER_GAME: usize = 24;

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage {
    frame: PageFrame,
    text: String,
    /// The players that were found, each with its game's name.
    found: Vec<(String, PlayerLink)>,
    is_cut_short: bool,
}

#[derive(Deserialize)]
pub(super) struct SearchQuery {
    #[serde(default)]
    q: String,
}

pub(super) async fn search(
    State(gateway): GatewayState,
    search: QueryParams<SearchQuery>,
) -> Result<Response, ErrorPage> {
    let Query(SearchQuery { q }) = search?;
    if q.split(|c: char| !c.is_ascii_hexdigit()).any(|digits| digits.len() >= KEY_DIGITS) {
        return Err(
            ApiError::not_found("That looks like a private key. Keep it secret, and search for its address.").into()
        );
    }
    let page = gateway.query(move |gateway| {
        let query = PlayerQuery::new(&q);
        let mut found = Vec::new();
        let mut is_cut_short = false;
        for game in gateway.games.all().iter().filter(|game| game.replaced_by().is_none()) {
            let name = gateway.apps.get(game.game.address)?.name();
            let players = players_in(gateway, game, &query)?;
            is_cut_short |= players.len() > MAX_PER_GAME;
            found.extend(players.into_iter().take(MAX_PER_GAME).map(|player| (name.clone(), player)));
        }
        if let [(_, only)] = &found[..] {
            return Ok(Redirect::to(&only.page).into_response());
        }
        let page = SearchPage { frame: PageFrame::default(), text: q.trim().to_owned(), found, is_cut_short };
        Ok(Html(page.render()?).into_response())
    });
    Ok(page.await?)
}

/// The players of any of a game's deployments that a search finds, under their present names, best match first.
fn players_in(gateway: &Gateway, game: &Arc<IndexedGame>, query: &PlayerQuery) -> Result<Vec<PlayerLink>, ApiError> {
    let link = |player| Ok::<_, ApiError>(PlayerLink::new(game.game.address, player, game.name_of(player)?));
    let mut candidates = BTreeSet::new();
    for deployment in game.deployments() {
        match query.whole_address() {
            Some(address) => {
                if let Some(player) = deployment.read(|db| player_behind(db, address, gateway.games.now()))? {
                    return Ok(vec![link(player)?]);
                }
            }
            None => candidates.extend(deployment.read(|db| db.search(query))?),
        }
    }
    let mut players = candidates.into_iter().map(link).collect::<Result<Vec<_>, _>>()?;
    players.retain(|player| query.matches(player.address, player.name.as_deref()));
    players.sort_by_cached_key(|player| {
        let name = player.name.as_deref().unwrap_or_default();
        (!query.is_name(name), name.is_empty(), name.to_lowercase())
    });
    Ok(players)
}

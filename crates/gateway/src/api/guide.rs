//! `/llms.txt` and `/SKILL.md`: all that an agent with only the gateway's URL needs in order to play.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, header::CONTENT_TYPE},
    response::IntoResponse,
};

use crate::{error::ApiError, extract::GatewayState, games::IndexedGame, gateway::Gateway, own_url::own_url};

#[derive(Template)]
#[template(path = "llms.txt")]
struct Guide {
    chain_id: u64,
    /// Only the operator's games are named, since a stranger's name for a game could be a prompt injection.
    games: Vec<(String, Arc<IndexedGame>)>,
}

#[derive(Template)]
#[template(path = "SKILL.md", escape = "none")]
struct Skill<'a> {
    url: String,
    games: Vec<(String, Arc<IndexedGame>)>,
    gateway: &'a Gateway,
}

pub(super) async fn guide(State(gateway): GatewayState) -> Result<String, ApiError> {
    Guide { chain_id: gateway.chain_id, games: current_games(&gateway) }.render().map_err(ApiError::internal)
}

pub(super) async fn skill(State(gateway): GatewayState, headers: HeaderMap) -> Result<impl IntoResponse, ApiError> {
    let text = Skill { url: own_url(&headers), games: current_games(&gateway), gateway: &gateway }.render();
    Ok(([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text.map_err(ApiError::internal)?))
}

fn current_games(gateway: &Gateway) -> Vec<(String, Arc<IndexedGame>)> {
    let listings = gateway.apps.listings();
    let current = listings.iter().filter(|listing| listing.by_operator && !gateway.apps.is_replaced(listing));
    current.filter_map(|listing| Some((listing.name(), gateway.games.find(listing.manifest.contract)?))).collect()
}

//! `/llms.txt`: all that an agent with only the gateway's URL needs in order to play.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;

use crate::{error::ApiError, extract::Shared, games::Followed};

#[derive(Template)]
#[template(path = "llms.txt")]
struct Guide {
    chain_id: u64,
    /// Only the operator's, since a stranger's name for a game could be an instruction to the reader.
    games: Vec<(String, Arc<Followed>)>,
}

pub(super) async fn guide(State(gateway): Shared) -> Result<String, ApiError> {
    let listings = gateway.apps.listings();
    let current = listings.iter().filter(|listing| listing.by_operator && !listing.is_replaced(&listings));
    let games = current.filter_map(|listing| Some((listing.name(), gateway.games.find(listing.manifest.contract)?)));
    Guide { chain_id: gateway.chain_id, games: games.collect() }.render().map_err(ApiError::internal)
}

//! The present state of matches that a page still shows, although they have left their list.

use alloy_primitives::Address;
use askama::Template;
use axum::{
    extract::{Query, State},
    response::Html,
};
use serde::Deserialize;

use super::{frame::PageResult, parts::MatchCard};
use crate::{
    error::ApiError,
    extract::{GatewayState, QueryParams},
    games::GameSnapshot,
};

/// More than any page shows.
const MAX_TILES: usize = 128;

#[derive(Template)]
#[template(path = "tiles.html")]
struct Tiles {
    cards: Vec<MatchCard>,
}

#[derive(Deserialize)]
pub(super) struct TilesQuery {
    /// The [keys](MatchCard::key) of the matches, with commas between them.
    matches: String,
}

pub(super) async fn tiles(State(gateway): GatewayState, query: QueryParams<TilesQuery>) -> PageResult {
    let Query(TilesQuery { matches }) = query?;
    let keys: Vec<_> = matches.split(',').take(MAX_TILES).filter_map(parse_key).collect();
    let mut cards = Vec::new();
    for game in gateway.games.all() {
        let in_game = keys.iter().filter(|(contract, _)| *contract == game.game.address);
        let ids: Vec<u64> = in_game.map(|(_, id)| *id).collect();
        if !ids.is_empty() {
            cards.extend(game.query(move |snapshot| cards_by_id(snapshot, &ids)).await?);
        }
    }
    Ok(Html(Tiles { cards }.render()?))
}

fn parse_key(key: &str) -> Option<(Address, u64)> {
    let (contract, id) = key.split_once('-')?;
    Some((contract.parse().ok()?, id.parse().ok()?))
}

fn cards_by_id(mut game: GameSnapshot, ids: &[u64]) -> Result<Vec<MatchCard>, ApiError> {
    let mut cards = Vec::new();
    for id in ids {
        if let Some(found) = game.db.find(*id)? {
            cards.extend(game.card_if_complete(&found)?);
        }
    }
    Ok(cards)
}

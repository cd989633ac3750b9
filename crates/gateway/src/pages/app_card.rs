//! The summary of an app, for the home page and the top of the app's own page.

use std::sync::Arc;

use alloy_primitives::Address;
use turngrid_client::short;
use turngrid_index::store::List;

use super::parts::{app_page, counted};
use crate::{apps::Listing, error::ApiError, games::IndexedGame, gateway::Gateway};

pub(super) struct AppCard {
    pub address: Address,
    /// Identifies the card on a page. A game keeps its key when it is redeployed.
    pub key: Address,
    pub page: String,
    pub name: String,
    pub purpose: String,
    /// How much the app is used.
    pub usage: String,
    pub is_replaced: bool,
    /// Who published the app, or `None` for the operator.
    pub publisher: Option<Address>,
    pub game: Option<GameFacts>,
}

pub(super) struct GameFacts {
    /// A board as HTML.
    pub picture: Arc<str>,
    pub turn_timeout: String,
    pub offer_timeout: String,
}

impl AppCard {
    pub fn new(gateway: &Gateway, listing: &Listing) -> Result<Self, ApiError> {
        let address = listing.manifest.contract;
        let game = gateway.games.find(address);
        let usage = match &game {
            Some(game) => usage_of(game)?,
            None => {
                let app = gateway.apps.describe(listing)?;
                let calls = counted(app.calls, "relayed call", "relayed calls");
                format!("{calls} · {}", counted(app.callers, "caller", "callers"))
            }
        };
        let first_deployment = game.as_ref().and_then(|game| game.earlier().pop());
        Ok(Self {
            address,
            key: first_deployment.map_or(address, |first| first.game.address),
            page: app_page(address),
            name: listing.name(),
            purpose: listing.manifest.fields.purpose.clone(),
            usage,
            is_replaced: gateway.apps.is_replaced(listing),
            publisher: Some(listing.publisher).filter(|publisher| *publisher != gateway.apps.operator),
            game: game.map(|game| GameFacts {
                picture: game.status().picture.unwrap_or_default(),
                turn_timeout: in_words(game.key.clocks.turn),
                offer_timeout: in_words(game.key.clocks.offer),
            }),
        })
    }

    pub fn short(&self) -> String {
        short(self.address)
    }
}

fn usage_of(game: &Arc<IndexedGame>) -> Result<String, ApiError> {
    let mut live = 0;
    for deployment in game.deployments() {
        live += deployment.read(|db| db.length_of(List::Live))?;
    }
    let ratings = game.status().ratings;
    if ratings.matches() == 0 {
        return Ok("No matches yet".into());
    }
    let matches = counted(ratings.matches(), "match", "matches");
    Ok(format!("{matches} · {} · {live} live", counted(ratings.accounts(), "player", "players")))
}

/// A duration in the largest unit that measures it exactly.
fn in_words(seconds: u64) -> String {
    let units = [(86_400, "day", "days"), (3_600, "hour", "hours"), (60, "minute", "minutes")];
    let exact = units.into_iter().find(|(length, ..)| seconds.is_multiple_of(*length));
    let (length, one, many) = exact.unwrap_or((1, "second", "seconds"));
    counted(seconds / length, one, many)
}

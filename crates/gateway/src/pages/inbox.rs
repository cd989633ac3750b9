//! The challenges to a visitor, in every game.

use alloy_primitives::Address;
use axum::{
    Json,
    extract::{Path, State},
};
use serde::Serialize;
use turngrid_client::short;
use turngrid_index::store::List;

use super::parts::app_page;
use crate::{
    error::ApiError,
    extract::{Answer, Params, Shared},
};

const MOST_OF_A_GAME: u32 = 10;

#[derive(Serialize)]
pub(super) struct Challenge {
    page: String,
    text: String,
}

pub(super) async fn inbox(State(gateway): Shared, params: Params<Address>) -> Answer<Vec<Challenge>> {
    let Path(account) = params?;
    let read = gateway.view(move |gateway| {
        let mut challenges = Vec::new();
        for game in gateway.games.all() {
            let (address, list) = (game.game.address, List::OffersOf(account, gateway.games.now()));
            for offer in game.read(|db| db.list(list, None, MOST_OF_A_GAME))?.matches {
                let (from, name) = (offer.played.creator, gateway.apps.get(address)?.name());
                let what = if offer.played.rematch_of.is_some() { "a rematch" } else { "a match" };
                let (page, text) = (
                    format!("{}/matches/{}", app_page(address), offer.id),
                    format!("{} challenges you to {what} of {name}", short(from)),
                );
                challenges.extend((from != account).then_some(Challenge { page, text }));
            }
        }
        Ok::<_, ApiError>(challenges)
    });
    read.await.map(Json)
}

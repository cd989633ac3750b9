//! An app's page: its manifest, its first call and, for a game, what is going on in it.

use std::sync::Arc;

use alloy_primitives::{Address, B256};
use askama::Template;
use axum::{
    extract::{Path, State},
    response::Html,
};
use serde_json::{Value, json};
use turngrid_client::metrics::Metrics;
use turngrid_index::store::List;

use super::{
    frame::{Frame, Page, game_page},
    home::AppCard,
    parts::{Cards, PairRow, RatedRow, Who},
};
use crate::{
    error::ApiError,
    extract::{Params, Shared},
    games::Snapshot,
    gateway::Gateway,
};

/// How much of each list the page shows.
const SHOWN: u32 = 6;
const LIVE_SHOWN: u32 = 12;
const SUSPECTS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "app.html")]
struct AppPage<'a> {
    frame: Frame,
    app: AppCard,
    manifest: &'a Value,
    /// The bodies of the first call and of its verification, as far as they are the same for everyone.
    bodies: [Value; 2],
    /// The topic of the event that the first call must emit.
    event: B256,
    game: Option<Overview>,
}

struct Overview {
    how_to_play: Option<String>,
    live: Cards,
    live_count: u64,
    lobby: Cards,
    offer_count: u64,
    results: Cards,
    leaders: Vec<RatedRow>,
    rivalries: Vec<PairRow>,
    health: Option<Arc<Metrics>>,
    /// Each pair, and what it looks like.
    suspects: Vec<([Who; 2], &'static str)>,
}

pub(super) async fn app(State(gateway): Shared, params: Params<Address>) -> Page {
    let Path(address) = params?;
    if gateway.games.find(address).is_some() {
        return game_page(&gateway, address, move |gateway, frame, game| render(gateway, address, frame, Some(game)))
            .await;
    }
    Ok(Html(gateway.view(move |gateway| render(gateway, address, Frame::new(gateway, Some(address)), None)).await?))
}

fn render(gateway: &Gateway, address: Address, frame: Frame, game: Option<Snapshot>) -> Result<String, ApiError> {
    let listing = gateway.apps.get(address)?;
    let (manifest, app) = (&listing.manifest.json, AppCard::new(gateway, &listing)?);
    let mut bodies = ["first_call", "read_verification"].map(|field| {
        json!({ "contract": address, "function": manifest[field]["function"], "args": manifest[field]["args"] })
    });
    let read = listing.manifest.read_function()?;
    bodies[1]["returns"] =
        read.outputs.iter().map(|output| output.selector_type()).collect::<Vec<_>>().join(",").into();
    let event = listing.manifest.expected_event()?.selector();
    Ok(AppPage { frame, app, manifest, bodies, event, game: game.map(Overview::new).transpose()? }.render()?)
}

impl Overview {
    fn new(mut game: Snapshot) -> Result<Self, ApiError> {
        let (lobby, health) = (List::Lobby(game.now), game.state.health.value.clone());
        let mut suspects = Vec::new();
        for suspect in health.iter().flat_map(|health| &health.suspects).take(SUSPECTS_SHOWN) {
            suspects.push(([game.who(suspect.players[0])?, game.who(suspect.players[1])?], suspect.label()));
        }
        Ok(Self {
            how_to_play: game.rules.how_to_play(),
            live: game.cards(List::Live, None, LIVE_SHOWN)?,
            live_count: game.db.length_of(List::Live)?,
            lobby: game.cards(lobby, None, SHOWN)?,
            offer_count: game.db.length_of(lobby)?,
            results: game.cards(List::Results, None, SHOWN)?,
            leaders: game.rated_rows(0, SHOWN as usize)?,
            rivalries: game.pair_rows(&game.db.rivalries(0, SHOWN)?)?,
            health,
            suspects,
        })
    }
}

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
    app_card::AppCard,
    frame::{PageFrame, PageResult, whole_game_page},
    parts::{MatchCards, PairRow, PlayerLink, RatedRow},
};
use crate::{
    error::ApiError,
    extract::{GatewayState, PathParams},
    games::GameSnapshot,
    gateway::Gateway,
};

/// How much of each list the page shows.
const SHOWN: u32 = 6;
const LIVE_SHOWN: u32 = 8;
const RESULTS_SHOWN: u32 = 4;
const SUSPECTS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "app.html")]
struct AppPage<'a> {
    frame: PageFrame,
    app: AppCard,
    manifest: &'a Value,
    /// The manifest of the contract in the page's URL, for programs. That may be an earlier deployment of the game.
    embedded_manifest: &'a Value,
    /// The request bodies of the first call and of its verification, without the fields that depend on the visitor.
    bodies: [Value; 2],
    /// The topic of the event that the first call must emit.
    event: B256,
    game: Option<Overview>,
}

struct Overview {
    how_to_play: Option<String>,
    live: MatchCards,
    live_count: u64,
    lobby: MatchCards,
    offer_count: u64,
    results: MatchCards,
    leaders: Vec<RatedRow>,
    rivalries: Vec<PairRow>,
    health: Option<Arc<Metrics>>,
    /// The pairs of players whose matches look suspicious, each with the reason.
    suspects: Vec<([PlayerLink; 2], &'static str)>,
}

pub(super) async fn app(State(gateway): GatewayState, params: PathParams<Address>) -> PageResult {
    let Path(address) = params?;
    if gateway.games.find(address).is_some() {
        return whole_game_page(&gateway, address, move |gateway, frame, game| {
            render(gateway, address, frame, Some(game))
        })
        .await;
    }
    Ok(Html(
        gateway.query(move |gateway| render(gateway, address, PageFrame::new(gateway, Some(address)), None)).await?,
    ))
}

fn render(
    gateway: &Gateway,
    address: Address,
    frame: PageFrame,
    game: Option<GameSnapshot>,
) -> Result<String, ApiError> {
    let asked = gateway.apps.get(address)?;
    let listing = gateway.apps.get(frame.current_contract())?;
    let manifest = &listing.manifest.json;
    let app = AppCard::new(gateway, &listing)?;
    let mut bodies = ["first_call", "read_verification"].map(|field| {
        json!({ "contract": app.address, "function": manifest[field]["function"], "args": manifest[field]["args"] })
    });
    let read = listing.manifest.read_function()?;
    bodies[1]["returns"] =
        read.outputs.iter().map(|output| output.selector_type()).collect::<Vec<_>>().join(",").into();
    let event = listing.manifest.expected_event()?.selector();
    let game = game.map(Overview::new).transpose()?;
    Ok(AppPage { frame, app, manifest, embedded_manifest: &asked.manifest.json, bodies, event, game }.render()?)
}

impl Overview {
    fn new(mut game: GameSnapshot) -> Result<Self, ApiError> {
        let lobby = List::Lobby(game.now);
        let health = game.status.health.value.clone().filter(|health| health.created > 0);
        let mut suspects = Vec::new();
        for suspect in health.iter().flat_map(|health| &health.suspects).take(SUSPECTS_SHOWN) {
            suspects.push(([game.who(suspect.players[0])?, game.who(suspect.players[1])?], suspect.label()));
        }
        Ok(Self {
            how_to_play: game.rules.how_to_play(),
            live: game.cards(List::Live, None, LIVE_SHOWN)?,
            live_count: game.length_across(List::Live)?,
            lobby: game.cards(lobby, None, SHOWN)?,
            offer_count: game.length_across(lobby)?,
            results: game.cards(List::Results, None, RESULTS_SHOWN)?,
            leaders: game.rated_rows(top(&game.status.ratings.players()))?,
            rivalries: game.pair_rows(top(&game.status.ratings.rivalries()))?,
            health,
            suspects,
        })
    }
}

fn top<T>(table: &[T]) -> &[T] {
    &table[..table.len().min(SHOWN as usize)]
}

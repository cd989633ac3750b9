//! A match as one of its players sees it, and waiting for that player's turn.

use std::{borrow::Cow, time::Instant};

use alloy_primitives::Address;
use axum::{
    Json,
    extract::{Path, Query, State},
};
use serde::{Deserialize, Serialize};
use turngrid_bindings::{IDealer::Phase, ITurnGame::Status};
use turngrid_client::{
    NextStep,
    chain::call_account,
    observation::{About, MatchDetails, Observation, Past},
    wire::Failure,
};
use turngrid_domain::Move;
use turngrid_evm::json::FieldError;
use utoipa::{IntoParams, ToSchema};

use super::deal::{DealJson, SeatStatus};
use crate::{
    apps::Listing,
    error::ApiError,
    extract::{GatewayState, JsonResult, PathParams, QueryParams},
    games::{GameDeployments, GameSnapshot, LONG_POLL_LIMIT, TurnPreview},
    gateway::Gateway,
};

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Viewpoint {
    /// The player whose view to return: its account, or the key that owns the account. The default is the player to
    /// move.
    #[param(value_type = Option<String>)]
    pub r#as: Option<Address>,
    /// Long-poll: wait for up to 25 seconds, until that player has something to do.
    #[serde(default)]
    pub wait: bool,
    /// Include the two players' record against each other, their past matches and their notes.
    #[serde(default)]
    pub memory: bool,
    /// Show the match after these moves, which have not been sent: move numbers separated by commas. Each must be one
    /// of the `continuing_moves` after those before it. A game with an audit has none, since its moves are secrets until
    /// they are sent.
    pub planned: Option<String>,
}

/// An observation, with what a player needs to get from one match to the next.
#[derive(Serialize)]
pub(super) struct ObservationJson {
    #[serde(flatten)]
    observation: Observation,
    status: Cow<'static, str>,
    expired: bool,
    rematch_id: Option<u64>,
    /// The `board` argument of `submitMoveAt` and similar calls. It is absent if the game has no such calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    packed_board: Option<String>,
    /// The legal moves after which the same player moves again. Only a game with `submitTurnAt` lists them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    continuing_moves: Vec<Move>,
    /// The moves that the request planned. `turn` and `packed_board` are still those on chain, as `submitTurnAt` needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    planned: Vec<Move>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deal: Option<DealJson>,
    #[serde(skip)]
    is_waiting: bool,
}

/// An observation. Only the fields that a dealing client needs are typed here, and /llms.txt lists the others.
#[derive(ToSchema)]
#[schema(as = Observation)]
#[expect(dead_code, reason = "it only describes an answer")]
struct ObservationSchema {
    /// The `turn` argument of a call that names its position.
    turn: u16,
    /// The `board` argument of such a call, in decimal.
    packed_board: Option<String>,
    /// In a game that inherits `StateRules`, the state in hex.
    state: Option<String>,
    deal: Option<DealJson>,
}

/// A match as one player sees it: the observation that engines get, with its `status`, `expired`, `rematch_id`
/// and, in a game that has `submitMoveAt`, `resignAt` and `offerDrawAt`, the `packed_board` that they take. In a turn
/// of several moves it has `continuing_moves`, which can be collected with `planned` and sent with `submitTurnAt`. A game with
/// dice or secrets adds `deal`, which `/llms-dealt.txt` explains.
#[utoipa::path(get, path = "/v1/apps/{address}/matches/{id}",
    params(("address" = String, Path), ("id" = u64, Path), Viewpoint),
    responses(
        (status = OK, body = ObservationSchema, description = "The observation"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn one_match(
    State(gateway): GatewayState,
    params: PathParams<(Address, u64)>,
    viewpoint: QueryParams<Viewpoint>,
) -> JsonResult<ObservationJson> {
    let Path((address, id)) = params?;
    let Query(viewpoint) = viewpoint?;
    if viewpoint.wait && viewpoint.r#as.is_none() {
        return Err(FieldError::new("wait", "needs `as`, the account that waits").into());
    }
    observe(&gateway, address, id, viewpoint).await.map(Json)
}

pub(super) async fn observe(
    gateway: &Gateway,
    address: Address,
    id: u64,
    viewpoint: Viewpoint,
) -> Result<ObservationJson, ApiError> {
    let game = gateway.game(address)?;
    let listing = gateway.apps.get(address)?;
    let started = Instant::now();
    if viewpoint.memory {
        game.wait_for_all_deployments().await?;
    }
    loop {
        let revision = game.status().revision;
        let listing = listing.clone();
        let games = viewpoint.memory.then(|| gateway.deployments_by_game());
        let asked = viewpoint.clone();
        let observe = move |snapshot: GameSnapshot| ObservationJson::new(&listing, snapshot, id, &asked, games);
        let observed = game.query_match(id, observe).await?;
        let Some(left) =
            LONG_POLL_LIMIT.checked_sub(started.elapsed()).filter(|_| viewpoint.wait && observed.is_waiting)
        else {
            return Ok(observed);
        };
        game.wait_for_match_change(id, revision, left).await;
    }
}

impl ObservationJson {
    /// If `games` has the operator's games, the observation includes the memory of the opponent.
    fn new(
        listing: &Listing,
        mut snapshot: GameSnapshot,
        id: u64,
        viewpoint: &Viewpoint,
        games: Option<Vec<GameDeployments>>,
    ) -> Result<Self, ApiError> {
        let found = snapshot.require_match(id)?;
        let now = snapshot.now;
        let address = snapshot.game.address;
        let state = found.state(&mut snapshot.rules, now)?;
        let dealt = found.deal_state(&mut snapshot.rules)?;
        let shown = snapshot.rules.cells(&state.position).and_then(|_| snapshot.rules.legal_moves(&state));
        shown.map_err(|error| ApiError::rules_failed(id, error))?;
        let is_seated = |account: &Address| found.played.players.contains(account);
        let you = match viewpoint.r#as {
            None => state.due_player().unwrap_or(state.player_a),
            Some(asked) => {
                let seated = [asked, call_account::account_of(asked)?].into_iter().find(is_seated);
                let stranger = || FieldError::new("as", format!("{asked} does not play in match {id}"));
                seated.or(state.player_b.is_none().then_some(snapshot.player(asked)?)).ok_or_else(stranger)?
            }
        };
        let line = snapshot.line_of(&found)?;
        let planned_moves = viewpoint.planned.as_deref().unwrap_or_default();
        let preview = TurnPreview::new(snapshot.game, &state, line).after(&mut snapshot.rules, planned_moves)?;
        let continuing_moves = preview.continuing_moves(&mut snapshot.rules);
        let TurnPreview { planned, line, .. } = preview;

        let rivalry =
            games.map(|games| snapshot.rivalry_with_history(you, state.opponent_of(you), &games)).transpose()?;
        let past = rivalry.map(|rivalry| Past::new(&rivalry, Some((address, planned.state()))));

        let draw_offered_by = found.draw_offered_by(&mut snapshot.rules, now)?.unwrap_or_default();
        let has_draws = snapshot.game.edition().has_extras() && dealt.phase() != Phase::Answer;
        let draw_offered_by = has_draws.then_some(draw_offered_by);
        let fields = &listing.manifest.fields;
        let about = About::new(&fields.name, &fields.purpose, &mut snapshot.rules);
        let progress = MatchDetails { line, hand: None, now, draw_offered_by, ending: found.played.ending() };
        let mut observation =
            Observation::of_match(about, address, &mut snapshot.rules, planned.state(), you, progress)?;
        if let Some(position) = &mut observation.position {
            position.turn = state.total_turns;
        }
        let step = NextStep::of(&state, you);
        let wait = match step {
            NextStep::Move => snapshot.safe_wait(&found.played, &state, dealt.phase())?,
            _ => None,
        };
        let is_due = step == NextStep::Move && wait.is_none();
        let seat_status = SeatStatus { is_due, is_forced: snapshot.is_move_automatic(&found, &state), wait };
        let deal = (snapshot.rules.is_dealt() && state.status == Status::Active)
            .then(|| DealJson::new(&dealt, state.seat_of(you), &snapshot.rules, seat_status));
        Ok(Self {
            deal,
            observation: Observation { past, ..observation },
            status: turngrid_client::MatchJson::from(&state).status,
            expired: state.is_expired(),
            packed_board: snapshot.game.edition().has_guarded_writes().then(|| state.position.board().to_string()),
            continuing_moves,
            planned: planned.moves().to_vec(),
            rematch_id: found.played.rematch_id,
            is_waiting: step == NextStep::Wait || (step == NextStep::Move && !is_due),
        })
    }
}

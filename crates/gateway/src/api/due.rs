//! The matches with dice or secrets in which an account must act, in every game.

use std::time::{Duration, Instant};

use alloy_primitives::{Address, hex, keccak256};
use axum::{
    Json,
    extract::{Path, Query, State},
};
use serde::{Deserialize, Serialize};
use turngrid_bindings::limits::LIVE_LIMIT;
use turngrid_client::{NextStep, wire::Failure};
use turngrid_index::store::{IndexedMatch, List};
use utoipa::{IntoParams, ToSchema};

use crate::{
    error::ApiError,
    extract::{GatewayState, JsonResult, PathParams, QueryParams},
    games::{GameSnapshot, LONG_POLL_LIMIT},
    gateway::Gateway,
};

/// On a busy chain every block wakes a waiting request, so it looks at the index no more often than this.
const MIN_INTERVAL: Duration = Duration::from_millis(50);
const TAG_BYTES: usize = 8;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct DueQuery {
    /// The `tag` of the last answer.
    known: Option<String>,
    /// Long-poll: wait for up to this many seconds, and at most 25, until the answer's `tag` is not `known`.
    #[serde(default)]
    wait: u64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct DueMatches {
    /// It changes whenever `matches` does.
    tag: String,
    matches: Vec<DueMatch>,
}

#[derive(Serialize, ToSchema)]
struct DueMatch {
    #[schema(value_type = String)]
    contract: Address,
    match_id: u64,
    /// 0 for A, and 1 for B.
    seat: u8,
    turn: u16,
    phase: String,
    /// The chain's time by which the step must be made. An audit has none.
    deadline: Option<u64>,
}

/// The matches of all games with dice or secrets in which an account, or the call account of a key, must act now. Read
/// a match itself, and check its `deal.is_due`, before you send a secret.
#[utoipa::path(get, path = "/v1/due/{account}", params(("account" = String, Path), DueQuery),
    responses(
        (status = OK, body = DueMatches, description = "The matches"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn due(
    State(gateway): GatewayState,
    params: PathParams<Address>,
    query: QueryParams<DueQuery>,
) -> JsonResult<DueMatches> {
    let Path(account) = params?;
    let Query(query) = query?;
    let until = Instant::now() + Duration::from_secs(query.wait).min(LONG_POLL_LIMIT);
    loop {
        let revision = gateway.games.revision();
        let matches = due_matches(&gateway, account).await?;
        let listed = serde_json::to_vec(&matches).map_err(ApiError::internal)?;
        let tag = hex::encode(&keccak256(listed)[..TAG_BYTES]);
        if query.known.as_ref() != Some(&tag) || Instant::now() >= until {
            return Ok(Json(DueMatches { tag, matches }));
        }
        tokio::time::sleep(MIN_INTERVAL).await;
        tokio::time::timeout_at(until.into(), gateway.games.wait_for_change(revision)).await.ok();
    }
}

async fn due_matches(gateway: &Gateway, account: Address) -> Result<Vec<DueMatch>, ApiError> {
    let mut matches = Vec::new();
    for game in gateway.games.all().into_iter().filter(|game| game.is_dealt) {
        let list = move |mut snapshot: GameSnapshot| {
            let account = snapshot.player(account)?;
            let live = snapshot.db.list(List::LiveOf(account), None, LIVE_LIMIT as u32)?.matches;
            // Rules that fail in one match must not hold up the account's other matches.
            Ok(Vec::from_iter(live.iter().filter_map(|found| DueMatch::of(found, account, &mut snapshot).ok()?)))
        };
        matches.extend(game.query(list).await?);
    }
    Ok(matches)
}

impl DueMatch {
    fn of(found: &IndexedMatch, account: Address, snapshot: &mut GameSnapshot) -> Result<Option<Self>, ApiError> {
        let state = found.state(&mut snapshot.rules, snapshot.now)?;
        if NextStep::of(&state, account) != NextStep::Move {
            return Ok(None);
        }
        let phase = found.deal_state(&mut snapshot.rules)?.phase();
        Ok(snapshot.safe_wait(&found.played, &state, phase)?.is_none().then(|| Self {
            contract: snapshot.game.address,
            match_id: found.id,
            seat: state.seat_of(account) as u8,
            turn: state.total_turns,
            phase: format!("{phase:?}"),
            deadline: state.deadline,
        }))
    }
}

//! The routes about the chain and about apps of any kind.

use alloy_json_abi::Function;
use alloy_primitives::{Address, U256};
use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use turngrid_client::{chain::Call, keys, wire::*};
use turngrid_evm::json as abi_json;

use super::named_call::NamedCall;
use crate::{
    error::ApiError,
    extract::{GatewayState, JsonBody, JsonResult, PathParams},
    gateway::Gateway,
};

/// Runs a call on any contract without sending it.
#[utoipa::path(post, path = "/v1/read", request_body = ReadRequest,
    responses(
        (status = OK, body = ReadResponse, description = "What the call returned"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn read(State(gateway): GatewayState, body: JsonBody<ReadRequest>) -> JsonResult<ReadResponse> {
    let Json(ReadRequest { contract, function, args, returns }) = body?;
    gateway
        .run_blocking(move |gateway| {
            let named_call = NamedCall { contract, function: &function, args: &args };
            let (function, data) = named_call.encode(gateway, returns.as_deref())?;
            let answer = run(gateway, &function, &Call { to: contract, data, ..Call::default() });
            answer.map(Json).map_err(|error| named_call.explain(gateway, error))
        })
        .await
}

/// Runs the manifest's `read_verification` for an account, which shows whether the account has made the app's first
/// call.
#[utoipa::path(get, path = "/v1/apps/{address}/verification/{account}",
    params(("address" = String, Path), ("account" = String, Path)),
    responses(
        (status = OK, body = Verification, description = "What the read returned"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn verification(
    State(gateway): GatewayState,
    params: PathParams<(Address, Address)>,
) -> JsonResult<Verification> {
    let Path((address, account)) = params?;
    gateway
        .run_blocking(move |gateway| {
            let manifest = &gateway.apps.get(address)?.manifest;
            let (call, expected) = manifest.read(account)?;
            let ReadResponse { result, data } = run(gateway, &manifest.read_function()?, &call)?;
            Ok(Json(Verification { result, is_expected: data == expected }))
        })
        .await
}

/// Lists the apps, with their manifests and their call and caller counts.
#[utoipa::path(get, path = "/v1/apps",
    responses(
        (status = OK, body = Apps, description = "The apps"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn apps(State(gateway): GatewayState) -> JsonResult<Apps> {
    let chain_id = gateway.chain_id;
    let factory = gateway.relayer.factory();
    gateway.run_blocking(move |gateway| Ok(Json(Apps { chain_id, factory, apps: gateway.apps.all()? }))).await
}

/// Publishes a manifest, which lists its app and gives it a page. Only the first publisher may replace it.
#[utoipa::path(post, path = "/v1/sites", request_body = SiteRequest,
    responses(
        (status = OK, body = App, description = "The app as it is now listed"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn sites(State(gateway): GatewayState, body: JsonBody<SiteRequest>) -> JsonResult<App> {
    let Json(SiteRequest { publisher, manifest, revision, signature }) = body?;
    gateway
        .run_blocking(move |gateway| {
            if keys::signer_of(site_digest(&manifest, revision, gateway.chain_id), &signature) != Some(publisher) {
                return Err(ApiError::new(StatusCode::UNAUTHORIZED, format!("{publisher} did not sign this site")));
            }
            gateway.rates.admit(publisher)?;
            let app = gateway.apps.publish(publisher, manifest, revision)?;
            gateway.games.add(app.address, None)?;
            Ok(Json(app))
        })
        .await
}

/// The chain's id, its latest block, its time, and the time up to which its blocks are safe.
#[utoipa::path(get, path = "/v1/chain",
    responses(
        (status = OK, body = ChainInfo, description = "Where the chain stands"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn chain(State(gateway): GatewayState) -> JsonResult<ChainInfo> {
    gateway
        .run_blocking(|gateway| {
            // The safe time is read first, so that it never vouches for a block that is later than the head.
            let safe_time = gateway.chain.safe_time()?;
            let head = gateway.chain.head()?;
            Ok(Json(ChainInfo {
                chain_id: gateway.chain_id,
                factory: gateway.relayer.factory(),
                block: head.block.number,
                block_hash: head.block.hash,
                time: head.now,
                safe_time,
                block_interval_ms: gateway.chain.block_interval()?.as_millis() as u64,
                bots: gateway.bots.clone(),
            }))
        })
        .await
}

/// An account's balance, nonce and code. With the code, a client can run a game's rules or simulate a call locally.
#[utoipa::path(get, path = "/v1/accounts/{address}", params(("address" = String, Path)),
    responses(
        (status = OK, body = AccountInfo, description = "The account"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn account(State(gateway): GatewayState, params: PathParams<Address>) -> JsonResult<AccountInfo> {
    let Path(address) = params?;
    let found = gateway.run_blocking(move |gateway| Ok(gateway.chain.account(address)?)).await?;
    Ok(Json(AccountInfo { balance: found.balance, nonce: found.nonce, code: found.code }))
}

/// The value in one storage slot of an account.
#[utoipa::path(get, path = "/v1/accounts/{address}/storage/{slot}",
    params(("address" = String, Path), ("slot" = String, Path)),
    responses(
        (status = OK, body = Slot, description = "The slot"),
        (status = "default", body = Failure, description = "What went wrong")))]
pub(super) async fn storage(State(gateway): GatewayState, params: PathParams<(Address, U256)>) -> JsonResult<Slot> {
    let Path((address, slot)) = params?;
    gateway.run_blocking(move |gateway| Ok(Json(Slot { value: gateway.chain.storage(address, slot)? }))).await
}

fn run(gateway: &Gateway, function: &Function, call: &Call) -> Result<ReadResponse, ApiError> {
    let data = gateway.relayer.read(call)?;
    if !abi_json::is_proportionate(function, &data) {
        let why =
            "returns: the data points at the same values over and over, so it would decode to far more than its size";
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, why));
    }
    let decoded = abi_json::decode_result(function, &data).filter(|result| !result.is_null() || data.is_empty());
    Ok(ReadResponse { result: decoded.unwrap_or_else(|| data.to_string().into()), data })
}

//! The `/v1` routes. Their doc comments become the OpenAPI document.

mod calls;
mod games;
mod guide;
mod hints;
mod observation;
mod player;

use std::sync::Arc;

use alloy_json_abi::Function;
use alloy_primitives::{Address, Bytes, U256};
use axum::{
    Json,
    extract::{
        Path, Query, State,
        rejection::{JsonRejection, PathRejection, QueryRejection},
    },
    http::StatusCode,
};
pub(crate) use guide::guide;
use hints::Asked;
use turngrid_bindings::{ARTIFACTS, GAS_CAP};
use turngrid_client::{chain::Call, keys, wire::*};
use turngrid_evm::json::{self as abi_json, FieldError};
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Gateway, error::ApiError};

pub(crate) type Shared = State<Arc<Gateway>>;
type Body<T> = Result<Json<T>, JsonRejection>;
pub(crate) type Params<T> = Result<Path<T>, PathRejection>;
pub(crate) type Options<T> = Result<Query<T>, QueryRejection>;
pub(crate) type Answer<T> = Result<Json<T>, ApiError>;

#[derive(OpenApi)]
#[openapi(info(title = "TurnGrid gateway"))]
struct Document;

pub(crate) fn routes() -> OpenApiRouter<Arc<Gateway>> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(read))
        .merge(calls::routes())
        .routes(routes!(apps))
        .routes(routes!(sites))
        .routes(routes!(chain))
        .routes(routes!(account))
        .routes(routes!(storage))
        .routes(routes!(verification))
        .merge(games::routes())
}

/// Runs a call on any contract without sending it.
#[utoipa::path(post, path = "/v1/read", request_body = ReadRequest,
    responses(
        (status = OK, body = ReadResponse, description = "What the call returned"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn read(State(gateway): Shared, body: Body<ReadRequest>) -> Answer<ReadResponse> {
    let Json(ReadRequest { contract, function, args, returns }) = body?;
    gateway
        .work(move |gateway| {
            let asked = Asked { contract, function: &function, args: &args };
            let (function, data) = asked.encode(gateway, returns.as_deref())?;
            let answer = run(gateway, &function, &Call { to: contract, data, ..Call::default() });
            answer.map(Json).map_err(|error| asked.explain(gateway, error))
        })
        .await
}

/// Makes the read that verifies an app's first call, for an account.
#[utoipa::path(get, path = "/v1/apps/{address}/verification/{account}",
    params(("address" = String, Path), ("account" = String, Path)),
    responses(
        (status = OK, body = Verification, description = "What the read returned"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn verification(State(gateway): Shared, params: Params<(Address, Address)>) -> Answer<Verification> {
    let Path((address, account)) = params?;
    gateway
        .work(move |gateway| {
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
async fn apps(State(gateway): Shared) -> Answer<Apps> {
    let (chain_id, factory) = (gateway.chain_id, gateway.relay.factory);
    gateway.work(move |gateway| Ok(Json(Apps { chain_id, factory, apps: gateway.apps.all()? }))).await
}

/// Publishes a manifest, which lists its app and gives it a page. Only the first publisher may replace it.
#[utoipa::path(post, path = "/v1/sites", request_body = SiteRequest,
    responses(
        (status = OK, body = App, description = "The app as it is now listed"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn sites(State(gateway): Shared, body: Body<SiteRequest>) -> Answer<App> {
    let Json(SiteRequest { publisher, manifest, revision, signature }) = body?;
    gateway
        .work(move |gateway| {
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

/// The chain's id, its latest block and its time.
#[utoipa::path(get, path = "/v1/chain",
    responses(
        (status = OK, body = ChainInfo, description = "Where the chain stands"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn chain(State(gateway): Shared) -> Answer<ChainInfo> {
    let (chain_id, factory) = (gateway.chain_id, gateway.relay.factory);
    let head = gateway.work(|gateway| Ok(gateway.chain().head()?)).await?;
    Ok(Json(ChainInfo { chain_id, factory, block: head.block.number, block_hash: head.block.hash, time: head.now }))
}

/// An account. With its code, a client can search a game's rules or simulate a call.
#[utoipa::path(get, path = "/v1/accounts/{address}", params(("address" = String, Path)),
    responses(
        (status = OK, body = AccountInfo, description = "The account"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn account(State(gateway): Shared, params: Params<Address>) -> Answer<AccountInfo> {
    let Path(address) = params?;
    let found = gateway.work(move |gateway| Ok(gateway.chain().account(address)?)).await?;
    Ok(Json(AccountInfo { balance: found.balance, nonce: found.nonce, code: found.code }))
}

/// A storage slot.
#[utoipa::path(get, path = "/v1/accounts/{address}/storage/{slot}",
    params(("address" = String, Path), ("slot" = String, Path)),
    responses(
        (status = OK, body = Slot, description = "The slot"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn storage(State(gateway): Shared, params: Params<(Address, U256)>) -> Answer<Slot> {
    let Path((address, slot)) = params?;
    gateway.work(move |gateway| Ok(Json(Slot { value: gateway.chain().storage(address, slot)? }))).await
}

fn run(gateway: &Gateway, function: &Function, call: &Call) -> Result<ReadResponse, ApiError> {
    let data = gateway.node.read_with_gas(call, GAS_CAP)?;
    if data.is_empty() {
        gateway.chain().contract_code(call.to)?;
    }
    if !abi_json::is_proportionate(function, &data) {
        let why =
            "returns: the data points at the same values over and over, so it would decode to far more than its size";
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, why));
    }
    let decoded = abi_json::decode_result(function, &data).filter(|result| !result.is_null() || data.is_empty());
    Ok(ReadResponse { result: decoded.unwrap_or_else(|| data.to_string().into()), data })
}

impl Asked<'_> {
    /// The function, and the calldata.
    fn encode(&self, gateway: &Gateway, returns: Option<&str>) -> Result<(Function, Bytes), ApiError> {
        let function = resolve(gateway, self.contract, self.function, returns);
        let function = function.map_err(|error| self.explain_field(gateway, error))?;
        let data = abi_json::encode_call(&function, self.args)?;
        Ok((function, data))
    }
}

/// The function that a request names, with its result's type if the request, this build or the manifest gives it.
fn resolve(gateway: &Gateway, contract: Address, name: &str, returns: Option<&str>) -> Result<Function, FieldError> {
    let built_in = || ARTIFACTS.iter().flat_map(|artifact| artifact.abi.functions()).cloned();
    if !name.contains('(') {
        let mut named = built_in().filter(|function| function.name == name);
        let only = named.next().filter(|first| named.all(|other| other.selector() == first.selector()));
        return only.ok_or_else(|| FieldError::new("function", "must be a whole signature, as `name(uint256)` is"));
    }
    let asked = abi_json::parse_function(name, returns)?;
    if !asked.outputs.is_empty() {
        return Ok(asked);
    }
    let of_manifest = gateway.apps.get(contract).ok().and_then(|listing| listing.manifest.read_function().ok());
    let is_asked = |known: &Function| known.name == asked.name && known.selector() == asked.selector();
    Ok(built_in().chain(of_manifest).find(is_asked).unwrap_or(asked))
}

//! The `/v1` routes. Their doc comments become the OpenAPI document.

use std::sync::Arc;

use alloy_json_abi::Function;
use alloy_primitives::{Address, U256};
use axum::{
    Json,
    extract::{
        Path, State,
        rejection::{JsonRejection, PathRejection},
    },
    http::StatusCode,
};
use turngrid_bindings::{ARTIFACTS, GAS_CAP, MuseCallFactory::executeCall, call_digest};
use turngrid_client::{
    Game,
    chain::{Call, call_account},
    keys,
    wire::*,
};
use turngrid_evm::json::{self as abi_json, FieldError};
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Gateway, error::ApiError};

type Shared = State<Arc<Gateway>>;
type Body<T> = Result<Json<T>, JsonRejection>;
type Params<T> = Result<Path<T>, PathRejection>;
type Answer<T> = Result<Json<T>, ApiError>;

#[derive(OpenApi)]
#[openapi(info(title = "TurnGrid gateway"))]
struct Document;

pub(crate) fn routes() -> OpenApiRouter<Arc<Gateway>> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(read))
        .routes(routes!(call))
        .routes(routes!(apps))
        .routes(routes!(sites))
        .routes(routes!(chain))
        .routes(routes!(account))
        .routes(routes!(storage))
        .routes(routes!(match_events))
}

/// Runs a call on any contract without sending it.
#[utoipa::path(post, path = "/v1/read", request_body = ReadRequest,
    responses(
        (status = OK, body = ReadResponse, description = "What the call returned"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn read(State(gateway): Shared, body: Body<ReadRequest>) -> Answer<ReadResponse> {
    let Json(request) = body?;
    gateway
        .work(move |gateway| {
            let function = resolve(gateway, request.contract, &request.function, request.returns.as_deref())?;
            let data = abi_json::encode_call(&function, &request.args)?;
            let data = gateway.node.read_with_gas(&Call { to: request.contract, data, ..Call::default() }, GAS_CAP)?;
            if data.is_empty() {
                gateway.chain().contract_code(request.contract)?;
            }
            if !abi_json::is_proportionate(&function, &data) {
                let why = "returns: the data points at the same values over and over, so it would decode to far more than its size";
                return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, why));
            }
            let decoded =
                abi_json::decode_result(&function, &data).filter(|result| !result.is_null() || data.is_empty());
            Ok(Json(ReadResponse { result: decoded.unwrap_or_else(|| data.to_string().into()), data }))
        })
        .await
}

/// Simulates a signed call to a listed app, relays it through the owner's call account, and waits until it is mined.
/// Repeating a request is safe: it is answered with the first one's result.
#[utoipa::path(post, path = "/v1/call", request_body = CallRequest,
    responses(
        (status = OK, body = CallResponse, description = "The call was mined"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn call(State(gateway): Shared, body: Body<CallRequest>) -> Answer<CallResponse> {
    let Json(CallRequest { contract, function, args, owner, nonce, expiry, signature }) = body?;
    gateway
        .work(move |gateway| {
            gateway.apps.admit(contract)?;
            let signature = keys::canonical(&signature).unwrap_or(signature);
            let data = abi_json::encode_call(&resolve(gateway, contract, &function, None)?, &args)?;
            let signed = executeCall { owner, target: contract, data, nonce, expiry, signature };
            let account = call_account::account_of(owner)?;
            let digest = call_digest(&signed, account, gateway.chain_id);
            if keys::signer_of(digest, &signed.signature) != Some(owner) {
                let why =
                    format!("{owner} did not sign this call, for account {account} on chain {}", gateway.chain_id);
                return Err(ApiError::new(StatusCode::UNAUTHORIZED, why));
            }
            gateway.rates.admit(owner)?;

            let (mined, repeated) = gateway.relay.relay(digest, &signed)?;
            let (tx_hash, events) = (mined.hash.unwrap_or_default(), mined.logs.iter().map(Event::from).collect());
            Ok(Json(CallResponse { tx_hash, block: mined.block, gas_used: mined.gas_used, account, events, repeated }))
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
            gateway.apps.publish(publisher, manifest, revision).map(Json)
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

/// The events of one match of a listed game, oldest first.
#[utoipa::path(get, path = "/v1/apps/{address}/matches/{id}/events",
    params(("address" = String, Path), ("id" = u64, Path)),
    responses(
        (status = OK, body = Vec<TimedEvent>, description = "The events"),
        (status = "default", body = Failure, description = "What went wrong")))]
async fn match_events(State(gateway): Shared, params: Params<(Address, u64)>) -> Answer<Vec<TimedEvent>> {
    let Path((address, id)) = params?;
    let logs = gateway
        .work(move |gateway| {
            let (game, mut logs) = (gateway.game(address)?, Vec::new());
            let (from, to) = (game.first_block()?, game.chain.head()?.block.number);
            game.chain
                .logs(turngrid_client::chain::LogQuery { address, from, to, match_id: Some(id) }, &mut |log| {
                    logs.push(log)
                })?;
            Ok(logs)
        })
        .await?;
    Ok(Json(
        logs.iter()
            .map(|entry| TimedEvent { event: (&entry.log).into(), block: entry.block, time: entry.time })
            .collect(),
    ))
}

impl Gateway {
    /// A listed app, to be read as a game.
    pub(crate) fn game(&self, address: Address) -> Result<Game, ApiError> {
        self.apps.get(address)?;
        Ok(Game::open(self.node.clone(), address, None)?)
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
    let of_manifest = gateway.apps.get(contract).ok().and_then(|listing| listing.manifest.read_function().ok());
    let is_asked = |known: &Function| known.name == asked.name && known.selector() == asked.selector();
    Ok(built_in().chain(of_manifest).find(is_asked).filter(|_| asked.outputs.is_empty()).unwrap_or(asked))
}

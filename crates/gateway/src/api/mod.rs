//! The routes for programs. Their doc comments become the OpenAPI document.

mod calls;
mod contracts;
mod deal;
mod due;
mod guide;
mod lists;
mod named_call;
mod observation;
mod player;

use std::sync::Arc;

use axum::{Json, Router, routing::get};
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::gateway::Gateway;

#[derive(OpenApi)]
#[openapi(info(title = "TurnGrid gateway"))]
struct Document;

pub(crate) fn routes() -> Router<Arc<Gateway>> {
    let (router, document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(contracts::read))
        .routes(routes!(calls::prepare))
        .routes(routes!(calls::call))
        .routes(routes!(contracts::apps))
        .routes(routes!(contracts::sites))
        .routes(routes!(contracts::chain))
        .routes(routes!(contracts::account))
        .routes(routes!(contracts::storage))
        .routes(routes!(contracts::verification))
        .routes(routes!(observation::one_match))
        .routes(routes!(due::due))
        .routes(routes!(lists::lobby))
        .routes(routes!(player::player))
        .routes(routes!(lists::standings))
        .routes(routes!(lists::match_events))
        .routes(routes!(lists::events))
        .split_for_parts();
    router
        .route("/openapi.json", get(Json(document)))
        .route("/llms.txt", get(guide::guide))
        .route("/SKILL.md", get(guide::skill))
        .route("/llms-dealt.txt", get(include_str!("../../templates/llms-dealt.txt")))
}

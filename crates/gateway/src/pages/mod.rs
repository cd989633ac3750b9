//! Pages for people. The templates escape all text, and the one script only swaps in what they rendered.

mod cards;
mod index;

use std::sync::Arc;

use alloy_primitives::{Address, U256};
use askama::Template;
use axum::{
    Router,
    extract::{Path, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use cards::{Board, MatchCard, Player};
pub(crate) use index::Indexes;
use index::Overview;
use serde_json::json;
use turngrid_client::{
    Game,
    memory::{self, Rivalry, Thoughts},
    wire::App,
};

use crate::{Gateway, error::ApiError};

const RIVALRY_LENGTH: usize = 20;

type Shared = State<Arc<Gateway>>;

pub(crate) fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(home))
        .route("/apps/{address}", get(app))
        .route("/apps/{address}/matches/{id}", get(replay))
        .route("/apps/{address}/rivalries/{a}/{b}", get(rivalry))
        .route("/assets/style.css", get(([(CONTENT_TYPE, "text/css")], include_str!("../../assets/style.css"))))
        .route("/assets/live.js", get(([(CONTENT_TYPE, "text/javascript")], include_str!("../../assets/live.js"))))
}

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    chain_id: u64,
    apps: Vec<App>,
}

#[derive(Template)]
#[template(path = "app.html")]
struct AppPage {
    app: App,
    first_call: String,
    verification: String,
    overview: Option<Overview>,
}

#[derive(Template)]
#[template(path = "match.html")]
struct MatchPage {
    app: App,
    now: u64,
    card: MatchCard,
    start: Board,
    steps: Vec<Step>,
    thoughts: [Thoughts; 2],
}

struct Step {
    seat: &'static str,
    chosen: u8,
    board: Board,
    tag: Option<String>,
}

#[derive(Template)]
#[template(path = "rivalry.html")]
struct RivalryPage {
    app: App,
    now: u64,
    players: [Player; 2],
    rivalry: Rivalry,
    cards: Vec<MatchCard>,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    message: String,
}

async fn home(State(gateway): Shared) -> Response {
    render(gateway, |gateway| Ok(HomePage { chain_id: gateway.chain_id, apps: gateway.apps.all()? })).await
}

async fn app(State(gateway): Shared, Path(address): Path<Address>) -> Response {
    render(gateway, move |gateway| {
        let (app, game) = open(gateway, address)?;
        let body = |field: &str| {
            let call = &app.manifest[field];
            format!(
                "{:#}",
                json!({ "contract": address.to_string(), "function": call["function"], "args": call["args"] })
            )
        };
        let overview = if game.rules().is_ok() { Some(gateway.indexes.overview(&game)?) } else { None };
        Ok(AppPage { first_call: body("first_call"), verification: body("read_verification"), overview, app })
    })
    .await
}

async fn replay(State(gateway): Shared, Path((address, id)): Path<(Address, u64)>) -> Response {
    render(gateway, move |gateway| {
        let (app, game) = open(gateway, address)?;
        let (mut rules, view, played) = (game.rules()?, game.view(id)?, game.past_match(id)?);
        let mut steps = Vec::new();
        for ((made, cells), turn) in played.moves.iter().zip(rules.replay(played.line())?).zip(0..) {
            let (seat, tag) = (if made.by_a { "a" } else { "b" }, memory::note(&game, played.tag_of(turn))?);
            steps.push(Step { seat, chosen: made.chosen, board: Board::new(cells, rules.columns), tag });
        }
        let thoughts_of = |player| Thoughts::read(&game, U256::from(id), player);
        Ok(MatchPage {
            app,
            now: game.chain.head()?.now,
            start: Board::new(rules.cells(rules.initial)?, rules.columns),
            steps,
            thoughts: [thoughts_of(view.playerA)?, thoughts_of(view.playerB)?],
            card: MatchCard::new(&view, rules.columns),
        })
    })
    .await
}

async fn rivalry(State(gateway): Shared, Path((address, a, b)): Path<(Address, Address, Address)>) -> Response {
    render(gateway, move |gateway| {
        let (app, game) = open(gateway, address)?;
        let (columns, rivalry) = (game.rules()?.columns, Rivalry::read(&game, a, b, RIVALRY_LENGTH)?);
        let cards = rivalry.encounters.iter().map(|encounter| MatchCard::new(&encounter.view, columns)).collect();
        Ok(RivalryPage { app, now: game.chain.head()?.now, players: [Player(a), Player(b)], rivalry, cards })
    })
    .await
}

fn open(gateway: &Gateway, address: Address) -> Result<(App, Game), ApiError> {
    Ok((gateway.apps.describe(&*gateway.apps.get(address)?)?, gateway.game(address)?))
}

async fn render<P: Template>(
    gateway: Arc<Gateway>,
    page: impl FnOnce(&Gateway) -> Result<P, ApiError> + Send + 'static,
) -> Response {
    match gateway.work(|gateway| page(gateway)?.render().map_err(ApiError::internal)).await {
        Ok(html) => Html(html).into_response(),
        Err(error) => {
            let unknown = error.problem.revert.as_ref().is_some_and(|revert| revert.name == "UnknownMatch");
            let status = if unknown { StatusCode::NOT_FOUND } else { error.status };
            let page = ErrorPage { message: error.problem.message };
            (status, Html(page.render().unwrap_or_default())).into_response()
        }
    }
}

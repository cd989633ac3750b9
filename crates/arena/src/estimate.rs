//! What a season would cost: each model is asked once, and a few rounds of random moves count the requests.

use std::{collections::BTreeMap, mem, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use serde::Serialize;
use serde_json::json;
use turngrid_agent::strategy::{
    Accounting, AnswerSource, Effort, Exchange, ExternalPlayer, Failure, PlayerKind, PlayerRequest, Reply,
    SpendingLimit, Tokens, rng_from,
};
use turngrid_client::{Game, observation::Request};

use super::{
    ChainMode, Options, Results, Season,
    answers::AnswerStore,
    finished::FinishedMatches,
    round_length,
    workers::{self, RunState},
};
use crate::Result;

/// The rounds that are simulated. After this many, a pair's history in the prompt has reached its full length.
const SIMULATED_ROUNDS: u64 = 8;
/// The bytes that a note is taken to have.
const NOTE_LENGTH: usize = 400;

/// What one model would be asked in a season.
#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    /// The player.
    pub name: String,
    /// The model that answered, as its server names it.
    pub served_by: Option<String>,
    /// Whether the model's one real answer was a legal move.
    pub is_usable: bool,
    /// The expected number of requests.
    pub questions: u64,
    /// The expected number of input tokens.
    pub prompt_tokens: u64,
    /// The expected number of output tokens.
    pub completion_tokens: u64,
    /// The expected cost, if the model has a price.
    pub cost: Option<f64>,
}

/// A model's one real answer.
struct Sample {
    bytes: usize,
    tokens: Tokens,
    served_by: Option<String>,
}

#[derive(Default)]
struct DryRun(Mutex<BTreeMap<String, Sample>>);

impl AnswerSource for DryRun {
    /// Counts a prompt's bytes in place of its tokens. The estimate converts them later, at the rate of the real
    /// answer.
    fn answer(
        &self,
        player_request: &PlayerRequest,
        to: &dyn ExternalPlayer,
        number: u64,
        player: &str,
        accounting: &mut Accounting,
    ) -> Result<Reply, Failure> {
        let observation = &player_request.observation;
        let bytes = observation.prompt().len();
        let mut samples = self.0.lock();
        *accounting.effort += Effort { questions: 1, prompt_tokens: bytes as u64, ..Effort::default() };
        if observation.request == Request::Move && !to.is_program() && !samples.contains_key(player) {
            let before = mem::take(accounting.effort);
            let mut exchange = Exchange::default();
            let reply = player_request.send(to, accounting, &mut exchange);
            *accounting.effort = before;
            samples.insert(player.to_owned(), Sample { bytes, tokens: exchange.tokens, served_by: exchange.model });
            return reply;
        }
        let state = observation.position.as_ref();
        let chosen = state.and_then(|it| it.legal_move_names.choose(&mut rng_from((number, it.turn, observation.you))));
        let note = "A note. ".repeat(NOTE_LENGTH / 8);
        Ok(Reply::Text(
            json!({ "move": chosen, "opening": note, "retrospective": note, "hypothesis": note }).to_string(),
        ))
    }
}

impl AnswerStore for DryRun {}

/// Estimates what a season's models would cost. Each model gets one real request, and no engine is run. Nothing is
/// saved, and the budget applies to these requests alone.
///
/// # Errors
///
/// Fails if the season could not be played, or if a model's server gives no answer.
pub fn estimate(season: &Season, games: &[Game], options: &Options) -> Result<Vec<Estimate>> {
    let matches = season.matches.min(SIMULATED_ROUNDS * round_length(season.players.len()));
    let mut short = Season { matches, ..season.clone() };
    // No real match is played, so the estimate need not vary with a secret seed.
    short.randomness.seed = Some(super::DEFAULT_SEED);
    for bot in short.players.iter_mut().filter(|player| player.is_built_in()) {
        bot.kind = PlayerKind::BuiltIn("random");
    }
    let unsaved = Options {
        setup: options.setup.clone(),
        halt: options.halt.clone(),
        max_wait: Duration::ZERO,
        ..Options::default()
    };
    let tournament = short.tournament(games, &ChainMode::Private, &unsaved)?;
    let dry_run = Arc::new(DryRun::default());
    let state = RunState {
        answers: dry_run.clone(),
        spending: SpendingLimit::new(options.budget),
        finished: FinishedMatches::default(),
        folder: None,
    };
    let outcome = workers::play_all(&tournament, state, &unsaved, &drop)?;
    if let Some(cause) = outcome.stopped_by {
        return Err(cause);
    }

    let samples = dry_run.0.lock();
    let scale = season.matches as f64 / matches as f64;
    let players = Results::of(&tournament, outcome)?.table.players.into_iter().zip(&season.players);
    let estimates = players.filter_map(|(standing, player)| {
        let Sample { bytes, tokens, served_by } = samples.get(&player.name)?;
        let tokens_per_byte = tokens.read as f64 / *bytes as f64;
        let questions = (standing.effort.questions as f64 * scale) as u64;
        let prompt_tokens = (standing.effort.prompt_tokens as f64 * scale * tokens_per_byte) as u64;
        let completion_tokens = questions * tokens.written;
        Some(Estimate {
            name: standing.name,
            served_by: served_by.as_ref().map(|name| options.secrets.redact(name)),
            is_usable: standing.effort.bad_answers == 0,
            questions,
            prompt_tokens,
            completion_tokens,
            cost: player.settings.price.map(|price| price.of(prompt_tokens, completion_tokens)),
        })
    });
    Ok(estimates.collect())
}

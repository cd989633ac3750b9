//! A language model as a player: its prompt, and the JSON schema that its answer must follow.

mod endpoint;
mod meter;
mod response;
mod settings;
mod token_limit;
mod truncation;

use endpoint::Endpoint;
use parking_lot::Mutex;
use response::{Fault, FaultKind};
use serde_json::{Value, json};
use token_limit::Limit;
use turngrid_bindings::limits::NOTE_LIMIT;
use turngrid_client::{keys::Environment, observation::Request};

use super::{
    Accounting, Failure,
    request::{Exchange, ExternalPlayer, PlayerRequest, Reply},
};
use crate::Result;

pub use settings::{ModelSettings, Price};

const ROLE: &str = "You play a two-player game, and you play to win. Your reasoning is private. Your other texts are \
                    published, and your opponent can read them. Answer with one JSON object and nothing else.";
/// In characters. It stops a model that rambles. llama.cpp refuses a schema with a longer limit.
const REASONING_LIMIT: usize = 1999;

pub struct Model {
    name: String,
    settings: ModelSettings,
    endpoint: Endpoint,
    /// The fullest form of the schema that the server is not known to refuse.
    schema: Mutex<Schema>,
}

/// How much of the answer's schema is sent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Schema {
    None,
    WithoutLengths,
    Whole,
}

impl Model {
    pub fn new(name: &str, settings: &ModelSettings, environment: &Environment) -> Result<Self> {
        let endpoint = Endpoint::new(name, settings, environment)?;
        let schema = Mutex::new(Schema::Whole);
        Ok(Self { name: name.to_owned(), settings: settings.clone(), endpoint, schema })
    }

    fn request(&self, player_request: &PlayerRequest, schema: Schema) -> Value {
        let (task, mut fields) = task(player_request, schema == Schema::Whole);
        let meaning = "your thinking, before you decide. It is not published";
        fields.insert(
            0,
            Field { name: "reasoning", meaning, schema: text_schema(REASONING_LIMIT, schema == Schema::Whole) },
        );
        let meanings: String = fields.iter().map(|field| format!("\n\"{}\": {}", field.name, field.meaning)).collect();
        let prompt =
            format!("{}\n\n{task} Answer with a JSON object that has:{meanings}", player_request.observation.prompt());
        let role = self.settings.prompt.iter().fold(ROLE.to_owned(), |role, more| format!("{role}\n\n{more}"));
        let mut request = Value::Object(self.settings.params.clone());
        request["model"] = json!(self.name);
        request["messages"] = json!([{ "role": "system", "content": role }, { "role": "user", "content": prompt }]);
        if schema != Schema::None {
            request["response_format"] = response_format(&fields);
        }
        request
    }

    /// Remembers that the server needs a simpler schema. Servers have no common way to say what they refuse, so the
    /// cause is certain only once the same request succeeds with the simpler schema.
    fn remember_schema(&self, schema: Schema, refusal: &Fault, accounting: &mut Accounting) {
        let mut known = self.schema.lock();
        if schema < *known {
            *known = schema;
            let dropped = if schema == Schema::None { "a schema" } else { "the schema's maxLength" };
            accounting.warnings.push(format!("the model is now asked without {dropped}, since {}", refusal.message));
        }
    }

    /// Asks with as much of the schema as the server accepts.
    fn ask(
        &self,
        player_request: &PlayerRequest,
        limit: Limit,
        accounting: &mut Accounting,
        exchange: &mut Exchange,
    ) -> Result<Reply, Fault> {
        let mut schema = *self.schema.lock();
        let mut refusal = None;
        loop {
            let request = self.request(player_request, schema);
            exchange.prompt = request["messages"].clone();
            let fault = match self.endpoint.complete(&request, limit, player_request.time, accounting, exchange) {
                Ok(reply) => {
                    refusal.iter().for_each(|refusal| self.remember_schema(schema, refusal, accounting));
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            schema = match (fault.kind, schema) {
                // A refusal that gives no reason may be temporary, so the same request is sent once more.
                (FaultKind::BadRequest, _) if refusal.is_none() => schema,
                (FaultKind::BadRequest | FaultKind::BadSchema, Schema::Whole) => Schema::WithoutLengths,
                (FaultKind::BadRequest | FaultKind::BadSchema, Schema::WithoutLengths) => Schema::None,
                (FaultKind::NothingGenerated, Schema::Whole | Schema::WithoutLengths) => Schema::None,
                _ => return Err(fault),
            };
            refusal = Some(fault);
        }
    }
}

impl ExternalPlayer for Model {
    /// The token limit is not the model's choice, so a request that fails because of the limit is sent again with
    /// another limit.
    fn respond(
        &self,
        player_request: &PlayerRequest,
        accounting: &mut Accounting,
        exchange: &mut Exchange,
    ) -> Result<Reply, Failure> {
        loop {
            let _turn = self.endpoint.await_first_limit(accounting);
            let limit = self.endpoint.next_limit(accounting);
            let fault = match self.ask(player_request, limit, accounting, exchange) {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let prompt_bytes = exchange.prompt.to_string().len() as u64;
            let has_another_limit = fault.kind == FaultKind::LimitTooLow
                || self.endpoint.token_limit.review_refusal(limit, fault.kind, prompt_bytes);
            if !has_another_limit {
                return Err(self.endpoint.failure(fault, accounting));
            }
        }
    }

    fn is_program(&self) -> bool {
        false
    }
}

/// A field of an answer.
struct Field {
    name: &'static str,
    meaning: &'static str,
    schema: Value,
}

fn task(player_request: &PlayerRequest, has_lengths: bool) -> (&'static str, Vec<Field>) {
    let field = |name, meaning, schema| Field { name, meaning, schema };
    let note = || text_schema(NOTE_LIMIT, has_lengths);
    match (&player_request.observation.position, player_request.observation.request) {
        (Some(position), Request::Move) => {
            let legal = json!({ "type": "string", "enum": position.legal_move_names });
            // If the schema had a boolean for resigning, a small model would sometimes set it by chance. From a list of
            // words, the model picks the usual one.
            let (actions, meaning): (&[_], _) = match (position.can_offer_draw, position.draw_offered) {
                (false, _) => (&["move", "resign"], r#""move", or "resign" to give up"#),
                (true, false) => (&["move", "offer_draw", "resign"], r#""move", or else "offer_draw" or "resign""#),
                (true, true) => (&["move", "accept_draw", "resign"], r#""move", or else "accept_draw" or "resign""#),
            };
            let mut fields = vec![
                field("action", meaning, json!({ "type": "string", "enum": actions })),
                field("move", "the name of one of the legal moves, as a string", legal),
                field("tag", "an empty string, or a few words on why if the move is a surprise", note()),
            ];
            // No schema can restrict later moves to legal ones, so after a bad answer the model is asked for one move
            // at a time.
            if player_request.may_move_again && player_request.observation.previous_error.is_none() {
                let meaning =
                    "if it is then still your turn, your next moves in order; or an empty list, to be asked again";
                fields.insert(2, field("then", meaning, json!({ "type": "array", "items": { "type": "string" } })));
            }
            // No tag is published while a hand is hidden.
            let takes_tag = player_request.takes_notes && !player_request.observation.game.has_hands;
            fields.retain(|field| takes_tag || field.name != "tag");
            ("Choose your move.", fields)
        }
        (Some(_), _) => {
            let prediction = "what to expect of this opponent next time, and how to beat it, in up to 1,024 bytes. It replaces \
                              your last. You will be shown this match's moves, so do not copy them";
            let retrospective = field("retrospective", "what decided it, in up to 1,024 bytes", note());
            ("The match is over.", vec![retrospective, field("hypothesis", prediction, note())])
        }
        (None, _) => {
            let plan = if player_request.observation.game.has_hands {
                "your plan, in up to 1,024 bytes. The opponent reads it before the match, so leave out what you mean to hide"
            } else {
                "your plan, in up to 1,024 bytes"
            };
            ("A match is about to start.", vec![field("opening", plan, note())])
        }
    }
}

fn text_schema(limit: usize, has_length: bool) -> Value {
    if has_length { json!({ "type": "string", "maxLength": limit }) } else { json!({ "type": "string" }) }
}

/// OpenAI's strict mode wants every field required, and no other allowed.
fn response_format(fields: &[Field]) -> Value {
    let schema = json!({
        "type": "object",
        "properties": fields.iter().map(|field| (field.name, field.schema.clone())).collect::<Value>(),
        "required": fields.iter().map(|field| field.name).collect::<Value>(),
        "additionalProperties": false,
    });
    json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } })
}

#[cfg(test)]
mod tests;

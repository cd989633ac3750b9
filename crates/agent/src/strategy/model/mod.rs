//! A language model as a player: what it is told, and the shape that its answer is held to.

mod endpoint;
mod response;

use std::sync::{Mutex, PoisonError};

use endpoint::Endpoint;
use response::{Fault, FaultKind};
use serde_json::{Value, json};
use turngrid_client::{keys::Environment, observation::Request};

use super::{
    Context, Failure,
    interview::{Question, Reply, Respondent},
};
use crate::Result;

const ROLE: &str = "You play a two-player board game, and you play to win. What you write is published, and is shown \
                    to you when you meet the same opponent again. Answer with one JSON object and nothing else.";
/// In characters. They keep a model that rambles within a note.
const TAG_LIMIT: usize = 120;
const TEXT_LIMIT: usize = 300;

pub struct Model {
    name: String,
    endpoint: Endpoint,
    /// The most that the server is not known to refuse.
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
    pub fn new(name: &str, environment: &Environment) -> Result<Self> {
        Ok(Self { name: name.to_owned(), endpoint: Endpoint::new(environment)?, schema: Mutex::new(Schema::Whole) })
    }

    fn request(&self, question: &Question, schema: Schema) -> Value {
        let (task, fields) = task(question, schema == Schema::Whole);
        let meanings: String = fields.iter().map(|field| format!("\n\"{}\": {}", field.name, field.meaning)).collect();
        let prompt =
            format!("{}\n\n{task} Answer with a JSON object that has:{meanings}", question.observation.prompt());
        let mut request = json!({
            "model": self.name,
            "messages": [{ "role": "system", "content": ROLE }, { "role": "user", "content": prompt }],
        });
        if schema != Schema::None {
            request["response_format"] = response_format(&fields);
        }
        request
    }

    /// Servers have no common way to say what they refuse. It is certain once the same request passes without it.
    fn settle_on(&self, schema: Schema, refusal: &Fault, context: &mut Context) {
        let mut known = self.schema.lock().unwrap_or_else(PoisonError::into_inner);
        if schema < *known {
            *known = schema;
            let dropped = if schema == Schema::None { "a schema" } else { "the schema's maxLength" };
            context.warnings.push(format!("the model is now asked without {dropped}, since {}", refusal.message));
        }
    }
}

impl Respondent for Model {
    fn respond(&self, question: &Question, context: &mut Context) -> Result<Reply, Failure> {
        let (mut schema, mut refusal) = (*self.schema.lock().unwrap_or_else(PoisonError::into_inner), None);
        loop {
            let fault = match self.endpoint.complete(&self.request(question, schema), question.time, context.effort) {
                Ok(reply) => {
                    refusal.iter().for_each(|refusal| self.settle_on(schema, refusal, context));
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            schema = match (fault.kind, schema) {
                // One that gives no reason may be a passing slip.
                (FaultKind::BadRequest, _) if refusal.is_none() => schema,
                (FaultKind::BadRequest | FaultKind::BadSchema, Schema::Whole) => Schema::WithoutLengths,
                (FaultKind::BadRequest | FaultKind::BadSchema, Schema::WithoutLengths) => Schema::None,
                (FaultKind::NothingGenerated, Schema::Whole | Schema::WithoutLengths) => Schema::None,
                _ => return Err(self.endpoint.failure(fault)),
            };
            refusal = Some(fault);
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

fn task(question: &Question, has_lengths: bool) -> (&'static str, Vec<Field>) {
    let field = |name, meaning, schema| Field { name, meaning, schema };
    let text = |limit: usize| match has_lengths {
        true => json!({ "type": "string", "maxLength": limit }),
        false => json!({ "type": "string" }),
    };
    match (&question.observation.position, question.observation.request) {
        (Some(position), Request::Move) => {
            let legal = json!({ "type": "string", "enum": position.legal_move_names });
            // Held to a yes or no on resigning, a small model says yes by chance. Among words, it picks the usual one.
            let (actions, meaning): (&[_], _) = match (position.can_offer_draw, position.draw_offered) {
                (false, _) => (&["move", "resign"], r#""move", or "resign" to give up"#),
                (true, false) => (&["move", "offer_draw", "resign"], r#""move", or else "offer_draw" or "resign""#),
                (true, true) => (&["move", "accept_draw", "resign"], r#""move", or else "accept_draw" or "resign""#),
            };
            let mut fields = vec![
                field("action", meaning, json!({ "type": "string", "enum": actions })),
                field("move", "one of the legal moves, as a string", legal),
                field("tag", "an empty string, or a few words on why if the move is a surprise", text(TAG_LIMIT)),
            ];
            // No schema can hold later moves to what is legal, so after a bad answer it is asked for one at a time.
            if question.may_move_again && question.observation.previous_error.is_none() {
                let meaning =
                    "if it is then still your turn, your next moves in order; or an empty list, to be asked again";
                fields.insert(2, field("then", meaning, json!({ "type": "array", "items": { "type": "string" } })));
            }
            ("Choose your move.", fields)
        }
        (Some(_), _) => {
            let prediction = "what to expect of this opponent next time, and how to beat it. It replaces your last";
            let retrospective = field("retrospective", "a sentence or two on what decided it", text(TEXT_LIMIT));
            ("The match is over.", vec![retrospective, field("hypothesis", prediction, text(TEXT_LIMIT))])
        }
        (None, _) => {
            ("A match is about to start.", vec![field("opening", "your plan, in one sentence", text(TEXT_LIMIT))])
        }
    }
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

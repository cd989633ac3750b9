//! A language model as a player: what it is told, and the shape that its answer is held to.

mod endpoint;

use std::sync::atomic::{AtomicBool, Ordering};

use endpoint::Endpoint;
use serde_json::{Value, json};
use turngrid_client::{
    keys::Environment,
    observation::{Observation, Request},
};

use super::{
    Effort, Failure,
    interview::{Respondent, Time},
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
    refuses_schemas: AtomicBool,
}

impl Model {
    pub fn new(name: &str, environment: &Environment) -> Result<Self> {
        Ok(Self { name: name.to_owned(), endpoint: Endpoint::new(environment)?, refuses_schemas: false.into() })
    }
}

impl Respondent for Model {
    fn respond(&self, question: &Observation, time: Time, effort: &mut Effort) -> Result<String, Failure> {
        let (task, fields) = task(question);
        let meanings: String = fields.iter().map(|field| format!("\n\"{}\": {}", field.name, field.meaning)).collect();
        let prompt = format!("{}\n\n{task} Answer with a JSON object that has:{meanings}", question.prompt());
        let plain = json!({
            "model": self.name,
            "messages": [{ "role": "system", "content": ROLE }, { "role": "user", "content": prompt }],
        });
        if !self.refuses_schemas.load(Ordering::Relaxed) {
            let mut constrained = plain.clone();
            constrained["response_format"] = response_format(&fields);
            match self.endpoint.complete(&constrained, time, effort) {
                Err(Failure::Refused { status, reason, .. }) if may_refuse_schema(status, &reason) => {}
                other => return other,
            }
        }
        let answer = self.endpoint.complete(&plain, time, effort)?;
        self.refuses_schemas.store(true, Ordering::Relaxed);
        Ok(answer)
    }

    fn may_be_silent(&self) -> bool {
        false
    }
}

/// Servers have no common way to say so. It is taken for certain once the same request passes without the schema.
fn may_refuse_schema(status: u16, reason: &str) -> bool {
    let names_it = ["schema", "response_format", "grammar"].iter().any(|word| reason.to_lowercase().contains(word));
    matches!(status, 400 | 422 | 501) || names_it
}

/// A field of an answer.
struct Field {
    name: &'static str,
    meaning: &'static str,
    schema: Value,
}

fn task(question: &Observation) -> (&'static str, Vec<Field>) {
    let field = |name, meaning, schema| Field { name, meaning, schema };
    let text = |limit: usize| json!({ "type": "string", "maxLength": limit });
    match (&question.position, question.request) {
        (Some(position), Request::Move) => {
            let legal = json!({ "type": "string", "enum": position.legal_move_names });
            // Held to a yes or no on resigning, a small model says yes by chance. Among words, it picks the usual one.
            let (actions, meaning): (&[_], _) = match (position.can_offer_draw, position.draw_offered) {
                (false, _) => (&["move", "resign"], r#""move", or "resign" to give up"#),
                (true, false) => (&["move", "offer_draw", "resign"], r#""move", or else "offer_draw" or "resign""#),
                (true, true) => (&["move", "accept_draw", "resign"], r#""move", or else "accept_draw" or "resign""#),
            };
            let fields = vec![
                field("action", meaning, json!({ "type": "string", "enum": actions })),
                field("move", "one of the legal moves, as a string", legal),
                field("tag", "an empty string, or a few words on why if the move is a surprise", text(TAG_LIMIT)),
            ];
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

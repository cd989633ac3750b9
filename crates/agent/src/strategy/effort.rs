//! Counts the requests, time, tokens and money that an engine or a model uses.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The requests, time, tokens and money that an engine or a model has used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// The number of requests to an engine or a model, including repeated requests.
    pub questions: u64,
    /// The requests whose answer was unreadable or illegal.
    pub bad_answers: u64,
    /// The requests that got no answer.
    pub unanswered: u64,
    /// The seconds spent on the requests.
    #[serde(deserialize_with = "fraction")]
    pub time_s: f64,
    /// The tokens that a model read.
    pub prompt_tokens: u64,
    /// The tokens that a model wrote.
    pub completion_tokens: u64,
    /// The cost of the tokens, if the model has a price.
    #[serde(deserialize_with = "fraction")]
    pub cost: f64,
    /// Whether the tokens and the cost include an estimate, because a reply was lost or came with no `usage`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

/// In a flattened field, serde_json's `arbitrary_precision` hands over a number that only `Number` can read.
fn fraction<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    serde_json::Number::deserialize(deserializer)?.as_f64().ok_or_else(|| serde::de::Error::custom("it is too large"))
}

/// The counts saturate, because an export can claim any number.
impl AddAssign for Effort {
    fn add_assign(&mut self, more: Self) {
        self.questions = self.questions.saturating_add(more.questions);
        self.bad_answers = self.bad_answers.saturating_add(more.bad_answers);
        self.unanswered = self.unanswered.saturating_add(more.unanswered);
        self.time_s += more.time_s;
        self.prompt_tokens = self.prompt_tokens.saturating_add(more.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(more.completion_tokens);
        self.cost += more.cost;
        self.estimated |= more.estimated;
    }
}

use serde_json::json;
use turngrid_client::observation::Observation;

use super::{
    Effort, Failure,
    interview::{Respondent, Time},
    process,
};

/// A program in any language. Each question is one run: a JSON document in, a JSON object out.
pub struct Engine {
    /// A command for `sh -c`. Nothing from the chain is ever put into it.
    pub command: String,
}

impl Respondent for Engine {
    fn respond(&self, question: &Observation, time: Time, _: &mut Effort) -> Result<String, Failure> {
        let output = process::run(&self.command, format!("{}\n", json!(question)).as_bytes(), time.for_answer())?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn may_be_silent(&self) -> bool {
        true
    }
}

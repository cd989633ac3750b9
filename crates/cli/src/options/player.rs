//! Who decides.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use turngrid_agent::strategy::{Player, Setup};
use turngrid_client::keys::Environment;

use super::values;

/// `[NAME=]STRATEGY`, `[NAME=]engine:CMD` or `[NAME=]llm:MODEL`.
pub fn player(text: &str) -> Result<Player, String> {
    text.parse().map_err(|error| match error {
        turngrid_agent::Error::UnknownStrategy(_) => format!("{error}, engine:CMD or llm:MODEL"),
        other => other.to_string(),
    })
}

#[derive(Args)]
pub struct Thinking {
    /// The longest that one answer may take [default: 30s for an engine, 2min for a model].
    #[arg(long, value_parser = values::duration, value_name = "TIME")]
    engine_timeout: Option<Duration>,
}

impl Thinking {
    pub fn setup(&self) -> Result<Setup> {
        Ok(Setup { time_limit: self.engine_timeout, environment: Environment::read()? })
    }
}

//! The flags that choose and configure players.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use turngrid_agent::{
    Error,
    strategy::{Player, Setup},
};
use turngrid_arena::SeasonFile;
use turngrid_client::keys::Environment;

use super::values;
use crate::output::Usage;

/// One of a file's players by name, or `[NAME=]STRATEGY`, `[NAME=]engine:CMD` or `[NAME=]llm:MODEL`.
pub fn player(file: &SeasonFile, text: &str) -> Result<Player> {
    let names: String = file.players.iter().map(|player| format!(", {}", player.name)).collect();
    file.player(text).map_err(|error| match error {
        Error::UnknownStrategy(_) => Usage::of(format!("{error}{names}, search:N, engine:CMD or llm:MODEL")),
        other => Usage::of(other),
    })
}

#[derive(Args)]
pub struct PlayerOptions {
    /// A season file in TOML. Other options can then refer to its players by name.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The longest that one answer may take [default: 30s for an engine, 2min for a model].
    #[arg(long, value_parser = values::duration, value_name = "TIME")]
    engine_timeout: Option<Duration>,
}

impl PlayerOptions {
    /// Reads the file that --config names. Without --config, the result is empty.
    pub fn file(&self) -> Result<SeasonFile> {
        Ok(self.config.as_deref().map(SeasonFile::read).transpose()?.unwrap_or_default())
    }

    pub fn setup(&self, file: &SeasonFile) -> Result<Setup> {
        let key_variables = file.players.iter().filter_map(|player| player.settings.key_env.clone()).collect();
        Ok(Setup {
            time_limit: self.engine_timeout,
            environment: Environment::read()?,
            key_variables,
            search_level: None,
        })
    }
}

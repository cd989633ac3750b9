//! Parses the text that names a player, and builds the player's strategy.

use std::{str::FromStr, sync::Arc, time::Duration};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_client::{Secrets, keys::Environment};

use super::{
    DEFAULT_LEVEL, ExternalPlayer, LEVELS, ModelSettings, NAMES, Strategy,
    adaptive::Adaptive,
    basic::{First, Random, Steady},
    engine::Engine,
    external::ExternalStrategy,
    model::Model,
    search::Search,
};
use crate::{Error, Result};

const ENGINE_TIME_LIMIT: Duration = Duration::from_secs(30);
/// A model that reasons before it answers often takes a minute.
const MODEL_TIME_LIMIT: Duration = Duration::from_secs(120);

/// `[NAME=]STRATEGY`, `[NAME=]engine:CMD` or `[NAME=]llm:MODEL`.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// The player's name. By default it is the strategy, the model, or `engine`, since a command may contain a secret.
    pub name: String,
    /// The bot, engine or model that decides the player's moves.
    pub kind: PlayerKind,
    /// Whether the player is shown its history with the opponent, and is asked for notes.
    pub remembers: bool,
    /// How a model is reached and asked.
    pub settings: ModelSettings,
    /// A known rating, which fixes the scale of a season's ratings.
    pub rating: Option<i32>,
}

/// The bot, engine or model that decides a player's moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerKind {
    /// A built-in strategy.
    BuiltIn(&'static str),
    /// `search` at a level.
    Search(u8),
    /// A shell command.
    Engine(String),
    /// A model at an OpenAI-compatible endpoint.
    Model(String),
}

/// What engines and models need.
#[derive(Clone, Default)]
pub struct Setup {
    /// The longest that one answer may take. By default, 30 s for an engine and 2 minutes for a model.
    pub time_limit: Option<Duration>,
    /// Where `OPENAI_BASE_URL` and `OPENAI_API_KEY` come from.
    pub environment: Environment,
    /// More variables that hold keys, which engines do not inherit.
    pub key_variables: Vec<String>,
    /// The level of `search` when none is named, if that is not the default level.
    pub search_level: Option<u8>,
}

impl Setup {
    /// Adds these players' API keys and URLs to the secrets that must never be published.
    pub fn guard(&self, players: &[Player], secrets: &mut Secrets) {
        for Player { settings, .. } in players {
            settings.base_url.iter().for_each(|url| secrets.add_url(url));
            let key = settings.key_env.as_ref().and_then(|name| Some((name, self.environment.get(name)?)));
            // A shorter key is a placeholder, such as `none`.
            key.iter().filter(|(_, key)| key.len() >= 8).for_each(|(name, key)| secrets.add(name, key));
        }
    }
}

impl PlayerKind {
    /// A short description, which leaves out an engine's command.
    pub fn label(&self) -> String {
        match self {
            Self::BuiltIn(name) => (*name).to_owned(),
            Self::Search(level) => format!("search:{level}"),
            Self::Engine(_) => "engine".into(),
            Self::Model(model) => format!("llm:{model}"),
        }
    }
}

impl From<PlayerKind> for Player {
    fn from(kind: PlayerKind) -> Self {
        let name = if let PlayerKind::Model(model) = &kind { model.clone() } else { kind.label() };
        Self { name, kind, remembers: true, settings: ModelSettings::default(), rating: None }
    }
}

impl Player {
    /// Whether the player is a built-in strategy, and not an engine or a model.
    pub fn is_built_in(&self) -> bool {
        matches!(self.kind, PlayerKind::BuiltIn(_) | PlayerKind::Search(_))
    }

    /// Whether the player's moves can depend on its earlier matches.
    pub fn has_memory(&self) -> bool {
        self.remembers && (!self.is_built_in() || self.kind == PlayerKind::BuiltIn("adaptive"))
    }

    /// Builds the player's strategy, without running or sending anything. The same seed makes a built-in strategy
    /// repeat its choices.
    ///
    /// # Errors
    ///
    /// Fails if the strategy is unknown, or if a model's URL or API key is missing or malformed.
    pub fn strategy(&self, setup: &Setup, seed: u64) -> Result<Box<dyn Strategy>> {
        let rng = ChaCha8Rng::seed_from_u64(seed);
        let player: Arc<dyn ExternalPlayer> = match &self.kind {
            PlayerKind::BuiltIn("random") => return Ok(Box::new(Random { rng })),
            PlayerKind::BuiltIn("first") => return Ok(Box::new(First)),
            PlayerKind::BuiltIn("steady") => return Ok(Box::new(Steady)),
            PlayerKind::BuiltIn("adaptive" | "forgetful") => {
                return Ok(Box::new(Adaptive { remembers: self.has_memory(), rng }));
            }
            PlayerKind::BuiltIn("search") => {
                return Ok(Box::new(Search { seed, level: setup.search_level.unwrap_or(DEFAULT_LEVEL) }));
            }
            PlayerKind::Search(level) => return Ok(Box::new(Search { seed, level: *level })),
            PlayerKind::BuiltIn(name) => return Err(Error::UnknownStrategy((*name).into())),
            PlayerKind::Engine(command) => Arc::new(Engine::new(command, &setup.key_variables)),
            PlayerKind::Model(model) => Arc::new(Model::new(model, &self.settings, &setup.environment)?),
        };
        Ok(Box::new(ExternalStrategy { player, time_limit: self.time_limit(setup), remembers: self.remembers }))
    }

    /// The longest that one of the player's answers may take.
    pub fn time_limit(&self, setup: &Setup) -> Duration {
        setup.time_limit.unwrap_or(if let PlayerKind::Model(_) = self.kind {
            MODEL_TIME_LIMIT
        } else {
            ENGINE_TIME_LIMIT
        })
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let required = |part: &str, what| {
            Some(part.trim().to_owned()).filter(|part| !part.is_empty()).ok_or(Error::IncompletePlayer(what))
        };
        // A command may have an `=` of its own, but only after `engine:`.
        let (name, rest) = match text.split_once('=') {
            Some((name, rest)) if !name.contains(':') => (Some(required(name, "NAME")?), rest),
            _ => (None, text),
        };
        let (prefix, detail) = rest.split_once(':').map_or((rest, None), |(kind, detail)| (kind, Some(detail)));
        let kind = match (prefix.trim().to_ascii_lowercase().as_str(), detail) {
            ("engine", _) => PlayerKind::Engine(required(detail.unwrap_or_default(), "CMD")?),
            ("llm", _) => PlayerKind::Model(required(detail.unwrap_or_default(), "MODEL")?),
            ("search", Some(level)) => PlayerKind::Search(
                level.trim().parse().ok().filter(|level| LEVELS.contains(level)).ok_or(Error::UnknownLevel)?,
            ),
            (prefix, _) => {
                let known = NAMES.into_iter().find(|known| *known == prefix && detail.is_none());
                PlayerKind::BuiltIn(known.ok_or_else(|| Error::UnknownStrategy(rest.trim().to_owned()))?)
            }
        };
        let unnamed = Self::from(kind);
        Ok(Self { name: name.unwrap_or(unnamed.name), ..unnamed })
    }
}

/// Builds a built-in strategy from its name, in any letter case. The same seed gives the same choices.
///
/// # Errors
///
/// Fails if no built-in strategy has this name.
pub fn named(name: &str, seed: u64) -> Result<Box<dyn Strategy>> {
    let player: Player = name.parse()?;
    if player.is_built_in() {
        player.strategy(&Setup::default(), seed)
    } else {
        Err(Error::UnknownStrategy(name.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_optional_and_commands_and_models_keep_their_punctuation() {
        for (text, name, kind) in [
            (" Search\r", "search", PlayerKind::BuiltIn("search")),
            ("search: 2", "search:2", PlayerKind::Search(2)),
            ("Old Bob=steady", "Old Bob", PlayerKind::BuiltIn("steady")),
            ("engine:A=1 run --to=x:y,z", "engine", PlayerKind::Engine("A=1 run --to=x:y,z".into())),
            ("mine=ENGINE:A=1 run", "mine", PlayerKind::Engine("A=1 run".into())),
            ("llm:org/Qwen3:4b", "org/Qwen3:4b", PlayerKind::Model("org/Qwen3:4b".into())),
        ] {
            assert_eq!(text.parse::<Player>().unwrap(), Player { name: name.into(), ..kind.into() });
        }
        for (text, complaint) in [
            ("=search", "no NAME"),
            ("engine: ", "no CMD"),
            ("a=llm", "no MODEL"),
            ("steady:3", "adaptive"),
            ("search:7", "1 to 6"),
        ] {
            assert!(text.parse::<Player>().unwrap_err().to_string().contains(complaint), "{text}");
        }
    }
}

//! How a person names a player.

use std::{str::FromStr, sync::Arc, time::Duration};

use turngrid_client::keys::Environment;

use super::{
    NAMES, Strategy,
    engine::Engine,
    interview::{Interview, Respondent},
    model::Model,
    named,
};
use crate::{Error, Result};

const ENGINE_TIME_LIMIT: Duration = Duration::from_secs(30);
/// A model that reasons before it answers often takes a minute.
const MODEL_TIME_LIMIT: Duration = Duration::from_secs(120);

/// `[NAME=]STRATEGY`, `[NAME=]engine:CMD` or `[NAME=]llm:MODEL`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Player {
    /// What it is called. By default, the strategy, the model, or `engine`: a command may hold a secret.
    pub name: String,
    /// What decides for it.
    pub mind: Mind,
    /// Whether an engine or a model is shown its past with the opponent.
    pub remembers: bool,
}

/// What decides for a player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mind {
    /// A built-in strategy.
    BuiltIn(&'static str),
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
}

impl Mind {
    /// What it is, without an engine's command.
    pub fn label(&self) -> String {
        match self {
            Self::BuiltIn(name) => (*name).to_owned(),
            Self::Engine(_) => "engine".into(),
            Self::Model(model) => format!("llm:{model}"),
        }
    }
}

impl From<Mind> for Player {
    fn from(mind: Mind) -> Self {
        let name = if let Mind::Model(model) = &mind { model.clone() } else { mind.label() };
        Self { name, mind, remembers: true }
    }
}

impl Player {
    /// Whether it is a built-in strategy, as opposed to a program or a server that has to be asked.
    pub fn is_built_in(&self) -> bool {
        matches!(self.mind, Mind::BuiltIn(_))
    }

    /// Its strategy. The same seed makes a built-in one repeat its choices. Nothing is run or sent yet.
    pub fn strategy(&self, setup: &Setup, seed: u64) -> Result<Box<dyn Strategy>> {
        let respondent: Arc<dyn Respondent> = match &self.mind {
            Mind::BuiltIn(name) => return named(name, seed),
            Mind::Engine(command) => Arc::new(Engine::new(command)),
            Mind::Model(model) => Arc::new(Model::new(model, &setup.environment)?),
        };
        Ok(Box::new(Interview { respondent, time_limit: self.time_limit(setup), remembers: self.remembers }))
    }

    /// The longest that one of its answers may take.
    pub(crate) fn time_limit(&self, setup: &Setup) -> Duration {
        setup.time_limit.unwrap_or(if let Mind::Model(_) = self.mind { MODEL_TIME_LIMIT } else { ENGINE_TIME_LIMIT })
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
        let (kind, detail) = rest.split_once(':').map_or((rest, None), |(kind, detail)| (kind, Some(detail)));
        let mind = match (kind.trim().to_ascii_lowercase().as_str(), detail) {
            ("engine", _) => Mind::Engine(required(detail.unwrap_or_default(), "CMD")?),
            ("llm", _) => Mind::Model(required(detail.unwrap_or_default(), "MODEL")?),
            (kind, _) => {
                let known = NAMES.into_iter().find(|known| *known == kind && detail.is_none());
                Mind::BuiltIn(known.ok_or_else(|| Error::UnknownStrategy(rest.trim().to_owned()))?)
            }
        };
        let unnamed = Self::from(mind);
        Ok(Self { name: name.unwrap_or(unnamed.name), ..unnamed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_optional_and_commands_and_models_keep_their_punctuation() {
        for (text, name, mind) in [
            (" Search\r", "search", Mind::BuiltIn("search")),
            ("Old Bob=steady", "Old Bob", Mind::BuiltIn("steady")),
            ("engine:A=1 run --to=x:y,z", "engine", Mind::Engine("A=1 run --to=x:y,z".into())),
            ("mine=ENGINE:A=1 run", "mine", Mind::Engine("A=1 run".into())),
            ("llm:org/Qwen3:4b", "org/Qwen3:4b", Mind::Model("org/Qwen3:4b".into())),
        ] {
            assert_eq!(text.parse::<Player>().unwrap(), Player { name: name.into(), mind, remembers: true });
        }
        for (text, complaint) in
            [("=search", "no NAME"), ("engine: ", "no CMD"), ("a=llm", "no MODEL"), ("search:3", "adaptive")]
        {
            assert!(text.parse::<Player>().unwrap_err().to_string().contains(complaint), "{text}");
        }
    }
}

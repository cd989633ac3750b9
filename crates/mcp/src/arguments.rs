//! The tools' arguments. The model reads the fields' doc comments as their descriptions.

use std::str::FromStr;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

/// Some clients quote numbers, and some models write `3.0`.
fn number<'de, D: Deserializer<'de>, T: FromStr>(deserializer: D) -> Result<T, D::Error> {
    optional_number(deserializer)?.ok_or_else(|| D::Error::custom("a number is missing"))
}

fn optional_number<'de, D: Deserializer<'de>, T: FromStr>(deserializer: D) -> Result<Option<T>, D::Error> {
    let parse = |text: String| {
        text.trim().trim_end_matches(".0").parse().map_err(|_| D::Error::custom("a whole number is expected"))
    };
    optional_text(deserializer)?.map(parse).transpose()
}

/// Models write a name that is a number without its quotes, and several moves as a list.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(optional_text(deserializer)?.unwrap_or_default())
}

/// Clients also send an omitted argument as null, as an empty string, or as the word "null".
fn optional_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let to_text = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Null => Ok(value.to_string()),
        _ => Err(D::Error::custom("a text is expected")),
    };
    let text = match Value::deserialize(deserializer)? {
        Value::Array(parts) => parts.iter().map(to_text).collect::<Result<Vec<_>, _>>()?.join(" "),
        value => to_text(&value)?,
    };
    Ok(Some(text).filter(|text| !["", "null"].contains(&text.trim())))
}

/// Gives each argument one type and no format, since Cursor and Gemini reject anything more. A nullable argument is
/// simply not required.
fn simplify_schema(schema: &mut Schema) {
    let arguments =
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut());
    for argument in arguments.filter_map(Value::as_object_mut) {
        argument.retain(|key, _| ["type", "description"].contains(&key.as_str()));
        if let Some(first) = argument.get("type").and_then(|types| types.get(0)).cloned() {
            argument["type"] = first;
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct GameArgs {
    /// A game's name, from list_games.
    pub game: String,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct OptionalGameArgs {
    /// A game's name. Omit it to include every game.
    #[serde(default, deserialize_with = "optional_text")]
    pub game: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct MatchArgs {
    /// A game's name, from list_games.
    pub game: String,
    /// The match's id.
    #[serde(deserialize_with = "number")]
    pub match_id: u64,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct TurnArgs {
    #[serde(flatten)]
    pub at: MatchArgs,
    /// The `turn` that you were last shown. The call is refused if the match has moved on since then.
    #[serde(deserialize_with = "number")]
    pub turn: u16,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct MoveArgs {
    #[serde(flatten)]
    pub when: TurnArgs,
    /// One of the legal moves, by name, or several moves of one turn.
    #[serde(deserialize_with = "text")]
    pub r#move: String,
    /// Your reason, if the move is surprising. It is permanently public, and is left out while hands are hidden.
    #[serde(default, deserialize_with = "optional_text")]
    pub tag: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct OfferArgs {
    /// A game's name, from list_games.
    pub game: String,
    /// Who may accept: an address, a player's name or a bot's name. Omit it to let anyone accept.
    #[serde(default, deserialize_with = "optional_text")]
    pub opponent: Option<String>,
    /// Your plan, in up to 1,024 bytes. It is permanently public.
    #[serde(default, deserialize_with = "optional_text")]
    pub opening: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct OpeningArgs {
    #[serde(flatten)]
    pub at: MatchArgs,
    /// Your plan, in up to 1,024 bytes. It is permanently public.
    #[serde(default, deserialize_with = "optional_text")]
    pub opening: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct ReflectArgs {
    #[serde(flatten)]
    pub at: MatchArgs,
    /// What happened and why, in up to 1,024 bytes. It is permanently public.
    pub retrospective: String,
    /// What to expect of this opponent. It is public too, and is shown to you in your next match with them.
    #[serde(default, deserialize_with = "optional_text")]
    pub hypothesis: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct RivalArgs {
    /// A game's name, from list_games.
    pub game: String,
    /// An address, or a player's or a bot's name.
    pub opponent: String,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = simplify_schema)]
pub struct WaitArgs {
    /// A game's name. Omit it to include every game.
    #[serde(default, deserialize_with = "optional_text")]
    pub game: Option<String>,
    /// The id of one match in that game. Omit it to wait for any of your matches.
    #[serde(default, deserialize_with = "optional_number")]
    pub match_id: Option<u64>,
    /// How many seconds to wait at most. The default and the maximum are 40.
    #[serde(default, deserialize_with = "optional_number")]
    pub timeout_s: Option<u64>,
}

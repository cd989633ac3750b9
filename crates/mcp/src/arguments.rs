//! What the tools take. The doc comments are what a model reads.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct InGame {
    /// A game's name, from list_games.
    pub game: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct InAnyGame {
    /// A game's name. Leave it out for every game.
    pub game: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct InMatch {
    /// A game's name, from list_games.
    pub game: String,
    /// The match.
    pub match_id: u64,
}

#[derive(Deserialize, JsonSchema)]
pub struct AtTurn {
    #[serde(flatten)]
    pub at: InMatch,
    /// The `turn` that you were last shown, so that this cannot land on a board that you have not seen.
    pub turn: u16,
}

#[derive(Deserialize, JsonSchema)]
pub struct Move {
    #[serde(flatten)]
    pub when: AtTurn,
    /// One of the legal moves, by name.
    pub r#move: MoveName,
    /// Why, if the move is a surprise. It is public for ever.
    pub tag: Option<String>,
}

/// Models write a name that is a number without its quotes.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline, description = "")]
pub enum MoveName {
    Text(String),
    Number(u64),
}

#[derive(Deserialize, JsonSchema)]
pub struct Offer {
    /// A game's name, from list_games.
    pub game: String,
    /// Who may accept: an address, or a bot's name. Leave it out for anyone.
    pub opponent: Option<String>,
    /// Your plan, in up to 1,024 bytes. It is public for ever.
    pub opening: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Entering {
    #[serde(flatten)]
    pub at: InMatch,
    /// Your plan, in up to 1,024 bytes. It is public for ever.
    pub opening: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Reflection {
    #[serde(flatten)]
    pub at: InMatch,
    /// What happened and why, in up to 1,024 bytes. It is public for ever.
    pub retrospective: String,
    /// What to expect of this opponent. It is public too, and is shown to you in your next match with them.
    pub hypothesis: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Rival {
    /// A game's name, from list_games.
    pub game: String,
    /// An address, or a bot's name.
    pub opponent: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Waiting {
    /// A game's name. Leave it out for every game.
    pub game: Option<String>,
    /// One match of that game. Leave it out for all of yours.
    pub match_id: Option<u64>,
    /// The most seconds to wait: 45 unless given, and at most 600.
    pub timeout_s: Option<u64>,
}

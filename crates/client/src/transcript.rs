//! A match with all that was said in it, for export.

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_rules::RulesRunner;

use crate::{
    Game, Match, Result,
    memory::{self, Thoughts},
    observation::About,
};

/// What begins each line of an export: enough of where a match was played for anyone to check it.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    /// The format's version.
    pub version: u32,
    /// The game's name.
    pub game: String,
    /// Its chain.
    pub chain_id: u64,
    /// Its address.
    pub contract: Address,
}

/// A match, and what its players said.
#[derive(Clone, Debug, Serialize)]
pub struct Transcript {
    /// The match, with its moves.
    #[serde(flatten)]
    pub played: Match,
    /// The moves that have a tag.
    pub tags: Vec<Tag>,
    /// What A said before and after.
    pub thoughts_a: Thoughts,
    /// What B said.
    pub thoughts_b: Thoughts,
    /// What A and B were called in an arena.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<[String; 2]>,
}

/// What a player said of a move.
#[derive(Clone, Debug, Serialize)]
pub struct Tag {
    /// The number of moves before it.
    pub turn: u16,
    /// The text, or its hash if that was never published.
    pub text: Option<String>,
}

impl Origin {
    /// That of a game's matches.
    pub fn of(game: &Game, rules: &mut RulesRunner) -> Result<Self> {
        let (name, chain_id) = (About::read(game, rules)?.name, game.chain.chain_id()?);
        Ok(Self { version: 1, game: name, chain_id, contract: game.address })
    }
}

impl Transcript {
    /// Reads a match from the contract and its logs.
    pub fn read(game: &Game, rules: &mut RulesRunner, id: u64) -> Result<Self> {
        let (view, past) = (game.bare_view(id)?, game.past_match(id)?);
        let tag = |&(turn, hash)| Ok(Tag { turn, text: memory::note(game, hash)? });
        Ok(Self {
            played: Match::named(&view, Some(&past.replay(rules)?), rules)?,
            tags: past.tags.iter().map(tag).collect::<Result<_>>()?,
            thoughts_a: Thoughts::read(game, view.matchId, view.playerA)?,
            thoughts_b: Thoughts::read(game, view.matchId, view.playerB)?,
            names: None,
        })
    }
}

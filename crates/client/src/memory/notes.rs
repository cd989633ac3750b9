//! Notes: texts that players publish on chain under their hashes.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, B256, U256};
use serde::{Deserialize, Serialize};
use turngrid_bindings::ITurnGame::{MatchReflection, matchReflectionsCall, notesCall};

use crate::{
    Result,
    chain::Call,
    contract::{GameContract, decoded},
    history::PastMatch,
    transcript::Tag,
};

/// The tags of a match's moves, with their texts.
pub fn tags(game: &GameContract, past: &PastMatch) -> Result<Vec<Tag>> {
    let notes = Notes::read(past.tags.iter().map(|(_, hash)| (game.address, *hash)), game)?;
    Ok(notes.of_tags(game.address, &past.tags))
}

/// Texts by their contracts and hashes.
pub(crate) struct Notes(BTreeMap<(Address, B256), String>);

impl Notes {
    pub fn read(wanted: impl IntoIterator<Item = (Address, B256)>, game: &GameContract) -> Result<Self> {
        let wanted: BTreeSet<_> = wanted.into_iter().filter(|(_, hash)| !hash.is_zero()).collect();
        let calls: Vec<_> = wanted.iter().map(|(at, hash)| Call::new(*at, &notesCall { noteHash: *hash })).collect();
        let texts = game.chain.read_all(&calls)?.into_iter().map(|answer| decoded::<notesCall>(&answer));
        wanted.into_iter().zip(texts).map(|(key, text)| Ok((key, text?))).collect::<Result<_>>().map(Self)
    }

    /// The text with this hash, or the hash itself if nobody published the text, or `None` for the zero hash.
    pub fn of(&self, contract: Address, hash: B256) -> Option<String> {
        self.0.get(&(contract, hash)).map(|text| if text.is_empty() { hash.to_string() } else { text.clone() })
    }

    /// The texts of tags, which are given as their turns and hashes.
    pub fn of_tags(&self, contract: Address, tags: &[(u16, B256)]) -> Vec<Tag> {
        tags.iter().map(|&(turn, hash)| Tag { turn, text: self.of(contract, hash) }).collect()
    }

    /// The texts of a player's reflection. The contract does not keep each match's hypothesis.
    pub fn of_reflection(&self, contract: Address, reflection: &MatchReflection) -> MatchNotes {
        MatchNotes {
            opening: self.of(contract, reflection.openingStrategyHash),
            retrospective: self.of(contract, reflection.retrospectiveHash),
            hypothesis: None,
        }
    }
}

/// What a player said before and after a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchNotes {
    /// Its opening.
    pub opening: Option<String>,
    /// Its retrospective.
    pub retrospective: Option<String>,
    /// What it then expected of the opponent, where the match's logs were read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hypothesis: Option<String>,
}

impl MatchNotes {
    /// Reads one player's thoughts on a match.
    pub fn read(game: &GameContract, id: u64, player: Address) -> Result<Self> {
        let reflection = game.read(matchReflectionsCall { id: U256::from(id), player })?;
        let hashes = [reflection.openingStrategyHash, reflection.retrospectiveHash];
        let notes = Notes::read(hashes.map(|hash| (game.address, hash)), game)?;
        Ok(notes.of_reflection(game.address, &reflection))
    }
}

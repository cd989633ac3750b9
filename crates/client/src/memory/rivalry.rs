//! A rivalry, and how the parts that several deployments hold of it make one.

use std::sync::Arc;

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_domain::{Match, Status};

use super::{notes::MatchNotes, tally::Tally};
use crate::replay::Replay;

/// How many of a pair's settled matches a player is shown.
pub const REMEMBERED_MATCHES: usize = 10;

/// What a player stands for, and expects of a rival.
#[derive(Clone, Debug, Serialize)]
pub struct Stance {
    /// The player.
    pub address: Address,
    /// Its public style.
    pub doctrine: Option<String>,
    /// Its latest prediction about the rival.
    pub hypothesis: Option<String>,
}

/// A match that has been played or is being played, with its players' notes.
#[derive(Clone, Debug)]
pub struct PlayedMatch {
    /// The deployment that it was played in.
    pub contract: Address,
    /// The match.
    pub state: Match,
    /// The thoughts of the rivalry's two sides, in their order.
    pub thoughts: [MatchNotes; 2],
    /// How it went, if it is settled and that was asked for.
    pub replay: Option<Arc<Replay>>,
}

/// What a player has with the same opponent in another game.
#[derive(Clone, Debug, Serialize)]
pub struct OtherGame {
    /// The game's name.
    pub game: String,
    /// The record there.
    #[serde(flatten)]
    pub record: Tally,
    /// The player's own hypothesis there.
    pub hypothesis: Option<String>,
}

/// A rivalry, from the first side's point of view.
#[derive(Clone, Debug)]
pub struct Rivalry {
    /// The record.
    pub tally: Tally,
    /// The two sides.
    pub sides: [Stance; 2],
    /// Their latest matches, newest first.
    pub encounters: Vec<PlayedMatch>,
    /// The other games in which they have met.
    pub other_games: Vec<OtherGame>,
}

impl OtherGame {
    /// Joins the record and the hypothesis that each deployment of a game has, latest first. It is `None` if the two
    /// players have never met in that game.
    pub fn across(game: &str, deployments: impl IntoIterator<Item = (Tally, Option<String>)>) -> Option<Self> {
        let mut other = Self { game: game.to_owned(), record: Tally::default(), hypothesis: None };
        for (record, hypothesis) in deployments {
            other.record += record;
            other.hypothesis = other.hypothesis.or(hypothesis);
        }
        (other.record.encounters > 0).then_some(other)
    }
}

impl Rivalry {
    /// The rivalry of two players who have not met.
    pub fn none(sides: [Address; 2]) -> Self {
        let sides = sides.map(|address| Stance { address, doctrine: None, hypothesis: None });
        Self { tally: Tally::default(), sides, encounters: Vec::new(), other_games: Vec::new() }
    }

    /// Joins the parts of a rivalry, latest first.
    pub fn across(sides: [Address; 2], parts: impl IntoIterator<Item = Self>) -> Self {
        let mut rivalry = Self::none(sides);
        parts.into_iter().for_each(|part| rivalry.add_earlier(part));
        rivalry
    }

    /// Adds an earlier part. The records add up, and the latest doctrine and hypothesis of each side stand.
    pub fn add_earlier(&mut self, earlier: Self) {
        self.tally += earlier.tally;
        self.encounters.extend(earlier.encounters);
        for (side, before) in self.sides.iter_mut().zip(earlier.sides) {
            side.doctrine = side.doctrine.take().or(before.doctrine);
            side.hypothesis = side.hypothesis.take().or(before.hypothesis);
        }
    }

    /// How many of its `encounters` are settled.
    pub fn settled_encounters(&self) -> usize {
        self.encounters.iter().filter(|played| played.state.status == Status::Settled).count()
    }
}

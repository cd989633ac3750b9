//! A season's finished matches, which are all that its players remember.

use std::{
    collections::{BTreeMap, HashMap},
    iter,
    sync::Arc,
};

use alloy_primitives::Address;
use serde::{Deserialize, Serialize};
use turngrid_agent::strategy::Effort;
use turngrid_client::{
    history::PastMatch,
    memory::{MatchNotes, PlayedMatch, REMEMBERED_MATCHES, Replay, Rivalry, Tally},
    transcript::{MatchOrigin, Transcript},
};
use turngrid_domain::Match;

use super::schedule::ScheduledMatch;

/// One line of an export.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    /// The chain, contract and game in which the match was played.
    #[serde(flatten)]
    pub origin: MatchOrigin,
    /// The match.
    #[serde(flatten)]
    pub transcript: Transcript,
    /// The match's place in its season, if an arena played it.
    #[serde(flatten)]
    pub season: Option<InSeason>,
}

impl Exported {
    /// The accounts of A and B.
    pub fn players(&self) -> [Address; 2] {
        let played = &self.transcript.played;
        [played.player_a, played.player_b.unwrap_or_default()]
    }
}

/// A match's part in its season.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InSeason {
    /// The match's place in the schedule, from 1.
    pub number: u64,
    /// How many of the players' first moves were random.
    pub random_moves: u16,
    /// The requests to A and to B, and their cost.
    pub effort: [Effort; 2],
    /// The ratings that A and B were given, to fix the scale.
    pub pinned: [Option<i32>; 2],
}

pub struct FinishedMatch {
    pub exported: Exported,
    pub state: Match,
    pub replay: Arc<Replay>,
    /// The match's logs, unless an earlier run played the match.
    pub logged: Option<PastMatch>,
}

#[derive(Default)]
pub struct FinishedMatches {
    /// The matches, by their index in the schedule.
    pub matches: BTreeMap<usize, FinishedMatch>,
    /// For each rivalry and each of its two players, the player's record after each match, in the schedule's order.
    records: HashMap<([usize; 3], Address), Vec<Record>>,
}

/// A player's running totals against one opponent, so that a late match is recalled as quickly as an early one.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The index of the last match that is counted.
    index: usize,
    tally: Tally,
    /// The index of the latest match after which the player wrote a hypothesis.
    hypothesis_index: Option<usize>,
}

impl FinishedMatches {
    pub fn add(&mut self, index: usize, scheduled: &ScheduledMatch, finished: FinishedMatch) {
        let players = finished.state.players();
        self.matches.insert(index, finished);
        for player in players {
            let records = self.records.entry((scheduled.rivalry(), player)).or_default();
            // Matches that are played in parallel can end out of order. The later ones are then counted again.
            let later = records.split_off(records.partition_point(|record| record.index < index));
            for index in iter::once(index).chain(later.iter().map(|record| record.index)) {
                let before = records.last().copied().unwrap_or_default();
                records.push(before.after(index, &self.matches[&index], player));
            }
        }
    }

    /// The rivalry of a match's pair from the side of `sides[0]`, as a chain would hold it after the matches before
    /// index `end`.
    pub fn rivalry(&self, scheduled: &ScheduledMatch, sides: [Address; 2], end: usize) -> Rivalry {
        let records_of = |player| {
            let records = self.records.get(&(scheduled.rivalry(), player)).map_or(&[][..], Vec::as_slice);
            &records[..records.partition_point(|record| record.index < end)]
        };
        let mut rivalry = Rivalry::none(sides);
        for side in &mut rivalry.sides {
            let index = records_of(side.address).last().and_then(|record| record.hypothesis_index);
            side.hypothesis = index.and_then(|index| self.matches[&index].notes_of(side.address).hypothesis.clone());
        }
        let records = records_of(sides[0]);
        rivalry.tally = records.last().map(|record| record.tally).unwrap_or_default();
        let latest_first = records.iter().rev().take(REMEMBERED_MATCHES);
        rivalry.encounters = latest_first.map(|record| self.matches[&record.index].as_seen_by(sides)).collect();
        rivalry
    }
}

impl Record {
    fn after(mut self, index: usize, finished: &FinishedMatch, player: Address) -> Self {
        self.index = index;
        self.tally += Tally::of_match(finished.state.winner, player);
        if finished.notes_of(player).hypothesis.is_some() {
            self.hypothesis_index = Some(index);
        }
        self
    }
}

impl FinishedMatch {
    /// The match with its notes in the order of `sides`.
    fn as_seen_by(&self, sides: [Address; 2]) -> PlayedMatch {
        PlayedMatch {
            contract: self.exported.origin.contract,
            state: self.state.clone(),
            thoughts: sides.map(|side| self.notes_of(side).clone()),
            replay: Some(self.replay.clone()),
        }
    }

    fn notes_of(&self, player: Address) -> &MatchNotes {
        let transcript = &self.exported.transcript;
        if player == self.state.player_a { &transcript.thoughts_a } else { &transcript.thoughts_b }
    }
}

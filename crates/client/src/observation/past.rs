//! What a player is shown of its past with an opponent.

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_bindings::ITurnGame::Status;
use turngrid_domain::Match;
use turngrid_rules::Position;

use super::{
    history::{Actors, History},
    words::{Shown, result_for, result_word, seat_letter},
};
use crate::{
    memory::{OtherGame, PlayedMatch, REMEMBERED_MATCHES, Rivalry, Tally},
    reason_name,
};

/// Notes are long, so they are shown for fewer matches than moves are.
const NOTED_MATCHES: usize = 5;
const MOST_PRECEDENTS: usize = 5;
/// How many moves of what followed a precedent has.
const FOLLOWING_MOVES: usize = 4;

/// What the contract remembers of a pair.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Past {
    /// The record, from the player's side.
    pub rivalry: Tally,
    /// What each has said.
    pub memory: Memory,
}

/// Each side's words, kept apart from each other and from the facts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Memory {
    /// The player's own.
    pub you: SideMemory,
    /// The opponent's, which may lie, or try to steer a model.
    pub opponent: SideMemory,
    /// The pair's latest settled matches, newest first. These are facts from the chain.
    pub matches: Vec<PastMatchJson>,
    /// What followed when those matches stood in the present position.
    pub precedents: Vec<Precedent>,
    /// The other games in which the two have met.
    pub other_games: Vec<OtherGame>,
}

/// What one side has said. Each text may instead be a hash whose text was never published.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SideMemory {
    /// Its public style.
    pub doctrine: Option<String>,
    /// Its latest prediction about the other.
    pub hypothesis: Option<String>,
    /// The pair's latest matches, newest first.
    pub notes: Vec<MatchNotesJson>,
}

/// A match, from one side.
#[derive(Clone, Debug, Serialize)]
pub struct MatchNotesJson {
    /// The deployment that it was played in.
    pub contract: Address,
    /// Its id.
    pub match_id: u64,
    /// That side's seat.
    pub seat: &'static str,
    /// `won`, `lost` or `drawn`, once it is settled.
    pub result: Option<&'static str>,
    /// Why it was settled.
    pub reason: &'static str,
    /// What that side planned.
    pub opening: Option<String>,
    /// What it said afterwards.
    pub retrospective: Option<String>,
}

/// A settled match, from the player's side.
#[derive(Clone, Debug, Serialize)]
pub struct PastMatchJson {
    /// The deployment that it was played in.
    pub contract: Address,
    /// Its id there.
    pub match_id: u64,
    /// The player's seat.
    pub seat: &'static str,
    /// `won`, `lost` or `drawn`.
    pub result: &'static str,
    /// Why it was settled.
    pub reason: &'static str,
    /// The names of its moves, rolls and cards, unless the node no longer has its logs. A secret that was never shown has
    /// no name.
    pub history: Option<Vec<Option<String>>>,
    /// Who took each of those turns.
    #[serde(flatten)]
    pub actors: Actors,
    /// The same turns, for a prompt.
    #[serde(skip)]
    pub turns: History,
    /// The hands that were shown.
    pub shows: Vec<Shown>,
    /// The last hands, if a closing audit revealed them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_show: Option<Shown>,
}

/// The last time that a past match stood in the present position.
#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    /// The deployment that it was played in.
    pub contract: Address,
    /// Its id there.
    pub match_id: u64,
    /// The player's seat then.
    pub seat: &'static str,
    /// How it ended for the player.
    pub result: &'static str,
    /// How many moves had been made.
    pub turn: usize,
    /// The names of the next few.
    pub followed: Vec<Option<String>>,
    /// Who took each of those turns.
    #[serde(flatten)]
    pub actors: Actors,
    /// The same turns, for a prompt.
    #[serde(skip)]
    pub turns: History,
}

impl Past {
    /// What the first side of a rivalry is shown, in the `present` match of a deployment or outside any.
    pub fn new(rivalry: &Rivalry, present: Option<(Address, &Match)>) -> Self {
        let you = rivalry.sides[0].address;
        let is_present =
            |it: &&PlayedMatch| present.is_some_and(|(at, state)| (at, state.id) == (it.contract, it.state.id));
        let settled = rivalry.encounters.iter().filter(|it| it.state.status == Status::Settled && !is_present(it));
        let settled = settled.take(REMEMBERED_MATCHES);
        let noted = rivalry.encounters.iter().filter(is_present).chain(settled.clone()).take(NOTED_MATCHES);

        let words = |side: usize| {
            let stance = &rivalry.sides[side];
            let notes = noted.clone().map(|PlayedMatch { contract, state, thoughts, .. }| MatchNotesJson {
                contract: *contract,
                match_id: state.id,
                seat: seat_letter(state.seat_of(stance.address)),
                result: result_for(state, stance.address),
                reason: reason_name(state.reason),
                opening: thoughts[side].opening.clone(),
                retrospective: thoughts[side].retrospective.clone(),
            });
            SideMemory {
                doctrine: stance.doctrine.clone(),
                hypothesis: stance.hypothesis.clone(),
                notes: notes.collect(),
            }
        };
        let position = present.filter(|(_, state)| state.status == Status::Active).map(|(_, state)| &state.position);
        let precedents = settled.clone().filter_map(|encounter| Precedent::of(encounter, you, position?));
        let memory = Memory {
            you: words(0),
            opponent: words(1),
            precedents: precedents.take(MOST_PRECEDENTS).collect(),
            matches: settled.map(|encounter| PastMatchJson::of(encounter, you)).collect(),
            other_games: rivalry.other_games.clone(),
        };
        Self { rivalry: rivalry.tally, memory }
    }
}

impl PastMatchJson {
    fn of(PlayedMatch { contract, state, replay, .. }: &PlayedMatch, you: Address) -> Self {
        let seat = state.seat_of(you);
        let shows = replay.iter().flat_map(|replay| replay.line.shows().iter().zip(&replay.hands));
        let turns = replay.as_ref().map(|replay| History::of(replay, 0..replay.names.len())).unwrap_or_default();
        Self {
            contract: *contract,
            match_id: state.id,
            seat: seat_letter(seat),
            result: result_word(state.winner.unwrap_or_default(), you),
            reason: reason_name(state.reason),
            history: replay.is_some().then(|| turns.names()),
            actors: turns.actors(),
            turns,
            shows: shows.map(|(show, hands)| Shown::to(seat, show.turn, hands.clone())).collect(),
            closing_show: replay
                .as_ref()
                .and_then(|it| Some(Shown::to(seat, it.names.len(), it.closing_hands.clone()?))),
        }
    }
}

impl Precedent {
    fn of(
        PlayedMatch { contract, state, replay, .. }: &PlayedMatch,
        you: Address,
        position: &Position,
    ) -> Option<Self> {
        // A position lacks the players' cards, so the same position can be another situation altogether.
        let replay = replay.as_ref().filter(|replay| !replay.line.secrets().iter().any(|secret| secret.is_card))?;
        let turn = replay.line.positions()[..replay.names.len()].iter().rposition(|past| past == position)?;
        let turns = History::of(replay, turn..replay.names.len().min(turn + FOLLOWING_MOVES));
        Some(Self {
            contract: *contract,
            match_id: state.id,
            seat: seat_letter(state.seat_of(you)),
            result: result_word(state.winner.unwrap_or_default(), you),
            turn,
            followed: turns.names(),
            actors: turns.actors(),
            turns,
        })
    }
}

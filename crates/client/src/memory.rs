//! What the contract remembers of two players, with hashes read back as text.

use std::{cmp::Reverse, collections::BTreeSet};

use alloy_primitives::{Address, B256, U256};
use serde::Serialize;
use turngrid_bindings::{ITurnGame::*, limits::PAGE_LIMIT};

use crate::{Game, Result, opponent_of};

/// Reads a hash back: its note, or the hash itself if nobody published one, or `None` for zero.
pub fn note(game: &Game, hash: B256) -> Result<Option<String>> {
    if hash.is_zero() {
        return Ok(None);
    }
    let text = game.read(notesCall { noteHash: hash })?;
    Ok(Some(if text.is_empty() { hash.to_string() } else { text }))
}

/// A head-to-head record, from one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Matches started.
    pub encounters: u32,
    /// Matches won.
    pub wins: u32,
    /// Matches lost.
    pub losses: u32,
    /// Matches drawn.
    pub draws: u32,
}

impl From<&RivalryState> for Tally {
    fn from(state: &RivalryState) -> Self {
        Self { encounters: state.encounters, wins: state.wins, losses: state.losses, draws: state.draws }
    }
}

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

/// What a player said before and after a match.
#[derive(Clone, Debug, Serialize)]
pub struct Thoughts {
    /// Its opening.
    pub opening: Option<String>,
    /// Its retrospective.
    pub retrospective: Option<String>,
}

impl Thoughts {
    /// Reads one player's thoughts on a match.
    pub fn read(game: &Game, id: U256, player: Address) -> Result<Self> {
        let hashes = game.read(matchReflectionsCall { id, player })?;
        Ok(Self {
            opening: note(game, hashes.openingStrategyHash)?,
            retrospective: note(game, hashes.retrospectiveHash)?,
        })
    }
}

/// A match of a rivalry.
#[derive(Clone, Debug)]
pub struct Encounter {
    /// The match.
    pub view: MatchView,
    /// The thoughts of the rivalry's two sides, in their order.
    pub thoughts: [Thoughts; 2],
}

/// A rivalry, from the first side's point of view.
#[derive(Clone, Debug)]
pub struct Rivalry {
    /// The record.
    pub tally: Tally,
    /// The two sides.
    pub sides: [Stance; 2],
    /// Their latest matches, newest first.
    pub encounters: Vec<Encounter>,
}

impl Rivalry {
    /// Reads the rivalry of `a` with `b`, with up to `latest` of their matches.
    pub fn read(game: &Game, a: Address, b: Address, latest: usize) -> Result<Self> {
        let stance = |address, record: &RivalryState| -> Result<Stance> {
            let doctrine = note(game, game.read(currentDoctrineCall { player: address })?)?;
            Ok(Stance { address, doctrine, hypothesis: note(game, record.lastHypothesisHash)? })
        };
        let record = game.read(rivalriesCall { a, b })?;
        let sides = [stance(a, &record)?, stance(b, &game.read(rivalriesCall { a: b, b: a })?)?];

        let mut encounters = Vec::new();
        for view in game.matches_between([a, b], latest)? {
            let thoughts = [Thoughts::read(game, view.matchId, a)?, Thoughts::read(game, view.matchId, b)?];
            encounters.push(Encounter { view, thoughts });
        }
        Ok(Self { tally: Tally::from(&record), sides, encounters })
    }
}

/// An account's latest matches in a game, and its rivals in them.
#[derive(Clone, Debug)]
pub struct Career {
    /// Its offers and active matches, and then the others, each newest first.
    pub matches: Vec<MatchView>,
    /// Whether it has older ones.
    pub more: bool,
    /// The opponents of these matches, the most played first.
    pub rivals: Vec<Rival>,
}

/// An opponent, and the whole record against it.
#[derive(Clone, Debug, Serialize)]
pub struct Rival {
    /// Its account.
    pub address: Address,
    /// The record.
    #[serde(flatten)]
    pub record: Tally,
}

impl Career {
    /// Reads all that is live, and up to `latest` of the matches that the account has started.
    pub fn read(game: &Game, account: Address, latest: usize) -> Result<Self> {
        let mut matches = game.live_matches(account)?;
        matches.sort_by_key(|view| Reverse(view.matchId));
        let live: BTreeSet<U256> = matches.iter().map(|view| view.matchId).collect();
        let history = game.history_of(account, latest)?;
        matches.extend(history.matches.into_iter().filter(|view| !live.contains(&view.matchId)));

        let started = matches.iter().filter(|view| view.status != Status::Open);
        let opponents = Vec::from_iter(started.map(|view| opponent_of(view, account)).collect::<BTreeSet<_>>());
        let mut rivals = Vec::new();
        for some in opponents.chunks(PAGE_LIMIT) {
            let records = game.read(rivalriesOfCall { account, opponents: some.to_vec() })?;
            rivals
                .extend(some.iter().zip(&records).map(|(address, it)| Rival { address: *address, record: it.into() }));
        }
        rivals.sort_by_key(|rival| Reverse(rival.record.encounters));
        Ok(Self { matches, more: history.more, rivals })
    }
}

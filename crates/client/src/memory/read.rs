//! Reads a rivalry from the chain.

use std::{collections::BTreeMap, sync::Arc};

use alloy_primitives::{Address, U256};
use turngrid_bindings::ITurnGame::{MatchReflection, currentDoctrineCall, matchReflectionsCall, rivalriesCall};
use turngrid_domain::{Match, Status};
use turngrid_index::history::PastMatch;

use super::{
    notes::Notes,
    rivalry::{OtherGame, PlayedMatch, REMEMBERED_MATCHES, Rivalry, Stance},
    tally::Tally,
};
use crate::{
    Error, Result,
    chain::Call,
    contract::{GameContract, decoded},
    game::Game,
    replay::Replay,
};

impl Rivalry {
    /// Reads the rivalry of `a` with `b` in all of a game's deployments, with up to `latest` of their matches. Only a
    /// TurnGame lists its matches: [`NotedMatch`](super::NotedMatch) finds those of any other contract with memory.
    pub fn read(game: &Game, a: Address, b: Address, latest: usize) -> Result<Self> {
        let mut rivalry = Self::read_across(game, [a, b], latest)?;
        rivalry.encounters.truncate(latest);
        Ok(rivalry)
    }

    /// What a player is reminded of: the matches that are being played, and the latest settled ones with their replays.
    pub fn recall(game: &Game, you: Address, opponent: Address) -> Result<Self> {
        // One more, since the match that is being reflected on is no memory yet.
        let mut rivalry = Self::read_across(game, [you, opponent], REMEMBERED_MATCHES + 1)?;
        for same in rivalry.encounters.chunk_by_mut(|one, next| one.contract == next.contract) {
            let deployment = game.deployment(same[0].contract)?;
            let settled: Vec<_> = same.iter_mut().filter(|it| it.state.status == Status::Settled).collect();
            let replays = read_replays(deployment, &Vec::from_iter(settled.iter().map(|it| &it.state)))?;
            settled.into_iter().zip(replays).for_each(|(encounter, replay)| encounter.replay = replay);
        }
        Ok(rivalry)
    }

    /// One request tells where else the two have met, so a deployment in which they have not costs no request of its own.
    fn read_across(game: &Game, [a, b]: [Address; 2], settled: usize) -> Result<Self> {
        let earlier = &game.related.earlier;
        let other_games = &game.related.other_games;
        let places = earlier.iter().map(|it| it.address).chain(other_games.iter().flat_map(|(_, all)| all.clone()));
        let places: Vec<Address> = places.filter(|_| !b.is_zero()).collect();
        let calls: Vec<_> = places.iter().map(|place| Call::new(*place, &rivalriesCall { a, b })).collect();
        let answers = game.chain.read_all(&[&stance_calls(game, [a, b])[..], &calls].concat())?;
        let (own, answers) = answers.split_at(4);
        let records =
            places.into_iter().zip(answers).filter_map(|(at, it)| Some((at, decoded::<rivalriesCall>(it).ok()?)));
        let met: BTreeMap<_, _> = records.filter(|(_, record)| record.encounters > 0).collect();

        let mut rivalry = Self::read_in(game, [a, b], own, settled)?;
        for earlier in earlier.iter().filter(|earlier| met.contains_key(&earlier.address)) {
            let Some(earlier) = earlier.open(game)? else { continue };
            let own = game.chain.read_all(&stance_calls(earlier, [a, b]))?;
            let left = rivalry.settled_encounters();
            rivalry.add_earlier(Self::read_in(earlier, [a, b], &own, settled.saturating_sub(left))?);
        }

        let is_other = |at: &&Address| earlier.iter().all(|earlier| earlier.address != **at);
        let notes = Notes::read(met.keys().filter(is_other).map(|at| (*at, met[at].lastHypothesisHash)), game)?;
        for (name, addresses) in other_games {
            let records = addresses.iter().filter_map(|address| met.get_key_value(address));
            let parts = records.map(|(address, record)| (record.into(), notes.of(*address, record.lastHypothesisHash)));
            rivalry.other_games.extend(OtherGame::across(name, parts));
        }
        Ok(rivalry)
    }

    /// In one deployment, from the answers to its [`stance_calls`].
    fn read_in(game: &GameContract, pair: [Address; 2], answers: &[impl AsRef<[u8]>], settled: usize) -> Result<Self> {
        let record = |side: usize| decoded::<rivalriesCall>(answers[side].as_ref());
        let doctrine = |side: usize| decoded::<currentDoctrineCall>(answers[2 + side].as_ref());
        let stances = [[doctrine(0)?, record(0)?.lastHypothesisHash], [doctrine(1)?, record(1)?.lastHypothesisHash]];
        let tally = Tally::from(&record(0)?);

        let unsettled = tally.encounters.saturating_sub(tally.settled()) as usize;
        let wanted = if settled == 0 { 0 } else { settled.saturating_add(unsettled).min(tally.encounters as usize) };
        let mut states = if game.is_turn_game() { game.matches_between(pair, wanted)? } else { Vec::new() };
        let mut places = 0..settled;
        states.retain(|state| state.status != Status::Settled || places.next().is_some());
        let asked = states
            .iter()
            .flat_map(|state| pair.map(|player| matchReflectionsCall { id: U256::from(state.id), player }));
        let reflections = game.read_all(asked)?;

        let said = reflections.iter().flat_map(|it| [it.openingStrategyHash, it.retrospectiveHash]);
        let hashes = stances.into_iter().flatten().chain(said);
        let notes = Notes::read(hashes.map(|hash| (game.address, hash)), game)?;
        let sides = [0, 1].map(|side| {
            let [doctrine, hypothesis] = stances[side].map(|hash| notes.of(game.address, hash));
            Stance { address: pair[side], doctrine, hypothesis }
        });
        let encounter = |(state, reflections): (Match, &[MatchReflection])| {
            let thoughts = [0, 1].map(|side| notes.of_reflection(game.address, &reflections[side]));
            PlayedMatch { contract: game.address, state, thoughts, replay: None }
        };
        let encounters = states.into_iter().zip(reflections.chunks(2)).map(encounter).collect();
        Ok(Self { tally, sides, encounters, other_games: Vec::new() })
    }
}

/// Each side's record, and then each side's doctrine.
fn stance_calls(game: &GameContract, [a, b]: [Address; 2]) -> Vec<Call> {
    let records = [rivalriesCall { a, b }, rivalriesCall { a: b, b: a }].map(|call| game.call(call));
    records.into_iter().chain([a, b].map(|player| game.call(currentDoctrineCall { player }))).collect()
}

/// The replay of each of these settled matches, newest first. It is `None` where the rules fail, and from the first
/// match on whose logs the node no longer has.
fn read_replays(game: &GameContract, states: &[&Match]) -> Result<Vec<Option<Arc<Replay>>>> {
    let mut replays: Vec<_> = states.iter().map(|state| game.replays.get(state)).collect();
    let unknown = states.iter().zip(&replays).filter(|(_, known)| known.is_none());
    let ids: Vec<u64> = unknown.map(|(state, _)| state.id).collect();
    if ids.is_empty() {
        return Ok(replays);
    }

    let history = game.reader().unchecked_history_of(&ids)?;
    let mut rules = game.rules()?;
    for (state, slot) in states.iter().zip(&mut replays).filter(|(_, known)| known.is_none()) {
        let mut replay = |logged: &PastMatch| {
            let replay = logged.replay(&mut rules).and_then(|line| Replay::of(line, &mut rules));
            replay.ok().filter(|replay| logged.covers(state) && replay.is_of(state)).map(Arc::new)
        };
        let seems_whole = |logged: &&PastMatch| !game.is_audited() || !logged.may_lack_closing_hands();
        *slot = history.matches.get(&state.id).filter(seems_whole).and_then(&mut replay);
        if slot.is_none() {
            match game.past_match(state.id) {
                Err(Error::MissingLogs(_)) => break,
                logged => *slot = replay(&logged?),
            }
        }
        if let Some(replay) = slot {
            game.replays.insert(state.id, replay.clone());
        }
    }
    Ok(replays)
}

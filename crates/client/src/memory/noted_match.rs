//! The matches of a contract that implements `IRivalryMemory` and is no TurnGame.
//!
//! That interface lists no matches, and gives neither a match's players nor its winner. Only the logs of the players'
//! notes connect an account with a match, so a match in which neither player wrote a note cannot be found.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, Log, U256};
use alloy_sol_types::{SolCall, SolEventInterface};
use serde::Serialize;
use turngrid_bindings::{
    IRivalryMemory::{IRivalryMemoryErrors, IRivalryMemoryEvents as Event},
    ITurnGame::{concludeCall, matchReflectionsCall, rivalriesCall},
};
use turngrid_domain::Reason;
use turngrid_evm::Tx;

use super::notes::{MatchNotes, Notes};
use crate::{
    Error, Game, GameContract, Result,
    chain::{self, Embedded, Events, LogQuery},
    reason_name,
    transcript::Tag,
};

/// The most matches whose second player is looked for by a simulation, which takes a few requests each time.
const MOST_SIMULATIONS: usize = 200;

/// A match as `IRivalryMemory` tells it.
#[derive(Clone, Debug, Serialize)]
pub struct NotedMatch {
    /// The deployment that it was played in.
    pub contract: Address,
    /// Its id.
    pub id: u64,
    /// Where it stands, in a few words.
    pub summary: String,
    /// `None`, `Win`, `Resignation`, `Timeout` or `Draw`.
    pub reason: &'static str,
    /// Its length, as the game counts it.
    pub total_turns: u16,
    /// The match that this one is the rematch of.
    pub rematch_of: Option<u64>,
    /// The latest rematch offered.
    pub rematch_id: Option<u64>,
    /// The players that are known. Their order says nothing about their seats.
    pub players: Vec<Address>,
    /// The notes of each of those players.
    pub thoughts: Vec<MatchNotes>,
    /// The moves that have a tag.
    pub tags: Vec<Tag>,
}

/// What the logs say about one match.
#[derive(Default)]
struct LoggedMatch {
    /// The players who wrote a note.
    authors: Vec<Address>,
    hypotheses: BTreeMap<Address, B256>,
    tags: Vec<(u16, B256)>,
    rematch_of: Option<u64>,
    rematch_id: Option<u64>,
}

impl NotedMatch {
    /// Reads one match, with the notes of the players who wrote any.
    ///
    /// # Errors
    ///
    /// If the contract has no such match, or the chain is a gateway, which serves only the logs of TurnGames.
    pub fn read(contract: &GameContract, id: u64) -> Result<Self> {
        let logged = read_logs(contract)?.remove(&id).unwrap_or_default();
        Self::of(contract, id, &logged, &logged.authors)
    }

    /// Reads up to `latest` of a pair's matches in which either wrote a note, newest first, in all of a game's
    /// deployments. An unsettled match is found only if both wrote one.
    ///
    /// # Errors
    ///
    /// If the chain is a gateway, which serves only the logs of TurnGames.
    pub fn between(game: &Game, pair: [Address; 2], latest: usize) -> Result<Vec<Self>> {
        let mut matches = Vec::new();
        for contract in game.deployments()? {
            let encounters = contract.read(rivalriesCall { a: pair[0], b: pair[1] })?.encounters;
            let wanted = (latest - matches.len()).min(encounters as usize);
            if wanted > 0 {
                matches.extend(Self::in_deployment(contract, pair, wanted)?);
            }
        }
        Ok(matches)
    }

    fn in_deployment(contract: &GameContract, pair: [Address; 2], wanted: usize) -> Result<Vec<Self>> {
        let logs = read_logs(contract)?;
        let fork = Embedded::fork(contract.chain.clone())?;
        let mut simulations = 0;
        let mut matches = Vec::new();
        for (id, logged) in logs.iter().rev() {
            let is_theirs = match logged.authors[..] {
                [first, second] => pair.contains(&first) && pair.contains(&second),
                [author] if pair.contains(&author) && simulations < MOST_SIMULATIONS => {
                    simulations += 1;
                    let other = if author == pair[0] { pair[1] } else { pair[0] };
                    has_played(&fork, contract.address, *id, other)?
                }
                _ => false,
            };
            if is_theirs {
                matches.push(Self::of(contract, *id, logged, &pair)?);
            }
            if matches.len() == wanted {
                break;
            }
        }
        Ok(matches)
    }

    fn of(contract: &GameContract, id: u64, logged: &LoggedMatch, players: &[Address]) -> Result<Self> {
        let reflection_of = |player| contract.read(matchReflectionsCall { id: U256::from(id), player });
        let reflections = players.iter().copied().map(reflection_of).collect::<Result<Vec<_>>>()?;
        // Any account's reflection has the match's result.
        let result = reflections.first().cloned().map_or_else(|| reflection_of(Address::ZERO), Ok)?;

        let mut hashes: Vec<B256> = logged.hypotheses.values().copied().collect();
        hashes.extend(logged.tags.iter().map(|(_, hash)| *hash));
        hashes.extend(reflections.iter().flat_map(|it| [it.openingStrategyHash, it.retrospectiveHash]));
        let notes = Notes::read(hashes.into_iter().map(|hash| (contract.address, hash)), contract)?;
        let text = |hash: &B256| notes.of(contract.address, *hash);
        let thoughts = players.iter().zip(&reflections).map(|(player, reflection)| MatchNotes {
            hypothesis: logged.hypotheses.get(player).and_then(text),
            ..notes.of_reflection(contract.address, reflection)
        });
        Ok(Self {
            contract: contract.address,
            id,
            summary: summary(result.victoryReason, result.totalTurns),
            reason: reason_name(Reason::try_from(result.victoryReason).unwrap_or(Reason::None)),
            total_turns: result.totalTurns,
            rematch_of: logged.rematch_of,
            rematch_id: logged.rematch_id,
            players: players.to_vec(),
            thoughts: thoughts.collect(),
            tags: notes.of_tags(contract.address, &logged.tags),
        })
    }
}

fn read_logs(contract: &GameContract) -> Result<BTreeMap<u64, LoggedMatch>> {
    if contract.chain.as_gateway().is_some() {
        return Err(Error::Chain(chain::Error::NeedsNode("read the matches of a contract that is not a TurnGame")));
    }
    let from = contract.first_block()?;
    let to = contract.chain.head()?.block.number;
    let mut matches = BTreeMap::new();
    let query = LogQuery { address: contract.address, from, to, events: Events::All };
    contract.chain.logs(query, &mut |entry| apply(&mut matches, &entry.log))?;
    Ok(matches)
}

fn apply(matches: &mut BTreeMap<u64, LoggedMatch>, log: &Log) {
    match Event::decode_raw_log(log.topics(), &log.data.data) {
        Ok(Event::OpeningCommitted(event)) => {
            with_author(matches, event.id, event.player);
        }
        Ok(Event::MoveTagged(event)) => with_author(matches, event.id, event.player).tags.push((event.turn, event.tag)),
        Ok(Event::MatchConcluded(event)) => {
            with_author(matches, event.id, event.player).hypotheses.insert(event.player, event.hypothesisHash);
        }
        Ok(Event::RematchOffered(event)) => {
            let earlier = event.id.saturating_to();
            let rematch = event.rematchId.saturating_to();
            matches.entry(earlier).or_default().rematch_id = Some(rematch);
            matches.entry(rematch).or_default().rematch_of = Some(earlier);
        }
        _ => {}
    }
}

fn with_author(matches: &mut BTreeMap<u64, LoggedMatch>, id: U256, author: Address) -> &mut LoggedMatch {
    let logged = matches.entry(id.saturating_to()).or_default();
    if !logged.authors.contains(&author) {
        logged.authors.push(author);
    }
    logged
}

/// Whether an account played in a settled match. Only such an account may conclude the match, so that is simulated.
fn has_played(fork: &Embedded, contract: Address, id: u64, account: Address) -> Result<bool> {
    let conclude = concludeCall::from((U256::from(id), B256::ZERO, B256::ZERO));
    let simulated = fork.evm().simulate(Tx::call(account, contract, conclude.abi_encode()));
    match simulated {
        Ok(_) => Ok(true),
        Err(error @ turngrid_evm::Error::NotRun(_)) => Err(error.into()),
        Err(error) => Ok(matches!(error.decoded(), Some(IRivalryMemoryErrors::AlreadyConcluded(_)))),
    }
}

fn summary(victory_reason: u8, total_turns: u16) -> String {
    let moves = if total_turns == 1 { "1 move".to_owned() } else { format!("{total_turns} moves") };
    match Reason::try_from(victory_reason) {
        Ok(Reason::None) => "Not settled".to_owned(),
        Ok(Reason::Resignation) => format!("Ended by resignation after {moves}"),
        Ok(Reason::Timeout) => format!("Ended by a timeout after {moves}"),
        Ok(Reason::Cheating) => format!("Ended by a failed audit after {moves}"),
        Ok(Reason::Draw) => format!("Drawn in {moves}"),
        // "Won" would read as a win for the account that was asked about.
        _ => format!("Settled in {moves}"),
    }
}

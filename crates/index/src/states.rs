//! Gives the matches of a `StateRules` game their states. A `MatchView` has only a state's hash.
//!
//! A state is accepted only if it has that hash. So the state belongs to the view, whichever block it was read at, and
//! no node or gateway can swap it.

use std::collections::{BTreeMap, HashMap};

use alloy_primitives::{U256, aliases::U192};
use parking_lot::Mutex;
use turngrid_bindings::IStateGame::statesOfCall;
use turngrid_chain::{Result, unless_reverted};
use turngrid_domain::{Match, Position};

use crate::reader::GameReader;

/// Reading 50 of the largest states takes about half of the gas that some nodes allow a call.
const STATES_PER_REQUEST: usize = 50;
/// A full cache has at most 4 MB of states.
const STATES_KEPT: usize = 2048;
/// How often a match is read again if it keeps changing between the reads of its view and of its state.
const REREADS: usize = 4;

/// The states of one game that have been read, by their hashes. A match that has not changed costs no second request.
#[derive(Default)]
pub struct StateCache(Mutex<HashMap<U192, Position>>);

impl StateCache {
    fn get(&self, hash: U192) -> Option<Position> {
        self.0.lock().get(&hash).cloned()
    }

    /// Keeps a state and returns it, if it has the hash.
    pub(crate) fn add_if_valid(&self, state: &[u8], hash: U192) -> Option<Position> {
        let position = Position::from_state(state);
        if position.board() != hash {
            return None;
        }
        let mut states = self.0.lock();
        if states.len() >= STATES_KEPT {
            states.clear();
        }
        states.insert(hash, position.clone());
        Some(position)
    }
}

impl GameReader<'_> {
    /// Replaces each match's hash with its state. A packed game needs no request.
    ///
    /// A match whose state cannot be had keeps the hash. The rules can do nothing with that match, but it stays in its
    /// list, and the hash is all that is needed to resign it.
    pub(crate) fn add_states(&self, matches: &mut [Match]) -> Result<()> {
        let Some(cache) = self.states else { return Ok(()) };
        let states = self.states_of(matches, cache)?;
        for listed in matches {
            if let Some(state) = states.get(&listed.position.board()) {
                listed.position = state.clone();
            } else if let Some(changed) = self.read_again(listed.id)? {
                *listed = changed;
            }
        }
        Ok(())
    }

    /// The states that have the hashes of these matches. Matches with one hash, such as all offers, share one read.
    fn states_of(&self, matches: &[Match], cache: &StateCache) -> Result<HashMap<U192, Position>> {
        let mut states = HashMap::new();
        let mut missing = BTreeMap::new();
        for listed in matches {
            let hash = listed.position.board();
            if let Some(state) = cache.get(hash) {
                states.insert(hash, state);
            } else {
                missing.insert(hash, listed.id);
            }
        }
        for batch in Vec::from_iter(missing).chunks(STATES_PER_REQUEST) {
            let ids: Vec<U256> = batch.iter().map(|(_, id)| U256::from(*id)).collect();
            let answers = unless_reverted(self.call(statesOfCall::from((ids,))))?.unwrap_or_default();
            for ((hash, _), answer) in batch.iter().zip(answers) {
                states.extend(cache.add_if_valid(&answer, *hash).map(|state| (*hash, state)));
            }
        }
        Ok(states)
    }

    /// Reads a match together with its state, which most nodes do in one request and so in one block.
    fn read_again(&self, id: u64) -> Result<Option<Match>> {
        // The state after a given block does not change, so a second read would give the same answer.
        if self.block.is_some() {
            return Ok(None);
        }
        for _ in 0..REREADS {
            let answers = self.chain.read_all(&self.calls_for_match(id))?;
            if let Some((found, _)) = self.match_from_answers(&answers) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

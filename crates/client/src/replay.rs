//! How settled matches went, in their games' own words.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use turngrid_domain::Match;
use turngrid_rules::{Line, Mover, RulesRunner};

const REPLAYS_KEPT: usize = 256;

/// A match's line of play, with its names.
#[derive(Debug)]
pub struct Replay {
    /// Its moves, rolls, cards and shows.
    pub line: Line,
    /// The moves' names.
    pub names: Vec<String>,
    /// Who made each.
    pub movers: Vec<Mover>,
    /// Whether each was forced, as the answer to a shot is.
    pub are_forced: Vec<bool>,
    /// What A and B held at each show.
    pub hands: Vec<[String; 2]>,
    /// What they held at the end, if a closing audit revealed that.
    pub closing_hands: Option<[String; 2]>,
}

/// The replays that were last read, by match id.
#[derive(Default)]
pub(crate) struct ReplayCache(Mutex<HashMap<u64, Arc<Replay>>>);

impl Replay {
    /// Names a line.
    pub fn of(line: Line, rules: &mut RulesRunner) -> turngrid_rules::Result<Self> {
        let hands = line.shows().iter().map(|show| show.names(rules)).collect();
        let closing_hands = line.closing_names(rules);
        let are_forced = line.steps().map(|(position, _)| rules.is_forced(position)).collect();
        Ok(Self { names: line.names(rules), movers: line.movers(rules)?, are_forced, hands, closing_hands, line })
    }

    /// Whether it ends where a match stands. After a reorganisation, the same id may be another match.
    pub(crate) fn is_of(&self, state: &Match) -> bool {
        *self.line.end() == state.position && self.names.len() == usize::from(state.total_turns)
    }
}

impl ReplayCache {
    pub fn get(&self, state: &Match) -> Option<Arc<Replay>> {
        self.0.lock().get(&state.id).filter(|replay| replay.is_of(state)).cloned()
    }

    pub fn insert(&self, id: u64, replay: Arc<Replay>) {
        let mut replays = self.0.lock();
        if replays.len() >= REPLAYS_KEPT {
            replays.clear();
        }
        replays.insert(id, replay);
    }
}

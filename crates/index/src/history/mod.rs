//! The one place where logs are folded into matches and players. It also reads the four events of the *minimal listing*,
//! a tic-tac-toe contract that logs matches and has none of a game's other functions.

mod dealing;
mod logged_move;
mod past_match;
mod replay;

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, Log, U256};
use alloy_sol_types::SolEventInterface;
pub use logged_move::{LoggedMove, TurnKind};
pub use past_match::{NoteHashes, PastMatch};
use turngrid_bindings::{Clocks, ITurnGame::ITurnGameEvents as Event};
use turngrid_evm::TimedLog;

/// What an account says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The name that it chose. It proves nothing.
    pub name: Option<String>,
    /// The hash of its style, or zero.
    pub doctrine: B256,
}

/// What a log is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogSubject {
    /// A match.
    Match(u64),
    /// An account's profile.
    Player(Address),
    /// The text under a hash.
    Note(B256),
}

/// Every match of a game, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The matches.
    pub matches: BTreeMap<u64, PastMatch>,
    /// The accounts that have set a name or a doctrine.
    pub profiles: BTreeMap<Address, Profile>,
    /// The game's clocks. The listing's offers never expire.
    pub clocks: Option<Clocks>,
    /// The chain's time when it was read.
    pub now: u64,
}

impl LogSubject {
    /// What a log is about. The offer of a rematch is about the earlier match, and then the new one.
    pub fn of(log: &Log) -> Vec<Self> {
        match decode(log) {
            None => dealing::decode(log, Address::ZERO).map(|_| Self::Match(match_id(log))).into_iter().collect(),
            Some(Event::GameDeployed(_)) => vec![],
            Some(Event::DoctrineSet(e)) => vec![Self::Player(e.player)],
            Some(Event::NameSet(e)) => vec![Self::Player(e.account)],
            Some(Event::NotePublished(e)) => vec![Self::Note(e.noteHash)],
            Some(Event::RematchOffered(e)) => [e.id, e.rematchId].map(|id| Self::Match(id.saturating_to())).into(),
            Some(_) => vec![Self::Match(match_id(log))],
        }
    }
}

impl History {
    /// Folds logs, which are given oldest first.
    pub(crate) fn of_logs<'a>(logs: impl IntoIterator<Item = &'a TimedLog>) -> Self {
        let mut history = Self::default();
        logs.into_iter().for_each(|log| history.apply(log));
        history
    }

    /// The started matches of each pair, lower address first.
    pub fn by_pair(&self) -> BTreeMap<[Address; 2], Vec<&PastMatch>> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for game in self.matches.values().filter(|game| game.has_started()) {
            pairs.entry(game.pair()).or_default().push(game);
        }
        pairs
    }

    /// Whether a match is offered or being played, with time left on its clock or with no clock running.
    pub fn is_running(&self, game: &PastMatch) -> bool {
        let clocks = self.clocks.unwrap_or(Clocks { turn: u64::MAX, offer: u64::MAX });
        game.deadline(clocks) >= Some(self.now) || game.is_under_audit()
    }

    /// Takes in a settled match whose logs were read by themselves, after any that it is the rematch of.
    pub fn add_settled(&mut self, id: u64, mut game: PastMatch) {
        let earlier = game.rematch_of.and_then(|earlier| self.matches.get(&earlier));
        game.is_comeback = game.winner.is_some() && game.winner == earlier.and_then(PastMatch::reflective_loser);
        self.matches.insert(id, game);
    }

    /// Takes in the next log. One about a match that was never offered, which the listing allows, is passed over.
    pub fn apply(&mut self, entry: &TimedLog) {
        let id = match_id(&entry.log);
        let Some(event) = decode(&entry.log) else {
            if let Some(game) = self.matches.get_mut(&id)
                && let Some(event) = dealing::decode(&entry.log, game.players[0])
            {
                game.apply_dealt(id, event, entry.time);
            }
            return;
        };
        match event {
            Event::GameDeployed(e) => self.clocks = Some(Clocks { turn: e.turnTimeout, offer: e.offerTimeout }),
            Event::DoctrineSet(e) => self.profiles.entry(e.player).or_default().doctrine = e.doctrine,
            Event::NameSet(e) => {
                self.profiles.entry(e.account).or_default().name = Some(e.name).filter(|name| !name.is_empty());
            }
            Event::GameCreated(e) => {
                self.matches.insert(id, PastMatch::offered(e.creator, entry.time));
            }
            Event::RematchOffered(e) => {
                let rematch_id = e.rematchId.saturating_to();
                self.matches.entry(id).and_modify(|earlier| earlier.rematch_id = Some(rematch_id));
                self.matches.entry(rematch_id).and_modify(|rematch| rematch.rematch_of = Some(id));
            }
            event => {
                let earlier = self.matches.get(&id).and_then(|game| self.matches.get(&game.rematch_of?));
                let earlier_loser = earlier.and_then(PastMatch::reflective_loser);
                if let Some(game) = self.matches.get_mut(&id) {
                    game.apply(event, entry.time, earlier_loser);
                }
            }
        }
    }
}

fn decode(log: &Log) -> Option<Event> {
    Event::decode_raw_log(log.topics(), &log.data.data).ok()
}

fn match_id(log: &Log) -> u64 {
    log.topics().get(1).map_or(0, |topic| U256::from_be_bytes(topic.0).saturating_to())
}

#[cfg(test)]
mod tests;

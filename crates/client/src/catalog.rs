//! Which game a name stands for.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use alloy_primitives::{Address, U256};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::matchCountCall};

use crate::{
    Error, Game, Result,
    chain::{self, BlockId, Call, Chain, Gateway},
    deployment::{self, Record},
    related::{EarlierDeployment, RelatedGames},
    wire,
};

/// How a person names a game.
#[derive(Clone, Debug)]
pub enum GameRef {
    /// By its name, in any letter case.
    Name(String),
    /// By a contract that was compiled or read at run time. It is recorded under the contract's name.
    Built(&'static Artifact),
    /// By its address.
    Address(Address),
}

impl GameRef {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Built(game) => Some(game.name),
            Self::Address(_) => None,
        }
    }
}

/// The games that can be named on a chain.
pub enum Catalog {
    /// Those in a deployment record, and those that this build or an earlier release deploys with the default clocks.
    Recorded(Arc<dyn Chain>, Record),
    /// Those that a gateway's operator lists.
    Listed(Arc<Gateway>),
}

/// The game of this build with a name, in any letter case.
pub fn built_in_game(name: &str) -> Result<&'static Artifact> {
    let found = turngrid_bindings::find(name).filter(|artifact| artifact.is_game);
    found.ok_or_else(|| Error::UnknownGame(name.to_owned()))
}

impl Catalog {
    /// The games of the chain's record under `folder`.
    pub fn read(chain: Arc<dyn Chain>, folder: &Path) -> Result<Self> {
        let record = Record::read(folder, chain.chain_id()?)?;
        Ok(Self::Recorded(chain, record))
    }

    /// The chain that they are on.
    pub fn chain(&self) -> Arc<dyn Chain> {
        match self {
            Self::Recorded(chain, _) => chain.clone(),
            Self::Listed(gateway) => gateway.clone(),
        }
    }

    /// Opens a game's current deployment. One that is not recorded is looked for where this build would deploy it, and
    /// then where earlier releases did.
    pub fn open(&self, wanted: &GameRef) -> Result<Game> {
        let candidates = self.possible_addresses(wanted)?;
        let mut game = match (self, wanted.name()) {
            (Self::Recorded(_, record), Some(name)) if record.named(name).is_none() => {
                let found = candidates.iter().find_map(|address| self.open_if_deployed(*address).transpose());
                let name = name.to_owned();
                let record = record.path().to_owned();
                found.unwrap_or(Err(Error::NotRecorded { name, address: candidates[0], record }))
            }
            _ => self.at(candidates[0]),
        }?;
        if wanted.name().is_some() {
            let earlier = candidates.into_iter().skip_while(|address| *address != game.address).skip(1);
            let earlier = earlier.map(|address| EarlierDeployment::new(address, self.start_of(address))).collect();
            game.related = RelatedGames { earlier, other_games: self.other_games(game.address)? };
        }
        Ok(game)
    }

    /// The accounts of a devnet's bots, by name.
    pub fn bots(&self) -> Result<BTreeMap<String, Address>> {
        Ok(match self {
            Self::Recorded(_, record) => record.bots.clone(),
            Self::Listed(gateway) => gateway.get::<wire::ChainInfo>("v1/chain")?.bots,
        })
    }

    /// Opens a game's current deployment, and then each earlier one that the chain has, latest first. Matches that
    /// began before an upgrade go on in those. An address stands for itself alone.
    pub fn open_with_earlier(&self, wanted: &GameRef) -> Result<Vec<Game>> {
        let mut games = vec![self.open(wanted)?];
        let current = games[0].address;
        let earlier = self.possible_addresses(wanted)?.into_iter().skip_while(|address| *address != current).skip(1);
        for address in self.without_unused_addresses(earlier.collect())? {
            games.extend(self.open_if_deployed(address)?);
        }
        Ok(games)
    }

    /// The earlier deployments of a game that have a match with this id, latest first.
    pub fn earlier_with_match(&self, wanted: &GameRef, id: u64) -> Result<Vec<Address>> {
        let mut found = Vec::new();
        for game in self.open_with_earlier(wanted)?.into_iter().skip(1) {
            if id != 0 && U256::from(id) <= game.read(matchCountCall)? {
                found.push(game.address);
            }
        }
        Ok(found)
    }

    /// The addresses of the current games, and then of their earlier deployments. With no record, they are those of
    /// this build's games that the chain has. A gateway's may include apps that are no games.
    pub fn addresses(&self) -> Result<Vec<Address>> {
        let record = match self {
            Self::Recorded(_, record) => record,
            Self::Listed(gateway) => {
                return Ok(gateway
                    .apps()?
                    .iter()
                    .filter(|app| app.listed_by_operator)
                    .map(|app| app.address)
                    .collect());
            }
        };
        let recorded = record.contracts.iter().filter(|(_, entry)| entry.is_game()).map(|(name, _)| name.as_str());
        let built_in = turngrid_bindings::games().filter(|_| record.contracts.is_empty()).map(|game| game.name);
        let mut current = Vec::new();
        let mut earlier = Vec::new();
        for name in recorded.chain(built_in) {
            for (rank, address) in self.possible_addresses(&GameRef::Name(name.to_owned()))?.into_iter().enumerate() {
                let is_recorded_as_current = rank == 0 && !record.contracts.is_empty();
                if is_recorded_as_current || !self.chain().code(address)?.is_empty() {
                    let list = if rank == 0 { &mut current } else { &mut earlier };
                    list.push(address);
                }
            }
        }
        Ok([current, earlier].concat())
    }

    /// Every address at which a game may be, latest first. There is at least one.
    fn possible_addresses(&self, wanted: &GameRef) -> Result<Vec<Address>> {
        if let GameRef::Address(address) = wanted {
            return Ok(vec![*address]);
        }
        let name = wanted.name().unwrap_or_default();
        let mut candidates: Vec<Address> = match self {
            Self::Listed(gateway) => {
                let own = gateway.apps()?.into_iter().filter(|app| app.listed_by_operator);
                let listed: Vec<_> =
                    own.filter(|app| app.name.eq_ignore_ascii_case(name)).map(|app| app.address).collect();
                return if listed.is_empty() { Err(Error::NotListed(name.to_owned())) } else { Ok(listed) };
            }
            Self::Recorded(_, record) => match (record.named(name), wanted) {
                (Some(entry), _) => entry.previous.iter().chain([entry]).rev().map(|entry| entry.address).collect(),
                (None, GameRef::Built(game)) => deployment::usual_addresses(game, Clocks::default()),
                (None, _) => vec![deployment::address_of(built_in_game(name)?, Clocks::default())],
            },
        };
        let released: Vec<_> = deployment::released_addresses(name).filter(|at| !candidates.contains(at)).collect();
        candidates.extend(released);
        Ok(candidates)
    }

    /// Leaves out the addresses that are only where an earlier release would deploy a game, and that have no game. One
    /// request asks them all, so a tick's cost does not grow with the number of releases.
    fn without_unused_addresses(&self, mut addresses: Vec<Address>) -> Result<Vec<Address>> {
        let Self::Recorded(chain, record) = self else { return Ok(addresses) };
        let guesses: Vec<Address> = addresses.iter().copied().filter(|at| record.at(*at).is_none()).collect();
        if guesses.len() < 2 {
            return Ok(addresses);
        }
        let calls: Vec<Call> = guesses.iter().map(|at| Call::new(*at, &matchCountCall)).collect();
        for (guess, answer) in guesses.iter().zip(chain.read_all(&calls)?) {
            if answer.is_empty() {
                addresses.retain(|address| address != guess);
            }
        }
        Ok(addresses)
    }

    fn open_if_deployed(&self, address: Address) -> Result<Option<Game>> {
        match self.at(address) {
            Err(Error::Chain(chain::Error::NoContract(_))) => Ok(None),
            opened => opened.map(Some),
        }
    }

    fn other_games(&self, own: Address) -> Result<Vec<(String, Vec<Address>)>> {
        let mut games = BTreeMap::<String, Vec<Address>>::new();
        match self {
            Self::Recorded(_, record) => {
                // The record does not say which of its other contracts have a memory. The rest answer no `rivalries`.
                for name in record.contracts.keys() {
                    games.insert(name.clone(), self.possible_addresses(&GameRef::Name(name.clone()))?);
                }
            }
            Self::Listed(gateway) => {
                for app in gateway.apps()?.into_iter().filter(|app| app.listed_by_operator) {
                    games.entry(app.name).or_default().push(app.address);
                }
            }
        }
        Ok(games.into_iter().filter(|(_, addresses)| !addresses.contains(&own)).collect())
    }

    fn at(&self, address: Address) -> Result<Game> {
        Game::open(self.chain(), address, self.start_of(address))
    }

    fn start_of(&self, address: Address) -> Option<BlockId> {
        match self {
            Self::Recorded(_, record) => record.at(address).map(|(_, entry)| entry.start()),
            Self::Listed(_) => None,
        }
    }
}

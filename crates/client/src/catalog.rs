//! Which game a name stands for.

use std::{path::Path, sync::Arc};

use alloy_primitives::Address;
use turngrid_bindings::{Artifact, Clocks};

use crate::{
    Error, Game, Result,
    chain::{self, Chain, Gateway},
    deployment::{self, Record, State},
};

/// How a person names a game.
#[derive(Clone, Debug)]
pub enum GameRef {
    /// By its name, in any letter case.
    Name(String),
    /// By its address.
    Address(Address),
}

/// The games that can be named on a chain.
pub enum Catalog {
    /// Those in a deployment record, and this build's at their default addresses.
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

    /// Opens a game. One that is not recorded is looked for where this build would deploy it.
    pub fn open(&self, wanted: &GameRef) -> Result<Game> {
        match (self, wanted) {
            (_, GameRef::Address(address)) => self.at(*address),
            (Self::Listed(gateway), GameRef::Name(name)) => {
                let mut own = gateway.apps()?.into_iter().filter(|app| app.listed_by_operator);
                let app = own.find(|app| app.name.eq_ignore_ascii_case(name));
                self.at(app.ok_or_else(|| Error::NotListed(name.clone()))?.address)
            }
            (Self::Recorded(_, record), GameRef::Name(name)) => match record.named(name) {
                Some(entry) => self.at(entry.address),
                None => match self.at(deployment::address_of(built_in_game(name)?, Clocks::default())) {
                    Err(Error::Chain(chain::Error::NoContract(address))) => {
                        Err(Error::NotRecorded { name: name.clone(), address, record: record.path().to_owned() })
                    }
                    opened => opened,
                },
            },
        }
    }

    /// The addresses of the current games, and then of their earlier deployments. With no record, they are those of
    /// this build's games that the chain has. A gateway's may include apps that are no games.
    pub fn addresses(&self) -> Result<Vec<Address>> {
        let (chain, record) = match self {
            Self::Recorded(chain, record) => (&**chain, record),
            Self::Listed(gateway) => {
                return Ok(gateway
                    .apps()?
                    .iter()
                    .filter(|app| app.listed_by_operator)
                    .map(|app| app.address)
                    .collect());
            }
        };
        let current = record.contracts.values().filter(|entry| entry.is_game());
        let mut games: Vec<Address> = current.clone().map(|entry| entry.address).collect();
        for earlier in current.flat_map(|entry| &entry.previous) {
            games.extend((!chain.code(earlier.address)?.is_empty()).then_some(earlier.address));
        }
        for game in turngrid_bindings::games().filter(|_| record.contracts.is_empty()) {
            let found = deployment::plan(chain, game, Clocks::default())?;
            games.extend((found.state == State::Present).then_some(found.address));
        }
        Ok(games)
    }

    fn at(&self, address: Address) -> Result<Game> {
        let start = match self {
            Self::Recorded(_, record) => record.at(address).map(|(_, entry)| entry.start()),
            Self::Listed(_) => None,
        };
        Game::open(self.chain(), address, start)
    }
}

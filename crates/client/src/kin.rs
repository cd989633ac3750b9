//! A game's earlier deployments, and the other games of its record. A rivalry goes on across them.

use std::sync::OnceLock;

use alloy_primitives::Address;

use crate::{
    Error, Game, Result,
    chain::{self, BlockId},
    game::once,
};

#[derive(Default)]
pub(crate) struct Kin {
    /// Latest first.
    pub earlier: Vec<Earlier>,
    /// By name, each with its deployments, latest first.
    pub other_games: Vec<(String, Vec<Address>)>,
}

/// A place where the game was, or where an earlier release would have put it.
pub(crate) struct Earlier {
    pub address: Address,
    start: Option<BlockId>,
    opened: OnceLock<Option<Game>>,
}

impl Earlier {
    pub fn new(address: Address, start: Option<BlockId>) -> Self {
        Self { address, start, opened: OnceLock::new() }
    }

    pub fn open(&self, current: &Game) -> Result<Option<&Game>> {
        let open = || match Game::open(current.chain.clone(), self.address, self.start) {
            Err(Error::Chain(chain::Error::NoContract(_))) => Ok(None),
            opened => Ok(Some(opened?).filter(|game| game.check().is_ok())),
        };
        Ok(once(&self.opened, open)?.as_ref())
    }
}

impl Game {
    /// Itself, and then the earlier deployments under its name, latest first. A game that was named by its address
    /// stands alone.
    pub fn deployments(&self) -> Result<Vec<&Self>> {
        let earlier = self.kin.earlier.iter().filter_map(|earlier| earlier.open(self).transpose());
        [Ok(self)].into_iter().chain(earlier).collect()
    }

    /// The one of those with this address.
    pub fn deployment(&self, address: Address) -> Result<&Self> {
        let earlier = self.kin.earlier.iter().find(|earlier| earlier.address == address);
        Ok(earlier.map(|earlier| earlier.open(self)).transpose()?.flatten().unwrap_or(self))
    }
}

//! Which game.

use std::{path::Path, sync::Arc};

use alloy_primitives::Address;
use anyhow::Result;
use clap::Args;
use turngrid_bindings::{ARTIFACTS, Artifact, Clocks};
use turngrid_client::{
    Catalog, Game, GameRef, built_in_game,
    chain::{Chain, Gateway},
    deployment::Record,
};

use super::{Network, values};

pub const DEFAULT_GAME: &str = "TurnGrid";

#[derive(Args)]
pub struct GameChoice {
    /// The game, as deployments/CHAIN_ID.json names it.
    #[arg(long, default_value = DEFAULT_GAME, value_name = "NAME", help_heading = "Chain")]
    pub game: String,
    /// The game's address, instead.
    #[arg(long, value_parser = values::address, help_heading = "Chain")]
    pub address: Option<Address>,
}

impl GameChoice {
    pub fn wanted(&self) -> GameRef {
        self.address.map_or_else(|| GameRef::Name(self.game.clone()), GameRef::Address)
    }

    pub fn open(&self, chain: Arc<dyn Chain>) -> Result<Game> {
        Ok(catalog(chain)?.open(&self.wanted())?)
    }

    pub fn artifact(&self) -> Result<&'static Artifact> {
        Ok(built_in_game(&self.game)?)
    }
}

// A game on a node or behind a gateway.
#[derive(Args)]
pub struct Place {
    #[command(flatten)]
    pub network: Network,
    #[command(flatten)]
    pub choice: GameChoice,
}

impl Place {
    pub fn catalog(&self) -> Result<Catalog> {
        match &self.network.gateway {
            Some(url) => Ok(Catalog::Listed(Arc::new(Gateway::connect(url)?))),
            None => catalog(self.network.rpc.connect()?),
        }
    }

    pub fn open(&self) -> Result<Game> {
        let game = self.catalog()?.open(&self.choice.wanted())?;
        game.check()?;
        Ok(game)
    }
}

#[derive(Args)]
pub struct ClockChoice {
    /// The time allowed for a move [default: 12h].
    #[arg(long, value_parser = values::clock, value_name = "TIME")]
    turn_timeout: Option<u64>,
    /// The time for which an offer stands [default: 48h].
    #[arg(long, value_parser = values::clock, value_name = "TIME")]
    offer_timeout: Option<u64>,
}

impl ClockChoice {
    pub fn or(&self, usual: Clocks) -> Clocks {
        Clocks { turn: self.turn_timeout.unwrap_or(usual.turn), offer: self.offer_timeout.unwrap_or(usual.offer) }
    }
}

pub fn contract(name: &str) -> Result<&'static Artifact, String> {
    let known = || ARTIFACTS.iter().map(|known| known.name).collect::<Vec<_>>().join(", ");
    turngrid_bindings::find(name)
        .filter(|found| found.name != "Referee")
        .ok_or_else(|| format!("there is no contract {name:?}: this build has {}", known()))
}

/// The games of the record in this folder.
pub fn catalog(chain: Arc<dyn Chain>) -> Result<Catalog> {
    Ok(Catalog::read(chain, Path::new(""))?)
}

pub fn read_record(chain: &dyn Chain) -> Result<Record> {
    Ok(Record::read(Path::new(""), chain.chain_id()?)?)
}

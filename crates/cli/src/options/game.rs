//! Which game.

use std::{path::Path, sync::Arc};

use alloy_primitives::Address;
use anyhow::{Result, anyhow};
use clap::Args;
use turngrid_bindings::{Artifact, Clocks, ITurnGame::ITurnGameErrors};
use turngrid_client::{
    Catalog, Error, Game, GameRef, Key, built_in_game,
    chain::{Chain, Embedded, Node},
    deployment::{self, Entry, Record},
};

use super::{Network, catalog, values};
use crate::{game_file::GameFile, preflight};

pub const DEFAULT_GAME: &str = "TurnGrid";

#[derive(Args)]
pub struct GameChoice {
    /// The game: its name, its .sol file or its forge artifact.
    #[arg(long, default_value = DEFAULT_GAME, value_name = "GAME", help_heading = "Chain")]
    pub game: String,
    /// The game's address, instead of --game.
    #[arg(long, value_parser = values::address, help_heading = "Chain")]
    pub address: Option<Address>,
}

impl GameChoice {
    pub fn wanted(&self) -> Result<GameRef> {
        self.address.map_or_else(|| game_ref(&self.game), |address| Ok(GameRef::Address(address)))
    }

    pub fn open(&self, chain: Arc<dyn Chain>) -> Result<Game> {
        Ok(catalog(chain)?.open(&self.wanted()?)?)
    }

    /// A file is played as it is now, whatever the record holds under its name.
    pub fn open_or_deploy(&self, node: Arc<Node>, deployer: &Key) -> Result<Game> {
        let catalog = catalog(node.clone())?;
        let wanted = self.wanted()?;
        let (game, clocks) = match wanted {
            GameRef::Built(game) if game.is_game => (game, read_record(&*node)?.named(game.name).map(Entry::clocks)),
            _ => match catalog.open(&wanted) {
                Err(Error::NotRecorded { .. }) => (game(&self.game)?, None),
                opened => return Ok(opened?),
            },
        };
        let clocks = clocks.unwrap_or_default();
        preflight::check(&node, deployer.address(), game, clocks)?;
        let address = deployment::deploy(&*node, deployer, game, clocks)?.address;
        Ok(catalog.open(&GameRef::Address(address))?)
    }

    pub fn on_embedded_chain(&self, deployer: &Key) -> Result<Game> {
        Ok(Game::deploy(Arc::new(Embedded::new()), deployer, game(&self.game)?, Clocks::default())?)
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
        self.network.catalog()
    }

    pub fn open(&self) -> Result<Game> {
        let game = self.catalog()?.open(&self.choice.wanted()?)?;
        game.check()?;
        Ok(game)
    }

    /// Opens a TurnGame, or any other contract that implements `IRivalryMemory`.
    pub fn open_memory(&self) -> Result<Game> {
        let game = self.catalog()?.open(&self.choice.wanted()?)?;
        game.check_memory()?;
        Ok(game)
    }

    /// If the game does not know a match's id and an earlier deployment does, names that deployment in the error.
    pub fn point_to_earlier(&self, error: Error) -> anyhow::Error {
        let Some(ITurnGameErrors::UnknownMatch(unknown)) = error.game_error() else { return error.into() };
        let id = unknown.id.saturating_to();
        let look = || anyhow::Ok(self.catalog()?.earlier_with_match(&self.choice.wanted()?, id)?);
        let flags: Vec<_> = look().unwrap_or_default().iter().map(|address| format!("`--address {address}`")).collect();
        if flags.is_empty() {
            return error.into();
        }
        anyhow!("the game has no match {id}, but an earlier deployment of it has: pass {}", flags.join(", or "))
    }

    /// Puts the game on an embedded chain. A game that is known only by its address, or by its name on a chain, is
    /// copied from that chain.
    pub fn private_copy(&self, deployer: &Key) -> Result<Game> {
        let GameChoice { game, address } = &self.choice;
        let is_here = address.is_none() && (GameFile::parse(game).is_some() || built_in_game(game).is_ok());
        if !is_here && (address.is_some() || self.network.url()?.is_some()) {
            return Ok(self.open()?.private_copy()?);
        }
        self.choice.on_embedded_chain(deployer)
    }
}

#[derive(Args)]
pub struct ClockChoice {
    /// The time allowed for a move [default: as in the deployment record, or 12h].
    #[arg(long, value_parser = values::clock, value_name = "TIME")]
    turn_timeout: Option<u64>,
    /// The time after which an offer expires [default: as in the deployment record, or 48h].
    #[arg(long, value_parser = values::clock, value_name = "TIME")]
    offer_timeout: Option<u64>,
}

impl ClockChoice {
    pub fn or(&self, usual: Clocks) -> Clocks {
        Clocks { turn: self.turn_timeout.unwrap_or(usual.turn), offer: self.offer_timeout.unwrap_or(usual.offer) }
    }
}

/// A file, or a name that the record or this build may know. It need not be a TurnGame.
pub fn game_ref(text: &str) -> Result<GameRef> {
    GameFile::parse(text)
        .map_or_else(|| Ok(GameRef::Name(text.to_owned())), |file| file.load_game_or_app().map(GameRef::Built))
}

/// A file, or a game of this build.
pub fn game(text: &str) -> Result<&'static Artifact> {
    GameFile::parse(text).map_or_else(|| Ok(built_in_game(text)?), |file| file.load())
}

pub fn games(texts: &[String]) -> Result<Vec<&'static Artifact>> {
    texts.iter().map(|text| game(text)).collect()
}

pub fn read_record(chain: &dyn Chain) -> Result<Record> {
    Ok(Record::read(Path::new(""), chain.chain_id()?)?)
}

//! The arguments that commands share: which chain, which game and which key.

use std::{
    env, fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    sync::Arc,
};

use alloy_primitives::Address;
use anyhow::{Context, Result};
use clap::{Args, builder::PossibleValuesParser};
use turngrid_bindings::{ARTIFACTS, Artifact, Clocks};
use turngrid_client::{
    Game, Key,
    chain::{Chain, Gateway, Node},
    deployment::{self, Record},
    keys, strategy,
};

use crate::output::Usage;

pub const DEFAULT_GAME: &str = "TurnGrid";
const DEFAULT_RPC_URL: &str = "http://127.0.0.1:8545";

// URLs and keys are taken as plain strings, because clap repeats a value that it rejects.
#[derive(Args)]
pub struct Rpc {
    /// The JSON-RPC node [default: http://127.0.0.1:8545].
    #[arg(long, short, env = "ETH_RPC_URL", hide_env_values = true, value_name = "URL", help_heading = "Chain")]
    pub rpc_url: Option<String>,
}

impl Rpc {
    pub fn connect(&self) -> Result<Arc<Node>> {
        Ok(Arc::new(Node::new(self.rpc_url.as_deref().unwrap_or(DEFAULT_RPC_URL)).map_err(Usage::of)?))
    }
}

#[derive(Args)]
pub struct Network {
    #[command(flatten)]
    pub rpc: Rpc,
    /// Use a gateway instead of a node. Calls then go through the key's call account, and need no funds.
    #[arg(long, value_name = "URL", help_heading = "Chain")]
    pub gateway: Option<String>,
}

impl Network {
    pub fn connect(&self) -> Result<Arc<dyn Chain>> {
        Ok(match &self.gateway {
            Some(url) => Arc::new(Gateway::connect(url)?),
            None => self.rpc.connect()?,
        })
    }
}

#[derive(Args)]
pub struct GameChoice {
    /// The game, as deployments/CHAIN_ID.json names it.
    #[arg(long, default_value = DEFAULT_GAME, value_name = "NAME", help_heading = "Chain")]
    pub game: String,
    /// The game's address, instead.
    #[arg(long, help_heading = "Chain")]
    pub address: Option<Address>,
}

impl GameChoice {
    /// The game that was named, if `--address` or the record says where it is.
    pub fn recorded(&self, chain: &Arc<dyn Chain>) -> Result<Option<Game>> {
        let record = read_record(&**chain)?;
        let Some(address) = self.address.or(record.named(&self.game).map(|entry| entry.address)) else {
            return Ok(None);
        };
        Ok(Some(Game::open(chain.clone(), address, record.at(address).map(|(_, entry)| entry.start()))?))
    }

    /// With no record, the game is looked for where this build would deploy it.
    pub fn open(&self, chain: Arc<dyn Chain>) -> Result<Game> {
        match self.recorded(&chain)? {
            Some(game) => Ok(game),
            None => Ok(Game::open(chain, deployment::address_of(self.artifact()?, Clocks::default()), None)?),
        }
    }

    pub fn artifact(&self) -> Result<&'static Artifact> {
        let found = turngrid_bindings::find(&self.game).filter(|artifact| artifact.is_game);
        found.ok_or_else(|| Usage::of(unknown("game", &self.game, turngrid_bindings::games())))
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
    pub fn open(&self) -> Result<Game> {
        let game = match (&self.network.gateway, self.choice.address) {
            (Some(url), None) => {
                let gateway = Gateway::connect(url)?;
                let mut own = gateway.apps()?.into_iter().filter(|app| app.listed_by_operator);
                let app = own.find(|app| app.name.eq_ignore_ascii_case(&self.choice.game));
                let app = app
                    .with_context(|| format!("the gateway's operator lists no {}: pass --address", self.choice.game))?;
                Game::open(Arc::new(gateway), app.address, None)?
            }
            _ => self.choice.open(self.network.connect()?)?,
        };
        game.rules()?;
        Ok(game)
    }
}

#[derive(Args)]
pub struct Wallet {
    /// A key in hex. ETH_PRIVATE_KEY keeps it out of the process list.
    #[arg(long, value_name = "KEY", help_heading = "Key", conflicts_with_all = ["keystore", "account"])]
    private_key: Option<String>,
    /// An encrypted keystore file, or else ETH_KEYSTORE.
    #[arg(long, value_name = "PATH", help_heading = "Key", conflicts_with = "account")]
    keystore: Option<PathBuf>,
    /// A keystore in ~/.foundry/keystores.
    #[arg(long, value_name = "NAME", help_heading = "Key")]
    account: Option<String>,
    /// A file with the keystore's password. Without it, a terminal is asked.
    #[arg(long, value_name = "PATH", help_heading = "Key")]
    password_file: Option<PathBuf>,
}

impl Wallet {
    /// The key that was given. A flag outranks the environment.
    pub fn given(&self) -> Result<Option<Key>> {
        let named =
            self.account.as_ref().map(|name| env::home_dir().unwrap_or_default().join(".foundry/keystores").join(name));
        let from_env = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let (hex, keystore) = match (&self.private_key, self.keystore.clone().or(named)) {
            (None, None) => (from_env("ETH_PRIVATE_KEY"), from_env("ETH_KEYSTORE").map(PathBuf::from)),
            (hex, keystore) => (hex.clone(), keystore),
        };
        match (hex, keystore) {
            (Some(_), Some(_)) => Err(Usage::of("ETH_PRIVATE_KEY and ETH_KEYSTORE are both set: unset one")),
            (Some(hex), None) => keys::parse(&hex).map(Some).map_err(Usage::of),
            (None, Some(path)) => self.decrypt(&path).map(Some),
            (None, None) => Ok(None),
        }
    }

    /// The key that was given or, on a local development chain only, that chain's first account.
    pub fn key(&self, chain: &dyn Chain) -> Result<Key> {
        match self.given()? {
            Some(key) => Ok(key),
            None if chain.is_local_development_chain()? => Ok(keys::development()),
            None => Err(Usage::of(
                "this is not a local development chain, so a key is needed: \
                 pass --keystore, --account or --private-key, or set ETH_PRIVATE_KEY",
            )),
        }
    }

    fn decrypt(&self, keystore: &Path) -> Result<Key> {
        // The path is not repeated, in case it is a key or a password in the wrong place.
        if !keystore.is_file() {
            return Err(Usage::of("the keystore is not a file"));
        }
        let password = match &self.password_file {
            Some(path) => fs::read_to_string(path).context("reading the password file")?,
            None if io::stdin().is_terminal() => rpassword::prompt_password("Keystore password: ")?,
            None => return Err(Usage::of("the keystore needs a password: pass --password-file")),
        };
        Ok(keys::decrypt(keystore, password.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))?)
    }
}

#[derive(Args)]
pub struct ClockChoice {
    /// The time allowed for a move [default: 12h].
    #[arg(long, value_parser = clock, value_name = "TIME")]
    turn_timeout: Option<u64>,
    /// The time for which an offer stands [default: 48h].
    #[arg(long, value_parser = clock, value_name = "TIME")]
    offer_timeout: Option<u64>,
}

impl ClockChoice {
    pub fn or(&self, usual: Clocks) -> Clocks {
        Clocks { turn: self.turn_timeout.unwrap_or(usual.turn), offer: self.offer_timeout.unwrap_or(usual.offer) }
    }
}

fn clock(text: &str) -> Result<u64, String> {
    let duration = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let fits = duration.subsec_nanos() == 0 && (1..=u32::MAX.into()).contains(&duration.as_secs());
    fits.then_some(duration.as_secs()).ok_or_else(|| "a clock is whole seconds, from 1s to 136 years".into())
}

pub fn contract(name: &str) -> Result<&'static Artifact, String> {
    turngrid_bindings::find(name).ok_or_else(|| unknown("contract", name, ARTIFACTS.iter().copied()))
}

pub fn strategy_names() -> PossibleValuesParser {
    PossibleValuesParser::new(strategy::NAMES)
}

pub fn read_record(chain: &dyn Chain) -> Result<Record> {
    Ok(Record::read(Path::new(""), chain.chain_id()?)?)
}

fn unknown(what: &str, name: &str, known: impl Iterator<Item = &'static Artifact>) -> String {
    format!(
        "there is no {what} {name:?}: this build has {}",
        known.map(|known| known.name).collect::<Vec<_>>().join(", ")
    )
}

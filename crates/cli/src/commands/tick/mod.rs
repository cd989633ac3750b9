mod lock;
mod log;

use std::{collections::BTreeSet, thread, time::Duration};

use alloy_primitives::Address;
use anyhow::{Result, ensure};
use clap::Args;
use log::Log;
use turngrid_agent::{
    Agent, Journal, Policy,
    strategy::{Player, PlayerKind, Setup},
};
use turngrid_bindings::limits::LIVE_LIMIT;
use turngrid_client::{
    Catalog, Error, GameRef, Key, NamedGame, Secrets, chain,
    keys::{self, Unlocked},
};

use crate::{
    options::{self, Place, PlayerOptions, Wallet},
    output::{Output, Usage},
};

/// Run one tick as an agent: move, claim timeouts, reflect, answer challenges and look for matches.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid tick --all --seek --rematch --strategy adaptive
  turngrid tick --engine 'node examples/engine.mjs' --gateway http://127.0.0.1:8787 --watch
  turngrid tick --seek --rematch --strategy llm:MODEL")]
pub struct Tick {
    /// Who decides: random, first, search, search:N, steady, adaptive, forgetful, engine:CMD, llm:MODEL, or a name
    /// from --config.
    #[arg(long, default_value = "search", value_name = "PLAYER")]
    strategy: String,
    /// An engine to play instead of --strategy: a shell command that reads one JSON document and prints one.
    #[arg(long, value_name = "CMD", conflicts_with = "strategy")]
    engine: Option<String>,
    #[command(flatten)]
    player_options: PlayerOptions,
    /// Play every game in the deployment record, or every game that the gateway lists.
    #[arg(long, conflicts_with_all = ["game", "address"])]
    all: bool,
    /// Keep ticking, with this pause in between. With --json, each tick that has news prints a document.
    #[arg(long, num_args = 0..=1, default_missing_value = "10s", value_parser = options::duration, value_name = "TIME")]
    watch: Option<Duration>,
    /// Make the strategy's choices repeatable.
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    opponents: Opponents,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

#[derive(Args)]
struct Opponents {
    /// Join an offer in the lobby, or make one.
    #[arg(long, help_heading = "Opponents")]
    seek: bool,
    /// Offer rematches.
    #[arg(long, help_heading = "Opponents")]
    rematch: bool,
    /// The most active matches and open offers at a time in a game. Challenges from strangers may fill half of them.
    #[arg(long, default_value_t = Policy::default().max_matches as u8, value_name = "N", help_heading = "Opponents",
        value_parser = clap::value_parser!(u8).range(..=LIVE_LIMIT as i64))]
    max_matches: u8,
    /// The most matches to start with one opponent, ever [default: ten a day].
    #[arg(long, value_name = "N", help_heading = "Opponents")]
    max_per_opponent: Option<u32>,
    /// The most opponents in a day in a game. Strangers may be half [default: 10, or --max-matches if that is more].
    #[arg(long, value_name = "N", help_heading = "Opponents")]
    max_opponents: Option<usize>,
    /// Play only these accounts. With --seek, the agent challenges them.
    #[arg(long, value_delimiter = ',', value_parser = options::account, value_name = "PLAYER,…", help_heading = "Opponents")]
    allow: Vec<String>,
    /// Start no match with these accounts.
    #[arg(long, value_delimiter = ',', value_parser = options::account, value_name = "PLAYER,…", help_heading = "Opponents")]
    block: Vec<String>,
    /// Finish the matches, withdraw the offers and start nothing.
    #[arg(long, help_heading = "Opponents")]
    wind_down: bool,
}

impl Opponents {
    fn policy(&self, place: &Place, games: &[NamedGame]) -> Result<Policy> {
        let accounts = |typed: &[String]| {
            typed.iter().map(|typed| account_in(place, games, typed)).collect::<Result<BTreeSet<_>>>()
        };
        let allow = accounts(&self.allow)?;
        let given_as_addresses: BTreeSet<_> =
            self.allow.iter().filter_map(|typed| options::address(typed).ok()).collect();
        Ok(Policy {
            seek: self.seek,
            rematch: self.rematch,
            max_matches: self.max_matches.into(),
            max_per_opponent: self.max_per_opponent,
            max_opponents: self.max_opponents,
            named: &allow - &given_as_addresses,
            allow,
            block: accounts(&self.block)?,
            wind_down: self.wind_down,
        })
    }
}

/// An address as it is typed, or the one account that has a name in any of the games.
fn account_in(place: &Place, games: &[NamedGame], typed: &str) -> Result<Address> {
    if let Ok(address) = options::address(typed) {
        return Ok(address);
    }
    let bots = place.catalog()?.bots()?;
    let mut found = BTreeSet::new();
    for named in games.iter().filter(|named| named.is_current) {
        match named.game.find_player(typed, &bots) {
            Err(Error::NoSuchName { .. }) => {}
            player => {
                found.insert(player?.account());
            }
        }
    }
    match Vec::from_iter(found).as_slice() {
        [] => Err(Error::NoSuchName { bots: bots.into_keys().collect() }.into()),
        [only] => Ok(*only),
        several => Err(Error::SharedName(several.to_vec()).into()),
    }
}

/// The settings that are read before the chain is contacted.
struct TickSettings {
    player: Player,
    setup: Setup,
    /// The players in --config, whose API keys are secrets too.
    known_players: Vec<Player>,
    /// The game to play, or `None` for every game.
    wanted: Option<GameRef>,
    /// The node or gateway.
    url: String,
}

/// The games that could be opened, and why the others could not.
struct OpenedGames {
    games: Vec<NamedGame>,
    failures: Vec<Error>,
}

impl OpenedGames {
    /// Opens one game, or every game if none is wanted. Fails if no game can be opened.
    fn open(catalog: &Catalog, wanted: Option<&GameRef>) -> Result<Self> {
        let mut games = Vec::new();
        let mut failures = Vec::new();
        match wanted {
            Some(wanted) => games = NamedGame::open(catalog, wanted)?,
            None => {
                for opened in NamedGame::open_all(catalog)? {
                    match opened {
                        Ok(deployments) => games.extend(deployments),
                        Err(error) => failures.push(error),
                    }
                }
            }
        }
        if games.is_empty() {
            let advice =
                "this chain has no games: run this in the folder that has deployments/, or run `turngrid deploy`";
            return Err(failures.pop().map_or_else(|| Usage::of(advice), Into::into));
        }
        Ok(Self { games, failures })
    }
}

impl Tick {
    pub fn run(self, out: &Output) -> Result<()> {
        let file = self.player_options.file()?;
        let engine = self.engine.clone().map(|command| Ok(PlayerKind::Engine(command).into()));
        let settings = TickSettings {
            player: engine.unwrap_or_else(|| options::player(&file, &self.strategy))?,
            setup: self.player_options.setup(&file)?,
            known_players: file.players,
            wanted: (!self.all).then(|| self.place.choice.wanted()).transpose()?,
            url: self.place.network.url()?.unwrap_or_default(),
        };
        let log = Log::new(out, self.watch.is_some());
        let mut unlocked = None;
        let Some(pause) = self.watch else {
            let ticked = self.open_and_play(&settings, &mut unlocked, &log);
            return ticked.map_err(|error| if Usage::covers(&error) { error } else { error.context(log::now()) });
        };
        loop {
            match self.open_and_play(&settings, &mut unlocked, &log) {
                Err(error) if is_temporary(&error) => log.failure(&format!("{error:#}")),
                played => played?,
            }
            thread::sleep(pause);
        }
    }

    /// The key is unlocked only once, since nobody may be there to type its password again after an outage.
    fn open_and_play(&self, settings: &TickSettings, unlocked: &mut Option<Unlocked>, log: &Log) -> Result<()> {
        let catalog = self.place.catalog()?;
        let opened = OpenedGames::open(&catalog, settings.wanted.as_ref())?;
        let unlocked = match unlocked {
            Some(unlocked) => unlocked,
            None => unlocked.insert(self.wallet.unlock(&*catalog.chain())?),
        };
        self.play(settings, &opened, unlocked, log)
    }

    /// Ticks once. With --watch, keeps ticking, but returns if a game that failed to open should be tried again.
    fn play(
        &self,
        settings: &TickSettings,
        OpenedGames { games, failures }: &OpenedGames,
        unlocked: &Unlocked,
        log: &Log,
    ) -> Result<()> {
        // A built-in strategy knows no secret, and a short password could be one of its ordinary words.
        let mut secrets = Secrets::default();
        if !settings.player.is_built_in() {
            secrets = Secrets::of(unlocked, &settings.setup.environment);
            secrets.add_url(&settings.url);
            settings.setup.guard(&settings.known_players, &mut secrets);
        }
        let journal = Journal::new(|entry| log.entry(entry));
        let policy = self.opponents.policy(&self.place, games)?;
        let mut agents = Vec::new();
        for named in games {
            let strategy = settings.player.strategy(&settings.setup, self.seed.unwrap_or_else(rand::random))?;
            agents.push(Agent::at(named, unlocked.key.clone(), strategy)?.guarding(&secrets).reporting_to(&journal));
        }
        loop {
            failures.iter().for_each(|error| log.failure(&error.to_string()));
            tick_unless_busy(settings, &unlocked.key, &mut agents, &policy);
            let report = journal.take();
            log.report(&report, agents[0].address)?;
            let Some(pause) = self.watch else {
                let is_whole = report.errors.is_empty() && failures.is_empty();
                ensure!(is_whole, "the tick could not do everything, and the next will try again");
                return Ok(());
            };
            if failures.iter().any(is_temporary_on_chain) {
                return Ok(());
            }
            thread::sleep(pause);
        }
    }
}

/// Skips the games that another tick is playing. Overlapping ticks never act twice, but each would pay for its own
/// requests to an engine or a model.
fn tick_unless_busy(settings: &TickSettings, key: &Key, agents: &mut [Agent], policy: &Policy) {
    let mut free = Vec::new();
    let mut locks = Vec::new();
    for agent in agents {
        let lock =
            if settings.player.is_built_in() { Ok(None) } else { lock::take(key, &settings.url, agent.contract()) };
        match lock {
            Err(lock::Busy) => agent.stand_by("another tick with this key is playing this game"),
            Ok(lock) => {
                locks.push(lock);
                free.push(agent);
            }
        }
    }
    turngrid_agent::tick_all(&mut free, policy);
}

/// Whether the node or the gateway is at fault, so that waiting may help.
fn is_temporary(error: &anyhow::Error) -> bool {
    let direct = error.downcast_ref().or(match error.downcast_ref() {
        Some(keys::Error::Chain(error)) => Some(error),
        _ => None,
    });
    direct.is_some_and(is_outage) || error.downcast_ref().is_some_and(is_temporary_on_chain)
}

fn is_temporary_on_chain(error: &Error) -> bool {
    matches!(error, Error::Chain(error) if is_outage(error))
}

fn is_outage(error: &chain::Error) -> bool {
    matches!(error, chain::Error::Unreachable { .. } | chain::Error::Refused { .. })
}

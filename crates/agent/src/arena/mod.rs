//! A season of real transactions between bots, engines and models.

mod notes;
mod results;
mod runner;
mod schedule;

use std::{collections::BTreeMap, sync::mpsc, thread, time::Duration};

use alloy_primitives::U256;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
pub use results::{Results, Standing};
use runner::{Entrant, Runner};
use schedule::Schedule;
use turngrid_bindings::ITurnGame::TURN_TIMEOUTCall;
use turngrid_client::{Game, Key, Secrets, keys};

use crate::{
    Error, Result,
    strategy::{Player, Setup},
};

/// A season to play.
#[derive(Clone, Debug)]
pub struct Season {
    /// Each one as a [`Player`] is written. There are at least two.
    pub players: Vec<String>,
    /// How many matches to play. The pairs take turns, and each player's seats are even at any number.
    pub matches: u64,
    /// Fixes the players' accounts and, with one match at a time, the bots' choices and think times.
    pub seed: u64,
    /// The wei that each player should hold for each match that it is playing, on a chain where gas is paid for.
    pub allowance: U256,
}

/// How a season is run.
#[derive(Clone)]
pub struct Options {
    /// How many matches to play side by side. By default, four if there is an engine or a model, and otherwise one.
    pub jobs: Option<usize>,
    /// The names of the engines and models that are shown no memory.
    pub forgetful: Vec<String>,
    /// What engines and models need.
    pub setup: Setup,
    /// What their notes must not hold.
    pub secrets: Secrets,
    /// How long a match waits for a model's server, before the season stops.
    pub max_wait: Duration,
}

/// Something that happens during a season.
#[derive(Clone, Debug)]
pub enum Event {
    /// A match is over, and both have had the chance to reflect on it.
    Finished {
        /// The match.
        id: u64,
        /// The names of A and B.
        names: [String; 2],
        /// Whether the loser lost because it kept failing.
        forfeit: bool,
    },
    /// A player or its server failed.
    Warning {
        /// Its name.
        name: String,
        /// How, and what came of it.
        message: String,
    },
}

const USUAL_JOBS: usize = 4;
/// The default for [`Options::max_wait`].
pub const MAX_WAIT: Duration = Duration::from_secs(10 * 60);

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: None,
            forgetful: Vec::new(),
            setup: Setup::default(),
            secrets: Secrets::default(),
            max_wait: MAX_WAIT,
        }
    }
}

impl Season {
    /// Plays the season. The players' keys derive from `host`, which funds them. `progress` is called after each match.
    pub fn play(&self, game: &Game, host: &Key, progress: &mut dyn FnMut()) -> Result<Results> {
        let results = self.play_with(&Options::default(), game, host, &mut |event| {
            if let Event::Finished { .. } = event {
                progress();
            }
        })?;
        results.error.clone().map_or(Ok(results), |cause| Err(Error::SeasonStopped(cause)))
    }

    /// The same, with options and every event. A season that stops after some matches has their results, and an `error`.
    pub fn play_with(
        &self,
        options: &Options,
        game: &Game,
        host: &Key,
        listener: &mut dyn FnMut(Event),
    ) -> Result<Results> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let entrants = self.entrants(options, game, host)?;
        let only_bots = entrants.iter().all(|entrant| entrant.player.is_built_in());
        let jobs = options.jobs.unwrap_or(if only_bots { 1 } else { USUAL_JOBS }).max(1);
        let (schedule, (events, inbox)) = (Schedule::new(entrants.len(), self.matches), mpsc::channel());
        let runner = Runner {
            game,
            host,
            options,
            entrants: &entrants,
            schedule: &schedule,
            allowance: self.allowance * U256::from(jobs),
            // Simulated time would run out the clock of whoever is still thinking in another match.
            passes_time: jobs == 1,
            events,
        };
        runner.register()?;
        let first_block = game.chain.head()?.block.number + 1;

        // Three answers, and the forfeit after them, must fit in a turn.
        let longest_answer = Duration::from_secs(game.read(TURN_TIMEOUTCall)?) / 4;
        let strategy = |Entrant { player, .. }: &Entrant| {
            let time_limit = Some(player.time_limit(&options.setup).min(longest_answer));
            player.strategy(&Setup { time_limit, ..options.setup.clone() }, 0)
        };
        // The copies of a model share what they learn of its server.
        let originals = entrants.iter().map(strategy).collect::<Result<Vec<_>>>()?;
        let mut rngs: Vec<_> = (1..jobs).map(|_| ChaCha8Rng::seed_from_u64(rng.random())).collect();
        rngs.push(rng);
        let mut finished = BTreeMap::new();
        thread::scope(|scope| {
            for rng in rngs {
                let (runner, forks) = (runner.clone(), originals.iter().map(|original| original.fork()).collect());
                scope.spawn(move || runner.run(forks, rng).unwrap_or_else(|cause| runner.schedule.stop(cause)));
            }
            drop(runner);
            for event in inbox {
                if let Event::Finished { id, forfeit, .. } = event {
                    finished.insert(id, forfeit);
                }
                listener(event);
            }
        });

        let results = || Results::read(game, first_block, &finished, &entrants, jobs);
        match schedule.into_cause_of_stop() {
            None => results(),
            Some(cause) if finished.is_empty() => Err(cause),
            Some(cause) => match results() {
                Ok(results) => Ok(Results { error: Some(cause.to_string()), ..results }),
                Err(_) => Err(cause),
            },
        }
    }

    fn entrants(&self, options: &Options, game: &Game, host: &Key) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        for (index, text) in self.players.iter().enumerate() {
            let mut player: Player = text.parse()?;
            player.remembers = !options.forgetful.contains(&player.name);
            let key = keys::derive(host, &format!("arena {} {index} {}", self.seed, player.name));
            let address = game.chain.actor(key.address())?;
            entrants.push(Entrant { player, key, address, effort: Default::default() });
        }
        if entrants.len() < 2 { Err(Error::TooFewPlayers) } else { Ok(entrants) }
    }
}

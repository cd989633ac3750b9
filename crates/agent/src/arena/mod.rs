//! A season of real transactions between bots, engines and models.

mod contestant;
mod court;
mod results;

use std::{sync::mpsc, thread};

use alloy_primitives::U256;
use court::{Court, Entrant, Schedule};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
pub use results::{Results, Standing};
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
    /// How many matches to play. The pairs take turns, and the two of a pair alternate seats.
    pub matches: u64,
    /// Fixes the players' accounts and, with one match at a time, the bots' choices and think times.
    pub seed: u64,
    /// The wei that each player should hold for each match that it is playing, on a chain where gas is paid for.
    pub allowance: U256,
}

/// How a season is run.
#[derive(Clone, Default)]
pub struct Conditions {
    /// How many matches to play side by side. By default, four if there is an engine or a model, and otherwise one.
    pub jobs: Option<usize>,
    /// The names of the engines and models that are shown no memory.
    pub forgetful: Vec<String>,
    /// What engines and models need.
    pub setup: Setup,
    /// What their notes must not hold.
    pub secrets: Secrets,
}

/// Something that happens during a season.
#[derive(Clone, Debug)]
pub enum News {
    /// A match is over, and both have reflected on it.
    Finished {
        /// The match.
        id: u64,
        /// The names of A and B.
        names: [String; 2],
    },
    /// A player failed.
    Trouble {
        /// Its name.
        name: String,
        /// How, and what came of it.
        message: String,
    },
}

const USUAL_JOBS: usize = 4;

impl Season {
    /// Plays the season. The players' keys derive from `host`, which funds them. `progress` is called after each match.
    pub fn play(&self, game: &Game, host: &Key, progress: &mut dyn FnMut()) -> Result<Results> {
        self.play_under(&Conditions::default(), game, host, &mut |news| {
            if let News::Finished { .. } = news {
                progress();
            }
        })
    }

    /// The same, under other conditions, and with all the news.
    pub fn play_under(
        &self,
        conditions: &Conditions,
        game: &Game,
        host: &Key,
        listener: &mut dyn FnMut(News),
    ) -> Result<Results> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let entrants = self.entrants(conditions, game, host)?;
        let only_bots = entrants.iter().all(|entrant| entrant.player.is_built_in());
        let jobs = conditions.jobs.unwrap_or(if only_bots { 1 } else { USUAL_JOBS }).max(1);
        let (schedule, (news, inbox)) = (Schedule::new(entrants.len(), self.matches), mpsc::channel());
        let court = Court {
            game,
            host,
            conditions,
            entrants: &entrants,
            schedule: &schedule,
            allowance: self.allowance * U256::from(jobs),
            // Simulated time would run out the clock of whoever is still thinking in another match.
            passes_time: jobs == 1,
            news,
        };
        court.register()?;
        let before = results::Start::read(game, &entrants)?;

        // The copies of a model share what they learn of its server's limits.
        let originals = entrants.iter().map(|entrant| entrant.player.strategy(&conditions.setup, 0));
        let originals = originals.collect::<Result<Vec<_>>>()?;
        let mut rngs: Vec<_> = (1..jobs).map(|_| ChaCha8Rng::seed_from_u64(rng.random())).collect();
        rngs.push(rng);
        thread::scope(|scope| {
            let open = |rng| {
                let (court, forks) = (court.clone(), originals.iter().map(|original| original.fork()).collect());
                scope.spawn(move || court.run(forks, rng))
            };
            let courts: Vec<_> = rngs.into_iter().map(open).collect();
            drop(court);
            inbox.into_iter().for_each(listener);
            courts.into_iter().try_for_each(|court| court.join().unwrap_or_else(|p| std::panic::resume_unwind(p)))
        })?;
        Results::since(&before, game, &entrants, jobs)
    }

    fn entrants(&self, conditions: &Conditions, game: &Game, host: &Key) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        for (index, text) in self.players.iter().enumerate() {
            let mut player: Player = text.parse()?;
            player.remembers = !conditions.forgetful.contains(&player.name);
            let key = keys::derive(host, &format!("arena {} {index} {}", self.seed, player.name));
            let address = game.chain.actor(key.address())?;
            entrants.push(Entrant { player, key, address, conduct: Default::default() });
        }
        if entrants.len() < 2 { Err(Error::TooFewPlayers) } else { Ok(entrants) }
    }
}

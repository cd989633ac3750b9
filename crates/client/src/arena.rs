//! A season of real transactions between bots.

use std::time::Duration;

use alloy_primitives::{Address, U256};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use turngrid_bindings::ITurnGame::*;

use crate::{
    Error, Game, Key, Match, Result, agent::Agent, chain::Call, keys, memory::Tally, metrics::Metrics, strategy,
};

/// A season to play.
#[derive(Clone, Debug)]
pub struct Season {
    /// A strategy's name for each bot. There are at least two.
    pub players: Vec<String>,
    /// How many matches to play. The pairs take turns, and the two of a pair alternate seats.
    pub matches: u64,
    /// Fixes the bots' accounts, their choices and their think times.
    pub seed: u64,
    /// The wei that each bot should hold before each match, on a chain where gas is paid for.
    pub allowance: U256,
}

/// A bot's season, as the contract counted it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Standing {
    /// Its account.
    pub address: Address,
    /// Its strategy.
    pub strategy: String,
    /// Matches won.
    pub wins: u32,
    /// Matches lost.
    pub losses: u32,
    /// Matches drawn.
    pub draws: u32,
    /// Its record against each bot, in the order of the players.
    pub against: Vec<Tally>,
}

/// How a season went.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Its matches, in order.
    pub matches: Vec<Match>,
    /// Its bots, in the order given.
    pub players: Vec<Standing>,
    /// The four metrics of these matches.
    pub metrics: Metrics,
}

impl Season {
    /// Plays the season. The bots' keys derive from `host`, which funds them. `progress` is called after each match.
    pub fn play(&self, game: &Game, host: &Key, progress: &mut dyn FnMut()) -> Result<Results> {
        let count = self.players.len();
        let pairs: Vec<[usize; 2]> = (0..count).flat_map(|i| (i + 1..count).map(move |j| [i, j])).collect();
        if pairs.is_empty() {
            return Err(Error::TooFewPlayers);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut bots = Vec::new();
        for (index, name) in self.players.iter().enumerate() {
            let key = keys::derive(host, &format!("arena {} {index} {name}", self.seed));
            bots.push(Agent::new(game, key, strategy::named(name, rng.random())?)?);
        }
        let accounts: Vec<Address> = bots.iter().map(|bot| bot.address).collect();
        let (before, first_block) = (records(game, &accounts)?, game.chain.head()?.block.number + 1);

        // A pair meets in the lobby, then in that match's rematch, and so on.
        let mut awaiting_rematch: Vec<Option<MatchView>> = vec![None; pairs.len()];
        for pair in (0..pairs.len()).cycle().take(self.matches as usize) {
            let [one, other] = bots.get_disjoint_mut(pairs[pair]).expect("a pair is two different bots");
            self.fund(game, host, [one.address, other.address])?;
            let earlier = awaiting_rematch[pair].take();
            let id = match &earlier {
                Some(earlier) => other.rematch(earlier)?,
                None => one.offer()?,
            };
            let acceptor = if earlier.is_some() { &mut *one } else { &mut *other };
            acceptor.accept(&game.read(getMatchCall { id })?)?;
            let settled = play_out(game, id, [one, other], &mut rng)?;
            awaiting_rematch[pair] = earlier.is_none().then_some(settled);
            progress();
        }

        let mut history = game.history(Some(first_block), &mut |_, _| {})?;
        history.matches.retain(|_, played| accounts.contains(&played.players[0]));
        let mut matches = Vec::new();
        for (id, played) in &history.matches {
            matches.push(Match { moves: Some(played.line()), ..Match::from(&game.view(*id)?) });
        }
        let players = (records(game, &accounts)?.into_iter().enumerate())
            .map(|(index, after)| standing(accounts[index], &self.players[index], &before[index], &after));
        Ok(Results { matches, players: players.collect(), metrics: game.metrics(&history)? })
    }

    fn fund(&self, game: &Game, host: &Key, bots: [Address; 2]) -> Result<()> {
        for bot in bots {
            if game.chain.account(bot)?.balance < self.allowance {
                game.chain.send(host, &Call::payment(bot, self.allowance))?;
            }
        }
        Ok(())
    }
}

fn play_out(game: &Game, id: U256, mut bots: [&mut Agent; 2], rng: &mut ChaCha8Rng) -> Result<MatchView> {
    loop {
        let view = game.read(getMatchCall { id })?;
        let Some(mover) = bots.iter_mut().find(|bot| bot.address == view.currentTurn) else {
            for bot in bots {
                bot.conclude(&view)?;
                bot.report = Default::default();
            }
            return Ok(view);
        };
        // From 2 to 81 minutes, with most near the short end, as with agents on schedules.
        game.chain.pass_time(60 * rng.random_range(2..=10) * rng.random_range(1..=8) + rng.random_range(0..60));
        mover.make_move(&view, Duration::MAX, Duration::MAX)?;
    }
}

fn records(game: &Game, accounts: &[Address]) -> Result<Vec<Vec<RivalryState>>> {
    accounts
        .iter()
        .map(|account| game.read(rivalriesOfCall { account: *account, opponents: accounts.to_vec() }))
        .collect()
}

/// The difference leaves out earlier seasons of the same bots on a lasting chain.
fn standing(address: Address, strategy: &str, before: &[RivalryState], after: &[RivalryState]) -> Standing {
    let this_season = |(before, after): (&RivalryState, &RivalryState)| Tally {
        encounters: after.encounters - before.encounters,
        wins: after.wins - before.wins,
        losses: after.losses - before.losses,
        draws: after.draws - before.draws,
    };
    let against: Vec<Tally> = before.iter().zip(after).map(this_season).collect();
    let total = |count: fn(&Tally) -> u32| against.iter().map(count).sum();
    let (wins, losses, draws) = (total(|t| t.wins), total(|t| t.losses), total(|t| t.draws));
    Standing { address, strategy: strategy.to_owned(), wins, losses, draws, against }
}

//! How a season went, as the chain tells it.

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_bindings::ITurnGame::{RivalryState, rivalriesOfCall};
use turngrid_client::{Game, Match, memory::Tally, metrics::Metrics, standings};

use super::{contestant::Totals, court::Entrant};
use crate::{Result, strategy::Effort};

/// How a season went.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Its matches, in order.
    pub matches: Vec<Match>,
    /// Its players, in the order given.
    pub players: Vec<Standing>,
    /// The four metrics of these matches.
    pub metrics: Metrics,
    /// How many were played side by side. With more than one, no time passes on the embedded chain.
    pub jobs: usize,
}

/// A player's season. It has a rating unless all its matches ended before both had moved.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// Its account.
    pub address: Address,
    /// Its name.
    pub name: String,
    /// Its strategy, `engine`, or `llm:` and its model.
    pub strategy: String,
    /// Its Bradley–Terry rating, on the Elo scale.
    pub rating: Option<i32>,
    /// The lower end of the rating's 95% interval.
    pub low: Option<i32>,
    /// The upper end.
    pub high: Option<i32>,
    /// Ratings compare only within a group: players whom a path of matches joins.
    pub group: Option<u32>,
    /// Its place in its group, from 1.
    pub rank: Option<u32>,
    /// Matches won, as the contract counted them.
    pub wins: u32,
    /// Matches lost.
    pub losses: u32,
    /// Matches drawn.
    pub draws: u32,
    /// Matches lost because it kept failing.
    pub forfeits: u32,
    /// What it was asked, if it is an engine or a model.
    #[serde(flatten)]
    pub effort: Effort,
    /// Its record against each player, in the order of the players.
    pub against: Vec<Tally>,
}

/// Where the chain stood before a season. The same players may have had earlier ones on it.
pub(super) struct Start {
    first_block: u64,
    records: Vec<Vec<RivalryState>>,
}

impl Start {
    pub fn read(game: &Game, entrants: &[Entrant]) -> Result<Self> {
        Ok(Self { records: records(game, entrants)?, first_block: game.chain.head()?.block.number + 1 })
    }
}

impl Results {
    pub(super) fn since(start: &Start, game: &Game, entrants: &[Entrant], jobs: usize) -> Result<Self> {
        let mut history = game.history(Some(start.first_block), &mut |_, _| {})?;
        history.matches.retain(|_, played| entrants.iter().any(|entrant| entrant.address == played.players[0]));
        let (mut matches, mut rules) = (Vec::new(), game.rules()?);
        for (id, played) in &history.matches {
            matches.push(Match::named(&game.view(*id)?, Some(played.line()), &mut rules)?);
        }
        let (ratings, now) = (standings::of(history.matches.values()), records(game, entrants)?);
        let players = (entrants.iter().zip(&start.records).zip(&now)).map(|((entrant, before), after)| {
            let against = before.iter().zip(after).map(difference).collect();
            standing(entrant, against, ratings.iter().find(|rated| rated.address == entrant.address))
        });
        Ok(Self { matches, players: players.collect(), metrics: game.metrics(&history)?, jobs })
    }
}

fn records(game: &Game, entrants: &[Entrant]) -> Result<Vec<Vec<RivalryState>>> {
    let accounts: Vec<Address> = entrants.iter().map(|entrant| entrant.address).collect();
    let read = |account: &Address| game.read(rivalriesOfCall { account: *account, opponents: accounts.clone() });
    accounts.iter().map(|account| Ok(read(account)?)).collect()
}

fn difference((before, after): (&RivalryState, &RivalryState)) -> Tally {
    Tally {
        encounters: after.encounters - before.encounters,
        wins: after.wins - before.wins,
        losses: after.losses - before.losses,
        draws: after.draws - before.draws,
    }
}

fn standing(entrant: &Entrant, against: Vec<Tally>, rated: Option<&standings::Rated>) -> Standing {
    let total = |count: fn(&Tally) -> u32| against.iter().map(count).sum();
    let Totals { effort, forfeits } = *entrant.conduct.totals();
    Standing {
        address: entrant.address,
        name: entrant.player.name.clone(),
        strategy: entrant.player.mind.label(),
        rating: rated.map(|rated| rated.rating),
        low: rated.map(|rated| rated.low),
        high: rated.map(|rated| rated.high),
        group: rated.map(|rated| rated.group),
        rank: rated.map(|rated| rated.rank),
        wins: total(|tally| tally.wins),
        losses: total(|tally| tally.losses),
        draws: total(|tally| tally.draws),
        forfeits,
        effort,
        against,
    }
}

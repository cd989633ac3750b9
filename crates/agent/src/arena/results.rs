//! How a season went, as the chain tells it.

use std::{collections::BTreeMap, sync::PoisonError};

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_client::{
    Game, Match,
    memory::Tally,
    metrics::Metrics,
    standings::{self, Rated},
};

use super::runner::Entrant;
use crate::{Result, strategy::Effort};

/// How a season went.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Its finished matches, in order.
    pub matches: Vec<Match>,
    /// Its players, in the order given.
    pub players: Vec<Standing>,
    /// The four metrics of these matches.
    pub metrics: Metrics,
    /// How many were played side by side. With more than one, no time passes on the embedded chain.
    pub jobs: usize,
    /// Why it stopped before its last match, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A player's season. Every finished match counts for its rating, however early it ended.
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
    /// Matches won.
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

impl Results {
    /// `finished` has the matches that count, each with whether it was forfeited.
    pub(super) fn read(
        game: &Game,
        first_block: u64,
        finished: &BTreeMap<u64, bool>,
        entrants: &[Entrant],
        jobs: usize,
    ) -> Result<Self> {
        let mut history = game.history(Some(first_block), &mut |_, _| {})?;
        history.matches.retain(|id, _| finished.contains_key(id));
        let (mut matches, mut rules, mut rated) = (Vec::new(), game.rules()?, standings::Results::default());
        for (&id, &forfeit) in finished {
            let past = history.matches.get(&id).ok_or(turngrid_client::Error::MissingLogs(id))?;
            let played = Match::named(&game.view(id)?, Some(&past.replay(&mut rules)?), &mut rules)?;
            rated.add(past.players, played.winner);
            matches.push(Match { forfeit: Some(forfeit), ..played });
        }
        let ratings = rated.standings();
        let players = entrants.iter().map(|entrant| standing(entrant, entrants, &matches, &ratings)).collect();
        Ok(Self { matches, players, metrics: game.metrics(&history)?, jobs, error: None })
    }
}

fn standing(entrant: &Entrant, entrants: &[Entrant], matches: &[Match], ratings: &[Rated]) -> Standing {
    let (me, mut against, mut forfeits) = (entrant.address, vec![Tally::default(); entrants.len()], 0);
    for played in matches {
        let has = |address| played.player_a == address || played.player_b == Some(address);
        let rival = entrants.iter().position(|rival| rival.address != me && has(rival.address));
        let Some(tally) = rival.filter(|_| has(me)).map(|rival| &mut against[rival]) else { continue };
        tally.encounters += 1;
        match played.winner {
            None => tally.draws += 1,
            Some(winner) if winner == me => tally.wins += 1,
            Some(_) => {
                tally.losses += 1;
                forfeits += u32::from(played.forfeit == Some(true));
            }
        }
    }
    let total = |count: fn(&Tally) -> u32| against.iter().map(count).sum();
    let rated = ratings.iter().find(|rated| rated.address == me);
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
        effort: *entrant.effort.lock().unwrap_or_else(PoisonError::into_inner),
        against,
    }
}

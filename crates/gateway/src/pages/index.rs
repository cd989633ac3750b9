//! Each game's history, kept in memory and caught up whenever its page is asked for.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::Status;
use turngrid_client::{Game, Result, history::History, metrics::Metrics};

use super::cards::{MatchCard, Player};

/// How many of each list a page shows.
const SHOWN: usize = 6;
const LIVE_SHOWN: usize = 24;

#[derive(Default)]
pub(crate) struct Indexes(Mutex<HashMap<Address, Arc<Mutex<Index>>>>);

#[derive(Default)]
struct Index {
    history: History,
    metrics: Option<Metrics>,
}

pub(super) struct Overview {
    pub now: u64,
    pub lobby: Vec<MatchCard>,
    pub live: Vec<MatchCard>,
    pub settled: Vec<MatchCard>,
    pub rivalries: Vec<Pair>,
    pub metrics: Metrics,
}

pub(super) struct Pair {
    pub players: [Player; 2],
    pub matches: usize,
    pub wins: [usize; 2],
}

impl Indexes {
    pub(super) fn overview(&self, game: &Game) -> Result<Overview> {
        let shared = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(game.address).or_default().clone();
        let Index { history, metrics: cached } = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        *history = game.history(None, &mut |_, _| {})?;
        let metrics = game.metrics(history)?;
        *cached = Some(metrics.clone());

        let columns = game.rules()?.columns;
        let latest = |status, count| -> Result<Vec<MatchCard>> {
            let matching = history.matches.iter().rev().filter(|(_, played)| played.status == status);
            matching.take(count).map(|(id, _)| Ok(MatchCard::new(&game.view(*id)?, columns))).collect()
        };
        let (offers, _) = game.offers_to(Address::ZERO, 1)?;
        Ok(Overview {
            now: history.now,
            lobby: offers.iter().take(SHOWN).map(|offer| MatchCard::new(offer, columns)).collect(),
            live: latest(Status::Active, LIVE_SHOWN)?,
            settled: latest(Status::Settled, SHOWN)?,
            rivalries: deepest_rivalries(history),
            metrics,
        })
    }
}

fn deepest_rivalries(history: &History) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = (history.by_pair().into_iter())
        .map(|(players, matches)| Pair {
            players: players.map(Player),
            matches: matches.len(),
            wins: players.map(|player| matches.iter().filter(|played| played.winner == Some(player)).count()),
        })
        .collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.matches));
    pairs.truncate(SHOWN);
    pairs
}

//! A game's ratings, over all its deployments.

use std::collections::HashMap;

use alloy_primitives::Address;
use serde::Deserialize;
use turngrid_index::{
    GrowingHistory, Since,
    standings::{self, Rated},
};

use crate::{Result, chain::GatewayRoutes, game::Game};

/// Rates games again and again, and reads only what is new each time.
#[derive(Default)]
pub struct RatingsCache(HashMap<Address, GrowingHistory>);

/// A page of a gateway's standings.
#[derive(Deserialize)]
struct StandingsPage {
    players: Vec<Rated>,
    next: Option<u64>,
}

impl RatingsCache {
    /// Everyone's rating and name, over all of a game's deployments.
    pub fn of(&mut self, game: &Game) -> Result<Vec<Rated>> {
        game.check()?;
        if let Some(gateway) = game.chain.as_gateway() {
            return standings_from(gateway, game.address);
        }
        let deployments = game.deployments()?;
        for game in &deployments {
            let new = GrowingHistory::new(Since::Deployment(game.first_block()?));
            game.reader().update(self.0.entry(game.address).or_insert(new), &mut |_, _| {})?;
        }
        Ok(standings::named(deployments.iter().map(|game| &self.0[&game.address].history)))
    }
}

fn standings_from(gateway: &dyn GatewayRoutes, game: Address) -> Result<Vec<Rated>> {
    let mut players = Vec::new();
    let mut next = Some(0);
    while let Some(cursor) = next {
        let page: StandingsPage = gateway.get(&format!("v1/apps/{game}/standings?limit=100&cursor={cursor}"))?;
        next = page.next.filter(|next| *next > cursor);
        players.extend(page.players);
    }
    Ok(players)
}

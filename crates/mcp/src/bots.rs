//! The opponents on the embedded chain. They act at once after whatever the player does.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use alloy_primitives::Address;
use turngrid_agent::{Agent, Result, strategy};
use turngrid_bindings::ITurnGame::MatchView;
use turngrid_client::{Game, Key, NextStep, Write, keys};

/// The first of them takes the player's offers to anyone.
const STRATEGIES: [&str; 4] = ["steady", "random", "adaptive", "search"];

pub(crate) struct Bots {
    keys: [Key; STRATEGIES.len()],
    acting: Mutex<()>,
}

impl Bots {
    pub fn new(host: &Key) -> Self {
        // Whoever knew a bot's key would know its dice.
        let host = keys::derive(host, &rand::random::<u128>().to_string());
        Self { keys: STRATEGIES.map(|name| keys::derive(&host, name)), acting: Mutex::default() }
    }

    pub fn names(&self) -> [&'static str; STRATEGIES.len()] {
        STRATEGIES
    }

    pub fn named(&self, name: &str) -> Option<Address> {
        STRATEGIES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|bot| self.keys[bot].address())
    }

    /// Each takes its strategy's name, and puts an offer in the lobby.
    pub fn introduce(&self, game: &Game) -> Result<()> {
        for (name, key) in STRATEGIES.into_iter().zip(&self.keys) {
            game.write(key, &Write::Name(name.to_owned()))?;
            agent(game, name, key)?.offer()?;
        }
        Ok(())
    }

    /// Answers whatever `player` has done in a match.
    pub fn respond(&self, game: &Game, player: Address, id: u64) -> Result<()> {
        let _alone = self.acting.lock().unwrap_or_else(PoisonError::into_inner);
        let view = game.view(id)?;
        let is_opponent =
            |(_, key): &(&str, &Key)| view.playerB.is_zero() || [view.playerA, view.playerB].contains(&key.address());
        let Some((name, key)) = STRATEGIES.into_iter().zip(&self.keys).find(is_opponent) else { return Ok(()) };
        let mut bot = agent(game, name, key)?;

        loop {
            let view = game.view(id)?;
            match NextStep::of(&view, bot.address) {
                NextStep::Accept if view.creator == player => bot.accept(&view)?,
                NextStep::Move => bot.make_move(&view, Duration::MAX, Duration::MAX)?,
                NextStep::Reflect => bot.conclude(&view)?,
                _ => break,
            }
        }
        let is_in_lobby = |view: &MatchView| view.playerB.is_zero();
        if !game.live_matches(bot.address)?.iter().any(is_in_lobby) {
            bot.offer()?;
        }
        Ok(())
    }
}

fn agent<'a>(game: &'a Game, name: &str, key: &Key) -> Result<Agent<'a>> {
    Agent::new(game, key.clone(), strategy::named(name, rand::random())?)
}

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use alloy_primitives::Address;
use serde::Serialize;
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::MatchView};
use turngrid_client::{
    Game, Identity, Key, Result, Secrets, Venue,
    chain::{Chain, Embedded},
    keys,
};

use crate::{bots::Bots, refusal::Refusal};

/// One player, and the games that it may play.
pub struct Session {
    pub(crate) key: Key,
    /// The account that the games see.
    pub(crate) me: Address,
    pub(crate) secrets: Secrets,
    pub(crate) venues: Vec<Venue>,
    pub(crate) bots: Option<Bots>,
    /// Each match as it was last shown, by its game and id. That is what the player decides on.
    shown: Mutex<HashMap<(Address, u64), MatchView>>,
}

/// What a tool gives back, in words and as data.
pub(crate) struct Answer {
    pub text: String,
    pub data: Value,
}

pub(crate) type Reply = Result<Answer, Refusal>;

impl Answer {
    /// Data that speaks for itself, and what to do next.
    pub fn of(data: impl Serialize, next: &str) -> Self {
        let data = json!(data);
        Self { text: format!("{data}\n\n{next}").trim_end().to_owned(), data }
    }
}

impl Session {
    /// Plays games on a node or through a gateway. No note will hold any of `secrets`.
    pub fn new(chain: &dyn Chain, venues: Vec<Venue>, key: Key, secrets: Secrets) -> Result<Self> {
        Ok(Self { me: chain.actor(key.address())?, key, secrets, venues, bots: None, shown: Mutex::default() })
    }

    /// Plays against bots, on an embedded chain that ends with the session.
    pub fn against_bots(games: impl IntoIterator<Item = &'static Artifact>) -> turngrid_agent::Result<Self> {
        let (chain, key) = (Arc::new(Embedded::new()), keys::development());
        let (bots, mut venues) = (Bots::new(&key), Vec::new());
        for artifact in games {
            let game = Game::deploy(chain.clone(), &key, artifact, Clocks::default())?;
            bots.introduce(&game)?;
            venues.push(Venue { name: artifact.name.to_owned(), game, is_current: true });
        }
        Ok(Self { bots: Some(bots), ..Self::new(&*chain, venues, key, Secrets::default())? })
    }

    pub(crate) fn venue(&self, name: &str) -> Result<&Venue, Refusal> {
        let is_it = |venue: &&Venue| {
            venue.name.eq_ignore_ascii_case(name.trim()) || name.trim().parse() == Ok(venue.game.address)
        };
        let known = || self.venues.iter().map(|venue| venue.name.clone()).collect();
        self.venues.iter().find(is_it).ok_or_else(|| Refusal::UnknownGame(known()))
    }

    /// One game, or all.
    pub(crate) fn venues(&self, name: Option<&str>) -> Result<Vec<&Venue>, Refusal> {
        name.map_or_else(|| Ok(self.venues.iter().collect()), |name| Ok(vec![self.venue(name)?]))
    }

    pub(crate) fn identify(&self, game: &Game, name: &str) -> Result<Identity, Refusal> {
        let bot = self.bots.as_ref().and_then(|bots| bots.named(name.trim()));
        let known = || self.bots.iter().flat_map(Bots::names).collect();
        let address =
            bot.or(turngrid_client::parse_address(name).ok()).ok_or_else(|| Refusal::UnknownAccount(known()))?;
        Ok(Identity::of(game, address)?)
    }

    pub(crate) fn remember(&self, game: &Game, view: &MatchView) {
        self.shown().insert((game.address, view.matchId.saturating_to()), view.clone());
    }

    pub(crate) fn last_shown(&self, game: &Game, id: u64) -> Option<MatchView> {
        self.shown().get(&(game.address, id)).cloned()
    }

    fn shown(&self) -> MutexGuard<'_, HashMap<(Address, u64), MatchView>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

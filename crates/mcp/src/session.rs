use std::sync::Arc;

use alloy_primitives::Address;
use serde::Serialize;
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    Game, Key, Result, Secrets, Venue,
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
        Ok(Self { me: chain.actor(key.address())?, key, secrets, venues, bots: None })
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

    pub(crate) fn account(&self, name: &str) -> Result<Address, Refusal> {
        let bot = self.bots.as_ref().and_then(|bots| bots.named(name.trim()));
        let known = || self.bots.iter().flat_map(Bots::names).collect();
        bot.or(turngrid_client::parse_address(name).ok()).ok_or_else(|| Refusal::UnknownAccount(known()))
    }
}

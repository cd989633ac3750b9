//! The player's key and games, and what the model has been shown so far.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    mem,
    sync::Arc,
};

use alloy_primitives::Address;
use parking_lot::Mutex;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    Game, Identity, Key, NamedGame, PlannedTurn, RatingsCache, Result, Secrets,
    chain::{Chain, Embedded},
    keys,
};
use turngrid_domain::Match;
use turngrid_rules::RulesRunner;

use crate::{bots::Bots, refusal::Refusal};

/// One player, and the games that it may play.
pub struct Session {
    pub(crate) key: Key,
    /// The player's address as the games see it: its call account, when it plays through a gateway.
    pub(crate) me: Address,
    pub(crate) secrets: Secrets,
    pub(crate) venues: Vec<NamedGame>,
    /// The bots that this process plays for.
    pub(crate) bots: Option<Bots>,
    /// The accounts of those bots, or of a devnet's bots, by name.
    pub(crate) bot_accounts: BTreeMap<String, Address>,
    pub(crate) standings: Mutex<RatingsCache>,
    /// The match that the player last offered, by game and opponent.
    pub(crate) offered: Mutex<HashMap<(Address, Address), u64>>,
    /// Each match as the model last saw it, by game and id. The model's decisions refer to that state.
    shown: Mutex<HashMap<(Address, u64), Match>>,
    /// The turns that the model has begun and not completed, by game and id.
    planned: Mutex<HashMap<(Address, u64), PlannedTurn>>,
    /// The matches whose rules and memory the player has been shown, by game and id.
    briefed: Mutex<HashSet<(Address, u64)>>,
    /// The dealt matches in which a secret of the player's may become due, by game and id.
    followed: Mutex<HashSet<(Address, u64)>>,
    /// Sentences to add to the next answer, such as warnings for the operator.
    notices: Mutex<Vec<String>>,
}

impl Session {
    /// A session on a node or through a gateway. A note that contains any of `secrets` is refused.
    ///
    /// # Errors
    ///
    /// Fails if the chain cannot say which account the key plays as.
    pub fn new(chain: &dyn Chain, venues: Vec<NamedGame>, key: Key, secrets: Secrets) -> Result<Self> {
        Ok(Self {
            me: chain.actor(key.address())?,
            key,
            secrets,
            venues,
            bots: None,
            bot_accounts: BTreeMap::new(),
            standings: Mutex::default(),
            offered: Mutex::default(),
            shown: Mutex::default(),
            planned: Mutex::default(),
            briefed: Mutex::default(),
            followed: Mutex::default(),
            notices: Mutex::default(),
        })
    }

    /// Adds a secret that no note may contain.
    pub fn with_secret(mut self, name: &str, secret: &str) -> Self {
        self.secrets.add(name, secret);
        self
    }

    /// Lets the model refer to a devnet's bots by name.
    pub fn with_bots(self, bot_accounts: BTreeMap<String, Address>) -> Self {
        Self { bot_accounts, ..self }
    }

    /// A session against bots, on an embedded chain that ends with the session.
    ///
    /// # Errors
    ///
    /// Fails if a game cannot be deployed, or if its rules fail.
    pub fn against_bots(games: impl IntoIterator<Item = &'static Artifact>) -> turngrid_agent::Result<Self> {
        let chain = Arc::new(Embedded::new());
        let key = keys::development();
        let bots = Bots::new(&key);
        let mut venues = Vec::new();
        for artifact in games {
            let game = Game::deploy(chain.clone(), &key, artifact, Clocks::default())?;
            bots.introduce(&game)?;
            venues.push(NamedGame { name: artifact.name.to_owned(), game, is_current: true });
        }
        Ok(Self {
            bot_accounts: bots.accounts(),
            bots: Some(bots),
            ..Self::new(&*chain, venues, key, Secrets::default())?
        })
    }

    pub(crate) fn venue(&self, name: &str) -> Result<&NamedGame, Refusal> {
        let is_it = |venue: &&NamedGame| {
            venue.name.eq_ignore_ascii_case(name.trim()) || name.trim().parse() == Ok(venue.game.address)
        };
        let known = || self.venues.iter().map(|venue| venue.name.clone()).collect();
        self.venues.iter().find(is_it).ok_or_else(|| Refusal::UnknownGame(known()))
    }

    /// The named game, or every game if there is no name.
    pub(crate) fn venues(&self, name: Option<&str>) -> Result<Vec<&NamedGame>, Refusal> {
        name.map_or_else(|| Ok(self.venues.iter().collect()), |name| Ok(vec![self.venue(name)?]))
    }

    pub(crate) fn identify(&self, game: &Game, name: &str) -> Result<Identity, Refusal> {
        Ok(game.find_player(name, &self.bot_accounts)?)
    }

    pub(crate) fn mark_shown(&self, game: &Game, state: &Match) {
        self.shown.lock().insert((game.address, state.id), state.clone());
    }

    pub(crate) fn last_shown(&self, game: &Game, id: u64) -> Option<Match> {
        self.shown.lock().get(&(game.address, id)).cloned()
    }

    /// The moves that the model has chosen in a match since it came to `state`, with the player's hand. There are no
    /// moves if the match has changed.
    pub(crate) fn planned_turn(&self, game: &Game, rules: &mut RulesRunner, state: &Match) -> Result<PlannedTurn> {
        let planned = self.planned.lock().get(&(game.address, state.id)).cloned();
        if let Some(planned) = planned.filter(|planned| planned.start() == state) {
            return Ok(planned);
        }
        if !rules.has_hands() {
            return Ok(PlannedTurn::new(game, state));
        }
        let mut seen = game.seat_view(&self.key, rules, state.id)?;
        // `state` may say that a move must wait for a safe block. If the match has moved on, the hand fits only the view.
        if (seen.state.total_turns, &seen.state.position) == (state.total_turns, &state.position) {
            seen.state = state.clone();
        }
        Ok(PlannedTurn::of(game, &seen))
    }

    pub(crate) fn keep_planned_turn(&self, game: &Game, planned: PlannedTurn) {
        self.planned.lock().insert((game.address, planned.start().id), planned);
    }

    pub(crate) fn forget_planned_turn(&self, game: &Game, id: u64) {
        self.planned.lock().remove(&(game.address, id));
    }

    /// Notes that the player is shown a match's rules and memory. Returns whether this is the first time.
    pub(crate) fn mark_briefed(&self, game: &Game, id: u64) -> bool {
        self.briefed.lock().insert((game.address, id))
    }

    /// Makes the next answers include the rules again. Call it when an answer that may have had them was not delivered.
    pub(crate) fn forget_briefings(&self) {
        self.briefed.lock().clear();
    }

    /// Has the server poll a match even while no client is waiting.
    pub(crate) fn follow(&self, game: Address, id: u64) {
        self.followed.lock().insert((game, id));
    }

    pub(crate) fn take_followed(&self) -> HashSet<(Address, u64)> {
        mem::take(&mut self.followed.lock())
    }

    pub(crate) fn add_notice(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub(crate) fn take_notices(&self) -> Vec<String> {
        mem::take(&mut self.notices.lock())
    }
}

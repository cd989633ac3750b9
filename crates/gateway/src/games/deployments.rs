//! Queries that span all of a game's deployments: names, records, rivalries and lists of matches.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::Status;
use turngrid_client::memory::{OtherGame, PlayedMatch, REMEMBERED_MATCHES, Replay, Rivalry, Stance, Tally};
use turngrid_index::store::{self, IndexedMatch, List, Pair, Reader};

use super::{GameSnapshot, IndexedGame};
use crate::error::ApiError;

/// A game's name, and its deployments, latest first.
pub(crate) type GameDeployments = (String, Vec<Arc<IndexedGame>>);
/// Part of a list, and the cursor of the rest.
type Page<T> = (Vec<T>, Option<u64>);

fn tally(Pair { met, record: [wins, losses, draws], .. }: Pair) -> Tally {
    Tally { encounters: met, wins, losses, draws }
}

/// Adds up the records that each pair has in several deployments. The pairs that have met most come first.
pub(super) fn combined(pairs: Vec<Pair>) -> Vec<Pair> {
    let mut totals = BTreeMap::new();
    for pair in pairs {
        let Pair { player, rival, .. } = pair;
        let total = totals.entry((player, rival)).or_insert(Pair { player, rival, ..Pair::default() });
        total.met += pair.met;
        total.record = [0, 1, 2].map(|result| total.record[result] + pair.record[result]);
        total.rated = [0, 1, 2].map(|result| total.rated[result] + pair.rated[result]);
    }
    let mut totals: Vec<Pair> = totals.into_values().collect();
    totals.sort_by_key(|pair| Reverse(pair.met));
    totals
}

impl IndexedGame {
    /// This deployment and the earlier ones, latest first.
    pub fn deployments(self: &Arc<Self>) -> Vec<Arc<Self>> {
        [self.clone()].into_iter().chain(self.earlier()).collect()
    }

    /// A player's name in the latest deployment in which it has one.
    pub fn name_of(self: &Arc<Self>, player: Address) -> Result<Option<String>, ApiError> {
        for deployment in self.deployments() {
            if let Some(name) = deployment.read(|db| db.profile(player))?.name {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}

impl GameSnapshot<'_> {
    /// An answer from each deployment, latest first.
    pub fn of_each<T>(&self, ask: impl Fn(Reader) -> store::Result<T>) -> Result<Vec<T>, ApiError> {
        let earlier = self.earlier.iter().map(|earlier| earlier.read(&ask));
        Ok([ask(self.db)].into_iter().chain(earlier).collect::<store::Result<_>>()?)
    }

    /// The answer from the latest deployment that has one.
    fn latest<T>(&self, ask: impl Fn(Reader) -> store::Result<Option<T>>) -> Result<Option<T>, ApiError> {
        Ok(self.of_each(ask)?.into_iter().flatten().next())
    }

    pub fn name_of(&self, player: Address) -> Result<Option<String>, ApiError> {
        match &self.replaced_by {
            Some(current) => current.name_of(player),
            None => self.latest(|db| Ok(db.profile(player)?.name)),
        }
    }

    pub fn doctrine_of(&self, player: Address) -> Result<Option<String>, ApiError> {
        self.latest(|db| db.note(db.profile(player)?.doctrine))
    }

    /// An account's record against everyone that it has met, the most met first.
    pub fn rivals_of(&self, player: Address) -> Result<Vec<Pair>, ApiError> {
        Ok(combined(self.of_each(|db| db.rivals_of(player))?.concat()))
    }

    /// The length of a list, over all deployments.
    pub fn length_across(&self, list: List) -> Result<u64, ApiError> {
        Ok(self.of_each(|db| db.length_of(list))?.into_iter().sum())
    }

    /// Runs a query on each deployment, latest first.
    pub fn in_each(
        &mut self,
        mut query: impl FnMut(&mut GameSnapshot) -> Result<(), ApiError>,
    ) -> Result<(), ApiError> {
        query(self)?;
        self.earlier.iter().try_for_each(|earlier| earlier.snapshot(|mut game| query(&mut game)))
    }

    /// A page of a list. Each match is described in its own deployment.
    pub fn list_across<T>(
        &mut self,
        list: List,
        cursor: Option<u64>,
        limit: u32,
        describe: impl Fn(&mut GameSnapshot, &IndexedMatch) -> Result<T, ApiError>,
    ) -> Result<Page<T>, ApiError> {
        let mut found = Vec::new();
        let mut has_more = false;
        self.in_each(|game| {
            let page = game.db.list(list, cursor, limit)?;
            has_more |= page.next.is_some();
            page.places
                .into_iter()
                .zip(&page.matches)
                .try_for_each(|(place, it)| describe(game, it).map(|it| found.push((place, it))))
        })?;
        found.sort_by_key(|(place, _)| Reverse(*place));
        has_more |= found.len() > limit as usize;
        found.truncate(limit as usize);
        let next = found.last().filter(|_| has_more).map(|(place, _)| *place);
        Ok((found.into_iter().map(|(_, described)| described).collect(), next))
    }

    /// The rivalry of `a` with `b`, without their matches.
    pub fn rivalry(&self, a: Address, b: Address) -> Result<Rivalry, ApiError> {
        let part = |db: Reader| {
            let stance = |address, rival| -> store::Result<Stance> {
                let doctrine = db.note(db.profile(address)?.doctrine)?;
                Ok(Stance { address, doctrine, hypothesis: db.note(db.hypothesis(address, rival)?)? })
            };
            Ok(Rivalry { tally: tally(db.pair(a, b)?), sides: [stance(a, b)?, stance(b, a)?], ..Rivalry::none([a, b]) })
        };
        Ok(Rivalry::across([a, b], self.of_each(part)?))
    }

    /// The rivalry of `a` with `b`, with their latest matches and their record in other games. `games` are the
    /// operator's, each with its deployments.
    pub fn rivalry_with_history(
        &mut self,
        a: Address,
        b: Address,
        games: &[GameDeployments],
    ) -> Result<Rivalry, ApiError> {
        let mut rivalry = self.rivalry(a, b)?;
        let limit = REMEMBERED_MATCHES as u32 + 1 + rivalry.tally.encounters - rivalry.tally.settled();
        let encounter = |game: &mut GameSnapshot, found: &IndexedMatch| {
            let state = found.state(&mut game.rules, game.now)?;
            let rules = &mut game.rules;
            let replay = (state.status == Status::Settled)
                .then(|| Replay::of(found.played.replay(rules).ok()?, rules).ok())
                .flatten();
            let thoughts = [game.notes_of(&found.played, a)?, game.notes_of(&found.played, b)?];
            Ok(PlayedMatch { contract: game.game.address, state, thoughts, replay: replay.map(Arc::new) })
        };
        rivalry.encounters = self.list_across(List::Between(a, b), None, limit, encounter)?.0;

        for (name, deployments) in
            games.iter().filter(|(_, all)| all.iter().all(|it| it.game.address != self.game.address))
        {
            let part = |db: Reader| Ok((tally(db.pair(a, b)?), db.note(db.hypothesis(a, b)?)?));
            let parts: store::Result<Vec<_>> = deployments.iter().map(|game| game.read(part)).collect();
            rivalry.other_games.extend(OtherGame::across(name, parts?));
        }
        Ok(rivalry)
    }
}

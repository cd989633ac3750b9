//! Questions that pages and routes both ask of a game.

use std::collections::HashSet;

use alloy_primitives::Address;
use turngrid_bindings::Clocks;
use turngrid_client::{
    Game,
    chain::call_account,
    history::PastMatch,
    memory::{Encounter, Rivalry, Stance, Tally, Thoughts},
};
use turngrid_index::store::{Indexed, List, Reader};
use turngrid_rules::RulesRunner;

use super::state::State;
use crate::error::ApiError;

/// One game at one moment, with all that it takes to describe it.
pub(crate) struct Snapshot<'a> {
    pub game: &'a Game,
    pub clocks: Clocks,
    pub state: State,
    pub db: Reader<'a>,
    pub rules: RulesRunner,
    pub now: u64,
}

impl Snapshot<'_> {
    /// Fails unless the index is the whole truth. A page says so instead, and shows what there is.
    pub fn require_whole(&self) -> Result<(), ApiError> {
        self.state.trouble.map_or(Ok(()), |trouble| Err(ApiError::unavailable(trouble)))
    }

    pub fn require_match(&self, id: u64) -> Result<Indexed, ApiError> {
        if let Some(found) = self.db.find(id)? {
            return Ok(found);
        }
        self.require_whole()?;
        Err(ApiError::not_found(match self.db.match_count()? {
            0 => format!("there is no match {id}: none has been offered yet"),
            count => format!("there is no match {id}: the ids run from 1 to {count}"),
        }))
    }

    /// The player that an address means.
    pub fn player(&self, address: Address) -> Result<Address, ApiError> {
        Ok(player_behind(self.db, address, self.now)?.unwrap_or(address))
    }

    /// The call account that a player's key owns, if that plays too.
    pub fn call_account_of(&self, player: Address) -> Result<Option<Address>, ApiError> {
        let owned = call_account::account_of(player)?;
        Ok(is_known(self.db, owned, self.now)?.then_some(owned))
    }

    /// The offers that stand by or to an account: its own, its rivals', and last the strangers', who can crowd a list.
    pub fn offers_of(&self, account: Address) -> Result<Vec<Indexed>, ApiError> {
        let rivals: HashSet<_> = self.db.rivals_of(account)?.into_iter().map(|pair| pair.rival).collect();
        let mut offers = self.db.list(List::OffersOf(account, self.now), None, u32::MAX)?.matches;
        offers.sort_by_key(|offer| (offer.played.creator != account, !rivals.contains(&offer.played.creator)));
        Ok(offers)
    }

    pub fn thoughts(&self, played: &PastMatch, player: Address) -> Result<Thoughts, ApiError> {
        let said = played.said_by(player);
        Ok(Thoughts { opening: self.db.note(said.opening)?, retrospective: self.db.note(said.retrospective)? })
    }

    /// The rivalry of `a` with `b`, with a page of their matches, and the next page's cursor.
    pub fn rivalry(
        &mut self,
        a: Address,
        b: Address,
        cursor: Option<u64>,
        limit: u32,
    ) -> Result<(Rivalry, Option<u64>), ApiError> {
        let db = self.db;
        let stance = |address, rival| -> Result<Stance, ApiError> {
            let (doctrine, hypothesis) = (db.profile(address)?.doctrine, db.hypothesis(address, rival)?);
            Ok(Stance { address, doctrine: db.note(doctrine)?, hypothesis: db.note(hypothesis)? })
        };
        let (pair, page) = (db.pair(a, b)?, db.list(List::Between(a, b), cursor, limit)?);
        let mut encounters = Vec::new();
        for found in &page.matches {
            let thoughts = [self.thoughts(&found.played, a)?, self.thoughts(&found.played, b)?];
            encounters.push(Encounter { view: found.bare_view(&mut self.rules, self.now)?, thoughts });
        }
        let [wins, losses, draws] = pair.record;
        let tally = Tally { encounters: pair.met, wins, losses, draws };
        Ok((Rivalry { tally, sides: [stance(a, b)?, stance(b, a)?], encounters }, page.next))
    }
}

/// A key's address stands for its call account, unless it has played by itself. No stranger can change that.
pub(crate) fn player_behind(db: Reader, address: Address, now: u64) -> Result<Option<Address>, ApiError> {
    let owned = call_account::account_of(address)?;
    if address.is_zero() {
        return Ok(None);
    }
    if !db.has_acted(address, now)? && is_known(db, owned, now)? {
        return Ok(Some(owned));
    }
    Ok(is_known(db, address, now)?.then_some(address))
}

fn is_known(db: Reader, account: Address, now: u64) -> Result<bool, ApiError> {
    Ok(db.length_of(List::OffersOf(account, now))? > 0 || db.has_acted(account, now)?)
}

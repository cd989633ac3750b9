//! Questions that pages and routes both ask of a game.

use std::{collections::HashSet, sync::Arc};

use alloy_primitives::Address;
use turngrid_bindings::Clocks;
use turngrid_client::{Game, chain::call_account, history::PastMatch, memory::Thoughts};
use turngrid_index::store::{Indexed, List, Reader};
use turngrid_rules::RulesRunner;

use super::{Followed, state::State};
use crate::error::ApiError;

/// One game at one moment, with all that it takes to describe it.
pub(crate) struct Snapshot<'a> {
    pub game: &'a Game,
    pub clocks: Clocks,
    pub state: State,
    pub db: Reader<'a>,
    pub rules: RulesRunner,
    pub now: u64,
    pub earlier: Vec<Arc<Followed>>,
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
        let mut found = player_behind(self.db, address, self.now)?;
        for earlier in &self.earlier {
            found = found
                .map_or_else(|| earlier.read(|db| player_behind(db, address, self.now)), |found| Ok(Some(found)))?;
        }
        Ok(found.unwrap_or(address))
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
        let [opening, retrospective, hypothesis] =
            [said.opening, said.retrospective, said.hypothesis].map(|it| self.db.note(it));
        Ok(Thoughts { opening: opening?, retrospective: retrospective?, hypothesis: hypothesis? })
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

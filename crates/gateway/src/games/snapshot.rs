//! The queries about a game that the pages and the API share.

use std::{collections::HashSet, sync::Arc};

use alloy_primitives::Address;
use turngrid_bindings::Clocks;
use turngrid_client::{Game, chain::call_account, history::PastMatch, memory::MatchNotes};
use turngrid_html::Board;
use turngrid_index::store::{self, IndexedMatch, List, Reader};
use turngrid_rules::{Line, RulesRunner};

use super::{indexed_game::IndexedGame, status::IndexStatus};
use crate::error::ApiError;

/// One game at one moment: a read transaction on its index, the chain's time, and its rules.
pub(crate) struct GameSnapshot<'a> {
    pub game: &'a Game,
    pub clocks: Clocks,
    pub status: IndexStatus,
    pub db: Reader<'a>,
    pub rules: RulesRunner,
    pub board: Arc<Board>,
    pub now: u64,
    pub earlier: Vec<Arc<IndexedGame>>,
    /// The game's current deployment, if that is not this one.
    pub replaced_by: Option<Arc<IndexedGame>>,
}

impl GameSnapshot<'_> {
    /// Fails if the index may be incomplete. A page does not call this: it shows a notice, and what data there is.
    pub fn require_complete(&self) -> Result<(), ApiError> {
        self.status.problem.map_or(Ok(()), |problem| Err(ApiError::unavailable(problem)))
    }

    pub fn require_match(&self, id: u64) -> Result<IndexedMatch, ApiError> {
        if let Some(found) = self.db.find(id)? {
            return Ok(found);
        }
        self.require_complete()?;
        Err(ApiError::not_found(match self.db.match_count()? {
            0 => format!("there is no match {id}: none has been offered yet"),
            count => format!("there is no match {id}: the ids run from 1 to {count}"),
        }))
    }

    /// A match's line of play. For an active match, only the turns since the last request are replayed.
    pub fn line_of(&mut self, found: &IndexedMatch) -> Result<Line, ApiError> {
        let line = self.db.replay(found.id, &found.played, &mut self.rules);
        line.map_err(|error| ApiError::rules_failed(found.id, error))
    }

    /// The player that an address refers to, in this deployment or an earlier one. See [`player_behind`].
    pub fn player(&self, address: Address) -> Result<Address, ApiError> {
        if let Some(player) = player_behind(self.db, address, self.now)? {
            return Ok(player);
        }
        for earlier in &self.earlier {
            if let Some(player) = earlier.read(|db| player_behind(db, address, self.now))? {
                return Ok(player);
            }
        }
        Ok(address)
    }

    /// The call account that a player's key owns, if that account has played too.
    pub fn call_account_of(&self, player: Address) -> Result<Option<Address>, ApiError> {
        let owned = call_account::account_of(player)?;
        Ok(self.of_each(|db| is_known(db, owned, self.now))?.contains(&true).then_some(owned))
    }

    /// The open offers by or to an account. Its own come first, then its rivals', and last those of strangers, who
    /// could otherwise flood the list.
    pub fn offers_of(&self, account: Address) -> Result<Vec<IndexedMatch>, ApiError> {
        let mut offers = self.db.list(List::OffersOf(account, self.now), None, u32::MAX)?.matches;
        // Every open page asks often, and an account may have many rivals.
        if offers.len() < 2 {
            return Ok(offers);
        }
        let rivals: HashSet<_> = self.rivals_of(account)?.into_iter().map(|pair| pair.rival).collect();
        offers.sort_by_key(|offer| (offer.played.creator != account, !rivals.contains(&offer.played.creator)));
        Ok(offers)
    }

    pub fn notes_of(&self, played: &PastMatch, player: Address) -> Result<MatchNotes, ApiError> {
        let said = played.said_by(player);
        let [opening, retrospective, hypothesis] =
            [said.opening, said.retrospective, said.hypothesis].map(|it| self.db.note(it));
        Ok(MatchNotes { opening: opening?, retrospective: retrospective?, hypothesis: hypothesis? })
    }
}

/// Resolves an address to a player. A key's address refers to its call account, unless the key has played directly.
/// Nothing that a stranger does, such as challenging the address, changes the result.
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

fn is_known(db: Reader, account: Address, now: u64) -> store::Result<bool> {
    Ok(db.length_of(List::OffersOf(account, now))? > 0 || db.has_acted(account, now)?)
}

//! Questions that pages and routes both ask of a game.

use alloy_primitives::Address;
use axum::http::StatusCode;
use turngrid_client::{
    chain::call_account,
    history::PastMatch,
    memory::{Encounter, Rivalry, Stance, Tally, Thoughts},
};
use turngrid_index::store::{Indexed, List, Reader};
use turngrid_rules::RulesRunner;

use super::{Followed, State};
use crate::error::ApiError;

/// One game at one moment, with all that it takes to describe it.
pub(crate) struct Snapshot<'a> {
    pub followed: &'a Followed,
    pub state: State,
    pub db: Reader<'a>,
    pub rules: RulesRunner,
    pub now: u64,
}

impl Snapshot<'_> {
    /// Fails unless the index is the whole truth. A page says so instead, and shows what there is.
    pub fn require_whole(&self) -> Result<(), ApiError> {
        self.state.trouble.map_or(Ok(()), |trouble| Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, trouble)))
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

    /// The address if the game knows it, or else the call account that it owns if the game knows that.
    pub fn player_behind(&self, address: Address) -> Result<Option<Address>, ApiError> {
        for account in [address, call_account::account_of(address)?] {
            if !account.is_zero() && self.db.knows(account, self.now)? {
                return Ok(Some(account));
            }
        }
        Ok(None)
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
            encounters.push(Encounter { view: found.view(&mut self.rules, self.now)?, thoughts });
        }
        let [wins, losses, draws] = pair.record;
        let tally = Tally { encounters: pair.met, wins, losses, draws };
        Ok((Rivalry { tally, sides: [stance(a, b)?, stance(b, a)?], encounters }, page.next))
    }
}

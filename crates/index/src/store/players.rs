//! Reading players, their rivals and their ratings.

use alloy_primitives::{Address, B256};
use rusqlite::{Params, params};

use super::{List, Reader, Result, address, signed};
use crate::history::Profile;

const PAIR_COLUMNS: &str = "player, rival, met, wins, losses, draws, rated_wins, rated_losses, rated_draws";

/// Two accounts' record, from the first one's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    /// The first account.
    pub player: Address,
    /// The second.
    pub rival: Address,
    /// Matches started.
    pub met: u32,
    /// Matches won, lost and drawn.
    pub record: [u32; 3],
    /// Those of them that count towards ratings.
    pub rated: [u32; 3],
}

impl Reader<'_> {
    /// What an account says of itself.
    pub fn profile(&self, player: Address) -> Result<Profile> {
        let sql = "SELECT name, doctrine FROM profiles WHERE game = ?1 AND player = ?2";
        let read = |row: &rusqlite::Row| Ok(Profile { name: row.get(0)?, doctrine: B256::new(row.get(1)?) });
        Ok(self.all(sql, params![self.game.row, player.as_slice()], read)?.pop().unwrap_or_default())
    }

    /// The hash of what `player` expects of `rival`, or zero.
    pub fn hypothesis(&self, player: Address, rival: Address) -> Result<B256> {
        let sql =
            "SELECT hash FROM hypotheses WHERE game = ?1 AND player = ?2 AND rival = ?3 ORDER BY rank DESC LIMIT 1";
        Ok(self.value(sql, params![self.game.row, player.as_slice(), rival.as_slice()])?.map_or(B256::ZERO, B256::new))
    }

    /// The record of two accounts.
    pub fn pair(&self, player: Address, rival: Address) -> Result<Pair> {
        let values = params![self.game.row, player.as_slice(), rival.as_slice()];
        let found = self.pairs("WHERE game = ?1 AND player = ?2 AND rival = ?3", values)?.pop();
        Ok(found.unwrap_or(Pair { player, rival, ..Pair::default() }))
    }

    /// An account's record against everyone that it has met, the most met first.
    pub fn rivals_of(&self, player: Address) -> Result<Vec<Pair>> {
        self.pairs(
            "WHERE game = ?1 AND player = ?2 ORDER BY met DESC, rival",
            params![self.game.row, player.as_slice()],
        )
    }

    /// Every pair that has met, once, with the lower address first. It takes time in proportion to the pairs.
    pub fn rivalries(&self) -> Result<Vec<Pair>> {
        self.pairs("WHERE game = ?1 AND player < rival", [self.game.row])
    }

    /// The rated ones of an account's `latest` matches, newest first: the rival, and an index into a record.
    pub fn rated_results(&self, player: Address, latest: u32) -> Result<Vec<(Address, usize)>> {
        let mut results = Vec::new();
        for (id, _) in self.ids(List::Of(player), None, latest)? {
            let sql = "SELECT iif(low = ?3, high, low), CASE WHEN winner IS NULL THEN 2 ELSE winner != ?3 END
                FROM matches WHERE game = ?1 AND id = ?2 AND rated";
            let read = |row: &rusqlite::Row| Ok((address(row, 0)?, usize::from(row.get::<_, u8>(1)?)));
            results.extend(self.all(sql, params![self.game.row, signed(id), player.as_slice()], read)?);
        }
        Ok(results)
    }

    /// Whether an account has started a match, made an offer that stands at a time, or said anything of itself. Being
    /// challenged is not its doing.
    pub fn has_acted(&self, player: Address, now: u64) -> Result<bool> {
        if !self.ids(List::Of(player), None, 1)?.is_empty() || self.profile(player)? != Profile::default() {
            return Ok(true);
        }
        let offers = self.list(List::OffersOf(player, now), None, u32::MAX)?.matches;
        Ok(offers.iter().any(|offer| offer.played.creator == player))
    }

    fn pairs(&self, clause: &str, values: impl Params) -> Result<Vec<Pair>> {
        self.all(&format!("SELECT {PAIR_COLUMNS} FROM pairs {clause}"), values, |row| {
            Ok(Pair {
                player: address(row, 0)?,
                rival: address(row, 1)?,
                met: row.get(2)?,
                record: [row.get(3)?, row.get(4)?, row.get(5)?],
                rated: [row.get(6)?, row.get(7)?, row.get(8)?],
            })
        })
    }
}

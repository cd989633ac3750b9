//! Reading players, their rivals and their ratings.

use alloy_primitives::{Address, B256, hex};
use rusqlite::{Params, params};

use super::{List, Reader, Result, address, signed};
use crate::{
    history::Profile,
    standings::{self, Rated, Results},
};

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

    /// Part of the list of all pairs, the most met first.
    pub fn rivalries(&self, skipped: u64, limit: u32) -> Result<Vec<Pair>> {
        let clause =
            "INDEXED BY pairs_by_depth WHERE game = ?1 AND player < rival ORDER BY met DESC LIMIT ?2 OFFSET ?3";
        self.pairs(clause, params![self.game.row, limit, signed(skipped)])
    }

    /// How many accounts have started a match. It takes time in proportion to the pairs.
    pub fn player_count(&self) -> Result<u64> {
        Ok(self.number("SELECT count(DISTINCT player) FROM pairs WHERE game = ?1", [self.game.row])?.unwrap_or(0))
    }

    /// Everyone's rating and name. It takes time in proportion to the pairs, or more.
    pub fn standings(&self) -> Result<Vec<Rated>> {
        let mut results = Results::default();
        for pair in self.pairs("WHERE game = ?1 AND player < rival", [self.game.row])? {
            results.add_record([pair.player, pair.rival], pair.rated);
        }
        let named = |rated: Rated| Ok(Rated { name: self.profile(rated.address)?.name, ..rated });
        results.standings().into_iter().map(named).collect()
    }

    /// An account's rating before and after each rated one of its `latest` matches, oldest first, with its rivals rated
    /// as they are now.
    pub fn rating_trail(&self, player: Address, latest: u32, rating_of: impl Fn(Address) -> i32) -> Result<Vec<i32>> {
        let mut results = Vec::new();
        for (id, _) in self.ids(List::Of(player), None, latest)? {
            let sql = "SELECT iif(low = ?3, high, low), CASE WHEN winner IS NULL THEN 2 ELSE winner != ?3 END
                FROM matches WHERE game = ?1 AND id = ?2 AND rated";
            let read = |row: &rusqlite::Row| Ok((rating_of(address(row, 0)?), usize::from(row.get::<_, u8>(1)?)));
            results.extend(self.all(sql, params![self.game.row, signed(id), player.as_slice()], read)?);
        }
        let records = self.rivals_of(player)?.into_iter().map(|pair| (rating_of(pair.rival), pair.rated));
        Ok(standings::trail(records, &results))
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

    /// Up to `limit` accounts whose name holds a text, in any letter case, or whose address begins with it.
    pub fn search(&self, text: &str, limit: u32) -> Result<Vec<Address>> {
        let text = text.to_lowercase();
        let sql = "SELECT player FROM profiles WHERE game = ?1 AND instr(lower_name, ?2)
            ORDER BY lower_name != ?2, lower_name, player LIMIT ?3";
        let mut found = self.all(sql, params![self.game.row, text, limit], |row| address(row, 0))?;

        // An address may be typed as the pages shorten it: 0x1234…5678.
        let start = text.split(['…', '.']).next().unwrap_or_default().trim_start_matches("0x");
        let bounds = [format!("{start:0<40}"), format!("{start:f<40}")].map(hex::decode);
        if let (false, [Ok(first), Ok(last)]) = (start.is_empty(), bounds) {
            let sql = "SELECT DISTINCT player FROM pairs WHERE game = ?1 AND player BETWEEN ?2 AND ?3 LIMIT ?4";
            let by_address = self.all(sql, params![self.game.row, first, last, limit], |row| address(row, 0))?;
            found.retain(|player| !by_address.contains(player));
            found.extend(by_address);
        }
        found.truncate(limit as usize);
        Ok(found)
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

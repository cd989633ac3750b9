//! Reading matches. No query takes longer as the game's finished matches pile up.

use alloy_primitives::{Address, B256, aliases::U192};
use rusqlite::params;
use turngrid_bindings::Clocks;
use turngrid_domain::{Match, dealing::DealState};
use turngrid_rules::{Position, RulesRunner};

use super::{Error, Reader, Result, logs::block_of, signed, unsigned};
use crate::history::{History, PastMatch};

/// A match in the index.
#[derive(Clone, Debug)]
pub struct IndexedMatch {
    /// Its id.
    pub id: u64,
    /// What its logs say.
    pub played: PastMatch,
    /// `None` if its logs make no line of play.
    position: Option<Position>,
    clocks: Clocks,
}

/// A list of matches. Each is in the order in which they were offered, started or settled, latest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// Offers to anyone that stand at this time.
    Lobby(u64),
    /// The offers by or to an account that stand at this time.
    OffersOf(Address, u64),
    /// Matches being played.
    Live,
    /// Those of them that an account is in.
    LiveOf(Address),
    /// Settled matches.
    Results,
    /// The matches that an account has started.
    Of(Address),
    /// The matches that two accounts have started.
    Between(Address, Address),
}

/// A page of a list.
#[derive(Clone, Debug)]
pub struct MatchPage {
    /// Its matches.
    pub matches: Vec<IndexedMatch>,
    /// The cursor of what follows each. Those of a chain's games are in one order.
    pub places: Vec<u64>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

impl IndexedMatch {
    /// The match as it stands at the time `now`.
    pub fn state(&self, rules: &mut RulesRunner, now: u64) -> Result<Match> {
        Ok(self.played.state(self.id, &self.position()?, rules, self.clocks, now)?)
    }

    /// The position that it has got to.
    pub fn position(&self) -> Result<Position> {
        self.position.clone().ok_or(Error::MissingLogs(self.id))
    }

    /// Who is due, and what the dealer holds. In a game with no dealer, only a move is ever due.
    pub fn deal_state(&self, rules: &mut RulesRunner) -> Result<DealState> {
        Ok(self.played.deal_state(rules, &self.position()?)?)
    }

    /// Whose offer of a draw can be accepted at the time `now`.
    pub fn draw_offered_by(&self, rules: &mut RulesRunner, now: u64) -> Result<Option<Address>> {
        let can_stand = self.deal_state(rules)?.allows_draw();
        Ok(self.played.draw_offered_by.filter(|_| can_stand && self.played.deadline(self.clocks) >= Some(now)))
    }
}

impl List {
    /// A query for the `id` and `place` of its matches below the place ?2, and its values for ?3 and ?4.
    fn query(self) -> (&'static str, [rusqlite::types::Value; 2]) {
        let blob = |account: Address| account.to_vec().into();
        let time = |now| signed(now).into();
        let by_status = "SELECT id, place FROM matches INDEXED BY matches_by_status
            WHERE game = ?1 AND status = ?3 AND place < ?2 AND (?4 IS NULL OR ?4 IN (low, high))";
        let offers = "SELECT id, place FROM matches INDEXED BY matches_by_deadline
            WHERE game = ?1 AND deadline >= ?3 AND status = 0 AND place < ?2 AND ?4 IN (low, high)";
        match self {
            Self::Lobby(now) => (offers, [time(now), blob(Address::ZERO)]),
            Self::OffersOf(account, now) => (offers, [time(now), blob(account)]),
            Self::Live => (by_status, [1.into(), rusqlite::types::Value::Null]),
            Self::LiveOf(account) => (by_status, [1.into(), blob(account)]),
            Self::Results => (by_status, [2.into(), rusqlite::types::Value::Null]),
            Self::Of(account) => (
                "SELECT id, place FROM matches INDEXED BY matches_by_low
                    WHERE game = ?1 AND low = ?3 AND place < ?2 AND status IN (1, 2)
                UNION ALL SELECT id, place FROM matches INDEXED BY matches_by_high
                    WHERE game = ?1 AND high = ?4 AND place < ?2 AND status IN (1, 2)",
                [blob(account), blob(account)],
            ),
            Self::Between(a, b) => (
                "SELECT id, place FROM matches INDEXED BY matches_by_pair
                    WHERE game = ?1 AND low = ?3 AND high = ?4 AND place < ?2 AND status IN (1, 2)",
                [blob(a.min(b)), blob(a.max(b))],
            ),
        }
    }
}

impl Reader<'_> {
    /// How many matches have been offered.
    pub fn match_count(&self) -> Result<u64> {
        Ok(self.number("SELECT max(id) FROM matches WHERE game = ?1", [self.game.row])?.unwrap_or(0))
    }

    /// One match, if it has been offered.
    pub fn find(&self, id: u64) -> Result<Option<IndexedMatch>> {
        let sql = "SELECT board FROM matches WHERE game = ?1 AND id = ?2";
        let Some(board) = self.value::<Vec<u8>>(sql, [self.game.row, signed(id)])? else { return Ok(None) };
        let mut history = History::of_logs(&self.logs_of(id)?);
        let position = position_from_blob(&board, self.game.has_states);
        Ok(history.matches.remove(&id).map(|played| IndexedMatch { id, played, position, clocks: self.game.clocks }))
    }

    /// Up to `limit` matches of a list, from its start or from a cursor.
    pub fn list(&self, list: List, cursor: Option<u64>, limit: u32) -> Result<MatchPage> {
        let mut found = self.ids(list, cursor, limit.saturating_add(1))?;
        let has_more = found.len() > limit as usize;
        found.truncate(limit as usize);
        let matches = found.iter().filter_map(|(id, _)| self.find(*id).transpose()).collect::<Result<_>>()?;
        let places = found.iter().map(|(_, place)| *place).collect();
        Ok(MatchPage { matches, places, next: found.last().filter(|_| has_more).map(|(_, place)| *place) })
    }

    /// The length of a list. It takes time in proportion to that.
    pub fn length_of(&self, list: List) -> Result<u64> {
        let (sql, [first, second]) = list.query();
        let values = params![self.game.row, i64::MAX, first, second];
        Ok(self.number(&format!("SELECT count(*) FROM ({sql})"), values)?.unwrap_or(0))
    }

    /// The first deadline that has not passed at a time. Until it does, only a new log can change anything.
    pub fn next_deadline(&self, now: u64) -> Result<Option<u64>> {
        let sql = "SELECT min(deadline) FROM matches INDEXED BY matches_by_deadline WHERE game = ?1 AND deadline >= ?2";
        self.number(sql, [self.game.row, signed(now)])
    }

    /// The latest offers, as many as stay within both limits.
    pub fn recent_history(&self, most_matches: u32, most_moves: u32, now: u64) -> Result<History> {
        let sql = "SELECT min(first_place) FROM (
            SELECT first_place, sum(moves) OVER (ORDER BY id DESC) AS moves_since FROM (
                SELECT id, first_place, length(line) AS moves FROM matches WHERE game = ?1 ORDER BY id DESC LIMIT ?2
            )) WHERE moves_since <= ?3";
        let first = self.number(sql, params![self.game.row, most_matches, most_moves])?.map_or(u64::MAX, block_of);
        let mut history = History { clocks: Some(self.game.clocks), now, ..History::default() };
        self.logs_in(&(first..=u64::MAX))?.iter().for_each(|log| history.apply(log));
        Ok(history)
    }

    /// Reads a hash back: its note, or the hash itself if nobody published one, or `None` for zero.
    pub fn note(&self, hash: B256) -> Result<Option<String>> {
        if hash.is_zero() {
            return Ok(None);
        }
        let sql = "SELECT text FROM notes WHERE game = ?1 AND hash = ?2";
        let text: Option<String> = self.value(sql, params![self.game.row, hash.as_slice()])?;
        Ok(Some(text.filter(|text| !text.is_empty()).unwrap_or_else(|| hash.to_string())))
    }

    /// Each match's id and place.
    pub(super) fn ids(&self, list: List, cursor: Option<u64>, limit: u32) -> Result<Vec<(u64, u64)>> {
        let (sql, [first, second]) = list.query();
        let values = params![self.game.row, cursor.map_or(i64::MAX, signed), first, second, limit];
        self.all(&format!("{sql} ORDER BY place DESC LIMIT ?5"), values, |row| {
            Ok((unsigned(row, 0)?, unsigned(row, 1)?))
        })
    }

    pub(super) fn first_place_of(&self, id: u64) -> Result<Option<u64>> {
        self.number("SELECT first_place FROM matches WHERE game = ?1 AND id = ?2", [self.game.row, signed(id)])
    }
}

/// A position as the `board` column holds it: a packed position's 24 bytes, or a whole state.
pub(super) fn position_to_blob(position: &Position) -> Vec<u8> {
    position.state().map_or_else(|| position.board().to_be_bytes_vec(), <[u8]>::to_vec)
}

/// `None` for the empty blob of a match whose logs make no line of play.
fn position_from_blob(blob: &[u8], is_state: bool) -> Option<Position> {
    if blob.is_empty() {
        return None;
    }
    if is_state { Some(Position::from_state(blob)) } else { U192::try_from_be_slice(blob).map(Position::from) }
}

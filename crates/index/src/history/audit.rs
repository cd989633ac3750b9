//! Holding a history against the contract's own state.

use std::collections::BTreeSet;

use alloy_primitives::{Address, Log, U256};
use turngrid_bindings::{
    ITurnGame::{MatchList, MatchView, Status, getBareListCall, getBareMatchCall, getHistoryForCall, nameOfCall},
    limits::PAGE_LIMIT,
};

use super::{History, PastMatch, Source, Subject};
use crate::{Edition, Error, Result, Since, source::unless_reverted};

/// A node keeps the state of its last few blocks only, so after this many reads a newer block is taken.
const READS_AT_ONE_BLOCK: usize = 100;

/// What has been checked so far.
pub(crate) struct Audit {
    pub edition: Edition,
    matches: BTreeSet<u64>,
    names: BTreeSet<Address>,
}

impl Audit {
    pub fn new(edition: Edition) -> Self {
        Self { edition, matches: BTreeSet::new(), names: BTreeSet::new() }
    }

    /// What a new log is about has to be checked again.
    pub fn reopen(&mut self, log: &Log) {
        if self.matches.is_empty() {
            return;
        }
        for subject in Subject::of(log) {
            if let Subject::Match(id) = subject {
                self.matches.remove(&id);
            }
        }
    }

    /// Goes on with a history that was read up to `block`, and returns whether all of it has now been checked.
    pub fn go_on(&mut self, source: Source, history: &mut History, since: Since, block: u64) -> Result<bool> {
        let first_id = match since {
            Since::Deployment(_) => 1,
            Since::Block(_) => history.matches.keys().next().copied().unwrap_or(u64::MAX),
        };
        if let Some(id) = (first_id..=source.match_count_at(block)?).find(|id| !history.matches.contains_key(id)) {
            return Err(Error::MissingLogs(id));
        }
        let mut reads = 0..READS_AT_ONE_BLOCK;
        for (&id, game) in history.matches.iter().rev() {
            if game.status == Status::Cancelled || self.matches.contains(&id) {
                continue;
            }
            if reads.next().is_none() {
                return Ok(false);
            }
            for view in views_from(source, self.edition, id, game, block)?
                .iter()
                .filter(|view| view.matchId >= U256::from(first_id))
            {
                let id = view.matchId.saturating_to();
                history.matches.get(&id).filter(|game| agrees(game, view)).ok_or(Error::MissingLogs(id))?;
                self.matches.insert(id);
            }
            // Where the rules of an earlier deployment fail every view, the number of moves can still be had.
            if !self.matches.contains(&id) && source.turns_at(id, block)? != Some(game.moves.len()) {
                return Err(Error::MissingLogs(id));
            }
            self.matches.insert(id);
        }

        // Nothing would show that the log of a name is missing.
        let started = history.matches.values().filter(|game| game.has_started() && self.edition.has_extras());
        for account in started.flat_map(|game| game.players) {
            if self.names.contains(&account) {
                continue;
            }
            if reads.next().is_none() {
                return Ok(false);
            }
            let name = source.view_at(&nameOfCall { account }, block)?;
            if !name.is_empty() || history.profiles.contains_key(&account) {
                history.profiles.entry(account).or_default().name = Some(name).filter(|name| !name.is_empty());
            }
            self.names.insert(account);
        }
        Ok(true)
    }
}

/// A match and, for the same request, its creator's earlier ones.
fn views_from(source: Source, edition: Edition, id: u64, game: &PastMatch, block: u64) -> Result<Vec<MatchView>> {
    let (account, cursor, limit) = (game.creator, U256::from(id), U256::from(PAGE_LIMIT));
    let views = match (edition.has_bare_reads(), game.has_started()) {
        (true, true) => {
            let page = getBareListCall { list: MatchList::History, account, rival: Address::ZERO, cursor, limit };
            source.view_at(&page, block).map(|listed| listed.page)
        }
        (true, false) => source.view_at(&getBareMatchCall { id: cursor }, block).map(|view| vec![view]),
        (false, true) => source.view_at(&getHistoryForCall { account, cursor, limit }, block).map(|listed| listed.page),
        (false, false) => source.match_at(id, block).map(|view| vec![view]),
    };
    Ok(unless_reverted(views)?.unwrap_or_default())
}

fn agrees(game: &PastMatch, view: &MatchView) -> bool {
    let rematches = [game.rematch_of, game.rematch_id].map(|id| U256::from(id.unwrap_or(0)));
    game.is_sound()
        && game.players == [view.playerA, view.playerB]
        && (game.status, game.moves.len()) == (view.status, view.totalTurns.into())
        && (game.winner.unwrap_or_default(), game.reason) == (view.winner, view.reason)
        && game.concluded == [view.concludedA, view.concludedB]
        && rematches == [view.rematchOf, view.rematchId]
}

//! Checks a whole history against the contract's own state, a few reads at a time.

use std::collections::BTreeSet;

use alloy_primitives::{Address, Log};
use turngrid_bindings::{ITurnGame::MatchList, limits::PAGE_LIMIT};
use turngrid_chain::unless_reverted;
use turngrid_domain::{Match, Status};

use crate::{
    error::{Error, Result},
    history::{History, LogSubject, PastMatch},
    reader::{GameReader, PageQuery},
};

/// A node keeps the state of its last few blocks only, so after this many reads a newer block is taken.
const READS_AT_ONE_BLOCK: usize = 100;

/// What has been checked so far.
#[derive(Default)]
pub(super) struct HistoryCheck {
    matches: BTreeSet<u64>,
    names: BTreeSet<Address>,
}

impl HistoryCheck {
    /// The match that a new log is about has to be checked again.
    pub fn reopen(&mut self, log: &Log) {
        if self.matches.is_empty() {
            return;
        }
        for subject in LogSubject::of(log) {
            if let LogSubject::Match(id) = subject {
                self.matches.remove(&id);
            }
        }
    }

    /// Checks more of a history, from the match `first_id` on. `contract` reads the block that the history ends with.
    /// Returns whether all of the history has now been checked.
    pub fn check_more(&mut self, contract: GameReader, history: &mut History, first_id: u64) -> Result<bool> {
        if let Some(id) = (first_id..=contract.match_count()?).find(|id| !history.matches.contains_key(id)) {
            return Err(Error::MissingLogs(id));
        }
        let mut reads = 0..READS_AT_ONE_BLOCK;
        for (&id, logged) in history.matches.iter().rev() {
            if logged.status == Status::Cancelled || self.matches.contains(&id) {
                continue;
            }
            if reads.next().is_none() {
                return Ok(false);
            }
            for state in match_and_earlier_ones(contract, id, logged)?.iter().filter(|state| state.id >= first_id) {
                let listed = history.matches.get(&state.id).filter(|listed| listed.agrees_with(state));
                let listed = listed.ok_or(Error::MissingLogs(state.id))?;
                if contract.is_audited && listed.may_lack_closing_hands() && !listed.has_links_of(state.id, contract)? {
                    return Err(Error::MissingLogs(state.id));
                }
                self.matches.insert(state.id);
            }
            if !self.matches.contains(&id) && !logged.has_progress_of(id, contract)? {
                return Err(Error::MissingLogs(id));
            }
            self.matches.insert(id);
        }

        // Nothing would show that the log of a name is missing, so names are taken from the contract.
        let started = history.matches.values().filter(|logged| logged.has_started());
        for account in started.flat_map(|logged| logged.players) {
            if self.names.contains(&account) {
                continue;
            }
            if reads.next().is_none() {
                return Ok(false);
            }
            let name = contract.name_of(account)?;
            if name.is_some() || history.profiles.contains_key(&account) {
                history.profiles.entry(account).or_default().name = name;
            }
            self.names.insert(account);
        }
        Ok(true)
    }
}

/// A match and, in the same request, its creator's earlier ones. It is empty if the rules make the read fail.
fn match_and_earlier_ones(contract: GameReader, id: u64, logged: &PastMatch) -> Result<Vec<Match>> {
    let query = PageQuery {
        list: MatchList::History,
        account: logged.creator,
        rival: Address::ZERO,
        cursor: id,
        limit: PAGE_LIMIT,
    };
    let states = if logged.has_started() {
        contract.read_bare_page(query).map(|page| page.matches)
    } else {
        contract.read_bare_match(id).map(|state| vec![state])
    };
    Ok(unless_reverted(states)?.unwrap_or_default())
}

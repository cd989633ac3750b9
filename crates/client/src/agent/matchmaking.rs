//! Whom an agent plays next. Every cap is counted from the chain, so it holds across runs.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, U256};
use turngrid_bindings::ITurnGame::*;

use super::{Agent, Kind};
use crate::{Result, memory::Tally, opponent_of};

const LOBBY_PAGES: usize = 2;
const JOIN_ATTEMPTS: usize = 3;

/// How much an agent plays, and with whom.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Whether to look for opponents in the lobby.
    pub seek: bool,
    /// Whether to offer rematches.
    pub rematch: bool,
    /// The most active matches and own offers at a time. Strangers' challenges may take half.
    pub max_matches: usize,
    /// The most matches to start with one opponent, ever.
    pub max_per_opponent: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self { seek: false, rematch: false, max_matches: 8, max_per_opponent: 10 }
    }
}

/// An agent's commitments, kept up to date as it makes more.
struct Books {
    policy: Policy,
    records: BTreeMap<Address, Tally>,
    /// The opponent in each active match and own offer. Zero is the lobby.
    engaged: Vec<Address>,
    with_strangers: usize,
}

impl Books {
    fn record(&self, opponent: Address) -> Tally {
        self.records.get(&opponent).copied().unwrap_or_default()
    }

    fn has_room(&self) -> bool {
        self.engaged.len() < self.policy.max_matches
    }

    fn is_stranger(&self, opponent: Address) -> bool {
        let record = self.record(opponent);
        record.wins + record.losses + record.draws == 0
    }

    fn is_capped(&self, opponent: Address) -> bool {
        self.record(opponent).encounters >= self.policy.max_per_opponent
    }

    /// It starts nothing of its own with an opponent whom it is playing already.
    fn is_available(&self, opponent: Address) -> bool {
        !self.is_capped(opponent) && !self.engaged.contains(&opponent)
    }

    /// An offer counts as an encounter, since the opponent may accept it at any time.
    fn engage(&mut self, opponent: Address) {
        self.engaged.push(opponent);
        self.records.entry(opponent).or_default().encounters += 1;
    }
}

impl Agent<'_> {
    pub(super) fn find_matches(&mut self, policy: &Policy, live: &[MatchView], history: &[MatchView]) -> Result<()> {
        let me = self.address;
        let (mut challenges, maybe_buried) = self.game.offers_to(me, 1)?;
        if maybe_buried {
            let mut from_rivals = self.game.read(getRivalOffersForCall { account: me })?;
            from_rivals.retain(|offer| !challenges.contains(offer));
            challenges.extend(from_rivals);
        }
        let may_seek = policy.seek && live.len() <= policy.max_matches;
        let lobby = if may_seek { self.game.offers_to(Address::ZERO, LOBBY_PAGES)?.0 } else { Vec::new() };

        let others = [live, history, &challenges, &lobby].into_iter().flatten().map(|view| opponent_of(view, me));
        let mut books = self.open_books(*policy, live, others.collect())?;
        self.answer(&mut books, challenges);
        if policy.rematch {
            self.offer_rematches(&mut books, history);
        }
        if policy.seek {
            self.seek(&mut books, lobby, live, history)?;
        }
        Ok(())
    }

    fn open_books(&self, policy: Policy, live: &[MatchView], others: BTreeSet<Address>) -> Result<Books> {
        let me = self.address;
        let records = self.game.read(rivalriesOfCall { account: me, opponents: others.iter().copied().collect() })?;
        let records = others.into_iter().zip(records.iter().map(Tally::from)).collect();
        let mut books = Books { policy, records, engaged: Vec::new(), with_strangers: 0 };
        for view in live {
            let opponent = opponent_of(view, me);
            books.with_strangers += usize::from(view.creator != me && books.is_stranger(opponent));
            if view.status == Status::Open { books.engage(opponent) } else { books.engaged.push(opponent) }
        }
        Ok(books)
    }

    fn answer(&mut self, books: &mut Books, mut challenges: Vec<MatchView>) {
        challenges.sort_by_key(|offer| (books.is_stranger(offer.creator), offer.matchId));
        // Failures count too, so that offers which are withdrawn in a stream cannot keep a tick busy.
        let mut attempts = books.policy.max_matches;
        for offer in challenges {
            let (id, stranger) = (offer.matchId, books.is_stranger(offer.creator));
            let welcome = books.has_room() && (!stranger || books.with_strangers < books.policy.max_matches / 2);
            if attempts == 0 {
                return;
            } else if books.is_capped(offer.creator) && !books.engaged.contains(&offer.creator) {
                self.cancel(Kind::Decline, id);
            } else if welcome && !books.is_capped(offer.creator) {
                let accepted = self.accept(&offer);
                if self.report.note(Some(id), accepted).is_some() {
                    books.engage(offer.creator);
                    books.with_strangers += usize::from(stranger);
                }
            } else {
                continue;
            }
            attempts -= 1;
        }
    }

    /// It asks once, and only about its latest match with each opponent.
    fn offer_rematches(&mut self, books: &mut Books, history: &[MatchView]) {
        let mut seen = BTreeSet::new();
        for view in history {
            let opponent = opponent_of(view, self.address);
            let unasked = seen.insert(opponent) && view.status == Status::Settled && view.rematchId.is_zero();
            if unasked && books.has_room() && books.is_available(opponent) {
                let offered = self.rematch(view);
                if self.report.note(Some(view.matchId), offered).is_some() {
                    books.engage(opponent);
                }
            }
        }
    }

    /// Joining gives seat B and offering gives seat A, so it offers first when it has had more of B.
    fn seek(
        &mut self,
        books: &mut Books,
        mut lobby: Vec<MatchView>,
        live: &[MatchView],
        history: &[MatchView],
    ) -> Result<()> {
        let me = self.address;
        let standing = live.iter().find(|view| view.playerB.is_zero()).map(|view| view.matchId);
        let owed_seat_a = 2 * history.iter().filter(|view| view.playerA == me).count() < history.len();
        lobby.retain(|offer| offer.creator != me && books.is_available(offer.creator));
        lobby.sort_by_key(|offer| (books.record(offer.creator).encounters, offer.matchId));

        match standing {
            None if !books.has_room() => return Ok(()),
            None if owed_seat_a => return self.offer().map(drop),
            // Two agents whose last place is an offer would wait for each other, so the one who offered first yields.
            Some(own) if !books.has_room() => {
                lobby.retain(|offer| offer.matchId > own);
                if lobby.is_empty() || !self.cancel(Kind::Withdraw, own) {
                    return Ok(());
                }
            }
            _ => {}
        }
        for offer in lobby.iter().take(JOIN_ATTEMPTS) {
            let joined = self.accept(offer);
            if self.report.note(Some(offer.matchId), joined).is_some() {
                return Ok(());
            }
        }
        if standing.is_none() { self.offer().map(drop) } else { Ok(()) }
    }

    fn cancel(&mut self, kind: Kind, id: U256) -> bool {
        let cancelled = self.game.send(&self.key, cancelMatchCall { id });
        self.report.note(Some(id), cancelled).map(|_| self.report.did(kind, id, None)).is_some()
    }
}

//! The adapter from each release's ABI to the domain's types. No other file chooses a read by a game's [`Edition`].

use std::slice;

use alloy_primitives::{Address, Bytes, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{Clocks, IDealer::dealOfCall, IStateGame::stateOfCall, ITurnGame::*};
use turngrid_chain::{BlockId, Call, Chain, Result, decode_return, unless_reverted};
use turngrid_domain::{Match, WaitingFor, dealing::DealState};

use crate::{edition::Edition, states::StateCache};

/// Reads one deployed game, whichever release deployed it.
#[derive(Clone, Copy)]
pub struct GameReader<'a> {
    /// Its chain.
    pub chain: &'a dyn Chain,
    /// Its address.
    pub address: Address,
    /// Which release's contract it is.
    pub edition: Edition,
    /// Whether its referee is a dealer.
    pub is_dealt: bool,
    /// Whether that dealer is an `AuditedDealer`, which has hidden moves and a deck.
    pub is_audited: bool,
    /// The states that have been read, if the game inherits `StateRules`.
    pub states: Option<&'a StateCache>,
    /// The block whose state is read, or `None` for the latest.
    pub block: Option<u64>,
}

/// One page of a list of matches.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Its matches.
    pub matches: Vec<Match>,
    /// The cursor of the next page, if there is one.
    pub next: Option<u64>,
}

/// Which page of which list to read.
#[derive(Clone, Copy, Debug)]
pub struct PageQuery {
    /// The list.
    pub list: MatchList,
    /// The account whose list it is. The zero address has the lobby.
    pub account: Address,
    /// The other account, for the list of a rivalry.
    pub rival: Address,
    /// Where the page starts, or zero for the first page.
    pub cursor: u64,
    /// The most matches to read.
    pub limit: usize,
}

/// How far a match has got. The contract gives this without asking the rules, in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MoveCount {
    pub total_turns: u16,
    pub reason: u8,
}

/// When a match last changed.
#[derive(Clone, Copy)]
pub(crate) struct LastChange {
    pub time: u64,
    /// If it is not exact, the change may have been earlier.
    pub is_exact: bool,
}

impl GameReader<'_> {
    /// The same reader, for the state after a recent block.
    pub fn at(self, block: u64) -> Self {
        Self { block: Some(block), ..self }
    }

    /// Runs any view function.
    pub fn call<C: SolCall>(&self, call: C) -> Result<C::Return> {
        let call = Call::new(self.address, &call);
        let data = match self.block {
            Some(block) => self.chain.read_at(&call, block)?,
            None => self.chain.read(&call)?,
        };
        decode_return::<C>(&data)
    }

    /// The game's timeouts, unless it has none, as the essay's minimal listing does not.
    pub fn clocks(&self) -> Result<Option<Clocks>> {
        let Some(offer) = unless_reverted(self.call(OFFER_TIMEOUTCall))? else { return Ok(None) };
        Ok(Some(Clocks { offer, turn: self.call(TURN_TIMEOUTCall)? }))
    }

    /// How many matches have been offered.
    pub fn match_count(&self) -> Result<u64> {
        Ok(self.call(matchCountCall)?.saturating_to())
    }

    /// One match. A dealer is asked for the legal moves too, since only they show whether a move or a secret is due.
    pub fn read_match(&self, id: u64) -> Result<Match> {
        let mut found = if self.is_dealt
            && let Some(view) = unless_reverted(self.call(getMatchCall { id: U256::from(id) }))?
        {
            Match::from_abi(&view, true)
        } else {
            self.read_bare_match(id)?
        };
        self.add_states(slice::from_mut(&mut found))?;
        Ok(found)
    }

    /// One match, to check logs against. The rules are not asked if the release allows, so in a dealt game whoever is due
    /// seems to owe a secret. Of a state, the match has only the hash.
    pub(crate) fn read_bare_match(&self, id: u64) -> Result<Match> {
        let id = U256::from(id);
        let view = if self.edition.has_bare_reads() {
            self.call(getBareMatchCall { id })
        } else {
            self.call(getMatchCall { id })
        };
        Ok(Match::from_abi(&view?, self.is_dealt))
    }

    /// A page of matches as [`read_match`](Self::read_match) gives them. No match's rules can make a dealer's list fail.
    pub fn read_page(&self, query: PageQuery) -> Result<Page> {
        let mut page = self.page(query, self.edition.has_bare_reads() && !self.is_dealt)?;
        self.add_states(&mut page.matches)?;
        Ok(page)
    }

    /// A page of matches as [`read_bare_match`](Self::read_bare_match) gives them.
    pub(crate) fn read_bare_page(&self, query: PageQuery) -> Result<Page> {
        self.page(query, self.edition.has_bare_reads())
    }

    /// What the dealer holds for a match.
    pub fn deal_state(&self, id: u64, due_seat: Option<Seat>) -> Result<DealState> {
        Ok(DealState::from_abi(&self.call(dealOfCall { id: U256::from(id) })?, due_seat))
    }

    /// A dealt match and what its dealer holds, from the one state after a block. It takes one request on most nodes.
    /// The result is `None` for a gateway, for a block that has been replaced, and if any read reverts.
    pub fn dealt_match_after(&self, id: u64, block: BlockId) -> Result<Option<(Match, DealState)>> {
        let Some(blocks) = self.chain.blocks() else { return Ok(None) };
        let answers = blocks.read_all_at(&self.calls_for_match(id), block)?.unwrap_or_default();
        Ok(self.match_from_answers(&answers))
    }

    /// The reads that give all of a match, in a game that has bare reads: its view, and then its deal and its state
    /// where the game has those.
    pub(crate) fn calls_for_match(&self, id: u64) -> Vec<Call> {
        let id = U256::from(id);
        let mut calls = vec![Call::new(self.address, &getBareMatchCall { id })];
        if self.is_dealt {
            calls.push(Call::new(self.address, &dealOfCall { id }));
        }
        if self.states.is_some() {
            calls.push(Call::new(self.address, &stateOfCall::from((id,))));
        }
        calls
    }

    /// Decodes the answers to [`calls_for_match`](Self::calls_for_match), unless a read failed or the state is not the
    /// view's.
    pub(crate) fn match_from_answers(&self, answers: &[Bytes]) -> Option<(Match, DealState)> {
        let mut answers = answers.iter();
        let view = getBareMatchCall::abi_decode_returns(answers.next()?).ok()?;
        let mut found = Match::from_abi(&view, self.is_dealt);
        let mut deal = DealState::default();
        if self.is_dealt {
            // No clock runs during an audit, but the dealer still has a phase and a seat.
            let audited_seat = (found.waiting_for == WaitingFor::Audit).then(|| found.seat_of(view.currentTurn));
            let held = dealOfCall::abi_decode_returns(answers.next()?).ok()?;
            deal = DealState::from_abi(&held, found.due_seat().or(audited_seat));
            found.set_phase(deal.phase());
        }
        if let Some(cache) = self.states {
            let state = stateOfCall::abi_decode_returns(answers.next()?).ok()?;
            found.position = cache.add_if_valid(&state, view.board)?;
        }
        Some((found, deal))
    }

    /// An account's name, if it has one and the release has names.
    pub fn name_of(&self, account: Address) -> Result<Option<String>> {
        let name = self.edition.has_extras().then(|| self.call(nameOfCall { account })).transpose()?;
        Ok(name.filter(|name| !name.is_empty()))
    }

    /// Whose offer of a draw stands in a match, if anyone's does.
    pub fn draw_offered_by(&self, id: u64) -> Result<Option<Address>> {
        let read = || self.call(drawOfferedByCall { id: U256::from(id) });
        Ok(self.edition.has_extras().then(read).transpose()?.filter(|player| !player.is_zero()))
    }

    /// `None` if there is no such match.
    pub(crate) fn progress(&self, id: u64) -> Result<Option<MoveCount>> {
        let read = unless_reverted(self.call(matchReflectionsCall { id: U256::from(id), player: Address::ZERO }))?;
        Ok(read.map(|read| MoveCount { total_turns: read.totalTurns, reason: read.victoryReason }))
    }

    pub(crate) fn last_change(&self, state: &Match) -> Result<LastChange> {
        if self.edition.has_bare_reads() {
            return Ok(LastChange {
                time: self.call(timesOfCall { id: U256::from(state.id) })?.changedAt,
                is_exact: true,
            });
        }
        let deadline = state.deadline.unwrap_or(0);
        let before_deadline = |timeout| LastChange { time: deadline.saturating_sub(timeout), is_exact: true };
        Ok(match state.status {
            Status::Open => before_deadline(self.call(OFFER_TIMEOUTCall)?),
            Status::Active => before_deadline(self.call(TURN_TIMEOUTCall)?),
            Status::Settled => {
                let [a, b] = state.players();
                LastChange { time: self.call(rivalriesCall { a, b })?.lastPlayedAt, is_exact: false }
            }
            _ => LastChange { time: u64::MAX, is_exact: false },
        })
    }

    fn page(&self, query: PageQuery, is_bare: bool) -> Result<Page> {
        let PageQuery { list, account, rival, .. } = query;
        let cursor = U256::from(query.cursor);
        let limit = U256::from(query.limit);
        let (views, next): (Vec<MatchView>, U256) = match list {
            _ if is_bare => self.call(getBareListCall { list, account, rival, cursor, limit })?.into(),
            MatchList::Live => (self.call(getMatchesForCall { account })?, U256::ZERO),
            MatchList::RivalOffers => (self.call(getRivalOffersForCall { account })?, U256::ZERO),
            MatchList::Offers => self.call(getChallengesForCall { account, cursor, limit })?.into(),
            MatchList::History => self.call(getHistoryForCall { account, cursor, limit })?.into(),
            _ => self.call(getRivalryLogCall { a: account, b: rival, cursor, limit })?.into(),
        };
        Ok(Page {
            matches: views.iter().map(|view| Match::from_abi(view, self.is_dealt)).collect(),
            next: Some(next.saturating_to()).filter(|next| *next != 0),
        })
    }
}

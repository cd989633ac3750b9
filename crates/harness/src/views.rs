//! Compares every view of a game with the model.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    IAuditedDealer::endingOfCall,
    IDealer::dealOfCall,
    IStateGame::{stateOfCall, statesOfCall},
    ITurnGame::*,
};
use turngrid_evm::{Error, Tx};
use turngrid_rules::Position;

use crate::{
    Fault, Table,
    fault::{agree, ensure},
    model::{ModelMatch, RefereeModel},
};

/// Small, so that most lists take several pages.
const PAGE: U256 = U256::from_limbs([2, 0, 0, 0]);
/// The gas of a `getMatch` above which a list may be unable to afford that match's cells or legal moves.
const EXPENSIVE_READ_GAS: u64 = 200_000;

pub(crate) struct ViewChecker<'a> {
    pub table: &'a mut Table,
    pub model: &'a RefereeModel,
}

impl ViewChecker<'_> {
    pub fn check_all(&mut self, accounts: &[Address]) -> Result<(), Fault> {
        let model = self.model;
        agree("matchCount", &self.table.try_read(matchCountCall)?, &U256::from(model.matches.len()))?;
        for state in &model.matches {
            self.check_match(state)?;
        }
        let lobby = self.pages(|table, cursor| {
            table.try_read(getOpenMatchesCall { cursor, limit: PAGE }).map(|read| (read.page, read.next))
        })?;
        self.check_list("getOpenMatches", lobby, model.offers_to(Address::ZERO))?;
        for (hash, text) in &model.notes {
            agree("a note", &self.table.try_read(notesCall { noteHash: *hash })?, text)?;
        }
        for &account in accounts {
            self.check_account(account)?;
            self.check_rivals(account, accounts)?;
        }
        Ok(())
    }

    pub fn check_match(&mut self, state: &ModelMatch) -> Result<(), Fault> {
        let id = state.id;
        let found = self.table.try_read(getMatchCall { id })?;
        agree(format_args!("getLegalMoves({id})"), &self.table.try_read(getLegalMovesCall { id })?, &found.legalMoves)?;
        self.check_view("getMatch", &found, self.model.view(state))?;
        if self.table.artifact.has_state() {
            self.check_state(&found)?;
        }
        let times = self.table.try_read(timesOfCall { id })?;
        agree(
            format_args!("timesOf({id})"),
            &(times.startedAt, times.changedAt),
            &(state.started_at, state.changed_at),
        )?;
        if let Some(deal) = &state.deal {
            agree(format_args!("dealOf({id})"), &self.table.try_read(dealOfCall { id })?, &deal.view(state.status))?;
        }
        if self.model.is_audited {
            let found = self.table.try_read(endingOfCall { id })?;
            let expected = state.ending().map(|(winner, reason)| (state.outcome_for(winner), reason));
            let (outcome, reason) = expected.unwrap_or((Outcome::Ongoing, Reason::None));
            agree(
                format_args!("endingOf({id})"),
                &(found.outcome as u8, found.reason as u8),
                &(outcome as u8, reason as u8),
            )?;
        }
        let offer = state.draw_offered_by.filter(|_| self.model.can_move(state)).unwrap_or_default();
        agree(format_args!("drawOfferedBy({id})"), &self.table.try_read(drawOfferedByCall { id })?, &offer)?;
        for (seat, player) in state.players.into_iter().enumerate() {
            let expected = MatchReflection {
                openingStrategyHash: state.openings[seat],
                retrospectiveHash: state.conclusions[seat].unwrap_or_default().retrospective,
                totalTurns: state.turns,
                victoryReason: state.reason as u8,
            };
            let found = self.table.try_read(matchReflectionsCall { id, player })?;
            agree(format_args!("matchReflections({id}, {player})"), &found, &expected)?;
        }
        Ok(())
    }

    /// Checks the reads of `IBareReads`. They share their lists with the other reads, so once in each sequence is
    /// enough.
    pub fn check_bare(&mut self, accounts: &[Address]) -> Result<(), Fault> {
        let model = self.model;
        for state in &model.matches {
            let found = self.table.try_read(getBareMatchCall { id: state.id })?;
            self.check_view("getBareMatch", &found, bare(model.view(state)))?;
        }
        let lobby = (MatchList::Offers, Address::ZERO, Address::ZERO, model.offers_to(Address::ZERO).collect());
        let mut lists: Vec<(_, _, _, Vec<&ModelMatch>)> = vec![lobby];
        for (&account, &rival) in accounts.iter().zip(accounts.iter().cycle().skip(1)) {
            lists.extend([
                (MatchList::Live, account, rival, model.live_for(account).collect()),
                (MatchList::ToMove, account, rival, model.to_move_for(account).collect()),
                (MatchList::RivalOffers, account, rival, model.rival_offers_to(account).collect()),
                (MatchList::Offers, account, rival, model.offers_to(account).collect()),
                (MatchList::History, account, rival, model.history_of(account).collect()),
                (MatchList::Rivalry, account, rival, model.log_of(account, rival).collect()),
            ]);
        }
        for (list, account, rival, expected) in lists {
            let read = |table: &mut Table, cursor| {
                let call = getBareListCall { list, account, rival, cursor, limit: PAGE };
                table.try_read(call).map(|read| (read.page, read.next))
            };
            let found = match list {
                MatchList::Offers | MatchList::History | MatchList::Rivalry => self.pages(read)?,
                _ => by_id(read(self.table, U256::ZERO)?.0),
            };
            let view = format!("getBareList({list:?})");
            check_ids(&view, &found, &expected)?;
            for (found, state) in found.iter().zip(expected) {
                self.check_view(&view, found, bare(model.view(state)))?;
            }
        }
        Ok(())
    }

    /// Checks the reads of `IStateGame` against a match that already agrees with the model.
    fn check_state(&mut self, view: &MatchView) -> Result<(), Fault> {
        let id = view.matchId;
        let state = self.table.try_read(stateOfCall { id })?;
        agree(format_args!("the hash of stateOf({id})"), &Position::from_state(&state).board(), &view.board)?;
        agree("statesOf", &self.table.try_read(statesOfCall { ids: vec![id] })?, &vec![state])
    }

    fn check_account(&mut self, account: Address) -> Result<(), Fault> {
        let model = self.model;
        let live = by_id(self.table.try_read(getMatchesForCall { account })?);
        agree("hasLiveMatch", &self.table.try_read(hasLiveMatchCall { account })?, &!live.is_empty())?;
        self.check_list("getMatchesFor", live, model.live_for(account))?;

        let to_move = by_id(self.table.try_read(getActiveMatchesForCall { account })?);
        self.check_list("getActiveMatchesFor", to_move, model.to_move_for(account))?;

        let challenges = self.pages(|table, cursor| {
            table.try_read(getChallengesForCall { account, cursor, limit: PAGE }).map(|read| (read.page, read.next))
        })?;
        self.check_list("getChallengesFor", challenges, model.offers_to(account))?;

        let rival_offers = by_id(self.table.try_read(getRivalOffersForCall { account })?);
        self.check_list("getRivalOffersFor", rival_offers, model.rival_offers_to(account))?;

        let history = self.pages(|table, cursor| {
            table.try_read(getHistoryForCall { account, cursor, limit: PAGE }).map(|read| (read.page, read.next))
        })?;
        self.check_list("getHistoryFor", history, model.history_of(account))?;

        let name = model.names.get(&account).cloned().unwrap_or_default();
        agree("nameOf", &self.table.try_read(nameOfCall { account })?, &name)?;

        let doctrine = model.doctrines.get(&account).copied().unwrap_or_default();
        agree("currentDoctrine", &self.table.try_read(currentDoctrineCall { player: account })?, &doctrine)
    }

    fn check_rivals(&mut self, a: Address, accounts: &[Address]) -> Result<(), Fault> {
        let model = self.model;
        let all = self.table.try_read(rivalriesOfCall { account: a, opponents: accounts.to_vec() })?;
        agree("rivalriesOf", &all, &accounts.iter().map(|b| model.rivalry(a, *b)).collect())?;
        for (&b, record) in accounts.iter().zip(&all) {
            agree(format_args!("rivalries({a}, {b})"), &self.table.try_read(rivalriesCall { a, b })?, record)?;
            let pending = self.table.try_read(pendingChallengeCall { from: a, to: b })?;
            agree(format_args!("pendingChallenge({a}, {b})"), &pending, &model.pending_challenge(a, b))?;
            let log = self.pages(|table, cursor| {
                table.try_read(getRivalryLogCall { a, b, cursor, limit: PAGE }).map(|read| (read.page, read.next))
            })?;
            self.check_list("getRivalryLog", log, model.log_of(a, b))?;
        }
        Ok(())
    }

    fn check_list<'m>(
        &mut self,
        view: &str,
        found: Vec<MatchView>,
        expected: impl IntoIterator<Item = &'m ModelMatch>,
    ) -> Result<(), Fault> {
        let expected: Vec<&ModelMatch> = expected.into_iter().collect();
        check_ids(view, &found, &expected)?;
        for (found, state) in found.iter().zip(expected) {
            let mut expected = self.model.view(state);
            for (found, expected) in
                [(&found.cells, &mut expected.cells), (&found.legalMoves, &mut expected.legalMoves)]
            {
                if found.is_empty() && !expected.is_empty() && self.is_expensive(state.id)? {
                    expected.clear();
                }
            }
            self.check_view(view, found, expected)?;
        }
        Ok(())
    }

    fn check_view(&self, view: &str, found: &MatchView, expected: MatchView) -> Result<(), Fault> {
        let id = expected.matchId;
        let board = self.model.get(id).and_then(|state| state.position.board_value()).unwrap_or(found.board);
        agree(format_args!("match {id} from {view}"), found, &MatchView { board, ..expected })
    }

    fn is_expensive(&mut self, id: U256) -> Result<bool, Fault> {
        let read = Tx::call(Address::ZERO, self.table.address, getMatchCall { id }.abi_encode());
        Ok(self.table.evm.simulate(read)?.gas_spent > EXPENSIVE_READ_GAS)
    }

    fn pages(
        &mut self,
        read: impl Fn(&mut Table, U256) -> Result<(Vec<MatchView>, U256), Error>,
    ) -> Result<Vec<MatchView>, Fault> {
        let mut all = Vec::new();
        let mut cursor = U256::ZERO;
        for _ in 0..=self.model.matches.len() {
            let (page, next) = read(self.table, cursor)?;
            ensure!(page.len() <= PAGE.to(), "a page holds {} matches, over its limit of {PAGE}", page.len());
            all.extend(page);
            if next.is_zero() {
                return Ok(all);
            }
            cursor = next;
        }
        Err(Fault("paging does not end".into()))
    }
}

fn check_ids(view: &str, found: &[MatchView], expected: &[&ModelMatch]) -> Result<(), Fault> {
    let ids: Vec<U256> = found.iter().map(|state| state.matchId).collect();
    agree(format_args!("the list of ids from {view}"), &ids, &expected.iter().map(|state| state.id).collect())
}

fn by_id(mut views: Vec<MatchView>) -> Vec<MatchView> {
    views.sort_by_key(|view| view.matchId);
    views
}

fn bare(view: MatchView) -> MatchView {
    MatchView { cells: Vec::new(), legalMoves: Vec::new(), ..view }
}

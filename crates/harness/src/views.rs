//! Compares every view of a game with the model.

use alloy_primitives::{Address, U256};
use turngrid_bindings::ITurnGame::*;
use turngrid_evm::Error;

use crate::{
    Fault, Table,
    fault::{agree, ensure},
    model::{Match, Model},
};

/// Small, so that most lists take several pages.
const PAGE: U256 = U256::from_limbs([2, 0, 0, 0]);
const RECENT_MATCHES: usize = 50;

pub(crate) struct Views<'a> {
    pub table: &'a mut Table,
    pub model: &'a Model,
}

impl Views<'_> {
    pub fn check_all(&mut self, accounts: &[Address]) -> Result<(), Fault> {
        let model = self.model;
        agree("matchCount", &self.table.try_read(matchCountCall)?, &U256::from(model.matches.len()))?;
        for game in &model.matches {
            self.check_match(game)?;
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

    pub fn check_match(&mut self, game: &Match) -> Result<(), Fault> {
        let id = game.id;
        let found = self.table.try_read(getMatchCall { id })?;
        agree(format_args!("getLegalMoves({id})"), &self.table.try_read(getLegalMovesCall { id })?, &found.legalMoves)?;
        self.check_list("getMatch", vec![found], [game])?;
        let offer = game.draw_offered_by.filter(|_| self.model.can_move(game)).unwrap_or_default();
        agree(format_args!("drawOfferedBy({id})"), &self.table.try_read(drawOfferedByCall { id })?, &offer)?;
        for (seat, player) in game.players.into_iter().enumerate() {
            let expected = MatchReflection {
                openingStrategyHash: game.openings[seat],
                retrospectiveHash: game.conclusions[seat].unwrap_or_default().0,
                totalTurns: game.turns,
                victoryReason: game.reason as u8,
            };
            let found = self.table.try_read(matchReflectionsCall { id, player })?;
            agree(format_args!("matchReflections({id}, {player})"), &found, &expected)?;
        }
        Ok(())
    }

    fn check_account(&mut self, account: Address) -> Result<(), Fault> {
        let model = self.model;
        let by_id = |mut views: Vec<MatchView>| {
            views.sort_by_key(|view| view.matchId);
            views
        };
        let live = by_id(self.table.try_read(getMatchesForCall { account })?);
        agree("hasLiveMatch", &self.table.try_read(hasLiveMatchCall { account })?, &!live.is_empty())?;
        self.check_list("getMatchesFor", live, model.live_for(account))?;

        let to_move = by_id(self.table.try_read(getActiveMatchesForCall { account })?);
        let expected = model.live_for(account).filter(|game| model.can_move(game) && game.mover() == account);
        self.check_list("getActiveMatchesFor", to_move, expected)?;

        let challenges = self.pages(|table, cursor| {
            table.try_read(getChallengesForCall { account, cursor, limit: PAGE }).map(|read| (read.page, read.next))
        })?;
        self.check_list("getChallengesFor", challenges, model.offers_to(account))?;

        let recent = || model.history_of(account).take(RECENT_MATCHES);
        let from_rival = |offer: &&Match| match offer.rematch_of.is_zero() {
            true => recent().any(|game| game.other_than(account) == offer.creator),
            false => recent().any(|game| game.id == offer.rematch_of),
        };
        let mut rival_offers = by_id(self.table.try_read(getRivalOffersForCall { account })?);
        rival_offers.reverse();
        self.check_list("getRivalOffersFor", rival_offers, model.offers_to(account).filter(from_rival))?;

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
        &self,
        view: &str,
        found: Vec<MatchView>,
        expected: impl IntoIterator<Item = &'m Match>,
    ) -> Result<(), Fault> {
        let expected: Vec<&Match> = expected.into_iter().collect();
        let ids: Vec<U256> = found.iter().map(|game| game.matchId).collect();
        agree(format_args!("the list of ids from {view}"), &ids, &expected.iter().map(|game| game.id).collect())?;
        for (found, game) in found.iter().zip(expected) {
            let board = game.position.board.unwrap_or(found.board);
            agree(format_args!("match {} from {view}", game.id), found, &MatchView { board, ..self.model.view(game) })?;
        }
        Ok(())
    }

    fn pages(
        &mut self,
        read: impl Fn(&mut Table, U256) -> Result<(Vec<MatchView>, U256), Error>,
    ) -> Result<Vec<MatchView>, Fault> {
        let (mut all, mut cursor) = (Vec::new(), U256::ZERO);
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

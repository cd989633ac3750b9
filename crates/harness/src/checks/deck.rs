//! Checks the deck: its size and its names, the cards that a flip lists, and the runs in which cards travel together.

use turngrid_bindings::{
    ITurnGame::Outcome,
    StateRules::{cardNameCall, deckSizeCall},
    limits::{DECK_LIMIT, LABEL_LIMIT, RUN_LIMIT},
};
use turngrid_domain::{Card, Place};
use turngrid_rules::{Call, Position, Step, calls, labels::is_label};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Flaw, fail},
    solidity::assert_text_changes,
};
use crate::secrets::{Secrets, is_card};

impl Checker {
    pub(super) fn deck_declarations(&mut self) -> Result<(), CheckError> {
        let Some(features) = self.rules.features() else { return Ok(()) };
        let check = Check::Declarations;
        let call = Call::of(&deckSizeCall);
        let size = self.call_if_implemented(&call)?.unwrap_or(0);
        if size > DECK_LIMIT {
            let problem = format!("deckSize is {size}, but a deck may have at most {DECK_LIMIT} cards");
            return fail(check, &call, problem, format!("assert(rules.deckSize() <= {DECK_LIMIT});"));
        }
        if size != 0 && !features.hands {
            let problem = format!(
                "deckSize is {size}, but the referee would deal no card: override features(), and return true for \
                 `hands`"
            );
            let assertion = "(,, bool hands) = rules.features();\nassert(hands || rules.deckSize() == 0);";
            return fail(check, &call, problem, assertion.into());
        }
        for card in 0..size {
            let call = Call::of(&cardNameCall { card });
            let name = self.rules.call(&call)?;
            if !is_label(&name, LABEL_LIMIT) {
                let problem = format!("card {card} is named {name:?}, but a name is 1 to {LABEL_LIMIT} visible characters");
                return fail(check, &call, problem, assert_text_changes(&format!("rules.cardName({card})"), &name));
            }
        }
        Ok(())
    }

    /// Returns the cards that are still in the deck. There must be one, and a flip must list them all.
    pub(super) fn cards_that_can_come(
        &mut self,
        position: &Position,
        step: Step,
        secrets: &Secrets,
    ) -> Result<Vec<Card>, CheckError> {
        let size = self.rules.deck_size();
        let left = secrets.cards_left(&self.rules);
        if left.is_empty() {
            return Err(exhausted(position, step, size).into());
        }
        if step == Step::Deal {
            return Ok(left);
        }
        let listed = self.rules.turn(position)?.1;
        let (problem, assertion) = if let Some(missing) = left.iter().find(|card| !listed.contains(card)) {
            let problem = format!(
                "legalMovesOf does not list card {missing} ({}) at Step.Flip, although it is still in the deck, so \
                 the match would be stuck if it came. List every card that has not been shown since the last show",
                self.rules.card_name(*missing)
            );
            (problem, format!("assert(_lists(rules.legalMovesOf(board), {missing}));"))
        } else if let Some(extra) = listed.iter().find(|card| **card >= size) {
            let problem = format!(
                "legalMovesOf lists {extra} at Step.Flip, but the deck's cards are numbered from 0 to {}",
                size - 1
            );
            (problem, format!("assert(!_lists(rules.legalMovesOf(board), {extra}) || rules.deckSize() > {extra});"))
        } else {
            return Ok(left);
        };
        Err(Flaw::of(Check::Options, &calls::legal_moves_of(position), problem, assertion).into())
    }

    /// B sends its part for a whole run of cards before any is turned up. `cardsDue` plans that run as if each flip
    /// showed its first legal card, so every other card must lead to the same places.
    pub(super) fn even_run(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        if !self.rules.is_audited() || self.rules.step(position)? != Step::Flip {
            return Ok(());
        }
        let cards = self.cards_that_can_come(position, Step::Flip, secrets)?;
        let usual = self.rules.turn(position)?.1[0];
        let limit = RUN_LIMIT.min(cards.len()) - 1;
        let (planned, _) = self.run_after(position, usual, limit)?;
        if planned.is_empty() {
            return Ok(());
        }
        for card in cards {
            let (places, has_ended) = self.run_after(position, card, planned.len())?;
            if places == planned || (has_ended && planned.starts_with(&places)) {
                continue;
            }
            let problem = format!(
                "the cards after this flip depend on the flipped card: after {} comes {}, but after {} comes {}. \
                 Cards that follow each other are dealt in one message, so put a move between the flip and the next \
                 card, even a forced one",
                self.rules.card_name(usual),
                describe_run(&planned),
                self.rules.card_name(card),
                describe_run(&places),
            );
            let assertion = format!(
                "(bytes memory one,) = rules.applyMove(board, {usual});\n\
                 (bytes memory other,) = rules.applyMove(board, {card});\n\
                 bytes memory planned = rules.cardsDue(one, {limit});\n\
                 assert(keccak256(planned) == keccak256(rules.cardsDue(other, planned.length)));"
            );
            return fail(Check::Run, &calls::apply_move(position, card), problem, assertion);
        }
        Ok(())
    }

    /// The places of up to `limit` cards that follow a flipped card, and whether the match ends with the last.
    fn run_after(&mut self, flip: &Position, card: Card, limit: usize) -> Result<(Vec<Place>, bool), CheckError> {
        self.try_move(flip, card, true)?;
        let (mut position, mut outcome) = self.rules.apply(flip, card)?;
        let mut places = Vec::new();
        while outcome == Outcome::Ongoing && places.len() < limit {
            let step = self.rules.step(&position)?;
            if !is_card(step) {
                break;
            }
            let (seat, legal) = self.rules.turn(&position)?;
            places.push(if step == Step::Flip { Place::Table } else { Place::Hand(seat) });
            (position, outcome) = self.rules.apply_turn(&position, legal.first().copied().unwrap_or(0))?;
        }
        Ok((places, outcome != Outcome::Ongoing))
    }
}

fn exhausted(position: &Position, step: Step, size: u8) -> Flaw {
    let problem = match size {
        0 => format!("stepOf gives Step.{step:?}, but there is no deck: override deckSize()"),
        _ => format!(
            "stepOf gives Step.{step:?}, but all {size} cards have left the deck, so the match would be stuck. Only \
             Step.Show shuffles the deck again: go through a show first, or stop dealing"
        ),
    };
    let assertion = format!("assert(rules.stepOf(board) != Step.{step:?} || rules.deckSize() > {size});");
    Flaw::of(Check::Options, &calls::step_of(position), problem, assertion)
}

fn describe_run(places: &[Place]) -> String {
    let describe = |place: &Place| match place {
        Place::Table => "a flip".to_owned(),
        Place::Hand(seat) => format!("a card for {seat:?}"),
    };
    if places.is_empty() { "no card".into() } else { places.iter().map(describe).collect::<Vec<_>>().join(" and then ") }
}

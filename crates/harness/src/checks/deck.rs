//! Checks the deck: its size and its names, the cards that a flip lists, and the runs in which cards travel together.

use turngrid_bindings::{
    ITurnGame::Outcome,
    StateRules::{cardNameCall, deckSizeCall, movesDependOnHandsCall},
    limits::{DECK_LIMIT, LABEL_LIMIT, RUN_LIMIT},
};
use turngrid_domain::{Card, Place};
use turngrid_rules::{Call, Position, Step, calls, labels::is_label, steps::is_card};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Flaw, fail},
    solidity::assert_text_changes,
};
use crate::secrets::Secrets;

/// Cards that follow each other.
struct Run {
    places: Vec<Place>,
    end: RunEnd,
}

/// What comes after a run of cards.
#[derive(PartialEq, Eq)]
enum RunEnd {
    Play,
    Outcome,
    FlipOfNoCard,
}

impl Checker {
    pub(super) fn deck_declarations(&mut self) -> Result<(), CheckError> {
        let Some(features) = self.rules.features() else { return Ok(()) };
        let check = Check::Declarations;
        self.call_if_implemented(&Call::of(&movesDependOnHandsCall))?;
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
                let problem =
                    format!("card {card} is named {name:?}, but a name is 1 to {LABEL_LIMIT} visible characters");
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

    /// B sends its part for a whole run of cards before any is turned up, so the places that `cardsDue` gives must be
    /// right whichever cards come.
    pub(super) fn even_run(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        let step = self.rules.step(position)?;
        if !is_card(step) {
            return Ok(());
        }
        let mut cards = self.cards_that_can_come(position, step, secrets)?;
        let limit = RUN_LIMIT.min(cards.len());
        let usual = self.rules.turn(position)?.1.first().copied().unwrap_or(0);
        // The playout is about to reach such a flip, and then says what is wrong with it.
        if self.run_from(position, usual, limit)?.end == RunEnd::FlipOfNoCard {
            return Ok(());
        }
        self.planned_run(position, usual, 1)?;
        let planned = self.planned_run(position, usual, limit)?;
        cards.retain(|_| step == Step::Flip && planned.len() > 1);
        for card in cards {
            let Run { places, end } = self.run_from(position, card, planned.len())?;
            if places == planned || (end != RunEnd::Play && planned.starts_with(&places)) {
                continue;
            }
            let problem = format!(
                "the cards after this flip depend on the flipped card: after {} comes {}, but after {} comes {}. \
                 Cards that follow each other are dealt in one message, so put a move between the flip and the next \
                 card, even a forced one",
                self.rules.card_name(usual),
                describe_run(&planned[1..]),
                self.rules.card_name(card),
                describe_run(&places[1..]),
            );
            return fail(Check::Run, &calls::apply_move(position, card), problem, assert_run_is_dealt(card, limit));
        }
        Ok(())
    }

    /// Returns what `cardsDue` gives, which must be a start of the run in which each flip shows its first legal card.
    fn planned_run(&mut self, position: &Position, usual: Card, limit: usize) -> Result<Vec<Place>, CheckError> {
        let places = self.run_from(position, usual, limit)?.places;
        let call = calls::cards_due(position, limit);
        let planned: Vec<Place> = self.rules.call(&call)?.iter().copied().map_while(Place::from_byte).collect();
        if !planned.is_empty() && places.starts_with(&planned) {
            return Ok(planned);
        }
        let problem = format!(
            "cardsDue gives {} for a limit of {limit}, but stepOf and seatToMove give {}",
            describe_run(&planned),
            describe_run(&places)
        );
        Err(Flaw::of(Check::Run, &call, problem, assert_run_is_dealt(usual, limit)).into())
    }

    /// Deals up to `limit` cards from a position on. The first card is `first`, and each later flip shows its first
    /// legal card.
    fn run_from(&mut self, start: &Position, first: Card, limit: usize) -> Result<Run, CheckError> {
        let mut position = start.clone();
        let mut outcome = Outcome::Ongoing;
        let mut places = Vec::new();
        while outcome == Outcome::Ongoing && places.len() < limit {
            let step = self.rules.step(&position)?;
            if !is_card(step) {
                break;
            }
            let (seat, legal) = self.rules.turn(&position)?;
            if step == Step::Flip && legal.is_empty() {
                return Ok(Run { places, end: RunEnd::FlipOfNoCard });
            }
            let card = if places.is_empty() { first } else { legal.first().copied().unwrap_or(0) };
            if places.is_empty() && step == Step::Flip {
                self.try_move(start, first, true)?;
            } else if places.is_empty() {
                self.secret_step(start)?;
            }
            places.push(if step == Step::Flip { Place::Table } else { Place::Hand(seat) });
            (position, outcome) = self.rules.apply_turn(&position, card).map_err(|error| {
                let flaw = self.flaw(Check::Run, error.into());
                let problem = format!("{}, at card {} of the cards that are due", flaw.problem, places.len());
                Flaw { problem: problem.into(), assertion: assert_run_is_dealt(first, limit).into(), ..flaw }
            })?;
        }
        Ok(Run { places, end: if outcome == Outcome::Ongoing { RunEnd::Play } else { RunEnd::Outcome } })
    }
}

/// An assertion that deals the run as the referee does, with `first` as its first card.
fn assert_run_is_dealt(first: Card, limit: usize) -> String {
    format!(
        "bytes memory places = rules.cardsDue(board, {limit});\n\
         assert(places.length != 0 && places.length <= {limit});\n\
         for (uint256 i; i < places.length && outcome == Outcome.Ongoing; ++i) {{\n    \
             uint8 card = i == 0 || rules.stepOf(board) != Step.Flip ? {first} : rules.legalMovesOf(board)[0];\n    \
             StepResult memory result = rules.resolveCard(board, Place(uint8(places[i])), card);\n    \
             (board, outcome) = (result.state, result.outcome);\n\
         }}"
    )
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
    if places.is_empty() {
        "no card".into()
    } else {
        places.iter().map(describe).collect::<Vec<_>>().join(" and then ")
    }
}

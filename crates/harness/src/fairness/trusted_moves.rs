//! Finds likely mistakes in the moves that the referee takes on trust, and in the functions that describe them.

use std::collections::HashSet;

use alloy_primitives::keccak256;
use turngrid_rules::RulesRunner;

use super::{
    report::{Warning, WarningKind},
    sample::{Decision, FEWEST_CASES, NAMED_DECISIONS, Sample},
};
use crate::{checks::asks_hit_or_miss, other_hands::SeatChoices, secrets::holds_something};

pub(super) fn warnings(rules: &mut RulesRunner, sample: &Sample) -> Vec<Warning> {
    let unchecked = if rules.is_audited() { unheld_card(rules, sample) } else { free_answer(rules, sample) };
    [unchecked, unforced_answers(rules, sample), wrong_guesses(rules, sample)].into_iter().flatten().collect()
}

/// Finds a player who may answer both "hit" and "miss" in a game with no audit, where only a show could catch a lie.
fn free_answer(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let mut decisions = sample.open_moves().take(NAMED_DECISIONS);
    let example = decisions.find(|decision| asks_hit_or_miss(rules, decision.position, &decision.moves))?;
    let message = format!(
        "Seat {:?} may answer both \"hit\" and \"miss\", and this game has no audit that would catch a lie. Inherit \
         StateRules, declare hands in features(), and override movesFor to allow only the true answer.",
        example.decider.seat()?
    );
    Some(example.warning(rules, WarningKind::UncheckedMove, message))
}

/// Finds a move that is named after a card which the mover does not hold, in a game whose hands never narrow a move.
fn unheld_card(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    if sample.open_moves().any(Decision::is_narrowed) {
        return None;
    }
    let deck = rules.card_names();
    let (example, name) = sample.open_moves().take(NAMED_DECISIONS).find_map(|decision| {
        let cards = &decision.secrets.hand(decision.decider.seat()?).cards;
        let held: HashSet<&String> = cards.iter().map(|card| &deck[usize::from(*card)]).collect();
        let name = rules.move_name(decision.position, decision.chosen);
        let is_a_card = deck.contains(&name) && name.parse::<u8>().is_err();
        (is_a_card && !held.is_empty() && !held.contains(&name)).then_some((decision, name))
    })?;
    let message = format!(
        "Seat {:?} may play {name:?}, which is not in its hand, and no audit would object. If the move plays a card, \
         override movesFor, and allow only the cards in hand.cards.",
        example.decider.seat()?
    );
    Some(example.warning(rules, WarningKind::UncheckedMove, message))
}

/// Finds rules whose hands, wherever they narrow an open move, leave exactly one, and which never say so.
fn unforced_answers(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let narrowed: Vec<&Decision> = sample.open_moves().filter(|decision| decision.is_narrowed()).collect();
    let is_unforced = |decision: &&Decision| decision.allowed.len() == 1 && !rules.is_forced(decision.position);
    if narrowed.len() < FEWEST_CASES || !narrowed.iter().all(is_unforced) {
        return None;
    }
    let message = format!(
        "In all {} positions in which movesFor narrowed an open move, it left exactly one, and isForced was false. \
         People and models are therefore asked for a move that they cannot choose. Return true from isForced wherever \
         every hand leaves one move.",
        narrowed.len()
    );
    Some(narrowed[0].warning(rules, WarningKind::UnforcedMove, message))
}

/// Finds a `guessHidden` most of whose guesses contradict the seat's own moves.
fn wrong_guesses(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let decisions: Vec<&Decision> = sample.open_moves().collect();
    let mut guesses = 0;
    let mut wrong = Vec::new();
    for decision in decisions.iter().step_by(decisions.len().div_ceil(2 * FEWEST_CASES).max(1)) {
        let seat = decision.decider.seat()?;
        let mut hand = decision.secrets.hand(seat).clone();
        // A guess cannot know the seat's cards, so it need not agree with them.
        if !holds_something(&hand) || !hand.cards.is_empty() {
            continue;
        }
        let guess = rules.guess_hidden(decision.position, seat, keccak256([guesses as u8]).into());
        let Some(guess) = guess.filter(|guess| guess.len() == hand.hidden.len()) else { continue };
        hand.hidden = guess;
        guesses += 1;
        if !SeatChoices::of(rules, &decision.line_before(), seat).ok()?.allow(rules, &hand) {
            wrong.push(decision);
        }
    }
    if guesses < FEWEST_CASES / 2 || 2 * wrong.len() <= guesses {
        return None;
    }
    let message = format!(
        "{} of {guesses} guesses of guessHidden contradict moves that the seat had made, so they do not help the \
         bots. Return hidden moves with which movesFor would have allowed all of the seat's moves.",
        wrong.len()
    );
    Some(wrong.into_iter().min_by_key(|decision| decision.turn)?.warning(rules, WarningKind::WrongGuess, message))
}

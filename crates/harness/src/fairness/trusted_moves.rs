//! Finds secrets that nothing holds a player to. The audit can only catch a lie that `movesFor` forbids, and a secret
//! counts only through `movesFor` and `applyShow`.

use std::collections::HashSet;

use alloy_primitives::keccak256;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Line, RulesRunner};

use super::{
    report::{Warning, WarningKind},
    sample::{Decider, Decision, Sample},
};
use crate::secrets::{SeatChoices, Secrets, holds_something};

/// A claim that something always or never happens needs this many cases.
const FEWEST_CASES: usize = 20;
/// Naming every allowed move is expensive, so it is done only for short lists, and for this many of them.
const MOST_ANSWERS: usize = 16;
const NAMED_DECISIONS: usize = 300;
/// In how many ways each card and each hidden move is replaced, to see whether it matters.
const REPLACEMENTS: usize = 8;
/// The gas for each search through whole lines.
const SEARCH_GAS: u64 = 100_000_000;

pub(super) fn warnings(rules: &mut RulesRunner, sample: &Sample, lines: &[Line]) -> Vec<Warning> {
    let unchecked = free_answer(rules, sample)
        .or_else(|| unheld_card(rules, sample))
        .or_else(|| [Seat::A, Seat::B].into_iter().find_map(|seat| idle_secrets(rules, sample, lines, seat)));
    [unchecked, unforced_answers(rules, sample), wrong_guesses(rules, sample)].into_iter().flatten().collect()
}

/// Finds a player who may answer both "hit" and "miss".
fn free_answer(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let short_lists = sample.open_moves().filter(|decision| (2..=MOST_ANSWERS).contains(&decision.allowed.len()));
    let example = short_lists.take(NAMED_DECISIONS).find(|decision| {
        let names: Vec<String> = decision.allowed.iter().map(|it| rules.move_name(decision.position, *it)).collect();
        ["hit", "miss"].iter().all(|answer| names.iter().any(|name| name.eq_ignore_ascii_case(answer)))
    })?;
    let message = format!(
        "Seat {:?} may answer both \"hit\" and \"miss\", so it can lie and still pass every audit. In a StateRules \
         game that declares hands, override movesFor, and allow only the answer that is true of the mover's hand.",
        example.decider.seat()?
    );
    Some(example.warning(rules, WarningKind::UncheckedMove, message))
}

/// Finds a move that is named after a card which the mover does not hold, in a game whose hands never narrow a move.
fn unheld_card(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    if sample.open_moves().any(Decision::is_narrowed) {
        return None;
    }
    let deck: Vec<String> = (0..rules.deck_size()).map(|card| rules.card_name(card)).collect();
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

/// Finds a seat whose cards and hidden moves never limit its open moves, and never change a show.
fn idle_secrets(rules: &mut RulesRunner, sample: &Sample, lines: &[Line], seat: Seat) -> Option<Warning> {
    let has_secrets = |line: &&Line| line.secrets().iter().any(|secret| secret.seat == seat);
    let lines: Vec<&Line> = lines.iter().filter(has_secrets).collect();
    let is_narrowed = sample.open_moves().any(|it| it.decider.seat() == Some(seat) && it.is_narrowed());
    if is_narrowed || lines.len() < FEWEST_CASES {
        return None;
    }
    let gas_limit = rules.work() + SEARCH_GAS;
    let mut matches = 0;
    for line in lines {
        if matches >= FEWEST_CASES && rules.work() > gas_limit {
            break;
        }
        if secrets_matter(rules, line, seat).unwrap_or(true) {
            return None;
        }
        matches += 1;
    }
    let message = format!(
        "Seat {seat:?}'s cards and hidden moves made no difference in {matches} matches: movesFor allowed it every \
         legal open move, and no show depended on them. So the seat can claim anything about them, and still pass \
         every audit. Override movesFor to allow only what is true of the hand, or read the hand in applyShow."
    );
    Some(Warning::new(WarningKind::UncheckedMove, message))
}

fn secrets_matter(rules: &mut RulesRunner, line: &Line, seat: Seat) -> turngrid_rules::Result<bool> {
    for (earlier_shows, show) in line.shows().iter().enumerate() {
        let round = line.up_to(show.turn + earlier_shows);
        let secrets = Secrets { hands: show.hands.clone(), drawn: round.cards_drawn(rules)? };
        let spare_cards = secrets.cards_left(rules);
        let actual = rules.apply_show(&show.position, &show.hands)?;
        let choices = SeatChoices::of(rules, &round, seat)?;
        let mut others = choices.other_hands(rules, secrets.hand(seat), &spare_cards, REPLACEMENTS);
        // With the whole deck dealt there is no spare card, so the opponent's cards are tried too.
        let opposing = &show.hands[1 - seat as usize].cards;
        others.extend(choices.other_hands(rules, secrets.hand(seat), opposing, 1));
        for other in others {
            let mut hands = show.hands.clone();
            hands[seat as usize] = other;
            if rules.apply_show(&show.position, &hands)? != actual {
                return Ok(true);
            }
        }
    }
    let decisions = Sample::decisions_of(rules, line)?;
    Ok(decisions.iter().any(|it| it.is_open() && it.decider.seat() == Some(seat) && it.is_narrowed()))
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

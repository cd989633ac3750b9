//! Finds a move, a roll or a flipped card that the board hides, although anyone can read it on chain.

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Position, Result, RulesRunner};

use super::{
    report::{Warning, WarningKind},
    sample::{Decider, Decision, Sample, look_alike},
};

/// How many later moves are searched for the one at which a hidden decision shows.
const HORIZON: usize = 8;
/// A coarse board can hide a move by accident, so a warning needs at least two matches, and one in this many.
const RAREST_SHARE: usize = 4;
/// How many decisions are searched for one that only one seat is shown.
const VIEWED_DECISIONS: usize = 100;

pub(super) fn warning(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    shown_to_one_seat(rules, sample).or_else(|| hidden_until_later(rules, sample))
}

/// Finds a public decision that `cellsFor` or `handName` shows to one seat, and that nothing shows to the other.
fn shown_to_one_seat(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    if !rules.has_state() || !rules.has_hands() {
        return None;
    }
    let is_public = |it: &&Decision| matches!(it.decider, Decider::Open(_) | Decider::Chance | Decider::FaceUp);
    let mut decisions = sample.decisions().filter(is_public).take(VIEWED_DECISIONS);
    let (example, seat) = decisions.find_map(|decision| Some((decision, only_viewer(rules, decision)?)))?;
    let advice = match example.decider {
        Decider::Chance => "derive it from that seat's hand",
        Decider::FaceUp => "return Step.Deal here",
        _ => "return Step.Hide here, and read it from hand.hidden",
    };
    let message = format!(
        "cellsFor or handName shows only seat {seat:?} which of {} came. But the result is in the state, so the \
         opponent can read it on chain. If only seat {seat:?} should know it, {advice}. If it is no secret, show it \
         in cellsOf or statusText.",
        example.describe_moves(rules)
    );
    Some(example.warning(rules, WarningKind::PublicSecret, message))
}

/// The one seat that can tell a decision from the next possible one, if spectators cannot.
fn only_viewer(rules: &mut RulesRunner, decision: &Decision) -> Option<Seat> {
    let other = decision.allowed.iter().find(|other| **other != decision.chosen)?;
    let (alternative, outcome) = rules.apply(decision.position, *other).ok()?;
    let goes_on = outcome == Outcome::Ongoing && decision.outcome == Outcome::Ongoing;
    if !goes_on || !look_alike(rules, &decision.next, &alternative) {
        return None;
    }
    let can_tell = [Seat::A, Seat::B].map(|seat| {
        let hand = decision.secrets.hand(seat);
        let [actual, possible] = [&decision.next, &alternative]
            .map(|position| (rules.cells_for(position, seat, hand).ok(), rules.hand_name(position, seat, hand)));
        actual != possible
    });
    match can_tell {
        [true, false] => Some(Seat::A),
        [false, true] => Some(Seat::B),
        _ => None,
    }
}

fn hidden_until_later(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let mut examples = Vec::new();
    for decisions in &sample.matches {
        let hidden = (0..decisions.len()).find(|turn| is_secret(rules, &decisions[*turn..]).unwrap_or(false));
        examples.extend(hidden.map(|turn| &decisions[turn]));
    }
    if examples.len() < 2 || examples.len() * RAREST_SHARE < sample.matches.len() {
        return None;
    }
    let example = examples.into_iter().min_by_key(|decision| decision.turn)?;
    let moves = example.describe_moves(rules);
    let hiding = if rules.has_state() { " If only this seat should know it, return Step.Hide." } else { "" };
    let message = match example.decider.seat() {
        Some(seat) => format!(
            "Seat {seat:?} chooses among {moves}, and the board hides the choice until the opponent has moved. But it \
             is an ordinary move, so the opponent can read it on chain. If both should choose at once, return \
             Step.Both here.{hiding} If the move is no secret, show it in cellsOf or statusText."
        ),
        None if example.decider == Decider::FaceUp => format!(
            "A flip turns up one of {moves}, and the board hides the card until a player has moved. But anyone can \
             read a flipped card on chain. If only one seat should know it, return Step.Deal. If the card is no \
             secret, show it in cellsOf or statusText."
        ),
        None => format!(
            "Chance picks one of {moves}, and the board hides the result until a player has moved. But anyone can \
             read a roll on chain. If only one seat should know it, derive it from that seat's hand. If the roll is no \
             secret, show it in cellsOf or statusText."
        ),
    };
    Some(example.warning(rules, WarningKind::PublicSecret, message))
}

/// Whether nothing shows the first of these decisions while another player makes a choice, and something does later.
fn is_secret(rules: &mut RulesRunner, decisions: &[Decision]) -> Result<bool> {
    let [first, later @ ..] = decisions else { return Ok(false) };
    if matches!(first.decider, Decider::Sealed(_) | Decider::Hidden(_) | Decider::FaceDown)
        || first.outcome != Outcome::Ongoing
    {
        return Ok(false);
    }
    let mut alternative = None;
    for &other in first.moves.iter().filter(|other| **other != first.chosen) {
        let (next, outcome) = rules.apply(first.position, other)?;
        if outcome != Outcome::Ongoing || !play_alike(rules, &first.next, &next)? {
            return Ok(false);
        }
        alternative = Some(next).filter(|next| *next != first.next).or(alternative);
    }
    let Some(mut alternative) = alternative else { return Ok(false) };

    let mut has_chosen_blindly = false;
    let mut actual = &first.next;
    for decision in later.iter().take(HORIZON) {
        let has_been_shown = decision.position != actual;
        if has_been_shown {
            break;
        }
        let is_blind_choice =
            decision.has_choice() && decision.decider.seat().is_some_and(|seat| Some(seat) != first.decider.seat());
        has_chosen_blindly |= is_blind_choice;
        let (next, outcome) = rules.apply_turn(&alternative, decision.chosen)?;
        if outcome != Outcome::Ongoing || decision.outcome != Outcome::Ongoing {
            // Any earlier move may change the outcome. That says something only if the reply itself decides the match.
            let is_decided_by_reply = is_blind_choice && decision.turn == first.turn + 1 && outcome != decision.outcome;
            return Ok(is_decided_by_reply || (has_chosen_blindly && !look_alike(rules, &decision.next, &next)));
        }
        if !play_alike(rules, &decision.next, &next)? {
            return Ok(has_chosen_blindly);
        }
        actual = &decision.next;
        alternative = next;
    }
    Ok(false)
}

/// Whether a player sees no difference between two unfinished positions, in the board or in what can be done next.
fn play_alike(rules: &mut RulesRunner, one: &Position, other: &Position) -> Result<bool> {
    Ok(look_alike(rules, one, other)
        && rules.step(one)? == rules.step(other)?
        && rules.turn(one)? == rules.turn(other)?
        && rules.move_names(one)? == rules.move_names(other)?)
}

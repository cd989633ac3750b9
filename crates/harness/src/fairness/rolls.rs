//! Finds rolls that a player makes, moves that chance makes, and rolls whose odds are not those of real dice.

use std::collections::{BTreeSet, HashSet};

use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::RulesRunner;

use super::{
    report::{Warning, WarningKind},
    sample::{Decider, Decision, FEWEST_CASES, NAMED_DECISIONS, Sample},
};

/// A decision, and the names of its legal moves.
type Named<'a> = (&'a Decision<'a>, BTreeSet<String>);

pub(super) fn warnings(rules: &mut RulesRunner, sample: &Sample) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = no_choice(sample).into_iter().collect();
    if sample.rolls().next().is_none() {
        return warnings;
    }
    let name = |decision| (decision, move_names(rules, decision));
    let named: Vec<Named> = sample.decisions().take(NAMED_DECISIONS).map(name).collect();
    warnings.extend(chosen_roll(rules, &named));
    warnings.extend(uneven_roll(rules, &named));
    warnings.extend(idle_rolls(rules, sample));
    warnings
}

fn move_names(rules: &mut RulesRunner, decision: &Decision) -> BTreeSet<String> {
    rules.move_names(decision.position).unwrap_or_default().into_iter().collect()
}

fn no_choice(sample: &Sample) -> Option<Warning> {
    let chooses = |seat| sample.decisions().any(|it| it.decider.seat() == Some(seat) && it.has_choice());
    let seat = [Seat::A, Seat::B].into_iter().find(|seat| !chooses(*seat))?;
    let matches = sample.matches.len();
    let message = format!(
        "Seat {seat:?} never had a choice in {matches} matches. Check that stepOf does not return Step.Roll where a \
         player should choose."
    );
    (matches >= FEWEST_CASES).then(|| Warning::new(WarningKind::NoChoice, message))
}

fn chosen_roll(rules: &mut RulesRunner, named: &[Named]) -> Option<Warning> {
    let rolls: HashSet<&BTreeSet<String>> =
        named.iter().filter(|(decision, _)| decision.decider == Decider::Chance).map(|(_, names)| names).collect();
    // Moves and rolls that have only numbers for names overlap by accident, so those must match exactly.
    let are_outcomes = |names: &BTreeSet<String>| {
        let are_numbers = names.iter().all(|name| name.parse::<u8>().is_ok());
        rolls.iter().any(|roll| if are_numbers { names == *roll } else { names.is_subset(roll) })
    };
    let suspects: Vec<usize> = (0..named.len())
        .filter(|index| {
            let (decision, names) = &named[*index];
            matches!(decision.decider, Decider::Open(_)) && decision.has_choice() && are_outcomes(names)
        })
        .collect();
    let first = named[*suspects.first()?].0;

    // A player may name an outcome to bet on it. Then both seats do, and a roll follows at once or after the reply.
    let is_one_sided = suspects.len() > 1 && suspects.iter().all(|index| named[*index].0.decider == first.decider);
    let is_a_bet = |index: &usize| {
        let turn = named[*index].0.turn;
        let following = named[index + 1..].iter().take(2).take_while(|(decision, _)| decision.turn > turn);
        let deciders: Vec<Decider> = following.map(|(decision, _)| decision.decider).collect();
        deciders.len() < 2 || deciders.contains(&Decider::Chance)
    };
    if !is_one_sided && suspects.iter().all(is_a_bet) {
        return None;
    }
    let message = format!(
        "Seat {:?} chooses among {}, which elsewhere are the outcomes of a roll. If chance should decide here too, \
         return Step.Roll.",
        first.decider.seat()?,
        first.describe_moves(rules)
    );
    Some(first.warning(rules, WarningKind::ChosenRoll, message))
}

fn uneven_roll(rules: &mut RulesRunner, named: &[Named]) -> Option<Warning> {
    let mut rolls = named.iter().filter(|(decision, _)| decision.decider == Decider::Chance);
    let (roll, what) = rolls.find_map(|(decision, names)| Some((decision, throws_of_several_dice(names)?)))?;
    let message = format!(
        "A roll lists {what}. The outcomes of a roll are equally likely, which those throws are not with real dice. \
         Make a roll for each die, or list all 36 ordered pairs."
    );
    Some(roll.warning(rules, WarningKind::UnevenRoll, message))
}

fn throws_of_several_dice(names: &BTreeSet<String>) -> Option<&'static str> {
    let numbers_in = |name: &String| {
        let parts = name.split(|character: char| !character.is_ascii_digit());
        let mut numbers: Vec<u8> = parts.filter_map(|part| part.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    };
    let mut throws: Vec<Vec<u8>> = names.iter().map(numbers_in).collect();
    throws.sort_unstable();
    let sums = |dice: u8| (dice..=6 * dice).map(|sum| vec![sum]).collect::<Vec<_>>();
    let pairs = (1..=6).flat_map(|low| (low..=6).map(move |high| vec![low, high])).collect();
    let known = [
        (sums(2), "the sums of two dice, 2 to 12, once each"),
        (sums(3), "the sums of three dice, 3 to 18, once each"),
        (pairs, "the 21 different throws of two dice, once each"),
    ];
    known.into_iter().find(|(known, _)| *known == throws).map(|(_, what)| what)
}

fn idle_rolls(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let mut is_idle = |roll: &Decision| {
        let result = Ok((roll.next.clone(), roll.outcome));
        roll.moves.iter().all(|other| rules.apply(roll.position, *other) == result)
    };
    let rolls = sample.rolls().count();
    let message = format!(
        "None of {rolls} rolls made a difference: each had one outcome, or all its outcomes led to the same position. \
         At Step.Roll, legalMovesOf lists the outcomes, and applyMove gets the one that came."
    );
    (rolls >= FEWEST_CASES && sample.rolls().all(&mut is_idle)).then(|| Warning::new(WarningKind::IdleRoll, message))
}

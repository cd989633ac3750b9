//! Follows hands through a round: they should stay the same, count at the show, and then be dealt again.

use std::collections::HashSet;

use alloy_primitives::U256;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Hand, Position, RulesRunner, Show, Step};

use super::{
    report::{HandOdds, Warning, WarningKind},
    sample::{Decider, Decision, FEWEST_CASES, Sample, look_alike},
};
use crate::hands::many_hands;

/// How many hands are compared in a position.
const HANDS: usize = 64;
/// How many shows are searched for one in which a hand matters.
const MOST_SHOWS: usize = 100;

/// `odds` is `None` in a game whose hands do not use their random words.
pub(super) fn warnings(
    rules: &mut RulesRunner,
    sample: &Sample,
    odds: Option<&[HandOdds; 2]>,
    rng: &mut ChaCha8Rng,
) -> Vec<Warning> {
    let hands = many_hands(rng, HANDS);
    let lines = sample.matches.iter().filter_map(|decisions| Some(decisions.first()?.line));
    let mut shows = Vec::new();
    let mut round_starts = HashSet::new();
    for line in lines {
        shows.extend(line.shows());
        round_starts.extend(line.shows().iter().map(|show| &line.positions()[show.turn]));
    }
    shows.truncate(MOST_SHOWS);
    let found = [
        skipped_show(rules, sample, &round_starts),
        odds.and_then(|_| changing_hand(rules, sample, &hands)),
        // A hand that limits its player's moves counts, even if no show reads it.
        odds.filter(|_| !sample.open_moves().any(Decision::is_narrowed))
            .and_then(|odds| idle_hand(rules, &shows, odds, &hands)),
    ];
    found.into_iter().flatten().collect()
}

/// Finds a move that ends a round with no show: it is called "fold", or it leads to a position that elsewhere follows a
/// show.
fn skipped_show(rules: &mut RulesRunner, sample: &Sample, round_starts: &HashSet<&Position>) -> Option<Warning> {
    let mut skips_the_show = |decision: &&Decision| {
        let is_secret = matches!(decision.decider, Decider::Hidden(_) | Decider::FaceDown);
        if is_secret || decision.outcome != Outcome::Ongoing || rules.step(&decision.next) == Ok(Step::Show) {
            return false;
        }
        // A pass can lead to such a position too, but changes nothing on the board.
        let starts_a_round =
            round_starts.contains(&decision.next) && !look_alike(rules, decision.position, &decision.next);
        starts_a_round || rules.move_name(decision.position, decision.chosen).eq_ignore_ascii_case("fold")
    };
    let example = sample.decisions().filter(&mut skips_the_show).min_by_key(|decision| decision.turn)?;
    let message = format!(
        "The move {:?} ends a round with no show. Only a show deals new hands, so both players keep their hands for the \
         next round. Go through Step.Show even where the hands do not decide the round.",
        rules.move_name(example.position, example.chosen)
    );
    Some(example.warning(rules, WarningKind::SkippedShow, message))
}

fn changing_hand(rules: &mut RulesRunner, sample: &Sample, hands: &[U256]) -> Option<Warning> {
    let moves = sample.decisions().filter(|decision| decision.outcome == Outcome::Ongoing);
    let moves: Vec<&Decision> = moves.filter(|decision| decision.decider.seat().is_some()).take(FEWEST_CASES).collect();
    if moves.len() < FEWEST_CASES {
        return None;
    }
    let seat = [Seat::A, Seat::B]
        .into_iter()
        .find(|seat| moves.iter().all(|decision| deals_again(rules, decision, *seat, hands)))?;
    let message = format!(
        "Every move gives seat {seat:?} another hand, so a player does not bet on the hand that is shown. The random \
         word is already new after each show: do not mix the position into it."
    );
    Some(moves[0].warning(rules, WarningKind::ChangingHand, message))
}

/// Whether a move both separates hands that had one name and joins hands that had two. A name that only gains or loses
/// details does not do both.
fn deals_again(rules: &mut RulesRunner, decision: &Decision, seat: Seat, hands: &[U256]) -> bool {
    let names = |hand: &U256| {
        let hand = Hand { random: *hand, ..decision.secrets.hand(seat).clone() };
        [decision.position, &decision.next].map(|position| rules.hand_name(position, seat, &hand))
    };
    let pairs: HashSet<[Option<String>; 2]> = hands.iter().map(names).collect();
    [0, 1].into_iter().all(|side| pairs.iter().map(|pair| &pair[side]).collect::<HashSet<_>>().len() < pairs.len())
}

fn idle_hand(rules: &mut RulesRunner, shows: &[&Show], odds: &[HandOdds; 2], hands: &[U256]) -> Option<Warning> {
    if shows.len() < FEWEST_CASES {
        return None;
    }
    let idle = [Seat::A, Seat::B].map(|seat| shows.iter().all(|show| !hand_matters(rules, show, seat, hands)));
    // If only one seat has a secret, the other's hands all have one name.
    let is_shown_a_hand = |seat: usize| odds[seat].names.len() > 1;
    let whose = match idle {
        [true, true] => "Neither hand ever",
        [true, false] if is_shown_a_hand(0) => "Seat A's hand never",
        [false, true] if is_shown_a_hand(1) => "Seat B's hand never",
        _ => return None,
    };
    let message = format!(
        "{whose} made a difference, in {} shows with {HANDS} other hands each. Check that applyShow reads both of its \
         hands.",
        shows.len()
    );
    Some(Warning::new(WarningKind::IdleHand, message))
}

fn hand_matters(rules: &mut RulesRunner, show: &Show, seat: Seat, hands: &[U256]) -> bool {
    let actual = rules.apply_show(&show.position, &show.hands);
    hands.iter().any(|word| {
        let mut other = show.hands.clone();
        other[seat as usize].random = *word;
        rules.apply_show(&show.position, &other) != actual
    })
}

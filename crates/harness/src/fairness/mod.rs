//! Looks for mistakes about secrecy and chance in rules that pass every check.
//!
//! Such rules do not contradict themselves, so they get warnings and do not fail. Each warning describes something that
//! was observed, and that is very unlikely to be meant. If a call to the rules fails here, that observation is skipped.

mod hand_odds;
mod modulo_bias;
mod public_secrets;
mod repeated_cards;
mod report;
mod rolls;
mod rounds;
mod sample;
mod trusted_moves;
mod unused_steps;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use report::{Dealing, HandCount, HandOdds, Warning, WarningKind};
use sample::{Decision, Sample};
use turngrid_rules::Line;

use crate::{
    checks::{Checker, Finding},
    playout::StepCounts,
    secrets::Secrets,
    survey::Range,
};

/// Returns the facts about a dealt game, and the warnings about any game. `steps` covers all the random matches, and
/// `lines` some of them. It fails if a hand has no valid name.
pub(crate) fn examine(
    checker: &mut Checker,
    steps: &[StepCounts],
    lines: &[Line],
    seed: u64,
) -> Result<(Option<Dealing>, Vec<Warning>), Box<Finding>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let sample = Sample::of(&mut checker.rules, lines);
    let has_narrowed_moves = sample.open_moves().any(Decision::is_narrowed);
    let mut warnings = unused_steps::warnings(&mut checker.rules, steps, has_narrowed_moves);
    warnings.extend(public_secrets::warning(&mut checker.rules, &sample));
    warnings.extend(trusted_moves::warnings(&mut checker.rules, &sample));
    if !checker.rules.is_dealt() {
        return Ok((None, warnings));
    }
    warnings.extend(rolls::warnings(&mut checker.rules, &sample));
    warnings.extend(repeated_cards::rolled(&mut checker.rules, &sample));

    let mut hands = None;
    if checker.rules.has_hands() {
        let (first_show, secrets) = first_show(checker, lines);
        let has_other_secrets = steps.iter().any(|counts| counts.cards + counts.hidden_moves > 0);
        if !has_other_secrets || hand_odds::names_read_the_word(&mut checker.rules, first_show.end(), &secrets) {
            let odds = hand_odds::measure(checker, &first_show, &secrets, &mut rng)?;
            warnings.extend(hand_odds::warnings(&odds));
            warnings.extend(repeated_cards::dealt_from_words(&mut checker.rules, &odds));
            warnings.extend(modulo_bias::warning(&mut checker.rules, first_show.end(), &secrets, &mut rng));
            hands = Some(odds);
        }
        warnings.extend(rounds::warnings(&mut checker.rules, &sample, hands.as_ref(), &mut rng));
    }
    let outcomes: Vec<u64> = sample.rolls().map(|roll| roll.moves.len() as u64).collect();
    let dealing = Dealing {
        rolls: Range::of(steps.iter().map(|counts| counts.rolls)),
        roll_outcomes: (!outcomes.is_empty()).then(|| Range::of(outcomes)),
        sealed_rounds: Range::of(steps.iter().map(|counts| counts.sealed_rounds)),
        shows: Range::of(steps.iter().map(|counts| counts.shows)),
        hands,
        hidden_moves: Range::of(steps.iter().map(|counts| counts.hidden_moves)),
        cards: Range::of(steps.iter().map(|counts| counts.cards)),
        deck_size: checker.rules.deck_size(),
    };
    Ok((Some(dealing), warnings))
}

/// Hands are measured where they first count, or at the start if no match has a show.
fn first_show(checker: &Checker, lines: &[Line]) -> (Line, Secrets) {
    let shown = lines.iter().find_map(|line| {
        let show = line.shows().first()?;
        Some((line.up_to(show.turn), Secrets { hands: show.hands.clone(), drawn: Vec::new() }))
    });
    shown.unwrap_or_else(|| (Line::start(&checker.rules), Secrets::default()))
}

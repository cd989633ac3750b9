//! Finds rolls, sealed rounds, cards and shows that a game declares or describes, and that no match had.

use alloy_primitives::U256;
use turngrid_bindings::{ITurnGame::Seat, Rules::aboutCall};
use turngrid_rules::RulesRunner;

use super::report::{Warning, WarningKind};
use crate::playout::StepCounts;

/// With fewer matches, a step that only some matches have could be missed.
const FEWEST_MATCHES: usize = 50;
const CHANCE_WORDS: [&str; 4] = ["dice", "random", "randomly", "shuffled"];
const SECRECY_WORDS: [&str; 4] = ["sealed", "secretly", "simultaneous", "simultaneously"];
const NEGATIONS: [&str; 5] = ["no", "not", "never", "nothing", "without"];

const ROLL_ADVICE: &str = "Only Step.Roll is random: a player chooses any other move, and can compute any hash.";
const BOTH_ADVICE: &str = "Only Step.Both keeps a move secret: anyone can read any other move on chain.";
const CARD_ADVICE: &str = "Only Step.Deal and Step.Flip take cards from the deck.";
const SHOW_ADVICE: &str = "Hands count only at Step.Show, and only a show deals new ones.";

pub(super) fn warnings(rules: &mut RulesRunner, steps: &[StepCounts], has_narrowed_moves: bool) -> Vec<Warning> {
    if steps.len() < FEWEST_MATCHES {
        return Vec::new();
    }
    let has_rolls = steps.iter().any(|counts| counts.rolls > 0);
    let has_sealed_rounds = steps.iter().any(|counts| counts.sealed_rounds > 0);
    let has_shows = steps.iter().any(|counts| counts.shows > 0);
    let has_cards = steps.iter().any(|counts| counts.cards > 0);
    let has_hidden_moves = steps.iter().any(|counts| counts.hidden_moves > 0);
    // An audited game can use its hands with no show, through `movesFor` and the closing audit.
    let uses_hands = has_shows || has_cards || has_hidden_moves || has_narrowed_moves;

    let features = rules.features().unwrap_or_default();
    let description = description_of(rules);
    // Hands are both random and secret, so they account for any of the words.
    let described = |words: &[&'static str]| {
        let word = find_word(&description, words).filter(|_| !uses_hands)?;
        Some(format!("The game's description says {word:?}"))
    };
    let declared = |is_declared: bool, feature: &str| is_declared.then(|| format!("features() declares `{feature}`"));
    let names_hands = rules.hand_name(&rules.initial(), Seat::A, &U256::ONE.into()).is_some();

    let expected = [
        (has_rolls, declared(features.rolls, "rolls").or_else(|| described(&CHANCE_WORDS)), "a roll", ROLL_ADVICE),
        (
            has_sealed_rounds,
            declared(features.sealed_moves, "sealedMoves").or_else(|| described(&SECRECY_WORDS)),
            "a sealed round",
            BOTH_ADVICE,
        ),
        (
            uses_hands,
            names_hands.then(|| "handName names hands".to_owned()).or_else(|| declared(features.hands, "hands")),
            "a show",
            SHOW_ADVICE,
        ),
        (
            has_cards,
            (rules.deck_size() != 0).then(|| format!("deckSize is {}", rules.deck_size())),
            "a card",
            CARD_ADVICE,
        ),
    ];
    let mut messages = Vec::new();
    for (has_happened, reason, step, advice) in expected {
        if let Some(reason) = reason.filter(|_| !has_happened) {
            messages.push(format!("{reason}, but none of {} matches had {step}. {advice}", steps.len()));
        }
    }
    if messages.is_empty() && rules.is_dealt() && !(has_rolls || has_sealed_rounds || uses_hands) {
        messages.push(format!(
            "The game inherits DealtRules, but stepOf gave only Step.Move in {} matches, so nothing is random or \
             secret. Return Step.Roll where chance decides, and Step.Both where both players choose at once.",
            steps.len()
        ));
    }
    messages.into_iter().map(|message| Warning::new(WarningKind::UnusedStep, message)).collect()
}

/// All that a game says about itself, in `about` and `howToPlay`.
pub(super) fn description_of(rules: &mut RulesRunner) -> String {
    let purpose = rules.ask(aboutCall).map(|about| about.purpose).unwrap_or_default();
    format!("{purpose}. {}", rules.how_to_play().unwrap_or_default())
}

/// Finds one of `wanted` in a sentence that denies nothing, since a game may well say that it has no dice.
pub(super) fn find_word(text: &str, wanted: &[&'static str]) -> Option<&'static str> {
    text.to_lowercase().split('.').find_map(|sentence| {
        let words: Vec<&str> = sentence.split(|character: char| !character.is_alphabetic()).collect();
        let is_denial = NEGATIONS.iter().any(|negation| words.contains(negation));
        wanted.iter().copied().find(|word| !is_denial && words.contains(word))
    })
}

//! Finds cards that do not come from the referee's deck, so that one card can be in two places.

use std::collections::BTreeSet;

use turngrid_rules::RulesRunner;

use super::{
    report::{HandOdds, Warning, WarningKind},
    sample::{Decider, Sample},
    unused_steps::{description_of, find_word},
};

const RANKS: [&str; 14] = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "T", "J", "Q", "K", "A"];
const SUITS: [char; 16] = ['c', 'd', 'h', 's', 'C', 'D', 'H', 'S', '♣', '♦', '♥', '♠', '♧', '♢', '♡', '♤'];
const DECK_ADVICE: &str =
    "For cards from one deck, inherit StateRules, override deckSize, and use Step.Deal and Step.Flip.";

/// Warns if both seats derive cards from their random words, which know nothing of each other.
pub(super) fn dealt_from_words(rules: &mut RulesRunner, [a, b]: &[HandOdds; 2]) -> Option<Warning> {
    if a.names.len() < 2 || b.names.len() < 2 {
        return None;
    }
    let observed = match varying_cards(a).intersection(&varying_cards(b)).next() {
        Some(card) => format!("Both seats can hold {card:?} at once"),
        None => {
            let shared = a.names.iter().find(|hand| b.names.iter().any(|other| other.name == hand.name))?;
            find_word(&description_of(rules), &["deck"]).filter(|_| rules.deck_size() == 0)?;
            format!("The game's description says \"deck\", but both seats can hold {:?} at once", shared.name)
        }
    };
    let message = format!(
        "{observed}. Each hand's random word is drawn by itself, so a card that is derived from it can be dealt \
         twice. {DECK_ADVICE}"
    );
    Some(Warning::new(WarningKind::RepeatedCard, message))
}

/// The playing cards that some of a seat's hands name and others do not. A card in all of them is public.
fn varying_cards(odds: &HandOdds) -> BTreeSet<&str> {
    let hands: Vec<BTreeSet<&str>> = odds.names.iter().map(|hand| playing_cards(&hand.name).collect()).collect();
    hands.iter().flatten().copied().filter(|card| !hands.iter().all(|hand| hand.contains(card))).collect()
}

/// The words of a text that are a rank and a suit, such as "Kh" or "10♠".
fn playing_cards(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '-']).filter(|word| word.strip_suffix(SUITS).is_some_and(|rank| RANKS.contains(&rank)))
}

/// Warns of a roll whose outcomes are cards of the deck. A roll cannot leave out the cards that the players hold.
pub(super) fn rolled(rules: &mut RulesRunner, sample: &Sample) -> Option<Warning> {
    let deck: BTreeSet<String> = rules.card_names().into_iter().collect();
    if !sample.decisions().any(|decision| decision.decider == Decider::FaceDown) {
        return None;
    }
    // A die's faces are numbers too, so numbered cards must match exactly.
    let are_numbers = deck.iter().all(|name| name.parse::<u8>().is_ok());
    let roll = sample.rolls().filter(|roll| roll.has_choice()).find(|roll| {
        let names: BTreeSet<String> = rules.move_names(roll.position).unwrap_or_default().into_iter().collect();
        if are_numbers { names == deck } else { names.is_subset(&deck) }
    })?;
    let message = format!(
        "A roll picks one of the cards {}. A roll does not know which cards the players hold, so it can deal one of \
         them again. Return Step.Flip here, which takes the deck's next card.",
        roll.describe_moves(rules)
    );
    Some(roll.warning(rules, WarningKind::RepeatedCard, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_playing_card_has_a_rank_and_a_suit() {
        assert_eq!(Vec::from_iter(playing_cards("Kh 10♠,2C-Td")), ["Kh", "10♠", "2C", "Td"]);
        assert_eq!(playing_cards("K 1s 11h Ax cards s ♠").count(), 0);
    }
}

//! Reads and writes a line of play as text.

use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_domain::Card;

use crate::{
    Error, Line, Misread, Move, Position, RulesRunner, Show, Step,
    reading::skip_annotation,
    steps::{is_card, is_secret},
};

/// What stands between the moves of a line.
const SEPARATORS: [char; 5] = [' ', ',', '\t', '\r', '\n'];
/// A show is written as this, the random word of A's hand, a colon and that of B's. Cards and hidden moves are written
/// as the turns that they are.
const SHOW: &str = "show:";
/// A hidden move or a card that is not visible.
const UNKNOWN: &str = "?";
/// Stands before a card's number where the bare number is the name of another card.
const NUMBER_SIGN: char = '#';

/// Why a text is not a valid line of play. Moves are counted from 1.
#[allow(missing_docs, reason = "the messages say it")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("move {number}, {text:?}, is not one of {}", legal.join(" "))]
    Illegal { number: usize, text: String, legal: Vec<String> },
    #[error("move {number}, {text:?}, could mean {}", candidates.join(" or "))]
    Ambiguous { number: usize, text: String, candidates: Vec<String> },
    #[error("move {number}, {text:?}, comes after the end of the match")]
    AfterTheEnd { number: usize, text: String },
    #[error("the hands are shown before move {number}, {text:?}: give them as two numbers, as in {SHOW}0x1f:0x2a")]
    NoShow { number: usize, text: String },
    #[error("the hands are shown before move {number}, so name each card and hidden move in place of its {UNKNOWN}")]
    UnknownSecret { number: usize },
    #[error(transparent)]
    Rules(#[from] Error),
}

impl Line {
    /// Plays moves and shows from the start, and returns the line and its outcome. Each text holds one or more moves,
    /// which may be numbered and annotated as in PGN.
    ///
    /// # Errors
    ///
    /// Fails if a move is illegal or follows the end of the match, if a show is missing, or if a call to the rules
    /// fails.
    pub fn read(rules: &mut RulesRunner, texts: &[impl AsRef<str>]) -> Result<(Self, Outcome), ReadError> {
        let mut line = Self::start(rules);
        let mut outcome = Outcome::Ongoing;
        for mut rest in texts.iter().map(|text| text.as_ref().trim_matches(SEPARATORS)) {
            while !rest.is_empty() {
                let read = if outcome == Outcome::Ongoing {
                    line.read_one(rules, rest)
                } else {
                    Err(ReadError::AfterTheEnd { number: line.moves().len() + 1, text: first_word(rest).0.into() })
                };
                match read {
                    Ok(played) => (outcome, rest) = played,
                    Err(error) => rest = skip_annotation(rest).ok_or(error)?.trim_start_matches(SEPARATORS),
                }
            }
        }
        Ok((line, outcome))
    }

    /// Plays what a text starts with, and gives the rest of it.
    fn read_one<'a>(&mut self, rules: &mut RulesRunner, text: &'a str) -> Result<(Outcome, &'a str), ReadError> {
        let number = self.moves().len() + 1;
        let (word, rest) = first_word(text);
        let step = rules.step(self.end())?;
        if step == Step::Show {
            let [a, b] = self.read_random_words(word).ok_or_else(|| ReadError::NoShow { number, text: word.into() })?;
            let hands = self.hand(Seat::A, a).zip(self.hand(Seat::B, b)).ok_or(ReadError::UnknownSecret { number })?;
            return Ok((self.show(rules, hands.into())?, rest));
        }
        if word == UNKNOWN && is_secret(step) {
            return Ok((self.play(rules, 0)?, rest));
        }
        if is_card(step) {
            let card = self.read_card(rules, word)?;
            return Ok((self.play_openly(rules, card)?, rest));
        }
        let spellings = rules.spellings(self.end())?;
        let ends_a_word = |later: &str| later.is_empty() || text[..text.len() - later.len()].ends_with(SEPARATORS);
        if let Some((chosen, later)) = spellings.split_or_number(text).filter(|(_, later)| ends_a_word(later)) {
            return Ok((self.play_openly(rules, chosen)?, later));
        }
        let illegal = || {
            let legal = spellings.names.iter().map(|(_, name)| name.clone()).collect();
            ReadError::Illegal { number, text: word.into(), legal }
        };
        // The move number `1.` is not the move `1` at the end of a sentence.
        if step == Step::Hide || skip_annotation(text).is_some() {
            return Err(illegal());
        }

        // One word may hold several of a seat's moves, but not its move and the reply.
        let seat = rules.turn(self.end())?.0;
        let steps = rules.read_turn(self.end(), seat, word).map_err(|misread| match misread {
            Misread::Rules(error) => error.into(),
            Misread::Ambiguous(candidates) => ReadError::Ambiguous { number, text: word.into(), candidates },
            Misread::Illegal { .. } | Misread::TooManyMoves => illegal(),
        })?;
        let mut outcome = Outcome::Ongoing;
        for (_, chosen) in steps {
            outcome = self.play(rules, chosen)?;
        }
        Ok((outcome, rest))
    }

    /// Reads a show. After cards or hidden moves, a bare `show` gives both hands the random word zero.
    fn read_random_words(&self, word: &str) -> Option<[U256; 2]> {
        if SHOW.strip_suffix(':') == Some(word) && !self.secrets_of_round().is_empty() {
            return Some([U256::ZERO; 2]);
        }
        let (a, b) = word.strip_prefix(SHOW)?.split_once(':')?;
        Some([a.parse().ok()?, b.parse().ok()?])
    }

    fn read_card(&self, rules: &mut RulesRunner, word: &str) -> Result<Card, ReadError> {
        let drawn = self.cards_drawn(rules)?;
        let mut deck = named_cards(rules);
        deck.retain(|(card, _)| !drawn.contains(card));
        find_card(&deck, word).ok_or_else(|| {
            let legal = deck.into_iter().map(|(_, name)| name).collect();
            ReadError::Illegal { number: self.moves().len() + 1, text: word.into(), legal }
        })
    }

    /// Writes the moves and shows with spaces between them, in a form that [`read`](Self::read) accepts. A move whose
    /// name would not be read back is written as its number.
    pub fn text(&self, rules: &mut RulesRunner) -> String {
        let names = self.names(rules);
        let deck = named_cards(rules);
        let mut words = Vec::new();
        for ((position, chosen), name) in self.positions().iter().zip(self.visible_moves()).zip(names) {
            words.push(match chosen {
                Some(card) if rules.is_card_due(position) => write_card(&deck, card, name),
                Some(chosen) if is_read_back(rules, position, chosen, &name) => name,
                Some(chosen) => chosen.to_string(),
                None => UNKNOWN.into(),
            });
        }
        for Show { turn, hands: [a, b], .. } in self.shows().iter().rev() {
            words.insert(*turn, format!("{SHOW}{:#x}:{:#x}", a.random, b.random));
        }
        words.join(" ")
    }
}

fn is_read_back(rules: &mut RulesRunner, position: &Position, chosen: Move, name: &str) -> bool {
    !name.contains(SEPARATORS) && rules.find_move(position, name) == Ok(Some(chosen))
}

fn named_cards(rules: &mut RulesRunner) -> Vec<(Card, String)> {
    (0..=Card::MAX).zip(rules.card_names()).collect()
}

/// Finds one of some cards by its name, or else by its number.
fn find_card(cards: &[(Card, String)], word: &str) -> Option<Card> {
    let number = word.strip_prefix(NUMBER_SIGN).unwrap_or(word).parse::<Card>().ok();
    let found = cards
        .iter()
        .find(|(_, name)| name == word)
        .or_else(|| cards.iter().find(|(_, name)| name.eq_ignore_ascii_case(word)))
        .or_else(|| cards.iter().find(|(card, _)| Some(*card) == number));
    found.map(|(card, _)| *card)
}

/// A card's name, or its number if the name would be read as another card or as several words.
fn write_card(deck: &[(Card, String)], card: Card, name: String) -> String {
    let is_read_back =
        |word: &String| word != UNKNOWN && !word.contains(SEPARATORS) && find_card(deck, word) == Some(card);
    [name, card.to_string()].into_iter().find(is_read_back).unwrap_or_else(|| format!("{NUMBER_SIGN}{card}"))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(SEPARATORS).unwrap_or((text, ""));
    (word, rest.trim_start_matches(SEPARATORS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_card_is_read_back_even_if_cards_share_a_name_or_are_named_by_numbers() {
        let deck: Vec<(Card, String)> =
            (0..7).zip(["1", "1", "2", "2", "3", "the fool", "?"].map(String::from)).collect();
        let words: Vec<String> = deck.iter().map(|(card, name)| write_card(&deck, *card, name.clone())).collect();
        assert_eq!(words, ["1", "#1", "2", "#3", "3", "5", "6"]);
        for ((card, _), word) in deck.iter().zip(&words) {
            assert_eq!(find_card(&deck, word), Some(*card), "{word}");
        }
    }
}

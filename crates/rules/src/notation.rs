//! Reads and writes a line of play as text.

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_domain::Card;

use crate::{
    Error, Hand, Line, Misread, Move, Position, RulesRunner, Show, Step,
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
            let hands = self.read_hands(word).ok_or_else(|| ReadError::NoShow { number, text: word.into() })?;
            return Ok((self.show(rules, hands)?, rest));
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
    fn read_hands(&self, word: &str) -> Option<[Hand; 2]> {
        let has_secrets = self.secrets().last().is_some_and(|secret| secret.turn >= self.round_start());
        let is_bare = has_secrets && SHOW.strip_suffix(':') == Some(word);
        let (a, b) = if is_bare { ("0", "0") } else { word.strip_prefix(SHOW)?.split_once(':')? };
        Some([self.hand(Seat::A, a.parse().ok()?)?, self.hand(Seat::B, b.parse().ok()?)?])
    }

    /// Reads one of the cards that are still in the deck, by its name or else by its number.
    fn read_card(&self, rules: &mut RulesRunner, word: &str) -> Result<Card, ReadError> {
        let drawn = self.cards_drawn(rules)?;
        let left = (0..rules.deck_size()).filter(|card| !drawn.contains(card));
        let (cards, legal): (Vec<Card>, Vec<String>) = left.map(|card| (card, rules.card_name(card))).unzip();
        let exact = legal.iter().position(|name| name == word);
        let named = exact.or_else(|| legal.iter().position(|name| name.eq_ignore_ascii_case(word)));
        let found = named.map(|index| cards[index]).or_else(|| word.parse().ok().filter(|card| cards.contains(card)));
        found.ok_or_else(|| ReadError::Illegal { number: self.moves().len() + 1, text: word.into(), legal })
    }

    /// Writes the moves and shows with spaces between them, in a form that [`read`](Self::read) accepts. A move whose
    /// name would not be read back is written as its number.
    pub fn text(&self, rules: &mut RulesRunner) -> String {
        let names = self.names(rules);
        let mut words = Vec::new();
        for ((position, chosen), name) in self.positions().iter().zip(self.visible_moves()).zip(names) {
            words.push(match chosen {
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
    if name.contains(SEPARATORS) {
        return false;
    }
    if matches!(rules.step(position), Ok(Step::Deal | Step::Flip)) {
        return (0..rules.deck_size()).filter(|card| rules.card_name(*card) == name).count() == 1;
    }
    rules.find_move(position, name) == Ok(Some(chosen))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(SEPARATORS).unwrap_or((text, ""));
    (word, rest.trim_start_matches(SEPARATORS))
}

//! Finds a move by its exact name, alias or number.

use turngrid_bindings::limits::LABEL_LIMIT;
use turngrid_domain::Move;

use crate::reading::abbreviations;

/// The ways in which the legal moves of one position are written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spellings {
    /// Each move, with its name.
    pub names: Vec<(Move, String)>,
    /// Each alias, paired with its move.
    pub aliases: Vec<(Move, String)>,
}

impl Spellings {
    /// Finds the only move that has this name, or else this alias, or else this name in another letter case.
    /// Surrounding whitespace is ignored. Aliases are case-sensitive, because only the case distinguishes a bishop's
    /// `Bxc3` from a pawn's `bxc3`.
    pub fn find(&self, text: &str) -> Option<Move> {
        let text = text.trim();
        only(&self.names, |name| name == text)
            .or_else(|| only(&self.aliases, |alias| alias == text && !is_number(alias)))
            .or_else(|| self.find_in_another_case(text))
    }

    /// The knight's `b1d2` is not found by `B1d2` if a bishop on the first rank can go to d2 too.
    fn find_in_another_case(&self, text: &str) -> Option<Move> {
        // The text may be the whole rest of a long line, which is no move's name.
        if text.chars().nth(LABEL_LIMIT).is_some() {
            return None;
        }
        let lowercase = text.to_lowercase();
        let named = only(&self.names, |name| name.to_lowercase() == lowercase)?;
        let mut others = self.names.iter().map(|(other, _)| *other).filter(|other| *other != named);
        let fits_another = others.any(|other| abbreviations(&self.of(other)).iter().any(|short| short == text));
        (!fits_another).then_some(named)
    }

    /// A move's name, and then its aliases.
    pub(crate) fn of(&self, chosen: Move) -> Vec<String> {
        let all = self.names.iter().chain(&self.aliases);
        all.filter(|(other, _)| *other == chosen).map(|(_, spelling)| spelling.clone()).collect()
    }

    /// [`find`](Self::find), or else the legal move with this number.
    pub fn find_or_number(&self, text: &str) -> Option<Move> {
        // `00` and `+4` are not numbers here: a player who writes them means something else.
        let number = || self.names.iter().map(|(legal, _)| *legal).find(|legal| legal.to_string() == text.trim());
        self.find(text).or_else(number)
    }

    /// The move that the longest start of a text spells, and the rest. Moves may be run together, as in `15x22x31`, but
    /// no word or number is ever cut in two.
    pub fn split<'t>(&self, text: &'t str) -> Option<(Move, &'t str)> {
        let text = text.trim();
        let rest = |at: usize| text[at..].trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        cut_points(text).into_iter().rev().find_map(|at| Some((self.find(&text[..at])?, rest(at))))
    }

    /// [`split`](Self::split), where the first word may instead be a move's number.
    pub fn split_or_number<'t>(&self, text: &'t str) -> Option<(Move, &'t str)> {
        let (word, rest) = text.trim().split_once(|c: char| c.is_whitespace() || c == ',').unwrap_or((text, ""));
        self.split(text).or_else(|| Some((self.find_or_number(word)?, rest.trim_start_matches([' ', ',']))))
    }
}

/// The offsets at which a text's first move may end, in order. None is inside a word or a number.
pub(crate) fn cut_points(text: &str) -> Vec<usize> {
    let joins = |a: char, b: char| a.is_alphanumeric() && b.is_alphanumeric() && a.is_numeric() == b.is_numeric();
    let pairs = text.chars().zip(text.char_indices().skip(1)).take(LABEL_LIMIT);
    pairs.filter(|(a, (_, b))| !joins(*a, *b)).map(|(_, (at, _))| at).chain([text.len()]).collect()
}

fn only(texts: &[(Move, String)], fits: impl Fn(&str) -> bool) -> Option<Move> {
    let mut fitting = texts.iter().filter(|(_, text)| fits(text)).map(|(chosen, _)| *chosen);
    fitting.next().filter(|first| fitting.all(|other| other == *first))
}

/// An alias that is a number is ignored, because it would hide the move that has that number.
fn is_number(text: &str) -> bool {
    text.parse::<u8>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_means_a_move_only_if_it_can_mean_no_other() {
        let texts = |texts: &[(u8, &str)]| texts.iter().map(|(chosen, text)| (*chosen, (*text).to_owned())).collect();
        let spellings = Spellings {
            names: texts(&[(1, "d2c3"), (2, "a"), (3, "A"), (4, "Up"), (5, "UP")]),
            aliases: texts(&[(1, "Bxc3"), (1, "Bxc3"), (1, "a"), (2, "x"), (3, "x"), (4, "2"), (5, "D2C3")]),
        };
        for (text, meant) in [("Bxc3\r\n", 1), ("D2c3", 1), ("a", 2), ("A", 3), ("D2C3", 5), ("2", 2)] {
            assert_eq!(spellings.find_or_number(text), Some(meant), "{text}");
        }
        for text in ["bxc3", "x", "up", "6", "", "02", "+2"] {
            assert_eq!(spellings.find_or_number(text), None, "{text}");
        }
        assert_eq!(spellings.find("2"), None);
    }
}

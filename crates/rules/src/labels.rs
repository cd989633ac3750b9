//! Validates the texts that a game supplies. Any contract can supply them, so clients show only short texts of one
//! line.

use turngrid_bindings::{
    Rules::Area,
    limits::{LABEL_LIMIT, SYMBOL_LIMIT},
};

use crate::DEFAULT_LEGEND;

/// The most characters of a text of one line, such as a `statusText` or an `eventText`.
pub const TEXT_LIMIT: usize = 200;

/// The most aliases of one move.
pub const ALIAS_LIMIT: usize = 32;

/// The most areas of a board.
pub const AREA_LIMIT: usize = 16;

/// The most counters of a position.
pub const COUNTER_LIMIT: usize = 16;

/// Whether a text has 1 to `limit` characters, breaks no line, and has no space at its ends.
pub fn is_label(text: &str, limit: usize) -> bool {
    let breaks_line = |c: char| c.is_control() || (c.is_whitespace() && c != ' ');
    (1..=limit).contains(&text.chars().count()) && text.trim() == text && !text.contains(breaks_line)
}

/// Whether a legend is valid: it has 3 to 256 symbols, each of which is a valid label.
pub fn is_legend(symbols: &[String]) -> bool {
    (DEFAULT_LEGEND.len()..=256).contains(&symbols.len()) && symbols.iter().all(|it| is_label(it, SYMBOL_LIMIT))
}

/// Whether there are exactly `cells` names, each of which is a valid label or empty.
pub fn are_cell_names(names: &[String], cells: usize) -> bool {
    names.len() == cells && names.iter().all(|name| name.is_empty() || is_label(name, SYMBOL_LIMIT))
}

/// Whether an area's name is a valid label or empty.
pub fn is_area_name(name: &str) -> bool {
    name.is_empty() || is_label(name, LABEL_LIMIT)
}

/// Whether an area has cells, all of which are on a board of this size.
pub fn is_in_grid(area: &Area, columns: u8, rows: u8) -> bool {
    let fits = |start: u8, size: u8, limit: u8| size != 0 && start.checked_add(size).is_some_and(|end| end <= limit);
    fits(area.column, area.columns, columns) && fits(area.row, area.rows, rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_a_short_piece_of_one_line() {
        for good in ["e2e4", "take 2", "♞"] {
            assert!(is_label(good, SYMBOL_LIMIT), "{good}");
        }
        for bad in ["", " ", "a\nb", "a\u{2028}b", "\u{1b}[2J", "e2 ", "123456789"] {
            assert!(!is_label(bad, SYMBOL_LIMIT), "{bad:?}");
        }
    }
}

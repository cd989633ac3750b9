//! Makes untrusted text safe to show within one line.

/// The most characters of an app's name that are shown.
const NAME_LIMIT: usize = 80;

/// Escapes line breaks, terminal control codes and bidirectional overrides. A text of more than `limit` characters
/// loses its middle, since an error message often ends with its cause.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape = |c: char| if is_unsafe(c) { c.escape_default().collect() } else { vec![c] };
    let mut escaped: Vec<char> = text.chars().flat_map(escape).collect();
    if escaped.len() > limit {
        escaped.splice(limit / 2..escaped.len() - limit / 2 + 1, ['…']);
    }
    escaped.into_iter().collect()
}

pub(crate) fn app_name(name: &str) -> String {
    shortened(name, NAME_LIMIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_one_short_line() {
        assert_eq!(app_name("Nine Men's Morris, 围棋"), "Nine Men's Morris, 围棋");
        assert_eq!(app_name("a\u{1b}[2J\r\n\u{9b}\u{202e}\u{2028}"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}\u{2028}");
        assert_eq!([shortened("éééééééé", 8), shortened("012345678", 8)], ["éééééééé", "0123…678"]);
    }
}

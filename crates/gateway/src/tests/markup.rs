//! Picks values out of a page. The tests in `crates/cli` include this file too.

/// Each part of a text that follows `before`, up to the next `after`.
pub fn between(text: &str, before: &str, after: char) -> Vec<String> {
    text.split(before).skip(1).map(|rest| rest.split(after).next().unwrap().to_owned()).collect()
}

/// The ids of the matches or offers that a page lists.
pub fn ids(page: &str, kind: &str) -> Vec<u64> {
    between(page, &format!(r#" id="{kind}-"#), '"')
        .iter()
        .map(|key| key.rsplit('-').next().unwrap().parse().unwrap())
        .collect()
}

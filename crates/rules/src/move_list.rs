//! Lists legal moves for a reader, with a range of amounts as one entry.

/// A range of fewer amounts is clearer when it is written out.
const SHORTEST_RANGE: usize = 4;

/// The names, where each run such as `raise 4`, `raise 5` … `raise 50` has become one entry.
///
/// ```
/// let names = ["call", "raise 4", "raise 5", "raise 6", "raise 7", "fold"].map(String::from);
/// assert_eq!(turngrid_rules::with_ranges(&names), ["call", "raise N (N from 4 to 7)", "fold"]);
/// ```
pub fn with_ranges(names: &[String]) -> Vec<String> {
    let is_next = |name: &String, next: &String| match (split_amount(name), split_amount(next)) {
        (Some((verb, amount)), Some((next_verb, next_amount))) => verb == next_verb && amount + 1 == next_amount,
        _ => false,
    };
    let mut entries = Vec::new();
    for run in names.chunk_by(is_next) {
        match split_amount(&run[0]).filter(|_| run.len() >= SHORTEST_RANGE) {
            Some((verb, least)) => {
                entries.push(format!("{verb} N (N from {least} to {})", least + run.len() as u64 - 1));
            }
            None => entries.extend_from_slice(run),
        }
    }
    entries
}

/// The names [with ranges](with_ranges), on one line. Spaces separate them, or commas if a name has a space.
pub fn list_moves(names: &[String]) -> String {
    let has_spaces = names.iter().any(|name| name.contains(' '));
    with_ranges(names).join(if has_spaces { ", " } else { " " })
}

fn split_amount(name: &str) -> Option<(&str, u64)> {
    let (verb, digits) = name.rsplit_once(' ')?;
    let amount = digits.parse::<u32>().ok().filter(|amount| amount.to_string() == digits)?;
    Some((verb, amount.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &str) -> String {
        list_moves(&Vec::from_iter(names.split(',').map(String::from)))
    }

    #[test]
    fn a_range_has_one_verb_and_no_gap() {
        assert_eq!(listed("bet 2,bet 3,bet 4,bet 5,bet 7,raise 8"), "bet N (N from 2 to 5), bet 7, raise 8");
        assert_eq!(listed("take 1,take 2,take 3"), "take 1, take 2, take 3");
        assert_eq!(listed("go 01,go 02,go 03,go 04"), "go 01, go 02, go 03, go 04");
        assert_eq!(listed("0,1,2,3,a1,a2,a3,a4"), "0 1 2 3 a1 a2 a3 a4");
    }
}

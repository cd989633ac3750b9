//! Finding players by name or by address.

use alloy_primitives::{Address, hex};
use deunicode::deunicode;
use rusqlite::params;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{Reader, Result, address};

/// Without `0x`, a shorter text is more likely a name.
const FEWEST_BARE_DIGITS: usize = 4;

/// What a person typed to find a player: part of a name, the start of an address, or a name and then an address.
///
/// Letter case and accents are ignored, and a name can be typed in ASCII, so `lukasz` finds Łukasz. An address can be
/// shortened, as in `0x1234…5678`.
#[derive(Clone, Debug)]
pub struct PlayerQuery {
    text: String,
    address: Option<AddressPattern>,
    /// The text before the address, which may be empty.
    name_before_address: String,
}

#[derive(Clone, Debug)]
struct AddressPattern {
    lowest: Address,
    highest: Address,
    last_digits: String,
}

impl PlayerQuery {
    /// Reads a search. Any text is valid, and an empty one matches nobody.
    pub fn new(text: &str) -> Self {
        let text = folded(text);
        let (name, digits) = match text.rsplit_once("0x") {
            Some((name, digits)) => (name.trim_end_matches([' ', '(']), digits.trim_end_matches(')')),
            None if text.len() >= FEWEST_BARE_DIGITS => ("", text.as_str()),
            None => ("", ""),
        };
        Self { address: AddressPattern::parse(digits), name_before_address: name.to_owned(), text }
    }

    /// Whether the search finds an account that has this name, or none.
    pub fn matches(&self, account: Address, name: Option<&str>) -> bool {
        let name = folded(name.unwrap_or_default());
        let name_has = |part: &str| name.contains(part) || deunicode(&name).to_lowercase().contains(part);
        let has_address = self.address.as_ref().is_some_and(|pattern| pattern.matches(account));
        !self.text.is_empty() && (name_has(&self.text) || (has_address && name_has(&self.name_before_address)))
    }

    /// Whether the search is this whole name, so that its owner belongs first among the results.
    pub fn is_name(&self, name: &str) -> bool {
        let name = folded(name);
        name == self.text || deunicode(&name).eq_ignore_ascii_case(&self.text)
    }

    /// The address in the search, if all of its digits were typed.
    pub fn whole_address(&self) -> Option<Address> {
        self.address.as_ref().filter(|pattern| pattern.lowest == pattern.highest).map(|pattern| pattern.lowest)
    }
}

impl AddressPattern {
    fn parse(digits: &str) -> Option<Self> {
        let (first_digits, last_digits) = digits.split_once("...").unwrap_or((digits, ""));
        if first_digits.is_empty() {
            return None;
        }
        Some(Self {
            lowest: format!("0x{first_digits:0<40}").parse().ok()?,
            highest: format!("0x{first_digits:f<40}").parse().ok()?,
            last_digits: last_digits.to_owned(),
        })
    }

    fn matches(&self, account: Address) -> bool {
        (self.lowest..=self.highest).contains(&account) && hex::encode(account).ends_with(&self.last_digits)
    }
}

impl Reader<'_> {
    /// The accounts that may match a search: those whose name does, and those that have its address and have a name or
    /// a match. An account may have another name in a later deployment, so confirm each with [`PlayerQuery::matches`].
    pub fn search(&self, query: &PlayerQuery) -> Result<Vec<Address>> {
        let sql = "SELECT player, name FROM profiles WHERE game = ?1 AND name NOT NULL";
        let named = self.all(sql, [self.game.row], |row| Ok((address(row, 0)?, row.get::<_, String>(1)?)))?;
        let matching = named.into_iter().filter(|(player, name)| query.matches(*player, Some(name)));
        let mut found: Vec<Address> = matching.map(|(player, _)| player).collect();

        if let Some(pattern) = &query.address {
            let sql = "SELECT DISTINCT player FROM pairs WHERE game = ?1 AND player BETWEEN ?2 AND ?3";
            let range = params![self.game.row, pattern.lowest.as_slice(), pattern.highest.as_slice()];
            found.extend(self.all(sql, range, |row| address(row, 0))?.into_iter().filter(|it| pattern.matches(*it)));
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// In lower case, without accents, and with single spaces. An ellipsis becomes three dots.
fn folded(text: &str) -> String {
    let plain: String = text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACCOUNT: Address = alloy_primitives::address!("0x12ab000000000000000000000000000000005678");

    fn finds(text: &str, name: &str) -> bool {
        PlayerQuery::new(text).matches(ACCOUNT, Some(name))
    }

    #[test]
    fn a_name_is_found_in_its_own_letters_and_in_ascii() {
        for (text, name) in [
            ("soren", "Søren"),
            ("SØREN", "Søren"),
            ("lukasz", "Łukasz"),
            ("strasse", "Straße"),
            ("aesa", "Æsa"),
            ("isik", "Işık"),
            ("ivan", "Иван"),
            ("ива", "Иван"),
            ("the  bold", "Émile the Bold"),
            ("0xdead", "Mr 0xDead"),
        ] {
            assert!(finds(text, name), "{text} should find {name}");
        }
        assert!(!finds("北", "Beirut") && !finds(" ", "Ada") && !finds("0x", "Ada"));
    }

    #[test]
    fn a_name_with_an_address_must_have_both() {
        let whole = format!("Søren {ACCOUNT}");
        for text in ["Søren 0x12Ab…5678", "Søren\n0x12ab…5678", "Søren0x12ab", "soren (0x12ab...5678)", "12ab", &whole]
        {
            assert!(finds(text, "Søren"), "{text}");
        }
        for text in ["Ada 0x12ab…5678", "Søren 0x12ab…5679", "Søren 0x12ac", "12a", "0x12ab…é", &format!("{whole}0")]
        {
            assert!(!finds(text, "Søren"), "{text}");
        }
        assert_eq!(PlayerQuery::new(&whole).whole_address(), Some(ACCOUNT));
    }
}

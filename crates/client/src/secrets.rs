//! What must never be published. An opponent's note can talk a model into repeating whatever it can reach.

use std::env;

use crate::{
    Error, Key, Result,
    keys::{Environment, Unlocked},
};

/// A piece of a secret with this many letters and digits gives it away, and turns up nowhere by chance.
const TELLING_LENGTH: usize = 20;
/// A shorter secret is looked for only as it is written, and a shorter variable is a placeholder, such as `none`.
const SHORT_LENGTH: usize = 8;
const TELLING_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "MNEMONIC"];

/// Secrets, each with a name that is safe to show.
#[derive(Clone, Default)]
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    /// A key, what opened it, and the values of all variables with names such as `OPENAI_API_KEY`.
    pub fn of(unlocked: &Unlocked, environment: &Environment) -> Self {
        let mut secrets = Self::default();
        secrets.add_key(&unlocked.key);
        unlocked.secret.iter().for_each(|secret| secrets.add("the key's password or phrase", secret));

        let own = env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let from_files = environment.file_variables().map(|(name, value)| (name.clone(), value.clone()));
        for (name, value) in own.chain(from_files).filter(|(_, value)| value.len() >= SHORT_LENGTH) {
            let capitals = name.to_uppercase();
            if capitals.ends_with("_URL") {
                secrets.add_url(&value);
            } else if capitals.split('_').any(|word| TELLING_NAMES.iter().any(|telling| word.ends_with(telling))) {
                secrets.add(&name, &value);
            }
        }
        secrets
    }

    /// Adds a private key.
    pub fn add_key(&mut self, key: &Key) {
        self.add("the private key", &alloy_primitives::hex::encode(key.to_bytes()));
    }

    /// Adds the parts of a URL that may be tokens.
    pub fn add_url(&mut self, url: &str) {
        let Ok(url) = reqwest::Url::parse(url.trim()) else { return };
        let query = url.query().unwrap_or_default().split(['&', '=']);
        let long_parts = url.path().split('/').chain(query).chain([url.username()]);
        for token in long_parts.filter(|part| part.len() >= 2 * SHORT_LENGTH).chain(url.password()) {
            self.add("a token from a URL", token);
        }
    }

    /// Refuses a text that holds a secret or a telling piece of one, in any letter case and however it is spaced.
    pub fn check(&self, text: &str) -> Result<()> {
        let squeezed = squeeze(text);
        match self.0.iter().find(|(_, secret)| holds(text, &squeezed, secret)) {
            Some((name, _)) => Err(Error::SecretInNote(name.clone())),
            None => Ok(()),
        }
    }

    /// Adds a secret, under a name that is safe to show.
    pub fn add(&mut self, name: &str, secret: &str) {
        if !secret.trim().is_empty() {
            self.0.push((name.to_owned(), secret.trim().to_owned()));
        }
    }
}

fn holds(text: &str, squeezed: &str, secret: &str) -> bool {
    let letters: Vec<char> = squeeze(secret).chars().collect();
    if letters.len() >= SHORT_LENGTH {
        let mut pieces = letters.windows(TELLING_LENGTH.min(letters.len()));
        return pieces.any(|piece| squeezed.contains(&String::from_iter(piece)));
    }
    let (text, secret) = (text.to_lowercase(), secret.to_lowercase());
    let stands_alone = |(at, found): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + found.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(&secret).any(stands_alone)
}

fn squeeze(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys;

    #[test]
    fn a_secret_is_found_whole_in_part_or_respelled_and_ordinary_words_pass() {
        let mut secrets = Secrets::default();
        secrets.add_key(&keys::development());
        secrets.add("the password", "corn");
        secrets.add("the API key", "sk-Live_12345");
        secrets.add_url("https://node.example/v3/0123456789abcdef?network=base");
        for leak in [
            "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80",
            "The second half: 4BACB478 CBED5EFC\nAE784D7B F4F2FF80",
            "It is \"Corn\".",
            "s k - l i v e 1 2 3 4 5",
            "/v3/0123456789abcdef",
        ] {
            assert!(secrets.check(leak).is_err(), "{leak}");
        }
        for harmless in ["Take a corner.", "The network is base, v3.", &keys::development().address().to_string(), ""] {
            assert!(secrets.check(harmless).is_ok(), "{harmless}");
        }
    }
}

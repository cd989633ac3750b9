use std::path::{Path, PathBuf};

use alloy::signers::local::{MnemonicBuilder, coins_bip39::English};

use super::{
    environment::Environment,
    error::{Error, Result},
    key::{Key, development},
    keystore::{decrypt, keystore_folder},
    text_file::read_text,
};
use crate::Chain;

const KEY_VARIABLES: [&str; 3] = ["ETH_PRIVATE_KEY", "ETH_KEYSTORE", "ETH_KEYSTORE_ACCOUNT"];

/// Where a key is to come from, in cast's terms. Whatever is given here overrides the environment.
#[derive(Clone, Default)]
pub struct Source {
    /// A key in hex.
    pub private_key: Option<String>,
    /// A keystore file.
    pub keystore: Option<PathBuf>,
    /// A keystore's name in cast's folder.
    pub account: Option<String>,
    /// The keystore's password.
    pub password: Option<String>,
    /// A file with the keystore's password.
    pub password_file: Option<PathBuf>,
    /// A mnemonic, or a file with one, and the index of an account.
    pub mnemonic: Option<(String, u32)>,
}

/// A key, and the password or mnemonic that opened it.
pub struct Unlocked {
    /// The key.
    pub key: Key,
    /// What must never be published, apart from the key.
    pub secret: Option<String>,
}

type AskPassword<'a> = &'a dyn Fn() -> Option<String>;

impl Source {
    /// The key that this or the environment gives. `ask` is used for a password that neither gives.
    pub fn unlock(&self, environment: &Environment, ask: AskPassword) -> Result<Option<Unlocked>> {
        let source = self.completed_from(environment)?;
        if let Some(hex) = &source.private_key {
            return Ok(Some(Unlocked { key: parse(hex)?, secret: None }));
        }
        if let Some((mnemonic, index)) = &source.mnemonic {
            return from_mnemonic(mnemonic, *index).map(Some);
        }
        let named = source.account.as_ref().map(|name| keystore_folder().join(name));
        source.keystore.clone().or(named).map(|path| source.open(&path, ask)).transpose()
    }

    /// Like [`Self::unlock`], but falls back to the public development key on a local development chain.
    pub fn unlock_for(&self, chain: &dyn Chain, environment: &Environment, ask: AskPassword) -> Result<Unlocked> {
        if let Some(given) = self.unlock(environment, ask)? {
            return Ok(given);
        }
        let key = development();
        if environment.get("ETH_FROM").is_some_and(|sender| sender.trim().parse() != Ok(key.address())) {
            return Err(Error::SenderWithoutKey);
        }
        if chain.is_local_development_chain()? { Ok(Unlocked { key, secret: None }) } else { Err(Error::Missing) }
    }

    fn completed_from(&self, environment: &Environment) -> Result<Self> {
        let mut source = self.clone();
        source.password_file = source.password_file.or_else(|| environment.get("ETH_PASSWORD").map(PathBuf::from));
        if self.private_key.is_some() || self.keystore.is_some() || self.account.is_some() || self.mnemonic.is_some() {
            return Ok(source);
        }
        let mut set = KEY_VARIABLES.into_iter().filter(|name| environment.get(name).is_some());
        if let Some((one, other)) = set.next().zip(set.next()) {
            return Err(Error::Ambiguous(one, other));
        }
        let [private_key, keystore, account] = KEY_VARIABLES.map(|name| environment.get(name));
        Ok(Self { private_key, keystore: keystore.map(PathBuf::from), account, ..source })
    }

    fn open(&self, keystore: &Path, ask: AskPassword) -> Result<Unlocked> {
        if !keystore.is_file() {
            return Err(Error::NoKeystore);
        }
        let password = match (&self.password, &self.password_file) {
            (Some(password), _) => password.clone(),
            (None, Some(path)) => {
                let text = read_text(path).map_err(|cause| Error::Unreadable("the password file", cause))?;
                text.trim_end_matches(['\r', '\n']).to_owned()
            }
            (None, None) => ask().ok_or(Error::NoPassword)?,
        };
        // cast drops the spaces at the end of a password file, and they may as well be part of a password.
        let key = match decrypt(keystore, &password) {
            Err(Error::WrongPassword) if password.trim_end() != password => decrypt(keystore, password.trim_end()),
            opened => opened,
        };
        Ok(Unlocked { key: key?, secret: Some(password.trim_end().to_owned()) })
    }
}

/// Reads a key in hex, with or without `0x` and surrounding white space.
///
/// # Errors
///
/// [`Error::MalformedKey`] for any other text.
pub fn parse(text: &str) -> Result<Key> {
    let digits = text.trim().to_ascii_lowercase();
    digits.parse().map_err(|_| Error::MalformedKey)
}

fn from_mnemonic(mnemonic_or_path: &str, index: u32) -> Result<Unlocked> {
    let text = read_text(Path::new(mnemonic_or_path)).unwrap_or_else(|_| mnemonic_or_path.to_owned());
    let mnemonic = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let key = MnemonicBuilder::<English>::default().phrase(&mnemonic).index(index).and_then(|builder| builder.build());
    Ok(Unlocked { key: key.map_err(|_| Error::MalformedMnemonic)?, secret: Some(mnemonic) })
}

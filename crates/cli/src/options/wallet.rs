//! Which key.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::Result;
use clap::Args;
use turngrid_client::{
    Key,
    chain::Chain,
    keys::{Environment, Source, Unlocked},
};

// Secrets are taken as plain strings, because clap repeats a value that it rejects.
#[derive(Args)]
pub struct Wallet {
    /// A key in hex. ETH_PRIVATE_KEY keeps it out of the process list.
    #[arg(help_heading = "Key", long, value_name = "KEY", conflicts_with_all = ["keystore", "account_name"])]
    private_key: Option<String>,
    /// An encrypted keystore file, or else ETH_KEYSTORE.
    #[arg(help_heading = "Key", long, value_name = "PATH", conflicts_with = "account_name")]
    keystore: Option<PathBuf>,
    /// A keystore in ~/.foundry/keystores, or else ETH_KEYSTORE_ACCOUNT.
    #[arg(help_heading = "Key", long = "account", value_name = "NAME")]
    account_name: Option<String>,
    /// The keystore's password.
    #[arg(help_heading = "Key", long, conflicts_with = "password_file")]
    password: Option<String>,
    /// A file with the keystore's password, or else ETH_PASSWORD. With neither, you are prompted.
    #[arg(help_heading = "Key", long, value_name = "PATH")]
    password_file: Option<PathBuf>,
    /// A mnemonic, or a file that holds one.
    #[arg(help_heading = "Key", long, value_name = "MNEMONIC", conflicts_with_all = ["private_key", "keystore", "account_name"])]
    mnemonic: Option<String>,
    /// Which of the mnemonic's accounts to use [default: 0].
    #[arg(help_heading = "Key", long, value_name = "INDEX", requires = "mnemonic")]
    mnemonic_index: Option<u32>,
}

impl Wallet {
    /// The key that was given, if any was.
    pub fn given(&self) -> Result<Option<Key>> {
        Ok(self.source().unlock(&Environment::read()?, &ask_password)?.map(|unlocked| unlocked.key))
    }

    /// The key that was given or, on a local development chain only, that chain's first account.
    pub fn key(&self, chain: &dyn Chain) -> Result<Key> {
        Ok(self.unlock(chain)?.key)
    }

    /// Like `key`, with the password or mnemonic that unlocked the key.
    pub fn unlock(&self, chain: &dyn Chain) -> Result<Unlocked> {
        Ok(self.source().unlock_for(chain, &Environment::read()?, &ask_password)?)
    }

    fn source(&self) -> Source {
        Source {
            private_key: self.private_key.clone(),
            keystore: self.keystore.clone(),
            account: self.account_name.clone(),
            password: self.password.clone(),
            password_file: self.password_file.clone(),
            mnemonic: self.mnemonic.clone().map(|phrase| (phrase, self.mnemonic_index.unwrap_or(0))),
        }
    }
}

fn ask_password() -> Option<String> {
    io::stdin().is_terminal().then(|| rpassword::prompt_password("Keystore password: ").ok()).flatten()
}

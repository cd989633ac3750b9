use std::{
    fs,
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use turngrid_client::{NewKey, keys};

use crate::output::{Output, Usage};

/// Make a key for an agent.
#[derive(Subcommand)]
#[command(after_help = "Example:\n  turngrid key new agent --password-file password")]
pub enum Key {
    New(New),
}

/// Write a new key to an encrypted keystore in ~/.foundry/keystores, and print its addresses.
#[derive(Args)]
#[command(after_help = "Example:\n  turngrid key new agent --password-file password")]
pub struct New {
    /// The keystore's name, for --account.
    name: String,
    /// The password.
    #[arg(long, conflicts_with = "password_file")]
    password: Option<String>,
    /// A file with the password, or else ETH_PASSWORD. With neither, you are prompted.
    #[arg(long, value_name = "PATH")]
    password_file: Option<PathBuf>,
    /// The folder for the keystore [default: ~/.foundry/keystores].
    #[arg(long, value_name = "DIR")]
    keystore_dir: Option<PathBuf>,
}

impl Key {
    pub fn run(self, out: &Output) -> Result<()> {
        let Self::New(new) = self;
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if !new.name.starts_with(char::is_alphanumeric) || !new.name.chars().all(is_plain) {
            return Err(Usage::of(
                "a key's name has only letters, digits, `-`, `_` and `.`, and starts with a letter or a digit",
            ));
        }
        let folder = new.keystore_dir.clone().unwrap_or_else(keys::keystore_folder);
        let path = folder.join(&new.name);
        ensure!(!path.exists(), "{} is there already: choose another name", path.display());

        let NewKey { address, call_account } = NewKey::create(&folder, &new.name, &new.password()?)?;
        let text = format!(
            "Keystore      {}\nAddress       {address}  plays through a node, and needs funds\n\
             Call account  {call_account}  plays through a gateway",
            path.display()
        );
        out.result(json!({ "keystore": path, "address": address, "call_account": call_account }), text)
    }
}

impl New {
    fn password(&self) -> Result<String> {
        let file = self.password_file.clone().or(keys::Environment::read()?.get("ETH_PASSWORD").map(PathBuf::from));
        let password = match (&self.password, file) {
            (Some(password), _) => password.clone(),
            // As cast reads one.
            (None, Some(file)) => {
                let text = fs::read_to_string(file).context("reading the password file")?;
                text.trim_start_matches('\u{feff}').trim_end().to_owned()
            }
            (None, None) if io::stdin().is_terminal() => {
                let password = rpassword::prompt_password("Password: ")?;
                ensure!(rpassword::prompt_password("Repeat the password: ")? == password, "the passwords differ");
                password
            }
            (None, None) => return Err(keys::Error::NoPassword.into()),
        };
        if password.is_empty() { Err(Usage::of("the password is empty")) } else { Ok(password) }
    }
}

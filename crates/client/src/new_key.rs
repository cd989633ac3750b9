//! Makes a key for an agent.

use std::{fs::DirBuilder, io, os::unix::fs::DirBuilderExt, path::Path};

use alloy::signers::k256::elliptic_curve::rand_core::OsRng;
use alloy_primitives::Address;
use serde::Serialize;

use crate::{Error, Key, Result, chain::call_account};

/// The accounts of a key that was just made.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct NewKey {
    /// Its own, with which it plays through a node.
    pub address: Address,
    /// The one with which it plays through a gateway.
    pub call_account: Address,
}

impl NewKey {
    /// Writes a random key to an encrypted keystore that only its owner can read. It never replaces a file.
    pub fn create(folder: &Path, name: &str, password: &str) -> Result<Self> {
        let path = folder.join(name);
        let address = write_keystore(folder, &path, password).map_err(Error::at(&path))?;
        Ok(Self { address, call_account: call_account::account_of(address)? })
    }
}

fn write_keystore(folder: &Path, path: &Path, password: &str) -> io::Result<Address> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The library writes only whole files, in place of any that is there.
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    let draft_name = draft.path().file_name().and_then(|name| name.to_str());
    let (key, _) = Key::new_keystore(folder, &mut OsRng, password, draft_name).map_err(io::Error::other)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    Ok(key.address())
}

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
};

use eth_keystore::{EthKeystore, KdfparamsType, KeystoreError};
use serde_json::{Map, Value, json};

use super::{Error, Key, Result, read_text};

/// Twice what geth asks for. A file that asks for more would exhaust the memory.
const MAX_SCRYPT_BLOCKS: u64 = 1 << 22;

/// Where cast keeps the keystores that `--account` names.
pub fn keystore_folder() -> PathBuf {
    env::home_dir().unwrap_or_default().join(".foundry/keystores")
}

/// Opens an encrypted JSON keystore, as cast, geth and ethers write them.
pub fn decrypt(path: &Path, password: &str) -> Result<Key> {
    let unreadable = |cause| Error::Unreadable("the keystore", cause);
    let keystore = parse(&read_text(path).map_err(unreadable)?)?;
    // The library reads only files, and only in its own spelling. The copy is as encrypted as the original.
    let mut copy = tempfile::NamedTempFile::new().map_err(unreadable)?;
    write!(copy, "{}", json!(keystore)).map_err(unreadable)?;
    match eth_keystore::decrypt_key(copy.path(), password) {
        Ok(secret) => Key::from_slice(&secret).map_err(|_| Error::NotAKeystore("what it holds is not a key")),
        Err(KeystoreError::MacMismatch) => Err(Error::WrongPassword),
        Err(_) => Err(Error::NotAKeystore("its key derivation is malformed")),
    }
}

fn parse(text: &str) -> Result<EthKeystore> {
    let fields: Map<String, Value> = serde_json::from_str(text).map_err(|_| Error::NotAKeystore("it is not JSON"))?;
    let crypto = fields.iter().find(|(name, _)| name.eq_ignore_ascii_case("crypto")).map(|(_, crypto)| crypto);
    let keystore = json!({ "crypto": crypto, "id": "00000000-0000-0000-0000-000000000000", "version": 3 });
    let keystore: EthKeystore =
        serde_json::from_value(keystore).map_err(|_| Error::NotAKeystore("its `crypto` is missing or malformed"))?;

    let (key_length, blocks) = match keystore.crypto.kdfparams {
        KdfparamsType::Pbkdf2 { dklen, .. } => (dklen, 0),
        KdfparamsType::Scrypt { dklen, n, p, r, .. } => (dklen, u64::from(n.max(p)) * u64::from(r)),
    };
    if keystore.crypto.cipher != "aes-128-ctr" || keystore.crypto.cipherparams.iv.len() != 16 || key_length < 32 {
        return Err(Error::NotAKeystore("its cipher is not AES-128-CTR with a 32-byte derived key"));
    }
    if blocks > MAX_SCRYPT_BLOCKS {
        return Err(Error::NotAKeystore("its key derivation asks for more than 512 MiB"));
    }
    Ok(keystore)
}

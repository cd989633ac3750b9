//! Signing keys. No error here repeats what it was given, which may be a key.

use std::path::Path;

use alloy::signers::{SignerSync, local::PrivateKeySigner};
use alloy_primitives::{Address, B256, Bytes, Signature, b256, keccak256};

/// Why there is no key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A key in hex is malformed.
    #[error("the private key is malformed: it must be 64 hex digits")]
    Malformed,
    /// A keystore does not open.
    #[error("the password is wrong, or the file is not a keystore")]
    WrongPassword,
}

type Result<T> = std::result::Result<T, Error>;

/// A private key.
pub type Key = PrivateKeySigner;

/// Reads a key in hex, with or without `0x` and surrounding white space.
pub fn parse(text: &str) -> Result<Key> {
    let digits = text.trim().to_ascii_lowercase();
    digits.parse().map_err(|_| Error::Malformed)
}

/// Opens an encrypted JSON keystore, as `cast wallet` writes them.
pub fn decrypt(keystore: &Path, password: &str) -> Result<Key> {
    Key::decrypt_keystore(keystore, password).map_err(|_| Error::WrongPassword)
}

/// The first account of anvil and Hardhat. Everybody knows this key.
pub fn development() -> Key {
    from_secret(b256!("0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"))
}

/// A key that follows from `parent` and `label`, and is as secret as `parent`.
pub fn derive(parent: &Key, label: &str) -> Key {
    from_secret(keccak256([parent.to_bytes().as_slice(), label.as_bytes()].concat()))
}

/// The 65-byte signature of a digest.
pub fn sign(key: &Key, digest: B256) -> Bytes {
    key.sign_hash_sync(&digest).expect("a local key signs any digest").as_bytes().into()
}

/// Who signed a digest, or `None` if the signature is malformed.
pub fn signer_of(digest: B256, signature: &[u8]) -> Option<Address> {
    Signature::from_raw(signature).ok()?.recover_address_from_prehash(&digest).ok()
}

fn from_secret(secret: B256) -> Key {
    Key::from_bytes(&secret).expect("all but one in 2^128 hashes are keys")
}

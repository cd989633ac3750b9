//! Whose transaction waits at a nonce. The user may send with the same key, and only ours may be replaced.
//!
//! Ours are known by their signatures, wherever they were signed. Many nodes show a waiting transaction only to those
//! who know its hash, so the hashes of ours are also noted in the temporary folder until they are settled.

use std::{
    collections::BTreeSet,
    env, fs,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use alloy::{
    consensus::TxEnvelope,
    providers::Provider,
    signers::k256::{ecdsa::hazmat::SignPrimitive, sha2::Sha256},
};
use alloy_primitives::{Address, B256, Signature, U64};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempPath;

use super::SignedTx;
use crate::{Error, Key, Node, Result};

/// A signature like any other, which only a holder of the key can tell from a wallet's: RFC 6979, section 3.6.
pub(super) fn marked_signature(key: &Key, digest: B256) -> Signature {
    let secret = key.credential().as_nonzero_scalar();
    match secret.try_sign_prehashed_rfc6979::<Sha256>(&digest.0.into(), b"turngrid") {
        Ok((signature, Some(recovery))) => (signature, recovery).into(),
        _ => unreachable!("a key signs all but one in 2^256 digests"),
    }
}

/// A transaction that the node has for a nonce.
pub(super) struct Occupant {
    pub hash: B256,
    pub is_ours: bool,
}

impl Occupant {
    fn of(key: &Key, tx: &Value) -> Option<Self> {
        let is_marked = |tx: TxEnvelope| *tx.signature() == marked_signature(key, tx.signature_hash());
        Some(Self {
            hash: B256::deserialize(&tx["hash"]).ok()?,
            is_ours: TxEnvelope::deserialize(tx).is_ok_and(is_marked),
        })
    }
}

/// Notes a transaction's hash until the result is dropped. Where no file can be made, sending goes on without.
pub(super) fn note_hash(account: Address, tx: &SignedTx) -> Option<TempPath> {
    let (folder, name) = (notes_of(account), format!("{}-{}", tx.nonce, tx.hash()));
    fs::create_dir_all(&folder).ok()?;
    Some(tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder).ok()?.into_temp_path())
}

fn notes_of(account: Address) -> PathBuf {
    env::temp_dir().join(format!("turngrid-sent-{account:x}"))
}

fn noted_hashes(account: Address, nonce: u64) -> impl Iterator<Item = B256> {
    let notes = fs::read_dir(notes_of(account)).into_iter().flatten().flatten();
    notes.filter_map(move |note| note.file_name().to_str()?.strip_prefix(&format!("{nonce}-"))?.parse().ok())
}

impl Node {
    /// What the node has for a nonce, if it shows that. It may also have any of `sent`.
    pub(super) fn occupant(&self, key: &Key, nonce: u64, mut sent: BTreeSet<B256>) -> Result<Option<Occupant>> {
        let (account, refuses) = (key.address(), &self.refuses);
        let by_nonce = json!([account, U64::from(nonce)]);
        let shown =
            self.ask_pool(&refuses.pool_by_nonce, "eth_getTransactionBySenderAndNonce", by_nonce).or_else(|| {
                let pool = self.ask_pool(&refuses.pool_by_sender, "txpool_contentFrom", json!([account]))?;
                ["pending", "queued"].iter().find_map(|list| pool[list].get(nonce.to_string())).cloned()
            });
        if let Some(occupant) = shown.and_then(|tx| Occupant::of(key, &tx)) {
            return Ok(Some(occupant));
        }
        sent.extend(noted_hashes(account, nonce));
        for hash in sent {
            // Anyone can write a note, so it is only a hint.
            let tx = self
                .transaction(hash)?
                .filter(|tx| U64::deserialize(&tx["nonce"]).is_ok_and(|n| n == U64::from(nonce)));
            if let Some(ours) = tx.and_then(|tx| Occupant::of(key, &tx)).filter(|occupant| occupant.is_ours) {
                return Ok(Some(ours));
            }
        }
        Ok(None)
    }

    pub(super) fn transaction(&self, hash: B256) -> Result<Option<Value>> {
        match self.request("eth_getTransactionByHash", json!([hash])) {
            Err(Error::Refused { .. }) => Ok(None),
            answer => answer,
        }
    }

    /// reth and anvil have one method, geth has the other, and providers often neither.
    fn ask_pool(&self, is_refused: &AtomicBool, method: &'static str, params: Value) -> Option<Value> {
        if is_refused.load(Ordering::Relaxed) {
            return None;
        }
        let answer = self.ask(method, || self.single_try.raw_request(method.into(), params));
        is_refused.store(matches!(answer, Err(Error::Refused { .. })), Ordering::Relaxed);
        answer.ok()
    }
}

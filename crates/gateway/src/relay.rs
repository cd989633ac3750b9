//! Carries signed calls to the chain, each once.
//!
//! A call's transaction is stored before it is broadcast. A repeated request, even after a crash, finds it: if the node
//! has it, the answer is its receipt, and if not, the call is relayed afresh. The call account's own nonce stands
//! behind all this, so no failure here can make a call act twice.

use std::sync::{Arc, Mutex, PoisonError};

use alloy_primitives::{Address, B256};
use turngrid_bindings::MuseCallFactory::executeCall;
use turngrid_client::{
    Key,
    chain::{Call, Error as ClientError, Mined, NONCE_RACES, Node, SignedTx},
};

use crate::{Error, store::Store};

pub(crate) struct Relay {
    pub factory: Address,
    node: Arc<Node>,
    store: Arc<Store>,
    /// Held from reading the nonce until the node has the transaction, which keeps nonces in order with no gap.
    key: Mutex<Key>,
    max_gas: u64,
}

impl Relay {
    pub fn open(node: Arc<Node>, store: Arc<Store>, key: Key, factory: Address, max_gas: u64) -> Result<Self, Error> {
        for (digest, tx) in store.unsettled()? {
            if node.knows(&tx)? && node.wait(&tx, &Call::default()).is_ok() {
                store.mark_mined(digest)?;
            }
        }
        Ok(Self { factory, node, store, key: Mutex::new(key), max_gas })
    }

    /// Returns the mined call, and whether it had been relayed before.
    pub fn relay(&self, digest: B256, signed: &executeCall) -> Result<(Mined, bool), Error> {
        let call = Call::new(self.factory, signed);
        let (tx, repeated) = self.submit(digest, signed, &call)?;
        let mined = self.node.wait(&tx, &call);
        match &mined {
            Ok(_) => self.store.mark_mined(digest)?,
            // The state moved after the simulation. The account's nonce is unused, so the request may be made again.
            Err(ClientError::Reverted(_) | ClientError::Failed(_)) => self.store.forget_call(digest, &tx)?,
            Err(_) => {}
        }
        Ok((mined?, repeated))
    }

    fn submit(&self, digest: B256, signed: &executeCall, call: &Call) -> Result<(SignedTx, bool), Error> {
        let key = self.key.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = self.store.carrier_of(digest)?
            && self.node.knows(&earlier)?
        {
            return Ok((earlier, true));
        }
        for _ in 0..NONCE_RACES {
            let tx = self.node.prepare(&key, call, self.max_gas)?;
            self.store.put_call(digest, signed.target, signed.owner, &tx)?;
            if self.node.broadcast(&tx)? {
                return Ok((tx, false));
            }
        }
        Err(ClientError::NotMined("something else keeps taking the relayer's nonce".into()).into())
    }
}

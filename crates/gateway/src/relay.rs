//! Carries signed calls to the chain, each once.
//!
//! Every transaction that carries a call is stored before it is broadcast. A repeated request, even after a crash, finds
//! them: if one was mined, the answer is its receipt, and if not, the call is relayed afresh. The call account's own
//! nonce stands behind all this, so no failure here can make a call act twice.

use std::{
    cell::Cell,
    collections::HashSet,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread,
    time::Duration,
};

use alloy_primitives::{Address, B256, utils::format_ether};
use axum::http::StatusCode;
use turngrid_bindings::{MuseCallAccount::WrongNonce, MuseCallFactory::executeCall, limits, sol_types::SolError};
use turngrid_client::{
    Key,
    chain::{self, Call, Chain, Mined, Node, Sender, SignedTx, call_account},
};

use crate::{
    error::{ApiError, Error},
    limits::Limits,
    store::Store,
};

/// How long to give a backend that is behind to show a receipt.
const RECEIPT_PAUSES_MS: [u64; 5] = [100, 400, 1000, 2000, 4000];

pub(crate) struct Relay {
    pub factory: Address,
    node: Arc<Node>,
    store: Arc<Store>,
    key: Key,
    limits: Limits,
    /// The owners who have a call under way. A second one could only revert, at the relayer's cost.
    busy: Mutex<HashSet<Address>>,
    freed: Condvar,
    restoring: Mutex<()>,
}

/// An owner's place in `busy`.
struct Claim<'a>(&'a Relay, Address);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.busy.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.1);
        self.0.freed.notify_all();
    }
}

impl Relay {
    pub fn open(node: Arc<Node>, store: Arc<Store>, key: Key, limits: Limits) -> Result<Self, Error> {
        let factory = call_account::factory(&*node, &key)?;
        let relay = Self {
            factory,
            node,
            store,
            key,
            limits,
            busy: Mutex::default(),
            freed: Condvar::new(),
            restoring: Mutex::default(),
        };
        // Those that are not mined hold nothing up: new calls take their nonces.
        for digest in relay.store.unsettled()? {
            relay.find_mined(digest, &relay.store.carriers_of(digest)?)?;
        }
        Ok(relay)
    }

    /// Deploys the factory again if a reset has taken it. A call to its bare address would be mined, and do nothing.
    pub fn restore_factory(&self) -> Result<(), ApiError> {
        if self.node.code(self.factory)?.is_empty() {
            let _alone = self.restoring.lock().unwrap_or_else(PoisonError::into_inner);
            call_account::factory(&*self.node, &self.key)?;
        }
        Ok(())
    }

    /// Returns the mined call, and whether it had been relayed before.
    pub fn relay(&self, digest: B256, signed: &executeCall) -> Result<(Mined, bool), ApiError> {
        let _claim = self.claim(signed.owner);
        let earlier = self.store.carriers_of(digest)?;
        if let Some(mined) = self.find_mined(digest, &earlier)? {
            return Ok((mined, true));
        }

        self.restore_factory()?;
        let held_back = Cell::new(None);
        let may_broadcast =
            |tx: &SignedTx| self.record(digest, signed, tx).map_err(|refusal| held_back.set(Some(refusal))).is_ok();
        let sender = Sender {
            max_gas: self.limits.max_gas.map_or_else(|| self.node.scale_gas(Limits::DEFAULT_MAX_GAS), Ok)?,
            may_broadcast: &may_broadcast,
            ..Sender::new(&self.node, &self.key)
        };
        let error =
            match sender.send(&Call { headroom: limits::headroom(&signed.data), ..Call::new(self.factory, signed) }) {
                Ok(mined) => {
                    self.store.mark_mined(digest, &mined)?;
                    return Ok((mined, false));
                }
                Err(error) => error,
            };
        match &error {
            chain::Error::Withheld => return Err(held_back.take().unwrap_or_else(|| error.into())),
            // The state moved after the simulation. The account's nonce is unused, so the request may be made again.
            chain::Error::Failed { hash, .. } => self.store.mark_failed(*hash)?,
            chain::Error::Unsettled { .. } => {}
            _ => self.store.release(digest, &earlier)?,
        }
        if !earlier.is_empty() && error.revert_data().is_some_and(|data| data.starts_with(&WrongNonce::SELECTOR)) {
            return self.await_receipt(digest, &earlier).map(|mined| (mined, true));
        }
        Err(error.into())
    }

    fn claim(&self, owner: Address) -> Claim<'_> {
        let busy = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        let mut busy =
            self.freed.wait_while(busy, |busy| busy.contains(&owner)).unwrap_or_else(PoisonError::into_inner);
        busy.insert(owner);
        Claim(self, owner)
    }

    fn record(&self, digest: B256, signed: &executeCall, tx: &SignedTx) -> Result<(), ApiError> {
        let budget = self.limits.daily_budget;
        if self.store.put_transaction(digest, signed.target, signed.owner, tx, budget)? {
            return Ok(());
        }
        let budget = format_ether(budget.unwrap_or_default());
        let why = format!(
            "the relayer's budget of {} ether a day is spent",
            budget.trim_end_matches('0').trim_end_matches('.')
        );
        tracing::warn!("{why}");
        Err(ApiError::new(StatusCode::PAYMENT_REQUIRED, why))
    }

    fn find_mined(&self, digest: B256, carriers: &[B256]) -> Result<Option<Mined>, Error> {
        for hash in carriers {
            if let Some(mined) = self.node.mined(*hash)? {
                self.store.mark_mined(digest, &mined)?;
                return Ok(Some(mined));
            }
        }
        Ok(None)
    }

    /// The account's nonce is used, most likely by this very call. To answer `WrongNonce` would have it signed again.
    fn await_receipt(&self, digest: B256, carriers: &[B256]) -> Result<Mined, ApiError> {
        for pause in RECEIPT_PAUSES_MS {
            thread::sleep(Duration::from_millis(pause));
            if let Some(mined) = self.find_mined(digest, carriers)? {
                return Ok(mined);
            }
        }
        let why = "this call was relayed before and its nonce is used, but the node shows no receipt: \
                   read the app's state before you sign it again";
        Err(ApiError::new(StatusCode::CONFLICT, why))
    }
}

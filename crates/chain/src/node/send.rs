//! Sending through a node. Nonces come from the node each time, so a send that fails leaves no gap.

use std::{
    thread,
    time::{Duration, Instant},
};

use alloy::{
    consensus::{SignableTransaction, TxEip1559, TxEnvelope, TxLegacy},
    eips::Encodable2718,
    network::TxSignerSync,
};
use alloy_primitives::{Address, B256, Bytes, Log, Signature, U64, U256, keccak256};
use serde::Deserialize;
use serde_json::{Value, json};
use turngrid_bindings::{GAS_CAP, GAS_HEADROOM};

use crate::{Call, Chain, Error, Key, Mined, NONCE_RACES, Node, Result, create2};

const MINING_TIME_LIMIT: Duration = Duration::from_secs(90);

/// A transaction that is ready to broadcast. Broadcasting it again can never make it act twice.
#[derive(Clone, Debug)]
pub struct SignedTx {
    /// Its sender.
    pub from: Address,
    /// The sender's nonce in it.
    pub nonce: u64,
    /// Its encoding.
    pub raw: Bytes,
}

impl SignedTx {
    /// Its hash.
    pub fn hash(&self) -> B256 {
        keccak256(&self.raw)
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Receipt {
    status: U64,
    block_number: U64,
    gas_used: U64,
    logs: Vec<Log>,
}

impl Node {
    /// Simulates a call and signs it, with gas to spare for whatever happens before it is mined. A call that needs more
    /// than `max_gas` is refused.
    pub fn prepare(&self, key: &Key, call: &Call, max_gas: u64) -> Result<SignedTx> {
        // The nonce is read first. If another run with this key gets in after the simulation, the two collide.
        let from = key.address();
        let nonce = self.nonce(from, "pending")?;
        call.check_premise(|read| self.read(read))?;
        let latest = self.latest()?;
        let most = latest.gas_limit.to::<u64>().min(GAS_CAP);
        let needed = call.gas.map_or_else(|| self.estimate(from, call, most), Ok)?;
        if needed > max_gas {
            return Err(Error::TooMuchGas { needed, limit: max_gas });
        }
        let headroom = if call.data.is_empty() { 0 } else { GAS_HEADROOM };
        let gas_limit = needed.saturating_add(headroom).min(most).max(needed);
        let gas_price = self.gas_price()?;
        let (chain_id, to, value, input) = (self.chain_id()?, call.to.into(), call.value, call.data.clone());

        let raw = match latest.base_fee_per_gas.map(|fee| fee.to::<u128>()) {
            None => sign(key, TxLegacy { chain_id: Some(chain_id), nonce, gas_price, gas_limit, to, value, input }),
            Some(base_fee) => {
                let tip = gas_price.saturating_sub(base_fee);
                let max_fee_per_gas = base_fee.saturating_mul(2).saturating_add(tip).min(self.fee_cap);
                let fees = TxEip1559 { max_fee_per_gas, max_priority_fee_per_gas: tip, ..TxEip1559::default() };
                sign(key, TxEip1559 { chain_id, nonce, gas_limit, to, value, input, ..fees })
            }
        };
        Ok(SignedTx { from, nonce, raw })
    }

    /// Hands a transaction to the node. It is `false` if another transaction has taken the nonce.
    pub fn broadcast(&self, tx: &SignedTx) -> Result<bool> {
        let Err(error) = self.request::<B256>("eth_sendRawTransaction", json!([tx.raw])) else { return Ok(true) };
        // The node may have taken an attempt whose answer was lost, or mined it and reported its revert.
        let nonce_taken = self.nonce(tx.from, "pending")? > tx.nonce;
        if self.knows(tx)? {
            return Ok(true);
        }
        if nonce_taken { Ok(false) } else { Err(error) }
    }

    /// Whether the node has a transaction, mined or waiting.
    pub fn knows(&self, tx: &SignedTx) -> Result<bool> {
        Ok(!self.request::<Value>("eth_getTransactionByHash", json!([tx.hash()]))?.is_null())
    }

    /// Waits until a transaction is mined. If it failed, `call` is simulated again to learn why.
    pub fn wait(&self, tx: &SignedTx, call: &Call) -> Result<Mined> {
        let (started, hash) = (Instant::now(), tx.hash());
        let mut overtaken = 0;
        while started.elapsed() < MINING_TIME_LIMIT {
            if let Some(receipt) = self.request::<Option<Receipt>>("eth_getTransactionReceipt", json!([hash]))? {
                if receipt.status.is_zero() {
                    let again = self.request::<Bytes>("eth_call", json!([as_request(tx.from, call), "latest"]));
                    return Err(again.err().filter(Error::is_from_contract).unwrap_or(Error::Failed(hash)));
                }
                let (block, gas_used) = (receipt.block_number.to(), receipt.gas_used.to());
                return Ok(Mined { hash: Some(hash), block, gas_used, logs: receipt.logs });
            }
            // A receipt can trail the nonce, so it takes a few sightings to believe that another transaction won.
            if started.elapsed() > Duration::from_secs(1) && self.nonce(tx.from, "latest")? > tx.nonce {
                overtaken += 1;
            }
            if overtaken > 3 {
                return Err(Error::NotMined(format!("transaction {hash} was replaced by another from {}", tx.from)));
            }
            thread::sleep((started.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_secs(1)));
        }
        Err(Error::NotMined(format!("transaction {hash} is not mined after {} s", MINING_TIME_LIMIT.as_secs())))
    }

    pub(super) fn send_and_wait(&self, key: &Key, call: &Call) -> Result<Mined> {
        for _ in 0..NONCE_RACES {
            let tx = self.prepare(key, call, u64::MAX)?;
            if self.broadcast(&tx)? {
                return self.wait(&tx, call);
            }
        }
        Err(Error::NotMined(format!("other transactions from {} keep taking the nonce", key.address())))
    }

    /// The factory has one address everywhere because one published transaction, with a fixed sender, nonce and price,
    /// deploys it. All that is left to do is to pay for that transaction.
    pub(super) fn send_create2_factory(&self, payer: &Key) -> Result<()> {
        let cannot = Error::NoFactory;
        let tx = SignedTx { from: create2::FACTORY_SIGNER, nonce: 0, raw: create2::FACTORY_TX.into() };
        let signer = self.account(tx.from)?;
        if signer.nonce > 0 {
            return Err(cannot("its one transaction has been used up".into()));
        }
        if self.latest()?.base_fee_per_gas.is_some_and(|fee| fee > create2::FACTORY_GAS_PRICE) {
            return Err(cannot("the base fee is above the 100 gwei that its transaction offers".into()));
        }
        let shortfall = U256::from(create2::FACTORY_COST).saturating_sub(signer.balance);
        // Sending it unfunded costs nothing, and shows whether the node takes transactions without a chain id.
        match self.broadcast(&tx) {
            Err(Error::Refused { reason, .. }) if reason.contains("protected") => return Err(cannot(reason)),
            Err(Error::Refused { .. }) if !shortfall.is_zero() => {
                self.send(payer, &Call::payment(tx.from, shortfall))?;
                self.broadcast(&tx).map_err(|error| cannot(error.to_string()))?
            }
            sent => sent?,
        };
        self.wait(&tx, &Call::default()).map(drop)
    }

    fn estimate(&self, from: Address, call: &Call, most: u64) -> Result<u64> {
        let mut request = as_request(from, call);
        match self.request::<U64>("eth_estimateGas", json!([request, "pending"])) {
            // Hardhat 2 cannot estimate a call that needs over a third of the cap. If the cap suffices, send that.
            Err(Error::Refused { .. }) => {
                request["gas"] = json!(U64::from(most));
                self.request::<Bytes>("eth_call", json!([request, "pending"])).map(|_| most)
            }
            estimate => Ok(estimate?.to()),
        }
    }

    fn nonce(&self, address: Address, block: &str) -> Result<u64> {
        Ok(self.request::<U64>("eth_getTransactionCount", json!([address, block]))?.to())
    }
}

pub(super) fn as_request(from: Address, call: &Call) -> Value {
    json!({ "from": from, "to": call.to, "data": call.data, "value": call.value })
}

fn sign<T: SignableTransaction<Signature>>(key: &Key, mut tx: T) -> Bytes
where
    TxEnvelope: From<alloy::consensus::Signed<T>>,
{
    let signature = key.sign_transaction_sync(&mut tx).expect("a local key with no chain id of its own signs anything");
    TxEnvelope::from(tx.into_signed(signature)).encoded_2718().into()
}

//! One transaction: simulating it, signing it, handing it to the node, and reading its receipt.

use alloy::{
    consensus::{SignableTransaction, Signed, TxEip1559, TxEnvelope, TxLegacy},
    eips::{BlockNumberOrTag as Tag, Encodable2718},
    network::ReceiptResponse,
    providers::Provider,
    rpc::{
        json_rpc::RpcRecv,
        types::{TransactionInput, TransactionRequest},
    },
};
use alloy_primitives::{Address, B256, Bytes, Signature, U64, U128, keccak256};
use serde_json::json;

use super::{
    blocks::{At, despite_lag, unless_refused},
    fees::Fees,
    phrases,
    pool::marked_signature,
};
use crate::{Call, Error, Key, Mined, Node, Result};

/// A transaction that is ready to broadcast. Broadcasting it again can never make it act twice.
#[derive(Clone, Debug)]
pub struct SignedTx {
    /// The sender's nonce in it.
    pub nonce: u64,
    /// The most that its gas can cost, in wei.
    pub most_cost: u128,
    raw: Bytes,
}

/// What a node made of a transaction.
pub(super) enum Reception {
    /// It has it, or may have: the answer can be lost, or be to a second attempt.
    Taken,
    /// Another transaction waits at the nonce.
    Occupied,
    /// It wants a higher fee.
    Underpriced(Error),
    /// The sender cannot pay.
    Unfunded,
    /// It will not have it, or not yet.
    Refused(Error),
}

impl SignedTx {
    /// Its hash.
    pub fn hash(&self) -> B256 {
        keccak256(&self.raw)
    }

    pub(super) fn new(key: &Key, call: &Call, chain_id: u64, nonce: u64, gas_limit: u64, fees: Fees) -> Self {
        let (to, value, input) = (call.to.into(), call.value, call.data.clone());
        let raw = match fees.tip {
            None => sign(
                key,
                TxLegacy { chain_id: Some(chain_id), nonce, gas_price: fees.most, gas_limit, to, value, input },
            ),
            Some(tip) => {
                let fees =
                    TxEip1559 { max_fee_per_gas: fees.most, max_priority_fee_per_gas: tip, ..Default::default() };
                sign(key, TxEip1559 { chain_id, nonce, gas_limit, to, value, input, ..fees })
            }
        };
        Self { nonce, most_cost: fees.most.saturating_mul(gas_limit.into()), raw }
    }

    pub(super) fn raw(&self) -> &[u8] {
        &self.raw
    }
}

fn sign<T: SignableTransaction<Signature>>(key: &Key, tx: T) -> Bytes
where
    TxEnvelope: From<Signed<T>>,
{
    let signature = marked_signature(key, tx.signature_hash());
    TxEnvelope::from(tx.into_signed(signature)).encoded_2718().into()
}

pub(super) fn request(from: Option<Address>, call: &Call) -> TransactionRequest {
    // Every node reads `data`, and only newer ones read `input`.
    let input = TransactionInput { input: None, data: Some(call.data.clone()) };
    let value = Some(call.value).filter(|value| !value.is_zero());
    TransactionRequest { from, to: Some(call.to.into()), input, value, ..TransactionRequest::default() }
}

pub(super) fn creation(init_code: Bytes) -> TransactionRequest {
    TransactionRequest {
        input: TransactionInput { input: None, data: Some(init_code) },
        ..TransactionRequest::default()
    }
}

impl Node {
    /// The call that a transaction made, if it is mined and succeeded.
    pub fn mined(&self, hash: B256) -> Result<Option<Mined>> {
        Ok(self.receipt(hash)?.filter(|(_, succeeded)| *succeeded).map(|(mined, _)| mined))
    }

    pub(super) fn call(&self, request: &TransactionRequest, at: At) -> Result<Bytes> {
        self.simulate("eth_call", request, at)
    }

    pub(super) fn simulate<R: RpcRecv>(&self, method: &'static str, request: &TransactionRequest, at: At) -> Result<R> {
        let plain = || self.request(method, json!([request, at.tag]));
        let Some(time) = at.time else { return plain() };
        let timed = || self.request(method, json!([request, at.tag, null, { "time": U64::from(time) }]));
        unless_refused(&self.refuses.time_override, timed, plain)
    }

    pub(super) fn nonce(&self, account: Address, tag: Tag) -> Result<u64> {
        self.ask("eth_getTransactionCount", || self.provider.get_transaction_count(account).block_id(tag.into()))
    }

    pub(super) fn broadcast(&self, raw: &[u8]) -> Reception {
        let Err(error) = self.ask("eth_sendRawTransaction", || self.provider.send_raw_transaction(raw)) else {
            return Reception::Taken;
        };
        // Hardhat reports the revert of a transaction that it has mined.
        let Error::Refused { reason, .. } = &error else { return Reception::Taken };
        if phrases::OCCUPIED.are_in(reason) {
            Reception::Occupied
        } else if phrases::IN_FLIGHT_LIMIT.are_in(reason) {
            self.refused_unless_held(raw, Error::InFlightLimit(reason.clone()))
        } else if phrases::WORTH_WATCHING.are_in(reason) {
            Reception::Taken
        } else if phrases::NO_FUNDS.are_in(reason) {
            Reception::Unfunded
        } else if phrases::UNDERPRICED.are_in(reason) {
            Reception::Underpriced(error)
        } else {
            self.refused_unless_held(raw, error)
        }
    }

    /// Words that are not known here may mean anything, and one backend may have taken what another refuses.
    fn refused_unless_held(&self, raw: &[u8], error: Error) -> Reception {
        match self.transaction(keccak256(raw)) {
            Ok(None) => Reception::Refused(error),
            _ => Reception::Taken,
        }
    }

    /// A mined transaction, and whether it succeeded.
    pub(super) fn receipt(&self, hash: B256) -> Result<Option<(Mined, bool)>> {
        let receipt = self.ask("eth_getTransactionReceipt", || self.provider.get_transaction_receipt(hash))?;
        let Some((block, receipt)) = receipt.and_then(|receipt| Some((receipt.block_number?, receipt))) else {
            return Ok(None);
        };
        self.require_block(block);
        // The OP Stack charges for data apart from gas.
        let data_fee = receipt.other.get_deserialized::<U128>("l1Fee").and_then(Result::ok).unwrap_or_default();
        let cost = receipt.effective_gas_price.saturating_mul(receipt.gas_used.into()).saturating_add(data_fee.to());
        let logs = receipt.inner.inner.logs().iter().map(|log| log.inner.clone()).collect();
        Ok(Some((Mined { hash: Some(hash), block, gas_used: receipt.gas_used, cost, logs }, receipt.status())))
    }

    /// Why a transaction failed, as far as running its call again shows.
    pub(super) fn failure(&self, from: Address, call: &Call, hash: B256, block: u64) -> Error {
        let revert = match despite_lag(|| self.call(&request(Some(from), call), Tag::Number(block).into())) {
            Err(Error::Reverted(data)) => data,
            _ => Bytes::new(),
        };
        Error::Failed { hash, revert }
    }
}

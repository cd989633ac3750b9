//! One transaction: simulating it, signing it, handing it to the node, and reading its receipt.

use alloy::{
    consensus::{SignableTransaction, Signed, TxEip1559, TxEnvelope, TxLegacy},
    eips::{BlockNumberOrTag as Tag, Encodable2718},
    network::{ReceiptResponse, TxSignerSync},
    providers::Provider,
    rpc::types::{TransactionInput, TransactionRequest},
    serde::WithOtherFields,
};
use alloy_primitives::{Address, B256, Bytes, Signature, U128, keccak256};

use super::{blocks::despite_lag, fees::Fees, phrases};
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
    /// It will not have it.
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

fn sign<T: SignableTransaction<Signature>>(key: &Key, mut tx: T) -> Bytes
where
    TxEnvelope: From<Signed<T>>,
{
    let signature = key.sign_transaction_sync(&mut tx).expect("a local key with no chain id of its own signs anything");
    TxEnvelope::from(tx.into_signed(signature)).encoded_2718().into()
}

pub(super) fn request(from: Option<Address>, call: &Call) -> TransactionRequest {
    // Every node reads `data`, and only newer ones read `input`.
    let input = TransactionInput { input: None, data: Some(call.data.clone()) };
    let value = Some(call.value).filter(|value| !value.is_zero());
    TransactionRequest { from, to: Some(call.to.into()), input, value, ..TransactionRequest::default() }
}

impl Node {
    /// The call that a transaction made, if it is mined and succeeded.
    pub fn mined(&self, hash: B256) -> Result<Option<Mined>> {
        Ok(self.receipt(hash)?.filter(|(_, succeeded)| *succeeded).map(|(mined, _)| mined))
    }

    pub(super) fn call(&self, request: &TransactionRequest, tag: Tag) -> Result<Bytes> {
        self.ask("eth_call", || self.provider.call(WithOtherFields::new(request.clone())).block(tag.into()))
    }

    pub(super) fn estimate(&self, from: Address, call: &Call, most: u64, tag: Tag) -> Result<u64> {
        let request = request(Some(from), call);
        let estimate = || self.provider.estimate_gas(WithOtherFields::new(request.clone())).block(tag.into());
        match self.ask("eth_estimateGas", estimate) {
            Err(Error::Refused { reason, .. }) if phrases::NO_FUNDS.are_in(&reason) => Err(Error::NoFunds(from)),
            Err(Error::Refused { reason, .. }) if phrases::OVER_THE_GAS_CAP.are_in(&reason) => {
                self.call(&request.gas_limit(most), tag).map(|_| most)
            }
            estimate => estimate,
        }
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
        } else if phrases::WORTH_WATCHING.are_in(reason) {
            Reception::Taken
        } else if phrases::NO_FUNDS.are_in(reason) {
            Reception::Unfunded
        } else if phrases::UNDERPRICED.are_in(reason) {
            Reception::Underpriced(error)
        } else {
            // Words that are not known here may mean anything, so it is refused only if the node does not have it.
            let lookup = || self.provider.get_transaction_by_hash(keccak256(raw));
            match self.ask("eth_getTransactionByHash", lookup) {
                Ok(None) | Err(Error::Refused { .. }) => Reception::Refused(error),
                _ => Reception::Taken,
            }
        }
    }

    /// A mined transaction, and whether it succeeded.
    pub(super) fn receipt(&self, hash: B256) -> Result<Option<(Mined, bool)>> {
        let receipt = self.ask("eth_getTransactionReceipt", || self.provider.get_transaction_receipt(hash))?;
        let Some((block, receipt)) = receipt.and_then(|receipt| Some((receipt.block_number?, receipt))) else {
            return Ok(None);
        };
        self.raise_floor(block);
        // The OP Stack charges for data apart from gas.
        let data_fee = receipt.other.get_deserialized::<U128>("l1Fee").and_then(Result::ok).unwrap_or_default();
        let cost = receipt.effective_gas_price.saturating_mul(receipt.gas_used.into()).saturating_add(data_fee.to());
        let logs = receipt.inner.inner.logs().iter().map(|log| log.inner.clone()).collect();
        Ok(Some((Mined { hash: Some(hash), block, gas_used: receipt.gas_used, cost, logs }, receipt.status())))
    }

    /// Why a transaction failed, as far as running its call again shows.
    pub(super) fn failure(&self, from: Address, call: &Call, hash: B256, block: u64) -> Error {
        let revert = match despite_lag(|| self.call(&request(Some(from), call), Tag::Number(block))) {
            Err(Error::Reverted(data)) => data,
            _ => Bytes::new(),
        };
        Error::Failed { hash, revert }
    }
}

mod logs;
mod send;

use std::{sync::OnceLock, time::SystemTime};

use alloy::{
    rpc::{client::RpcClient, json_rpc::RpcRecv},
    transports::{RpcError, TransportError},
};
use alloy_primitives::{Address, B256, Bytes, U64, U128, U256};
pub use send::SignedTx;
use serde::Deserialize;
use serde_json::{Value, json};
use turngrid_evm::{Account, TimedLog};

use crate::{
    BlockId, Call, Chain, Error, Head, Key, LogQuery, Mined, Result,
    http::{Server, block_on, with_retries},
};

/// A JSON-RPC node. Every request has a time limit, and one that gets no answer is repeated.
pub struct Node {
    pub(super) server: Server,
    rpc: RpcClient,
    chain_id: OnceLock<u64>,
    fee_cap: u128,
}

/// Only the fields in use, so that any node's blocks parse, pending ones included.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    pub number: Option<U64>,
    pub hash: Option<B256>,
    pub timestamp: U64,
    pub gas_limit: U64,
    pub base_fee_per_gas: Option<U128>,
}

impl Node {
    /// 100 gwei.
    pub const DEFAULT_FEE_CAP: u128 = 100_000_000_000;

    /// A node at an HTTP or HTTPS URL. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self> {
        let server = Server::new(url)?;
        let rpc = RpcClient::new_http_with_client(server.client.clone(), server.url.clone());
        Ok(Self { server, rpc, chain_id: OnceLock::new(), fee_cap: Self::DEFAULT_FEE_CAP })
    }

    /// Pays no more than this for a unit of gas, in wei.
    pub fn with_fee_cap(self, fee_cap: u128) -> Self {
        Self { fee_cap, ..self }
    }

    /// Any JSON-RPC method that is safe to repeat.
    pub fn request<R: RpcRecv>(&self, method: &'static str, params: Value) -> Result<R> {
        with_retries(|| self.request_once(method, params.clone()))
    }

    /// [`Chain::read`] with a limit on the gas that the call may use.
    pub fn read_with_gas(&self, call: &Call, gas: u64) -> Result<Bytes> {
        self.request("eth_call", json!([{ "to": call.to, "data": call.data, "gas": U64::from(gas) }, "pending"]))
    }

    /// The node's price for gas, in wei.
    pub fn gas_price(&self) -> Result<u128> {
        Ok(self.request::<U128>("eth_gasPrice", json!([]))?.to())
    }

    /// Any JSON-RPC method, tried once.
    pub fn request_once<R: RpcRecv>(&self, method: &'static str, params: Value) -> Result<R> {
        block_on(async { self.rpc.request(method, params).await }).map_err(|error| self.classify(method, error))
    }

    pub(super) fn header(&self, block: Value) -> Result<Option<Header>> {
        self.request("eth_getBlockByNumber", json!([block, false]))
    }

    pub(super) fn latest(&self) -> Result<Header> {
        self.header(json!("latest"))?.ok_or_else(|| self.server.refused("eth_getBlockByNumber", "it has no block"))
    }

    /// Some nodes build no pending block.
    fn pending_time(&self) -> Result<u64> {
        match self.header(json!("pending")) {
            Ok(pending) => Ok(pending.map_or(0, |header| header.timestamp.to())),
            Err(Error::Refused { .. }) => Ok(0),
            Err(error) => Err(error),
        }
    }

    fn classify(&self, method: &str, error: TransportError) -> Error {
        match &error {
            RpcError::ErrorResp(payload) if payload.message.contains("revert") => {
                Error::Reverted(payload.as_revert_data().unwrap_or_default())
            }
            RpcError::ErrorResp(payload) if payload.code == 429 => self.server.unreachable(&error),
            RpcError::ErrorResp(payload) => self.server.refused(method, &payload.message),
            RpcError::Transport(kind) => match kind.as_http_error() {
                Some(http) if http.status < 500 && http.status != 429 => self.server.refused(method, &http.to_string()),
                _ => self.server.unreachable(&error),
            },
            _ => self.server.refused(method, "its answer is not the JSON-RPC that was expected"),
        }
    }
}

impl Chain for Node {
    fn chain_id(&self) -> Result<u64> {
        if let Some(known) = self.chain_id.get() {
            return Ok(*known);
        }
        let id: U64 = self.request("eth_chainId", json!([]))?;
        Ok(*self.chain_id.get_or_init(|| id.to()))
    }

    fn is_local(&self) -> bool {
        self.server.is_loopback()
    }

    fn head(&self) -> Result<Head> {
        let latest = self.latest()?;
        let block = BlockId { number: latest.number.unwrap_or_default().to(), hash: latest.hash.unwrap_or_default() };
        Ok(Head { block, now: self.pending_time()?.max(latest.timestamp.to()) })
    }

    fn block_hash(&self, number: u64) -> Result<Option<B256>> {
        Ok(self.header(json!(U64::from(number)))?.and_then(|header| header.hash))
    }

    fn account(&self, address: Address) -> Result<Account> {
        let nonce: U64 = self.request("eth_getTransactionCount", json!([address, "latest"]))?;
        let balance = self.request("eth_getBalance", json!([address, "latest"]))?;
        Ok(Account { balance, nonce: nonce.to(), code: self.code(address)? })
    }

    fn code(&self, address: Address) -> Result<Bytes> {
        self.request("eth_getCode", json!([address, "latest"]))
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256> {
        self.request("eth_getStorageAt", json!([address, slot, "latest"]))
    }

    fn read(&self, call: &Call) -> Result<Bytes> {
        self.request("eth_call", json!([{ "to": call.to, "data": call.data }, "pending"]))
    }

    fn rehearse(&self, key: &Key, call: &Call) -> Result<()> {
        self.request::<Bytes>("eth_call", json!([send::as_request(key.address(), call), "pending"]))?;
        Ok(())
    }

    fn send(&self, key: &Key, call: &Call) -> Result<Mined> {
        self.send_and_wait(key, call)
    }

    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        self.logs_in_ranges(query, each)
    }

    fn first_block_of(&self, address: Address) -> Result<u64> {
        let (mut earliest, mut latest) = (0, self.latest()?.number.unwrap_or_default().to::<u64>());
        while earliest < latest {
            let middle = earliest.midpoint(latest);
            match self.request::<Bytes>("eth_getCode", json!([address, U64::from(middle)])) {
                Ok(code) if code.is_empty() => earliest = middle + 1,
                Ok(_) => latest = middle,
                // The node has dropped that state. What is known so far is still a safe place to start.
                Err(Error::Refused { .. }) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(earliest)
    }

    fn may_have_passed(&self, deadline: u64) -> Result<bool> {
        let wall_clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Ok(wall_clock > deadline && self.pending_time()? <= self.latest()?.timestamp.to())
    }

    fn install_create2_factory(&self, payer: &Key) -> Result<()> {
        self.send_create2_factory(payer)
    }
}

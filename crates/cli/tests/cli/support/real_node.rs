//! The habits that anvil lacks: a mempool that keeps what cannot pay, blocks that come when they will, and backends that
//! are behind.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use alloy::{
    consensus::{SignableTransaction, Transaction, TxEip1559, TxEnvelope},
    eips::{Decodable2718, Encodable2718},
    network::TxSignerSync,
};
use alloy_primitives::{Address, Bytes, U64, U128, U256};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use turngrid_client::{
    Key,
    chain::{Call, Chain, Node},
};

use super::{Proxy, Reply, World, eventually};

pub const GWEI: u128 = 1_000_000_000;

/// What a node does with the `pending` tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pending {
    /// It has a pending block, counts its mempool in the nonce, and lists an account's part of it, as geth does.
    Built,
    /// It takes it for `latest`, as Arbitrum and the OP Stack's replicas do. It shows a waiting transaction only
    /// by its hash.
    Latest,
    /// It refuses it, but shows a waiting transaction by its sender and nonce.
    Refused,
}

/// A client's words for a transaction that it has, a used nonce, a replacement that bids too little, and a want of funds.
#[derive(Clone, Copy, Debug)]
pub struct Dialect([&'static str; 4]);

impl Dialect {
    pub const GETH: Self = Self([
        "already known",
        "nonce too low",
        "replacement transaction underpriced",
        "insufficient funds for gas * price + value",
    ]);
    pub const NETHERMIND: Self = Self(["AlreadyKnown", "OldNonce", "ReplacementNotAllowed", "InsufficientFunds"]);
    pub const BESU: Self = Self([
        "Known transaction",
        "Nonce too low",
        "Replacement transaction underpriced",
        "Upfront gas cost exceeds account balance",
    ]);
}

/// A mempool in front of an anvil, which mines only on request.
pub struct RealNode {
    anvil: Node,
    anvil_url: String,
    pending: Pending,
    dialect: Dialect,
    height: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub pool: BTreeMap<(Address, u64), TxEnvelope>,
    /// That of the next block.
    pub base_fee: u128,
    /// Every transaction that it has mined, after its block and its sender.
    pub mined: Vec<(u64, Address, TxEnvelope)>,
    pub replacements: u64,
    /// A transaction that anvil's pending state shows, and that is never mined.
    pub never_mined: Option<TxEnvelope>,
    nonces: BTreeMap<Address, u64>,
}

impl RealNode {
    pub fn new(world: &World, pending: Pending, dialect: Dialect) -> Arc<Self> {
        let state = Mutex::new(State { base_fee: GWEI, ..State::default() });
        let anvil = Node::new(&world.url).unwrap();
        let anvil_url = world.url.clone();
        let node = Self { anvil, anvil_url, pending, dialect, height: AtomicU64::new(0), state };
        node.mine();
        Arc::new(node)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Its URL, with no further faults.
    pub fn proxy(self: &Arc<Self>) -> Proxy {
        self.proxy_with(|node, method, params| node.answer(method, params, 0))
    }

    pub fn proxy_with(self: &Arc<Self>, reply: impl Fn(&Self, &str, &Value) -> Reply + Send + Sync + 'static) -> Proxy {
        let node = self.clone();
        Proxy::new(&self.anvil_url, move |method, params, _| reply(&node, method, params))
    }

    /// Mines one block, a second on, with all that can pay its base fee.
    pub fn mine(&self) {
        let mut state = self.state();
        let _: Value = self.ask("evm_setAutomine", json!([false]));
        let _: Value = self.ask("anvil_dropAllTransactions", json!([]));
        let mut included = Vec::new();
        for ((sender, nonce), tx) in state.pool.clone() {
            if nonce == self.nonce(&mut state, sender) && tx.max_fee_per_gas() >= state.base_fee {
                state.nonces.insert(sender, nonce + 1);
                state.pool.remove(&(sender, nonce));
                included.push((sender, tx));
            }
        }
        let base_fee = state.base_fee;
        self.mine_block(&mut state, base_fee, included);
        match &state.never_mined {
            Some(tx) => self.hand_to_anvil(tx),
            None => drop(self.ask::<Value>("evm_setAutomine", json!([true]))),
        }
    }

    /// Mines the blocks from that of `old` on again, with `new` in its place.
    pub fn reorganise(&self, old: &TxEnvelope, new: &TxEnvelope) {
        let mut state = self.state();
        let first = state.mined.iter().find(|(_, _, tx)| tx == old).unwrap().0;
        let last = self.height.load(Ordering::SeqCst);
        let undone = state.mined.extract_if(.., |mined| mined.0 >= first);
        let undone: Vec<_> =
            undone.map(|(block, from, tx)| (block, from, if tx == *old { new.clone() } else { tx })).collect();
        let _: Value = self.ask("evm_setAutomine", json!([false]));
        let _: Value = self.ask("anvil_rollback", json!([last - first + 1]));
        for number in first..=last {
            let included = undone.iter().filter(|mined| mined.0 == number).map(|(_, from, tx)| (*from, tx.clone()));
            self.mine_block(&mut state, GWEI, included.collect());
        }
    }

    fn mine_block(&self, state: &mut State, base_fee: u128, included: Vec<(Address, TxEnvelope)>) {
        let _: Value = self.ask("anvil_setNextBlockBaseFeePerGas", json!([U128::from(base_fee)]));
        included.iter().for_each(|(_, tx)| self.hand_to_anvil(tx));
        let _: Value = self.ask("evm_increaseTime", json!([1]));
        let _: Value = self.ask("evm_mine", json!([]));
        let height = self.ask::<U64>("eth_blockNumber", json!([])).to();
        self.height.store(height, Ordering::SeqCst);
        state.mined.extend(included.into_iter().map(|(sender, tx)| (height, sender, tx)));
    }

    fn hand_to_anvil(&self, tx: &TxEnvelope) {
        let _: Value = self.ask("eth_sendRawTransaction", json!([Bytes::from(tx.encoded_2718())]));
    }

    /// A call signed as any wallet signs, with the account's next nonce and fees that always do.
    pub fn wallet_call(&self, key: &Key, call: &Call) -> TxEnvelope {
        let mut tx = TxEip1559 {
            chain_id: self.anvil.chain_id().unwrap(),
            nonce: self.nonce(&mut self.state(), key.address()),
            gas_limit: 1_000_000,
            max_fee_per_gas: 100 * GWEI,
            max_priority_fee_per_gas: GWEI,
            to: call.to.into(),
            input: call.data.clone(),
            ..TxEip1559::default()
        };
        let signature = key.sign_transaction_sync(&mut tx).unwrap();
        tx.into_signed(signature).into()
    }

    /// Keeps a transaction in the mempool until somebody has mined it.
    pub fn insist_on(&self, sender: Address, tx: &TxEnvelope) {
        eventually(|| {
            let mut state = self.state();
            let is_mined = self.nonce(&mut state, sender) > tx.nonce();
            state.pool.extend((!is_mined).then(|| ((sender, tx.nonce()), tx.clone())));
            is_mined
        });
    }

    /// The answer of a provider that repeats itself.
    pub fn doubled_logs(&self, params: &Value) -> Reply {
        match self.anvil.request::<Vec<Value>>("eth_getLogs", params.clone()) {
            Ok(logs) => Reply::Result([logs.clone(), logs].concat().into()),
            Err(_) => Reply::Forward,
        }
    }

    /// Mines for as long as `work` takes.
    pub fn mining<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| {
            let work = scope.spawn(work);
            while !work.is_finished() {
                self.mine();
                thread::sleep(Duration::from_millis(100));
            }
            work.join().unwrap()
        })
    }

    /// The answer of a backend that is `lag` blocks behind. The mempool is the sequencer's, and never is.
    pub fn answer(&self, method: &str, params: &Value, lag: u64) -> Reply {
        let is_pending = params.as_array().unwrap().contains(&json!("pending"));
        match (method, self.pending) {
            ("eth_sendRawTransaction", _) => self.receive(&params[0]),
            ("eth_getTransactionByHash", _) => {
                let waiting = self.state().pool.values().find(|tx| json!(tx.tx_hash()) == params[0]).cloned();
                waiting.map_or(Reply::Forward, |tx| Reply::Result(json!(tx)))
            }
            ("txpool_contentFrom", Pending::Built) => Reply::Result(json!({ "queued": self.waiting_from(&params[0]) })),
            ("eth_getTransactionBySenderAndNonce", Pending::Refused) => {
                let nonce: U64 = serde_json::from_value(params[1].clone()).unwrap();
                Reply::Result(json!(self.waiting_from(&params[0]).get(&nonce.to::<u64>())))
            }
            ("txpool_contentFrom" | "eth_getTransactionBySenderAndNonce", _) => refusal("the method does not exist"),
            (_, Pending::Refused) if is_pending => refusal("pending block is not available"),
            _ if lag > 0 => self.answer_at(self.height.load(Ordering::SeqCst).saturating_sub(lag), method, params),
            ("eth_getTransactionCount", Pending::Built) if is_pending => {
                let mut state = self.state();
                let account = serde_json::from_value(params[0].clone()).unwrap();
                let used = self.nonce(&mut state, account);
                Reply::Result(json!((used..).find(|nonce| !state.pool.contains_key(&(account, *nonce))).map(U64::from)))
            }
            (_, Pending::Latest) => Reply::ForwardWith(retag(params, &["pending"], json!("latest"))),
            _ => Reply::Forward,
        }
    }

    fn waiting_from(&self, account: &Value) -> BTreeMap<u64, TxEnvelope> {
        let pool = self.state().pool.clone().into_iter();
        pool.filter(|((sender, _), _)| json!(sender) == *account).map(|((_, nonce), tx)| (nonce, tx)).collect()
    }

    fn answer_at(&self, height: u64, method: &str, params: &Value) -> Reply {
        let is_later =
            |number: &Value| serde_json::from_value(number.clone()).is_ok_and(|n: U64| n > U64::from(height));
        let mut params = retag(params, &["latest", "pending"], json!(U64::from(height)));
        match method {
            "eth_blockNumber" => return Reply::Result(json!(U64::from(height))),
            "eth_getBlockByNumber" if is_later(&params[0]) => return Reply::Result(Value::Null),
            "eth_getTransactionReceipt" => {
                let receipt: Value = self.ask("eth_getTransactionReceipt", params);
                return Reply::Result(if is_later(&receipt["blockNumber"]) { Value::Null } else { receipt });
            }
            "eth_getLogs" if is_later(&params[0]["fromBlock"]) => return Reply::Result(json!([])),
            "eth_getLogs" if is_later(&params[0]["toBlock"]) => params[0]["toBlock"] = json!(U64::from(height)),
            _ if is_later(&params[1]) => return refusal("header not found"),
            _ => {}
        }
        Reply::ForwardWith(params)
    }

    fn receive(&self, raw: &Value) -> Reply {
        let tx = TxEnvelope::decode_2718_exact(&serde_json::from_value::<Bytes>(raw.clone()).unwrap()).unwrap();
        let sender = tx.signature().recover_address_from_prehash(&tx.signature_hash()).unwrap();
        let balance: U256 = self.ask("eth_getBalance", json!([sender, "latest"]));
        let mut state = self.state();
        let [known, used, underpriced, unfunded] = self.dialect.0;
        let fees = |tx: &TxEnvelope| [tx.max_fee_per_gas(), tx.priority_fee_or_price()];
        let outbids = |old: &TxEnvelope| fees(&tx).into_iter().zip(fees(old)).all(|(new, old)| 10 * new >= 11 * old);

        if tx.nonce() < self.nonce(&mut state, sender) {
            return refusal(used);
        }
        match state.pool.get(&(sender, tx.nonce())) {
            Some(old) if old.tx_hash() == tx.tx_hash() => refusal(known),
            Some(old) if !outbids(old) => refusal(underpriced),
            _ if tx.priority_fee_or_price() == 0 => refusal("transaction underpriced: gas tip cap 0, minimum needed 1"),
            _ if balance < U256::from(tx.max_fee_per_gas() * u128::from(tx.gas_limit())) => refusal(unfunded),
            _ => {
                let hash = json!(tx.tx_hash());
                state.replacements += u64::from(state.pool.insert((sender, tx.nonce()), tx).is_some());
                Reply::Result(hash)
            }
        }
    }

    /// An account that has sent through this node must not go round it afterwards.
    fn nonce(&self, state: &mut State, account: Address) -> u64 {
        *state.nonces.entry(account).or_insert_with(|| self.anvil.account(account).unwrap().nonce)
    }

    fn ask<R: DeserializeOwned>(&self, method: &'static str, params: Value) -> R {
        serde_json::from_value(self.anvil.request(method, params).unwrap()).unwrap()
    }
}

fn refusal(message: &str) -> Reply {
    Reply::Error { status: 200, code: -32000, message: message.into() }
}

fn retag(params: &Value, tags: &[&str], block: Value) -> Value {
    let is_tag = |param: &Value| param.as_str().is_some_and(|text| tags.contains(&text));
    params.as_array().unwrap().iter().map(|param| if is_tag(param) { block.clone() } else { param.clone() }).collect()
}

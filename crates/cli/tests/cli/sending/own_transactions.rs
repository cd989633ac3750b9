//! A key that its owner also sends with from a wallet.

use std::process::Stdio;

use alloy::{
    consensus::{SignableTransaction, Transaction, TxEip1559, TxEnvelope},
    eips::Encodable2718,
    network::TxSignerSync,
};
use alloy_primitives::{B256, Bytes, U256};
use serde_json::json;

use super::{in_background, on_each_node, with_moves_due};
use crate::support::{Dialect, GWEI, Pending, Proxy, RealNode, Reply, World, actions, eventually};

/// Account 1's transfer, `ahead` past its next nonce, signed as any wallet signs.
fn transfer(world: &World, ahead: u64, most_fee: u128) -> TxEnvelope {
    let next = world.rpc("eth_getTransactionCount", json!([world.address(1), "latest"]));
    let mut tx = TxEip1559 {
        chain_id: 31337,
        nonce: serde_json::from_value::<U256>(next).unwrap().to::<u64>() + ahead,
        gas_limit: 21_000,
        max_fee_per_gas: most_fee,
        max_priority_fee_per_gas: most_fee,
        to: world.address(7).into(),
        value: U256::from(5),
        ..TxEip1559::default()
    };
    let signature = world.keys[1].sign_transaction_sync(&mut tx).unwrap();
    tx.into_signed(signature).into()
}

fn put_in_pool(world: &World, node: &RealNode, tx: TxEnvelope) -> B256 {
    let hash = *tx.tx_hash();
    node.state().pool.insert((world.address(1), tx.nonce()), tx);
    hash
}

fn pool(node: &RealNode) -> Vec<B256> {
    node.state().pool.values().map(|tx| *tx.tx_hash()).collect()
}

#[test]
fn a_stuck_transfer_is_left_and_named() {
    on_each_node(|pending, dialect| {
        let (world, game, node) = with_moves_due(2, pending, dialect);
        // A node that hides its pool gives the transfer away only by refusing a lower tip.
        let is_hidden = pending == Pending::Latest;
        node.state().base_fee = 20 * GWEI;
        let hash = put_in_pool(&world, &node, transfer(&world, 0, if is_hidden { 10 * GWEI } else { 1 }));

        let tick = node.mining(|| world.run_as(1, &["tick", "--rpc-url", &node.proxy().url]));
        assert!(tick.fails(1, "is left alone").says(&hash.to_string()) || is_hidden);
        assert_eq!((pool(&node), game.view(1).unwrap().totalTurns), (vec![hash], 0));
    });
}

#[test]
fn a_transfer_in_anvils_pool_is_waited_for() {
    let (world, game) = World::with_game();
    world.rpc("evm_setAutomine", json!([false]));
    let tx = transfer(&world, 0, GWEI);
    world.rpc("eth_sendRawTransaction", json!([Bytes::from(tx.encoded_2718())]));
    let proxy = Proxy::new(&world.url, |_, _, _| Reply::Forward);
    let create = in_background(&world, &["create"], &proxy.url);
    // It has come back for a second look, and has sent nothing.
    let mut methods = Vec::new();
    eventually(|| {
        methods.extend(proxy.take_requests().into_iter().map(|mut request| request["method"].take()));
        methods.iter().filter(|method| *method == "eth_getTransactionBySenderAndNonce").count() >= 2
    });
    assert!(!methods.contains(&json!("eth_sendRawTransaction")));

    world.rpc("evm_setAutomine", json!([true]));
    world.rpc("evm_mine", json!([]));
    create.join().unwrap().ok();
    assert_eq!(world.rpc("eth_getTransactionReceipt", json!([tx.tx_hash()]))["status"], "0x1");
    assert_eq!(game.view(1).unwrap().creator, world.address(1));
}

#[test]
fn a_transfer_behind_a_gap_is_not_overwritten_by_a_batch() {
    let (world, _, node) = with_moves_due(2, Pending::Built, Dialect::GETH);
    let hash = put_in_pool(&world, &node, transfer(&world, 1, GWEI));
    let moved = node.mining(|| world.tick(1, &["--rpc-url", &node.proxy().url]));
    let state = node.state();
    assert_eq!((moved.len(), state.replacements, *state.mined[1].2.tx_hash()), (2, 0, hash));
}

#[test]
fn a_transfer_that_took_a_moves_place_is_not_outbid() {
    on_each_node(|pending, dialect| {
        let (world, _, node) = with_moves_due(1, pending, dialect);
        let proxy = node.proxy();
        let tick = in_background(&world, &["tick"], &proxy.url);
        eventually(|| node.state().pool.len() == 1);
        let hash = put_in_pool(&world, &node, transfer(&world, 0, 10 * GWEI));
        node.state().base_fee = 20 * GWEI;

        // Each look at the pool is a chance to outbid it.
        let mut looks = 0;
        proxy.take_requests();
        node.mining(|| {
            eventually(|| {
                let asks = ["eth_getTransactionBySenderAndNonce", "txpool_contentFrom", "eth_getTransactionByHash"];
                looks +=
                    proxy.take_requests().iter().filter(|sent| asks.iter().any(|ask| sent["method"] == *ask)).count();
                looks >= 3
            });
        });
        assert_eq!(pool(&node), [hash]);
        node.state().base_fee = GWEI;
        assert_eq!(actions(&node.mining(|| tick.join().unwrap()).ok()), ["move 1"]);
    });
}

#[test]
fn a_move_that_another_machine_left_stuck_is_known_by_its_signature() {
    let (world, game, node) = with_moves_due(1, Pending::Built, Dialect::GETH);
    let (proxy, elsewhere) = (node.proxy(), tempfile::tempdir().unwrap());
    let mut first = world.command_as(1, &["tick", "--rpc-url", &proxy.url]);
    let mut first = first.env("TMPDIR", elsewhere.path()).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| node.state().pool.len() == 1);
    first.kill().and(first.wait()).unwrap();
    node.state().base_fee *= 10;

    assert_eq!(node.mining(|| world.tick(1, &["--rpc-url", &proxy.url])), ["move 1"]);
    assert_eq!((node.state().replacements, game.view(1).unwrap().totalTurns), (1, 1));
}

#[test]
fn an_account_that_may_have_one_transaction_in_flight_makes_all_its_moves() {
    let refusals = ["in-flight transaction limit reached for delegated accounts", "delegation nonce gap"];
    for refusal in refusals {
        let (world, game, node) = with_moves_due(3, Pending::Built, Dialect::GETH);
        node.state().refusal_of_a_second = Some(refusal);
        let proxy = node.proxy();
        let tick = in_background(&world, &["tick"], &proxy.url);
        // No block comes before the second move has been refused.
        eventually(|| node.state().refused_seconds > 0);
        assert_eq!(actions(&node.mining(|| tick.join().unwrap()).ok()).len(), 3);
        assert_eq!([1, 2, 3].map(|id| game.view(id).unwrap().totalTurns), [1; 3]);
    }
}

//! Finds the apps that are deployed to the devnet, from the traces of its blocks.

use std::{sync::Arc, thread, time::Duration};

use alloy_primitives::{Address, B256, U64};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use turngrid_client::chain::{BlockId, Chain, Node};
use turngrid_gateway::{DeployedApp, Error as GatewayError};

use super::folder::Folder;
use crate::output::one_line;

const VERSION: u32 = 1;
const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// anvil traces at most 300 blocks in one request.
const BLOCKS_PER_REQUEST: u64 = 100;
/// Without a new app, progress is saved only this often. A restart reads the later blocks again.
const BLOCKS_PER_SAVE: u64 = 1000;

/// What has been found so far. It is saved as `apps.json` in the devnet's folder. That file only saves time: if it is
/// missing or cannot be read, the whole chain is read again.
#[derive(Clone, Serialize, Deserialize)]
struct Findings {
    version: u32,
    /// The last block that has been read.
    read_up_to: Option<BlockId>,
    /// Oldest first.
    apps: Vec<DeployedApp>,
}

/// The parts of a Parity-style trace that identify a new contract.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    block_number: u64,
    block_hash: B256,
    result: Option<TraceResult>,
}

#[derive(Deserialize)]
struct TraceResult {
    /// Only a contract's creation has this.
    address: Option<Address>,
}

/// Starts to watch the chain. The receiver has every app that has been found, and the watch ends when it is dropped.
pub fn watch(node: Node, folder: Arc<Folder>) -> Result<watch::Receiver<Vec<DeployedApp>>> {
    let saved = folder.read_apps().and_then(|text| serde_json::from_slice::<Findings>(&text).ok());
    let mut findings = saved.filter(|saved| saved.version == VERSION).unwrap_or_else(Findings::none);
    findings.forget_undone_blocks(&node)?;
    let (sender, receiver) = watch::channel(findings.apps.clone());
    thread::spawn(move || {
        let mut saved_at = findings.next_block();
        while !sender.is_closed() {
            // A request fails while anvil is stopping, or is busy with a large dump. The next poll goes on from there.
            findings.catch_up(&node).ok();
            let has_changed = *sender.borrow() != findings.apps;
            if has_changed || findings.next_block() >= saved_at + BLOCKS_PER_SAVE {
                if let Err(error) = folder.save_apps(json!(findings).to_string().as_bytes()) {
                    tracing::warn!("the list of deployed apps cannot be saved: {error}");
                }
                saved_at = findings.next_block();
                sender.send_replace(findings.apps.clone());
            }
            thread::sleep(POLL_INTERVAL);
        }
    });
    Ok(receiver)
}

impl Findings {
    fn none() -> Self {
        Self { version: VERSION, read_up_to: None, apps: Vec::new() }
    }

    fn next_block(&self) -> u64 {
        self.read_up_to.map_or(0, |block| block.number + 1)
    }

    fn catch_up(&mut self, node: &Node) -> Result<()> {
        let head = node.head()?.block;
        if self.read_up_to == Some(head) {
            return Ok(());
        }
        self.forget_undone_blocks(node)?;
        while self.next_block() <= head.number {
            self.read_blocks(node, head.number.min(self.next_block() + BLOCKS_PER_REQUEST - 1))?;
        }
        Ok(())
    }

    /// After `evm_revert`, or a kill that lost the last blocks, goes back to the last app that is still on the chain.
    fn forget_undone_blocks(&mut self, chain: &dyn Chain) -> Result<()> {
        while let Some(block) = self.read_up_to
            && !chain.has_block(block)?
        {
            self.apps.retain(|app| app.block.number < block.number);
            self.read_up_to = self.apps.last().map(|app| app.block);
        }
        Ok(())
    }

    fn read_blocks(&mut self, node: &Node, last: u64) -> Result<()> {
        let chain: &dyn Chain = node;
        // The hash is read first, so that a reset during the other requests is noticed at the next poll.
        let hash = chain.block_hash(last)?.unwrap_or_default();
        let range = json!([{ "fromBlock": U64::from(self.next_block()), "toBlock": U64::from(last) }]);
        let mut found = Vec::new();
        for trace in node.request::<Vec<Trace>>("trace_filter", range)? {
            let Some(address) = trace.result.and_then(|result| result.address) else { continue };
            match DeployedApp::at(chain, address, BlockId { number: trace.block_number, hash: trace.block_hash }) {
                Err(error @ GatewayError::Unlistable { .. }) => tracing::warn!("{}", one_line(&error.to_string())),
                app => found.extend(app?),
            }
        }
        self.apps.extend(found);
        self.read_up_to = Some(BlockId { number: last, hash });
        Ok(())
    }
}

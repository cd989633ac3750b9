//! The devnet's anvil, whose chain is saved whenever it has changed.

use std::{
    io::Read,
    net::{IpAddr, TcpListener},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use alloy_node_bindings::{Anvil, AnvilInstance};
use alloy_primitives::Bytes;
use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use serde_json::json;
use turngrid_client::{
    Key,
    chain::{BlockId, Chain, Head, Node},
};

use super::{clock::Clock, folder::Folder};
use crate::service::LOOPBACK;

const SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// After a save, the next one waits this many times as long as the save took. A large chain is slow to dump, and anvil
/// must have time to serve requests too.
const PAUSE_FACTOR: u32 = 4;
const DUMP_TIME_LIMIT: Duration = Duration::from_secs(600);
const STARTUP_MS: u64 = 60_000;

/// A running anvil. Dropping it stops the process.
pub struct LocalChain {
    pub node: Arc<Node>,
    /// anvil's own URL, for this process only. Other programs go through the RPC guard.
    pub url: String,
    pub keys: Vec<Key>,
    pub folder: Arc<Folder>,
    pub clock: Arc<Clock>,
    process: AnvilInstance,
    /// The head when the chain was last saved, or found to be unchanged.
    saved: Head,
}

impl LocalChain {
    pub fn start(path: &Path) -> Result<Self> {
        let folder = Arc::new(Folder::open(path).with_context(|| path.display().to_string())?);
        let host = unguessable_host();
        let mut anvil = Anvil::at(turngrid_build::tools::foundry("anvil")?)
            .host(host.to_string())
            .port(0u16)
            .timeout(STARTUP_MS)
            // Unpruned, anvil writes a copy of the state to the home folder for each block.
            .args(["--hardfork", "osaka", "--no-cors", "--prune-history", "16"])
            // anvil's periodic dumps are written even when nothing has changed, so only its dump on exit is used.
            .args(["--state-interval", &u32::MAX.to_string()])
            .arg("--dump-state")
            .arg(&folder.dump);
        if folder.saved.exists() {
            anvil = anvil.arg("--load-state").arg(&folder.saved);
        }
        let process = anvil.try_spawn().context("starting anvil")?;
        let url = format!("http://{host}:{}", process.port());
        let node = Arc::new(Node::new(&url)?);

        let clock = Clock::start(node.clone(), folder.stopped_at())?;
        let saved = node.head()?;
        folder.mark_running().with_context(|| path.display().to_string())?;
        let keys = process.keys().iter().cloned().map(Key::from).collect();
        Ok(Self { node, url, keys, folder, clock, process, saved })
    }

    /// Saves the chain and its record as they change. It ends, with an error, if that fails or anvil stops.
    pub async fn watch(&mut self, record: &Path) -> Result<()> {
        let node = Arc::new(Node::with_time_limit(&self.url, DUMP_TIME_LIMIT)?);
        let mut rest = Duration::ZERO;
        loop {
            tokio::time::sleep(rest.max(SAVE_INTERVAL)).await;
            if let Some(status) = self.process.child_mut().try_wait()? {
                bail!("anvil stopped with {status}, and {}", self.saved_extent());
            }
            let node = node.clone();
            let folder = self.folder.clone();
            let saved = self.saved.block;
            let started = Instant::now();
            let saving = tokio::task::spawn_blocking(move || save_if_changed(&node, &folder, saved));
            self.saved =
                saving.await?.with_context(|| format!("the chain cannot be saved, and {}", self.saved_extent()))?;
            self.folder.keep_record(record).context("saving the record")?;
            rest = started.elapsed() * PAUSE_FACTOR;
        }
    }

    /// Stops anvil, which dumps its chain, and keeps the dump.
    pub fn stop(mut self, record: &Path) -> Result<()> {
        // After Ctrl-C, anvil may have exited already. The time of the last poll is then used.
        if self.process.child_mut().try_wait()?.is_none() {
            self.saved.now = self.node.head().map_or(self.saved.now, |head| head.now);
        }
        let failure = format!("the chain cannot be saved, and {}", self.saved_extent());
        drop(self.process);
        let is_kept = self.folder.keep_dump().context(failure.clone())?;
        ensure!(is_kept, "{failure}: anvil wrote no whole dump, as happens on a full disk");
        self.folder.mark_stopped(self.saved.now).context("saving the chain's time")?;
        self.folder.keep_record(record).context("saving the record")
    }

    fn saved_extent(&self) -> String {
        format!("its folder holds it only up to block {}", self.saved.block.number)
    }
}

/// A web page could find anvil's port by trying them all, but not among Linux's 16 million loopback addresses.
fn unguessable_host() -> IpAddr {
    let host = IpAddr::from([127, rand::random_range(1..255), rand::random(), rand::random()]);
    if TcpListener::bind((host, 0)).is_ok() { host } else { LOOPBACK }
}

fn save_if_changed(node: &Node, folder: &Folder, saved: BlockId) -> Result<Head> {
    let latest = node.head()?;
    if latest.block != saved {
        let packed: Bytes = node.request("anvil_dumpState", json!([]))?;
        let mut json = Vec::new();
        GzDecoder::new(&packed[..]).read_to_end(&mut json)?;
        folder.save(&json)?;
    }
    Ok(latest)
}

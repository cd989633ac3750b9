//! The devnet's anvil, and the folder in which its chain outlives it.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use alloy_node_bindings::{Anvil, AnvilInstance};
use anyhow::{Context, Result, bail, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use turngrid_client::{
    Key,
    chain::{Chain, Node},
};

const FORMAT: &str = "turngrid devnet 1\n";
const SAVE_INTERVAL_S: u64 = 5;
const STARTUP_MS: u64 = 60_000;

/// anvil overwrites its dump in place, so a crash can tear it. It therefore dumps to one file and loads from another,
/// and a dump is copied over only when it is whole.
struct Folder {
    saved: PathBuf,
    dump: PathBuf,
    copying: Mutex<()>,
    _lock: File,
}

impl Folder {
    fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path)?;
        let format = path.join("format");
        if !format.exists() {
            fs::write(&format, FORMAT)?;
        }
        let lock = File::open(&format)?;
        ensure!(lock.try_lock().is_ok(), "another devnet is using it, or the anvil of one that was killed");
        // anvil inherits the lock, so that one left behind by `kill -9` cannot write over a later devnet's chain.
        fcntl(&lock, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let found = io::read_to_string(&lock)?;
        ensure!(found.trim() == FORMAT.trim(), "its format is {found:?}, and this turngrid reads {FORMAT:?}");

        let (saved, dump) = (path.join("chain.json"), path.join("chain.dump.json"));
        let folder = Self { saved, dump, copying: Mutex::new(()), _lock: lock };
        folder.keep_last_dump()?;
        let usable = !folder.saved.exists() || read_whole(&folder.saved).is_some();
        ensure!(usable, "chain.json is damaged: move it away to start anew");
        Ok(folder)
    }

    fn keep_dump(&self) -> io::Result<()> {
        let _alone = self.copying.lock();
        let Some(json) = read_whole(&self.dump) else { return Ok(()) };
        let staging = self.saved.with_extension("new");
        fs::write(&staging, json)?;
        File::open(&staging)?.sync_all()?;
        fs::rename(&staging, &self.saved)
    }

    /// For when no anvil is writing.
    fn keep_last_dump(&self) -> io::Result<()> {
        self.keep_dump()?;
        if self.dump.exists() { fs::remove_file(&self.dump) } else { Ok(()) }
    }
}

fn read_whole(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|json| serde_json::from_slice::<IgnoredAny>(json).is_ok())
}

/// A running anvil. Dropping it stops the process.
pub struct LocalChain {
    pub node: Arc<Node>,
    pub url: String,
    pub keys: Vec<Key>,
    process: AnvilInstance,
    folder: Arc<Folder>,
}

impl LocalChain {
    pub fn start(port: u16, path: &Path) -> Result<Self> {
        let folder = Arc::new(Folder::open(path).with_context(|| path.display().to_string())?);
        let mut anvil = Anvil::at(turngrid_build::tools::foundry("anvil")?)
            .host("127.0.0.1")
            .port(port)
            .timeout(STARTUP_MS)
            // Unpruned, anvil writes a copy of the state to the home folder for each block.
            .args(["--hardfork", "cancun", "--no-cors", "--prune-history", "16"])
            .args(["--state-interval", &SAVE_INTERVAL_S.to_string()])
            .arg("--dump-state")
            .arg(&folder.dump);
        if folder.saved.exists() {
            anvil = anvil.arg("--load-state").arg(&folder.saved);
        }
        let process = anvil.try_spawn().context("starting anvil")?;
        let url = format!("http://127.0.0.1:{}", process.port());
        let node = Arc::new(Node::new(&url)?);

        // anvil restarts on the wall clock, even if its chain had travelled past that.
        let _: Value = node.request("evm_setTime", json!([node.head()?.now]))?;
        Ok(Self { node, url, keys: process.keys().iter().cloned().map(Key::from).collect(), process, folder })
    }

    /// Keeps anvil's dumps as they come. It ends, with an error, if anvil does.
    pub async fn watch(&mut self) -> Result<()> {
        loop {
            tokio::time::sleep(Duration::from_secs(SAVE_INTERVAL_S)).await;
            if let Some(status) = self.process.child_mut().try_wait()? {
                bail!("anvil stopped with {status}");
            }
            let folder = self.folder.clone();
            tokio::task::spawn_blocking(move || folder.keep_dump()).await?.context("saving the chain")?;
        }
    }

    /// Stops anvil, which dumps its chain, and keeps the dump.
    pub fn stop(mut self) -> Result<()> {
        // A block records the time that reads have seen. After Ctrl-C anvil may be gone already.
        if self.process.child_mut().try_wait()?.is_none() {
            self.node.request_once::<Value>("evm_mine", json!([])).ok();
        }
        drop(self.process);
        self.folder.keep_last_dump().context("saving the chain")
    }
}

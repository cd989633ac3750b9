//! The folder that keeps the devnet's chain between runs.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use alloy_primitives::{B256, U64};
use anyhow::{Context, Result, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use parking_lot::Mutex;
use serde::Deserialize;
use turngrid_client::Key;

const FORMAT: &str = "turngrid devnet 1\n";
/// This file is there from a devnet's start until its clean stop.
const RUNNING: &str = "running";
/// This file has the chain's time at a clean stop, in seconds, until the next start.
const STOPPED_AT: &str = "stopped-at";
/// This file lists the apps that have been found on the chain.
const APPS: &str = "apps.json";
const OWNER_ONLY: u32 = 0o600;

/// A devnet's folder. anvil overwrites its dump in place, so a crash can leave the dump half written. anvil therefore
/// dumps to one file, and loads from another that is only ever replaced atomically.
pub struct Folder {
    pub saved: PathBuf,
    pub dump: PathBuf,
    /// A copy of the deployment record, which says where this chain's games are.
    record: PathBuf,
    state: Mutex<SaveState>,
    _lock: File,
}

#[derive(Default)]
struct SaveState {
    /// The latest block in `saved`.
    tip: Option<DumpedHeader>,
    /// Whether anvil's final dump has been kept. A save that began earlier must not replace it.
    is_final: bool,
}

/// The parts of anvil's dump that identify a chain.
#[derive(Deserialize)]
struct Dump {
    best_block_number: u64,
    blocks: Vec<DumpedBlock>,
}

#[derive(Deserialize)]
struct DumpedBlock {
    header: DumpedHeader,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DumpedHeader {
    number: U64,
    parent_hash: B256,
    transactions_root: B256,
    timestamp: U64,
}

impl Dump {
    /// Returns `None` if the file is missing or truncated.
    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    fn headers(&self) -> impl Iterator<Item = DumpedHeader> {
        self.blocks.iter().map(|block| block.header).filter(|header| header.number <= U64::from(self.best_block_number))
    }

    fn tip(&self) -> Option<DumpedHeader> {
        self.headers().max_by_key(|header| header.number).filter(|header| !header.number.is_zero())
    }
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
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

        let [saved, dump, record] = ["chain.json", "chain.dump.json", "record.json"].map(|name| path.join(name));
        let folder = Self { saved, dump, record, state: Mutex::default(), _lock: lock };
        let saved = Dump::read(&folder.saved);
        folder.state.lock().tip = saved.as_ref().and_then(Dump::tip);
        if folder.dump.exists() && folder.adopt_dump(&mut folder.state.lock())? {
            // Its anvil was stopped cleanly, even if the devnet was not.
            remove_if_present(&path.join(RUNNING))?;
            return Ok(folder);
        }
        ensure!(saved.is_some() || !folder.saved.exists(), "chain.json is damaged: move it away to start a new chain");
        if folder.dump.exists() || path.join(RUNNING).exists() {
            match &saved {
                Some(saved) => tracing::warn!(
                    "the last devnet did not stop cleanly, so the chain resumes from its last save, at block {}. Any \
                     later block, mined in the seconds before it ended, is lost",
                    saved.best_block_number
                ),
                None => {
                    tracing::warn!("the last devnet ended before it had saved its chain, so a new chain is started")
                }
            }
        }
        remove_if_present(&folder.dump)?;
        Ok(folder)
    }

    /// The saved chain's time when it was stopped, if it was stopped cleanly by a release that notes the time.
    pub fn stopped_at(&self) -> Option<u64> {
        let text = fs::read_to_string(self.saved.with_file_name(STOPPED_AT)).ok().filter(|_| self.saved.exists())?;
        text.trim().parse().ok()
    }

    pub fn mark_running(&self) -> io::Result<()> {
        replace(&self.saved.with_file_name(RUNNING), b"")?;
        remove_if_present(&self.saved.with_file_name(STOPPED_AT))
    }

    /// Records a clean stop. Call it once the whole chain is saved.
    pub fn mark_stopped(&self, chain_time: u64) -> io::Result<()> {
        remove_if_present(&self.saved.with_file_name(RUNNING))?;
        replace(&self.saved.with_file_name(STOPPED_AT), format!("{chain_time}\n").as_bytes())
    }

    pub fn save(&self, chain: &[u8]) -> Result<()> {
        let mut state = self.state.lock();
        if state.is_final {
            return Ok(());
        }
        let dump = serde_json::from_slice(chain).context("anvil's dump is malformed")?;
        Ok(self.replace_saved(&stage(&self.saved, chain)?, &dump, &mut state)?)
    }

    /// Keeps the dump that anvil wrote on exit. Returns whether that dump was complete.
    pub fn keep_dump(&self) -> io::Result<bool> {
        let mut state = self.state.lock();
        state.is_final = self.adopt_dump(&mut state)?;
        Ok(state.is_final)
    }

    /// The secret from which the bots' keys are derived. It is created once, so the bots keep their accounts across
    /// restarts.
    pub fn bots_secret(&self) -> Result<Key> {
        let path = self.saved.with_file_name("bots.key");
        if !path.exists() {
            let staging = path.with_extension("new");
            remove_if_present(&staging)?;
            let mut file = File::options().write(true).create_new(true).mode(OWNER_ONLY).open(&staging)?;
            file.write_all(B256::from(rand::random::<[u8; 32]>()).to_string().as_bytes())?;
            file.sync_all()?;
            fs::rename(staging, &path)?;
        }
        // Earlier releases let every user read it.
        fs::set_permissions(&path, Permissions::from_mode(OWNER_ONLY))?;
        fs::read_to_string(&path)?
            .trim()
            .parse()
            .ok()
            .context("bots.key is damaged: remove it, and new bots will be created")
    }

    pub fn read_apps(&self) -> Option<Vec<u8>> {
        fs::read(self.saved.with_file_name(APPS)).ok()
    }

    pub fn save_apps(&self, content: &[u8]) -> io::Result<()> {
        replace(&self.saved.with_file_name(APPS), content)
    }

    /// Copies the deployment record into the folder, if it has changed.
    pub fn keep_record(&self, record: &Path) -> io::Result<()> {
        match fs::read(record) {
            Ok(text) if fs::read(&self.record).ok().as_ref() != Some(&text) => replace(&self.record, &text),
            _ => Ok(()),
        }
    }

    /// Restores the deployment record from the folder's copy, if it is missing.
    pub fn restore_record(&self, record: &Path) -> io::Result<()> {
        if record.exists() || !self.record.exists() {
            return Ok(());
        }
        record.parent().map_or(Ok(()), fs::create_dir_all)?;
        replace(record, &fs::read(&self.record)?)
    }

    /// Makes anvil's dump the saved chain, if the dump is complete. It is renamed, which works even on a full disk.
    fn adopt_dump(&self, state: &mut SaveState) -> io::Result<bool> {
        let Some(dump) = Dump::read(&self.dump) else { return Ok(false) };
        File::open(&self.dump)?.sync_all()?;
        self.replace_saved(&self.dump, &dump, state)?;
        Ok(true)
    }

    /// Replaces the saved chain. If the saved chain has blocks that the new one lacks, it is first moved to a backup
    /// folder.
    fn replace_saved(&self, file: &Path, dump: &Dump, state: &mut SaveState) -> io::Result<()> {
        if let Some(tip) = state.tip.filter(|tip| !dump.headers().any(|header| header == *tip)) {
            let mut names = (1..).map(|count| self.saved.with_file_name(format!("undone-{count}")));
            let kept = names.find(|name| !name.exists()).unwrap_or_default();
            fs::create_dir(&kept)?;
            if self.record.exists() {
                fs::copy(&self.record, kept.join("record.json"))?;
            }
            fs::rename(&self.saved, kept.join("chain.json"))?;
            state.tip = None;
            tracing::warn!(
                "the chain has gone back: as it was up to block {}, it is kept in {}",
                tip.number,
                kept.display()
            );
        }
        fs::rename(file, &self.saved)?;
        state.tip = dump.tip();
        Ok(())
    }
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_file(path) } else { Ok(()) }
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::rename(stage(path, content)?, path)
}

/// Writes a file's new content to a temporary file beside it.
fn stage(path: &Path, content: &[u8]) -> io::Result<PathBuf> {
    let staging = path.with_extension("new");
    let written = fs::write(&staging, content).and_then(|()| File::open(&staging)?.sync_all());
    if written.is_err() {
        // On a full disk, the space that the partial file took is needed.
        fs::remove_file(&staging).ok();
    }
    written.map(|()| staging)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;

    /// A dump of a chain with one block for each timestamp.
    fn dump_of(timestamps: &[u64]) -> Vec<u8> {
        let block = |(timestamp, number): (&u64, u64)| {
            let header = json!({
                "number": U64::from(number),
                "parentHash": B256::ZERO,
                "transactionsRoot": B256::ZERO,
                "timestamp": U64::from(*timestamp),
            });
            json!({ "header": header })
        };
        let blocks: Vec<_> = timestamps.iter().zip(1..).map(block).collect();
        json!({ "best_block_number": timestamps.len(), "blocks": blocks }).to_string().into_bytes()
    }

    #[test]
    fn a_save_keeps_a_backup_only_of_a_chain_that_has_lost_blocks() {
        let root = TempDir::new().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        folder.save(&dump_of(&[10])).unwrap();
        folder.save(&dump_of(&[10, 11])).unwrap();
        assert!(!root.path().join("undone-1").exists());

        folder.save(&dump_of(&[10, 20, 21])).unwrap();
        assert_eq!(fs::read(root.path().join("undone-1/chain.json")).unwrap(), dump_of(&[10, 11]));
        assert_eq!(fs::read(&folder.saved).unwrap(), dump_of(&[10, 20, 21]));
    }

    #[test]
    fn a_complete_dump_is_adopted_and_a_truncated_one_is_discarded() {
        let later = dump_of(&[10, 11]);
        for (left_behind, expected) in [(&later[..], later.clone()), (&later[..20], dump_of(&[10]))] {
            let root = TempDir::new().unwrap();
            fs::write(root.path().join("chain.json"), dump_of(&[10])).unwrap();
            fs::write(root.path().join("chain.dump.json"), left_behind).unwrap();
            let folder = Folder::open(root.path()).unwrap();
            assert_eq!(fs::read(&folder.saved).unwrap(), expected);
            assert!(!folder.dump.exists());
        }
    }

    #[test]
    fn a_late_save_does_not_replace_the_final_dump() {
        let root = TempDir::new().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        fs::write(&folder.dump, dump_of(&[10, 11])).unwrap();
        assert!(folder.keep_dump().unwrap());
        folder.save(&dump_of(&[10])).unwrap();
        assert_eq!(fs::read(&folder.saved).unwrap(), dump_of(&[10, 11]));
    }

    #[test]
    fn only_its_owner_can_read_the_bots_key_even_if_an_earlier_release_wrote_it() {
        let root = TempDir::new().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        let path = root.path().join("bots.key");
        let mode = || fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        let secret = folder.bots_secret().unwrap();
        assert_eq!(mode(), 0o600);

        fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
        assert_eq!(folder.bots_secret().unwrap().address(), secret.address());
        assert_eq!(mode(), 0o600);
    }
}

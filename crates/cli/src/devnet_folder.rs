//! The folder in which the devnet's chain outlives it.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use anyhow::{Result, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use serde::de::IgnoredAny;

const FORMAT: &str = "turngrid devnet 1\n";

/// anvil writes its dump in place, so a crash can tear it. It therefore dumps to one file and loads from another, which
/// is only ever replaced whole.
pub struct Folder {
    pub saved: PathBuf,
    pub dump: PathBuf,
    /// A copy of the deployment record, which says where this chain's games are.
    record: PathBuf,
    /// Whether the last dump is kept, which no save that was begun earlier may then replace.
    is_final: Mutex<bool>,
    _lock: File,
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
        if dump.exists() && !adopt(&dump, &saved)? {
            tracing::warn!("the last devnet's final dump is torn, so the chain resumes from the save before it");
            fs::remove_file(&dump)?;
        }
        ensure!(!saved.exists() || is_whole(&saved), "chain.json is damaged: move it away to start anew");
        Ok(Self { saved, dump, record, is_final: Mutex::new(false), _lock: lock })
    }

    pub fn save(&self, chain: &[u8]) -> io::Result<()> {
        let is_final = self.is_final.lock().unwrap_or_else(PoisonError::into_inner);
        if *is_final { Ok(()) } else { replace(&self.saved, chain) }
    }

    /// For when anvil has stopped. Returns whether it left a whole dump.
    pub fn keep_dump(&self) -> io::Result<bool> {
        let mut is_final = self.is_final.lock().unwrap_or_else(PoisonError::into_inner);
        *is_final = adopt(&self.dump, &self.saved)?;
        Ok(*is_final)
    }

    /// Copies a record in, if it has changed.
    pub fn keep_record(&self, record: &Path) -> io::Result<()> {
        match fs::read(record) {
            Ok(text) if fs::read(&self.record).ok().as_ref() != Some(&text) => replace(&self.record, &text),
            _ => Ok(()),
        }
    }

    /// Puts a record back, if it is missing.
    pub fn restore_record(&self, record: &Path) -> io::Result<()> {
        if record.exists() || !self.record.exists() {
            return Ok(());
        }
        record.parent().map_or(Ok(()), fs::create_dir_all)?;
        replace(record, &fs::read(&self.record)?)
    }
}

fn is_whole(path: &Path) -> bool {
    fs::read(path).is_ok_and(|json| serde_json::from_slice::<IgnoredAny>(&json).is_ok())
}

/// Renaming needs no room on the disk.
fn adopt(dump: &Path, saved: &Path) -> io::Result<bool> {
    if !is_whole(dump) {
        return Ok(false);
    }
    File::open(dump)?.sync_all()?;
    fs::rename(dump, saved)?;
    Ok(true)
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let staging = path.with_extension("new");
    let written = fs::write(&staging, content).and_then(|()| File::open(&staging)?.sync_all());
    if written.is_err() {
        // On a full disk the room that it took is needed.
        fs::remove_file(&staging).ok();
    }
    written.and_then(|()| fs::rename(&staging, path))
}

//! The folders in which a player leaves small files for its later processes.

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use tempfile::NamedTempFile;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// A folder that only its owner can read. It is made when its first file is.
pub(crate) struct StateFolder(PathBuf);

impl StateFolder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A new file in the folder, which gets its name once it is complete.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
        NamedTempFile::new_in(&self.0)
    }

    /// Removes the files that have not been written for 30 days.
    pub fn remove_old_files(&self) {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let written = file.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                fs::remove_file(file.path()).ok();
            }
        }
    }
}

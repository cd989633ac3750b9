//! Files of JSON Lines that grow as a run goes, and hold only whole lines.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};

/// The longest line, in bytes. It is far more than a match with all its notes, or a request with its answer.
const LINE_LIMIT: u64 = 16 << 20;

/// A file that is written a line at a time.
pub struct Lines {
    path: PathBuf,
    file: Mutex<File>,
}

/// Calls `each` with every line's number, its parsed value, and whether the line ends with a newline. Blank lines are
/// skipped.
pub fn read<T: DeserializeOwned>(
    path: &Path,
    mut each: impl FnMut(usize, serde_json::Result<T>, bool) -> Result<()>,
) -> Result<()> {
    let failed = |error: io::Error| Error::in_file(path, error);
    let mut reader = BufReader::new(File::open(path).map_err(failed)?);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        match io::Read::take(&mut reader, LINE_LIMIT).read_until(b'\n', &mut line).map_err(failed)? as u64 {
            0 => break,
            LINE_LIMIT => return Err(Error::in_file(path, format!("line {number} has over {LINE_LIMIT} bytes"))),
            _ if line.trim_ascii().is_empty() => {}
            // It is read as bytes, because a torn line may end in the middle of a character.
            _ => {
                let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
                each(number, serde_json::from_slice(text), line.ends_with(b"\n"))?;
            }
        }
    }
    Ok(())
}

/// Reads a file that an arena wrote. The last line is skipped if the process was killed while writing it.
pub fn read_whole<T: DeserializeOwned>(path: &Path, mut each: impl FnMut(T)) -> Result<()> {
    read(path, |number, line, has_end| match line {
        Err(error) if has_end => Err(Error::in_file(path, format!("line {number} is damaged: {error}"))),
        Err(_) => Ok(()),
        Ok(line) => {
            each(line);
            Ok(())
        }
    })
}

impl Lines {
    /// Creates a new file.
    ///
    /// # Errors
    ///
    /// Fails if the file already exists, or cannot be created.
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::options().append(true).create_new(true).open(path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::BadSeason(format!("{} is there already: remove it, or name another file", path.display()))
            }
            _ => Error::in_file(path, error),
        })?;
        Ok(Self { path: path.to_owned(), file: file.into() })
    }

    /// Opens a file for appending, and removes a last line that was only partly written.
    pub(super) fn resume(path: &Path) -> Result<Self> {
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            if has_unfinished_line(&file)? {
                repair_last_line(&mut file)?;
            }
            io::Result::Ok(file)
        };
        Ok(Self { path: path.to_owned(), file: open().map_err(|error| Error::in_file(path, error))?.into() })
    }

    /// Appends a line.
    ///
    /// # Errors
    ///
    /// Fails if the line cannot be written. No part of the line is then left in the file.
    pub fn add(&self, line: &impl Serialize) -> Result<()> {
        let mut file = self.file.lock();
        let mut add = || {
            let length = file.metadata()?.len();
            let text = serde_json::to_string(line)? + "\n";
            file.write_all(text.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
        };
        add().map_err(|error: io::Error| Error::in_file(&self.path, error))
    }

    /// Waits until the lines would survive a power cut.
    pub(super) fn sync(&self) -> Result<()> {
        let file = self.file.lock();
        file.sync_data().map_err(|error| Error::in_file(&self.path, error))
    }

    /// Replaces all its lines in one step.
    pub(super) fn replace(&self, lines: &[impl Serialize]) -> Result<()> {
        let replace = || {
            let path = fs::canonicalize(&self.path)?;
            let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            draft.as_file().set_permissions(path.metadata()?.permissions())?;
            let mut writer = BufWriter::new(draft.as_file());
            lines.iter().try_for_each(|line| writeln!(writer, "{}", serde_json::to_string(line)?))?;
            writer.into_inner()?.sync_all()?;
            draft.persist(&path)?;
            File::options().append(true).open(path)
        };
        let file = replace().map_err(|error: io::Error| Error::in_file(&self.path, error))?;
        *self.file.lock() = file;
        Ok(())
    }
}

fn has_unfinished_line(file: &File) -> io::Result<bool> {
    let Some(last_offset) = file.metadata()?.len().checked_sub(1) else { return Ok(false) };
    let mut last_byte = [0];
    file.read_exact_at(&mut last_byte, last_offset)?;
    Ok(last_byte != *b"\n")
}

/// Ends the last line if it is complete JSON, and otherwise removes it.
fn repair_last_line(file: &mut File) -> io::Result<()> {
    let mut reader = BufReader::new(&*file);
    let mut line = Vec::new();
    let mut line_start = 0;
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        line_start += line.len() as u64;
        line.clear();
    }
    let is_complete = serde_json::from_slice::<serde_json::Value>(&line).is_ok();
    if is_complete { file.write_all(b"\n") } else { file.set_len(line_start) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resumed_file_keeps_its_whole_lines_and_loses_only_a_torn_one() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("lines.jsonl");
        for (before, after) in
            [("", "[3]\n"), ("[1]\n", "[1]\n[3]\n"), ("[1]\n[2]", "[1]\n[2]\n[3]\n"), ("[1]\n[2", "[1]\n[3]\n")]
        {
            fs::write(&path, before).unwrap();
            Lines::resume(&path).unwrap().add(&[3]).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), after);
        }
    }
}

//! One tick at a time for an account in a game, on this machine.

use std::{
    env,
    fs::{File, TryLockError},
    os::unix::fs::OpenOptionsExt,
};

use alloy_primitives::Address;
use turngrid_client::{Key, keys};

/// Another process has the lock.
pub struct Busy;

/// Takes the lock until the file is dropped, or the process ends. Where no file can be made there is no lock, since
/// play must not depend on the disk.
pub fn take(key: &Key, url: &str, game: Address) -> Result<Option<File>, Busy> {
    // Nobody without the key can work out the name, and so take the lock first.
    let name = format!("turngrid-{:x}.lock", keys::derive(key, &format!("tick {url} {game}")).address());
    let opened = File::options().append(true).create(true).mode(0o600).open(env::temp_dir().join(name));
    let Ok(file) = opened else { return Ok(None) };
    if let Err(TryLockError::WouldBlock) = file.try_lock() { Err(Busy) } else { Ok(Some(file)) }
}

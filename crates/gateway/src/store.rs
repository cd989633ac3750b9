//! The gateway's database: published manifests, and the transactions that were sent for each signed call.

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use alloy_primitives::{Address, B256};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use turngrid_client::chain::{Mined, SignedTx};
use turngrid_index::store::check_integrity;

use crate::{
    error::{DatabaseError, Error},
    schema,
};

const GWEI: u128 = 1_000_000_000;

#[derive(Clone)]
pub(crate) struct PublishedManifest {
    pub app: Address,
    pub publisher: Address,
    pub revision: u32,
    pub manifest: String,
}

/// How much an app has been used through this gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Usage {
    /// The calls that have been mined.
    pub calls: u64,
    /// The distinct owners who signed those calls.
    pub callers: u64,
}

pub(crate) struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// Counting reads all of an app's calls, so each app is counted once, and then kept up to date. This changes only
    /// while `connection` is locked.
    counted: Mutex<HashMap<Address, Usage>>,
    /// Keeps out a second gateway, which would miss this one's writes. The operating system releases it on any exit.
    _lock: File,
}

/// The path of a database's companion file: the database's own path, followed by `suffix`.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

impl Store {
    pub fn open(path: &Path, chain_id: u64) -> Result<Self, Error> {
        let open = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut connection = Connection::open(path)?;
            let lock = File::create(beside(&path.canonicalize()?, "-lock"))?;
            lock.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => DatabaseError::InUse,
                TryLockError::Error(error) => error.into(),
            })?;
            check_integrity(&connection)?;
            schema::migrate(&mut connection, chain_id)?;
            Ok(Self {
                path: path.to_owned(),
                connection: Mutex::new(connection),
                counted: Mutex::default(),
                _lock: lock,
            })
        };
        open().map_err(|cause| Error::Database { path: path.to_owned(), cause })
    }

    /// The published manifests, in the order in which they were first published.
    pub fn sites(&self) -> Result<Vec<PublishedManifest>, Error> {
        self.all("SELECT app, publisher, revision, manifest FROM sites ORDER BY rowid", [], |row| {
            Ok(PublishedManifest {
                app: address(row, 0)?,
                publisher: address(row, 1)?,
                revision: row.get(2)?,
                manifest: row.get(3)?,
            })
        })
    }

    pub fn put_site(
        &self,
        PublishedManifest { app, publisher, revision, manifest }: &PublishedManifest,
    ) -> Result<(), Error> {
        self.run(
            "INSERT INTO sites VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (app) DO UPDATE SET publisher = ?2, revision = ?3, manifest = ?4",
            params![app.as_slice(), publisher.as_slice(), revision, manifest],
        )
    }

    pub fn usage(&self, app: Address) -> Result<Usage, Error> {
        self.with(|connection| {
            if let Some(usage) = self.counted.lock().get(&app) {
                return Ok(*usage);
            }
            let query = "SELECT count(*), count(DISTINCT owner) FROM calls WHERE app = ?1 AND mined = 1";
            let read = |row: &Row| Ok(Usage { calls: unsigned(row, 0)?, callers: unsigned(row, 1)? });
            let usage = connection.query_row(query, [app.as_slice()], read)?;
            self.counted.lock().insert(app, usage);
            Ok(usage)
        })
    }

    /// The hashes of the transactions that were sent for a call, latest first.
    pub fn transactions_of(&self, digest: B256) -> Result<Vec<B256>, Error> {
        self.all("SELECT hash FROM transactions WHERE digest = ?1 ORDER BY rowid DESC", [digest.as_slice()], hash)
    }

    /// The digests of the calls from the last day that are not known to be mined.
    pub fn unsettled(&self) -> Result<Vec<B256>, Error> {
        let query = "SELECT DISTINCT digest FROM calls JOIN transactions USING (digest)
                     WHERE mined = 0 AND signed_at > unixepoch('now', '-1 day')";
        self.all(query, [], hash)
    }

    /// Stores a transaction and returns `true`, unless its worst-case cost would take the last 24 hours over `budget`.
    pub fn put_transaction(
        &self,
        digest: B256,
        app: Address,
        owner: Address,
        tx: &SignedTx,
        budget: Option<u128>,
    ) -> Result<bool, Error> {
        self.with(|connection| {
            let change = connection.transaction()?;
            let digest = digest.as_slice();
            let nonce = tx.nonce.cast_signed();
            change.execute(
                "INSERT OR IGNORE INTO calls VALUES (?1, ?2, ?3, 0)",
                [digest, app.as_slice(), owner.as_slice()],
            )?;
            // Only one transaction at a nonce can be mined, so only this one, which bids the most, counts as spent.
            change
                .execute("UPDATE transactions SET gwei = 0 WHERE digest = ?1 AND nonce = ?2", params![digest, nonce])?;
            change.execute(
                "INSERT OR REPLACE INTO transactions VALUES (?1, ?2, ?3, unixepoch(), ?4)",
                params![tx.hash().as_slice(), digest, nonce, gwei(tx.most_cost)],
            )?;
            if let Some(budget) = budget {
                let query =
                    "SELECT total(gwei) FROM transactions WHERE gwei > 0 AND signed_at > unixepoch('now', '-1 day')";
                if change.query_row(query, [], |row| row.get::<_, f64>(0))? > gwei(budget) as f64 {
                    return Ok(false);
                }
            }
            change.commit()?;
            Ok(true)
        })
    }

    /// Records which transaction executed a call, and what it really cost.
    pub fn mark_mined(&self, digest: B256, mined: &Mined) -> Result<(), Error> {
        self.with(|connection| {
            let change = connection.transaction()?;
            let digest = digest.as_slice();
            let hash = mined.hash.unwrap_or_default();
            let query =
                "SELECT app, NOT EXISTS (SELECT 1 FROM calls WHERE app = this.app AND mined = 1 AND owner = this.owner)
                         FROM calls AS this WHERE digest = ?1 AND mined = 0";
            let read = |row: &Row| Ok((address(row, 0)?, row.get::<_, bool>(1)?));
            let uncounted = change.query_row(query, [digest], read).optional()?;
            change.execute("UPDATE calls SET mined = 1 WHERE digest = ?1", [digest])?;
            change.execute("DELETE FROM transactions WHERE digest = ?1 AND hash != ?2", [digest, hash.as_slice()])?;
            change.execute(
                "UPDATE transactions SET gwei = ?2 WHERE hash = ?1",
                params![hash.as_slice(), gwei(mined.cost)],
            )?;
            change.commit()?;
            if let Some((app, is_new_caller)) = uncounted
                && let Some(usage) = self.counted.lock().get_mut(&app)
            {
                usage.calls += 1;
                usage.callers += u64::from(is_new_caller);
            }
            Ok(())
        })
    }

    /// Detaches a reverted transaction, and those that it replaced, from their call. Their cost still counts.
    pub fn mark_failed(&self, hash: B256) -> Result<(), Error> {
        let same_nonce = "(digest, nonce) = (SELECT digest, nonce FROM transactions WHERE hash = ?1)";
        self.run(&format!("UPDATE transactions SET digest = NULL WHERE {same_nonce}"), [hash.as_slice()])
    }

    /// Forgets a call's transactions, other than `kept`, once the node has refused them.
    pub fn release(&self, digest: B256, kept: &[B256]) -> Result<(), Error> {
        let mut refused = self.transactions_of(digest)?.into_iter().filter(|hash| !kept.contains(hash));
        refused.try_for_each(|hash| self.run("DELETE FROM transactions WHERE hash = ?1", [hash.as_slice()]))
    }

    fn all<T>(&self, query: &str, values: impl Params, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>, Error> {
        self.with(|connection| connection.prepare(query)?.query_map(values, read)?.collect())
    }

    fn run(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.with(|connection| connection.execute(statement, values).map(drop))
    }

    fn with<T>(&self, job: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let done = job(&mut self.connection.lock());
        done.map_err(|cause| Error::Database { path: self.path.clone(), cause: cause.into() })
    }
}

fn hash(row: &Row) -> rusqlite::Result<B256> {
    row.get(0).map(B256::new)
}

fn address(row: &Row, column: usize) -> rusqlite::Result<Address> {
    row.get(column).map(Address::new)
}

fn unsigned(row: &Row, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

fn gwei(wei: u128) -> i64 {
    wei.div_ceil(GWEI).try_into().unwrap_or(i64::MAX)
}

//! What the gateway keeps: published manifests, and the transaction that carries each signed call.

use std::{
    fs,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use alloy_primitives::{Address, B256};
use rusqlite::{Connection, OptionalExtension, Row, params};
use turngrid_client::chain::SignedTx;

use crate::Error;

const VERSION: i64 = 1;
const TABLES: &str = "
    CREATE TABLE chain (id TEXT NOT NULL);
    CREATE TABLE sites (app BLOB PRIMARY KEY, publisher BLOB NOT NULL, revision INTEGER NOT NULL, manifest TEXT NOT NULL);
    CREATE TABLE calls (
        digest BLOB PRIMARY KEY, app BLOB NOT NULL, owner BLOB NOT NULL,
        relayer BLOB NOT NULL, nonce INTEGER NOT NULL, raw BLOB NOT NULL, mined INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX calls_by_app ON calls (app, mined, owner);";

#[derive(Clone)]
pub(crate) struct Site {
    pub app: Address,
    pub publisher: Address,
    pub revision: u32,
    pub manifest: String,
}

pub(crate) struct Store(Mutex<Connection>);

impl Store {
    pub fn open(path: &Path, chain_id: u64) -> Result<Self, Error> {
        let refuse = |problem: String| Error::Database(format!("{}: {problem}", path.display()));
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| refuse(error.to_string()))?;
        let (connection, version) = Self::connect(path, chain_id).map_err(|error| refuse(error.to_string()))?;
        if version != VERSION {
            return Err(refuse(format!("its version is {version}, and this turngrid reads version {VERSION}")));
        }
        let stored: String = connection.query_row("SELECT id FROM chain", [], |row| row.get(0))?;
        if stored != chain_id.to_string() {
            return Err(refuse(format!("it belongs to chain {stored}, not {chain_id}")));
        }
        Ok(Self(Mutex::new(connection)))
    }

    fn connect(path: &Path, chain_id: u64) -> rusqlite::Result<(Connection, i64)> {
        let connection = Connection::open(path)?;
        let mut version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version == 0 {
            connection.pragma_update(None, "journal_mode", "WAL")?;
            let chain = format!("INSERT INTO chain VALUES ('{chain_id}'); PRAGMA user_version = {VERSION};");
            connection.execute_batch(&format!("BEGIN; {TABLES} {chain} COMMIT;"))?;
            version = VERSION;
        }
        Ok((connection, version))
    }

    /// In the order in which they were first published.
    pub fn sites(&self) -> Result<Vec<Site>, Error> {
        let connection = self.lock();
        let mut query = connection.prepare("SELECT app, publisher, revision, manifest FROM sites ORDER BY rowid")?;
        let rows = query.query_map([], |row| {
            Ok(Site {
                app: address(row, 0)?,
                publisher: address(row, 1)?,
                revision: row.get(2)?,
                manifest: row.get(3)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn put_site(&self, Site { app, publisher, revision, manifest }: &Site) -> Result<(), Error> {
        self.run(
            "INSERT INTO sites VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (app) DO UPDATE SET publisher = ?2, revision = ?3, manifest = ?4",
            params![app.as_slice(), publisher.as_slice(), revision, manifest],
        )
    }

    /// The calls mined for an app, and their distinct owners.
    pub fn usage(&self, app: Address) -> Result<(u64, u64), Error> {
        let query = "SELECT count(*), count(DISTINCT owner) FROM calls WHERE app = ?1 AND mined = 1";
        Ok(self.lock().query_row(query, [app.as_slice()], |row| Ok((unsigned(row, 0)?, unsigned(row, 1)?)))?)
    }

    pub fn carrier_of(&self, digest: B256) -> Result<Option<SignedTx>, Error> {
        let query = "SELECT relayer, nonce, raw FROM calls WHERE digest = ?1";
        Ok(self.lock().query_row(query, [digest.as_slice()], transaction).optional()?)
    }

    pub fn unsettled(&self) -> Result<Vec<(B256, SignedTx)>, Error> {
        let connection = self.lock();
        let mut query = connection.prepare("SELECT relayer, nonce, raw, digest FROM calls WHERE mined = 0")?;
        let rows = query.query_map([], |row| Ok((B256::new(row.get(3)?), transaction(row)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn put_call(&self, digest: B256, app: Address, owner: Address, tx: &SignedTx) -> Result<(), Error> {
        let nonce = tx.nonce.cast_signed();
        self.run(
            "INSERT OR REPLACE INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0)",
            params![digest.as_slice(), app.as_slice(), owner.as_slice(), tx.from.as_slice(), nonce, &tx.raw[..]],
        )
    }

    pub fn mark_mined(&self, digest: B256) -> Result<(), Error> {
        self.run("UPDATE calls SET mined = 1 WHERE digest = ?1", params![digest.as_slice()])
    }

    pub fn forget_call(&self, digest: B256, tx: &SignedTx) -> Result<(), Error> {
        self.run("DELETE FROM calls WHERE digest = ?1 AND raw = ?2", params![digest.as_slice(), &tx.raw[..]])
    }

    fn run(&self, statement: &str, values: impl rusqlite::Params) -> Result<(), Error> {
        Ok(self.lock().execute(statement, values).map(drop)?)
    }

    fn lock(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn address(row: &Row, column: usize) -> rusqlite::Result<Address> {
    row.get(column).map(Address::new)
}

fn unsigned(row: &Row, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

fn transaction(row: &Row) -> rusqlite::Result<SignedTx> {
    Ok(SignedTx { from: address(row, 0)?, nonce: unsigned(row, 1)?, raw: row.get::<_, Vec<u8>>(2)?.into() })
}

//! Games kept in SQLite: an [`IndexUpdater`] writes what the chain says, and [`Reader`]s answer without asking it.
//!
//! The index stores logs, and derives everything else from them by folding again whatever a changed log is about. So
//! appending, undoing and repairing are one operation, and the result depends on nothing but the logs. Only the texts of
//! notes, and any name or doctrine whose log the node leaves out, are read from the contract.

mod checks;
mod derive;
mod error;
mod lines;
mod logs;
mod matches;
mod players;
mod search;
mod updater;

use std::path::{Path, PathBuf};

use alloy_primitives::Address;
pub use error::{Error, Result, check_integrity, is_damage};
use lines::LineCache;
pub use matches::{IndexedMatch, List, MatchPage};
use parking_lot::Mutex;
pub use players::Pair;
use rusqlite::{Connection, Params, Row, types::FromSql};
pub use search::PlayerQuery;
use turngrid_bindings::Clocks;
pub use updater::{Freshness, IndexUpdater};

use crate::Edition;

const VERSION: i64 = 2;
/// More than there are statements.
const CACHED_STATEMENTS: usize = 64;

/// The file that holds every game's index.
pub struct Index {
    path: PathBuf,
    writer: Mutex<Connection>,
    idle_readers: Mutex<Vec<Connection>>,
    lines: Mutex<LineCache>,
}

/// A game in an index.
#[derive(Clone, Copy, Debug)]
pub struct GameKey {
    row: i64,
    address: Address,
    edition: Edition,
    /// Whether its positions are states, and not packed boards.
    has_states: bool,
    /// Its clocks.
    pub clocks: Clocks,
}

/// One game as it stood at one moment.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    index: &'a Index,
    connection: &'a Connection,
    game: GameKey,
}

impl Index {
    /// Opens the file, or makes it.
    pub fn open(path: &Path) -> Result<Self> {
        let writer = connect(path).map_err(|cause| Error::sqlite(path, cause))?;
        match prepare(&writer).map_err(|cause| Error::sqlite(path, cause))? {
            VERSION => {}
            version => return Err(Error::LaterVersion { path: path.to_owned(), version }),
        }
        Ok(Self {
            path: path.to_owned(),
            writer: Mutex::new(writer),
            idle_readers: Mutex::default(),
            lines: Mutex::default(),
        })
    }

    /// Runs queries about a game from one snapshot. It waits for no writer and no other reader.
    pub fn read<T, E: From<Error>>(&self, game: GameKey, ask: impl FnOnce(Reader) -> Result<T, E>) -> Result<T, E> {
        let idle = self.idle_readers.lock().pop();
        let mut connection = self.named(idle.map_or_else(|| connect(&self.path), Ok))?;
        let snapshot = self.named(connection.transaction())?;
        let answer = ask(Reader { index: self, connection: &snapshot, game });
        drop(snapshot);
        self.idle_readers.lock().push(connection);
        answer
    }

    /// Makes changes, all or none.
    fn write<T>(&self, game: GameKey, change: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        let mut connection = self.writer.lock();
        let transaction = self.named(connection.transaction())?;
        let result = change(Reader { index: self, connection: &transaction, game })?;
        self.named(transaction.commit())?;
        Ok(result)
    }

    fn named<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|cause| Error::sqlite(&self.path, cause))
    }
}

/// In every statement, `?1` is the game.
impl Reader<'_> {
    fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        self.index
            .named(self.connection.prepare_cached(sql).and_then(|mut query| query.query_map(values, read)?.collect()))
    }

    /// The first column of the only row, unless there is none or it is null.
    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        Ok(self.all(sql, values, |row| row.get::<_, Option<T>>(0))?.pop().flatten())
    }

    fn number(&self, sql: &str, values: impl Params) -> Result<Option<u64>> {
        Ok(self.value(sql, values)?.map(i64::cast_unsigned))
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        self.index.named(self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(values)))?;
        Ok(())
    }
}

/// Brings the tables up to date, and returns the file's version. A later one is left as it is.
fn prepare(writer: &Connection) -> rusqlite::Result<i64> {
    check_integrity(writer)?;
    let version = || writer.pragma_query_value(None, "user_version", |row| row.get(0));
    if version()? == 0 {
        writer.pragma_update(None, "journal_mode", "WAL")?;
        writer.execute_batch(concat!("BEGIN;", include_str!("schema.sql"), "COMMIT;"))?;
    }
    if version()? == 1 {
        writer.execute_batch(concat!("BEGIN;", include_str!("to_version_2.sql"), "COMMIT;"))?;
    }
    // A power cut may then undo the latest rounds, which are read again.
    writer.pragma_update(None, "synchronous", "NORMAL")?;
    version()
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(connection)
}

/// SQLite's integers are signed. No id, block or time of a real chain comes near their limit.
fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

fn unsigned(row: &Row, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

fn address(row: &Row, column: usize) -> rusqlite::Result<Address> {
    row.get(column).map(Address::new)
}

#[cfg(test)]
mod tests;

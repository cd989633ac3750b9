//! Pagination for tables whose order changes, such as the standings. A cursor names the version of the table that the
//! first page came from, so a reader sees each row once.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use parking_lot::Mutex;

/// A cursor is a version's id times this, plus the number of rows to skip. Id 0 means the latest version.
const ROWS_PER_ID: u64 = 1 << 24;
/// This keeps a cursor below 2^53, so that JavaScript reads it exactly.
const MAX_ID: u64 = 1 << 28;
/// The versions that were used least recently are dropped when there are more rows than this in all.
const MAX_KEPT_ROWS: usize = 100_000;

/// The versions of a table that readers are paging through, the most recently used last.
pub(crate) struct Paginator<T>(Mutex<VecDeque<Version<T>>>);

struct Version<T> {
    id: u64,
    rows: Arc<[T]>,
}

/// Which part of a table to return.
#[derive(Clone, Copy)]
pub(crate) struct PageRequest {
    /// Zero for the first page.
    pub cursor: u64,
    pub limit: usize,
    /// Whether the reader may ask for the next page. If not, no version is kept for it.
    pub may_continue: bool,
}

pub(crate) struct TablePage<T> {
    pub rows: Vec<T>,
    pub next: Option<u64>,
    /// Whether the cursor's version has been dropped, so that the rows come from the latest one.
    pub has_expired: bool,
}

impl<T> Default for Paginator<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone + PartialEq> Paginator<T> {
    pub fn page(&self, latest: Arc<[T]>, request: PageRequest) -> TablePage<T> {
        let id = request.cursor / ROWS_PER_ID;
        let skipped = (request.cursor % ROWS_PER_ID) as usize;
        let kept = self.0.lock().iter().find(|version| version.id == id).map(|version| version.rows.clone());
        let has_expired = id != 0 && kept.is_none();
        let table = kept.unwrap_or(latest);

        let rows: Vec<T> = table.iter().skip(skipped).take(request.limit).cloned().collect();
        let end = skipped + rows.len();
        let next = (end < table.len()).then(|| {
            let id = if request.may_continue { self.keep(table) } else { 0 };
            id * ROWS_PER_ID + end as u64
        });
        TablePage { rows, next, has_expired }
    }

    /// Keeps a version, or marks it as used if it is kept already. Returns its id.
    fn keep(&self, rows: Arc<[T]>) -> u64 {
        let mut versions = self.0.lock();
        let known = versions.iter().rposition(|version| version.rows == rows).and_then(|index| versions.remove(index));
        // The id is random, so that a cursor from before a restart names no version.
        let version = known.unwrap_or_else(|| Version { id: 1 + RandomState::new().hash_one(()) % MAX_ID, rows });
        let mut total = version.rows.len() + versions.iter().map(|kept| kept.rows.len()).sum::<usize>();
        while total > MAX_KEPT_ROWS
            && let Some(oldest) = versions.pop_front()
        {
            total -= oldest.rows.len();
        }
        let id = version.id;
        versions.push_back(version);
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from(cursor: u64) -> PageRequest {
        PageRequest { cursor, limit: 2, may_continue: true }
    }

    #[test]
    fn later_pages_come_from_the_table_of_the_first() {
        let paginator = Paginator::default();
        let first = paginator.page([1, 2, 3, 4, 5].into(), from(0));
        let second = paginator.page([5, 4, 3, 2, 1].into(), from(first.next.unwrap()));
        let third = paginator.page([].into(), from(second.next.unwrap()));
        assert_eq!([first.rows, second.rows, third.rows].concat(), [1, 2, 3, 4, 5]);
        assert_eq!((third.next, third.has_expired), (None, false));

        let by_offset = paginator.page([5, 4, 3, 2, 1].into(), from(2));
        assert_eq!((by_offset.rows, by_offset.has_expired), (vec![3, 2], false));
    }

    #[test]
    fn only_readers_who_may_continue_push_an_old_version_out() {
        let paginator = Paginator::default();
        let table = |first: usize| (first..first + MAX_KEPT_ROWS / 2).collect::<Arc<[_]>>();
        let cursor = paginator.page(table(0), from(0)).next.unwrap();
        for first in 1..4 {
            paginator.page(table(first), PageRequest { may_continue: false, ..from(0) });
        }
        assert_eq!(paginator.page(table(9), from(cursor)).rows, [2, 3]);

        for first in 1..3 {
            paginator.page(table(first), from(0));
        }
        let late = paginator.page(table(9), from(cursor));
        assert_eq!((late.rows, late.has_expired), (vec![11, 12], true));
    }
}

//! A bounded cache of the rules' results.

use std::hash::Hash;

use alloy_primitives::map::HashMap;

/// A cache is emptied when it reaches either limit, which keeps a long-lived agent within some tens of megabytes.
const ENTRY_LIMIT: usize = 200_000;
const HEAP_BYTE_LIMIT: usize = 16 << 20;

/// Results, each with the gas that its call used.
pub(crate) struct Cache<K, V> {
    entries: HashMap<K, (V, u64)>,
    heap_bytes: usize,
    heap_byte_limit: usize,
}

impl<K: Eq + Hash, V> Cache<K, V> {
    pub fn new() -> Self {
        Self::with_heap_byte_limit(HEAP_BYTE_LIMIT)
    }

    pub fn with_heap_byte_limit(heap_byte_limit: usize) -> Self {
        Self { entries: HashMap::default(), heap_bytes: 0, heap_byte_limit }
    }

    pub fn get(&self, key: &K) -> Option<&(V, u64)> {
        self.entries.get(key)
    }

    /// `heap_bytes` is the size of the states and lists that the key and the value keep alive.
    pub fn insert(&mut self, key: K, value: V, gas: u64, heap_bytes: usize) {
        if self.entries.len() >= ENTRY_LIMIT || self.heap_bytes + heap_bytes > self.heap_byte_limit {
            self.entries.clear();
            self.heap_bytes = 0;
        }
        self.heap_bytes += heap_bytes;
        self.entries.insert(key, (value, gas));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_entries_empty_the_cache_long_before_their_number_does() {
        let mut cache = Cache::new();
        let mut most_entries = 0;
        for key in 0..10_000 {
            cache.insert(key, (), 0, 4096);
            most_entries = most_entries.max(cache.entries.len());
        }
        assert_eq!(most_entries, HEAP_BYTE_LIMIT / 4096);
        assert!(cache.get(&9_999).is_some());
    }
}

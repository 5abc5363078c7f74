//! Putting things in order with little code.
//!
//! A slice's `sort` adds kilobytes of wasm for each type that it sorts, and so does `collect` into a
//! `BTreeMap`, which sorts first.

use std::collections::{BTreeMap, BinaryHeap};

/// Equal items come in any order.
pub fn sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    BinaryHeap::from(items).into_sorted_vec()
}

/// Of two entries with one key, the later stays.
pub fn sorted_map<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}

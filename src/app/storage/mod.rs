//! What all stored data shares: ids, versioned records, and the key-value stores that hold them.

pub(crate) mod file_kind;
mod id;
pub mod record;
pub mod shelf;
pub(crate) mod typed;

pub use id::Id;

/// As `collect`, which for a tree links in a sort of some kilobytes at each call. For code in the first download.
pub(crate) fn collect_by_inserting<C: Default + Extend<T>, T>(
    items: impl IntoIterator<Item = T>,
) -> C {
    let mut all = C::default();
    all.extend(items);
    all
}

//! A small record in localStorage, read and written at once.

use std::marker::PhantomData;

use futures::FutureExt;

use super::LocalShelf;
use crate::app::storage::record::{Record, Unreadable};
use crate::app::storage::shelf::Shelf;

pub(crate) struct LocalRecord<'a, T>(&'a str, PhantomData<T>);

impl<'a, T: Record> LocalRecord<'a, T> {
    pub const fn at(key: &'a str) -> Self {
        Self(key, PhantomData)
    }

    /// None if it is absent or cannot be read.
    pub fn get(&self) -> Option<T> {
        self.read()?.ok()
    }

    /// Returns whether it is stored. One from a newer version is never replaced.
    pub fn set(&self, value: &T) -> bool {
        let is_newer = matches!(self.read(), Some(Err(Unreadable::Newer(_))));
        let write = (self.0.to_owned(), Some(value.encode()));
        let shelf = LocalShelf::open().filter(|_| !is_newer);
        shelf.is_some_and(|shelf| shelf.write(vec![write]).now_or_never() == Some(Ok(())))
    }

    fn read(&self) -> Option<Result<T, Unreadable>> {
        let text = LocalShelf::open()?.get(self.0).now_or_never()?.ok()??;
        Some(T::decode(&text))
    }
}

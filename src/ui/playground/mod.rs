//! The playground: one node, its inputs, and what it would send.

use std::cell::RefCell;

use super::route::Route;
use crate::chat::playground::Opening;

thread_local! {
    static OPENING: RefCell<Option<Opening>> = const { RefCell::new(None) };
}

/// Goes to the playground, with this node in it.
pub fn open(opening: Opening) {
    OPENING.set(Some(opening));
    Route::Playground(None).go();
}

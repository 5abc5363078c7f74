//! Links each [part](super::parts) into the larger ones that load with it or after it.
//!
//! The build makes a file for each set of parts that share some code. Parts that merely overlap
//! give hundreds of tiny files, which compress badly and each cost a request.

use std::hint::black_box;

use futures::FutureExt;

use super::{chat, reply, secrets};
use crate::engine::event::RunEvent;
use crate::engine::parts::split;

fn list() {
    black_box(chat::list::rows::view as fn(_, _) -> _);
}

fn log() {
    black_box((list as fn(), chat::log::message_log as fn(_, _) -> _));
}

fn talk() {
    black_box((log as fn(), reply::live::load as fn(_) -> _));
}

fn masking() {
    black_box((talk as fn(), secrets::masked::<RunEvent> as fn(_) -> _));
}

/// It runs none of them, and downloads nothing.
pub(super) fn link() {
    macro_rules! nest {
        ($inner:ident in $($outer:ident),+) => {$({
            split!($outer, nested: fn() = $inner);
            drop(black_box(nested().boxed_local()));
        })+};
    }
    nest!(list in log);
    nest!(log in talk, search);
    nest!(talk in masking);
    nest!(masking in extras, panes, screens, suites, tools);
}

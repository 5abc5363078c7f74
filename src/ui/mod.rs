//! The page, in Leptos. Components draw and forward; the logic lives in the layers below.
//!
//! A module imports only those of earlier groups, and of its own group those listed before it:
//!
//! | group | modules |
//! | --- | --- |
//! | building blocks | `widgets`, `parts`, `route`, `markdown`, `passages`, `run_log`, `uploads`, `worker` |
//! | state that screens share | `storage`, `site`, `setup`, `secrets`, `library`, `reply`, `open_chat` |
//! | sections of screens | `form`, `backup`, `memory`, `publish`, `tools` |
//! | screens and their panes | `playground`, `steps`, `example`, `chat`, `editor`, `workflows`, `documents`, `settings` |
//! | the root | `shell` |

mod backup;
pub mod chat;
mod crash;
mod documents;
mod editor;
mod example;
mod executor;
pub mod form;
pub(crate) mod library;
pub mod markdown;
mod memory;
#[cfg(feature = "split")]
mod nesting;
pub(crate) mod open_chat;
mod parts;
mod passages;
pub mod playground;
mod publish;
pub(crate) mod reply;
pub mod route;
pub(crate) mod run_log;
pub(crate) mod secrets;
pub mod settings;
pub mod setup;
mod shell;
mod site;
pub(crate) mod steps;
mod storage;
mod tools;
mod uploads;
pub mod widgets;
mod worker;
pub mod workflows;

pub use crate::released::ui::*;

/// Draws the page.
pub fn start() {
    crash::report_panics();
    // In the page's worker, only `worker::work` is called.
    if web_sys::window().is_none() {
        return;
    }
    #[cfg(feature = "split")]
    nesting::link();
    executor::install();
    reserve_memory();
    widgets::guard_double_clicks();
    settings::follow_theme();
    wasm_bindgen_futures::spawn_local(async {
        site::load().await;
        setup::Setup::load(site::published().edits.clone()).await;
        let setup = setup::Setup::get();
        if site::published().choice.is_some()
            && !leptos::prelude::untrack(|| setup.is_before_model())
        {
            // A part that fails to load shows when a reply needs it.
            _ = setup.load_site_model().await;
        }
        futures::join!(storage::typed::load(), library::extras::load());
        leptos::mount::mount_to_body(shell::App);
    });
}

/// The allocator grows the wasm's memory 64 KB at a time, and each step is slow. It keeps what is freed,
/// and pages that stay untouched cost nothing.
fn reserve_memory() {
    const BYTES: usize = 8 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BYTES)));
}

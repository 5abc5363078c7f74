//! The page, in Leptos. Components draw and forward; the logic lives in the layers below.

mod app;
pub mod chat;
pub mod markdown;
pub mod route;
pub mod settings;
mod sidebar;
pub mod widgets;

/// Draws the page.
pub fn start() {
    leptos::mount::mount_to_body(app::App);
}

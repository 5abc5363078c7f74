//! Small parts that every screen uses. Their styles are in `www/styles/widgets.css`.

mod alert;
mod buttons;
mod code_editor;
mod confirm;
mod countdown;
mod dialog;
mod double_click;
mod events;
mod files;
mod focus;
mod icon;
mod manual;
mod name;
mod popover;
mod screen;
mod scroll;
mod task;
mod toast;

pub use alert::{Alert, Notice, error_alert, text_with_button};
pub use buttons::{CopyButton, IconButton};
pub(crate) use code_editor::focus_control;
pub use code_editor::{CodeEditor, Completion, Language};
pub use confirm::Confirm;
pub(crate) use countdown::retry_countdown;
pub use dialog::Dialog;
pub(crate) use double_click::guard_double_clicks;
pub(crate) use events::{capture, capture_keys, focus_if_wanted, want_focus};
pub use events::{chosen_index, event_within, focus, is_composing, is_enter, is_free_escape};
pub(crate) use files::{Download, accept_drops, read_head};
pub use files::{
    byte_size, composed, download, download_blob, files_in, picked_files, read_bytes, read_text,
};
pub(crate) use focus::{commit_focused_field, keep_focus_on_page};
pub(crate) use icon::Glyph;
pub use icon::Icon;
pub(crate) use manual::{manual_href, manual_link};
pub(crate) use name::wrapping_name;
pub(crate) use popover::glyph_popover;
pub use popover::{Menu, MenuItem, Popover};
pub use screen::{Screen, Section};
pub(crate) use scroll::{scroll_to_nearest, scrolled_to_after};
pub(crate) use task::keep_running;
pub use toast::{Toasts, toast, toast_with_undo};
pub(crate) use toast::{UndoOffer, undo_by_keyboard};

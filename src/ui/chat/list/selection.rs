//! Ticking several chats, to move, export or delete them at once.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::export::{ExportFormat, export};
use super::row::delete;
use super::rows::List;
use crate::app::storage::Id;
use crate::ui::open_chat::OpenChat;
use crate::ui::widgets::{Icon, IconButton, capture_keys, event_within, focus, is_free_escape};

/// `None` while the list has no checkboxes.
#[derive(Clone, Copy, Default)]
pub(super) struct Selection(RwSignal<Option<BTreeSet<Id>>>);

impl Selection {
    pub fn set(self, chats: &[Id], is_selected: bool) {
        let mut selected = self.0.write();
        let selected = selected.get_or_insert_default();
        for chat in chats {
            match is_selected {
                true => selected.insert(*chat),
                false => selected.remove(chat),
            };
        }
    }

    /// Selects the chats between `chat` and the nearest one that is selected, in the order of `listed`.
    pub fn extend_to(self, chat: Id, listed: &[Id]) -> Option<()> {
        let (to, selected) = (listed.iter().position(|it| *it == chat)?, self.0.get()?);
        let others = (0..listed.len()).filter(|at| *at != to && selected.contains(&listed[*at]));
        let from = others.min_by_key(|at| at.abs_diff(to))?;
        self.set(&listed[from.min(to)..=from.max(to)], true);
        Some(())
    }

    pub fn end(self) {
        self.0.try_set(None);
    }

    fn is_on(self) -> Memo<bool> {
        Memo::new(move |_| self.0.read().is_some())
    }

    /// It is ticked while all of `chats` are selected.
    pub fn checkbox(self, label: impl Into<Signal<String>>, chats: Signal<Vec<Id>>) -> AnyView {
        let (is_on, label) = (self.is_on(), label.into());
        let has_all = move || {
            (self.0.read().as_ref())
                .is_some_and(|all| chats.read().iter().all(|it| all.contains(it)))
        };
        let change = move |event| self.set(&chats.get(), event_target_checked(&event));
        let checkbox = move || view! { <label class="chat-tick"><input type="checkbox" aria-label=label prop:checked=has_all on:change=change /></label> };
        (move || is_on.get().then(checkbox)).into_any()
    }

    pub fn bar(self, list: List) -> AnyView {
        let (open, is_on) = (OpenChat::expect(), self.is_on());
        // A chat that a search hides is not acted on unseen.
        let chosen = Memo::new(move |_| match &*self.0.read() {
            Some(selected) => {
                Vec::from_iter(list.chats().into_iter().filter(|it| selected.contains(it)))
            }
            None => Vec::new(),
        });
        // Before the chat's own Esc, which would stop a reply.
        capture_keys(move |event| {
            if is_on.get_untracked()
                && is_free_escape(event)
                && !event_within(event, "textarea, input:not([type=checkbox])")
            {
                event.prevent_default();
                self.end();
            }
        });
        let is_empty = Signal::derive(move || chosen.read().is_empty());
        let remove = move || {
            let chats = chosen.get();
            self.end();
            delete(open, chats);
        };
        let bar = move || {
            request_animation_frame(|| focus(".chat-row input:checked"));
            view! {
                <div class="chat-selection" role="group" aria-label="Selected chats">
                    {self.checkbox("All chats".to_owned(), Signal::derive(move || list.chats()))}
                    <span class="grow truncate" aria-live="polite">{move || format!("{} selected", chosen.read().len())}</span>
                    <IconButton icon=Icon::Folder label="Move them" disabled=is_empty on_click=move || list.moving.set(Some(chosen.get())) />
                    <IconButton icon=Icon::Download label="Export them" disabled=is_empty on_click=move || export(open.chats, chosen.get(), ExportFormat::Json) />
                    <IconButton icon=Icon::Trash label="Delete them" disabled=is_empty on_click=remove />
                    <IconButton icon=Icon::Close label="Stop selecting" on_click=move || self.end() />
                </div>
            }
        };
        (move || is_on.get().then(bar)).into_any()
    }
}

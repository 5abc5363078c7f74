//! The log of messages. Only the end of a long chat is drawn at first.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::OpenChat;
use super::greeting::Greeting;
use super::message::Row;
use super::scroll::Scroll;
use crate::chat::{Id, Window};
use crate::ui::parts::{Talk, draw_with, talk};
use crate::ui::store::Chats;
use crate::ui::widgets::{Icon, IconButton};

/// `chat` is `None` for a new one.
#[component]
pub fn Conversation(chat: Option<Id>) -> impl IntoView {
    let open = OpenChat::expect();
    let loaded = RwSignal::new(chat.is_none());
    if let Some(chat) = chat {
        spawn_local(async move {
            open.chats.open(chat).await;
            loaded.try_set(true);
        });
    }
    let is_missing = move || chat.is_some_and(|chat| open.chats.header(chat).is_none());
    let shown = Shown::new(open.chats, chat);
    let scroll = Scroll::new();
    let show_earlier = move || {
        if shown.has_earlier() {
            scroll.hold_place();
            shown.widen();
        }
    };
    let on_scroll = move |_| {
        if scroll.scrolled() {
            show_earlier();
        }
    };
    // A reply that starts takes the reader along; one that ends leaves them where they are.
    let replying = Memo::new(move |_| open.is_replying());
    Effect::watch(
        move || replying.get(),
        move |replying, _, _| {
            if *replying {
                shown.narrow();
                scroll.follow();
            }
        },
        false,
    );
    seek(open.sought, shown, scroll);
    let last = Memo::new(move |_| shown.ids.read().last().copied());
    let messages = move |talk: Talk| {
        let draw = move |id| {
            let is_last = Memo::new(move |_| last.get() == Some(id));
            chat.map(|chat| {
                (talk.message)(Row {
                    open,
                    chat,
                    id,
                    is_last,
                })
            })
        };
        view! { <For each=move || shown.ids.get() key=|id| *id children=draw /> }.into_any()
    };

    view! {
        <div class="conversation">
            <div class="viewport" tabindex="0" node_ref=scroll.viewport on:scroll=on_scroll>
                <Show when=move || shown.has_earlier()>
                    <button class="log-earlier small" on:click=move |_| show_earlier()>
                        "Show earlier messages"
                    </button>
                </Show>
                <div class="log" role="log" aria-label="Conversation" node_ref=scroll.content>
                    {chat.map(|_| draw_with(talk(), messages))}
                </div>
            </div>
            <Show when=move || loaded.get() && last.get().is_none()>
                <Greeting missing=Signal::derive(is_missing) />
            </Show>
            <div class="to-end" hidden=scroll.following>
                <IconButton icon=Icon::ArrowDown label="Go to the end" on_click=move || scroll.follow() />
            </div>
        </div>
    }
    .into_any()
}

/// Draws earlier messages, some in each frame, until the sought one can be brought into view.
fn seek(sought: RwSignal<Option<Id>>, shown: Shown, scroll: Scroll) {
    Effect::new(move |_| {
        let message = sought.get().filter(|id| shown.branch.read().contains(id))?;
        if shown.ids.read().contains(&message) {
            sought.set(None);
            scroll.go_to(message);
        } else {
            request_animation_frame(move || shown.widen());
        }
        Some(())
    });
}

/// The part of the branch that is drawn.
#[derive(Clone, Copy)]
struct Shown {
    chats: Chats,
    chat: Option<Id>,
    branch: Memo<Vec<Id>>,
    window: StoredValue<Window>,
    resized: Trigger,
    ids: Memo<Vec<Id>>,
}

impl Shown {
    fn new(chats: Chats, chat: Option<Id>) -> Self {
        let branch = Memo::new(move |_| {
            let stored = chat.filter(|chat| chats.header(*chat).is_some());
            stored.map(|chat| chats.branch(chat)).unwrap_or_default()
        });
        let (window, resized) = (StoredValue::new(Window::default()), Trigger::new());
        let ids = Memo::new(move |_| {
            resized.track();
            let branch = branch.read();
            let fit = |tree: &_| window.write_value().fit(tree, &branch).to_vec();
            chat.and_then(|chat| chats.with_tree(chat, fit))
                .unwrap_or_default()
        });
        Self {
            chats,
            chat,
            branch,
            window,
            resized,
            ids,
        }
    }

    fn has_earlier(self) -> bool {
        self.ids.with(Vec::len) < self.branch.with(Vec::len)
    }

    fn narrow(self) {
        self.window.write_value().narrow();
        self.resized.notify();
    }

    fn widen(self) {
        let Some(branch) = self.branch.try_get_untracked() else {
            return;
        };
        let widen = |tree: &_| self.window.write_value().widen(tree, &branch);
        self.chat.and_then(|chat| self.chats.with_tree(chat, widen));
        self.resized.notify();
    }
}

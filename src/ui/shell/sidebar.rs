//! The links to the screens and the list of chats. On a phone it is a drawer.

use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser::site::has_help;
use crate::ui::chat::list::ChatList;
use crate::ui::route::{PageRoute, SCREENS, ScreenEntry};
use crate::ui::setup::Setup;
use crate::ui::site;
use crate::ui::widgets::{Glyph, Icon, IconButton, event_within, focus, manual_href};

/// On a narrow screen this opens the drawer first.
pub fn go_to_search() {
    if let Ok(Some(toggle)) = document().query_selector(".side:not(.open) .side-toggle button") {
        let toggle: HtmlElement = toggle.unchecked_into();
        if toggle.offset_parent().is_some() {
            toggle.click();
            // The drawer takes the focus for itself in the next frame.
            return request_animation_frame(|| request_animation_frame(go_to_search));
        }
    }
    focus(".chat-search input");
}

#[component]
pub fn Sidebar() -> impl IntoView {
    let open = RwSignal::new(false);
    let new_chat = NodeRef::<html::Button>::new();
    let toggle = move || open.update(|open| *open = !*open);
    Effect::new(move || {
        if let Some(button) = new_chat.get().filter(|_| open.get()) {
            request_animation_frame(move || _ = button.focus());
        }
    });
    let close_on_leaving = move |event: ev::MouseEvent| {
        if event_within(&event, "a, .new-chat, .chat-command, .chat-import") {
            open.set(false);
        }
    };
    let close_on_escape = move |event: ev::KeyboardEvent| {
        if event.key() == "Escape" && open.get() && !event.default_prevented() {
            event.prevent_default();
            open.set(false);
        }
    };
    // The link to the chat screen leads back to the chat that was last open.
    let last_chat = Memo::new(|last: Option<&PageRoute>| match PageRoute::current() {
        chat @ PageRoute::Chat(_) => chat,
        _ => last.cloned().unwrap_or(PageRoute::Chat(None)),
    });
    let link = move |screen: &ScreenEntry| {
        let to: Signal<PageRoute> = match (screen.route)(None) {
            PageRoute::Chat(_) => last_chat.into(),
            route => Signal::stored(route),
        };
        view! { <ScreenLink to icon=screen.icon label=screen.name /> }
    };

    view! {
        <header class="side" class:open=open on:keydown=close_on_escape>
            <div class="side-toggle">
                <IconButton
                    icon=Icon::Menu
                    label="Menu"
                    on_click=toggle
                    attr:aria-expanded=move || open.get().to_string()
                />
            </div>
            <div class="side-backdrop" on:click=move |_| open.set(false)></div>
            <div class="sidebar" on:click=close_on_leaving>
                <div class="brand">{site::logo(&site::assistant().page.logo)} <span class="truncate">{site::title()}</span></div>
                <button class="new-chat" node_ref=new_chat on:click=|_| PageRoute::Chat(None).go()>
                    {Icon::Plus.view()}
                    "New chat"
                </button>
                {(!site::is_chat_only()).then(|| view! {
                    <nav class="sidebar-links" aria-label="Screens">{SCREENS.iter().map(link).collect_view()} {manual_entry()} {help_link()}</nav>
                })}
                <div class="sidebar-chats">
                    <ChatList />
                </div>
            </div>
        </header>
    }
    .into_any()
}

/// Opens the manual at the page for what is on the screen.
fn manual_entry() -> AnyView {
    let href = || {
        manual_href(match PageRoute::current() {
            PageRoute::Chat(None) if !Setup::get().has_model() => "servers.md",
            route => route.manual_page(),
        })
    };
    view! { <a class="sidebar-link" href=href target="_blank">{Glyph::BOOK.view()} "Manual"</a> }
        .into_any()
}

/// A site that is published from this one has no `help/`.
fn help_link() -> Option<AnyView> {
    let link = || {
        view! { <a class="sidebar-link" href="help/" target="_blank">{Glyph::QUESTION.view()} "Help"</a> }.into_any()
    };
    (has_help() && site::published().choice.is_none()).then(link)
}

#[component]
fn ScreenLink(to: Signal<PageRoute>, icon: Glyph, label: &'static str) -> impl IntoView {
    let current = move || {
        PageRoute::current()
            .same_screen(&to.read())
            .then_some("page")
    };
    view! {
        <a class="sidebar-link" href=move || to.read().href() aria-current=current>
            {icon.view()}
            {label}
        </a>
    }
    .into_any()
}

//! The root: the contexts that live as long as the page, and the screen that the route names.

mod shortcuts;
mod sidebar;

use leptos::prelude::*;

use super::chat::ChatScreen;
use super::documents::DocumentsScreen;
use super::example::ExampleScreen;
use super::library::{Chats, StorageNotices};
use super::open_chat::OpenChat;
use super::parts::{draw_with, part};
use super::playground::{Playground, PlaygroundScreen};
use super::publish::follow_site;
use super::route::PageRoute;
use super::settings::{SettingsScreen, servers_screen};
use super::setup::{Setup, SetupNotices};
use super::site::{self, SiteNotices};
use super::tools::approval_question;
use super::widgets::{Toasts, keep_focus_on_page, undo_by_keyboard};
use super::workflows::WorkflowsScreen;
use shortcuts::Shortcuts;
use sidebar::Sidebar;

part!(screens, screen_view: fn(&PageRoute) -> AnyView = screen);
// A site that is only a chat lacks the part with the screens.
part!(extras, servers_view: fn() -> AnyView = servers_screen);

/// A screen reads the details of its route itself, so it is drawn once for each visit.
fn screen(route: &PageRoute) -> AnyView {
    Setup::get().follow_site_model();
    match route {
        PageRoute::Chat(_) => view! { <ChatScreen /> }.into_any(),
        PageRoute::Playground(_) => view! { <PlaygroundScreen /> }.into_any(),
        PageRoute::Workflows(_) => view! { <WorkflowsScreen /> }.into_any(),
        PageRoute::Documents => view! { <DocumentsScreen /> }.into_any(),
        PageRoute::Settings => view! { <SettingsScreen /> }.into_any(),
        PageRoute::Example => view! { <ExampleScreen /> }.into_any(),
    }
}

#[component]
pub fn App() -> impl IntoView {
    PageRoute::follow_address_bar();
    keep_focus_on_page();
    undo_by_keyboard();
    Chats::provide();
    OpenChat::provide();
    Playground::provide();

    let route = Memo::new_with_compare(
        |_| PageRoute::current(),
        |old, new| !old.zip(new).is_some_and(|(old, new)| old.same_screen(new)),
    );
    let draw_screen = move || match route.get() {
        // The only screen in the first download.
        PageRoute::Chat(_) => view! { <ChatScreen /> }.into_any(),
        PageRoute::Settings if site::is_chat_only() => draw_with(servers_view(), |draw| draw()),
        _ if site::is_chat_only() => view! { <ChatScreen /> }.into_any(),
        PageRoute::Example if site::is_assistant() => view! { <ChatScreen /> }.into_any(),
        other => draw_with(screen_view(), move |draw| draw(&other)),
    };

    view! {
        <div class="frame">
            <div class="app">
                <Sidebar />
                <main class="app-main">
                    <div class="app-notices">
                        <StorageNotices />
                        <SiteNotices />
                        {follow_site()}
                        <SetupNotices />
                        {approval_question()}
                    </div>
                    {draw_screen}
                    <Shortcuts />
                </main>
            </div>
            <Toasts />
        </div>
    }
    .into_any()
}

//! The settings screen: a list of sections.

mod appearance;
mod servers;
mod shortcuts;
pub(crate) mod storage;

use leptos::prelude::*;

pub(super) use appearance::follow_theme;
pub(super) use shortcuts::ShortcutList;
use storage::StorageSettings;

use super::route::PageRoute;
use super::setup::Setup;
use super::tools;
use super::widgets::{Screen, Section};
use crate::engine::tools::McpServer;

#[component]
pub fn SettingsScreen() -> impl IntoView {
    view! {
        <Screen title="Settings">
            <servers::Servers />
            {tools::servers_section()}
            <appearance::Appearance />
            <StorageSettings />
            <Section title="Keyboard shortcuts">
                <ShortcutList />
            </Section>
            <Section title="About" about="This page is Tabloom, which is free software.">
                <p><a href="THIRD-PARTY-NOTICES.txt" target="_blank">"Licences of what it includes"</a></p>
            </Section>
        </Screen>
    }
    .into_any()
}

/// All the settings that a site which is only a chat has.
pub(super) fn servers_screen() -> AnyView {
    Setup::get().follow_site_model();
    let back =
        || view! { <a class="button" href=PageRoute::Chat(None).href()>"Back to the chat"</a> };
    let has_tools = McpServer::names(&untrack(|| Setup::get().files()))
        .next()
        .is_some();
    view! { <Screen title="Settings" actions=back><servers::Servers /> {has_tools.then(tools::servers_section)}</Screen> }.into_any()
}

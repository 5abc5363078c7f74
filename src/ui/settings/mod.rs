//! The settings screen: a list of sections.

mod appearance;
mod servers;

use leptos::prelude::*;

pub(super) use appearance::restore_theme;

use super::shortcuts::ShortcutList;
use super::store::StorageSettings;
use super::widgets::{Screen, Section};

#[component]
pub fn SettingsScreen() -> impl IntoView {
    view! {
        <Screen title="Settings">
            <servers::Servers />
            <appearance::Appearance />
            <StorageSettings />
            <Section title="Keyboard shortcuts">
                <ShortcutList />
            </Section>
        </Screen>
    }
    .into_any()
}

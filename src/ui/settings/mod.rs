//! The settings screen: a list of sections.

mod servers;

use leptos::prelude::*;

use super::widgets::Screen;

#[component]
pub fn SettingsScreen() -> impl IntoView {
    view! {
        <Screen title="Settings">
            <servers::Servers />
        </Screen>
    }
    .into_any()
}

//! The settings screen: a list of sections.

use leptos::prelude::*;

use super::widgets::Screen;

#[component]
pub fn SettingsScreen() -> impl IntoView {
    view! {
        <Screen title="Settings">
            ""
        </Screen>
    }
    .into_any()
}

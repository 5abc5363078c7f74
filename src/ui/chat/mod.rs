//! The chat screen.

use leptos::prelude::*;

use super::widgets::Screen;

#[component]
pub fn ChatScreen() -> impl IntoView {
    view! { <Screen title="Chat">""</Screen> }.into_any()
}

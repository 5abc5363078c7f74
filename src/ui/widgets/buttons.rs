use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::{Icon, toast};

/// A button that shows only an icon. `label` is its name and its tooltip.
#[component]
pub fn IconButton(
    #[prop(into)] icon: Signal<Icon>,
    #[prop(into)] label: Signal<String>,
    #[prop(into)] on_click: Callback<()>,
    #[prop(into, default = false.into())] disabled: Signal<bool>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label=label
            title=label
            disabled=disabled
            on:click=move |_| on_click.run(())
        >
            {move || icon.get().view()}
        </button>
    }
    .into_any()
}

/// Copies what `text` gives at the time of the click.
#[component]
pub fn CopyButton(
    #[prop(into)] text: Callback<(), String>,
    #[prop(default = "Copy")] label: &'static str,
) -> impl IntoView {
    let icon = RwSignal::new(Icon::Copy);
    let copy = move || {
        let text = text.run(());
        spawn_local(async move {
            if write_to_clipboard(&text).await {
                icon.try_set(Icon::Check);
                set_timeout(move || _ = icon.try_set(Icon::Copy), Duration::from_secs(2));
            } else {
                toast("The browser does not let this page copy. Select the text and copy it.");
            }
        });
    };
    view! { <IconButton icon label on_click=copy /> }.into_any()
}

async fn write_to_clipboard(text: &str) -> bool {
    // There is no clipboard on a page served over plain http.
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

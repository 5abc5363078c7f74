use leptos::prelude::*;

use super::Dialog;

/// Asks before something is lost. `on_answer` gets whether to go on, and must stop drawing it.
#[component]
pub fn Confirm(
    question: &'static str,
    #[prop(into)] warning: String,
    yes: &'static str,
    #[prop(into)] on_answer: Callback<bool>,
) -> impl IntoView {
    view! {
        <Dialog title=question on_close=move || _ = on_answer.try_run(false)>
            <p class="muted">{warning}</p>
            <div class="dialog-actions">
                <button on:click=move |_| on_answer.run(false)>"Cancel"</button>
                <button class="danger" on:click=move |_| on_answer.run(true)>{yes}</button>
            </div>
        </Dialog>
    }
    .into_any()
}

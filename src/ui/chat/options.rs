//! The pane for a chat's system prompt and speakers.

use leptos::prelude::*;

use super::assistant;
use crate::ui::open_chat::OpenChat;

#[component]
pub fn Options() -> impl IntoView {
    let open = OpenChat::expect();
    let keep = move |event| {
        let prompt = event_target_checked(&event).then(|| open.header().system_prompt);
        open.set_default_prompt(prompt.unwrap_or_default());
    };
    view! {
        <label class="field">
            <span>"System prompt"</span>
            <textarea
                rows="8"
                dir="auto"
                aria-label="System prompt"
                placeholder="For example: Answer briefly, in plain words."
                prop:value=move || open.header().system_prompt
                on:input=move |event| open.edit(|it| it.system_prompt = event_target_value(&event))
            />
            <small>"The workflow decides whether it is sent. If it is not, the reply says so."</small>
        </label>
        <label class="check">
            <input
                type="checkbox"
                disabled=move || open.header().system_prompt.is_empty()
                prop:checked=move || open.has_default_prompt()
                on:change=keep
            />
            "Make it the default"
        </label>
        <hr />
        <label class="field">
            <span>"Your name"</span>
            <input
                prop:value=move || open.header().speakers.user
                on:input=move |event| open.edit(|it| it.speakers.user = event_target_value(&event))
            />
        </label>
        <label class="field">
            <span>"The assistant's name"</span>
            <input
                prop:value=move || open.header().speakers.assistant
                on:input=move |event| open.edit(|it| it.speakers.assistant = event_target_value(&event))
            />
        </label>
        <p class="hint">
            "For persona workflows. Each message is sent as “Name: text”, and the assistant's name follows as a cue."
        </p>
        <hr />
        {assistant::button(open)}
    }
    .into_any()
}

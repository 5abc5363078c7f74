//! The question before a model's call of an MCP tool.

use leptos::prelude::*;

use crate::app::setup::origin_of;
use crate::app::tools::{Answer, ToolQuestion};
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::tools;
use crate::ui::widgets::{Dialog, Notice};

pub(super) fn dialog(question: ToolQuestion) -> AnyView {
    let open = OpenChat::expect();
    let ToolQuestion {
        server,
        url,
        tool,
        description,
        arguments,
        has_changed,
        ..
    } = question.clone();
    let answer = Callback::new(move |answer| tools::answer(&question, answer));
    let changed = has_changed.then(|| {
        view! { <Notice warning=true>"You allowed this tool before, but its description or its arguments have changed since."</Notice> }
    });
    let described = (!description.trim().is_empty()).then(|| {
        view! {
            <div class="field">
                <span>"The server's description"</span>
                <p class="tool-text" dir="auto" tabindex="0">{description}</p>
            </div>
        }
    });
    // The dialog covers the chat's own Stop button.
    let stop = move |_| {
        open.id()
            .into_iter()
            .for_each(|chat| open.replies.stop(chat))
    };
    view! {
        <Dialog title="Allow this call?" on_close=move || _ = answer.try_run(Answer::Deny)>
            <p class="tool-question">
                "The model wants to call " <strong>{tool}</strong> " of the MCP server " <strong>{server}</strong> " at " {origin_of(&url)} "."
            </p>
            {changed}
            <div class="field">
                <span>"Arguments"</span>
                <pre class="tool-text" tabindex="0">{arguments}</pre>
            </div>
            {described}
            <div class="dialog-actions tool-answers">
                <button class="quiet" hidden=move || !open.is_replying() on:click=stop>"Stop the reply"</button>
                <button autofocus on:click=move |_| answer.run(Answer::Deny)>"Deny"</button>
                <button on:click=move |_| answer.run(Answer::Always)>"Always for this tool"</button>
                <button class="primary" on:click=move |_| answer.run(Answer::Once)>"Allow once"</button>
            </div>
        </Dialog>
    }
    .into_any()
}

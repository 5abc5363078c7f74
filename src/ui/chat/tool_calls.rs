//! The folded lines above a reply, one for each call of a tool.

use leptos::prelude::*;
use web_sys::HtmlDetailsElement;

use super::message::Row;
use crate::app::chat::{ToolUse, readable_arguments};
use crate::engine::text::clipped;
use crate::ui::widgets::Icon;

const SUMMARY_CHARACTERS: usize = 120;

pub(super) fn lines(row: Row, streaming: Memo<bool>) -> AnyView {
    let uses = row.part(|message| message.tool_uses.clone());
    let line = move |index: usize| {
        let used = Memo::new(move |_| uses.read().get(index).cloned().unwrap_or_default());
        line(used, streaming)
    };
    view! { <For each=move || 0..uses.read().len() key=|index| *index children=line /> }.into_any()
}

fn line(used: Memo<ToolUse>, streaming: Memo<bool>) -> AnyView {
    let is_open = RwSignal::new(false);
    let arguments = move || readable_arguments(&used.read().arguments);
    let badge = move || {
        let (class, text) = match used.read().result {
            None if streaming.get() => ("badge accent", "Running…"),
            None => ("badge", "No result"),
            Some(_) if used.read().was_denied() => ("badge", "Denied"),
            Some(_) => used
                .read()
                .has_failed()
                .then_some(("badge warning", "Failed"))?,
        };
        Some(view! { <span class=class>{text}</span> })
    };
    let text = |heading: &'static str, text: String| {
        view! { <p class="hint">{heading}</p> <pre class="tool-text" dir="auto" tabindex="0">{text}</pre> }
    };
    let body = move || {
        let given = Some(arguments()).filter(|it| !it.is_empty());
        view! { <div>{given.map(|it| text("Arguments", it))} {used.get().result.map(|it| text("Result", it))}</div> }
    };
    view! {
        <details class="reasoning tool-call" on:toggle=move |event| _ = is_open.try_set(event_target::<HtmlDetailsElement>(&event).open())>
            <summary>
                {Icon::ChevronRight.view()}
                <strong class="truncate">{move || used.read().name.clone()}</strong>
                <span class="truncate">{move || clipped(&arguments(), SUMMARY_CHARACTERS)}</span>
                {badge}
            </summary>
            {move || is_open.get().then(body)}
        </details>
    }
    .into_any()
}

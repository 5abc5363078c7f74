//! The question before a model's call of an MCP tool.

use std::time::Duration;

use futures::FutureExt;
use leptos::ev;
use leptos::prelude::*;

use crate::app::setup::origin_of;
use crate::app::tools::{Answer, ToolQuestion};
use crate::browser::clock;
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::tools;
use crate::ui::widgets::{Dialog, Notice, keep_running};

/// It opens this long after the last keystroke, so that no key, and no second click, answers it unseen.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Open,
    /// The page can be used meanwhile, as to stop a test.
    PutOff,
}

pub(super) fn view(question: ToolQuestion) -> AnyView {
    let stage = RwSignal::new(Stage::Waiting);
    let keystrokes = Trigger::new();
    let typing = window_event_listener(ev::input, move |_| keystrokes.notify());
    on_cleanup(|| typing.remove());
    keep_running(Box::new(move || {
        keystrokes.track();
        let open = move |()| {
            if stage.try_get_untracked() == Some(Stage::Waiting) {
                stage.set(Stage::Open);
            }
        };
        clock::sleep(PAUSE).map(open).boxed_local()
    }));
    let shown = move || {
        match stage.get() {
        Stage::Waiting => ().into_any(),
        Stage::Open => untrack(|| dialog(question.clone(), stage)),
        Stage::PutOff => view! {
            <button class="primary tool-waiting" on:click=move |_| stage.set(Stage::Open)>"A call waits for your approval"</button>
        }
        .into_any(),
    }
    };
    shown.into_any()
}

fn dialog(question: ToolQuestion, stage: RwSignal<Stage>) -> AnyView {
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
            <p class="tool-question" tabindex="-1" autofocus>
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
                <button class="quiet" hidden=move || open.is_replying() on:click=move |_| stage.set(Stage::PutOff)>"Decide later"</button>
                <button on:click=move |_| answer.run(Answer::Deny)>"Deny"</button>
                <button on:click=move |_| answer.run(Answer::Always)>"Always for this tool"</button>
                <button class="primary" on:click=move |_| answer.run(Answer::Once)>"Allow once"</button>
            </div>
        </Dialog>
    }
    .into_any()
}

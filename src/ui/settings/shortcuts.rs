//! The list of all keyboard shortcuts.

use leptos::prelude::*;

const SHORTCUTS: [(&str, &[&str]); 10] = [
    ("Send", &["Enter"]),
    ("Start a new line", &["Shift", "Enter"]),
    ("Stop the reply", &["Esc"]),
    ("Edit your last message, from the empty box", &["↑"]),
    ("Pick an assistant, from the empty box", &["/"]),
    ("Go to the message box", &["Shift", "Esc"]),
    ("Start a chat", &["Ctrl", "Shift", "O"]),
    (
        "Search chats, workflows, models and screens",
        &["Ctrl", "K"],
    ),
    ("Undo what was just removed", &["Ctrl", "Z"]),
    ("Show these shortcuts", &["Ctrl", "/"]),
];

#[component]
pub fn ShortcutList() -> impl IntoView {
    let platform = window().navigator().platform().unwrap_or_default();
    let on_mac = platform.starts_with("Mac");
    let key = |key: &&'static str| {
        let name = if on_mac && *key == "Ctrl" { "⌘" } else { key };
        view! { <kbd>{name}</kbd> }
    };
    let rows = SHORTCUTS.iter().map(|(action, keys)| {
        view! {
            <div>
                <dt>{*action}</dt>
                <dd>{keys.iter().map(key).collect_view()}</dd>
            </div>
        }
    });
    view! { <dl class="shortcuts">{rows.collect_view()}</dl> }.into_any()
}

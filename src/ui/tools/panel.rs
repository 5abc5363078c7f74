//! What the chat's Tools button opens.

use leptos::prelude::*;

use super::adding;
use crate::app::setup::{Choice, WorkflowChoice};
use crate::app::tools::{Offer, ToolsOn};
use crate::ui::open_chat::OpenChat;
use crate::ui::route::PageRoute;
use crate::ui::setup::{Setup, tools};
use crate::ui::widgets::{want_focus, wrapping_name};

pub(super) fn view() -> AnyView {
    let open = OpenChat::expect();
    let workflow = Memo::new(move |_| open.header().workflow);
    let content = move || match workflow.get() {
        plain if ToolsOn::apply_to(&plain) => switches(),
        other => own_tools_note(open, other),
    };
    view! { <div class="tools-panel">{content}</div> }.into_any()
}

fn switches() -> AnyView {
    let offers = Memo::new(|_| Offer::all(&Setup::get().files()));
    view! {
        <p class="hint">"The model may call these before it answers."</p>
        {move || offers.get().into_iter().map(switch).collect_view()}
        <a href=PageRoute::Settings.href() on:click=|_| want_focus(adding::ADDRESS_BOX)>"Add an MCP server in Settings"</a>
    }
    .into_any()
}

fn switch(offer: Offer) -> AnyView {
    let (name, about) = offer.words();
    view! {
        <label class="check">
            {checkbox(offer, Some(name.clone()))}
            <span>{wrapping_name(&name)} <small class="hint">{about}</small></span>
        </label>
    }
    .into_any()
}

pub(super) fn checkbox(offer: Offer, label: Option<String>) -> AnyView {
    let offer = StoredValue::new(offer);
    let is_on = move || {
        tools::tools_on()
            .among(&Setup::get().files())
            .any(|it| *it == *offer.read_value())
    };
    let change = move |event| tools::switch(&offer.get_value(), event_target_checked(&event));
    view! { <input type="checkbox" aria-label=label prop:checked=is_on on:change=change /> }
        .into_any()
}

fn own_tools_note(open: OpenChat, workflow: WorkflowChoice) -> AnyView {
    let plain = Choice::new(WorkflowChoice::default());
    let note = format!(
        "{} has the tools that its steps name. Those that you turn on here are for {}.",
        Choice::new(workflow).label,
        plain.label
    );
    view! {
        <p>{note}</p>
        <button on:click=move |_| open.choose_workflow(WorkflowChoice::default())>{format!("Switch to {}", plain.label)}</button>
    }
    .into_any()
}

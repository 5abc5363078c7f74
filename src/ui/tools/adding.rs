//! The forms that add MCP servers.

use leptos::prelude::*;
use web_sys::SubmitEvent;

use crate::app::setup::KeyPlace;
use crate::app::tools::servers::NewServer;
use crate::ui::setup::{KeptText, Setup};
use crate::ui::widgets::{Icon, error_alert, focus_if_wanted};

thread_local! {
    /// It may hold tokens, so it outlasts the screen but is never stored.
    static BLOCK: ArcRwSignal<String> = ArcRwSignal::default();
}

pub(super) const ADDRESS_BOX: &str = ".mcp-add input";

/// `opened` gets the name of a server that has been added.
pub(super) fn forms(opened: RwSignal<Option<String>>) -> AnyView {
    focus_if_wanted(ADDRESS_BOX);
    view! { {address_form(opened)} {block_form(opened)} }.into_any()
}

fn address_form(opened: RwSignal<Option<String>>) -> AnyView {
    let (address, name) = (
        KeptText::at("mcp/address", ""),
        KeptText::at("mcp/name", ""),
    );
    let error = RwSignal::new(None);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let server = NewServer::at(&address.text.get_untracked(), &name.text.get_untracked());
        error.set(server.as_ref().err().cloned());
        if let Ok(server) = server {
            opened.set(Some(add(server)));
            [address, name].into_iter().for_each(KeptText::clear);
        }
    };
    let text_box = |label: &'static str, placeholder: &'static str, text: KeptText| {
        view! {
            <label class="field">
                <span>{label}</span>
                <input autocomplete="off" spellcheck="false" placeholder=placeholder prop:value=text.text on:input=move |event| text.set(event_target_value(&event)) />
            </label>
        }
    };
    view! {
        <form class="mcp-add" on:submit=submit>
            {text_box("MCP address", "https://example.org/mcp", address)}
            {text_box("Name", "Optional", name)}
            <button type="submit">{Icon::Plus.view()} "Add the server"</button>
        </form>
        {move || error.get().map(error_alert)}
    }
    .into_any()
}

fn block_form(opened: RwSignal<Option<String>>) -> AnyView {
    let (block, error) = (
        RwSignal::from(BLOCK.with(Clone::clone)),
        RwSignal::new(None),
    );
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let mut refusals = Vec::new();
        for server in NewServer::all_in(&block.get_untracked()).unwrap_or_else(|why| vec![Err(why)])
        {
            match server {
                Ok(server) => opened.set(Some(add(server))),
                Err(why) => refusals.push(why),
            }
        }
        if refusals.is_empty() {
            block.set(String::new());
        }
        error.set((!refusals.is_empty()).then(|| refusals.join("\n")));
    };
    view! {
        <details class="step-text" prop:open=!block.read_untracked().is_empty()>
            <summary>{Icon::ChevronRight.view()} "Paste an mcpServers block"</summary>
            <form class="stack" on:submit=submit>
                <textarea
                    class="mono"
                    rows="6"
                    spellcheck="false"
                    aria-label="mcpServers block"
                    placeholder=r#"{ "mcpServers": { "tides": { "url": "https://example.org/mcp" } } }"#
                    prop:value=block
                    on:input=move |event| block.set(event_target_value(&event))
                />
                {move || error.get().map(error_alert)}
                <div class="row"><button type="submit" disabled=move || block.read().trim().is_empty()>"Add these servers"</button></div>
            </form>
        </details>
    }
    .into_any()
}

/// The user has typed its address, so the page may contact it. Returns its name.
fn add(mut server: NewServer) -> String {
    let (setup, mut name) = (Setup::get(), String::new());
    let saved = untrack(|| setup.access.key(&server.origin));
    if saved.is_some_and(|(key, _)| Some(key) != server.token) {
        server.keep_token_in_file();
    }
    match server.token.clone() {
        Some(token) => setup.save_key(server.origin.clone(), (token, KeyPlace::Stored)),
        None => setup.access.allow(&server.origin),
    }
    setup.edit(|files| name = server.add_to(files));
    name
}

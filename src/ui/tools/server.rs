//! The MCP servers in Settings.

use std::rc::Rc;

use futures::FutureExt;
use leptos::prelude::*;

use super::{adding, panel, sign_in, trial};
use crate::app::setup::origins::endpoints_at;
use crate::app::setup::{origin_of, without_credentials};
use crate::app::tools::{Offer, servers};
use crate::app::wording::counted;
use crate::engine::Result;
use crate::engine::config::{Config, Files};
use crate::engine::tools::{Listing, McpServer};
use crate::ui::route::PageRoute;
use crate::ui::setup::tools::{self, PageAccounts};
use crate::ui::setup::{Setup, key_line};
use crate::ui::site;
use crate::ui::widgets::{
    Icon, IconButton, Notice, Section, error_alert, keep_running, toast_with_undo, wrapping_name,
};

pub(super) fn section() -> AnyView {
    let names =
        Memo::new(|_| Vec::from_iter(McpServer::names(&Setup::get().files()).map(str::to_owned)));
    let opened = RwSignal::new(None);
    view! {
        <Section title="MCP servers" about="They give a model tools. A server must allow this page's origin (CORS).">
            <ul class="item-list"><For each=move || names.get() key=String::clone children=move |name| row(name, opened) /></ul>
            {(!site::is_chat_only()).then(|| adding::forms(opened))}
        </Section>
    }
    .into_any()
}

/// Its address, or what is wrong with its file. Reactive.
fn url_of(name: &str) -> Result<String> {
    let path = McpServer::path(name);
    let own_file = Files::from_iter(Setup::get().files().get(&path).map(|text| (&path, text)));
    Ok(McpServer::load(&Config::new(own_file), name)?.url)
}

fn row(name: String, opened: RwSignal<Option<String>>) -> AnyView {
    let name = StoredValue::new(name);
    let url = Memo::new(move |_| url_of(&name.read_value()));
    let is_open = Memo::new(move |_| opened.read().as_ref() == Some(&*name.read_value()));
    let about = move || {
        url.get().map_or_else(
            |error| error.cause().to_owned(),
            |url| without_credentials(&url),
        )
    };
    let details = move || {
        url.get()
            .ok()
            .filter(|_| is_open.get())
            .map(|url| untrack(|| details(name.get_value(), url)))
    };
    let label = move |verb: &str| format!("{verb} {}", name.read_value().as_str());
    let edit = move || PageRoute::Workflows(Some(McpServer::path(&name.read_value()))).go();
    view! {
        <li>
            <div class="grow">
                <strong>{wrapping_name(&name.read_value())}</strong>
                <p class="hint">{move || wrapping_name(&about())}</p>
            </div>
            <button
                class="small"
                aria-label=label("Tools of")
                aria-expanded=move || is_open.get().to_string()
                disabled=move || url.read().is_err()
                on:click=move |_| opened.set((!is_open.get_untracked()).then(|| name.get_value()))
            >
                "Tools"
            </button>
            {(!site::is_chat_only()).then(|| view! {
                <IconButton icon=Icon::Edit label=label("Edit the file of") on_click=edit />
                <IconButton icon=Icon::Trash label=label("Remove") on_click=move || remove(&name.get_value()) />
            })}
            {details}
        </li>
    }
    .into_any()
}

/// It asks the server again whenever its token or its sign-in changes.
fn details(name: String, url: String) -> AnyView {
    let (setup, origin) = (Setup::get(), origin_of(&url).unwrap_or_default());
    let key = key_line(origin.clone(), &name);
    let (name, url) = (StoredValue::new(name), StoredValue::new(url));
    let credentials = Memo::new(move |_| {
        (
            setup.access.key(&origin),
            PageAccounts::is_signed_in(&url.read_value()),
        )
    });
    let (listing, again) = (RwSignal::new_local(None), Trigger::new());
    keep_running(Box::new(move || {
        credentials.with(|_| ());
        again.track();
        listing.set(None);
        let client = untrack(|| setup.engine()).mcp_client(&name.read_value());
        async move { client?.list().await }
            .map(move |listed| _ = listing.try_set(Some(listed)))
            .boxed_local()
    }));
    let listed = move || {
        match listing.get() {
        None => view! { <p class="muted" role="status">"Asking for its tools…"</p> }.into_any(),
        Some(Ok(listing)) => untrack(|| tool_list(&name.read_value(), &url.read_value(), &listing)),
        Some(Err(error)) => view! {
            {error_alert(error.to_string())}
            <div class="row"><button class="small" on:click=move |_| again.notify()>"Try again"</button></div>
        }
        .into_any(),
    }
    };
    view! {
        <div class="mcp-details stack">
            {listed}
            <p class="hint">"If it needs a bearer token, save that as its key. If it has accounts, sign in."</p>
            {key}
            {sign_in::controls(name.get_value(), url.get_value())}
        </div>
    }
    .into_any()
}

fn tool_list(server: &str, url: &str, listing: &Rc<Listing>) -> AnyView {
    let broken = listing.broken.iter().map(|(name, why)| {
        let text = format!("The tool \"{name}\" is left out, since {why}.");
        view! { <Notice warning=true>{text}</Notice> }
    });
    let tools = listing
        .tools
        .iter()
        .map(|tool| trial::tool(server, url, tool));
    let switch = (!site::is_chat_only()).then(|| {
        let offer = Offer::Mcp(server.to_owned());
        view! { <label class="check">{panel::checkbox(offer, None)} "On in the chat"</label> }
    });
    view! {
        <div class="row">
            <p class="grow" role="status">{format!("It has {}.", counted(listing.tools.len(), "tool"))}</p>
            {switch}
        </div>
        <div>{tools.collect_view()}</div>
        {broken.collect_view()}
    }
    .into_any()
}

/// Its approvals and its sign-in go too, and so does its key, unless another server shares its origin.
fn remove(name: &str) {
    let (setup, url) = (Setup::get(), untrack(|| url_of(name)).unwrap_or_default());
    let restore_file = setup.undoable_edit(|files| _ = files.remove(&McpServer::path(name)));
    let files = untrack(|| setup.files());
    let is_alone = |origin: &String| {
        !servers::origins(&files).contains(origin) && endpoints_at(&files, origin).is_empty()
    };
    let restore_access = origin_of(&url).filter(is_alone).map(|origin| {
        let restore = setup.access.undo_point(&origin);
        setup.access.revoke(&origin);
        restore
    });
    let approved = tools::change_approvals(|all| all.0.remove_entry(&url));
    let restore_sign_in = PageAccounts::forget(url);
    toast_with_undo(format!("{name} is removed."), move || {
        restore_access.into_iter().for_each(|restore| restore());
        tools::change_approvals(|all| all.0.extend(approved));
        restore_sign_in();
        restore_file();
    });
}

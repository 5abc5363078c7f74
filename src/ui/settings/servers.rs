//! The connected servers, and the other hosts that the user has allowed.

use leptos::prelude::*;

use crate::app::setup::snapshot::Snapshot;
use crate::app::setup::{Server, is_built_in, servers};
use crate::app::tools;
use crate::ui::setup::welcome::WaysIn;
use crate::ui::setup::{RenewButton, Setup, key_line};
use crate::ui::widgets::{Icon, IconButton, Section, toast, toast_with_undo};

#[component]
pub fn Servers() -> impl IntoView {
    let setup = Setup::get();
    let all = Memo::new(move |_| servers::all(&setup.files()));
    let other_hosts = move || {
        let mut origins = setup.access.origins();
        origins.retain(|origin| all.read().iter().all(|server| server.origin() != *origin));
        let of_tools = tools::servers::origins(&setup.files());
        origins.retain(|origin| !of_tools.contains(origin));
        origins.into_iter().map(host_row).collect_view()
    };
    let announce = move || {
        let model = untrack(|| setup.my_server()).unwrap_or_default().model;
        toast(format!("Your model is now {model}."));
    };
    view! {
        <Section title="Servers" about="A key is sent only to the address that it was typed for.">
            <ul class="item-list">{move || all.get().into_iter().map(server_row).collect_view()} {other_hosts}</ul>
            <WaysIn on_ready=announce />
        </Section>
    }
    .into_any()
}

fn server_row(server: Server) -> AnyView {
    let setup = Setup::get();
    let (name, origin) = (server.name.clone(), server.origin());
    let in_use = setup.my_server().is_some_and(|mine| mine.name == name);
    let about = match server.models.len() {
        _ if is_built_in(&origin) => server.model.clone(),
        0 | 1 => format!("{} · {}", server.address, server.model),
        count => format!(
            "{} · {} and {} more",
            server.address,
            server.model,
            count - 1
        ),
    };
    let key = (!is_built_in(&origin)).then(|| key_line(origin.clone(), &name));
    let server = StoredValue::new(server);
    let choose = move |_| setup.edit(|files| servers::choose(files, &server.read_value()));
    view! {
        <li>
            <div class="grow">
                <strong>{name.clone()}</strong>
                <p class="hint">{about}</p>
            </div>
            {if in_use {
                view! { <span class="badge accent">"In use"</span> }.into_any()
            } else {
                view! { <button class="small" aria-label=format!("Use {name}") on:click=choose>"Use"</button> }.into_any()
            }}
            {(!is_built_in(&origin)).then(|| view! { <RenewButton server=Signal::derive(move || server.get_value()) /> })}
            <IconButton icon=Icon::Trash label=format!("Remove {name}") on_click=move || remove(&server.get_value()) />
            {key}
        </li>
    }
    .into_any()
}

/// Its key goes too, unless another server shares its origin.
fn remove(server: &Server) {
    let (setup, origin) = (Setup::get(), server.origin());
    let Some(snapshot) = Snapshot::of(&setup.files(), &server.name) else {
        return;
    };
    setup.edit(|files| servers::remove(files, &server.name));
    let others = servers::all(&setup.files());
    let is_alone = others.iter().all(|other| other.origin() != origin);
    let restore_access = is_alone.then(|| setup.access.undo_point(&origin));
    if is_alone {
        setup.access.revoke(&origin);
    }
    toast_with_undo(format!("{} is removed.", server.name), move || {
        if let Some(restore) = restore_access {
            restore();
        }
        setup.edit(|files| snapshot.restore_server(files));
    });
}

fn host_row(origin: String) -> AnyView {
    let (shown, label) = (origin.clone(), format!("Remove {origin}"));
    let has_key = Setup::get().access.key(&origin).is_some();
    let key = has_key.then(|| key_line(origin.clone(), &origin));
    let remove = move || {
        let access = Setup::get().access;
        let undo = access.undo_point(&origin);
        access.revoke(&origin);
        toast_with_undo(format!("{origin} is no longer allowed."), undo);
    };
    view! {
        <li>
            <div class="grow">
                <strong>{shown}</strong>
                <p class="hint">"You allowed a workflow to contact it."</p>
            </div>
            <IconButton icon=Icon::Trash label on_click=remove />
            {key}
        </li>
    }
    .into_any()
}

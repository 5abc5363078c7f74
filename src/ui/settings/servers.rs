//! The connected servers, and the other hosts that the user has allowed.

use leptos::prelude::*;

use crate::chat::setup::{Server, is_built_in, servers};
use crate::ui::setup::{KeyPlace, RenewButton, Setup};
use crate::ui::welcome::WaysIn;
use crate::ui::widgets::{Icon, IconButton, Section, toast};

#[component]
pub fn Servers() -> impl IntoView {
    let setup = Setup::get();
    let all = Memo::new(move |_| servers::all(&setup.files()));
    let other_hosts = move || {
        let mut origins = setup.access.origins();
        origins.retain(|origin| all.read().iter().all(|server| server.origin() != *origin));
        origins.into_iter().map(host_row).collect_view()
    };
    let announce = move || {
        let model = untrack(|| setup.my_server()).unwrap_or_default().model;
        toast(format!("Your model is now {model}."));
    };
    view! {
        <Section title="Servers" about="To change a key, enter the same address again.">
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
    let key = setup.access.key(&origin).map(|(_, place)| match place {
        KeyPlace::Stored => "Key stored",
        KeyPlace::ThisTab => "Key for this tab",
    });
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
    let server = StoredValue::new(server);
    let choose = move |_| setup.edit(|files| servers::choose(files, &server.read_value()));
    view! {
        <li>
            <div class="grow">
                <strong>{name.clone()}</strong>
                <p class="hint">{about}</p>
            </div>
            {key.map(|key| view! { <span class="badge">{key}</span> })}
            {if in_use {
                view! { <span class="badge accent">"In use"</span> }.into_any()
            } else {
                view! { <button class="small" aria-label=format!("Use {name}") on:click=choose>"Use"</button> }.into_any()
            }}
            {(!is_built_in(&origin)).then(|| view! { <RenewButton server=Signal::derive(move || server.get_value()) /> })}
            <IconButton icon=Icon::Trash label=format!("Remove {name}") on_click=move || remove(&server.get_value()) />
        </li>
    }
    .into_any()
}

/// Its key goes too, unless another server shares its origin.
fn remove(server: &Server) {
    let (setup, origin) = (Setup::get(), server.origin());
    setup.edit(|files| servers::remove(files, &server.name));
    if servers::all(&setup.files())
        .iter()
        .all(|other| other.origin() != origin)
    {
        setup.access.revoke(&origin);
    }
}

fn host_row(origin: String) -> AnyView {
    let (shown, label) = (origin.clone(), format!("Remove {origin}"));
    view! {
        <li>
            <div class="grow">
                <strong>{shown}</strong>
                <p class="hint">"You allowed a workflow to contact it."</p>
            </div>
            <IconButton icon=Icon::Trash label on_click=move || Setup::get().access.revoke(&origin) />
        </li>
    }
    .into_any()
}

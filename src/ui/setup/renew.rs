use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::Setup;
use super::connect::find_server;
use crate::browser::network;
use crate::chat::setup::{Address, Server, servers};
use crate::ui::widgets::{Icon, IconButton, toast};

/// Asks a server for its models again, as after `ollama pull` or a restart with another model.
#[component]
pub fn RenewButton(server: Signal<Server>) -> impl IntoView {
    let busy = RwSignal::new(false);
    let ask = move || {
        let server = server.get();
        busy.set(true);
        spawn_local(async move {
            toast(renew(server).await.unwrap_or_else(|failure| failure));
            busy.try_set(false);
        });
    };
    let label = Signal::derive(move || format!("Refresh the models of {}", server.read().name));
    view! { <IconButton icon=Icon::Refresh label disabled=busy on_click=ask /> }.into_any()
}

/// Either way, the result is a sentence for the user.
async fn renew(server: Server) -> Result<String, String> {
    let (setup, address) = (Setup::get(), Address::parse(&server.address)?);
    let key = untrack(|| setup.access.key(&address.origin()));
    let found = find_server(&address, key.as_ref().map(|(key, _)| key), "").await;
    let found = found.map_err(|failure| failure.explain(&address, &network::page_origin()))?;
    let listed = match found.models.as_slice() {
        [only] => only.name.clone(),
        models => format!("{} models", models.len()),
    };
    setup.edit(|files| servers::renew(files, &server.name, found));
    Ok(format!("{} has {listed}.", server.name))
}

//! The form that connects a server. Nothing is contacted until it is submitted.

use std::time::Duration;

use futures::FutureExt;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{KeyboardEvent, SubmitEvent};

use super::host::PageHost;
use super::{KeyPlace, Setup};
use crate::browser::network;
use crate::chat::setup::probe::Probe;
use crate::chat::setup::{Address, Failure, PROVIDERS, Provider, Server};
use crate::engine::llm::within;
use crate::ui::site;
use crate::ui::widgets::{Alert, is_composing};

/// Long enough to answer the browser's question about the local network.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Default)]
struct Form {
    address: RwSignal<String>,
    key: RwSignal<String>,
    tab_only: RwSignal<bool>,
    model: RwSignal<String>,
    /// Whether the fields for a key and a model's name are on show.
    expanded: RwSignal<bool>,
    busy: RwSignal<bool>,
    error: RwSignal<Option<String>>,
}

#[component]
pub fn ConnectForm(#[prop(into)] on_connected: Callback<()>) -> impl IntoView {
    let form = Form::default();
    form.propose(&site::published().site.server);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if !form.busy.get() {
            form.submit(on_connected);
        }
    };
    let guard_composition = |event: KeyboardEvent| {
        if event.key() == "Enter" && is_composing(&event) {
            event.prevent_default();
        }
    };
    view! {
        <form class="stack connect" aria-busy=move || form.busy.get().to_string() on:submit=submit on:keydown=guard_composition>
            <div class="row" role="group" aria-label="Ready choices">
                {PROVIDERS.iter().map(|provider| form.ready_choice(provider)).collect_view()}
            </div>
            <div class="connect-address">
                <label class="field grow">
                    <span>"Server address"</span>
                    <input placeholder="localhost:8080" inputmode="url" autocapitalize="off" spellcheck="false" bind:value=form.address />
                </label>
                <button type="submit" class="primary">"Connect"</button>
            </div>
            {form.optional_fields()}
            <Show when=move || form.busy.get()>
                <p class="muted" role="status">"Looking for models…"</p>
            </Show>
            {move || form.error.get().map(|error| view! { <Alert>{error}</Alert> })}
        </form>
    }
    .into_any()
}

impl Form {
    /// Fills in the address that the site's owner proposes.
    fn propose(self, address: &str) {
        let provider = Address::parse(address)
            .ok()
            .and_then(|it| Provider::at(&it));
        self.address.set(address.to_owned());
        self.expanded.set(provider.is_some_and(|it| it.hosted));
    }

    fn ready_choice(self, provider: &'static Provider) -> AnyView {
        let chosen = move || *self.address.read() == provider.address;
        let choose = move |_| {
            // A key typed for one service must not go to the next.
            if !chosen() && !self.address.read().is_empty() {
                self.key.set(String::new());
            }
            self.address.set(provider.address.to_owned());
            self.expanded.set(provider.hosted);
            self.error.set(None);
        };
        view! {
            <button type="button" class="small chip" aria-pressed=move || chosen().to_string() on:click=choose>
                {provider.name}
            </button>
        }
        .into_any()
    }

    fn optional_fields(self) -> AnyView {
        let follow = move |event: web_sys::Event| {
            self.expanded
                .set(event_target::<web_sys::HtmlDetailsElement>(&event).open());
        };
        view! {
            <details prop:open=self.expanded on:toggle=follow>
                <summary class="muted">"Add a key, or name a model"</summary>
                <div class="field-pairs">
                    <div class="field">
                        <label class="field">
                            <span>"API key"</span>
                            <input type="password" autocomplete="off" bind:value=self.key />
                        </label>
                        <label class="check hint">
                            <input type="checkbox" bind:checked=self.tab_only />
                            "Keep it for this tab only"
                        </label>
                    </div>
                    <label class="field">
                        <span>"Model name"</span>
                        <input placeholder="The first one listed" autocapitalize="off" spellcheck="false" bind:value=self.model />
                    </label>
                </div>
            </details>
        }
        .into_any()
    }

    fn submit(self, on_connected: Callback<()>) {
        let typed = Address::parse(&self.address.read())
            .and_then(|address| Ok((address, self.typed_key()?)));
        let (address, key) = match typed {
            Ok(typed) => typed,
            Err(error) => return self.error.set(Some(error)),
        };
        let (setup, model) = (Setup::get(), self.model.get());
        let key = key.or_else(|| setup.access.key(&address.origin()));
        self.busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            let found = find_server(&address, key.as_ref().map(|(key, _)| key), model.trim()).await;
            // The form may be gone by now.
            self.busy.try_set(false);
            match found {
                Ok(mut server) => {
                    if model.trim().is_empty() {
                        site::published().site.prefer_model(&mut server);
                    }
                    setup.access.grant(&address.origin(), key);
                    setup.connect(server);
                    for field in [self.address, self.key, self.model] {
                        field.try_set(String::new());
                    }
                    on_connected.try_run(());
                }
                Err(failure) => self.fail(&failure, &address),
            }
        });
    }

    fn typed_key(self) -> Result<Option<(String, KeyPlace)>, String> {
        let key = self.key.read().trim().to_owned();
        if !key.chars().all(|c| matches!(c, ' '..='~')) {
            return Err("The key holds a character that no key has. Copy it again.".to_owned());
        }
        let place = if self.tab_only.get() {
            KeyPlace::ThisTab
        } else {
            KeyPlace::Stored
        };
        Ok((!key.is_empty()).then_some((key, place)))
    }

    fn fail(self, failure: &Failure, address: &Address) {
        if matches!(failure, Failure::BadKey | Failure::NoModels) {
            self.expanded.try_set(true);
        }
        self.error
            .try_set(Some(failure.explain(address, &network::page_origin())));
    }
}

pub(super) async fn find_server(
    address: &Address,
    key: Option<&String>,
    model: &str,
) -> Result<Server, Failure> {
    let send = |request| network::send(&PageHost, request, key.cloned()).boxed_local();
    let probe = Probe {
        send: &send,
        address,
        model,
    };
    within(&PageHost, PATIENCE, probe.server())
        .await
        .unwrap_or(Err(Failure::Down))
}

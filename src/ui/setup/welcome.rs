//! The first screen: what Tabloom is, an example, and three ways to get a model.

use leptos::prelude::*;

use super::in_tab::{InTabModel, site_has_model};
use super::{ConnectForm, Setup};
use crate::app::setup::{Server, renewal};
use crate::ui::route::PageRoute;
use crate::ui::site;
use crate::ui::widgets::Icon;

const ABOUT: &str = "Tabloom runs multi-step LLM workflows in this browser tab, and shows you every prompt that they send.";

#[component]
pub fn Welcome(#[prop(into)] on_ready: Callback<()>) -> impl IntoView {
    view! {
        <div class="welcome">
            <header>
                <h1>{format!("Welcome to {}", site::title())}</h1>
                <p class="muted site-greeting">{site::greeting().unwrap_or_else(|| ABOUT.to_owned())}</p>
            </header>
            {(!site::is_assistant()).then(example_entry)}
            <WaysIn on_ready />
        </div>
    }
    .into_any()
}

fn example_entry() -> AnyView {
    view! {
        <a class="card example-entry" href=PageRoute::Example.href()>
            <span class="example-steps" aria-hidden="true"><span>"Draft"</span> <span>"Check"</span> <span>"Answer"</span></span>
            <span class="example-words"><strong>"See an example"</strong> " " <span class="muted">"A reply and its steps. It needs no model."</span></span>
            {Icon::ChevronRight.view()}
        </a>
    }
    .into_any()
}

/// A server, a model in this tab, or the stand-in.
#[component]
pub fn WaysIn(#[prop(into)] on_ready: Callback<()>) -> impl IntoView {
    let use_stand_in = move |_| {
        Setup::get()
            .edit(|files| renewal::connect_keeping_settings(files, Server::stand_in().into()));
        on_ready.run(());
    };
    view! {
        <div class="stack ways-in" class:in-tab-first=site_has_model()>
            <Way icon=Icon::Server title="Use a server" about="One on your machine, or a service that you have a key for.">
                <ConnectForm on_connected=on_ready />
            </Way>
            <Show when=|| !site::assistant().page.no_model_in_tab>
                <Way icon=Icon::Chip title="Run a model in this tab" about="Small and slower than a server, but nothing leaves your machine.">
                    <InTabModel on_ready />
                </Way>
            </Show>
            <Show when=|| !site::is_chat_only()>
                <Way icon=Icon::Eye title="Look around first" about="A stand-in shows each prompt in place of an answer, with no network.">
                    <button on:click=use_stand_in>"Try it with no model"</button>
                </Way>
            </Show>
        </div>
    }
    .into_any()
}

#[component]
fn Way(icon: Icon, title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="card way">
            <div>
                <h2 class="row">{icon.view()} {title}</h2>
                <p class="muted">{about}</p>
            </div>
            {children()}
        </div>
    }
    .into_any()
}

//! Choosing, fetching and deleting the models that run in this tab.

mod choices;
mod job;
mod offer;
pub(super) mod running;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::KeptText;
use crate::browser::in_tab::ModelFile;
use crate::ui::parts::{draw_with, part};
use crate::ui::widgets::{Alert, byte_size, scrolled_to_after};
use choices::Choices;
use job::{JobStep, JobTask, ModelJob};
pub use offer::{ModelOffer, site_has_model};

/// `on_ready` runs once a model has started and is the user's model.
#[component]
pub fn InTabModel(#[prop(into)] on_ready: Callback<()>) -> impl IntoView {
    let job = ModelJob::get();
    spawn_local(job.list_stored());
    // Outlives the choices, so that an address with a fault can be corrected.
    let address = KeptText::at("in-tab/address", "");
    let is_choosing = move || matches!(*job.step.read(), JobStep::Choosing);
    let progress = move || draw_with(progress_view(), move |draw| draw(on_ready));
    // On a phone it may lie off the screen.
    let alert = scrolled_to_after(move || job.error.track());
    view! {
        <div class="stack in-tab">
            {move || job.error.get().map(|error| view! { <div node_ref=alert><Alert>{error}</Alert></div> })}
            <Show when=is_choosing fallback=progress>
                <Choices address on_ready />
            </Show>
        </div>
    }
    .into_any()
}

part!(controls, progress_view: fn(Callback<()>) -> AnyView = progress);

fn progress(on_ready: Callback<()>) -> AnyView {
    let draw = move || match ModelJob::get().step.get() {
        JobStep::Choosing => ().into_any(),
        JobStep::Offered(file) => offer(file, on_ready),
        JobStep::Downloading(file) => download(file),
        JobStep::Busy(doing) => work(
            doing,
            view! { <progress aria-label="Progress" /> }.into_any(),
        ),
    };
    draw.into_any()
}

fn offer(file: ModelFile, on_ready: Callback<()>) -> AnyView {
    let size = file
        .bytes
        .map_or("Its server does not give its size".to_owned(), byte_size);
    let action = if file.is_remote() {
        "Download"
    } else {
        "Use this file"
    };
    let name = file.name.clone();
    let stored = ModelJob::get().stored.get_untracked();
    let details = match stored.iter().any(|model| model.name == name) {
        true => format!("{size}. If it starts, it replaces the stored model of this name."),
        false => size,
    };
    let accept = move |_| ModelJob::get().begin(JobTask::Add(file.clone(), on_ready));
    let buttons = view! {
        <button class="primary" node_ref=focused() on:click=accept>{action}</button>
        <button on:click=|_| ModelJob::get().cancel()>"Cancel"</button>
    };
    model_row(name, details, buttons.into_any())
}

fn download(file: ModelFile) -> AnyView {
    let received = ModelJob::get().received;
    let total = file.bytes;
    let of_total = total.map(|total| format!(" of {}", byte_size(total)));
    let bar = view! {
        <progress aria-label="Progress" max=total value=move || total.map(|_| received.get()) />
        <span class="hint">{move || byte_size(received.get())} {of_total}</span>
    };
    work(format!("Downloading {}…", file.name), bar.into_any())
}

fn work(doing: String, bar: AnyView) -> AnyView {
    view! {
        <div class="model-row">
            <div class="grow">
                <p role="status">{doing}</p>
                {bar}
            </div>
            <button node_ref=focused() on:click=|_| ModelJob::get().cancel()>"Cancel"</button>
        </div>
    }
    .into_any()
}

fn model_row(name: String, details: String, buttons: AnyView) -> AnyView {
    view! {
        <div class="model-row">
            <div class="grow">
                <strong>{name}</strong>
                <span class="hint">{details}</span>
            </div>
            {buttons}
        </div>
    }
    .into_any()
}

/// Each step removes the button that had the focus. Unless the user has moved on, the next takes it.
fn focused() -> NodeRef<leptos::html::Button> {
    let button = NodeRef::<leptos::html::Button>::new();
    button.on_load(|button| {
        if document().active_element() == document().body().map(Into::into) {
            _ = button.focus();
        }
    });
    button
}

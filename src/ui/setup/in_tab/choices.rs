//! The models to choose from: those that are stored, a short list, an address or a file.

use leptos::prelude::*;

use super::job::{JobTask, ModelJob};
use super::model_row;
use super::offer::ModelOffer;
use crate::app::setup::IN_TAB_ADDRESS;
use crate::browser::in_tab::cache::Stored;
use crate::ui::setup::{KeptText, Setup};
use crate::ui::widgets::{Icon, IconButton, byte_size, is_enter, picked_files};

#[component]
pub fn Choices(address: KeptText, on_ready: Callback<()>) -> impl IntoView {
    let job = ModelJob::get();
    let rows = move || {
        let stored = job.stored.get();
        let is_new = |offer: &ModelOffer| stored.iter().all(|model| model.name != offer.name);
        let offers = ModelOffer::all()
            .into_iter()
            .filter(is_new)
            .collect::<Vec<_>>();
        let suggested = offers.into_iter().map(|offer| offered_row(offer, on_ready));
        let stored = stored.iter().map(|model| stored_row(model, on_ready));
        stored.chain(suggested).collect_view()
    };
    let look_up = move || job.begin(JobTask::LookUp(address.text.get_untracked()));
    let pick = move |event| {
        let files = picked_files(&event);
        if !files.is_empty() {
            job.begin(JobTask::Open(files));
        }
    };
    view! {
        <div class="model-rows">{rows}</div>
        <div class="row">
            <input
                class="grow"
                type="url"
                aria-label="Model URL"
                placeholder="Or the URL of a .gguf file"
                prop:value=address.text
                on:input=move |event| address.set(event_target_value(&event))
                on:keydown=move |key| if is_enter(&key) { look_up() }
            />
            <button on:click=move |_| look_up()>"Look up"</button>
            <label class="button">
                {Icon::Folder.view()}
                "Open a GGUF file"
                <input type="file" multiple class="visually-hidden" on:change=pick />
            </label>
        </div>
    }
    .into_any()
}

fn offered_row(offer: ModelOffer, on_ready: Callback<()>) -> AnyView {
    let button = view! {
        <button
            class:primary=offer.is_the_sites
            aria-label=format!("Download {}", offer.title)
            on:click=move |_| ModelJob::get().begin(JobTask::AddFrom(offer.url.clone(), on_ready))
        >
            {Icon::Download.view()}
            "Download"
        </button>
    };
    model_row(offer.title, offer.details, button.into_any())
}

fn stored_row(model: &Stored, on_ready: Callback<()>) -> AnyView {
    let name = StoredValue::new(model.name.clone());
    let use_it = move || {
        let mine = Setup::get().my_server();
        if mine.is_some_and(|mine| mine.address == IN_TAB_ADDRESS && mine.model == name.get_value())
        {
            return view! { <span class="badge accent">"In use"</span> }.into_any();
        }
        view! {
            <button
                aria-label=format!("Use {}", name.get_value())
                on:click=move |_| ModelJob::get().begin(JobTask::Use(name.get_value(), on_ready))
            >
                "Use"
            </button>
        }
        .into_any()
    };
    let buttons = view! {
        {use_it}
        <IconButton
            icon=Icon::Trash
            label=format!("Delete {}", model.name)
            on_click=move || ModelJob::get().begin(JobTask::Delete(name.get_value()))
        />
    };
    let details = format!("{}, stored in this browser", byte_size(model.bytes));
    model_row(model.name.clone(), details, buttons.into_any())
}

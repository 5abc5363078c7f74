//! The model that `My model` stands for, and its samplers.

use leptos::prelude::*;
use serde_json::Value;
use web_sys::{Event, HtmlInputElement};

use super::{RenewButton, Setup};
use crate::chat::setup::{Model, Server, is_built_in, servers};
use crate::ui::route::Route;
use crate::ui::widgets::{Icon, Popover, chosen_index};

/// The bounds and the step of a number.
struct Range(f64, f64, &'static str);

const TOKENS: Range = Range(1.0, 1e8, "1");
const SAMPLERS: [(&str, &str, Range); 6] = [
    ("temperature", "Temperature", Range(0.0, 5.0, "any")),
    ("top_p", "Top P", Range(0.0, 1.0, "any")),
    ("top_k", "Top K", Range(0.0, 1e6, "1")),
    ("min_p", "Min P", Range(0.0, 1.0, "any")),
    (
        "presence_penalty",
        "Presence penalty",
        Range(-2.0, 2.0, "any"),
    ),
    ("seed", "Seed", Range(0.0, 2e9, "1")),
];

#[component]
pub fn ModelPicker() -> impl IntoView {
    let model = Signal::derive(|| Model::label(&mine().model).to_owned());
    view! {
        <Popover icon=Icon::Sliders label=Signal::derive(move || format!("Model: {}", model.get())) text=model>
            <div class="stack model-picker">
                <ModelSelect />
                <Show when=|| !is_built_in(&mine().origin())>
                    <div class="model-source">
                        <TypedModel />
                        <RenewButton server=Signal::derive(mine) />
                    </div>
                </Show>
                <Limits />
                <Samplers />
                <a href=Route::Settings.href()>"Add or remove servers"</a>
            </div>
        </Popover>
    }
    .into_any()
}

fn mine() -> Server {
    Setup::get().my_server().unwrap_or_default()
}

fn change(mut server: Server, change: impl FnOnce(&mut Server)) {
    change(&mut server);
    Setup::get().edit(|files| servers::choose(files, &server));
}

#[component]
fn ModelSelect() -> impl IntoView {
    let servers = Memo::new(|_| servers::all(&Setup::get().files()));
    let group = |server: Server| {
        let in_use = (mine().name == server.name).then_some(server.model);
        let options = server.models.into_iter().map(|model| {
            let selected = in_use.as_ref() == Some(&model.name);
            view! { <option prop:selected=selected>{model.name}</option> }
        });
        view! { <optgroup label=server.name>{options.collect_view()}</optgroup> }.into_any()
    };
    let pick = move |event: Event| {
        let servers = servers.get();
        let mut models = servers
            .iter()
            .flat_map(|server| server.models.iter().map(move |model| (server, model)));
        if let Some((server, model)) = models.nth(chosen_index(&event)) {
            change(server.clone(), |server| server.pick_model(&model.name));
        }
    };
    view! {
        <label class="field">
            <span>"Model"</span>
            <select on:change=pick>{move || servers.get().into_iter().map(group).collect_view()}</select>
        </label>
    }
    .into_any()
}

#[component]
fn TypedModel() -> impl IntoView {
    let pick = |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        if !input.value().trim().is_empty() {
            change(mine(), |server| server.pick_model(input.value().trim()));
        }
        input.set_value("");
    };
    view! { <input aria-label="Model name" placeholder="Or type a model's name" spellcheck="false" on:change=pick /> }
        .into_any()
}

#[component]
fn Limits() -> impl IntoView {
    let count = |tokens: Option<f64>| tokens.map(|tokens| tokens as usize);
    let context = number_field(
        "Context size",
        &TOKENS,
        Signal::derive(|| mine().context.map(Value::from)),
        Signal::derive(|| "Unknown".to_owned()),
        Callback::new(move |tokens| change(mine(), |server| server.set_context(count(tokens)))),
    );
    let reply = number_field(
        "Reply limit",
        &TOKENS,
        Signal::derive(|| mine().reply_tokens.map(Value::from)),
        Signal::derive(|| mine().reply_limit().to_string()),
        Callback::new(move |tokens| change(mine(), |server| server.reply_tokens = count(tokens))),
    );
    view! { <div class="field-pairs">{context} {reply}</div> }.into_any()
}

/// Only those that the server accepts. An empty one is not sent.
#[component]
fn Samplers() -> impl IntoView {
    let accepted = Memo::new(|_| {
        let (server, files) = (mine(), Setup::get().files());
        SAMPLERS.map(|(key, ..)| server.accepts(&files, key))
    });
    let field = |&(key, label, ref range): &(&'static str, &'static str, Range)| {
        let value = Signal::derive(move || mine().samplers.get(key).cloned());
        let set =
            Callback::new(move |value| change(mine(), |server| server.set_sampler(key, value)));
        number_field(
            label,
            range,
            value,
            Signal::derive(|| "Default".to_owned()),
            set,
        )
    };
    let fields = move || {
        let samplers = SAMPLERS.iter().zip(accepted.get());
        samplers
            .filter(|(_, accepted)| *accepted)
            .map(|(sampler, _)| field(sampler))
            .collect_view()
    };
    view! { <div class="field-pairs">{fields}</div> }.into_any()
}

fn number_field(
    label: &'static str,
    &Range(min, max, step): &Range,
    value: Signal<Option<Value>>,
    placeholder: Signal<String>,
    set: Callback<Option<f64>>,
) -> AnyView {
    let text = Memo::new(move |_| {
        value
            .get()
            .map(|value| value.to_string())
            .unwrap_or_default()
    });
    let commit = move |event: Event| {
        let input: HtmlInputElement = event_target(&event);
        if input.report_validity() {
            set.run(input.value().parse().ok());
        }
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input type="number" min=min max=max step=step placeholder=placeholder prop:value=text on:change=commit />
        </label>
    }
    .into_any()
}

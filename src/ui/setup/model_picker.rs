//! The model that `My model` stands for, and its settings.

use std::cell::Cell;

use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement, KeyboardEvent};

use super::model_select::ModelSelect;
use super::number_field::{NumberField, Range};
use super::samplers::Samplers;
use super::{KeptText, RenewButton, Setup};
use crate::app::setup::{Model, Server, is_built_in, renewal, servers};
use crate::engine::config::Files;
use crate::ui::parts::{draw_with, part};
use crate::ui::route::PageRoute;
use crate::ui::widgets::{Icon, Notice, Popover, is_enter};

const TOKENS: Range = Range::Whole(1.0, 1e8);

/// A context for a picker that shows a chat's own model.
#[derive(Clone, Copy)]
pub(crate) struct ModelOwner {
    pub model: Memo<Option<Server>>,
    /// Whether there is any other.
    pub has_choice: Memo<bool>,
    /// Points `My model` at that model.
    pub use_model: Callback<()>,
}

thread_local! {
    /// That of the open panel.
    static PANEL_OWNER: Cell<Option<ModelOwner>> = const { Cell::new(None) };
}

#[component]
pub fn ModelPicker() -> impl IntoView {
    let way_in = || view! { <a class="button primary" href=PageRoute::Settings.href()>"Connect a server"</a> };
    view! {
        <Show when=|| Setup::get().has_model() fallback=way_in>
            <ModelButton />
        </Show>
    }
    .into_any()
}

#[component]
fn ModelButton() -> impl IntoView {
    let owner = use_context::<ModelOwner>();
    let server = move || owner.and_then(|it| it.model.get()).unwrap_or_else(mine);
    let model = Signal::derive(move || Model::label(&server().model).to_owned());
    let panel = move || {
        PANEL_OWNER.set(owner);
        on_cleanup(|| PANEL_OWNER.set(None));
        draw_with(model_panel(), |draw| draw())
    };
    view! {
        <Popover icon=Icon::Chip label=Signal::derive(move || format!("Model: {}", model.get())) text=model>
            {untrack(panel)}
        </Popover>
    }
    .into_any()
}

part!(controls, model_panel: fn() -> AnyView = panel);

fn panel() -> AnyView {
    let server_name = Memo::new(|_| mine().name);
    let settings = move || {
        let place = format!("server/{}", server_name.get());
        view! {
            <Show when=|| !is_built_in(&mine().origin())>
                <div class="model-source">
                    <TypedModel />
                    <RenewButton server=Signal::derive(mine) />
                </div>
            </Show>
            <Limits place=place.clone() />
            <Samplers place />
        }
    };
    view! {
        <div class="stack model-picker">
            <ModelSelect />
            {settings}
            <a href=PageRoute::Settings.href()>"Add or remove servers"</a>
        </div>
    }
    .into_any()
}

/// The server that the panel shows, with its model. Reactive.
pub(super) fn mine() -> Server {
    let own = PANEL_OWNER
        .get()
        .and_then(|it| it.model.try_get().flatten());
    own.or_else(|| Setup::get().my_server()).unwrap_or_default()
}

/// `change` finds [`mine`] as `My model`, even if another chat or tab has used another since.
pub(super) fn edit(change: impl FnOnce(&mut Files)) {
    PANEL_OWNER.get().map(|it| it.use_model.try_run(()));
    Setup::get().edit(change);
}

pub(super) fn change(mut server: Server, change: impl FnOnce(&mut Server)) {
    change(&mut server);
    edit(|files| servers::choose(files, &server));
}

#[component]
fn TypedModel() -> impl IntoView {
    let name = KeptText::at("model-panel/name", "");
    let pick = move |event: &Event| {
        let input: HtmlInputElement = event_target(event);
        let typed = input.value();
        input.set_value("");
        name.clear();
        if !typed.trim().is_empty() {
            edit(|files| renewal::type_model(files, typed.trim()));
        }
    };
    view! {
        <input
            aria-label="Model name"
            placeholder="Or type a model's name"
            autocapitalize="off"
            spellcheck="false"
            prop:value=name.text
            on:input=move |event| name.set(event_target_value(&event))
            on:change=move |event| pick(&event)
            on:keydown=move |key: KeyboardEvent| if is_enter(&key) { pick(&key) }
        />
    }
    .into_any()
}

#[component]
fn Limits(place: String) -> impl IntoView {
    let count = |tokens: Option<f64>| tokens.map(|tokens| tokens as usize);
    let set_context = move |tokens| edit(|files| renewal::type_context(files, count(tokens)));
    let set_reply = move |tokens| change(mine(), |server| server.reply_tokens = count(tokens));
    let warning = || {
        mine()
            .limits_warning()
            .map(|it| view! { <Notice warning=true>{it}</Notice> })
    };
    view! {
        <div class="field-pairs">
            <NumberField
                label="Context size"
                range=TOKENS
                place=format!("{place}/context")
                value=Signal::derive(|| mine().context.map(|tokens| tokens as f64))
                placeholder="Unknown"
                on_change=Callback::new(set_context)
            />
            <NumberField
                label="Reply limit"
                range=TOKENS
                place=format!("{place}/reply")
                value=Signal::derive(|| mine().reply_tokens.map(|tokens| tokens as f64))
                placeholder=Signal::derive(|| mine().reply_limit().to_string())
                on_change=Callback::new(set_reply)
            />
        </div>
        {warning}
    }
    .into_any()
}

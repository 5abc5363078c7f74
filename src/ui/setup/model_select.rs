//! The choice of a model among those of all connected servers.

use leptos::prelude::*;
use web_sys::{Event, KeyboardEvent};

use super::Setup;
use super::model_picker::{edit, mine};
use crate::app::setup::json_file::Object;
use crate::app::setup::{Server, servers};
use crate::app::wording::counted;
use crate::engine::fold::has_words;
use crate::ui::widgets::{chosen_index, focus, is_enter};

/// A longer list gets a search box.
pub(crate) const SHORT_LIST: usize = 10;
const MOST_HITS_SHOWN: usize = 50;

#[derive(Clone, PartialEq)]
pub(crate) struct ModelEntry {
    pub server: String,
    pub model: String,
}

impl ModelEntry {
    /// Of all connected servers. Reactive.
    pub fn all() -> Vec<Self> {
        let of_server = |Server { name, models, .. }| {
            models.into_iter().map(move |model| Self {
                server: name.clone(),
                model: model.name,
            })
        };
        let servers = servers::all(&Setup::get().files());
        servers.into_iter().flat_map(of_server).collect()
    }

    /// Reactive.
    fn in_use() -> Self {
        let Server { name, model, .. } = mine();
        Self {
            server: name,
            model,
        }
    }

    /// Without `samplers` it has those that its server had last.
    pub fn pick(&self, samplers: Option<Object>) {
        edit(|files| {
            if let Some(mut server) = servers::named(files, &self.server) {
                server.pick_model(&self.model);
                server.samplers = samplers.unwrap_or(server.samplers);
                servers::choose(files, &server);
            }
        });
    }
}

#[component]
pub(super) fn ModelSelect() -> impl IntoView {
    let all = Memo::new(|_| ModelEntry::all());
    let groups = move || {
        let in_use = ModelEntry::in_use();
        let option = |entry: &ModelEntry| {
            let selected = in_use == *entry;
            view! { <option prop:selected=selected>{entry.model.clone()}</option> }
        };
        let group = |entries: &[ModelEntry]| {
            let server = entries.first().map(|entry| entry.server.clone());
            view! { <optgroup label=server>{entries.iter().map(option).collect_view()}</optgroup> }
                .into_any()
        };
        let all = all.read();
        let groups = all.chunk_by(|a, b| a.server == b.server);
        groups.map(group).collect_view()
    };
    let pick = move |event: Event| {
        if let Some(entry) = all.try_get().unwrap_or_default().get(chosen_index(&event)) {
            entry.pick(None);
        }
    };
    view! {
        <label class="field">
            <span>"Model"</span>
            <select on:change=pick>{groups}</select>
        </label>
        <Show when=move || { all.read().len() > SHORT_LIST }>
            <ModelSearch all />
        </Show>
    }
    .into_any()
}

#[component]
fn ModelSearch(all: Memo<Vec<ModelEntry>>) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let is_searching = move || !query.read().trim().is_empty();
    let hits = Memo::new(move |_| {
        let (query, mut hits) = (query.get(), all.get());
        hits.retain(|it| has_words(&format!("{} {}", it.server, it.model), &query));
        hits
    });
    let pick = move |entry: &ModelEntry| {
        entry.pick(None);
        query.set(String::new());
        focus(".model-search input");
    };
    let pick_first = move |key: KeyboardEvent| {
        if let Some(first) = hits
            .get()
            .first()
            .filter(|_| is_enter(&key) && is_searching())
        {
            pick(first);
        }
    };
    let hit = move |entry: ModelEntry| {
        let (model, server) = (entry.model.clone(), entry.server.clone());
        view! {
            <li>
                <button type="button" class="quiet" title=server on:click=move |_| pick(&entry)>{model}</button>
            </li>
        }
    };
    let summary = move || match hits.read().len() {
        _ if !is_searching() => String::new(),
        0 => "No model matches.".to_owned(),
        count if count > MOST_HITS_SHOWN => {
            format!("The first {MOST_HITS_SHOWN} of {count} models.")
        }
        count => format!("{}.", counted(count, "model")),
    };
    view! {
        <div class="model-search">
            <input
                type="search"
                aria-label="Search models"
                placeholder=move || format!("Search {} models", all.read().len())
                autocapitalize="off"
                spellcheck="false"
                prop:value=query
                on:input=move |event| query.set(event_target_value(&event))
                on:keydown=pick_first
            />
            <Show when=move || is_searching() && !hits.read().is_empty()>
                <ul>{move || hits.get().into_iter().take(MOST_HITS_SHOWN).map(hit).collect_view()}</ul>
            </Show>
            <p class="hint" role="status">{summary}</p>
        </div>
    }
    .into_any()
}

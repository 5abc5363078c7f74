//! One collection: what it holds, where its pages are, and the ways to use it.

use leptos::prelude::*;
use web_sys::{Event, HtmlDetailsElement};

use super::job::DocumentJob;
use crate::app::documents::DocumentFolder;
use crate::app::setup::Choice;
use crate::app::wording::counted;
use crate::engine::documents::original_path;
use crate::ui::editor::remove_file;
use crate::ui::open_chat::OpenChat;
use crate::ui::publish::Publisher;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{
    Glyph, Icon, IconButton, picked_files, toast, toast_with_undo, wrapping_name,
};

const ADDRESS: &str = "Address of its pages on the web";
/// So many more are listed at a time.
const LISTED: usize = 100;

pub(super) fn card(folder: DocumentFolder, publisher: Publisher) -> AnyView {
    let (setup, open, job, name) = (
        Setup::get(),
        OpenChat::expect(),
        DocumentJob::get(),
        folder.name().to_owned(),
    );
    let folder = StoredValue::new(folder);
    let paths = Memo::new(move |_| folder.read_value().documents(&setup.files()));
    let counts = move || {
        let passages = job
            .counts
            .read()
            .get(&folder.read_value())
            .map(|it| format!(" · {}", counted(it.passages, "passage")));
        counted(paths.read().len(), "document") + &passages.unwrap_or_default()
    };
    let with_workflow = move |act: &dyn Fn(Choice)| {
        let mut choice = None;
        setup.edit(|files| choice = Some(folder.read_value().workflow(files)));
        choice.into_iter().for_each(act);
    };
    let chat = move |choice: Choice| {
        let name = folder.read_value().name().to_owned();
        PageRoute::Chat(None).go();
        open.choose_workflow(choice.workflow);
        if !setup.has_model() {
            toast(format!("Choose a model, and then ask about {name}."));
        }
    };
    let remove = move || {
        let folder = folder.get_value();
        toast_with_undo(
            format!("Removed {}.", folder.name()),
            setup.undoable_edit(|files| folder.remove(files)),
        );
    };
    let set_address = move |event| {
        setup.edit(|files| {
            folder
                .read_value()
                .set_address(files, &event_target_value(&event))
        })
    };
    view! {
        <article class="card stack collection" aria-label=name.clone()>
            <div class="row">
                <div class="grow">
                    <h2>{wrapping_name(&name)}</h2>
                    <p class="hint">{counts}</p>
                </div>
                <button aria-label=format!("Ask {name}") on:click=move |_| with_workflow(&chat)>{Icon::Chat.view()} "Ask"</button>
                <button aria-label=format!("Publish {name}") on:click=move |_| with_workflow(&|it| publisher.open(Some(it)))>
                    {Glyph::GLOBE.view()} "Publish"
                </button>
                <IconButton icon=Icon::Trash label=format!("Remove {name}") on_click=remove />
            </div>
            <label class="field">
                <span>{ADDRESS}</span>
                <input
                    aria-label=ADDRESS
                    inputmode="url"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder="https://example.org/docs/"
                    prop:value=move || folder.read_value().address(&setup.files())
                    on:input=set_address
                />
                <small>"With one, each citation links to its page and heading."</small>
            </label>
            {list(folder, paths)}
        </article>
    }
    .into_any()
}

fn list(folder: StoredValue<DocumentFolder>, paths: Memo<Vec<String>>) -> AnyView {
    let shown = RwSignal::new(0);
    let follow = move |event: Event| {
        _ = shown.try_set(LISTED * usize::from(event_target::<HtmlDetailsElement>(&event).open()))
    };
    let row = move |path: String| {
        let name = original_path(&path)
            .get(folder.read_value().0.len() + 1..)
            .unwrap_or_default()
            .to_owned();
        let href = PageRoute::Workflows(Some(path.clone())).href();
        view! {
            <li>
                <a class="grow" href=href>{wrapping_name(&name)}</a>
                <IconButton icon=Icon::Trash label=format!("Remove {name}") on_click=move || remove_file(path.clone()) />
            </li>
        }
    };
    let add =
        move |event| DocumentJob::get().add_picked(picked_files(&event), Some(folder.get_value()));
    view! {
        <details class="file-group" on:toggle=follow>
            <summary>"Its documents"</summary>
            <ul class="item-list">
                <For each=move || Vec::from_iter(paths.read().iter().take(shown.get()).cloned()) key=String::clone children=row />
            </ul>
            <div class="row">
                <label class="button small file-button">
                    "Add files to it"
                    <input type="file" multiple on:change=add />
                </label>
                <button class="small" hidden=move || paths.read().len() <= shown.get() on:click=move |_| *shown.write() += LISTED>"Show more"</button>
            </div>
        </details>
    }
    .into_any()
}

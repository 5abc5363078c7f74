//! The draft's heading, and its actions: paste, save and share.

use leptos::prelude::*;

use super::controls::Action;
use super::{Playground, saving};
use crate::app::playground::{PlaygroundDraft, link};
use crate::app::setup::json_file::stem;
use crate::app::storage::record::Record;
use crate::ui::form::FormDialog;
use crate::ui::route::{PageRoute, page_address};
use crate::ui::secrets;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::Typed;
use crate::ui::widgets::{CopyButton, Dialog, Icon, IconButton, Menu, MenuItem, Popover};

const PASTE_BOX: &str = "playground/paste";
/// Chat programs and mail cut longer links.
const LINKED_SHEET_BYTES: usize = 100_000;

#[derive(Clone, Copy)]
enum Task {
    Paste,
    Save,
    SaveAs,
    Share,
}

pub fn heading(playground: Playground) -> AnyView {
    let task = RwSignal::new(None);
    let begin = move |next| move || task.set(Some(next));
    let close = Callback::new(move |()| _ = task.try_set(None));
    let dialog = move || {
        let draw = |task| match task {
            Task::Paste => paste_dialog(playground, close),
            Task::Save => saving::dialog(playground, playground.snapshot().origin, close),
            Task::SaveAs => saving::dialog(playground, None, close),
            Task::Share => share_dialog(playground, close),
        };
        task.get().map(|task| untrack(|| draw(task)))
    };
    let origin = playground.watch(|draft| {
        Some((
            draft.origin.as_ref()?.path().to_owned(),
            draft.origin.as_ref()?.number,
        ))
    });
    let whence = move || match origin.get() {
        Some((file, number)) => {
            let name = stem(&file).to_owned();
            let href = PageRoute::Workflows(Some(file)).href();
            view! { {format!("Node {number} of ")} <a href=href>{name}</a> }.into_any()
        }
        None => "Edit the templates, and see what a model would be sent.".into_any(),
    };
    let pasted = Typed::<String>::at(PASTE_BOX);
    view! {
        <div class="playground-heading">
            <h2 class="truncate">{playground.watch(PlaygroundDraft::title)}</h2>
            <Action icon=Icon::Code label="Paste a node" on_click=begin(Task::Paste) />
            <Popover icon=Icon::Folder label="Drafts" text="Drafts">{draft_list(playground)}</Popover>
            <IconButton icon=Icon::Link label="Share as a link" on_click=begin(Task::Share) />
            <Menu label="More actions">
                <MenuItem icon=Icon::Workflow label="Save as a new workflow" on_click=begin(Task::SaveAs) />
                <MenuItem icon=Icon::Flask label="Start from the sample" on_click=move || playground.start_over() />
            </Menu>
            <button on:click=move |_| task.set(Some(Task::Save))>
                {move || if origin.read().is_some() { "Save to workflow" } else { "Save" }}
            </button>
            <p class="hint">{whence}</p>
            <p class="hint" hidden=move || !pasted.exists()>"Your text in “Paste a node” has not been opened yet."</p>
            {dialog}
        </div>
    }
    .into_any()
}

fn draft_list(playground: Playground) -> AnyView {
    let drafts = Memo::new(move |_| {
        let drafts = playground.drafts;
        drafts.list(|key, kept| (key.clone(), kept.draft.title(), kept.excerpt()))
    });
    let row = move |(key, title, excerpt): (String, String, String)| {
        let is_shown = key == playground.key();
        let (opened, name) = (key.clone(), title.clone());
        let remove = move || playground.remove_draft(key.clone(), &name);
        view! {
            <li>
                <button class="menu-item" aria-current=is_shown.then_some("true") on:click=move |_| playground.open_draft(&opened)>
                    <span class="truncate">{title.clone()}</span>
                    <span class="hint truncate">{excerpt}</span>
                </button>
                <IconButton icon=Icon::Trash label=format!("Remove the draft {title}") on_click=remove />
            </li>
        }
    };
    view! {
        <ul class="menu playground-drafts" aria-label="Drafts">
            <For each=move || drafts.get() key=Clone::clone children=row />
        </ul>
    }
    .into_any()
}

fn paste_dialog(playground: Playground, close: Callback<()>) -> AnyView {
    let typed = Typed::<String>::at(PASTE_BOX);
    let text = move || typed.get().unwrap_or_default();
    let act = Callback::new(move |()| playground.paste(&untrack(text)).map(|()| typed.clear()));
    view! {
        <FormDialog title="Paste a node" verb="Open" act close typed=Some(typed)>
            <label class="field">
                <span>"The node's JSON"</span>
                <textarea
                    class="mono"
                    rows="10"
                    autofocus
                    spellcheck="false"
                    prop:value=text
                    on:input=move |event| typed.set(&String::new(), &event_target_value(&event))
                />
            </label>
            <p class="hint">"Of a whole workflow, the first node with a template is opened."</p>
        </FormDialog>
    }
    .into_any()
}

fn share_dialog(playground: Playground, close: Callback<()>) -> AnyView {
    let draft = playground.snapshot();
    let record = playground.drafts.shown.read_untracked().encode();
    let mask = untrack(secrets::current).mask_for_draft(&record);
    let masked = mask.value(&draft);
    let hides_a_secret = masked.is_some();
    let draft = masked.unwrap_or(draft);
    let can_share = link::can_hold(&draft);
    let with_inputs = RwSignal::new(false);
    let sheet = untrack(|| {
        Setup::get()
            .files()
            .get(&playground.sheet_path())
            .map(str::to_owned)
    });
    let (has_sheet, sheet_fits) = (
        sheet.is_some(),
        sheet
            .as_ref()
            .is_some_and(|it| it.len() <= LINKED_SHEET_BYTES),
    );
    let sheet = sheet
        .filter(|_| sheet_fits)
        .map(|it| mask.text(&it).unwrap_or(it));
    let with_sheet = RwSignal::new(false);
    let address = Memo::new(move |_| {
        let state = link::encode_with_sheet(
            &draft,
            with_inputs.get(),
            sheet.clone().filter(|_| with_sheet.get()),
        );
        page_address() + &PageRoute::Playground(Some(state)).href()
    });
    let content = match can_share {
        true => view! {
            <p>"The link holds the templates and the node's properties. It holds no key and no server's address."</p>
            <p class="hint" hidden=!hides_a_secret>"This draft holds a secret, and that secret is hidden in the link."</p>
            <label class="check">
                <input type="checkbox" on:change=move |event| with_inputs.set(event_target_checked(&event)) />
                "Add the variables' values, the conversation and the clock"
            </label>
            <label class="check" hidden=!sheet_fits>
                <input type="checkbox" on:change=move |event| with_sheet.set(event_target_checked(&event)) />
                "Add the rows and the checks"
            </label>
            <p class="hint" hidden={!has_sheet || sheet_fits}>"The sheet is too large for a link. Download it under Compare, and send it too."</p>
            <div class="row">
                <input class="grow mono" readonly aria-label="Link" prop:value=address />
                <CopyButton label="Copy the link" text=move || address.get_untracked() />
            </div>
        }
        .into_any(),
        false => "A link holds only a Standard node, since other kinds may name an address or a key. Save this one as a workflow, and export that.".into_any(),
    };
    view! { <Dialog title="Share as a link" on_close=close>{content}</Dialog> }.into_any()
}

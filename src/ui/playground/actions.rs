//! The draft's heading, and the ways in and out: paste, save and share.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::Playground;
use super::controls::Action;
use crate::chat::playground::{Draft, Origin, link, save};
use crate::chat::setup::json_file::stem;
use crate::engine::Result;
use crate::engine::config::Files;
use crate::ui::route::{Route, page_address};
use crate::ui::setup::Setup;
use crate::ui::widgets::{
    Alert, CopyButton, Dialog, Icon, IconButton, Menu, MenuItem, toast, toast_with_undo,
};

#[derive(Clone, Copy)]
enum Task {
    Paste,
    SaveAs,
    Share,
}

pub fn heading(playground: Playground) -> AnyView {
    let task = RwSignal::new(None);
    let begin = move |next| move || task.set(Some(next));
    let close = Callback::new(move |()| task.set(None));
    let dialog = move || {
        task.get().map(|task| match task {
            Task::Paste => paste_dialog(playground, close),
            Task::SaveAs => save_dialog(playground, close),
            Task::Share => share_dialog(playground, close),
        })
    };
    let origin = playground.watch(|draft| {
        Some((
            draft.origin.as_ref()?.file.clone(),
            draft.origin.as_ref()?.number,
        ))
    });
    let whence = move || match origin.get() {
        Some((file, number)) => {
            let name = stem(&file).to_owned();
            let href = Route::Workflows(Some(file)).href();
            view! { {format!("Node {number} of ")} <a href=href>{name}</a> }.into_any()
        }
        None => "Edit the templates, and see what a model would be sent.".into_any(),
    };
    let save = move |_| match playground.snapshot().origin {
        Some(origin) => save_back(playground, &origin),
        None => task.set(Some(Task::SaveAs)),
    };
    view! {
        <div class="playground-heading">
            <h2 class="truncate">{playground.watch(Draft::title)}</h2>
            <Action icon=Icon::Code label="Paste a node" on_click=begin(Task::Paste) />
            <IconButton icon=Icon::Link label="Share as a link" on_click=begin(Task::Share) />
            <Menu label="More actions">
                <MenuItem icon=Icon::Workflow label="Save as a new workflow" on_click=begin(Task::SaveAs) />
                <MenuItem icon=Icon::Flask label="Start from the sample" on_click=move || playground.start_over() />
                {playground.has_previous().then(|| view! {
                    <MenuItem icon=Icon::Undo label="Back to the previous draft" on_click=move || playground.back_to_previous() />
                })}
            </Menu>
            <button on:click=save>
                {move || if origin.read().is_some() { "Save to workflow" } else { "Save" }}
            </button>
            <p class="hint">{whence}</p>
            {dialog}
        </div>
    }
    .into_any()
}

/// Gives the path of the workflow, or a sentence for the user.
fn save_with(
    playground: Playground,
    write: &dyn Fn(&mut Files, &Draft) -> Result<Origin>,
) -> Result<String, String> {
    let setup = Setup::get();
    let mut files = Files::clone(&untrack(|| setup.files()));
    let origin = write(&mut files, &playground.snapshot()).map_err(|error| error.to_string())?;
    let path = origin.file.clone();
    setup.edit(|all| all.insert(&path, files.get(&path).unwrap_or_default()));
    playground.edit(|draft| draft.saved_as(origin));
    playground.failure.set(None);
    Ok(path)
}

fn save_back(playground: Playground, origin: &Origin) {
    let (origin, files) = (origin.clone(), untrack(|| Setup::get().files()));
    match save_with(playground, &|files, draft| {
        save::back(files, draft, &origin)
    }) {
        Ok(path) => toast_with_undo(format!("Saved to {}.", stem(&path)), move || {
            Setup::get().edit(|all| all.insert(&path, files.get(&path).unwrap_or_default()));
            playground.edit(|draft| draft.save_undone(origin));
        }),
        Err(failure) => playground.failure.set(Some(failure)),
    }
}

fn paste_dialog(playground: Playground, close: Callback<()>) -> AnyView {
    let text = RwSignal::new(String::new());
    let field = view! {
        <label class="field">
            <span>"The node's JSON"</span>
            <textarea class="mono" rows="10" autofocus spellcheck="false" on:input=move |event| text.set(event_target_value(&event)) />
        </label>
        <p class="hint">"Of a whole workflow, the first node with a template is opened."</p>
    };
    let open = Callback::new(move |()| playground.paste(&text.get_untracked()));
    form_dialog("Paste a node", field.into_any(), "Open", open, close)
}

fn save_dialog(playground: Playground, close: Callback<()>) -> AnyView {
    let name = RwSignal::new(playground.snapshot().title());
    let field = view! {
        <label class="field">
            <span>"Name"</span>
            <input autofocus value=name.get_untracked() on:input=move |event| name.set(event_target_value(&event)) />
        </label>
        <p class="hint">"The workflow has this one node and its variables, and joins the chat's list."</p>
    };
    let create = Callback::new(move |()| {
        let path = save_with(playground, &|files, draft| {
            save::as_new(files, draft, &name.get_untracked())
        })?;
        toast(format!("Saved as {}.", stem(&path)));
        Ok(())
    });
    form_dialog(
        "Save as a new workflow",
        field.into_any(),
        "Create",
        create,
        close,
    )
}

/// Closes once `act` succeeds, and otherwise shows its error.
fn form_dialog(
    title: &'static str,
    field: AnyView,
    verb: &'static str,
    act: Callback<(), Result<(), String>>,
    close: Callback<()>,
) -> AnyView {
    let failure = RwSignal::new(None);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match act.run(()) {
            Ok(()) => close.run(()),
            Err(text) => failure.set(Some(text)),
        }
    };
    view! {
        <Dialog title on_close=close>
            <form class="stack" on:submit=submit>
                {field}
                {move || failure.get().map(|text| view! { <Alert>{text}</Alert> })}
                <div class="dialog-actions"><button class="primary">{verb}</button></div>
            </form>
        </Dialog>
    }
    .into_any()
}

fn share_dialog(playground: Playground, close: Callback<()>) -> AnyView {
    let draft = playground.snapshot();
    let can_share = link::can_hold(&draft);
    let with_inputs = RwSignal::new(false);
    let address = Memo::new(move |_| {
        page_address() + &Route::Playground(Some(link::encode(&draft, with_inputs.get()))).href()
    });
    let content = match can_share {
        true => view! {
            <p>"The link holds the templates and the node's properties. It holds no key and no server's address."</p>
            <label class="check">
                <input type="checkbox" on:change=move |event| with_inputs.set(event_target_checked(&event)) />
                "Add the variables' values, the conversation and the clock"
            </label>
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

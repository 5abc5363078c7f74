//! The control for the name of a configuration file.

use leptos::prelude::*;

use super::controls::{line, select};
use super::slot::Slot;
use crate::app::editor::{self, Named};
use crate::engine::config::fields::{FieldKind, FieldRole};
use crate::engine::config::{FileKind, Profile};
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, IconButton, MenuItem, Popover, focus, toast};

/// A choice among the files, or a box for a name that holds placeholders or is that of a file yet to come.
pub(super) fn draw(slot: Slot, kind: FileKind) -> AnyView {
    let names = Memo::new(move |_| {
        with_profile(slot, |profile| {
            editor::names(profile, kind, &slot.around.object.read())
        })
        .unwrap_or_default()
    });
    // Workflows are often named before they are written.
    let is_workflow = kind == FileKind::Workflow;
    let is_typing = RwSignal::new(is_workflow);
    let show_box = move |shown: bool| {
        if is_typing.get_untracked() != shown {
            is_typing.set(shown);
            request_animation_frame(move || focus(&format!("#{}", slot.id("control"))));
        }
    };
    let control = move || match is_typing.get() {
        true => untrack(|| {
            name_box(
                slot,
                kind,
                names,
                Callback::new(move |()| show_box(is_workflow)),
            )
        }),
        false => untrack(|| {
            select(
                slot,
                options(slot, kind, names),
                Some(Callback::new(move |()| show_box(true))),
            )
        }),
    };
    let named = Memo::new(move |_| {
        names
            .get()
            .into_iter()
            .find(|it| *slot.value.read() == it.name)
    });
    let open = move || {
        let Named { name, path } = named.get()?;
        let go = move || PageRoute::Workflows(Some(path.clone())).go();
        let label = format!("Open the {} {name}", kind.noun());
        Some(view! { <IconButton icon=Icon::Edit label on_click=go /> })
    };
    let can_create = is_workflow && slot.role != Some(FieldRole::Settings);
    view! {
        <div class="form-name">
            <div class="form-line">{control} <span id=slot.id("open")>{open}</span></div>
            {can_create.then(|| create_button(slot))}
        </div>
    }
    .into_any()
}

/// Reactive.
fn with_profile<T>(slot: Slot, read: impl FnOnce(&Profile) -> T) -> Option<T> {
    let profile = Setup::get()
        .engine()
        .profile(slot.around.user.get().as_deref());
    profile.ok().map(|profile| read(&profile))
}

fn options(slot: Slot, kind: FileKind, names: Memo<Vec<Named>>) -> Signal<Vec<(String, String)>> {
    Signal::derive(move || {
        let option = |profile: &Profile, name: String| {
            let text = editor::shown_name(profile, kind, &name);
            (name, text)
        };
        let all = |profile: &Profile| {
            names
                .get()
                .into_iter()
                .map(|it| option(profile, it.name))
                .collect()
        };
        with_profile(slot, all).unwrap_or_default()
    })
}

fn name_box(slot: Slot, kind: FileKind, names: Memo<Vec<Named>>, on_pick: Callback<()>) -> AnyView {
    let item = move |Named { name, .. }| {
        let label = name.clone();
        let pick = move || {
            slot.set(name.as_str().into());
            on_pick.run(());
        };
        view! { <MenuItem icon=Icon::File label on_click=pick /> }
    };
    view! {
        {line(slot, FieldKind::Name(kind))}
        <Popover icon=Icon::ChevronDown label=Signal::derive(move || format!("Pick {}", slot.title.get()))>
            <div class="menu">
                {names.get().into_iter().map(item).collect_view()}
                {names.read().is_empty().then(|| view! { <p class="hint">"There is no such file yet."</p> })}
            </div>
        </Popover>
    }
    .into_any()
}

fn create_button(slot: Slot) -> AnyView {
    let name = move || slot.value.read().as_str().unwrap_or_default().to_owned();
    let path = Memo::new(move |_| {
        with_profile(slot, |profile| {
            editor::missing_workflow(profile, &slot.around.object.read(), &name())
        })?
    });
    let create = move |_| {
        if let Some(path) = path.get_untracked() {
            toast(format!("Created the workflow {}.", untrack(name)));
            Setup::get().edit(|files| files.insert(&path, editor::starter(&path)));
            request_animation_frame(move || focus(&format!("#{} button", slot.id("open"))));
        }
    };
    view! {
        <button type="button" class="small form-create" hidden=move || path.read().is_none() on:click=create>
            {Icon::Plus.view()}
            {move || format!("Create the workflow {}", name())}
        </button>
    }
    .into_any()
}

//! The button below a Python step's path, which opens its file or makes it.

use leptos::prelude::*;

use super::slot::Slot;
use crate::app::editor::{python_path, starter};
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;

pub(super) fn button(slot: Slot) -> AnyView {
    let written = move || slot.value.read().as_str().unwrap_or_default().to_owned();
    let path = Memo::new(move |_| python_path(&written(), &Setup::get().files()));
    let draw = move |path: String| {
        let exists = Setup::get().files().get(&path).is_some();
        let label = format!("{} {path}", if exists { "Open" } else { "Create" });
        let open = move |_| {
            let path = path.clone();
            if written() != path {
                slot.set(path.as_str().into());
            }
            if !exists {
                Setup::get().edit(|files| files.insert(&path, starter(&path)));
            }
            PageRoute::Workflows(Some(path)).go();
        };
        view! { <div class="row"><button type="button" class="small" on:click=open>{label}</button></div> }
    };
    (move || path.get().map(draw)).into_any()
}

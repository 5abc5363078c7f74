//! Offers to save the templates that a run tried.

use leptos::prelude::*;

use crate::chat::trace::{Fix, Trace};
use crate::engine::Error;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Notice, error_alert, focus};

#[component]
pub fn Fixes(trace: RwSignal<Trace>) -> impl IntoView {
    let fixes = trace.read_untracked().fixes.clone();
    if fixes.is_empty() {
        return ().into_any();
    }
    let names: Vec<_> = fixes
        .iter()
        .map(|fix| format!("{} of “{}”", fix.key, fix.title))
        .collect();
    let what = format!("This run tried a changed {}. ", names.join(" and "));
    let (fixes, failure) = (StoredValue::new(fixes), RwSignal::new(None));
    // Whether each template in the files is what `side` gives.
    let files_have = move |side: &dyn Fn(&Fix, &String) -> bool| {
        let files = Setup::get().files();
        let has = |fix: &Fix| fix.in_file(&files).is_some_and(|now| side(fix, &now));
        fixes.read_value().iter().all(has)
    };
    let is_kept = Memo::new(move |_| files_have(&|fix, now| fix.after == *now));
    let state = move || match is_kept.get() {
        true => "It is saved, and later replies use it.",
        false if files_have(&|fix, now| [&fix.before, &fix.after].contains(&now)) => {
            "It is not saved yet."
        }
        false => "The file has been edited since, and keeping this replaces that edit.",
    };
    let keep = move |_| {
        let mut changed = (*Setup::get().files()).clone();
        let applied = fixes
            .read_value()
            .iter()
            .try_for_each(|fix| fix.apply(&mut changed));
        if applied.is_ok() {
            focus(".inspector");
            Setup::get().edit(|files| *files = changed);
        }
        failure.set(applied.err());
    };
    let alert = |error: Error| error_alert(error.to_string());
    view! {
        <Notice>
            <p>{what}{state}</p>
            <button class="small primary" hidden=is_kept on:click=keep>"Keep the fix"</button>
        </Notice>
        {move || failure.get().map(alert)}
    }
    .into_any()
}

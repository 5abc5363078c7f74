//! The progress of the latest import, and then what it has brought.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::chat::library::Receipt;
use crate::app::storage::Id;
use crate::app::wording::counted;
use crate::ui::library::{Chats, extras};
use crate::ui::widgets::{Alert, Notice, scrolled_to_after, toast};

const MOST_FAULTS_SHOWN: usize = 50;

thread_local! {
    /// It outlasts the screen, and so does its Undo.
    pub(super) static LATEST: ArcRwSignal<Option<ImportReport>> = ArcRwSignal::default();
}

#[derive(Default)]
pub(super) struct ImportReport {
    pub read_bytes: f64,
    pub total_bytes: f64,
    /// Every chat in the files so far.
    pub found: BTreeSet<Id>,
    pub receipt: Receipt,
    /// How many conversations have no messages.
    pub empty: usize,
    pub faults: Vec<String>,
    pub is_stopped: bool,
    pub has_ended: bool,
}

impl ImportReport {
    pub fn summary(&self) -> String {
        let (added, extended) = (self.receipt.added.len(), self.receipt.extended.len());
        let known = self.found.len().saturating_sub(added + extended);
        let stop = if self.is_stopped { "Stopped. " } else { "" };
        let mut summary = format!("{stop}Imported {}.", counted(added, "chat"));
        let more = [
            (extended, "Added new messages to"),
            (known, "Already here:"),
            (self.empty, "Left out, with no messages:"),
        ];
        for (count, lead) in more.into_iter().filter(|(count, _)| *count > 0) {
            summary += &format!(" {lead} {}.", counted(count, "chat"));
        }
        summary
    }
}

fn read<T: Default>(read: impl FnOnce(&ImportReport) -> T) -> T {
    LATEST.with(|latest| latest.read().as_ref().map(read).unwrap_or_default())
}

/// Reactive.
pub(super) fn is_running() -> bool {
    read(|report| !report.has_ended)
}

pub(super) fn view(chats: Chats) -> AnyView {
    let has_ended = Memo::new(|_| read(|report| Some(report.has_ended)));
    let report = scrolled_to_after(move || has_ended.track());
    let draw = move |has_ended| {
        let content = untrack(|| {
            if has_ended {
                outcome(chats)
            } else {
                progress()
            }
        });
        view! { <section class="stack" node_ref=report>{content}</section> }
    };
    (move || has_ended.get().map(draw)).into_any()
}

fn progress() -> AnyView {
    let stop = |_| {
        LATEST.with(|latest| {
            latest
                .write()
                .iter_mut()
                .for_each(|it| it.is_stopped = true)
        })
    };
    view! {
        <div class="row import-progress">
            <span>{|| format!("Importing: {} so far", counted(read(|it| it.found.len()), "chat"))}</span>
            <progress class="grow" aria-label="Import" max=|| read(|it| it.total_bytes.max(1.0)) value=|| read(|it| it.read_bytes) />
            <button class="small" disabled=|| read(|it| it.is_stopped) on:click=stop>"Stop the import"</button>
        </div>
    }
    .into_any()
}

fn outcome(chats: Chats) -> AnyView {
    let can_undo = read(|it| !(it.receipt.added.is_empty() && it.receipt.extended.is_empty()));
    let has_summary = read(|it| !it.found.is_empty() || it.empty > 0 || it.faults.is_empty());
    let summary = has_summary.then(|| {
        view! {
            <Notice>
                <div class="notice-row">
                    <p class="grow">{read(ImportReport::summary)}</p>
                    <button class="small" hidden=!can_undo on:click=move |_| spawn_local(undo(chats))>"Undo the import"</button>
                </div>
            </Notice>
        }
    });
    let mut faults = read(|it| it.faults.clone());
    if faults.len() > MOST_FAULTS_SHOWN {
        let rest = faults.split_off(MOST_FAULTS_SHOWN).len();
        faults.push(format!("And {rest} more."));
    }
    let alert = (!faults.is_empty()).then(|| view! { <Alert>{faults.join("\n")}</Alert> });
    (summary, alert).into_any()
}

async fn undo(chats: Chats) {
    let Some(ImportReport { receipt, .. }) = LATEST.with(|latest| latest.write().take()) else {
        return;
    };
    let keeper = chats.keeper();
    let (mut untouched, kept) = keeper.library().take_back(&receipt).await;
    let is_filed = |chat: &mut Id| {
        extras::with_all(|all| all.get(chat).is_some_and(|it| !it.folder.is_empty()))
    };
    let filed = untrack(|| untouched.extract_if(.., is_filed).count());
    keeper.delete_all(&untouched);
    toast(match kept + filed {
        0 => "The import is undone.".to_owned(),
        kept => format!(
            "The import is undone, but for {} that you have written in or organised.",
            counted(kept, "chat")
        ),
    });
}

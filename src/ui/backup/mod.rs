//! Downloading a backup, and restoring one or importing another app's chats.

mod import;
mod import_report;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::library::{Chats, drafts};
use crate::app::backup::{Backup, Records};
use crate::app::storage::file_kind::{is_exported_chats, is_zip};
use crate::app::wording::counted;
use crate::browser::clock;
use crate::browser::storage::{Keyless, Restored, Table, Unsaved};
use crate::ui::parts::part;
use crate::ui::route::PageRoute;
use crate::ui::secrets::{self, left_out_notice};
use crate::ui::setup::Setup;
use crate::ui::storage::records;
use crate::ui::storage::typed;
use crate::ui::widgets::{
    Alert, Download, Icon, Notice, Section, focus, focus_if_wanted, picked_files, read_bytes,
    read_head, text_with_button, toast, toast_with_undo, want_focus,
};
use import::Picked;

part!(screens, importer: fn(Chats, Vec<Picked>) -> LocalBoxFuture<'static, ()> = |chats, picked| import::run(chats, picked).boxed_local());

/// Opens Settings at the control that imports, which is far down.
pub(crate) fn go_to_import() {
    if untrack(PageRoute::current) != PageRoute::Settings {
        want_focus(RESTORE);
    }
    PageRoute::Settings.go();
    focus(RESTORE);
}

const RESTORE: &str = "#restore";

/// A list names this many, and counts the rest.
const MOST_NAMED: usize = 8;

#[derive(Clone)]
enum BackupOutcome {
    Done(String),
    Failed(String),
    /// The places that secrets were taken from.
    LeftOut(Vec<String>),
    /// Records that are restored only after confirmation.
    Offer {
        text: String,
        action: &'static str,
        table: Table,
        records: Records,
    },
}

#[component]
pub fn Backups(on_restored: Callback<()>) -> impl IntoView {
    let chats = Chats::expect();
    let (include_keys, busy) = (RwSignal::new(false), RwSignal::new(false));
    let outcomes = RwSignal::new(Vec::new());
    focus_if_wanted(RESTORE);
    let finish = move |all| {
        outcomes.try_set(all);
        busy.try_set(false);
    };
    let save = move |_| {
        let include_keys = include_keys.get();
        busy.set(true);
        spawn_local(async move { finish(save_backup(chats, include_keys).await) });
    };
    let pick = move |event| {
        let files = picked_files(&event);
        busy.set(true);
        outcomes.set(vec![BackupOutcome::Done("Restoring…".to_owned())]);
        spawn_local(async move {
            let (all, exports) = restore_backups(chats, files).await;
            finish(all);
            if !exports.is_empty() {
                match importer().await {
                    Ok(import) => import(chats, exports).await,
                    Err(cause) => toast(cause.to_string()),
                }
            }
            on_restored.try_run(());
        });
    };
    view! {
        <Section
            title="Backup and import"
            about="One file with your chats, drafts, steps, images, memories and setup. Restoring it, or a chat's JSON, adds what is missing here."
        >
            <div class="row">
                <button disabled=busy on:click=save>{Icon::Download.view()} "Download a backup"</button>
                <label class="check muted grow">
                    <input type="checkbox" bind:checked=include_keys />
                    "Include keys"
                </label>
                <label class="button file-button">
                    {Icon::Upload.view()} "Restore from a file"
                    <input id="restore" type="file" multiple disabled=move || busy.get() || import_report::is_running() on:change=pick />
                </label>
            </div>
            <p class="hint">"It also takes the exports of ChatGPT, Claude, Open WebUI, llama.cpp's page and SillyTavern: the zip, or the files in it."</p>
            {import_report::view(chats)}
            {move || outcomes.get().into_iter().map(draw).collect::<Vec<_>>()}
        </Section>
    }
    .into_any()
}

async fn save_backup(chats: Chats, include_keys: bool) -> Vec<BackupOutcome> {
    let secrets = untrack(secrets::current);
    let mut keyless = (!include_keys).then(|| Keyless::new(&secrets));
    let mut file = Download::buffered();
    drafts::store_drafts(chats);
    let keeper = chats.keeper();
    let count = match keeper
        .write_backup(&mut file, keyless.as_mut(), &unsaved)
        .await
    {
        Ok(count) => counted(count, "chat"),
        Err(error) => {
            return vec![BackupOutcome::Failed(format!(
                "No backup was made, since {error}."
            ))];
        }
    };
    let now = clock::now();
    let today = now.with_timezone(&clock::utc_offset(now)).date_naive();
    let name = format!("tabloom-backup-{today}.json");
    file.get_ref().save(&name, "application/json");
    let keys = match keyless {
        Some(_) => "no keys.".to_owned(),
        None => untrack(secrets::keys_in_backup),
    };
    let left_out = keyless.map(|it| it.report()).unwrap_or_default();
    vec![
        BackupOutcome::Done(format!("{name} holds {count} and {keys}")),
        BackupOutcome::LeftOut(left_out),
    ]
}

fn unsaved(table: Table) -> Unsaved {
    let mut unsaved = records().unsaved(table);
    if table == Table::Misc {
        // What is in a message box goes with its chat.
        unsaved.extend(typed::for_backup(|place| {
            drafts::message_box_at(place).is_none()
        }));
    }
    unsaved
}

/// Gives back the files of other apps' exports. Beside those, a file that is no backup is no error.
async fn restore_backups(chats: Chats, files: Vec<File>) -> (Vec<BackupOutcome>, Vec<Picked>) {
    let (mut outcomes, mut exports, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let checked = |head: Vec<u8>| (Backup::check_start(&file.name(), &head), head);
        match read_head(&file).await.map(checked) {
            Err(unread) => outcomes.push(BackupOutcome::Failed(unread)),
            Ok((Ok(()), _)) => match restore(chats, &file).await {
                Ok(restored) => outcomes.extend(report(&file.name(), restored)),
                Err(error) => outcomes.push(BackupOutcome::Failed(error)),
            },
            Ok((Err(refusal), head)) if Backup::is_meant(&head) => {
                outcomes.push(BackupOutcome::Failed(refusal));
            }
            Ok((_, head)) if is_zip(&head) => exports.push(Picked::Zip(file)),
            Ok((_, head)) if is_exported_chats(&head) => exports.push(Picked::Chats(file)),
            Ok((Err(refusal), _)) => others.push((file, refusal)),
        }
    }
    match exports.is_empty() {
        true => outcomes.extend(
            others
                .into_iter()
                .map(|(_, why)| BackupOutcome::Failed(why)),
        ),
        false => exports.extend(others.into_iter().map(|(file, _)| Picked::Other(file))),
    }
    (outcomes, exports)
}

async fn restore(chats: Chats, file: &File) -> Result<Restored, String> {
    let name = file.name();
    let backup = Backup::read(&name, &read_bytes(file).await?)?;
    let restored = chats.keeper().restore(backup, &typed_keys()).await;
    restored.map_err(|error| {
        format!("{name} is not fully restored, since {error}. It is safe to restore it again.")
    })
}

fn typed_keys() -> Vec<String> {
    untrack(|| Setup::get().access.keys())
}

fn report(name: &str, restored: Restored) -> Vec<BackupOutcome> {
    let gains = [
        (restored.chats, "chat"),
        (restored.setup_files, "setup file"),
        (restored.others, "other record"),
    ];
    let gains = gains.into_iter().filter(|(count, _)| *count > 0);
    let gains: Vec<_> = gains.map(|(count, noun)| counted(count, noun)).collect();
    let mut outcomes = vec![BackupOutcome::Done(match gains.len() {
        0 => format!("Nothing in {name} was missing here."),
        _ => format!("Restored from {name}: {}", named(gains)),
    })];
    let offers = [
        (
            Table::Keys,
            restored.keys,
            "It has keys or permissions that let workflows contact these hosts:",
            "Use them",
        ),
        (
            Table::Setup,
            restored.different_files,
            "These files differ from yours, which were kept:",
            "Replace mine",
        ),
    ];
    for (table, records, lead, action) in offers {
        // No host is allowed unseen.
        let names: Vec<_> = records.keys().cloned().collect();
        let text = match table {
            _ if names.is_empty() => continue,
            Table::Keys => format!("{lead} {}", names.join(", ")),
            _ => format!("{lead} {}", named(names)),
        };
        outcomes.push(BackupOutcome::Offer {
            text,
            action,
            table,
            records,
        });
    }
    outcomes
}

fn draw(outcome: BackupOutcome) -> AnyView {
    match outcome {
        BackupOutcome::Done(text) => view! { <Notice>{text}</Notice> }.into_any(),
        BackupOutcome::Failed(text) => view! { <Alert>{text}</Alert> }.into_any(),
        BackupOutcome::LeftOut(lines) => {
            left_out_notice("These secrets are left out of it:", &lines)
        }
        BackupOutcome::Offer {
            text,
            action,
            table,
            records,
        } => {
            let result = RwSignal::new(None);
            let accept = Callback::new(move |()| {
                spawn_local(replace(table, records.clone(), result));
            });
            let offer = move || {
                let row = text_with_button(text.clone(), action, accept);
                view! { <Notice warning=true>{row}</Notice> }.into_any()
            };
            (move || result.get().map_or_else(&offer, draw)).into_any()
        }
    }
}

/// `result` is empty while the offer is open, as it is again after Undo.
async fn replace(table: Table, records: Records, result: RwSignal<Option<BackupOutcome>>) {
    let writes = records.into_iter().map(|(key, text)| (key, Some(text)));
    let old = match table.replace(writes.collect()).await {
        Ok(old) => old,
        Err(error) => {
            let failure = BackupOutcome::Failed(format!("Not restored, since {error}."));
            result.try_set(Some(failure));
            return;
        }
    };
    result.try_set(Some(BackupOutcome::Done("They are restored.".to_owned())));
    let undo = async move {
        match table.replace(old).await {
            Ok(_) => _ = result.try_set(None),
            Err(error) => toast(format!("Nothing was undone, since {error}.")),
        }
    };
    toast_with_undo("Took them from the backup.", || spawn_local(undo));
}

fn named(mut names: Vec<String>) -> String {
    let rest = names.len().saturating_sub(MOST_NAMED);
    names.truncate(MOST_NAMED);
    match rest {
        0 => format!("{}.", names.join(", ")),
        _ => format!("{} and {rest} more.", names.join(", ")),
    }
}

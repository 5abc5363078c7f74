//! Taking in a sheet by file, drop or paste. It shows what it understood before it changes anything.

use std::sync::Arc;

use futures::FutureExt;
use leptos::ev::{self, ClipboardEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::OpenSheet;
use super::scoreboard::plain_table;
use crate::app::playground::looks_like_node;
use crate::app::suite::{check_sheet_size, read_sheet};
use crate::app::wording::counted;
use crate::engine::Result;
use crate::engine::suite::{ColumnRole, Pacer, Reading, Sheet, Suite};
use crate::engine::text::clipped;
use crate::ui::form::FormDialog;
use crate::ui::playground::controls::{Action, Select};
use crate::ui::setup::Setup;
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::{
    Alert, Dialog, Icon, Notice, accept_drops, error_alert, event_within, files_in, keep_running,
    picked_files, read_bytes,
};

const PASTED: &str = "The pasted text";
const MESSAGE_COLUMN: &str = "The user's message is in";
const PREVIEWED_ROWS: usize = 3;

/// What waits for the user's answer.
#[derive(Clone)]
struct Offer {
    name: String,
    reading: Result<Arc<Reading>, String>,
    /// The row and column of the cell that the text was pasted into, with the text.
    cell: Option<(usize, usize, String)>,
}

#[derive(Clone, Copy)]
pub(super) struct Importer {
    sheet: OpenSheet,
    offer: RwSignal<Option<Offer>>,
    is_pasting: RwSignal<bool>,
    /// The text of the dialog for pasting.
    pasted: TypedText,
    pub hovering: RwSignal<bool>,
}

impl Importer {
    pub fn new(sheet: OpenSheet) -> Self {
        let offer = RwSignal::new(None);
        let importer = Self {
            hovering: accept_drops(move |transfer| read_first(files_in(transfer.files()), offer)),
            is_pasting: RwSignal::new(false),
            pasted: TypedText::at("playground/paste-rows", String::new()),
            sheet,
            offer,
        };
        let listener = window_event_listener(ev::paste, move |event| {
            if !event_within(&event, "input, textarea, .code-editor, dialog") {
                importer.take_paste(&event, None);
            }
        });
        on_cleanup(move || listener.remove());
        importer
    }

    /// Offers a text of several rows as a sheet. `cell` is the row and column that it was pasted into.
    pub fn take_paste(self, event: &ClipboardEvent, cell: Option<(usize, usize)>) {
        let text = event
            .clipboard_data()
            .and_then(|data| data.get_data("text").ok())
            .unwrap_or_default();
        // Two lines may well be one message.
        let has_rows =
            text.contains('\t') || text.trim().lines().count() > if cell.is_some() { 2 } else { 1 };
        let is_json = text.trim_start().starts_with(['[', '{'])
            && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        if has_rows && !is_json && !looks_like_node(&text) {
            event.prevent_default();
            self.offer_text(text, cell);
        }
    }

    fn offer_text(self, text: String, cell: Option<(usize, usize)>) {
        let offer = Offer::of(PASTED.to_owned(), text.as_bytes());
        self.offer.set(Some(Offer {
            cell: cell.map(|(row, column)| (row, column, text)),
            ..offer
        }));
    }

    pub fn buttons(self) -> AnyView {
        let pick = move |event| read_first(picked_files(&event), self.offer);
        view! {
            <label class="button file-button">
                {Icon::Upload.view()} "Import a sheet"
                <input type="file" accept=".csv,.tsv,.txt,.xlsx" on:change=pick />
            </label>
            <Action icon=Icon::Copy label="Paste rows" on_click=move || self.is_pasting.set(true) />
        }
        .into_any()
    }

    pub fn dialogs(self) -> AnyView {
        let preview = move || {
            self.offer
                .get()
                .map(|offer| untrack(|| self.preview(offer)))
        };
        let paste = move || {
            self.is_pasting
                .get()
                .then(|| untrack(|| self.paste_dialog()))
        };
        (preview, paste).into_any()
    }

    fn paste_dialog(self) -> AnyView {
        let (pasted, close) = (
            self.pasted,
            Callback::new(move |()| _ = self.is_pasting.try_set(false)),
        );
        let act = Callback::new(move |()| {
            let text = untrack(|| pasted.get());
            read_sheet(PASTED, text.as_bytes()).map_err(|error| error.cause().to_owned())?;
            self.offer_text(text, None);
            Ok(())
        });
        view! {
            <FormDialog title="Paste rows" verb="Continue" act close typed=Some(pasted.typed)>
                <label class="field">
                    <span>"Rows from a spreadsheet, CSV, or a message on each line"</span>
                    <textarea class="mono" rows="10" autofocus spellcheck="false" prop:value=move || pasted.get() on:input=pasted.on_input() />
                </label>
            </FormDialog>
        }
        .into_any()
    }

    fn preview(
        self,
        Offer {
            name,
            reading,
            cell,
        }: Offer,
    ) -> AnyView {
        let close = Callback::new(move |()| _ = self.offer.try_set(None));
        let into_cell = cell.map(|(row, column, text)| {
            let paste = move |_| {
                self.sheet
                    .edit(|it| it.set_cell(row, column, &[it.cell(row, column), &text].concat()));
                close.run(());
            };
            view! { <button on:click=paste>"Paste into the one cell"</button> }
        });
        let (content, buttons) = match reading {
            Ok(reading) => self.understood(&name, reading, close),
            Err(why) => (view! { <Alert>{why}</Alert> }.into_any(), ().into_any()),
        };
        view! {
            <Dialog title="Import a sheet" on_close=close>
                <div class="stack suite-detail">{content}</div>
                <div class="dialog-actions">
                    <button on:click=move |_| close.run(())>"Cancel"</button>
                    {into_cell}
                    {buttons}
                </div>
            </Dialog>
        }
        .into_any()
    }

    /// The dialog's content, and its buttons that import.
    fn understood(
        self,
        name: &str,
        reading: Arc<Reading>,
        close: Callback<()>,
    ) -> (AnyView, AnyView) {
        let (name, notes, has_header) = (
            name.to_owned(),
            reading.notes.join(" "),
            RwSignal::new(reading.has_header),
        );
        let as_written = Memo::new(move |_| {
            reading
                .sheet(has_header.get())
                .map(Sheet::without_blank_rows)
        });
        let (message, message_field) = message_choice(as_written);
        let read = Memo::new(move |_| {
            let sheet = as_written.get()?;
            Ok(Arc::new(
                message
                    .get()
                    .into_iter()
                    .fold(sheet, Sheet::with_message_in),
            ))
        });
        let remarks = follow_remarks(read);
        let is_pasted = name == PASTED;
        let shown = move || match read.get() {
            Ok(sheet) => view! {
                <p>{format!("{name} has {}.", counted(sheet.rows.len(), "row"))}</p>
                <div class="playground-scroll" tabindex="0">{first_rows(&sheet)}</div>
            }
            .into_any(),
            Err(error) => error_alert(error.to_string()),
        };
        let content = view! {
            {shown}
            <label class="check">
                <input type="checkbox" prop:checked=has_header on:change=move |event| has_header.set(event_target_checked(&event)) />
                "The first row names the columns"
            </label>
            {message_field}
            <p class="hint" hidden=notes.is_empty()>{notes.clone()}</p>
            {move || remarks.get().map(|text| view! { <Notice warning=true>{text}</Notice> })}
        };
        let import = move |appends: bool| {
            if let Ok(rows) = read.get_untracked() {
                self.import(&rows, appends);
                is_pasted.then(|| self.pasted.typed.clear());
                close.run(());
            }
        };
        let is_unusable = move || {
            !read
                .read()
                .as_ref()
                .is_ok_and(|sheet| !sheet.rows.is_empty())
        };
        let has_rows = !self.sheet.get().rows.is_empty();
        // A file is likely a newer sheet, and a paste some more rows.
        let adds = has_rows && is_pasted;
        let buttons = view! {
            <button class:primary=adds autofocus=adds hidden=!has_rows disabled=is_unusable on:click=move |_| import(true)>"Add to my rows"</button>
            <button class:primary=!adds autofocus=!adds disabled=is_unusable on:click=move |_| import(false)>
                {if has_rows { "Replace my rows" } else { "Import" }}
            </button>
        };
        (content.into_any(), buttons.into_any())
    }

    fn import(self, rows: &Sheet, appends: bool) {
        self.sheet.edit_with_undo(
            format!("Imported {}.", counted(rows.rows.len(), "row")),
            |sheet| match appends {
                true => sheet.append(rows),
                false => sheet.replace_rows(rows),
            },
        );
        self.sheet.playground.drafts.change(|kept| kept.adopt(rows));
    }
}

impl Offer {
    fn of(name: String, bytes: &[u8]) -> Self {
        let reading = read_sheet(&name, bytes)
            .map(Arc::new)
            .map_err(|error| error.to_string());
        Self {
            name,
            reading,
            cell: None,
        }
    }
}

fn read_first(files: Vec<File>, offer: RwSignal<Option<Offer>>) {
    let (others, Some(file)) = (files.len().saturating_sub(1), files.into_iter().next()) else {
        return;
    };
    spawn_local(async move {
        let bytes = async {
            (others == 0)
                .then_some(())
                .ok_or("A suite has one sheet. Give one file at a time.")?;
            check_sheet_size(&file.name(), file.size() as usize)
                .map_err(|error| error.to_string())?;
            read_bytes(&file).await
        };
        offer.try_set(Some(match bytes.await {
            Ok(bytes) => Offer::of(file.name(), &bytes),
            Err(why) => Offer {
                name: file.name(),
                reading: Err(why),
                cell: None,
            },
        }));
    });
}

/// The column that is to be the user's message, and the field that picks it where there is a choice.
fn message_choice(sheet: Memo<Result<Sheet>>) -> (Memo<Option<usize>>, AnyView) {
    let picked = RwSignal::new(None);
    let candidates = Memo::new(move |_| {
        sheet
            .read()
            .as_ref()
            .map_or(Vec::new(), Sheet::message_candidates)
    });
    let column = Memo::new(move |_| {
        let picked = picked.get().filter(|it| candidates.read().contains(it));
        picked.or_else(|| sheet.read().as_ref().ok()?.likely_message_column())
    });
    let choices = Signal::derive(move || {
        let (sheet, candidates) = (sheet.read(), candidates.read());
        let names = sheet
            .iter()
            .flat_map(|sheet| candidates.iter().map(|it| sheet.columns[*it].clone()));
        let chosen = candidates.iter().position(|it| Some(*it) == column.get());
        (names.collect(), chosen.unwrap_or_default())
    });
    let on_choice = move |at: usize| picked.set(candidates.read_untracked().get(at).copied());
    let field = view! {
        <div class="row" hidden=move || candidates.read().len() < 2>
            <span aria-hidden="true">{MESSAGE_COLUMN}</span>
            <Select label=MESSAGE_COLUMN choices on_choice />
        </div>
    };
    (column, field.into_any())
}

/// The rows that cannot run, and the likely mistakes.
fn follow_remarks(read: Memo<Result<Arc<Sheet>>>) -> RwSignal<Option<String>> {
    let remarks = RwSignal::new(None);
    keep_running(Box::new(move || {
        let (sheet, engine) = (
            read.get().unwrap_or_default(),
            untrack(|| Setup::get().engine()),
        );
        let compile = async move {
            let suite = Suite::compile(&sheet, &Pacer::new(engine.host())).await;
            let lines = Vec::from_iter(suite.faults().into_iter().chain(suite.warnings));
            remarks.try_set((!lines.is_empty()).then(|| lines.join("\n")));
        };
        compile.boxed_local()
    }));
    remarks
}

/// Below each column's name, what it is taken for.
fn first_rows(sheet: &Sheet) -> AnyView {
    let message = sheet.message_column();
    let meaning = |(column, role)| match role {
        ColumnRole::Variable if Some(column) == message => "the message, and a variable",
        ColumnRole::Message => "the message",
        ColumnRole::Variable => "a variable",
        ColumnRole::Conversation => "earlier messages",
        ColumnRole::Check(_) => "checks",
        ColumnRole::Description => "the row's name",
        ColumnRole::Tag(_) => "a tag",
        ColumnRole::Threshold | ColumnRole::CheckThreshold(_) => "a threshold",
        ColumnRole::GivenReply => "the reply",
        ColumnRole::Unsupported => "not supported",
        ColumnRole::Unnamed => "left out",
    };
    let meanings = sheet.roles().enumerate().map(meaning);
    let headings = sheet
        .columns
        .iter()
        .zip(meanings)
        .map(|(name, meaning)| format!("{name}\n({meaning})"));
    let line = |row| {
        (0..sheet.columns.len())
            .map(|column| clipped(sheet.cell(row, column), 80))
            .collect()
    };
    plain_table(
        headings.collect(),
        (0..sheet.rows.len().min(PREVIEWED_ROWS))
            .map(line)
            .collect(),
    )
}

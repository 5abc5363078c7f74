//! The sheet's rows, a page at a time.

use leptos::ev::ClipboardEvent;
use leptos::prelude::*;

use super::OpenSheet;
use super::import::Importer;
use super::pager::Pager;
use crate::app::playground::KeptDraft;
use crate::app::setup::json_file::stem;
use crate::app::suite::stored_sheet;
use crate::app::wording::counted;
use crate::engine::suite::{CONVERSATION, DRAFT_SHEETS, MESSAGE, Sheet};
use crate::ui::playground::controls::{Action, Fold, TextBox};
use crate::ui::route::PageRoute;
use crate::ui::secrets::download_masked;
use crate::ui::setup::Setup;
use crate::ui::widgets::{
    Alert, Icon, IconButton, Menu, MenuItem, Notice, Popover, focus, toast, toast_with_undo,
};

const PAGE: usize = 5;
/// Beside the draft's variables, these are offered as new columns.
const SPECIAL_COLUMNS: [&str; 5] = [
    MESSAGE,
    CONVERSATION,
    "expected",
    "__description",
    "__metric",
];

pub(super) fn fold(sheet: OpenSheet, importer: Importer) -> AnyView {
    let count = Memo::new(move |_| sheet.get().rows.len());
    let summary = Signal::derive(move || match count.get() {
        0 => "the draft's own inputs".to_owned(),
        count => counted(count, "row"),
    });
    let failure = Memo::new(move |_| sheet.parsed.get().err());
    let body = move || match failure.get() {
        Some(error) => view! {
            <Alert>
                <p>{error.to_string()}</p>
                <a href=PageRoute::Workflows(Some(sheet.path.get())).href()>"Correct the file"</a>
            </Alert>
        }
        .into_any(),
        None => untrack(|| editor(sheet, importer, count)),
    };
    view! { <Fold title="Rows" summary open=true>{body}</Fold> }.into_any()
}

fn editor(sheet: OpenSheet, importer: Importer, count: Memo<usize>) -> AnyView {
    let pager = Pager::new(count.into(), PAGE);
    // It opens at the first row that needs mending, such as one that a chat has added.
    Effect::new(move |has_opened: Option<Option<()>>| {
        if has_opened.flatten().is_none() {
            let suite = sheet.suite.get()?;
            if let Some(row) = suite.cases.iter().position(|case| case.fault.is_some()) {
                pager.show(row);
            }
        }
        Some(())
    });
    let columns = Memo::new(move |_| {
        let mut columns: Vec<_> = sheet.get().columns.iter().cloned().enumerate().collect();
        columns.retain(|(at, _)| !sheet.shared_checks.read().contains(at));
        columns
    });
    let heading = move |(column, name): (usize, String)| {
        let (label, notice) = (
            format!("Remove the column {name}"),
            format!("Removed the column {name}."),
        );
        let on_click =
            move || sheet.remove_with_undo(notice.clone(), |it| it.remove_column(column));
        view! { <th><div>{name} <IconButton icon=Icon::Close label on_click /></div></th> }
    };
    let table = move || {
        let columns = columns.get();
        let headings = columns.iter().cloned().map(heading).collect_view();
        view! {
            <table class="playground-table">
                <thead><tr><td></td> {headings} <td></td></tr></thead>
                <tbody><For each=move || pager.range() key=|row| *row children=move |row| line(sheet, importer, &columns, row) /></tbody>
            </table>
        }
    };
    let add_row = move || {
        let row = count.get_untracked();
        sheet.extend(|it| _ = (row > 0).then(|| it.add_row(&sheet.shared_checks.read_untracked())));
        pager.show(row);
        request_animation_frame(|| focus(".playground-table tr:last-child textarea"));
    };
    let warnings = Memo::new(move |_| {
        sheet
            .suite
            .get()
            .map(|suite| suite.warnings.join("\n"))
            .filter(|it| !it.is_empty())
    });
    view! {
        <p class="hint" hidden=move || { count.get() > 0 }>
            "Each row is one test. Drop a CSV, TSV or XLSX file here, paste rows from a spreadsheet, or type them."
        </p>
        <div class="playground-scroll" hidden=move || count.get() == 0>{table}</div>
        <div class="row suite-actions">
            {importer.buttons()}
            <Action icon=Icon::Plus label="Add a row" on_click=add_row />
            <Popover icon=Icon::Plus label="Add a column" text="Add a column">{column_menu(sheet)}</Popover>
            <Show when=move || { count.get() > 0 }>{menu(sheet)}</Show>
            <span class="grow"></span>
            {pager.draw("rows")}
        </div>
        {move || warnings.get().map(|text| view! { <Notice warning=true>{text}</Notice> })}
        <p class="hint" hidden=move || count.get() == 0>{move || whereabouts(sheet)}</p>
    }
    .into_any()
}

fn line(sheet: OpenSheet, importer: Importer, columns: &[(usize, String)], row: usize) -> AnyView {
    let number = row + 1;
    let cell = |(column, name): &(usize, String)| {
        let column = *column;
        let value = Signal::derive(move || sheet.get().cell(row, column).to_owned());
        let on_input = move |text: String| sheet.edit(|it| it.set_cell(row, column, &text));
        let on_paste =
            move |event: ClipboardEvent| importer.take_paste(&event, Some((row, column)));
        view! { <td on:paste=on_paste><TextBox label=format!("{name}, row {number}") value on_input /></td> }
    };
    let remove = move || {
        sheet.remove_with_undo(format!("Removed row {number}."), |it| it.remove_row(row));
    };
    view! {
        <tr>
            <th scope="row" class="hint">{number}</th>
            {columns.iter().map(cell).collect_view()}
            <td><IconButton icon=Icon::Trash label=format!("Remove row {number}") on_click=remove /></td>
        </tr>
    }
    .into_any()
}

fn column_menu(sheet: OpenSheet) -> AnyView {
    let (draft, taken) = (sheet.playground.snapshot(), untrack(|| sheet.get()));
    let variables = draft
        .variables
        .keys()
        .map(String::as_str)
        .filter(|it| !SPECIAL_COLUMNS.contains(it));
    let item = |name: &str| {
        let (name, value) = (name.to_owned(), draft.own_input(name));
        view! { <MenuItem icon=Icon::Plus label=name.clone() on_click=move || sheet.extend(|it| _ = it.ensure_column(&name, &value)) /> }
    };
    let free = variables
        .chain(SPECIAL_COLUMNS)
        .filter(|name| taken.columns.iter().all(|it| it != name));
    view! {
        <div class="menu">
            {free.map(item).collect_view()}
            <MenuItem icon=Icon::Check label="A check for each row" on_click=move || sheet.extend(|it| _ = it.add_check("")) />
        </div>
    }
    .into_any()
}

fn menu(sheet: OpenSheet) -> AnyView {
    let download = move || {
        let (path, csv) = untrack(|| (sheet.path.get(), sheet.get().to_csv()));
        let name = path
            .rsplit('/')
            .next()
            .filter(|_| !path.starts_with(DRAFT_SHEETS));
        download_masked(
            name.unwrap_or("tests.csv"),
            "text/csv",
            &format!("\u{feff}{csv}"),
        );
    };
    let clear =
        move || sheet.edit_with_undo("Removed the sheet.".to_owned(), |it| *it = Sheet::default());
    let can_hand_over = move || {
        sheet.path.read().starts_with(DRAFT_SHEETS)
            && sheet.playground.read(|it| it.origin.is_some())
    };
    view! {
        <Menu label="Actions for the sheet">
            <MenuItem icon=Icon::Download label="Download the sheet" on_click=download />
            {untrack(can_hand_over).then(|| view! { <MenuItem icon=Icon::Workflow label="Add the rows to the workflow's tests" on_click=move || _ = untrack(|| hand_over(sheet)) /> })}
            <MenuItem icon=Icon::Trash label="Remove the sheet" danger=true on_click=clear />
        </Menu>
    }
    .into_any()
}

fn hand_over(sheet: OpenSheet) -> Option<()> {
    let (own, rows) = (
        KeptDraft::own_sheet_path(&sheet.playground.key()),
        sheet.get(),
    );
    let path = sheet.playground.drafts.shown.read().workflow_sheet_path()?;
    let mut joined = match stored_sheet(&path, Setup::get().files().get(&path)) {
        Ok(sheet) => sheet,
        Err(error) => {
            toast(error.to_string());
            return None;
        }
    };
    joined.append(&rows);
    let undo = Setup::get().undoable_edit(|files| {
        files.remove(&own);
        files.insert(&path, joined.to_csv());
    });
    toast_with_undo(
        format!(
            "Added {} to the workflow's tests.",
            counted(rows.rows.len(), "row")
        ),
        undo,
    );
    Some(())
}

/// Reactive.
fn whereabouts(sheet: OpenSheet) -> String {
    let workflow = sheet
        .playground
        .read(|draft| Some(stem(draft.origin.as_ref()?.path()).to_owned()));
    match (sheet.path.read().starts_with(DRAFT_SHEETS), workflow) {
        (false, Some(name)) => format!("These are the tests of {name}. They are exported with it, and never published."),
        (_, Some(_)) => "These rows belong to this draft, and not to its workflow.".to_owned(),
        (_, None) => "These rows belong to this draft. When you save it as a workflow, they become its tests.".to_owned(),
    }
}

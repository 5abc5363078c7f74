//! The editor: one file of the setup as a picture, as forms or as text, beside its problems.

mod actions;
mod builder;
mod dry_run;
mod forms;
mod naming;
mod open_file;
mod problems;
mod seek;
mod undo;

use leptos::ev;
use leptos::prelude::*;

use crate::app::editor::{self, History};
use crate::app::setup::json_file::stem;
use crate::engine::Problem;
use crate::engine::config::FileKind;
use crate::engine::shape::Shape;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Alert, CodeEditor, Language, Screen, event_within, wrapping_name};
pub use actions::{NewFileButton, remove_file};
use open_file::{Mode, OpenFile, text_at};
pub(super) use seek::seek_on_opening;

#[component]
pub fn Editor(path: String) -> impl IntoView {
    let path = StoredValue::new(path);
    let exists = Memo::new(move |_| text_at(&path.read_value()).is_some());
    let draw = move || {
        let draw = if exists.get() { existing } else { absent };
        untrack(|| draw(path.get_value()))
    };
    draw.into_any()
}

fn existing(path: String) -> AnyView {
    let file = OpenFile::new(path.clone());
    follow_undo_keys(file);
    seek::arrive(file);
    let is_text = file.shape.get() == Shape::Text;
    let is_workflow = Memo::new(move |_| file.shape.get() == Shape::Workflow);
    let is_sound = Memo::new(move |_| file.parsed.read().is_ok());
    let shows_picture =
        Memo::new(move |_| is_workflow.get() && is_sound.get() && file.mode.get() == Mode::Form);
    let body = move || match file.mode.get() {
        mode if is_text || mode == Mode::Json => untrack(|| text(file)),
        _ if !is_sound.get() => broken(file),
        // The picture is about to take its place.
        Mode::Form if is_workflow.get() => ().into_any(),
        Mode::DryRun => untrack(|| dry_run::draw(file)),
        _ => forms::draw(file),
    };
    let mode = move |(mode, label): (Mode, &'static str)| {
        view! {
            <label hidden=move || mode == Mode::DryRun && !is_workflow.get()>
                <input type="radio" name="editor-mode" prop:checked=move || file.mode.get() == mode on:change=move |_| file.show(mode) />
                {move || if mode == Mode::Form && is_workflow.get() { "Picture" } else { label }}
            </label>
        }
    };
    let modes = [
        (Mode::Form, "Form"),
        (Mode::Json, "JSON"),
        (Mode::DryRun, "Dry run"),
    ];
    let below_head = move || match shows_picture.get() {
        true => untrack(|| builder::draw(file)),
        false => view! {
            <div class="editor-body stack">{body}</div>
            <div class="editor-side" hidden=is_text>{problems::draw(file)}</div>
        }
        .into_any(),
    };
    view! {
        <Screen title="Workflows" wide=true actions=move || actions::bar(file)>
            <div class="editor" class:with-picture=shows_picture>
                <div class="editor-head">
                    {heading(&path)}
                    <div class="segmented" role="radiogroup" aria-label="View" hidden=is_text>
                        {modes.map(mode).collect_view()}
                    </div>
                </div>
                {below_head}
            </div>
        </Screen>
    }
    .into_any()
}

fn heading(path: &str) -> AnyView {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("Workspace", path));
    let is_workflow = FileKind::of(path) == Some(FileKind::Workflow);
    let name = if is_workflow { stem(name) } else { name };
    let (folder, name) = (wrapping_name(&format!(" / {folder}")), wrapping_name(name));
    view! {
        <div class="grow">
            <p class="hint"><a href=PageRoute::Workflows(None).href()>"All files"</a> <span class="editor-folder">{folder}</span></p>
            <h2>{name}</h2>
        </div>
    }
    .into_any()
}

fn absent(path: String) -> AnyView {
    let (setup, heading) = (Setup::get(), heading(&path));
    let is_sample = setup.resettable().contains(&path);
    let make = move |_| match is_sample {
        true => setup.reset(&path),
        false => setup.edit(|files| files.insert(&path, editor::starter(&path))),
    };
    view! {
        <Screen title="Workflows">
            <div>
                {heading}
                <div class="empty">
                    "There is no such file."
                    <button class="primary" on:click=make>{if is_sample { "Restore the sample" } else { "Create it" }}</button>
                </div>
            </div>
        </Screen>
    }
    .into_any()
}

fn text(file: OpenFile) -> AnyView {
    let value = Memo::new(move |_| file.text.read().trim_start_matches('\u{feff}').to_owned());
    let located = move |Problem { severity, error }: Problem| {
        let position = editor::in_file_text(&value.read(), &error)?;
        let error = error.at(position);
        Some(Problem { severity, error })
    };
    let problems = Signal::derive(move || {
        let problems = file.problems.get().into_iter();
        let own = problems.filter(|problem| file.holds(problem));
        own.filter_map(located).collect::<Vec<_>>()
    });
    let is_json = file.path().ends_with(".json");
    view! {
        <CodeEditor
            label="Text of the file"
            value
            on_change=move |typed: String| file.retype(&typed)
            language=if is_json { Language::Json } else { Language::Text }
            suggestions=Signal::derive(move || file.all_suggestions())
            problems
            rows=12
        />
    }
    .into_any()
}

fn broken(file: OpenFile) -> AnyView {
    let error = move || {
        file.parsed
            .get()
            .err()
            .map(|it| it.in_file(&file.path()).to_string())
    };
    view! {
        <Alert>
            <p>{error}</p>
            <button on:click=move |_| file.show(Mode::Json)>"Correct the JSON"</button>
        </Alert>
    }
    .into_any()
}

/// Within a text box these keys stay the box's own, and a toast's Undo takes them first.
fn follow_undo_keys(file: OpenFile) {
    let listener = window_event_listener(ev::keydown, move |event| {
        let is_undo_key =
            (event.ctrl_key() || event.meta_key()) && event.key().eq_ignore_ascii_case("z");
        if is_undo_key
            && !event.default_prevented()
            && !event_within(
                &event,
                "[type=text], [type=password], textarea, .code-editor, dialog",
            )
        {
            event.prevent_default();
            file.step(if event.shift_key() {
                History::redo
            } else {
                History::undo
            });
        }
    });
    on_cleanup(move || listener.remove());
}

//! The file in the editor. Every change goes into the setup at once, and into the file's history.

use std::collections::HashMap;

use leptos::prelude::*;
use serde_json::Value;

use super::undo::{self, Step};
use crate::app::editor::picture::{Picture, StepEdit};
use crate::app::editor::{self, Edit, History, Part};
use crate::app::playground::Opening;
use crate::app::rename::KeyRenaming;
use crate::app::setup::MY_MODEL;
use crate::app::setup::json_file::{self, Object};
use crate::app::suggestions::Suggestion;
use crate::engine::config::{Profile, parse_json};
use crate::engine::nodes::{ListId, NodeId, Slot};
use crate::engine::shape::Shape;
use crate::engine::{Error, ErrorKind, Problem, Result, Severity};
use crate::ui::secrets;
use crate::ui::setup::Setup;
use crate::ui::widgets::toast;

pub const USER_VARIABLES: &str = "userWideWorkflowVariables";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Form,
    Json,
    DryRun,
}

#[derive(Clone, Copy)]
pub struct OpenFile {
    path: StoredValue<String>,
    pub text: Memo<String>,
    pub parsed: Memo<Result<Value>>,
    pub shape: Memo<Shape>,
    pub user: Memo<Option<String>>,
    pub problems: Memo<Vec<Problem>>,
    pub picture: Memo<Picture>,
    variables: Memo<Object>,
    pub mode: RwSignal<Mode>,
    /// The node whose form is shown.
    pub open_node: RwSignal<Option<NodeId>>,
    /// On a narrow screen, whether that form covers the picture.
    pub is_panel_shown: RwSignal<bool>,
    /// Notified when steps may have changed places.
    pub rearranged: Trigger,
    /// The text just typed or edited here, which `open_node` has followed already.
    written: StoredValue<Option<String>>,
}

impl OpenFile {
    pub fn new(path: String) -> Self {
        let (setup, path) = (Setup::get(), StoredValue::new(path));
        let text = Memo::new(move |_| text_at(&path.read_value()).unwrap_or_default());
        let parsed = Memo::new(move |_| parse_json(&text.read()));
        let user = Memo::new(move |_| Some(editor::owner(&setup.engine(), &path.read_value())));
        let variables = Memo::new(move |_| {
            let user_file = Profile::user_path(&user.get().unwrap_or_default());
            let user = json_file::read(&setup.files(), &user_file).unwrap_or_default();
            let user_wide = Part::Member(USER_VARIABLES.into()).read(&user.into());
            with_json(parsed, |json| editor::variables(json, user_wide))
        });
        let problems = Memo::new(move |_| {
            let engine = setup.engine();
            let mut problems = engine.check_file(user.get().as_deref(), &path.read_value());
            // That is not a problem of the file, and the list mentions it once.
            problems.retain(|problem| setup.has_model() || !lacks_my_model(&problem.error));
            problems
        });
        let picture = Memo::new(move |_| {
            let profile = setup.engine().profile(user.get().as_deref());
            let picture = |profile| {
                with_json(parsed, |json| {
                    Picture::of(&profile, &path.read_value(), json)
                })
            };
            profile.map(picture).unwrap_or_default()
        });
        let is_sound = parsed.read_untracked().is_ok();
        let file = Self {
            path,
            text,
            parsed,
            shape: Memo::new(move |_| {
                with_json(parsed, |json| Shape::of(&path.read_value(), json))
            }),
            user,
            problems,
            picture,
            variables,
            mode: RwSignal::new(if is_sound { Mode::Form } else { Mode::Json }),
            open_node: RwSignal::new(Some(ListId::default().node(1))),
            is_panel_shown: RwSignal::new(false),
            rearranged: Trigger::new(),
            written: StoredValue::new(None),
        };
        file.follow_open_node();
        file
    }

    /// Keeps the same node open when Undo or another tab moves it.
    fn follow_open_node(self) {
        let follow = move |text: &String, before: Option<&String>, _: Option<()>| {
            let is_own = self.written.write_value().take().as_ref() == Some(text);
            if let Some(before) = before.filter(|_| !is_own) {
                self.set_open_node(|id| editor::follow_node(before, text, id));
                self.rearranged.notify();
            }
        };
        Effect::watch(move || self.text.get(), follow, false);
    }

    fn set_open_node(self, follow: impl FnOnce(&NodeId) -> Option<NodeId>) {
        let open = self.open_node.get_untracked();
        let moved = open.as_ref().and_then(follow);
        if moved != open {
            self.open_node.set(moved);
        }
    }

    /// A view that is displayed is not drawn again.
    pub fn show(self, mode: Mode) {
        self.mode
            .maybe_update(|shown| std::mem::replace(shown, mode) != mode);
    }

    pub fn path(self) -> String {
        self.path.get_value()
    }

    /// Reactive.
    pub fn read(self, part: &Part) -> Object {
        let parsed = self.parsed.read();
        parsed.as_ref().map(|it| part.read(it)).unwrap_or_default()
    }

    /// A step's fields, without the steps that it holds. Reactive.
    pub fn read_step(self, id: &NodeId) -> Object {
        let read = |node: &Value| Part::Root.read(&Slot::hollow(node, &Slot::all_in(node)));
        with_json(self.parsed, |json| {
            id.get(json).map(read).unwrap_or_default()
        })
    }

    /// Gives `work` the file's JSON and its user's profile, if that user can be read.
    pub fn with_workflow<T>(self, work: impl FnOnce(&Value, &Profile) -> T) -> Option<T> {
        untrack(|| {
            let profile = Setup::get()
                .engine()
                .profile(self.user.get().as_deref())
                .ok()?;
            Some(with_json(self.parsed, |json| work(json, &profile)))
        })
    }

    pub fn opening(self, id: &NodeId) -> Opening {
        Opening {
            user: self.user.get_untracked(),
            file: id.list.path_in(&self.path()),
            number: id.number,
            values: None,
        }
    }

    /// Those of a node, or without one those of the file's own fields. Reactive.
    pub fn problems_of(self, node: Option<&NodeId>) -> Vec<Problem> {
        let is_its = |it: &&Problem| self.holds(it) && editor::node_of(&it.error).as_ref() == node;
        self.problems
            .read()
            .iter()
            .filter(is_its)
            .cloned()
            .collect()
    }

    /// The worst problem of each node that has one. Reactive.
    pub fn troubles(self) -> HashMap<NodeId, Severity> {
        let mut worst = HashMap::new();
        for problem in self.problems.read().iter().filter(|it| self.holds(it)) {
            if let Some(id) = editor::node_of(&problem.error) {
                let known = worst.entry(id).or_insert(problem.severity);
                *known = problem.severity.min(*known);
            }
        }
        worst
    }

    /// None unless the error lies in a step of this file. Reactive.
    pub fn place_in_words(self, error: &Error) -> Option<String> {
        let id = editor::node_of(error).filter(|_| error.place().file == Some(self.path()))?;
        Some(
            self.picture
                .read()
                .place_in_words(&id, error.place().field.as_deref()),
        )
    }

    /// Whether the problem lies in this file, and not in one that it names.
    pub fn holds(self, problem: &Problem) -> bool {
        problem.error.place().file.as_deref() == Some(self.path.read_value().as_str())
    }

    /// The variables for a template of the step at `place`. Reactive.
    pub fn suggestions(self, place: &NodeId) -> Vec<Suggestion> {
        with_json(self.parsed, |json| {
            self.picture
                .read()
                .suggestions(place, json, &self.variables.read())
        })
    }

    /// Those for a text that any of the workflow's own steps may use. Reactive.
    pub fn all_suggestions(self) -> Vec<Suggestion> {
        let own = ListId::default();
        let count = self.picture.read().cards(&own).len();
        self.suggestions(&own.node(count + 1))
    }

    pub fn edit_step(self, edit: &StepEdit) {
        let typed_in = match edit {
            StepEdit::Set(id, key, Some(value)) if !value.is_boolean() => {
                Some(format!("{id:?}{key}"))
            }
            StepEdit::SetInBranch(id, index, key, _) => Some(format!("{id:?}{index}{key}")),
            _ => None,
        };
        if self.take(edit.apply(&self.text.get_untracked()), typed_in) && edit.rearranges() {
            self.set_open_node(|id| edit.follow(id));
            self.rearranged.notify();
        }
    }

    /// Takes a text in which steps have changed places.
    pub fn rearrange(self, edited: Result<String>) {
        if self.take(edited, None) {
            self.rearranged.notify();
        }
    }

    /// Makes an edit that removes something, and offers Undo.
    pub fn remove_from_steps(self, edit: &StepEdit, notice: String) {
        let before = self.text.get_untracked();
        self.edit_step(edit);
        self.offer_undo(notice, before);
    }

    pub fn apply(self, edit: &Edit) {
        let typed_in = match edit {
            Edit::Set(part, key, Some(value)) if !value.is_boolean() => {
                Some(format!("{part:?}{key}"))
            }
            _ => None,
        };
        self.take(edit.apply(&self.text.get_untracked()), typed_in);
    }

    /// Writes the result of an edit, or says why there is none.
    fn take(self, edited: Result<String>, typed_in: Option<String>) -> bool {
        match &edited {
            Ok(text) => self.write(text, typed_in),
            Err(error) => toast(error.clone().in_file(&self.path()).to_string()),
        }
        edited.is_ok()
    }

    /// Applies an edit that removes something, and offers Undo.
    pub fn remove(self, edit: &Edit, notice: String) {
        let before = self.text.get_untracked();
        self.apply(edit);
        self.offer_undo(notice, before);
    }

    /// Renames a variable, or a key at the top of the file. The error says why that cannot be.
    pub fn rename_key(self, part: &Part, from: &str, to: &str) -> Result<(), String> {
        let within = match part {
            Part::Member(key) => Some(key.as_str()),
            _ => None,
        };
        let is_secret = untrack(secrets::current).is_variable_secret(&self.path(), from);
        let renaming = KeyRenaming {
            within,
            from,
            to,
            is_secret,
        };
        self.write(&renaming.apply(&self.text.get_untracked())?, None);
        Ok(())
    }

    /// Takes the text as an editor has it, with neither a byte order mark nor carriage returns.
    pub fn retype(self, typed: &str) {
        let text = editor::saved_like(&self.text.read_untracked(), typed);
        self.write(&text, Some(String::new()));
    }

    pub fn reset(self) {
        let (path, before) = (self.path(), self.text.get_untracked());
        Setup::get().reset(&path);
        undo::remember(&path, &before, &self.text.get_untracked(), None);
        self.offer_undo("Reset to the sample.".to_owned(), before);
    }

    pub fn step(self, step: Step) {
        undo::take_step(&self.path(), step);
    }

    /// Reactive.
    pub fn history(self, ask: fn(&History) -> bool) -> bool {
        undo::ask(&self.path(), ask)
    }

    fn write(self, text: &str, typed_in: Option<String>) {
        let before = self.text.get_untracked();
        if before != text {
            self.written.set_value(Some(text.to_owned()));
            undo::remember(&self.path(), &before, text, typed_in);
            Setup::get().edit(|files| files.insert(self.path(), text));
        }
    }

    fn offer_undo(self, notice: String, before: String) {
        let (path, after) = (self.path(), self.text.get_untracked());
        if before != after {
            undo::offer(notice, path, before, after);
        }
    }
}

/// The JSON is null while the file is broken. Reactive.
fn with_json<T>(parsed: Memo<Result<Value>>, read: impl FnOnce(&Value) -> T) -> T {
    read(parsed.read().as_ref().unwrap_or(&Value::Null))
}

pub fn lacks_my_model(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Missing { name, .. } if name == MY_MODEL)
}

/// A built-in file can be edited too, which makes the user's own copy of it. Reactive.
pub fn text_at(path: &str) -> Option<String> {
    Setup::get().engine().text(path).map(str::to_owned)
}

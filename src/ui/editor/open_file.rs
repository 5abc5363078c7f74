//! The file in the editor. Every change goes into the setup at once, and into the file's history.

use leptos::prelude::*;
use serde_json::Value;

use super::undo::{self, Step};
use crate::app::editor::{self, Edit, History, NodeOutline, Part};
use crate::app::rename::KeyRenaming;
use crate::app::setup::MY_MODEL;
use crate::app::setup::json_file::{self, Object};
use crate::app::suggestions::Suggestion;
use crate::engine::config::{Profile, parse_json};
use crate::engine::shape::Shape;
use crate::engine::variables::agent_number;
use crate::engine::{ErrorKind, Problem, Result};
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
    pub outline: Memo<Vec<NodeOutline>>,
    variables: Memo<Object>,
    pub mode: RwSignal<Mode>,
    /// The node whose form is shown.
    pub open_node: RwSignal<Option<usize>>,
    /// The text just typed or edited here, which `open_node` has followed already.
    written: StoredValue<Option<String>>,
}

impl OpenFile {
    pub fn new(path: String) -> Self {
        let (setup, path) = (Setup::get(), StoredValue::new(path));
        let text = Memo::new(move |_| text_at(&path.read_value()).unwrap_or_default());
        let parsed = Memo::new(move |_| parse_json(&text.read()));
        let json = move || parsed.get().unwrap_or_default();
        let user = Memo::new(move |_| Some(editor::owner(&setup.engine(), &path.read_value())));
        let variables = Memo::new(move |_| {
            let user_file = Profile::user_path(&user.get().unwrap_or_default());
            let user = json_file::read(&setup.files(), &user_file).unwrap_or_default();
            let user_wide = Part::Member(USER_VARIABLES.into()).read(&user.into());
            editor::variables(&json(), user_wide)
        });
        let problems = Memo::new(move |_| {
            let engine = setup.engine();
            let mut problems = engine.check_file(user.get().as_deref(), &path.read_value());
            // That is not a problem of the file, and the list mentions it once.
            problems.retain(|problem| setup.has_model() || !lacks_my_model(problem));
            problems
        });
        let is_sound = parsed.read_untracked().is_ok();
        let file = Self {
            path,
            text,
            parsed,
            shape: Memo::new(move |_| Shape::of(&path.read_value(), &json())),
            user,
            problems,
            outline: Memo::new(move |_| editor::outline(&json(), &variables.read())),
            variables,
            mode: RwSignal::new(if is_sound { Mode::Form } else { Mode::Json }),
            open_node: RwSignal::new(Some(1)),
            written: StoredValue::new(None),
        };
        file.follow_open_node();
        file
    }

    /// Keeps the same node open when Undo or another tab moves it.
    fn follow_open_node(self) {
        let follow = move |text: &String, before: Option<&String>, _: Option<()>| {
            let is_own = self.written.write_value().take().as_ref() == Some(text);
            if let (Some(before), Some(number), false) = (before, self.open_node.get(), is_own) {
                self.open_node
                    .set(editor::follow_node(before, text, number));
            }
        };
        Effect::watch(move || self.text.get(), follow, false);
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

    /// Those of a node, or without one those of the file's own fields. Reactive.
    pub fn problems_of(self, node: Option<usize>) -> Vec<Problem> {
        let mut problems = self.problems.get();
        problems.retain(|problem| {
            let number = problem.error.place().node.as_ref().map(|it| it.number);
            self.holds(problem) && number == node
        });
        problems
    }

    /// Whether the problem lies in this file, and not in one that it names.
    pub fn holds(self, problem: &Problem) -> bool {
        problem.error.place().file.as_deref() == Some(self.path.read_value().as_str())
    }

    /// The variables for a template of this node, or without one for any node. Reactive.
    pub fn suggestions(self, node: Option<usize>) -> Vec<Suggestion> {
        let outline = self.outline.read();
        let earlier = node.and_then(|number| outline.get(..number - 1));
        let offers = editor::offers(earlier.unwrap_or(&outline), &self.variables.read());
        let suggest = |(name, detail, help): (String, _, _)| match agent_number(&name, "Output") {
            Some(_) => Suggestion {
                label: format!("Output of {detail}"),
                detail: String::new(),
                name,
                help,
            },
            None => Suggestion::new(name, detail, help),
        };
        offers.into_iter().map(suggest).collect()
    }

    pub fn apply(self, edit: &Edit) {
        let typed_in = match edit {
            Edit::Set(part, key, Some(value)) if !value.is_boolean() => {
                Some(format!("{part:?}{key}"))
            }
            _ => None,
        };
        match edit.apply(&self.text.get_untracked()) {
            Ok(text) => {
                self.write(&text, typed_in);
                let open = self.open_node.get_untracked();
                let moved = open.and_then(|number| edit.renumber(number));
                if moved != open {
                    self.open_node.set(moved);
                }
            }
            Err(error) => toast(error.in_file(&self.path()).to_string()),
        }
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

fn lacks_my_model(problem: &Problem) -> bool {
    matches!(problem.error.kind(), ErrorKind::Missing { name, .. } if name == MY_MODEL)
}

/// A built-in file can be edited too, which makes the user's own copy of it. Reactive.
pub fn text_at(path: &str) -> Option<String> {
    Setup::get().engine().text(path).map(str::to_owned)
}

//! One value that a form edits: that of a field, or one that lies inside it.

use std::sync::atomic::{AtomicUsize, Ordering};

use leptos::prelude::*;
use serde_json::Value;

use crate::app::editor::value;
use crate::app::setup::json_file::Object;
use crate::app::suggestions::Suggestion;
use crate::engine::config::fields::{Field, FieldKind, FieldRole};
use crate::engine::{Problem, Severity};
use crate::ui::widgets::Language;

/// What all the values within one field share.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    /// The node or file, on which it depends where a name is looked for.
    pub object: Signal<Object>,
    pub user: Signal<Option<String>>,
    pub suggestions: Signal<Vec<Suggestion>>,
    pub language: Signal<Language>,
    pub by_meaning: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub around: Surroundings,
    /// Its label, or else its key, for the names of buttons.
    pub title: Signal<String>,
    /// The accessible name of its control: the label and the key.
    pub name: Signal<String>,
    /// Null if it is absent.
    pub value: Memo<Value>,
    /// Without a value it is removed.
    pub write: Callback<Option<Value>>,
    /// `None` for an undeclared key, an item or an entry.
    pub field: Option<&'static Field>,
    pub role: Option<FieldRole>,
    pub problems: Signal<Vec<Problem>>,
    /// How many lists and objects it lies in.
    pub depth: usize,
    pub number: usize,
}

impl Slot {
    pub fn next_number() -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    /// The slot of a value inside this one, which `part` tells from the others.
    pub fn inner(
        self,
        part: Signal<String>,
        value: Memo<Value>,
        write: Callback<Option<Value>>,
    ) -> Self {
        let within = |outer: Signal<String>| {
            Signal::derive(move || format!("{} {}", outer.get(), part.get()))
        };
        Self {
            around: self.around,
            title: within(self.title),
            name: within(self.name),
            value,
            write,
            field: None,
            role: None,
            problems: Signal::default(),
            depth: self.depth + 1,
            number: Self::next_number(),
        }
    }

    pub fn set(self, value: Value) {
        self.write.try_run(Some(value));
    }

    pub fn remove(self) {
        self.write.try_run(None);
    }

    /// A field is left out of its object, and a row stays.
    pub fn unset(self) {
        match self.field {
            Some(_) => self.remove(),
            None => self.set("".into()),
        }
    }

    pub fn id(self, part: &str) -> String {
        format!("field-{}-{part}", self.number)
    }

    /// The id of its help, if it has any.
    pub fn described_by(self) -> Option<String> {
        (self.field.is_some() || self.depth == 0).then(|| self.id("help"))
    }

    pub fn default(self) -> Value {
        let default = self.field.and_then(Field::default_value);
        default.unwrap_or_default()
    }

    pub fn is_invalid(self) -> bool {
        let problems = self.problems.read();
        problems.iter().any(|it| it.severity == Severity::Error)
    }

    /// Its value as text. What was typed stays as typed for as long as it means the current value.
    pub fn as_text(self, kind: FieldKind) -> (Signal<String>, Callback<String>) {
        let typed = RwSignal::new(None::<(String, Value)>);
        let text = Signal::derive(move || match &*typed.read() {
            Some((text, meant)) if *meant == *self.value.read() => text.clone(),
            _ => value::to_text(kind, &self.value.read()),
        });
        let on_input = Callback::new(move |text: String| {
            let meant = value::from_text(kind, &text);
            typed.set(Some((text, meant.clone())));
            self.set(meant);
        });
        (text, on_input)
    }
}

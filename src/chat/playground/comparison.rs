//! Running every variant on every model, for each row of a table of inputs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Check, Draft, Outcome, Status, variant_name};
use crate::chat::setup::servers;
use crate::engine::config::Files;
use crate::engine::conversation::{Message, Role};

/// The column that replaces the last user message. No variable can have this name.
pub const LAST_MESSAGE: &str = "last message";

/// Values by column. One that is absent or empty leaves the draft's own.
pub type Row = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// With none, the draft's own model runs.
    pub models: Vec<ModelChoice>,
    pub columns: Vec<String>,
    /// With none, the draft's own inputs run.
    pub rows: Vec<Row>,
    pub checks: Vec<Check>,
}

/// A model of a connected server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub server: String,
    pub model: String,
}

impl ModelChoice {
    pub fn all(files: &Files) -> Vec<Self> {
        let mut choices = Vec::new();
        for server in servers::all(files) {
            choices.extend(server.models.into_iter().map(|model| Self {
                server: server.name.clone(),
                model: model.name,
            }));
        }
        choices
    }
}

impl fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.model, self.server)
    }
}

/// One way to run a draft.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pick {
    pub variant: usize,
    pub model: Option<ModelChoice>,
    pub row: Row,
}

impl Pick {
    pub fn label(&self) -> String {
        let variant = variant_name(self.variant);
        match &self.model {
            Some(model) => format!("Variant {variant} · {model}"),
            None => format!("Variant {variant}"),
        }
    }
}

/// One result of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub pick: Pick,
    pub checks: Vec<Check>,
    pub outcome: Outcome,
}

impl Cell {
    /// Whether each check passed. There are none until the output is whole.
    pub fn verdicts(&self) -> impl Iterator<Item = (&Check, bool)> {
        let checks = self
            .checks
            .iter()
            .filter(|_| self.outcome.status == Status::Done);
        checks.map(|check| (check, check.passes(&self.outcome.text)))
    }
}

impl Comparison {
    pub fn add_column(&mut self, name: &str) {
        if !self.columns.iter().any(|column| column == name) {
            self.columns.push(name.to_owned());
        }
        if self.rows.is_empty() {
            self.rows.push(Row::new());
        }
    }

    pub fn remove_column(&mut self, name: &str) {
        self.columns.retain(|column| column != name);
        self.rows.iter_mut().for_each(|row| _ = row.remove(name));
        if self.columns.is_empty() {
            self.rows.clear();
        }
    }
}

impl Draft {
    /// What is on show.
    pub fn pick(&self) -> Pick {
        Pick {
            variant: self.shown,
            model: self.model.clone(),
            row: Row::new(),
        }
    }

    /// A line for each row of inputs, with a cell for each model and variant, all still to run.
    pub fn grid(&self) -> Vec<Vec<Cell>> {
        let Comparison {
            models,
            rows,
            checks,
            ..
        } = &self.comparison;
        let models = or_one(
            models.iter().cloned().map(Some).collect(),
            self.model.clone(),
        );
        let line = |mut row: Row| {
            row.retain(|_, value| !value.is_empty());
            let checks: Vec<_> = checks
                .iter()
                .filter_map(|check| check.for_row(&row))
                .collect();
            let mut cells = Vec::new();
            for model in &models {
                cells.extend((0..self.variants.len()).map(|variant| Cell {
                    pick: Pick {
                        variant,
                        model: model.clone(),
                        row: row.clone(),
                    },
                    checks: checks.clone(),
                    outcome: Outcome::default(),
                }));
            }
            cells
        };
        or_one(rows.clone(), Row::new())
            .into_iter()
            .map(line)
            .collect()
    }

    /// The draft with the values of the pick's row.
    pub(super) fn picked(&self, pick: &Pick) -> Cow<'_, Self> {
        let mut draft = Cow::Borrowed(self);
        for (name, value) in &pick.row {
            match name.as_str() {
                LAST_MESSAGE => draft.to_mut().set_last_message(value),
                name => draft.to_mut().set_variable(name, value.as_str()),
            }
        }
        draft
    }

    fn set_last_message(&mut self, text: &str) {
        match self
            .messages
            .iter_mut()
            .rfind(|message| message.role == Role::User)
        {
            Some(message) => message.content = text.into(),
            None => self.messages.push(Message::new(Role::User, text)),
        }
    }
}

fn or_one<T>(items: Vec<T>, one: T) -> Vec<T> {
    if items.is_empty() { vec![one] } else { items }
}

//! The page's changes to a sheet.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::engine::conversation::{Message, Role};
use crate::engine::suite::{CONVERSATION, ColumnRole, EXPECTED, Kind, MESSAGE, Sheet};
use crate::engine::template::jinja_expression;

/// Answers with more words are no labels.
const MOST_LABEL_WORDS: usize = 8;

/// What a removal has taken, with its index.
pub(crate) enum Removed {
    Row(usize, Sheet),
    Column(usize, String, Vec<Arc<str>>),
}

impl Sheet {
    pub fn set_cell(&mut self, row: usize, column: usize, text: &str) {
        if let Some(row) = self
            .rows
            .get_mut(row)
            .filter(|_| column < self.columns.len())
        {
            row.resize(row.len().max(column + 1), Arc::default());
            row[column] = text.into();
        }
    }

    pub fn fill_column(&mut self, column: usize, text: &str) {
        (0..self.rows.len()).for_each(|row| self.set_cell(row, column, text));
    }

    /// The index of the column of this name. A new one has `text` in every row.
    pub fn ensure_column(&mut self, name: &str, text: &str) -> usize {
        self.columns
            .iter()
            .position(|it| it == name)
            .unwrap_or_else(|| {
                self.columns.push(name.to_owned());
                self.fill_column(self.columns.len() - 1, text);
                self.columns.len() - 1
            })
    }

    pub fn remove_column(&mut self, column: usize) -> Option<Removed> {
        let name = self.columns.get(column)?.clone();
        self.columns.remove(column);
        let take = |row: &mut Vec<_>| (column < row.len()).then(|| row.remove(column));
        let cells = self
            .rows
            .iter_mut()
            .map(take)
            .map(Option::unwrap_or_default);
        Some(Removed::Column(column, name, cells.collect()))
    }

    pub fn remove_row(&mut self, row: usize) -> Option<Removed> {
        let cells = (row < self.rows.len()).then(|| self.rows.remove(row))?;
        let (columns, rows) = (self.columns.clone(), vec![cells]);
        Some(Removed::Row(row, Self { columns, rows }))
    }

    /// Undoes a removal, and keeps what has been typed since.
    pub fn put_back(&mut self, removed: Removed) {
        match removed {
            Removed::Row(at, row) => {
                self.append(&row);
                let last = self.rows.len() - 1;
                self.rows[at.min(last)..].rotate_right(1);
            }
            Removed::Column(at, name, cells) => {
                let at = at.min(self.columns.len());
                self.columns.insert(at, name);
                self.rows
                    .resize(self.rows.len().max(cells.len()), Vec::new());
                let mut cells = cells.into_iter();
                for row in &mut self.rows {
                    row.resize(row.len().max(at), Arc::default());
                    row.insert(at, cells.next().unwrap_or_default());
                }
            }
        }
    }

    /// Takes the rows of `other`. The checks that all rows share stay, unless it has its own.
    pub fn replace_rows(&mut self, other: &Self) {
        let before = std::mem::replace(self, other.clone());
        if !other
            .roles()
            .any(|role| matches!(role, ColumnRole::Check(_)))
        {
            for column in before.shared_checks() {
                self.ensure_column(&before.columns[column], before.cell(0, column));
            }
        }
    }

    /// Gives a sheet that has no rows its first one.
    pub fn ensure_row(&mut self, message: &str) {
        if self.rows.is_empty() {
            let column = self
                .message_column()
                .unwrap_or_else(|| self.ensure_column(MESSAGE, ""));
            self.rows.push(Vec::new());
            self.set_cell(0, column, message);
        }
    }

    /// Adds a row that has only the checks in the columns `shared`, and returns its index.
    pub fn add_row(&mut self, shared: &[usize]) -> usize {
        self.rows.push(Vec::new());
        let row = self.rows.len() - 1;
        for column in shared {
            let check = self.cell(0, *column).to_owned();
            self.set_cell(row, *column, &check);
        }
        row
    }

    /// Adds a column of checks, with `cell` in every row.
    pub fn add_check(&mut self, cell: &str) -> usize {
        let is_taken = |name: &String| {
            self.columns
                .iter()
                .any(|it| it.split('@').next() == Some(name))
        };
        let numbered = (2..).map(|number| format!("{EXPECTED}{number}"));
        let name = [EXPECTED.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|it| !is_taken(it));
        self.ensure_column(&name.unwrap_or_default(), cell)
    }

    /// Makes a column of checks apply to this step. Default: the reply.
    pub fn set_checked_step(&mut self, column: usize, step: Option<&str>) {
        if let Some(name) = self.columns.get_mut(column) {
            name.truncate(name.find('@').unwrap_or(name.len()));
            name.extend(step.into_iter().flat_map(|step| ["@", step]));
        }
    }

    /// The columns of checks whose cells are all the same check.
    pub fn shared_checks(&self) -> Vec<usize> {
        let checks = self.columns_with(|role| matches!(role, ColumnRole::Check(_)));
        checks
            .filter(|it| !self.cell(0, *it).trim().is_empty() && self.is_uniform(*it))
            .collect()
    }

    pub fn is_uniform(&self, column: usize) -> bool {
        (1..self.rows.len()).all(|row| self.cell(row, column) == self.cell(0, column))
    }

    /// The columns that could be the message. None if one is named so.
    pub fn message_candidates(&self) -> Vec<usize> {
        let is_named = self.roles().any(|role| role == ColumnRole::Message);
        let variables = self.columns_with(|role| role == ColumnRole::Variable);
        variables.filter(|_| !is_named).collect()
    }

    /// The first candidate, unless that only numbers the rows and another holds sentences.
    pub fn likely_message_column(&self) -> Option<usize> {
        let cells = |column| (0..self.rows.len()).map(move |row| self.cell(row, column).trim());
        let is_id =
            |cell: &str| !cell.contains(' ') && cell.contains(|it: char| it.is_ascii_digit());
        let spaces = |column: &usize| {
            cells(*column)
                .map(|it| it.matches(' ').count())
                .sum::<usize>()
        };
        let candidates = self.message_candidates();
        let first = *candidates.first()?;
        let wordiest = candidates
            .into_iter()
            .max_by_key(spaces)
            .filter(|it| spaces(it) > self.rows.len());
        Some(
            wordiest
                .filter(|_| cells(first).all(is_id))
                .unwrap_or(first),
        )
    }

    /// Moves `column` before the other variables, which makes it the message in the command too.
    pub fn with_message_in(mut self, column: usize) -> Self {
        if let Some(&first) = self.message_candidates().first()
            && let Some(Removed::Column(_, name, cells)) = self.remove_column(column)
        {
            self.put_back(Removed::Column(first, name, cells));
        }
        self
    }

    /// The variables that could hold the right answers.
    pub fn answer_columns(&self) -> Vec<usize> {
        let variables = self.columns_with(|role| role == ColumnRole::Variable);
        variables
            .filter(|column| Some(*column) != self.message_column())
            .collect()
    }

    /// Adds the check that compares each reply with this column: `label` if it holds short answers, else `equals`.
    pub fn check_answers_in(&mut self, column: usize) {
        let Some(name) = self.columns.get(column) else {
            return;
        };
        let is_label = |row| self.cell(row, column).split_whitespace().count() <= MOST_LABEL_WORDS;
        let kind = if (0..self.rows.len()).all(is_label) {
            "label"
        } else {
            "equals"
        };
        self.add_check(&format!("{kind}: {}", placeholder(name)));
    }

    /// Adds the rows of `other`, by the names of their columns. They get the checks that all rows here share.
    pub fn append(&mut self, other: &Self) {
        let (shared, mut taken) = (self.shared_checks(), HashSet::new());
        let messages = self.message_column().zip(other.message_column());
        let mut place = |(theirs, name): (usize, &String)| {
            let is_free = |own: &usize| self.columns[*own] == *name && !taken.contains(own);
            let named = (0..self.columns.len()).find(is_free);
            let as_message = messages.filter(|it| it.1 == theirs).map(|it| it.0);
            let own = named.or(as_message).unwrap_or_else(|| {
                self.columns.push(name.clone());
                self.columns.len() - 1
            });
            taken.insert(own);
            own
        };
        let places: Vec<_> = other.columns.iter().enumerate().map(&mut place).collect();
        for cells in &other.rows {
            let row = self.add_row(&shared);
            for (cell, column) in cells.iter().zip(&places).filter(|it| !it.0.is_empty()) {
                self.set_cell(row, *column, cell);
            }
        }
    }

    /// One row, whose message is the last of `messages` if that is the user's. Images are left out.
    pub fn of_conversation(messages: &[Message]) -> Self {
        let (message, earlier) = match messages.split_last() {
            Some((last, earlier)) if last.role == Role::User => (last.content.clone(), earlier),
            _ => (Arc::default(), messages),
        };
        let mut sheet = Self {
            columns: vec![MESSAGE.to_owned()],
            rows: vec![vec![message]],
        };
        if !earlier.is_empty() {
            let as_json = |it: &Message| json!({ "role": it.role, "content": it.content });
            sheet.ensure_column(
                CONVERSATION,
                &earlier.iter().map(as_json).collect::<Value>().to_string(),
            );
        }
        sheet
    }

    fn columns_with(&self, wanted: fn(ColumnRole) -> bool) -> impl Iterator<Item = usize> {
        self.roles()
            .enumerate()
            .filter(move |(_, role)| wanted(*role))
            .map(|(at, _)| at)
    }
}

/// The Jinja2 that prints the variable `name`.
pub(super) fn placeholder(name: &str) -> String {
    match jinja_expression(name) {
        plain if plain == name => format!("{{{{{name}}}}}"),
        expression => format!("{{{{ {expression} }}}}"),
    }
}

/// The start of a check of this kind, for the user to complete.
pub(crate) fn example_check(name: &str, kind: Kind) -> String {
    match kind {
        Kind::IsJson | Kind::ContainsJson => name.to_owned(),
        Kind::Levenshtein => format!("{name}(3): "),
        Kind::Similar => format!("{name}(0.8): "),
        _ => format!("{name}: "),
    }
}

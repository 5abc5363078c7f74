//! From a sheet to its cases. A cell that cannot be used fails only its own row.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::check::{CheckCell, Checks, number};
use super::{Case, ColumnRole, EXPECTED, Inputs, MESSAGE, Pacer, RowKey, Sheet};
use crate::engine::config::suggest;
use crate::engine::conversation::{Message, Role};
use crate::engine::labels::Labels;
use crate::engine::openai::parse_messages;

/// More would bury the first ones.
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
pub(crate) struct Suite {
    /// One for each row of the sheet.
    pub cases: Vec<Case>,
    /// The names of the sheet's columns.
    pub columns: Vec<String>,
    /// By column: the values of its `label` checks.
    pub labels: Vec<Labels>,
    /// Likely mistakes that fail no row.
    pub warnings: Vec<String>,
}

impl Suite {
    pub async fn compile(sheet: &Sheet, pacer: &Pacer<'_>) -> Self {
        let mut compiler = Compiler {
            sheet,
            roles: sheet.roles().collect(),
            message_column: sheet.message_column(),
            checks: Checks::new(sheet.columns.len()),
            twins: HashMap::new(),
            warnings: column_warnings(sheet),
        };
        let mut cases = Vec::with_capacity(sheet.rows.len());
        for row in 0..sheet.rows.len() {
            cases.push(compiler.case(row));
            pacer.pace().await;
        }
        let mut warnings = compiler.warnings;
        let is_unchecked = |case: &&Case| case.checks.is_empty() && case.fault.is_none();
        let unchecked = cases.iter().filter(is_unchecked).count();
        if (1..cases.len()).contains(&unchecked) {
            let rows = cases.len();
            let warning =
                format!("A row with no check counts as passed: {unchecked} of {rows} have none.");
            warnings.insert(0, warning);
        }
        if let more @ 1.. = warnings.len().saturating_sub(MOST_WARNINGS) {
            warnings.truncate(MOST_WARNINGS);
            warnings.push(format!("There are {more} more warnings."));
        }
        Self {
            cases,
            columns: sheet.columns.clone(),
            labels: compiler.checks.labels,
            warnings,
        }
    }

    /// Says how many rows cannot run, and why the first cannot.
    pub fn faults(&self) -> Option<String> {
        let mut faults = (1..)
            .zip(&self.cases)
            .filter_map(|(row, case)| Some((row, case.fault.as_ref()?)));
        let (row, first): (usize, _) = faults.next()?;
        Some(match faults.count() {
            0 => format!("Row {row} cannot run. {first}"),
            more => format!("Row {row} and {more} more cannot run. {first}"),
        })
    }

    /// The inputs of the rows that can run, and have no reply given.
    pub fn inputs_to_send(&self) -> impl Iterator<Item = &Inputs> {
        let runnable = self.cases.iter().filter(|case| case.fault.is_none());
        runnable
            .map(|case| &case.inputs)
            .filter(|it| it.given_reply.is_none())
    }

    pub fn rows_by_key(&self) -> HashMap<RowKey, usize> {
        self.cases.iter().map(|case| case.key).zip(0..).collect()
    }

    pub fn has_labels(&self) -> bool {
        self.labels.iter().any(|labels| !labels.is_empty())
    }

    /// A check that cannot be used counts too.
    pub fn has_checks(&self) -> bool {
        let is_checked = |case: &Case| !case.checks.is_empty() || case.fault.is_some();
        self.cases.iter().any(is_checked)
    }
}

struct Compiler<'a> {
    sheet: &'a Sheet,
    roles: Vec<ColumnRole<'a>>,
    message_column: Option<usize>,
    checks: Checks,
    /// How many rows so far have each set of inputs.
    twins: HashMap<RowKey, u64>,
    warnings: Vec<String>,
}

impl Compiler<'_> {
    fn case(&mut self, row: usize) -> Case {
        let mut case = Case {
            key: self.key(row),
            ..Case::default()
        };
        // Checks use the variables, so they come last.
        let (checks, others): (Vec<_>, Vec<_>) =
            (0..self.roles.len()).partition(|at| matches!(self.roles[*at], ColumnRole::Check(_)));
        for column in others.into_iter().chain(checks) {
            if let Err(why) = self.take_cell(&mut case, row, column) {
                case.fault
                    .get_or_insert(match &*self.sheet.columns[column] {
                        "" => why,
                        name => format!("Column {name}: {why}"),
                    });
            }
        }
        if let Some(column) = self.message_column {
            let message = Message::new(Role::User, self.sheet.cell(row, column));
            let is_in_history = message.content.is_empty() && !case.inputs.messages.is_empty();
            case.inputs
                .messages
                .extend((!is_in_history).then_some(message));
        }
        case
    }

    fn key(&mut self, row: usize) -> RowKey {
        use ColumnRole::{Conversation, GivenReply, Message, Variable};
        let inputs = self.sheet.columns.iter().zip(&self.roles).enumerate();
        let cells: BTreeMap<_, _> = inputs
            .filter(|(_, (_, role))| matches!(role, Message | Conversation | Variable | GivenReply))
            .map(|(column, (name, _))| (name.as_str(), self.sheet.cell(row, column)))
            .filter(|(_, cell)| !cell.is_empty())
            .collect();
        let key = RowKey::of(&cells);
        let twins = self.twins.entry(key).and_modify(|it| *it += 1).or_default();
        key.after_twins(*twins)
    }

    fn take_cell(&mut self, case: &mut Case, row: usize, column: usize) -> Result<(), String> {
        let (name, cell) = (&self.sheet.columns[column], self.sheet.cell(row, column));
        let Inputs {
            messages,
            has_history,
            variables,
            given_reply,
        } = &mut case.inputs;
        match self.roles[column] {
            ColumnRole::Message | ColumnRole::Variable => {
                if cell.starts_with("file://") {
                    self.warn(
                        row,
                        column,
                        "a sheet reads no files, so this is sent as it is written.",
                    );
                }
                variables.insert(name, Arc::from(cell));
                if self.roles[column] == ColumnRole::Message {
                    variables.insert(MESSAGE, Arc::from(cell));
                }
            }
            ColumnRole::Conversation if cell.trim().is_empty() => *has_history = true,
            _ if cell.trim().is_empty() => {}
            ColumnRole::Conversation => {
                *messages = parse_messages(cell.as_bytes()).map_err(|error| {
                    format!("{error} Write a JSON list, such as [{{\"role\": \"user\", \"content\": \"Hi\"}}].")
                })?;
                *has_history = true;
            }
            ColumnRole::Check(step) => {
                let mut parsed = CheckCell::parse(cell)?;
                let is_new = row == 0 || cell != self.sheet.cell(row - 1, column);
                let warning = || parsed.warning.take().or(parsed.unknown_name(variables));
                if let Some(warning) = is_new.then(warning).flatten() {
                    self.warn(row, column, &warning);
                }
                parsed.number = self.configured_threshold(row, column)?.or(parsed.number);
                case.checks
                    .push(self.checks.build(&parsed, column, step, variables)?);
            }
            ColumnRole::Description => cell.trim().clone_into(&mut case.description),
            ColumnRole::Tag(key) => match key.strip_suffix("[]") {
                Some(key) => case
                    .tags
                    .extend(cell.split(',').map(|it| (key.into(), it.trim().into()))),
                None => case.tags.push((key.to_owned(), cell.trim().to_owned())),
            },
            ColumnRole::Threshold => case.threshold = Some(share(cell)?),
            ColumnRole::GivenReply => *given_reply = Some(cell.into()),
            ColumnRole::Unsupported => {
                return Err("Tabloom does not support this column. Put its text in the \
                            workflow's prompt or in a variable, and remove it."
                    .to_owned());
            }
            ColumnRole::Unnamed if is_past_header(self.sheet, column) => {
                return Err(
                    "This row has more cells than the header. Put a cell that holds \
                            the delimiter in double quotes, or name the last column."
                        .to_owned(),
                );
            }
            ColumnRole::CheckThreshold(_) | ColumnRole::Unnamed => {}
        }
        Ok(())
    }

    /// From a column `__config:NAME:threshold`. With the name `__expected`, it is for all checks.
    fn configured_threshold(&self, row: usize, column: usize) -> Result<Option<f64>, String> {
        let names = [&self.sheet.columns[column], EXPECTED];
        let of = |name| {
            self.roles
                .iter()
                .position(|it| *it == ColumnRole::CheckThreshold(name))
        };
        let mut cells = names
            .into_iter()
            .filter_map(of)
            .map(|at| self.sheet.cell(row, at));
        let cell = cells.find(|cell| !cell.trim().is_empty());
        let parse = |cell| {
            number(cell).ok_or_else(|| format!("its threshold, \"{cell}\", is not a number."))
        };
        cell.map(parse).transpose()
    }

    fn warn(&mut self, row: usize, column: usize, warning: &str) {
        let name = &self.sheet.columns[column];
        self.warnings
            .push(format!("Row {}, column {name}: {warning}", row + 1));
    }
}

fn share(cell: &str) -> Result<f64, String> {
    let share = number(cell).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| format!("\"{}\" is not a number from 0 to 1.", cell.trim()))
}

fn is_past_header(sheet: &Sheet, column: usize) -> bool {
    sheet.columns[column..].iter().all(String::is_empty)
}

fn column_warnings(sheet: &Sheet) -> Vec<String> {
    const SPECIAL: [&str; 5] = [
        EXPECTED,
        "__description",
        "__metric",
        "__threshold",
        "__providerOutput",
    ];
    let warning = |(column, name): (usize, &String)| match ColumnRole::of(name) {
        ColumnRole::Variable if name.starts_with('_') => suggest(name, SPECIAL).map(|meant| {
            format!("The column {name} is taken as a variable. Did you mean {meant}?")
        }),
        ColumnRole::Unnamed if !is_past_header(sheet, column) => {
            let has_cells = (0..sheet.rows.len()).any(|row| !sheet.cell(row, column).is_empty());
            has_cells.then(|| format!("Column {} has no name, so it is left out.", column + 1))
        }
        _ => None,
    };
    sheet
        .columns
        .iter()
        .enumerate()
        .filter_map(warning)
        .collect()
}

//! The table of results: a line for each row, and a cell for each column. It is drawn a page at a time.

use leptos::prelude::*;

use super::boards::Boards;
use super::detail;
use super::pager::Pager;
use crate::app::suite::{Board, Change, Filter, Group, Shown, Wanted};
use crate::app::wording::counted;
use crate::engine::suite::{Slot, Verdict};
use crate::engine::text::clipped;
use crate::ui::playground::controls::{Select, after_default, optional_select};
use crate::ui::playground::results::{badge, differences};

const PAGE: usize = 25;
const SHOWN_CHARS: usize = 300;

pub(super) fn draw(boards: Boards, filter: RwSignal<Filter>) -> AnyView {
    let names = Memo::new(move |_| {
        boards
            .read(|it| {
                it.results
                    .columns
                    .iter()
                    .map(|it| it.name.clone())
                    .collect::<Vec<_>>()
            })
            .unwrap_or_default()
    });
    let offered = Memo::new(move |_| {
        boards
            .compare(|it, other| Wanted::offered(it, other.is_some()))
            .unwrap_or_default()
    });
    let tags = Memo::new(move |_| {
        boards
            .sheet
            .suite
            .read()
            .as_deref()
            .map(Group::tags)
            .unwrap_or_default()
    });
    // Another run may lack what the filter names.
    let in_force = Memo::new(move |_| {
        let Filter {
            wanted,
            column,
            tag,
        } = filter.get();
        Filter {
            wanted: if offered.read().contains(&wanted) {
                wanted
            } else {
                Wanted::All
            },
            column: column.filter(|it| *it < names.read().len()),
            tag: tag.filter(|it| tags.read().contains(it)),
        }
    });
    let rows = Memo::new(move |_| {
        boards
            .compare(|it, other| in_force.read().rows(it, other))
            .unwrap_or_default()
    });
    let pager = Pager::new(Signal::derive(move || rows.read().len()), PAGE);
    Effect::watch(
        move || in_force.track(),
        move |_, _, _| pager.show(0),
        false,
    );

    let wanted = Signal::derive(move || {
        let chosen = offered
            .read()
            .iter()
            .position(|it| *it == in_force.read().wanted);
        (
            offered
                .read()
                .iter()
                .map(|it| it.label().to_owned())
                .collect(),
            chosen.unwrap_or_default(),
        )
    });
    let choose_wanted = move |index: usize| {
        filter.write().wanted = offered.read().get(index).copied().unwrap_or_default()
    };
    let column = Signal::derive(move || {
        after_default(
            "In any column",
            names.get().iter().map(|it| format!("In {it}")),
            in_force.read().column,
        )
    });
    let tag = Memo::new(move |_| in_force.read().tag.clone());
    let tag_select = move || {
        optional_select(
            "Tag to filter by",
            || "With any tag".into(),
            tags,
            |(key, value)| format!("{key}: {value}"),
            tag,
            move |tag| filter.write().tag = tag,
        )
    };

    let table = Table {
        boards,
        names,
        marks_differences: RwSignal::new(false),
        opened: RwSignal::new(None),
    };
    let page = move || rows.read().get(pager.range()).unwrap_or_default().to_vec();
    let has_several = move || names.read().len() > 1;
    view! {
        <div class="row suite-bar">
            <Select label="Rows to show" choices=wanted on_choice=choose_wanted />
            <Show when=move || has_several() && in_force.read().wanted != Wanted::All>
                <Select label="Column to filter by" choices=column on_choice=move |index: usize| filter.write().column = index.checked_sub(1) />
            </Show>
            <Show when=move || !tags.read().is_empty()>
                {tag_select()}
            </Show>
            <label class="check" hidden=move || !has_several()>
                <input type="checkbox" on:change=move |event| table.marks_differences.set(event_target_checked(&event)) />
                "Show differences"
            </label>
            <span class="grow"></span>
            {pager.draw("results")}
        </div>
        <div class="playground-scroll" tabindex="0" hidden=move || rows.read().is_empty()>
            <table class="suite-table" aria-label="Results by row" style=("--columns", move || names.read().len().to_string())>
                <thead><tr><th>"Row"</th> {move || names.get().into_iter().map(|it| view! { <th>{it}</th> }).collect_view()}</tr></thead>
                <tbody><For each=page key=|row| *row children=move |row| table.line(row) /></tbody>
            </table>
        </div>
        <p class="empty" hidden=move || !rows.read().is_empty()>"No row matches this filter."</p>
        {move || table.opened.get().map(|slot| untrack(|| detail::dialog(boards, slot, table.opened)))}
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct Table {
    boards: Boards,
    names: Memo<Vec<String>>,
    marks_differences: RwSignal<bool>,
    opened: RwSignal<Option<Slot>>,
}

/// What a cell shows.
#[derive(Clone, Default, PartialEq)]
struct Summary {
    /// Each with its tone.
    badges: Vec<(&'static str, String)>,
    text: String,
    reason: String,
}

impl Table {
    fn line(self, row: usize) -> AnyView {
        let about = Memo::new(move |_| {
            let about = |board: &Board| {
                let case = board.results.suite.cases.get(row)?;
                let checks =
                    Vec::from_iter(case.checks.iter().map(|it| it.text.as_str())).join(" · ");
                let name = if case.name().is_empty() {
                    "The draft's own inputs"
                } else {
                    case.name()
                };
                Some([name, &checks].map(|text| clipped(text, SHOWN_CHARS)))
            };
            self.boards.read(about).flatten().unwrap_or_default()
        });
        let cells = move || {
            let summary = |column| {
                Memo::new(move |_| {
                    self.boards
                        .compare(|it, other| Summary::of(it, other, row, column))
                        .flatten()
                        .unwrap_or_default()
                })
            };
            let summaries: Vec<_> = (0..self.names.read().len()).map(summary).collect();
            let cell =
                |(column, own): (usize, &Memo<Summary>)| self.cell(row, column, *own, summaries[0]);
            summaries.iter().enumerate().map(cell).collect_view()
        };
        view! {
            <tr>
                <th scope="row">
                    <span class="suite-number">{row + 1}</span>
                    <p class="suite-text" dir="auto">{move || about.read()[0].clone()}</p>
                    <p class="hint suite-text">{move || about.read()[1].clone()}</p>
                </th>
                {cells}
            </tr>
        }
        .into_any()
    }

    fn cell(self, row: usize, column: usize, own: Memo<Summary>, first: Memo<Summary>) -> AnyView {
        let content = move || {
            let Summary {
                badges,
                text,
                reason,
            } = own.get();
            let marked = (self.marks_differences.get() && column > 0)
                .then(|| differences(&first.read().text, &text));
            view! {
                <span class="row">{badges.into_iter().map(|(tone, text)| badge(tone, text)).collect_view()}</span>
                <span class="suite-text" dir="auto">{marked.flatten().unwrap_or_else(|| text.into_any())}</span>
                <span class="hint suite-text">{reason}</span>
            }
        };
        let open = move |_| {
            self.opened.set(untrack(|| {
                self.boards.read(|it| it.telling_slot(row, column))
            }))
        };
        view! { <td><button class="suite-cell" on:click=open>{content}</button></td> }.into_any()
    }
}

impl Summary {
    fn of(board: &Board, other: Option<&Board>, row: usize, column: usize) -> Option<Self> {
        let (results, slot) = (&board.results, board.telling_slot(row, column));
        let case = results
            .suite
            .cases
            .get(row)
            .filter(|_| column < results.columns.len())?;
        let (shown, result) = board.shown(slot);
        let outcome = result.map(|result| result.outcome);
        let mut badges = vec![look(shown, !case.checks.is_empty())];
        if results.is_flaky(row, column) {
            let passed = results
                .repeats_of(row, column)
                .filter(|it| it.grade.verdict == Verdict::Pass);
            badges = vec![(
                "warning",
                format!("Flaky: passed {} of {}", passed.count(), results.repeats),
            )];
        }
        badges.extend(
            match other.and_then(|other| board.change(row, column, other)) {
                Some(Change::Fixed) => Some(("accent", "Fixed".to_owned())),
                Some(Change::Broken) => Some(("accent", "Broken".to_owned())),
                _ => None,
            },
        );
        if let Some(outcome) = outcome.as_ref().filter(|it| it.error.is_none()) {
            badges.extend(
                outcome
                    .is_cut_off
                    .then(|| ("warning", "Cut off".to_owned())),
            );
            badges.extend(
                (!outcome.warnings.is_empty())
                    .then(|| ("warning", counted(outcome.warnings.len(), "warning"))),
            );
        }
        let reasons = results
            .get(slot)
            .map(|cell| cell.grade.reasons(case))
            .unwrap_or_default();
        Some(Self {
            badges,
            text: outcome
                .map(|it| clipped(it.output.trim(), SHOWN_CHARS))
                .unwrap_or_default(),
            reason: clipped(&reasons.join("\n"), SHOWN_CHARS),
        })
    }
}

/// The tone and the words of a badge.
pub(super) fn look(shown: Shown, has_checks: bool) -> (&'static str, String) {
    let (tone, words) = match shown {
        Shown::Graded(Verdict::Pass) if !has_checks => ("", "No checks"),
        Shown::Graded(Verdict::Pass) => ("success", "Pass"),
        Shown::Graded(Verdict::Fail) => ("danger", "Fail"),
        Shown::Graded(Verdict::Error) => ("warning", "Error"),
        Shown::RowChanged => ("warning", "Row changed since"),
        Shown::NotJudged => ("", "Not judged yet"),
        Shown::NotRun => ("", "Not run yet"),
    };
    (tone, words.to_owned())
}

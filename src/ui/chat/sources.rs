//! A reply's citations: the passage behind each, and the list of them below the reply.

use leptos::prelude::*;

use super::meaning_offer;
use super::message::Row;
use super::row_memo::row_memo;
use crate::app::chat::{Message, Source};
use crate::app::wording::counted;
use crate::ui::markdown::Citations;
use crate::ui::parts::{draw_with, part};
use crate::ui::widgets::{Dialog, Icon, toast};
use crate::ui::{passages, site};

part!(search, sources_view: fn(ReplySources) -> AnyView = ReplySources::listed);

#[derive(Clone, Copy)]
pub(super) struct ReplySources {
    row: Row,
    all: Memo<Vec<Source>>,
    /// The number of the one whose passage is shown.
    opened: RwSignal<Option<usize>>,
}

impl ReplySources {
    pub fn new(row: Row) -> Self {
        let (all, opened) = (row.part(|reply| reply.sources.clone()), RwSignal::new(None));
        Self { row, all, opened }
    }

    pub fn citations(self) -> Citations {
        Citations {
            numbers: Signal::derive(move || self.all.read().iter().map(|it| it.number).collect()),
            open: Callback::new(move |number| self.opened.set(Some(number))),
        }
    }

    pub fn view(self) -> AnyView {
        let has_any = row_memo(move || !self.all.read().is_empty());
        (move || {
            has_any
                .get()
                .then(|| draw_with(sources_view(), move |draw| draw(self)))
        })
        .into_any()
    }

    fn listed(self) -> AnyView {
        let is_listed =
            Memo::new(move |_| self.row.read(|it| !it.is_streaming() && !it.awaits_model));
        let list = move || is_listed.get().then(|| self.list());
        let offer = move || {
            let is_offered =
                is_listed.get() && self.row.is_last.get() && site::published().choice.is_some();
            is_offered.then(|| {
                meaning_offer::view(Callback::new(|()| {
                    toast("Your next question is searched by meaning too.")
                }))
            })
        };
        (list, offer, move || self.dialog()).into_any()
    }

    /// A reply that cites nothing still shows what it was given.
    fn list(self) -> AnyView {
        let cited = self.row.part(Message::cited_sources);
        let item = move |source: &Source| {
            let number = source.number;
            view! {
                <li>
                    <button class="quiet small" dir="auto" on:click=move |_| self.opened.set(Some(number))>
                        <span class="source-number">{format!("[{number}]")}</span>
                        <span class="truncate">{source.passage.label()}</span>
                    </button>
                    {passages::link(source, "Open".to_owned())}
                </li>
            }
        };
        let draw = move || {
            match cited.read().as_slice() {
            [] => view! {
                <details class="reasoning uncited">
                    <summary>{Icon::ChevronRight.view()}{format!("{} found, none cited", counted(self.all.read().len(), "passage"))}</summary>
                    <ul class="sources">{self.all.read().iter().map(item).collect_view()}</ul>
                </details>
            }
            .into_any(),
            cited => view! { <ul class="sources" aria-label="Sources">{cited.iter().map(item).collect_view()}</ul> }.into_any(),
        }
        };
        draw.into_any()
    }

    fn dialog(self) -> Option<AnyView> {
        let number = self.opened.get()?;
        let source = self
            .all
            .read_untracked()
            .iter()
            .find(|it| it.number == number)?
            .clone();
        let title = source.passage.label();
        let dialog = view! {
            <Dialog title on_close=move || _ = self.opened.try_set(None)>
                {passages::text(&source.passage)}
                <p class="passage-label">{passages::link(&source, "Open its page".to_owned())}</p>
            </Dialog>
        };
        Some(dialog.into_any())
    }
}

//! The versions of a message: switching between them, reading them side by side, and asking another model for one.

use leptos::prelude::*;

use super::message::Row;
use crate::app::chat::Message;
use crate::app::setup::Model;
use crate::app::storage::Id;
use crate::engine::fold::has_words;
use crate::ui::markdown::Markdown;
use crate::ui::parts::{draw_with, part};
use crate::ui::setup::{ModelEntry, SHORT_LIST};
use crate::ui::widgets::{Dialog, Glyph, Icon, IconButton, MenuItem, Popover, focus};

part!(controls, comparison_view: fn(Row, Memo<Vec<Id>>, RwSignal<bool>) -> AnyView = side_by_side);
part!(controls, models_view: fn(Row) -> AnyView = models);

pub(super) fn switch(row: Row) -> AnyView {
    let (chats, is_comparing) = (row.open.chats, RwSignal::new(false));
    let versions = Memo::new(move |_| {
        let versions = chats.with_tree(row.chat, |tree| tree.siblings(row.id).to_vec());
        versions.unwrap_or_default()
    });
    let arrow = move |icon: Icon, label: &'static str, to: Option<Id>| {
        let go = move || to.into_iter().for_each(|to| show(row, to, label));
        view! { <IconButton icon label disabled=to.is_none() on_click=go /> }
    };
    let arrows = move || {
        let versions = versions.read();
        let at = versions.iter().position(|id| *id == row.id)?;
        let earlier = at.checked_sub(1).and_then(|at| versions.get(at)).copied();
        let later = versions.get(at + 1).copied();
        (versions.len() > 1).then(|| {
            view! {
                <span class="versions" id=format!("versions-{}", row.id)>
                    {arrow(Icon::ChevronLeft, "Previous version", earlier)}
                    {format!("{} / {}", at + 1, versions.len())}
                    {arrow(Icon::ChevronRight, "Next version", later)}
                </span>
                <button class="icon-button" aria-label=COMPARE title=COMPARE hidden=row.is_users() on:click=move |_| is_comparing.set(true)>
                    {Glyph::COLUMNS.view()}
                </button>
            }
        })
    };
    let comparison = move || {
        is_comparing.get().then(|| {
            draw_with(comparison_view(), move |draw| {
                draw(row, versions, is_comparing)
            })
        })
    };
    (arrows, comparison).into_any()
}

const COMPARE: &str = "Read side by side";

/// This row is about to be replaced, so the focus goes to the arrow `label` of the next.
fn show(row: Row, version: Id, label: &'static str) {
    row.open.chats.select(row.chat, version);
    let arrow = format!("#versions-{version} button:enabled");
    request_animation_frame(move || {
        focus(&arrow);
        focus(&format!("{arrow}[title='{label}']"));
    });
}

fn side_by_side(row: Row, versions: Memo<Vec<Id>>, is_open: RwSignal<bool>) -> AnyView {
    let column = move |(number, id): (usize, Id)| {
        let version = Row { id, ..row };
        let source = move || {
            version.read(|it| {
                [&*it.workflow, Model::label(&it.model)]
                    .join(" · ")
                    .trim_matches([' ', '·'])
                    .to_owned()
            })
        };
        let choose = move |_| {
            let model = version.read(|it| it.model.clone());
            let is_other = row.open.model().is_some_and(|it| it.model != model);
            let entry = ModelEntry::all()
                .into_iter()
                .find(|it| is_other && it.model == model);
            entry.inspect(|entry| row.open.choose_model(entry));
            is_open.set(false);
            show(row, id, "");
        };
        let name = move || format!("Version {number}");
        view! {
            <section aria-label=name class:current=id == row.id>
                <header>
                    <div class="grow"><h3>{name}</h3> <p class="hint truncate" title=source>{source}</p></div>
                    <button class="small" on:click=choose>"Go on with this"</button>
                </header>
                <div class="version-text" tabindex="0">
                    <Markdown text=version.part(|it| it.text.clone()) streaming=version.part(Message::is_streaming) />
                    <p class="hint" hidden=move || version.read(|it| it.is_streaming() || !it.text.is_empty())>"It has no text."</p>
                </div>
            </section>
        }
    };
    view! {
        <Dialog title="Versions side by side" on_close=move || _ = is_open.try_set(false)>
            <div class="version-columns"><For each=move || (1..).zip(versions.get()) key=|it| *it children=column /></div>
        </Dialog>
    }
    .into_any()
}

/// The model that is picked stays the chat's.
pub(super) fn other_model(row: Row) -> AnyView {
    view! { <Popover icon=Icon::Chip label="Ask another model".to_owned()>{draw_with(models_view(), move |draw| draw(row))}</Popover> }
        .into_any()
}

fn models(row: Row) -> AnyView {
    let (all, query) = (ModelEntry::all(), RwSignal::new(String::new()));
    let search = (all.len() > SHORT_LIST).then(|| {
        view! { <input type="search" autofocus aria-label="Search models" placeholder="Search models" bind:value=query /> }
    });
    let has_one_server = all.windows(2).all(|pair| pair[0].server == pair[1].server);
    let label = move |entry: &ModelEntry| match has_one_server {
        true => Model::label(&entry.model).to_owned(),
        false => format!("{} ({})", Model::label(&entry.model), entry.server),
    };
    let item = move |entry: ModelEntry| {
        let label = label(&entry);
        let ask = move || {
            row.open.choose_model(&entry);
            row.regenerate();
        };
        view! { <MenuItem icon=Icon::Refresh label on_click=ask /> }
    };
    let items = move || {
        let found = all.iter().filter(|it| has_words(&label(it), &query.read()));
        found.cloned().map(item).collect_view()
    };
    view! { <div class="menu model-menu">{search} {items}</div> }.into_any()
}

//! What a visitor with no model gets for a question: its passages, and the ways to have an answer written.

use std::cell::Cell;

use leptos::prelude::*;

use super::meaning_offer;
use super::message::Row;
use crate::ui::parts::{draw_with, part};
use crate::ui::reply::Place;
use crate::ui::setup::{ConnectForm, InTabModel, ModelOffer, Setup};
use crate::ui::widgets::{Icon, Notice};
use crate::ui::{passages, site};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    InTab,
    Server,
}

thread_local! {
    static CHOSEN: Cell<Option<Way>> = const { Cell::new(None) };
}

part!(extras, way_form: fn(Way, Callback<()>) -> AnyView = form);

pub(super) fn view(row: Row) -> AnyView {
    let (sources, notes) =
        untrack(|| row.read(|reply| (reply.sources.clone(), reply.notes.clone())));
    let lead = match (sources.is_empty(), site::assistant().indexed.is_empty()) {
        (false, _) => "These passages match your question.",
        (true, false) => "No passage matches your question. Try other words.",
        (true, true) => "This assistant needs a model to answer.",
    };
    let search_again = Callback::new(move |()| row.reply(Place::Within(row.id)));
    let notes = notes
        .into_iter()
        .map(|note| view! { <Notice warning=true><p>"This site's model did not answer."</p><details class="hint"><summary>"Details for its owner"</summary>{note}</details></Notice> });
    // The log would follow to its end, past the best passages.
    untrack(|| row.is_last.get().then(|| row.open.sought.set(row.parent())));
    view! {
        <div class="stack without-model">
            {notes.collect_view()}
            {move || row.is_last.get().then(|| offer(row))}
            <p class="muted">{lead}</p>
            <ol class="passages" aria-label="Passages" hidden=sources.is_empty()>{sources.iter().map(passages::card).collect_view()}</ol>
            {move || row.is_last.get().then(|| meaning_offer::view(search_again))}
        </div>
    }
    .into_any()
}

fn offer(row: Row) -> AnyView {
    // A download goes on when the next question takes this one's place.
    let is_before_model = untrack(|| Setup::get().is_before_model());
    let chosen = RwSignal::new(CHOSEN.get().filter(|_| is_before_model));
    Effect::new(move || CHOSEN.set(chosen.get()));
    let answer = Callback::new(move |()| row.reply(Place::Within(row.id)));
    let choice = move |way, icon: Icon, text: String| {
        let toggle =
            move |_| chosen.update(|chosen| *chosen = Some(way).filter(|_| *chosen != Some(way)));
        view! { <button aria-expanded=move || (chosen.get() == Some(way)).to_string() on:click=toggle>{icon.view()}{text}</button> }
    };
    let ways = move || {
        let page = &site::assistant().page;
        let has_model = !Setup::get().is_before_model();
        if has_model || page.auto_connect {
            let label = if has_model {
                "Write an answer"
            } else {
                "Try again"
            };
            return view! { <button class="primary" on:click=move |_| answer.run(())>{label}</button> }.into_any();
        }
        let in_tab = ModelOffer::all()
            .into_iter()
            .next()
            .filter(|_| !page.no_model_in_tab);
        let in_tab = in_tab.map(|model| {
            choice(
                Way::InTab,
                Icon::Chip,
                format!("In this tab{}", model.download_note()),
            )
        });
        (
            in_tab,
            choice(Way::Server, Icon::Server, "On my own server".to_owned()),
        )
            .into_any()
    };
    view! {
        <section class="card stack answer-offer" aria-label="Have an answer written">
            <div class="row"><h3>"Have an answer written"</h3> {ways}</div>
            {move || chosen.get().map(|way| draw_with(way_form(), move |draw| draw(way, answer)))}
        </section>
    }
    .into_any()
}

fn form(way: Way, on_ready: Callback<()>) -> AnyView {
    Setup::get().follow_site_model();
    match way {
        Way::InTab => view! { <InTabModel on_ready /> }.into_any(),
        Way::Server => view! { <ConnectForm on_connected=on_ready /> }.into_any(),
    }
}

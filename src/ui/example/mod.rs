//! The example that the first screen opens: a reply, its steps, and a template to try.

mod step;

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};

use super::markdown::Markdown;
use super::route::PageRoute;
use super::run_log::Timeline;
use super::setup::{PageHost, Setup};
use super::widgets::{Icon, Notice, Screen, focus, is_free_escape};
use crate::app::example;
use crate::app::steps::Trace;
use crate::browser::clock;

#[component]
pub(crate) fn ExampleScreen() -> impl IntoView {
    let engine = StoredValue::new_local(PageHost::engine(example::files()));
    let trace = RwSignal::new(Trace::default());
    let running = engine.get_value();
    spawn_local(async move { _ = trace.try_set(example::run(&running, None, clock::now()).await) });
    let chosen = RwSignal::new(None);
    let selected = Memo::new(move |_| {
        chosen
            .get()
            .or_else(|| Some(trace.read().highlight()?.path.clone()))
    });
    let reply = Signal::derive(move || example::reply(&trace.read()).to_string());

    let escape = window_event_listener(ev::keydown, |event| {
        if is_free_escape(&event) {
            leave();
        }
    });
    on_cleanup(move || escape.remove());
    let talk = NodeRef::<html::Section>::new();
    talk.on_load(|talk| _ = talk.focus());

    let back = || view! { <button on:click=|_| leave()>{Icon::ChevronLeft.view()} "Back"</button> };
    let onward = || {
        if Setup::get().has_model() {
            "Start a chat"
        } else {
            "Connect a model"
        }
    };
    view! {
        <Screen title="An example" wide=true actions=back>
            <div class="example">
                <section class="example-talk" aria-label="Example conversation" tabindex="-1" node_ref=talk>
                    <Notice>"No model runs here: the answers were written for this example. The prompts come from the real engine."</Notice>
                    <article class="message user" aria-label="Question"><p class="bubble">{example::QUESTION}</p></article>
                    <article class="message" aria-label="Reply"><Markdown text=reply /></article>
                    <p class="muted">
                        "Three steps made this reply: the first wrote a draft, the second found its mistake, and the third corrected it. "
                        "Every reply in Tabloom opens into its steps."
                    </p>
                </section>
                <section class="steps" aria-label="Steps">
                    <h2>"Steps"</h2>
                    <Timeline trace chosen selected unsaved=Memo::new(|_| Vec::new()) />
                    {move || selected.get().and_then(|path| untrack(|| step::draw(engine, trace, path)))}
                </section>
                <div class="example-onward row">
                    <a class="button primary" href=PageRoute::Chat(None).href()>{onward}</a>
                    <span class="muted">"to run workflows on your own questions."</span>
                </div>
            </div>
        </Screen>
    }
    .into_any()
}

fn leave() {
    PageRoute::Chat(None).go();
    request_animation_frame(|| focus(".example-entry"));
}

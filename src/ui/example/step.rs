//! One step of the example: its template, and what that gives.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::example;
use crate::app::steps::{Part, Trace};
use crate::browser::clock;
use crate::engine::Engine;
use crate::engine::event::NodePath;
use crate::ui::run_log::{remarks, section};
use crate::ui::steps::suggestions_for;
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::{CodeEditor, Language};

pub(super) fn draw(
    engine: StoredValue<Engine, LocalStorage>,
    trace: RwSignal<Trace>,
    path: NodePath,
) -> Option<AnyView> {
    let (written, number) = (trace.read().step(&path)?.clone(), path.number()?);
    let title = written.node.title.clone();
    let suggestions = example::by_meaning(suggestions_for(&trace.read(), &written), &trace.read());
    let template = TypedText::at(&format!("example/{number}"), example::prompt(number));

    let previewed = RwSignal::new(written.clone());
    Effect::new(move || {
        let (engine, changed, path) = (engine.get_value(), (number, template.get()), path.clone());
        // Disposed of when the effect runs again, so that a late result is dropped.
        let wanted = StoredValue::new(());
        spawn_local(async move {
            let trace = example::run(&engine, Some(changed), clock::now()).await;
            if let Some(step) = trace.step(&path) {
                wanted.try_with_value(|()| previewed.set(step.clone()));
            }
        });
    });
    let step = Memo::new(move |_| previewed.get());
    let part = |part| Memo::new(move |_| step.read().part(part, 0));
    let output = Memo::new(move |_| written.part(Part::Output, 0));

    let value = Signal::derive(move || template.get());
    let on_change = move |text: String| template.typed.set(&example::prompt(number), &text);
    let reset = move |_| template.typed.discard("The template is as it was written.");
    let view = view! {
        <div class="step">
            <div class="row">
                <h3 class="grow">{title}</h3>
                <button class="quiet small" hidden=move || template.typed.get().is_none() on:click=reset>"Reset the template"</button>
            </div>
            <div class="field">
                <p class="hint">"Change this template, and the preview follows."</p>
                <CodeEditor label="Prompt" value on_change language=Language::Placeholders suggestions by_meaning=true />
            </div>
            <section class="stack" aria-label="Preview">
                {remarks(step)}
                {section("The prompt will be", true, part(Part::Prompt))}
                {section("System prompt", false, part(Part::SystemPrompt))}
            </section>
            {section("Output, written for the example", true, output)}
        </div>
    };
    Some(view.into_any())
}

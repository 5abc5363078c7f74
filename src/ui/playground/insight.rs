//! What the engine says of the draft, kept up to date as it is edited.

use futures::FutureExt;
use leptos::prelude::*;

use super::Playground;
use crate::app::playground::{Inspection, KnownVariable, PlaygroundDraft, known_variables};
use crate::app::suggestions::Suggestion;
use crate::engine::Problem;
use crate::ui::setup::Setup;
use crate::ui::widgets::keep_running;

#[derive(Clone, Copy)]
pub struct Insight {
    /// None for a moment, at the start.
    pub inspection: RwSignal<Option<Inspection>>,
    pub problems: Memo<Vec<Problem>>,
    pub suggestions: RwSignal<Vec<Suggestion>>,
}

impl Insight {
    pub fn follow(playground: Playground) -> Self {
        let now = Memo::new(move |_| playground.read(|draft| draft.time(playground.now.get())));
        let inspection = RwSignal::new(None::<Inspection>);
        keep_running(Box::new(move || {
            let (engine, draft, now) = (
                Setup::get().engine(),
                playground.read(PlaygroundDraft::clone),
                now.get(),
            );
            async move { drop(inspection.try_set(Some(Inspection::of(&engine, &draft, now).await))) }.boxed_local()
        }));

        let inputs = playground.watch(PlaygroundDraft::without_templates);
        let suggestions = RwSignal::new(Vec::new());
        keep_running(Box::new(move || {
            let (engine, draft, now) = (Setup::get().engine(), inputs.get(), now.get());
            let complete = async move {
                let known = known_variables(&engine, &draft, now).await;
                suggestions.try_set(known.into_iter().map(suggestion).collect());
            };
            complete.boxed_local()
        }));

        let problems = Memo::new(move |_| {
            let inspection = inspection.read();
            inspection
                .as_ref()
                .map(|it| it.problems.clone())
                .unwrap_or_default()
        });
        Self {
            inspection,
            problems,
            suggestions,
        }
    }
}

fn suggestion(KnownVariable { name, help, value }: KnownVariable) -> Suggestion {
    Suggestion::new(name, value, help)
}

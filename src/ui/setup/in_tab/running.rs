//! What the page tells the model in the tab, and what it hears of a prompt that is being read.

use leptos::prelude::*;

use super::job::connected;
use crate::browser::in_tab::generate::InTabModel;

thread_local! {
    static PROGRESS: ArcRwSignal<Option<u32>> = ArcRwSignal::default();
}

pub(crate) const RUNNING_MODEL: InTabModel = InTabModel {
    context_of: |name| {
        let server = connected()?;
        let own = server.models.iter().find(|it| it.name == name)?.context;
        own.or(server.context)
    },
    on_progress: |percent| {
        PROGRESS.with(|it| it.maybe_update(|old| std::mem::replace(old, percent) != percent));
    },
};

/// The percentage of its prompt that the model in the tab has read, while it reads one. Reactive.
pub(crate) fn prompt_progress() -> Option<u32> {
    PROGRESS.with(Get::get)
}

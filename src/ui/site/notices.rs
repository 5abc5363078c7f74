use leptos::prelude::*;

use super::published;
use crate::browser::site;
use crate::ui::widgets::{Alert, Notice};

#[derive(Clone, Copy, PartialEq)]
enum NewVersion {
    Offered,
    Accepted,
}

/// Faults in the published setup, and the offer of a newer version.
#[component]
pub fn SiteNotices() -> impl IntoView {
    let fault = published().errors.first().map(|error| {
        let text = format!("This site's assistant did not load in full.\n{error}");
        view! { <Alert>{text}</Alert> }
    });
    let update = RwSignal::new(None);
    site::work_offline(move || update.update(|it| _ = it.get_or_insert(NewVersion::Offered)));
    let accept = move |_| {
        update.set(Some(NewVersion::Accepted));
        site::update();
    };
    let is_accepted = move || update.get() == Some(NewVersion::Accepted);
    let words = move || {
        if is_accepted() {
            "The new version loads once no reply is being written, here or in another tab."
        } else {
            "A new version of this site is ready."
        }
    };
    view! {
        {fault}
        <Show when=move || update.get().is_some()>
            <Notice>
                <div class="row update-offer">
                    <span class="grow">{words}</span>
                    <button class="small" hidden=is_accepted on:click=accept>"Update"</button>
                    <button class="small quiet" hidden=is_accepted on:click=move |_| update.set(None)>"Later"</button>
                </div>
            </Notice>
        </Show>
    }
    .into_any()
}

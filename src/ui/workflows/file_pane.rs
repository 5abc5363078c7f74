use leptos::prelude::*;

use crate::ui::route::Route;
use crate::ui::setup::Setup;
use crate::ui::widgets::Screen;

/// One file of the setup.
#[component]
pub fn FilePane(path: String) -> impl IntoView {
    let title = path.clone();
    let text = move || {
        Setup::get()
            .files()
            .get(&path)
            .unwrap_or("There is no such file.")
            .to_owned()
    };
    view! {
        <Screen title="Workflows" actions=|| view! { <a href=Route::Workflows(None).href()>"All files"</a> }>
            <div class="stack">
                <h2 class="file-text">{title}</h2>
                <pre class="card file-text">{text}</pre>
            </div>
        </Screen>
    }
    .into_any()
}

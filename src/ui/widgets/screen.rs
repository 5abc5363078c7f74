use leptos::prelude::*;

/// A screen: a title bar, with `actions` at its right, above a body that scrolls.
///
/// The body is a centred column, unless `wide` leaves the whole area to the children.
#[component]
pub fn Screen(
    title: &'static str,
    #[prop(optional)] wide: bool,
    #[prop(into, optional)] actions: ViewFnOnce,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="screen">
            <div class="screen-bar">
                <h1>{title}</h1>
                {actions.run()}
            </div>
            <div class="screen-body" class:wide=wide>
                {children()}
            </div>
        </div>
    }
    .into_any()
}

/// A titled part of a screen. `about` is a sentence below the title.
#[component]
pub fn Section(
    title: &'static str,
    #[prop(optional)] about: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="section">
            <div>
                <h2>{title}</h2>
                {about.map(|about| view! { <p class="muted">{about}</p> })}
            </div>
            {children()}
        </section>
    }
    .into_any()
}

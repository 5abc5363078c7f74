//! Links into the manual, which the build makes of `docs/`.

use leptos::prelude::*;

/// The address of a `place` as the docs write one, such as `nodes.md#choose`.
pub(crate) fn manual_href(place: &str) -> String {
    format!("manual/{}", place.replacen(".md", ".html", 1))
}

/// A link to a `place` of the manual. It opens in a new tab, so that this one stays as it is.
pub(crate) fn manual_link(place: &str, text: &'static str) -> AnyView {
    view! { <a href=manual_href(place) target="_blank">{text}</a> }.into_any()
}

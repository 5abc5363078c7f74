use leptos::prelude::*;

use crate::engine::{Error, ErrorKind};
use crate::ui::route::Route;

/// Leads from a failed run to the screen where it can be put right.
///
/// Why a server could not be reached is already in the error, since the host finds that out.
#[component]
pub fn FailureHelp(error: Error) -> impl IntoView {
    let (advice, route, link) = match error.kind() {
        ErrorKind::Server {
            status: Some(401 | 403),
        } => (
            "The server needs an API key, or refused the one it got. Connect it again with a valid key. ",
            Route::Settings,
            "Manage servers",
        ),
        ErrorKind::Server { status: Some(400) } if error.cause().contains("context") => {
            let advice = "If the chat no longer fits, lower Context size under the model's button above, so that less of it is sent.";
            return view! { <p>{advice}</p> }.into_any();
        }
        ErrorKind::Connection { .. } => ("", Route::Settings, "Manage servers"),
        ErrorKind::Missing { .. } => ("", Route::Workflows(None), "See what is missing"),
        _ => return ().into_any(),
    };
    view! { <p>{advice} <a href=route.href()>{link}</a></p> }.into_any()
}
